//! Runs graphs: gathers a stream's pending values, and hands them to the interpreter or to a plan.

mod asserts;
mod batch;
mod buffer;
mod chunks;
mod device;
mod engine;
mod error_buffer;
mod gpu;
mod interpret;
mod launch;
mod observer;
mod plan_cache;
mod pool;
mod recent;
mod stats;
mod stream;
mod stream_state;
mod transfer;
mod value;

pub(crate) use batch::Batch;
pub use device::Device;
pub(crate) use interpret::{in_host_memory, without_device};
pub use observer::Attached;
pub(crate) use observer::{
    Arriving, Holder, Observer, OnRead, OnTimes, PlannedRun, Stored, Wait, Want,
};
pub(crate) use plan_cache::{Compiled, PlanCache};
pub use stats::Stats;
pub use stream::Stream;
pub(crate) use value::{State, Value};
