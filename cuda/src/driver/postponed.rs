//! Small uploads that wait for their reader.
//!
//! Queueing a copy costs the host as much as a launch. A small kernel that is the first to read a
//! few fresh indices or scalars reads them from page-locked memory instead, and if their buffer is
//! then given other contents, the copy is never made. Any other use of the buffer makes it.

use std::sync::Arc;

use lockstep_core::backend::{BufferId, Failure, StreamId};
use smallvec::SmallVec;

use super::context::{Context, Event, Pinned, Stream, failure};

/// The most bytes of one upload. Each takes a slot of this size.
const SLOT_BYTES: usize = 2048;
/// The ring has two halves of this many slots, and one is filled while the other may be read.
const SLOTS: usize = 128;
const MAX_UPLOADS: usize = 4;
/// Each workgroup may cross the bus for these bytes, so a larger launch is better off with a copy.
const MAX_WORKGROUPS: u64 = 512;

pub(super) struct Upload {
    pub stream: StreamId,
    pub to: BufferId,
    pub bytes: Vec<u8>,
    /// Whether a kernel has read it in place. A second reader suggests that more will follow.
    lent: bool,
}

#[derive(Default)]
pub(super) struct Postponed {
    /// Oldest first, and at most one for each buffer.
    uploads: Vec<Upload>,
    /// One for each stream, made on first use.
    rings: Vec<Option<Ring>>,
}

impl Postponed {
    /// Takes on an upload if it is small. Either way, it outdates an earlier one to its buffer.
    pub fn accept(&mut self, stream: StreamId, to: BufferId, bytes: &[u8]) -> bool {
        self.forget(to);
        let accepted = bytes.len() <= SLOT_BYTES && self.uploads.len() < MAX_UPLOADS;
        if accepted {
            self.uploads.push(Upload {
                stream,
                to,
                bytes: bytes.to_vec(),
                lent: false,
            });
        }
        accepted
    }

    pub fn forget(&mut self, buffer: BufferId) {
        self.uploads.retain(|upload| upload.to != buffer);
    }

    /// Gives up every upload but those to `spared`, for the caller to make.
    pub fn all_but(&mut self, spared: &[Loan]) -> Vec<Upload> {
        let due = |upload: &mut Upload| !spared.iter().any(|loan| loan.0 == upload.to);
        self.uploads.extract_if(.., due).collect()
    }

    /// For the next launch on `stream`: those of the buffers that it only `reads` whose contents it
    /// can find in host memory, each with their address.
    pub fn lend(
        &mut self,
        context: &Arc<Context>,
        (id, stream): (StreamId, &Stream),
        workgroups: u64,
        reads: impl Fn(BufferId) -> bool,
    ) -> Result<Loans, Failure> {
        let fresh = |upload: &&mut Upload| upload.stream == id && !upload.lent && reads(upload.to);
        let uploads: SmallVec<[_; MAX_UPLOADS]> = self.uploads.iter_mut().filter(fresh).collect();
        if uploads.is_empty() || workgroups > MAX_WORKGROUPS {
            return Ok(Loans::new());
        }
        if self.rings.len() <= id.0 {
            self.rings.resize_with(id.0 + 1, || None);
        }
        let ring = match &mut self.rings[id.0] {
            Some(ring) => ring,
            none => none.insert(Ring::new(context)?),
        };
        ring.make_room(stream, uploads.len())?;
        let lend = |upload: &mut Upload| {
            upload.lent = true;
            (upload.to, ring.push(&upload.bytes))
        };
        Ok(uploads.into_iter().map(lend).collect())
    }
}

/// A buffer, and the address that stands in for it during one launch.
pub(super) type Loan = (BufferId, u64);
pub(super) type Loans = SmallVec<[Loan; MAX_UPLOADS]>;

struct Ring {
    memory: Pinned,
    /// The half that is being filled, and how many of its slots are taken.
    half: usize,
    taken: usize,
    /// When the card will have read the other half.
    other_read: Option<Event>,
}

impl Ring {
    fn new(context: &Arc<Context>) -> Result<Self, Failure> {
        Ok(Self {
            memory: Pinned::new(context, 2 * SLOTS * SLOT_BYTES).map_err(failure)?,
            half: 0,
            taken: 0,
            other_read: None,
        })
    }

    /// Changes halves unless this one has room for all of one launch's `slots`.
    fn make_room(&mut self, stream: &Stream, slots: usize) -> Result<(), Failure> {
        if self.taken + slots > SLOTS {
            if let Some(event) = &self.other_read {
                event.wait().map_err(failure)?;
            }
            self.other_read = Some(stream.mark().map_err(failure)?);
            (self.half, self.taken) = (1 - self.half, 0);
        }
        Ok(())
    }

    /// The card addresses page-locked memory just as the host does.
    fn push(&mut self, bytes: &[u8]) -> u64 {
        let slot =
            (self.memory.start.0).wrapping_add((self.half * SLOTS + self.taken) * SLOT_BYTES);
        self.taken += 1;
        // SAFETY: `make_room` saw to it that the slot is inside the ring and no longer being read,
        // and `accept` that the bytes fit in it.
        unsafe { slot.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        slot as u64
    }
}
