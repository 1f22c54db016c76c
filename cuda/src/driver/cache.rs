//! Keeps CUBINs on disk. The cache only saves time, so every fault in it counts as a miss.
//!
//! An entry is a checksum of the rest, the whole key, a NUL and the CUBIN. Holding the key means
//! that two keys with one file name cannot be mistaken for each other.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::PathBuf;
use std::{env, fs};

use super::libraries::path_in;

pub(super) struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// The user's cache, if they have anywhere to keep one.
    pub fn locate() -> Option<Self> {
        let usual = || {
            let caches = path_in("XDG_CACHE_HOME").or_else(|| path_in("LOCALAPPDATA"));
            let caches = caches.or_else(|| Some(env::home_dir()?.join(".cache")))?;
            Some(caches.join("lockstep"))
        };
        let folder = path_in("LOCKSTEP_CACHE").or_else(usual)?.join("cuda");
        Some(Self { folder })
    }

    pub fn get(&self, key: &str) -> Option<Vec<u8>> {
        let entry = fs::read(self.path(key)).ok()?;
        let (checksum, rest) = entry.split_first_chunk()?;
        let cubin = rest.strip_prefix(key.as_bytes())?.strip_prefix(b"\0")?;
        (crc32fast::hash(rest) == u32::from_le_bytes(*checksum)).then(|| cubin.to_vec())
    }

    /// Other processes see the whole entry or none of it.
    pub fn put(&self, key: &str, cubin: &[u8]) -> io::Result<()> {
        let rest = [key.as_bytes(), b"\0", cubin].concat();
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(&crc32fast::hash(&rest).to_le_bytes())?;
        file.write_all(&rest)?;
        file.persist(self.path(key))?;
        Ok(())
    }

    fn path(&self, key: &str) -> PathBuf {
        let mut hasher = DefaultHasher::new();
        key.hash(&mut hasher);
        self.folder.join(format!("{:016x}", hasher.finish()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_or_foreign_entry_is_a_miss_until_it_is_rebuilt() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("cuda");
        let cache = Cache { folder };
        assert_eq!(cache.get("key"), None);
        cache.put("key", b"code").unwrap();
        let entry = fs::read(cache.path("key")).unwrap();

        fs::write(cache.path("ke"), &entry).unwrap();
        assert_eq!(cache.get("ke"), None);
        for position in 0..entry.len() {
            let mut flipped = entry.clone();
            flipped[position] ^= 1;
            for damaged in [&flipped, &entry[..position]] {
                fs::write(cache.path("key"), damaged).unwrap();
                assert_eq!(cache.get("key"), None);
            }
        }
        cache.put("key", b"code").unwrap();
        assert_eq!(cache.get("key").unwrap(), b"code");
    }
}
