//! Copying files and folders.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

/// The files in a folder, down to `depth` levels, by their paths from it.
pub fn list(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).max_depth(depth).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push(entry.path().strip_prefix(folder)?.to_owned());
        }
    }
    Ok(files)
}

/// Makes `destination` a copy of a folder, down to `depth` levels, with nothing else in it.
pub fn mirror(source: &Path, destination: &Path, depth: usize) -> Result<()> {
    clear(destination)?;
    for file in list(source, depth)? {
        copy(&source.join(&file), &destination.join(&file))?;
    }
    Ok(())
}

/// Makes a folder anew, with nothing in it.
pub fn clear(folder: &Path) -> Result<()> {
    let removed = match folder.exists() {
        true => fs::remove_dir_all(folder),
        false => Ok(()),
    };
    let made = removed.and_then(|()| fs::create_dir_all(folder));
    made.with_context(|| format!("cannot clear {}", folder.display()))
}

/// Copies a file, and makes the folders that lead to it.
pub fn copy(source: &Path, destination: &Path) -> Result<()> {
    let made = destination.parent().map_or(Ok(()), fs::create_dir_all);
    let copied = made.and_then(|()| fs::copy(source, destination).map(drop));
    copied.with_context(|| format!("cannot copy to {}", destination.display()))
}
