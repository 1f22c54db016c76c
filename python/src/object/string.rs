//! Strings, which remember their hash and their length in characters.

use std::cell::{Cell, OnceCell};
use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

use super::hash::{mix, of_bytes};

/// An identifier. Those in compiled code are interned, so that most comparisons are of pointers.
pub(crate) type Name = Rc<Str>;

/// The characters from one of a string's milestones to the next.
const STRIDE: usize = 64;

/// The contents of a `str`.
pub struct Str {
    text: Box<str>,
    characters: usize,
    /// Zero until it is first needed.
    hash: Cell<u64>,
    /// The bytes at which every [`STRIDE`]th character starts, once text that is not ASCII has been
    /// indexed, so that sampling from a corpus does not walk it each time.
    milestones: OnceCell<Box<[usize]>>,
}

impl Str {
    pub(crate) fn new(text: impl Into<Box<str>>) -> Rc<Self> {
        let text = text.into();
        Rc::new(Self {
            characters: text.chars().count(),
            text,
            hash: Cell::new(0),
            milestones: OnceCell::new(),
        })
    }

    /// Those of ASCII are made once, since scripts go through text a character at a time.
    pub(crate) fn of_character(character: char) -> Rc<Self> {
        thread_local! {
            static ASCII: [OnceCell<Name>; 128] = const { [const { OnceCell::new() }; 128] };
        }
        let make = || Self::new(character.to_string());
        let known = ASCII.with(|all| Some(all.get(character as usize)?.get_or_init(make).clone()));
        known.unwrap_or_else(make)
    }

    /// Adds to the end, and says whether there was memory for that. Allocators grow a large block
    /// where it lies.
    pub(crate) fn push(&mut self, more: &Self) -> bool {
        let mut text = std::mem::take(&mut self.text).into_string();
        let has_room = text.try_reserve_exact(more.len()).is_ok();
        if has_room {
            text.push_str(more);
            self.characters += more.characters;
            (self.hash, self.milestones) = Default::default();
        }
        self.text = text.into();
        has_room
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
        let start = match index / STRIDE {
            0 => 0,
            milestone => (self.milestones().get(milestone)).map_or(self.text.len(), |&it| it),
        };
        let found = self.text[start..].char_indices().nth(index % STRIDE);
        found.map_or(self.text.len(), |(offset, _)| start + offset)
    }

    /// The number of characters before a byte at which one starts.
    pub(crate) fn index(&self, offset: usize) -> usize {
        if self.characters == self.text.len() {
            return offset;
        }
        let milestones = self.milestones();
        let last = milestones.partition_point(|&start| start <= offset) - 1;
        last * STRIDE + self.text[milestones[last]..offset].chars().count()
    }

    fn milestones(&self) -> &[usize] {
        let starts = || self.text.char_indices().map(|(offset, _)| offset);
        (self.milestones).get_or_init(|| starts().step_by(STRIDE).collect())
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
pub struct Key<'a> {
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
        let hash = mix([of_bytes(text.as_bytes())]);
        Self { text, hash }
    }
}

impl<'a> From<&'a Name> for Key<'a> {
    #[inline]
    fn from(name: &'a Name) -> Self {
        name.key()
    }
}
