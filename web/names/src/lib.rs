//! The parser looks up `"\N{DEGREE SIGN}"` in a table of all Unicode's names, which would be a
//! third of the page's download. So a browser gets only the common ones.

#[cfg(not(target_arch = "wasm32"))]
pub use all::character;
#[cfg(target_arch = "wasm32")]
pub use common_character as character;

/// The character with this name, in either case, if it is a common one.
pub fn common_character(name: &str) -> Option<char> {
    let list = include_str!(concat!(env!("OUT_DIR"), "/common.txt"));
    list.lines().find_map(|line| {
        let mut rest = line.chars();
        (rest.next()).filter(|_| rest.as_str().eq_ignore_ascii_case(name))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_common_characters_are_found_and_only_by_their_whole_names() {
        assert_eq!(common_character("SPACE"), Some(' '));
        assert_eq!(common_character("greek small letter pi"), Some('π'));
        assert_eq!(common_character("CHECK MARK"), Some('✓'));
        assert_eq!(common_character("DEGREE"), None);
        assert_eq!(common_character("SNOWMAN WITHOUT SNOW"), None);
        assert_eq!(character("SNOWMAN WITHOUT SNOW"), Some('⛄'));
    }
}
