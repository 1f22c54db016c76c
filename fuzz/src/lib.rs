//! What the fuzz targets share. `docs/contributing.md` says how to run them.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use lockstep_core::Device;
use lockstep_formats::{Document, Format};
use walkdir::WalkDir;

/// A view can repeat one element without end, and writing all of those out is no finding.
const MOST_ELEMENTS: usize = 1 << 16;

/// The contents of the project's files that are under `folder` and have one of these extensions.
pub fn samples(folder: &str, extensions: &[&str]) -> Vec<Vec<u8>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let entries = WalkDir::new(root.join(folder)).sort_by_file_name();
    let paths = entries.into_iter().map(|entry| entry.unwrap().into_path());
    paths
        .filter(|path| {
            extensions
                .iter()
                .any(|&it| path.extension() == Some(it.as_ref()))
        })
        .map(|path| fs::read(path).unwrap())
        .collect()
}

/// Starts a target's corpus, unless an earlier run has.
pub fn seed(target: &str, seeds: impl FnOnce() -> Vec<Vec<u8>>) {
    let corpora = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus");
    let path = |number| corpora.join(format!("{target}/seed_{number}"));
    if !path(0).exists() {
        fs::create_dir_all(corpora.join(target)).unwrap();
        for (number, seed) in seeds().into_iter().enumerate() {
            fs::write(path(number), seed).unwrap();
        }
    }
}

/// What a tensor file holds, if it is one.
pub fn read(file: &[u8]) -> Option<Document> {
    let read = lockstep_formats::read(Cursor::new(file), &Device::cpu());
    read.ok().map(|(_, document)| document)
}

/// The file in `format`, if that can hold the document.
pub fn write(document: &Document, format: Format) -> Option<Vec<u8>> {
    let encoded = pollster::block_on(lockstep_formats::encode(document, format)).ok()?;
    let mut file = Vec::new();
    encoded.write(&mut file).ok()?;
    Some(file)
}

/// Does what `lockstep convert` would, and checks that what was written can be read.
pub fn convert(file: &[u8]) {
    let Some(mut document) = read(file) else {
        return;
    };
    if (document.tensors_mut()).any(|(_, saved)| saved.tensor.numel() > MOST_ELEMENTS) {
        return;
    }
    for format in [Format::Checkpoint, Format::T7, Format::Safetensors] {
        if let Some(file) = write(&document, format) {
            lockstep_formats::read(Cursor::new(file), &Device::cpu()).unwrap();
        }
    }
}
