//! Builds and tests Lockstep.
fn main() {}
