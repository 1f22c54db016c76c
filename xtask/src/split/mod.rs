//! Moves a package's Rust out of the page's module, into a module that comes with its Python.
//!
//! A package opts in by keeping its natives in statics whose names start with `ON_DEMAND`, as
//! `script/src/onnxruntime/mod.rs` does. The interpreter reads those only when it imports their
//! module, and by then it has fetched the package's Python. Whatever code and data can be reached
//! through them alone, in any crate, makes up the package's part.
//!
//! A part imports the main module's memory, table and functions. Instantiating it writes its data
//! and its function pointers back to the places that the linker gave them, so nothing is relocated.
//!
//! ```text
//! reach    finds each part, from the relocations that the linker left in its output
//! modules  cuts the parts out of the module that wasm-bindgen made of that
//! ```

mod modules;
mod reach;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;

/// What only one package needs.
#[derive(Default)]
struct Part {
    /// Its functions' places in the table. Those that are only called directly follow from these.
    slots: BTreeSet<usize>,
    /// The addresses of its data, in order.
    data: Vec<Range<usize>>,
}

/// Rewrites the module at `bound`, which was made from that at `linked`, without the packages'
/// parts. It gives those, by the packages' names.
pub fn split(linked: &Path, bound: &Path) -> Result<BTreeMap<String, Vec<u8>>> {
    let (names, parts): (Vec<_>, Vec<_>) = reach::parts(&fs::read(linked)?)?.into_iter().unzip();
    let (main, parts) = modules::cut(&fs::read(bound)?, &parts)?;
    fs::write(bound, main)?;
    Ok(names.into_iter().zip(parts).collect())
}
