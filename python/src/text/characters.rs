//! Python's classes of characters, where Rust's differ.

use unicode_general_category::get_general_category;

/// Unicode's general category, such as `Lu`.
pub(crate) fn category(character: char) -> &'static str {
    get_general_category(character).abbreviation()
}

pub(crate) fn is_space(character: char) -> bool {
    character.is_whitespace() || ('\x1c'..='\x1f').contains(&character)
}

pub(crate) fn is_letter(character: char) -> bool {
    character.is_alphabetic() && (character.is_ascii() || category(character).starts_with('L'))
}

pub(crate) fn is_decimal(character: char) -> bool {
    character.is_numeric() && category(character) == "Nd"
}

pub(crate) fn is_alphanumeric(character: char) -> bool {
    is_letter(character) || character.is_numeric()
}
