//! Every integration test, in one binary, since linking is slow. Each topic is a module whose
//! `tests()` lists its tests with the macros in [`support`].
//!
//! The binary finds all that it needs when it runs, so it can be carried to a machine that has a
//! GPU and no Rust: see `docs/contributing.md`.
#![allow(unused)] // BOOTSTRAP: until the topics that run scripts are listed.

#[macro_use]
mod support;

mod harness;
mod ir;

use std::process::ExitCode;

fn main() -> ExitCode {
    #[rustfmt::skip]
    let topics = [
        harness::tests(),
        ir::tests(),
    ];
    let tests = topics.into_iter().flatten().collect();
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), tests).exit_code()
}
