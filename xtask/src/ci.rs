//! All of `lint` and `test`, with the steps that keep only one core busy side by side.

use anyhow::{Result, anyhow};

use crate::lint::Lint;
use crate::process::all;
use crate::test::Tests;
use crate::web::{self, Profile};

pub fn run() -> Result<()> {
    // First, since both install tools.
    let (lint, tests) = (Lint::get()?, Tests::get()?);
    both(|| web::build(Profile::Dev), || tests.build())?;
    let rust = tests.rust();
    let rest = both(|| lint.check(), || tests.others());
    all([rust, rest])
}

fn both(first: impl Fn() -> Result<()> + Sync, second: impl Fn() -> Result<()>) -> Result<()> {
    std::thread::scope(|scope| {
        let first = scope.spawn(&first);
        let second = second();
        let first = first
            .join()
            .unwrap_or_else(|_| Err(anyhow!("a task panicked")));
        all([first, second])
    })
}
