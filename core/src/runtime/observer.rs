//! How parity, the profiler and the page's tracer watch a device.

use std::collections::VecDeque;
use std::future::Future;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use lockstep_compiler::Trace;
use lockstep_compiler::graph::Geometry;
use parking_lot::Mutex;

use super::transfer::Transfer;
use super::{Batch, Compiled, PlanCache, Value};
use crate::backend::{Command, KernelId, MaybeSend, Pending};
use crate::interpreter;
use crate::ir::Kernel;
use crate::{DType, HostData, Result};

/// Is told of a device's work, on whichever thread does it, in the order of these methods. They are
/// called under the device's locks, so they must not use the device or make a tensor on it.
#[allow(unused_variables)]
pub(crate) trait Observer: MaybeSend {
    /// The open operation has made a tensor, or is about to write to one.
    fn assigning(&mut self, holder: Weak<dyn Holder>) {}

    /// An operation's gradient has been carried to one of its inputs.
    fn gradient(&mut self, value: &Value) {}

    /// The program is about to read `value`, which may still be a view.
    fn reading(&mut self, value: &Value) -> Option<Box<dyn OnRead>> {
        None
    }

    /// A stream is about to gather its pending work.
    fn flushing(&mut self) {}

    /// A batch is about to run. This may isolate some of its nodes and, to be told of what is
    /// [`stored`](Self::stored), fill in [`Batch::wanted`].
    fn batch(&mut self, batch: &mut Batch) {}

    /// A kernel is new to the device.
    fn compiled(&mut self, kernel: &Kernel) {}

    /// A plan is about to be launched. It is timed for whoever asks, if the device can do that.
    fn planned(&mut self, run: &PlannedRun) -> Option<Box<dyn OnTimes>> {
        None
    }

    /// A kernel of a batch with wanted results has been launched, and the next has not.
    fn stored(&mut self, kernel: &str, results: &mut [Stored]) -> Result<()> {
        Ok(())
    }

    /// Whether it will want the elements of host data, when a batch first uses that.
    fn needs_host_data(&self) -> bool {
        false
    }

    /// Whether the host should stop for [`catch_up`](Self::catch_up) before it goes much further.
    fn is_behind(&self) -> bool {
        false
    }

    /// What it has to wait for, now that work has been started and the host can wait.
    fn catch_up(&mut self) -> Option<Wait> {
        None
    }
}

/// The cell in which a tensor keeps its current value.
pub(crate) trait Holder {
    fn value(&self) -> Value;
}

/// Is given the value that has been read, and may give other elements for the program to see.
pub(crate) trait OnRead: FnOnce(&Value) -> Result<Option<HostData>> + MaybeSend {}
impl<F: FnOnce(&Value) -> Result<Option<HostData>> + MaybeSend> OnRead for F {}

/// Is given the seconds that each command of a run took.
pub(crate) trait OnTimes: FnOnce(&[f64]) + MaybeSend {}
impl<F: FnOnce(&[f64]) + MaybeSend> OnTimes for F {}

pub(crate) trait Waiting: Future<Output = Result<()>> + MaybeSend {}
impl<F: Future<Output = Result<()>> + MaybeSend> Waiting for F {}
pub(crate) type Wait = Pin<Box<dyn Waiting>>;

/// Whether an observer needs a node's elements on the host.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Want {
    No,
    IfStored,
    /// The interpreter spells it out for this alone. A plan gives only what it stores.
    Yes,
}

/// One run of a plan.
pub(crate) struct PlannedRun<'a> {
    pub batch: &'a Batch,
    pub trace: &'a Trace,
    pub compiled: &'a Compiled,
    pub plans: &'a PlanCache,
    /// None in a dry run.
    pub commands: &'a [Command<'a>],
    /// The pool's bytes in use while it runs, and in its cache.
    pub memory: (u64, u64),
}

/// A value that a kernel has just written to memory.
pub(crate) struct Stored<'a> {
    pub value: &'a Value,
    /// Present if they are wanted.
    pub elements: Option<Arriving>,
    /// The observer may set these, for later kernels to see in their place.
    pub replacement: Option<HostData>,
}

/// A result's elements. Reads are queued in stream order, so watching never stalls a launch.
pub(crate) enum Arriving {
    Now(HostData),
    /// So many bytes, of which the result may be a view.
    Later(Transfer, DType, usize, Option<Box<Geometry>>),
}

impl Arriving {
    pub async fn wait(self) -> Result<HostData> {
        Ok(match self {
            Self::Now(data) => data,
            Self::Later(transfer, dtype, bytes, view) => {
                let stored = HostData::from_bytes(dtype, &transfer.finish().await?.0[..bytes]);
                match view {
                    Some(view) => interpreter::viewed(stored, &view)?,
                    None => stored,
                }
            }
        })
    }
}

/// One device's observers.
#[derive(Default)]
pub(super) struct Observers {
    /// Whether there are any. This is all that an ordinary run pays for.
    any: AtomicBool,
    attachments: AtomicU64,
    all: Mutex<Vec<(u64, Box<dyn Observer>)>>,
    /// The timed runs in flight, oldest first.
    timings: Mutex<VecDeque<Timing>>,
}

type Timing = (Pending<Vec<f64>>, Vec<Box<dyn OnTimes>>);

/// Keeps something watching a device until it is dropped.
#[must_use = "the watching ends when this is dropped"]
pub struct Attached(Option<Arc<Observers>>, u64);

impl Attached {
    /// Leaves it watching for as long as the device lives.
    pub(crate) fn for_good(mut self) {
        self.0 = None;
    }
}

impl Drop for Attached {
    fn drop(&mut self) {
        if let Some(observers) = &self.0 {
            let mut all = observers.all.lock();
            all.retain(|(id, _)| *id != self.1);
            observers.any.store(!all.is_empty(), Ordering::Relaxed);
            if all.is_empty() {
                observers.timings.lock().clear();
            }
        }
    }
}

impl Observers {
    pub fn attach(self: &Arc<Self>, observer: Box<dyn Observer>) -> Attached {
        let id = self.attachments.fetch_add(1, Ordering::Relaxed);
        let mut all = self.all.lock();
        all.push((id, observer));
        self.any.store(true, Ordering::Relaxed);
        Attached(Some(self.clone()), id)
    }

    pub fn notify(&self, mut tell: impl FnMut(&mut dyn Observer)) {
        if self.any.load(Ordering::Relaxed) {
            (self.all.lock().iter_mut()).for_each(|(_, observer)| tell(&mut **observer));
        }
    }

    /// The answers of those that have one.
    pub fn ask<T>(&self, mut ask: impl FnMut(&mut dyn Observer) -> Option<T>) -> Vec<T> {
        let mut answers = Vec::new();
        self.notify(|observer| answers.extend(ask(observer)));
        answers
    }

    pub fn compiled(&self, kernels: &[(KernelId, &Kernel)]) {
        self.notify(|observer| kernels.iter().for_each(|(_, it)| observer.compiled(it)));
    }

    pub fn stored(&self, kernel: &str, results: &mut [Stored]) -> Result<()> {
        let mut errors = self.ask(|observer| observer.stored(kernel, results).err());
        errors.pop().map_or(Ok(()), Err)
    }

    pub fn expect_times(&self, seconds: Pending<Vec<f64>>, takers: Vec<Box<dyn OnTimes>>) {
        self.timings.lock().push_back((seconds, takers));
    }

    /// Waits for the timed runs in flight, and for whatever else the observers need.
    pub async fn catch_up(&self) -> Result<()> {
        while self.any.load(Ordering::Relaxed) {
            let Some((seconds, takers)) = self.timings.lock().pop_front() else {
                break;
            };
            let seconds = seconds.await?;
            takers.into_iter().for_each(|take| take(&seconds));
        }
        for wait in self.ask(|observer| observer.catch_up()) {
            wait.await?;
        }
        Ok(())
    }
}
