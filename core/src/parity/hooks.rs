//! What the rest of the crate, and a language binding, tell parity. With no session, each does nothing.

use std::sync::Arc;

use parking_lot::Mutex;

use super::calls::{Lens, Shown};
use super::session::{Role, Session, with};
use super::{Arriving, Call, Keys, Stored};
use crate::graph::{State, Value};
use crate::runtime::Batch;
use crate::tensor::Storage;
use crate::{Device, HostData, Result, Tensor};

fn always(action: impl FnOnce(&mut Session)) {
    with(|session| {
        action(session);
        Some(())
    });
}

fn on<T>(device: &Device, action: impl FnOnce(&mut Session) -> Option<T>) -> Option<T> {
    with(|session| (session.device == *device).then(|| action(session))?)
}

/// Calls `action` if the session takes more calls, and has these `keys`.
fn while_following<T>(keys: Keys, action: impl FnOnce(&mut Session) -> T) -> Option<T> {
    with(|session| (session.keys == keys && session.is_following()).then(|| action(session)))
}

/// Whether this thread is recording or checking, and wants to be told of the user's calls.
pub fn is_witnessing() -> bool {
    while_following(Keys::Calls, |_| ()).is_some()
}

/// The user's code has made `call`, which gave these tensors.
pub fn witness(call: Call, tensors: &[Tensor]) {
    let values = Vec::from_iter(tensors.iter().map(Tensor::value));
    while_following(Keys::Calls, |session| session.witness(call, &values));
}

/// The open operation has made or written a tensor.
pub(crate) fn touched(storage: &Arc<Storage>) {
    while_following(Keys::Operations, |session| {
        session.touched.push(Arc::downgrade(storage));
    });
}

/// An operation has ended, or is about to flush. Its temporaries have died, and the rest are results.
pub(crate) fn settle() {
    while_following(Keys::Operations, |session| {
        for storage in std::mem::take(&mut session.touched) {
            if let Some(storage) = storage.upgrade() {
                witness_operation(session, storage.current());
            }
        }
    });
}

/// An operation's gradient has been carried to one of its inputs.
pub(crate) fn gradient(value: &Value) {
    while_following(Keys::Operations, |session| {
        witness_operation(session, value.clone());
    });
}

fn witness_operation(session: &mut Session, value: Value) {
    let node = value.without_reshapes();
    let is_computed = matches!(&*node.state.lock(), State::Pending(op, _) if !op.stays_lazy());
    if is_computed
        && node.device == session.device
        && !node.marks.is_shown()
        && session.is_following()
    {
        session.witness(Call::of(&node.operation), &[value]);
    }
}

/// How a batch is watched.
#[derive(Clone, Copy)]
pub(crate) struct Watch {
    /// Whether each result must be computed by itself.
    pub isolates: bool,
    keys: Keys,
}

impl Watch {
    /// Whether a stored entry must be brought to the host. Results are, and views that are being
    /// read. A call may be a whole network, so a candidate's other values are then judged too, and
    /// a reference's may yet turn out to be results.
    pub fn wants(self, batch: &Batch, entry: usize) -> bool {
        let entry = &batch.entries[entry];
        let is_view = entry.primitive.as_ref().is_some_and(|op| op.stays_lazy());
        entry.value.marks.is_shown()
            || match self.keys {
                Keys::Operations => entry.kept && is_view,
                Keys::Calls => entry.kept || !self.isolates,
            }
    }
}

/// Before a batch runs.
pub(crate) fn watch(batch: &Batch) -> Option<Watch> {
    on(&batch.entries.first()?.value.device, |session| {
        session.is_watching().then_some(())?;
        session.has_flushed_its_calls = !session.is_following();
        if let Role::Check(check) = &mut session.role {
            check.shadow(batch);
        }
        Some(Watch {
            isolates: session.isolates,
            keys: session.keys,
        })
    })
}

/// A kernel of a watched batch has been launched. Gives, for each result, any elements that must
/// replace it before the next launch.
pub(crate) fn launched(kernel: &str, results: Vec<Stored>) -> Result<Vec<Option<HostData>>> {
    let replacements = with(|session| {
        let replacements = match &mut session.role {
            Role::Record(record) => {
                record.expect(&results);
                Ok(Vec::new())
            }
            Role::Check(check) => check.expect(kernel, &results),
        };
        (session.arrivals).extend(results.into_iter().filter_map(|result| result.elements));
        Some(replacements)
    });
    replacements.unwrap_or(Ok(Vec::new()))
}

/// Waits for the results that are on their way, and records or judges them.
pub(crate) async fn catch_up(device: &Device) -> Result<()> {
    while let Some(arriving) = on(device, |session| session.arrivals.pop_front()) {
        let data = match arriving {
            Arriving::Now(data) => data,
            Arriving::Later(transfer, dtype, bytes) => {
                // The results behind a lost one would each be taken for the one before.
                let lost = |_: &_| always(|session| session.abandon("the device failed"));
                let (read, _) = transfer.finish().await.inspect_err(lost)?;
                HostData::from_bytes(dtype, &read[..bytes])
            }
        };
        on(device, |session| Some(session.deliver(data))).transpose()?;
    }
    always(|session| session.end_if_done(device));
    Ok(())
}

/// Whether [`catch_up`] has anything to do.
pub(crate) fn is_behind(device: &Device) -> bool {
    on(device, |session| session.arrivals.front().map(drop)).is_some()
}

/// Whose elements a read is of. Computing a view forgets that, so it is noted before.
pub(crate) struct Reading(Arc<Mutex<Shown>>, Lens);

/// The program is about to read `value`.
pub(crate) fn reading(value: &Value) -> Option<Reading> {
    on(&value.device, |_| {
        let (node, lens) = Lens::onto(value);
        Some(Reading(node.marks.shown().clone(), lens))
    })
}

impl Reading {
    /// What the program is to see in place of its own elements.
    pub fn finish(self, value: &Value) -> Result<Option<HostData>> {
        let Self(shown, lens) = self;
        let replacement = with(|session| match &mut session.role {
            Role::Record(record) => Some(record.read(&shown.lock(), &lens).map(|()| None)),
            Role::Check(check) => Some(check.read(value, &shown.lock(), &lens)),
        });
        replacement.unwrap_or(Ok(None))
    }
}
