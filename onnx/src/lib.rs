//! ONNX models as `lockstep_core`'s operators, which fuse and run on any device.
//!
//! Each part imports only those below it:
//!
//! ```text
//! session  a model on a device: checks its inputs, and runs it
//! program  a graph with its names resolved, its constants folded and its attention fused
//! ops      the operators, a file for each family
//! value    what flows along a graph's edges: tensors, and small arrays that stay on the host
//! file     the messages of an `.onnx` file, and the elements of its tensors
//! ```

// Sessions cross threads natively. A browser has one thread, and its devices cannot leave it.
#![cfg_attr(target_arch = "wasm32", allow(clippy::arc_with_non_send_sync))]

mod error;
mod file;
mod ops;
mod program;
mod session;
mod value;

pub use error::LoadError;
pub use file::{Dimension, Metadata, Model, Port, Reader, read_tensor};
pub use ops::operators;
pub use session::Session;
