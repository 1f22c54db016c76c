//! Moves embedded Python out of the page's module, into bundles that are fetched on first import.
//!
//! `python/src/native/source.rs` leaves each file in a custom section, and `web/page/sources.ts`
//! reads the bundles. There is one for each package, and one for the standard library.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use wasm_bindgen_cli_support::Output;

use crate::files;

/// Writes `python/BUNDLE.json` in `folder`, and `bundles.js`, which has their addresses.
pub fn extract(module: &mut Output, folder: &Path) -> Result<()> {
    let sections = &mut module.wasm_mut().customs;
    let names = Vec::from_iter(sections.iter().map(|(_, it)| it.name().to_owned()));
    let mut bundles = BTreeMap::<&str, BTreeMap<&str, String>>::new();
    for name in &names {
        if let Some((bundle, module)) = place_of(name)
            && let Some(section) = sections.remove_raw(name)
        {
            let source = String::from_utf8(section.data)?;
            bundles.entry(bundle).or_default().insert(module, source);
        }
    }
    ensure!(!bundles.is_empty(), "the module has no sections of Python");

    files::clear(&folder.join("python"))?;
    let mut rows = String::new();
    for (bundle, modules) in bundles {
        let file = format!("python/{bundle}.json");
        fs::write(folder.join(&file), serde_json::to_vec(&modules)?)?;
        // Bundlers know this form, and carry the file along.
        let address = format!("new URL(\"./{file}\", import.meta.url).href");
        writeln!(rows, "  {bundle}: {address},")?;
    }
    let table = format!("export const BUNDLES = {{\n{rows}}};\n");
    fs::write(folder.join("bundles.js"), table)?;
    let declaration = "export const BUNDLES: Record<string, string>;\n";
    Ok(fs::write(folder.join("bundles.d.ts"), declaration)?)
}

/// The bundle and the module that a section is for, if it is Python.
fn place_of(section: &str) -> Option<(&str, &str)> {
    Some(match section.strip_prefix("python:")?.split_once(':')? {
        ("lockstep-python", module) => ("stdlib", module),
        (_, module) => (module.split('.').next()?, module),
    })
}
