//! Hashes of the files that a script read, to notice one that has changed.
//!
//! A file is known by its name and its turn among those of that name, and never by its folder,
//! so that a recording holds wherever the project is checked out and run from.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use lockstep_formats::Export;
use lockstep_script::Reader;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Hashes {
    by_name: BTreeMap<String, Vec<[u8; 8]>>,
    /// Whether more files were read than there was room for.
    pub has_gaps: bool,
}

pub(super) fn hash(bytes: &[u8]) -> [u8; 8] {
    xxhash_rust::xxh3::xxh3_64(bytes).to_le_bytes()
}

/// As [`hash`], of all of `file`. An exported program is hashed as `site` would publish it.
pub(super) fn hash_in_parts(file: &mut dyn Reader) -> io::Result<[u8; 8]> {
    if let Ok(hash) = hash_export(file) {
        return Ok(hash);
    }
    file.rewind()?;
    let (mut hasher, mut part) = (xxhash_rust::xxh3::Xxh3Default::new(), vec![0; 1 << 22]);
    loop {
        match file.read(&mut part)? {
            0 => return Ok(hasher.digest().to_le_bytes()),
            count => hasher.update(&part[..count]),
        }
    }
}

fn hash_export(file: &mut dyn Reader) -> lockstep_formats::Result<[u8; 8]> {
    let (mut export, mut hashes) = (Export::open(file)?, Vec::new());
    for path in export.paths()? {
        hashes.extend([
            hash(path.as_bytes()),
            hash(export.public_member(&path)?.bytes()),
        ]);
    }
    Ok(hash(hashes.as_flattened()))
}

/// The hash of a file that is in memory, whose essence is `module` if it is Python.
pub(super) fn hash_whole(bytes: &[u8], module: Option<&str>) -> [u8; 8] {
    match module {
        Some(essence) => hash(essence.as_bytes()),
        None => hash_export(&mut io::Cursor::new(bytes)).unwrap_or_else(|_| hash(bytes)),
    }
}

/// What stands for a file of Python in its hash.
pub(super) fn module_essence(path: &str, bytes: &[u8]) -> Option<String> {
    let text = path.ends_with(".py").then(|| str::from_utf8(bytes).ok());
    text.flatten().map(lockstep_script::essence)
}

/// The files that a run read, each with its path and hash, in the order of their first reading.
pub(super) type Read = [(String, [u8; 8])];

impl Hashes {
    /// As many as fit in `bytes`.
    pub fn of(read: &Read, mut bytes: usize) -> Self {
        let mut hashes = Self::default();
        for (path, hash) in read {
            let name = name(path);
            let Some(left) = bytes.checked_sub(name.len() + hash.len() + 4) else {
                hashes.has_gaps = true;
                break;
            };
            hashes.by_name.entry(name.into()).or_default().push(*hash);
            bytes = left;
        }
        hashes
    }

    /// The hashes of the files that have the same name as `path`.
    pub fn named_as(&self, path: &str) -> Option<&[[u8; 8]]> {
        self.by_name.get(name(path)).map(Vec::as_slice)
    }

    /// The names of all the files, if there was room for them.
    pub fn names(&self) -> Option<BTreeSet<String>> {
        (!self.has_gaps).then(|| self.by_name.keys().cloned().collect())
    }

    /// The paths of the files that are not what the reference read.
    pub fn changed(&self, read: &Read) -> Vec<String> {
        let mut unmatched: BTreeMap<_, _> = (self.by_name.iter())
            .map(|(name, hashes)| (name.as_str(), hashes.iter()))
            .collect();
        let changed = read.iter().filter(|(path, hash)| {
            let recorded = unmatched.get_mut(name(path)).and_then(Iterator::next);
            recorded.map_or(!self.has_gaps, |recorded| recorded != hash)
        });
        changed.map(|(path, _)| path.clone()).collect()
    }
}

/// The names of the files that are not in the hub's cache, unless they take more than `bytes`.
pub(super) fn sources(read: &Read, bytes: usize) -> Option<BTreeSet<String>> {
    let is_the_hubs = |path: &str| {
        let folders = Vec::from_iter(path.split(['/', '\\']));
        (folders.windows(2)).any(|pair| pair[0].contains("s--") && pair[1] == "snapshots")
    };
    let own = read.iter().filter(|(path, _)| !is_the_hubs(path));
    let names = BTreeSet::from_iter(own.map(|(path, _)| name(path).to_owned()));
    (names.iter().map(|name| name.len() + 2).sum::<usize>() <= bytes).then_some(names)
}

fn name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
