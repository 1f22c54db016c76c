//! Turns the IR's hints into identifiers, for any printer.

use rustc_hash::FxHashMap;

/// The identifiers of one scope and those around it. Clone it to open an inner scope.
#[derive(Clone)]
pub struct Names {
    /// Each with the last number that was put after it.
    taken: FxHashMap<String, usize>,
    reserved_prefixes: &'static [&'static str],
}

impl Names {
    /// No name will be one of the `reserved` words, which are apart by spaces, or start with one of
    /// the `reserved_prefixes`.
    pub fn new(reserved: &[&str], reserved_prefixes: &'static [&'static str]) -> Self {
        let words = reserved.iter().flat_map(|words| words.split(' '));
        Self {
            taken: words.map(|word| (word.into(), 0)).collect(),
            reserved_prefixes,
        }
    }

    /// A new identifier that resembles `hint`.
    pub fn unique(&mut self, hint: &str) -> String {
        let mut stem = Self::identifier(hint);
        if self.reserved_prefixes.iter().any(|it| stem.starts_with(it)) {
            stem.insert_str(0, "v_");
        }
        let mut name = stem.clone();
        let mut count = self.taken.get(&stem).copied().unwrap_or(0);
        while self.taken.contains_key(&name) {
            count += 1;
            name = format!("{stem}_{count}");
        }
        self.taken.extend([(name.clone(), 0), (stem, count)]);
        name
    }

    /// The letters and digits of `hint`. In lower case they avoid macros and `camelCase` built-ins.
    pub fn identifier(hint: &str) -> String {
        let words = hint.split(|c: char| !c.is_ascii_alphanumeric());
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let name = words.join("_").to_ascii_lowercase();
        match name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            true => name,
            false => format!("v{name}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Names;

    #[test]
    fn names_are_unique_valid_and_unreserved() {
        let mut names = Names::new(&["int expf"], &["nan_"]);
        let hints = ["x", "x", "x_1", "int", "__a.B", "3d", "", "é", "nan_max"];
        let expected = "x x_1 x_1_1 int_1 a_b v3d v v_1 v_nan_max";
        assert_eq!(hints.map(|hint| names.unique(hint)).join(" "), expected);
    }
}
