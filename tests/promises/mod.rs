//! What has been released, and so must keep working. Add to these lists; never change an entry.
//!
//! Those of the npm package and of share links are in `web/tests`, and the Rust API's are doctests.

mod command;
mod recording;

pub fn tests() -> Vec<crate::support::Test> {
    let mut tests = command::tests();
    tests.extend(recording::tests());
    tests
}
