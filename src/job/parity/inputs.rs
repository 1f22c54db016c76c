//! What a script is given from outside: its arguments, its input and its environment.
//!
//! Any of those may be a secret, and a recording is meant to be shared. So it holds only a hash of
//! each, which is too short to single out one guess.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// A hash for each thing, by the words that name it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct InputHashes(BTreeMap<String, [u8; 2]>);

/// Whether some Python seems to read the environment.
pub(super) fn reads_variables(code: &str) -> bool {
    code.contains("environ") || code.contains("getenv")
}

/// The strings in a module's essence that could be variables' names.
pub(super) fn names_in(essence: &str) -> impl Iterator<Item = String> {
    let asks = reads_variables(essence);
    let is_name = |text: &&str| {
        let fits = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
        text.starts_with(|c: char| c.is_ascii_uppercase()) && text.chars().all(fits)
    };
    let quoted = if asks { essence } else { "" }.split(['"', '\'']);
    quoted.filter(is_name).map(String::from)
}

impl InputHashes {
    /// Only variables whose `names` the code spells out count, and no more than a few.
    pub fn of(
        salt: u64,
        arguments: &[String],
        input: &[String],
        names: &BTreeSet<String>,
        environment: Vec<(String, String)>,
    ) -> Self {
        const MAX_VARIABLES: usize = 32;
        let lists = [("the arguments", arguments), ("standard input", input)];
        let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
        let lists = lists.map(|(what, list)| (what.to_owned(), list.join("\0")));
        let set = BTreeMap::from_iter(environment).into_iter();
        let named = set
            .filter(|(name, _)| names.contains(name))
            .take(MAX_VARIABLES);
        let variables = named.map(|(name, value)| (format!("the variable {name}"), value));
        let hash = |text: &str| xxhash_rust::xxh3::xxh3_64_with_seed(text.as_bytes(), salt) as u16;
        let hashed = lists
            .chain(variables)
            .map(|(what, text)| (what, hash(&text).to_le_bytes()));
        Self(hashed.collect())
    }

    /// The things in which the two differ.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        let things = BTreeSet::from_iter(self.0.keys().chain(other.0.keys())).into_iter();
        let differing = things.filter(|&thing| self.0.get(thing) != other.0.get(thing));
        differing.cloned().collect()
    }
}
