//! Names a kernel after the user's operations.

use crate::graph::{Label, Phase};

const NAMED_OPERATIONS: usize = 3;

pub(crate) struct Title {
    pub name: String,
    pub comment: String,
}

impl Title {
    pub fn new(operations: impl Iterator<Item = Label>) -> Self {
        let mut distinct = Vec::new();
        for operation in operations {
            let key = (operation.name.trim_matches('_'), operation.phase);
            if !distinct.contains(&key) {
                distinct.push(key);
            }
        }
        let spell = |suffix: &str| -> Vec<String> {
            let word = |&(name, phase): &(&str, Phase)| match phase {
                Phase::Forward => name.to_owned(),
                Phase::Gradient => format!("{name}{suffix}"),
            };
            distinct.iter().map(word).collect()
        };
        let words = spell("_grad");
        let mut name = words[..words.len().min(NAMED_OPERATIONS)].join("_");
        if words.len() > NAMED_OPERATIONS {
            name.push_str("_etc");
        }
        Self {
            name: name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"),
            comment: spell(" (gradient)").join(", "),
        }
    }
}
