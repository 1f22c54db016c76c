//! A recording or a check in progress. It belongs to one thread and watches one device.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use super::check::Check;
use super::observer::Witness;
use super::record::Record;
use super::{Budget, Call, Keys, Recording, Report, Transcript};
use crate::graph::Value;
use crate::random::Seeding;
use crate::runtime::{Arriving, Attached, Holder};
use crate::{Device, Error, HostData, Operation, Result};

thread_local! {
    /// Whether there is a session. This is all that a language binding pays for in an ordinary run.
    static ACTIVE: Cell<bool> = const { Cell::new(false) };
    static SESSION: RefCell<Option<Session>> = const { RefCell::new(None) };
}

pub(super) struct Session {
    pub device: Device,
    pub keys: Keys,
    pub role: Role,
    /// Whether each result is computed by itself.
    pub isolates: bool,
    /// Results on their way to the host, which the role is given in this order.
    pub arrivals: VecDeque<Arriving>,
    /// The tensors that the latest operation has made or written, and that operation.
    pub assigned: Vec<Weak<dyn Holder>>,
    pub assigner: Option<Arc<Operation>>,
    /// Whether a batch has run since it took its last call.
    pub has_flushed_its_calls: bool,
    is_done: bool,
    progress: Progress,
}

pub(super) enum Role {
    Record(Box<Record>),
    Check(Box<Check>),
}

/// How many calls a run has made, for another thread to show.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<AtomicU64>);

impl Progress {
    /// The count so far.
    pub fn calls(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }

    /// Counts one more.
    pub fn advance(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
}

/// Calls `action` on this thread's session, if it has one.
pub(super) fn with<T>(action: impl FnOnce(&mut Session) -> Option<T>) -> Option<T> {
    if !ACTIVE.get() {
        return None;
    }
    SESSION.with_borrow_mut(|session| action(session.as_mut()?))
}

impl Session {
    /// Whether it takes more calls.
    pub fn is_following(&self) -> bool {
        match &self.role {
            Role::Record(record) => record.transcript.is_complete(),
            Role::Check(check) => check.is_following(),
        }
    }

    /// Whether it wants more elements.
    pub fn is_watching(&self) -> bool {
        !self.is_done && !matches!(&self.role, Role::Check(check) if !check.is_running())
    }

    pub fn witness(&mut self, call: Call, results: &[Value]) {
        self.progress.advance();
        let outcome = match &mut self.role {
            Role::Record(record) => record.witness(&self.device, call, results),
            Role::Check(check) => check.witness(&self.device, call, results),
        };
        if let Err(error) = outcome {
            self.abandon(&error.to_string());
        }
    }

    pub fn deliver(&mut self, data: Result<HostData>) -> Result<()> {
        // The results behind a lost one would each be taken for the one before.
        let data = data.inspect_err(|_| self.abandon("the device failed"))?;
        let outcome = match &mut self.role {
            _ if self.is_done => Ok(()),
            Role::Record(record) => record.deliver(data),
            Role::Check(check) => check.deliver(data),
        };
        outcome.inspect_err(|error| self.abandon(&error.to_string()))
    }

    /// With nothing on its way, the rest of the run need not be watched if no more calls are taken.
    pub fn end_if_done(&mut self) {
        self.is_done |= self.has_flushed_its_calls;
    }

    pub fn abandon(&mut self, reason: &str) {
        self.is_done = true;
        match &mut self.role {
            Role::Record(record) => record.transcript.cut_short(),
            Role::Check(check) => check.stop(Some(reason)),
        }
    }
}

/// Records what this thread computes on a device, from now until [`Recorder::finish`].
pub struct Recorder {
    guard: Guard,
    seed: u64,
}

impl Recorder {
    /// Fails if this thread is recording or checking already.
    #[track_caller]
    pub fn start(device: &Device, keys: Keys, budget: Budget, progress: Progress) -> Result<Self> {
        let seed = Seeding::for_new_run();
        let maker = [device.backend(), device.name(), device.driver()];
        let role = Role::Record(Box::new(Record::new(Transcript::new(maker, keys, budget))));
        let guard = Guard::start(device, keys, role, Some(seed), progress)?;
        Ok(Self { guard, seed })
    }

    /// Leaves the program its ordinary kernels. Results that those never store are then absent.
    pub fn keep_fusion(&self) {
        with(|session| Some(std::mem::take(&mut session.isolates)));
    }

    /// Runs the work that is still pending, and gives the recording.
    pub async fn finish(self) -> Result<Recording> {
        let Role::Record(record) = self.guard.finish().await?.role else {
            unreachable!("a recorder records");
        };
        let mut recording = record.transcript.finish()?;
        recording.set_seed(self.seed);
        Ok(recording)
    }
}

/// Compares what this thread computes on a device with a recording of the same program.
///
/// Tensors that are read give the recording's values, and generators that are given no seed get the
/// recording's. After the first difference, or the recording's end, the program runs on unchecked.
pub struct Checker(Guard);

impl Checker {
    /// Fails if this thread is recording or checking already.
    #[track_caller]
    pub fn start(device: &Device, reference: Recording, progress: Progress) -> Result<Self> {
        let (keys, seed) = (reference.keys(), reference.seed());
        let role = Role::Check(Box::new(Check::new(device, reference)));
        Guard::start(device, keys, role, seed, progress).map(Self)
    }

    /// Runs the work that is still pending, traces any difference, and gives the report. Calls
    /// that only the reference made are a difference if the program `has_ended`, and did not fail.
    pub async fn finish(self, has_ended: bool) -> Result<Report> {
        let session = self.0.finish().await?;
        match session.role {
            Role::Check(check) => check.finish(&session.device, has_ended).await,
            Role::Record(_) => unreachable!("a checker checks"),
        }
    }
}

/// Ends the session when it is dropped.
struct Guard {
    device: Device,
    /// It also keeps the guard on this thread.
    _seeding: Seeding,
    _attached: Attached,
}

impl Guard {
    #[track_caller]
    fn start(
        device: &Device,
        keys: Keys,
        role: Role,
        seed: Option<u64>,
        progress: Progress,
    ) -> Result<Self> {
        if ACTIVE.get() {
            let _op = Operation::enter("parity");
            return Err(Error::argument(
                "this thread is recording or checking already",
            ));
        }
        device.flush()?;
        SESSION.set(Some(Session {
            device: device.clone(),
            keys,
            isolates: matches!(role, Role::Record(_)),
            role,
            arrivals: VecDeque::new(),
            assigned: Vec::new(),
            assigner: None,
            has_flushed_its_calls: false,
            is_done: false,
            progress,
        }));
        ACTIVE.set(true);
        Ok(Self {
            device: device.clone(),
            _seeding: Seeding::start(seed),
            _attached: device.observe(Witness::on_this_thread()),
        })
    }

    async fn finish(self) -> Result<Session> {
        self.device.submit().await?;
        Ok(SESSION
            .take()
            .unwrap_or_else(|| unreachable!("a guard's session lasts as long as it does")))
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        ACTIVE.set(false);
        SESSION.take();
    }
}
