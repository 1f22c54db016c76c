//! Runs graphs: gathers a stream's pending work, and hands it to the interpreter or to a plan.

mod batch;
mod buffer;
mod compiler;
mod device;
mod engine;
mod faults;
mod gpu;
mod inspect;
mod interpreter;
mod lane;
mod launch;
mod ledger;
mod pool;
mod profile;
mod stats;
mod stream;
mod transfer;
mod watched;

pub(crate) use batch::Batch;
pub(crate) use buffer::Buffer;
pub use device::Device;
pub(crate) use faults::{RECORD_SLOTS, SLOT_WORDS};
pub use inspect::{Observer, Sight};
pub(crate) use interpreter::{in_host_memory, without_device};
pub(crate) use ledger::Doubts;
pub(crate) use pool::size_class;
pub use profile::KernelTime;
pub use stats::Stats;
pub use stream::Stream;
pub(crate) use transfer::Transfer;
