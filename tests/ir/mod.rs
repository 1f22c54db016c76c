//! Hand-built kernels, through the passes, a printer and a bare driver, against Rust's arithmetic.

mod driver;
mod features;
mod integers;
mod maths;
mod runner;
mod types;

use crate::support::Test;

pub fn tests() -> Vec<Test> {
    let topics = [
        driver::tests,
        features::tests,
        integers::tests,
        maths::tests,
        types::tests,
    ];
    topics.into_iter().flat_map(|tests| tests()).collect()
}
