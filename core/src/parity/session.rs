//! A recording or a check in progress. It belongs to one thread and watches one device.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use super::check::Check;
use super::keys::Keys;
use super::record::{Budget, Record};
use super::{Recording, Report};
use crate::graph::Value;
use crate::random::Seeding;
use crate::runtime::Transfer;
use crate::{DType, Device, Error, HostData, Operation, Result};

thread_local! {
    /// Whether there is a session. This is all that an ordinary run pays for.
    static ACTIVE: Cell<bool> = const { Cell::new(false) };
    static SESSION: RefCell<Option<Session>> = const { RefCell::new(None) };
}

struct Session {
    device: Device,
    keys: Keys,
    role: Role,
    /// Results on their way to the host, which the role is given in this order.
    arrivals: VecDeque<Arriving>,
    reads: u64,
}

enum Role {
    Record(Box<Record>),
    Check(Box<Check>),
}

/// A result's elements. Reads are queued in stream order, so watching never stalls a launch.
pub(crate) enum Arriving {
    Now(HostData),
    Later(Transfer, DType, usize),
}

/// A value that a kernel has just written to memory.
pub(crate) struct Stored<'a> {
    pub value: &'a Value,
    /// Present if [`hooks::wants`] it.
    pub elements: Option<Arriving>,
}

/// Records what this thread computes on a device, from now until [`Recorder::finish`].
pub struct Recorder {
    guard: Guard,
    seed: u64,
}

impl Recorder {
    /// Fails if this thread is recording or checking already.
    #[track_caller]
    pub fn start(device: &Device, budget: Budget) -> Result<Self> {
        let seed = Seeding::for_new_run();
        let role = Role::Record(Box::new(Record::new(device, budget)));
        let guard = Guard::start(device, role, Some(seed))?;
        Ok(Self { guard, seed })
    }

    /// Runs the work that is still pending, and gives the recording.
    pub async fn finish(self) -> Result<Recording> {
        let session = self.guard.finish().await?;
        let Role::Record(record) = session.role else {
            unreachable!("a recorder records");
        };
        let mut recording = record.finish(session.keys.operations());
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
    pub fn start(device: &Device, reference: Recording) -> Result<Self> {
        let seed = reference.seed();
        let role = Role::Check(Box::new(Check::new(device, reference)));
        Guard::start(device, role, seed).map(Self)
    }

    /// Runs the work that is still pending, traces any difference, and gives the report.
    pub async fn finish(self) -> Result<Report> {
        let session = self.0.finish().await?;
        match session.role {
            Role::Check(check) => {
                check
                    .finish(&session.device, session.keys.operations())
                    .await
            }
            Role::Record(_) => unreachable!("a checker checks"),
        }
    }
}

/// Ends the session when it is dropped.
struct Guard {
    device: Device,
    /// It also keeps the guard on this thread.
    _seeding: Seeding,
}

impl Guard {
    #[track_caller]
    fn start(device: &Device, role: Role, seed: Option<u64>) -> Result<Self> {
        if ACTIVE.get() {
            let _op = Operation::enter("parity");
            return Err(Error::argument(
                "this thread is recording or checking already",
            ));
        }
        device.flush()?;
        SESSION.set(Some(Session {
            device: device.clone(),
            keys: Keys::default(),
            role,
            arrivals: VecDeque::new(),
            reads: 0,
        }));
        ACTIVE.set(true);
        Ok(Self {
            device: device.clone(),
            _seeding: Seeding::start(seed),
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

/// What the rest of the crate tells parity. With no session, each does nothing.
pub(crate) mod hooks {
    use std::sync::Arc;

    use super::{ACTIVE, Arriving, Role, SESSION, Session, Stored};
    use crate::graph::Value;
    use crate::runtime::Batch;
    use crate::tensor::Storage;
    use crate::{Device, HostData, Result};

    fn with<T>(action: impl FnOnce(&mut Session) -> Option<T>) -> Option<T> {
        if !ACTIVE.get() {
            return None;
        }
        SESSION.with_borrow_mut(|session| action(session.as_mut()?))
    }

    fn on<T>(device: &Device, action: impl FnOnce(&mut Session) -> Option<T>) -> Option<T> {
        with(|session| (session.device == *device).then(|| action(session))?)
    }

    /// Calls `action` unless the session has seen all that it will.
    fn while_watching(action: impl FnOnce(&mut Session)) {
        with(|session| session.is_watching().then(|| action(session)));
    }

    impl Session {
        fn is_watching(&self) -> bool {
            match &self.role {
                Role::Record(record) => record.has_room(),
                Role::Check(check) => check.is_running(),
            }
        }

        fn stop(&mut self) {
            match &mut self.role {
                Role::Record(record) => record.stop(),
                Role::Check(check) => check.stop("the device failed".into()),
            }
        }
    }

    /// The open operation has made or written a tensor.
    pub fn touched(storage: &Arc<Storage>) {
        while_watching(|session| session.keys.touch(storage));
    }

    /// An operation has ended, or is about to flush.
    pub fn settle() {
        while_watching(|session| session.keys.settle(&session.device));
    }

    /// An operation's gradient has been carried to one of its inputs.
    pub fn gradient(value: &Value) {
        while_watching(|session| session.keys.assign(&session.device, value));
    }

    /// Before a batch runs. If it is watched, says whether each operation must run by itself.
    pub fn watch(batch: &Batch) -> Option<bool> {
        on(&batch.entries.first()?.value.device, |session| {
            session.is_watching().then(|| match &mut session.role {
                Role::Record(_) => true,
                Role::Check(check) => {
                    check.shadow(batch);
                    false
                }
            })
        })
    }

    /// Whether a watched batch's stored entry must be brought to the host: a keyed result, or a
    /// view that is being read.
    pub fn wants(batch: &Batch, entry: usize) -> bool {
        let entry = &batch.entries[entry];
        let read = entry.kept && entry.primitive.as_ref().is_some_and(|op| op.stays_lazy());
        entry.value.marks.is_keyed() || read
    }

    /// A kernel of a watched batch has been launched. Gives, for each result, any elements that
    /// must replace it before the next launch.
    pub fn launched(kernel: &str, results: Vec<Stored>) -> Vec<Option<HostData>> {
        let replacements = with(|session| {
            let replacements = match &mut session.role {
                Role::Record(record) => {
                    record.expect(&results);
                    Vec::new()
                }
                Role::Check(check) => check.expect(kernel, &results),
            };
            session
                .arrivals
                .extend(results.into_iter().filter_map(|result| result.elements));
            Some(replacements)
        });
        replacements.unwrap_or_default()
    }

    /// Waits for the results that are on their way, and records or judges them.
    pub async fn catch_up(device: &Device) -> Result<()> {
        while let Some(arriving) = on(device, |session| session.arrivals.pop_front()) {
            let data = match arriving {
                Arriving::Now(data) => data,
                Arriving::Later(transfer, dtype, bytes) => {
                    // The results behind a lost one would each be taken for the one before.
                    let lost = |_: &_| while_watching(Session::stop);
                    let (read, _) = transfer.finish().await.inspect_err(lost)?;
                    HostData::from_bytes(dtype, &read[..bytes])
                }
            };
            let delivered = on(device, |session| match &mut session.role {
                Role::Record(record) => Some(record.deliver(&data)),
                Role::Check(check) => Some(check.deliver(data)),
            });
            delivered.transpose()?;
        }
        Ok(())
    }

    /// Whether [`catch_up`] has anything to do.
    pub fn is_behind(device: &Device) -> bool {
        on(device, |session| session.arrivals.front().map(drop)).is_some()
    }

    /// The program has read `data`, which may have been `computed` on the device. Gives what the
    /// program is to see.
    pub fn read(device: &Device, data: HostData, computed: bool) -> HostData {
        let replacement = on(device, |session| {
            session.reads += 1;
            match &mut session.role {
                Role::Record(record) if computed => record.read(session.reads, &data),
                Role::Record(_) => {}
                Role::Check(check) => return check.read(session.reads, &data),
            }
            None
        });
        replacement.unwrap_or(data)
    }
}
