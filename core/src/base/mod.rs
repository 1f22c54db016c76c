//! What every layer uses.

#[macro_use]
mod options;

mod chain;
mod error;
mod grad_mode;
mod host;
mod numbers;
mod operation;
mod parallel;
mod precision;

pub(crate) use chain::unlink;
pub use error::{Error, Result};
pub use grad_mode::{is_grad_enabled, no_grad, set_grad_enabled};
pub use host::{Element, HostData};
pub(crate) use host::{allocate, filled};
pub use numbers::set_default_float;
pub(crate) use numbers::{expect_room_in, overflow, real_type};
pub use operation::{Operation, Scope, Site};
pub use parallel::on_every_core;
pub use precision::Tf32;
