//! The environment variables that a script's behaviour may depend on.
//!
//! A recording is meant to be shared, so it never holds the whole environment: only variables whose
//! names the script or its modules spell out, and of those no credential and no path of this machine.

use std::collections::{BTreeMap, BTreeSet};

/// A name with one of these in it is taken for a credential's.
const SECRET_WORDS: [&str; 6] = ["AUTH", "CREDENTIAL", "KEY", "PASS", "SECRET", "TOKEN"];

/// Each variable's value, or `None` if it was not set.
pub(super) type Answers = BTreeMap<String, Option<String>>;

/// The strings in a module's essence that could be variables' names.
pub(super) fn names_in(essence: &str) -> impl Iterator<Item = String> {
    let asks = essence.contains("environ") || essence.contains("getenv");
    let is_name = |text: &&str| {
        let fits = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
        text.starts_with(|c: char| c.is_ascii_uppercase()) && text.chars().all(fits)
    };
    let quoted = if asks { essence } else { "" }.split(['"', '\'']);
    quoted.filter(is_name).map(String::from)
}

/// What `environment` has for `names`, within `bytes`.
pub(super) fn answers(
    names: &BTreeSet<String>,
    environment: Vec<(String, String)>,
    mut bytes: usize,
) -> Answers {
    let mut environment = BTreeMap::from_iter(environment);
    let mut answers = Answers::new();
    for name in names {
        let value = environment.remove(name);
        let text = value.as_deref().unwrap_or_default();
        let is_local = text.contains(['/', '\\']);
        let is_secret = SECRET_WORDS.iter().any(|word| name.contains(word));
        if let Some(left) = bytes.checked_sub(name.len() + text.len() + 8)
            && !(is_local || is_secret)
        {
            answers.insert(name.clone(), value);
            bytes = left;
        }
    }
    answers
}

/// `environment`, with the reference's answers in place of its own.
pub(super) fn with_answers(
    mut environment: Vec<(String, String)>,
    answers: &Answers,
) -> Vec<(String, String)> {
    environment.retain(|(name, _)| !answers.contains_key(name));
    let set = answers.clone().into_iter();
    environment.extend(set.filter_map(|(name, value)| Some((name, value?))));
    environment
}
