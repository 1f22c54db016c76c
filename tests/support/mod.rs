//! What the topics share: back ends, the `lockstep` command, and ways to list tests.
//!
//! ```text
//! pub fn tests() -> Vec<Test> {
//!     let mut tests = tests![compares_two];                     // fn() -> Outcome
//!     tests.extend(on_devices!(Backend::GPUS => is_one_kernel)); // fn(&Device) -> Outcome
//!     tests.extend(on_backends!(Backend::ALL => prints));        // fn(Backend) -> Outcome
//!     tests
//! }
//! ```
//!
//! A test fails by returning an error or by panicking, so `?` and `assert!` both work.

mod backend;
mod command;
mod comparison;
mod counts;
mod files;
#[cfg(unix)]
mod http;
pub mod nvrtc;
pub mod samples;
mod spy;
mod tabs;

use std::fmt::Display;

pub use backend::{Backend, absent};
pub use command::{Finished, Folder, Running, finish, lockstep};
#[cfg(unix)]
pub use command::{finish_after, heed_interrupts};
pub use comparison::{Tolerance, first_difference, ulps};
pub use counts::{counted, numbers};
pub use files::{files_under, scripts_under, stem};
#[cfg(unix)]
pub use http::request;
use libtest_mimic::Completion;
pub use libtest_mimic::Trial as Test;
pub use spy::{Call, Spy};
pub use tabs::{close_browsers, finish_in_a_tab};

/// What a test returns.
pub type Outcome<T = ()> = Result<T, Stop>;

/// Why a test did not pass.
pub enum Stop {
    Failed(String),
    Skipped(String),
}

impl<E: Display> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Failed(error.to_string())
    }
}

/// Skips a test that takes too long for every run, unless `LOCKSTEP_THOROUGH` is set.
pub fn thorough() -> Outcome {
    let asked = std::env::var_os("LOCKSTEP_THOROUGH").map(drop);
    asked.ok_or_else(|| Stop::Skipped("skipped: it needs LOCKSTEP_THOROUGH=1".into()))
}

/// A test with a name of the caller's choosing.
pub fn test(name: &str, body: impl FnOnce() -> Outcome + Send + 'static) -> Test {
    let name = name.strip_prefix("integration::").unwrap_or(name);
    Test::ignorable_test(name, || match body() {
        Ok(()) => Ok(Completion::Completed),
        Err(Stop::Skipped(reason)) => Ok(Completion::ignored_with(reason)),
        Err(Stop::Failed(message)) => Err(message.into()),
    })
}

/// Lists functions that take nothing.
macro_rules! tests {
    ($($function:ident),+ $(,)?) => {
        vec![$($crate::support::test(
            concat!(module_path!(), "::", stringify!($function)),
            $function,
        )),+]
    };
}

/// Lists functions that take a [`Backend`], once for each of those given.
macro_rules! on_backends {
    ($backends:expr => $($function:ident),+ $(,)?) => {
        $backends.into_iter().flat_map(|backend| [$($crate::support::test(
            &format!("{}::{}::{backend}", module_path!(), stringify!($function)),
            move || $function(backend.require()?),
        )),+])
    };
}

/// Lists functions that take a `&Device`, once for a fresh device of each back end given.
macro_rules! on_devices {
    ($backends:expr => $($function:ident),+ $(,)?) => {
        $backends.into_iter().flat_map(|backend| [$($crate::support::test(
            &format!("{}::{}::{backend}", module_path!(), stringify!($function)),
            move || $function(&backend.open()?),
        )),+])
    };
}
