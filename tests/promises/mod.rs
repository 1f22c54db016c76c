//! What has been released, and so must keep working. Add to these lists; never change an entry.
//!
//! The npm package's promises are in `web/tests`.

mod command;
mod library;

pub use command::tests;
