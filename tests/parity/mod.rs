//! Parity finds what is wrong, and nothing else.

mod library;

use crate::support::Test;

pub fn tests() -> Vec<Test> {
    library::tests()
}
