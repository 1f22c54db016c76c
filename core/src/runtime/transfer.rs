//! A read from a back end, begun under the device's lock and awaited outside it.

use super::buffer::{Buffer, Memory};
use super::error_buffer::CLEAN;
use crate::Result;
use crate::backend::{BufferId, Pending, StreamId, Usage};

/// What a read has shown of the error buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CheckStatus {
    NothingChecked,
    /// Every check before this one passed.
    CleanBefore(u64),
    /// The whole error buffer must be read.
    Suspect,
}

/// A wait for a stream, and for any bytes that are on their way from it.
pub(crate) struct Transfer {
    arrival: Arrival,
    /// What holds unless the error buffer's first word, which then ends the bytes, says otherwise.
    status: CheckStatus,
}

enum Arrival {
    Fence(Pending<()>),
    Bytes(Pending<Vec<u8>>, Buffer),
}

impl Transfer {
    pub(super) fn begin(
        memory: &mut Memory,
        stream: StreamId,
        parts: &[(BufferId, u64)],
        status: CheckStatus,
    ) -> Result<Self> {
        let arrival = match parts.iter().map(|part| part.1).sum() {
            0 => Arrival::Fence(memory.backend.fence(stream)),
            bytes => {
                let staging = memory.acquire(stream, Usage::ReadBack, bytes)?;
                staging.set_busy(true);
                Arrival::Bytes(memory.backend.read(stream, parts, staging.id()), staging)
            }
        };
        Ok(Self { arrival, status })
    }

    pub async fn finish(self) -> Result<(Vec<u8>, CheckStatus)> {
        let bytes = match self.arrival {
            Arrival::Fence(fence) => fence.await.map(|()| Vec::new())?,
            Arrival::Bytes(bytes, staging) => bytes.await.inspect(|_| staging.set_busy(false))?,
        };
        let status = match self.status {
            CheckStatus::CleanBefore(_) if !bytes.ends_with(&CLEAN.to_le_bytes()) => {
                CheckStatus::Suspect
            }
            status => status,
        };
        Ok((bytes, status))
    }
}
