//! Moves embedded Python out of the page's module, into bundles that are fetched on first import.
//!
//! `python/src/native/source.rs` leaves each file in a custom section, and `web/page/sources.ts`
//! reads the bundles. There is one for each package, and one for the standard library.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use wasm_bindgen_cli_support::Output;

use crate::files;

/// What stands for a module's name in a bundle, beside the package's Rust.
const RUST: &str = ".wasm";

/// By their names. Each has its modules' sources, by theirs.
pub struct Bundles(BTreeMap<String, BTreeMap<String, String>>);

impl Bundles {
    pub fn extract(module: &mut Output) -> Result<Self> {
        let sections = &mut module.wasm_mut().customs;
        let names = Vec::from_iter(sections.iter().map(|(_, it)| it.name().to_owned()));
        let mut bundles = BTreeMap::<_, BTreeMap<_, _>>::new();
        for name in &names {
            if let Some((bundle, module)) = place_of(name)
                && let Some(section) = sections.remove_raw(name)
            {
                let source = String::from_utf8(section.data)?;
                bundles
                    .entry(bundle.into())
                    .or_default()
                    .insert(module.into(), source);
            } else if name == "linking" || name.starts_with("reloc.") {
                sections.remove_raw(name);
            }
        }
        ensure!(!bundles.is_empty(), "the module has no sections of Python");
        Ok(Self(bundles))
    }

    /// Has a `part` that was [split](crate::split) off the module come with its package's Python.
    pub fn add_rust(&mut self, package: &str, part: &[u8]) -> Result<()> {
        let bundle = self
            .0
            .get_mut(package)
            .filter(|it| it.contains_key(package));
        let bundle = bundle.with_context(|| format!("`{package}` itself must be a `module!`"))?;
        bundle.insert(RUST.into(), BASE64_STANDARD.encode(part));
        Ok(())
    }

    /// Writes `python/BUNDLE.json` in `folder`, and `bundles.js`, which has their addresses.
    pub fn write(&self, folder: &Path) -> Result<()> {
        files::clear(&folder.join("python"))?;
        let mut rows = String::new();
        for (bundle, modules) in &self.0 {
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
}

/// The bundle and the module that a section is for, if it is Python.
fn place_of(section: &str) -> Option<(&str, &str)> {
    Some(match section.strip_prefix("python:")?.split_once(':')? {
        ("lockstep-python", module) => ("stdlib", module),
        (_, module) => (module.split('.').next()?, module),
    })
}
