//! What parity reads from a script's text: its call sites, and whether it has changed.

mod calls;
mod essence;

pub(crate) use calls::{ASIDE, WITNESS, mark};
pub use calls::{CallSite, Outline, aside_key, outline, unmark};
pub use essence::essence;
