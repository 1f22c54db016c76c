//! Strings, which remember their hash and their length in characters.

use std::cell::Cell;
use std::fmt;
use std::hash::Hasher;
use std::ops::Deref;
use std::rc::Rc;

use rustc_hash::FxHasher;

/// An identifier. Those in compiled code are interned, so that most comparisons are of pointers.
pub(crate) type Name = Rc<Str>;

/// The contents of a `str`.
pub(crate) struct Str {
    text: Box<str>,
    characters: usize,
    /// Zero until it is first needed.
    hash: Cell<u64>,
}

impl Str {
    pub(crate) fn new(text: impl Into<Box<str>>) -> Rc<Self> {
        let text = text.into();
        Rc::new(Self {
            characters: text.chars().count(),
            text,
            hash: Cell::new(0),
        })
    }

    /// Python's `len`.
    pub(crate) fn characters(&self) -> usize {
        self.characters
    }

    /// The byte at which character `index` starts, or the length if there are too few.
    pub(crate) fn offset(&self, index: usize) -> usize {
        if self.characters == self.text.len() {
            return index.min(self.characters);
        }
        let found = self.text.char_indices().nth(index);
        found.map_or(self.text.len(), |(offset, _)| offset)
    }

    #[inline]
    pub(crate) fn key(&self) -> Key<'_> {
        if self.hash.get() == 0 {
            self.hash.set(Key::from(&*self.text).hash);
        }
        Key {
            text: &self.text,
            hash: self.hash.get(),
        }
    }
}

impl Deref for Str {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Text with its hash, ready to be looked up.
#[derive(Clone, Copy)]
pub(crate) struct Key<'a> {
    pub(crate) text: &'a str,
    pub(crate) hash: u64,
}

impl Key<'_> {
    #[inline]
    pub(crate) fn matches(self, text: &str) -> bool {
        std::ptr::eq(self.text, text) || self.text == text
    }
}

impl<'a> From<&'a str> for Key<'a> {
    #[inline]
    fn from(text: &'a str) -> Self {
        let mut hasher = FxHasher::default();
        hasher.write(text.as_bytes());
        let hash = hasher.finish();
        Self { text, hash }
    }
}

impl<'a> From<&'a Name> for Key<'a> {
    #[inline]
    fn from(name: &'a Name) -> Self {
        name.key()
    }
}
