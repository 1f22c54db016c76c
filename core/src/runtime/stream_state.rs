//! The host's side of a stream, and which stream each thread is using.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::asserts::AssertLog;
use super::recent::Recent;
use super::value::{Node, Value};
use crate::backend::StreamId;
use crate::is_grad_enabled;

/// Past this many nodes, a loop's back-edge and `backward` flush.
const SOFT_LIMIT: usize = 4096;
/// The same, in products under `no_grad`, in a loop that reads its results. Its device is idle while
/// the host describes a step, so it had better start on the first layers; and nothing fuses across
/// a product anyway.
const HEAD_START_PRODUCTS: usize = 16;

thread_local! {
    /// One for each device that the thread has used.
    static THREAD_STREAMS: RefCell<Vec<ThreadStreams>> = const { RefCell::new(Vec::new()) };
}

/// The work that a stream has been given and has not started. If it is dropped with some, that is
/// done by whichever stream next needs it.
pub(super) struct StreamState {
    /// The back end's queue, which passes to a later stream.
    pub id: StreamId,
    /// No other stream of the device ever has it.
    pub number: u64,
    owner: Weak<Streams>,
    log: Mutex<Arc<AssertLog>>,
    /// Weak, so that work whose result was dropped is never done.
    pending: Mutex<Vec<Weak<Node>>>,
    /// Nodes added since the last flush, dead ones too, so that a loop is always cut alike.
    backlog: AtomicUsize,
    /// How many of them are products, and whether any of those was made with gradients enabled.
    products: AtomicUsize,
    training: AtomicBool,
    /// Whether the host last gave it work in order to read a result.
    awaited: AtomicBool,
    pub recent: Mutex<Recent>,
    /// Whether the next `submit` has something to wait for.
    pub saturated: AtomicBool,
    /// Whether the last launch stopped at a CPU fallback, and left the rest of its work pending.
    pub interrupted: AtomicBool,
}

impl StreamState {
    pub fn log(&self) -> Arc<AssertLog> {
        self.log.lock().clone()
    }

    /// Starts afresh, once the fault in `log` has been raised.
    pub fn close(&self, log: &Arc<AssertLog>) {
        log.settle(u64::MAX);
        let mut current = self.log.lock();
        if Arc::ptr_eq(&current, log) {
            *current = Arc::default();
        }
    }

    pub fn enqueue(&self, value: &Value) {
        let mut pending = self.pending.lock();
        if pending.len() == pending.capacity() && pending.len() > SOFT_LIMIT {
            pending.retain(|node| node.strong_count() > 0);
            let live = pending.len();
            pending.reserve(live);
        }
        pending.push(Arc::downgrade(&value.0));
        self.backlog.fetch_add(1, Ordering::Relaxed);
    }

    pub fn count_product(&self) {
        self.products.fetch_add(1, Ordering::Relaxed);
        if is_grad_enabled() {
            self.training.store(true, Ordering::Relaxed);
        }
    }

    /// The pending values that are still wanted, oldest first. Call it under the device's lock,
    /// since it revives references that another flush could be counting.
    pub fn take(&self, to_read: bool) -> Vec<Value> {
        if to_read || (self.backlog.load(Ordering::Relaxed) > 0 && !self.is_backlogged()) {
            self.awaited.store(to_read, Ordering::Relaxed);
        }
        self.backlog.store(0, Ordering::Relaxed);
        self.products.store(0, Ordering::Relaxed);
        self.training.store(false, Ordering::Relaxed);
        let mut pending = self.pending.lock();
        let alive = pending.drain(..).filter_map(|node| node.upgrade());
        alive.map(Value).collect()
    }

    pub fn is_backlogged(&self) -> bool {
        self.backlog.load(Ordering::Relaxed) > SOFT_LIMIT
            || (self.products.load(Ordering::Relaxed) >= HEAD_START_PRODUCTS
                && self.awaited.load(Ordering::Relaxed)
                && !self.training.load(Ordering::Relaxed))
    }
}

impl Drop for StreamState {
    fn drop(&mut self) {
        if let Some(streams) = self.owner.upgrade() {
            streams.idle.lock().push(self.id);
        }
    }
}

/// One device's streams. A thread gets one on first use, and gives it up when it ends.
#[derive(Default)]
pub(super) struct Streams {
    leased: AtomicU64,
    queues: AtomicUsize,
    idle: Mutex<Vec<StreamId>>,
}

/// The streams that one thread uses on one device.
struct ThreadStreams {
    current: Arc<StreamState>,
    /// The other streams that it has used since it last asked.
    former: Vec<Weak<StreamState>>,
}

impl Streams {
    /// Calls `action`, which must not call this again, with this thread's stream.
    pub fn with_current<T>(self: &Arc<Self>, action: impl Fn(&Arc<StreamState>) -> T) -> T {
        self.with_own(|own| action(&own.current))
    }

    /// Makes `stream` this thread's.
    pub fn switch(self: &Arc<Self>, stream: &Arc<StreamState>) {
        self.with_own(|own| {
            let left = Arc::downgrade(&std::mem::replace(&mut own.current, stream.clone()));
            (own.former).retain(|stream| stream.strong_count() > 0 && !stream.ptr_eq(&left));
            own.former.push(left);
        });
    }

    /// One of the streams that this thread has switched from, which is then forgotten.
    pub fn take_former(self: &Arc<Self>) -> Option<Arc<StreamState>> {
        self.with_own(|own| std::iter::from_fn(|| own.former.pop()).find_map(|it| it.upgrade()))
    }

    pub fn lease(self: &Arc<Self>) -> Arc<StreamState> {
        let new_queue = || StreamId(self.queues.fetch_add(1, Ordering::Relaxed));
        Arc::new(StreamState {
            id: self.idle.lock().pop().unwrap_or_else(new_queue),
            number: self.leased.fetch_add(1, Ordering::Relaxed),
            owner: Arc::downgrade(self),
            log: Mutex::default(),
            pending: Mutex::default(),
            backlog: AtomicUsize::new(0),
            products: AtomicUsize::new(0),
            training: AtomicBool::new(false),
            awaited: AtomicBool::new(false),
            recent: Mutex::default(),
            saturated: AtomicBool::new(false),
            interrupted: AtomicBool::new(false),
        })
    }

    fn with_own<T>(self: &Arc<Self>, action: impl Fn(&mut ThreadStreams) -> T) -> T {
        let fresh = || ThreadStreams {
            current: self.lease(),
            former: Vec::new(),
        };
        let found = THREAD_STREAMS.try_with(|all| {
            let mut all = all.borrow_mut();
            let ours = |own: &&mut ThreadStreams| own.current.owner.as_ptr() == Arc::as_ptr(self);
            if let Some(own) = all.iter_mut().find(ours) {
                return action(own);
            }
            all.retain(|own| own.current.owner.strong_count() > 0);
            action(all.push_mut(fresh()))
        });
        // The thread is ending, and its streams are gone already.
        found.unwrap_or_else(|_| action(&mut fresh()))
    }
}
