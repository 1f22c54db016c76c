//! What is left of a script without its comments and layout, to tell whether it has changed.

use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_parser::parse_module;
use ruff_text_size::Ranged;

use super::source::Source;
use super::{MAX_SOURCE_BYTES, nesting};

/// The tokens of a file of Python, each followed by a space. Comments, blank lines, line endings
/// and the width of indentation make no difference. Text that does not parse is given as it is.
///
/// Recordings hold hashes of this, so a change to it outdates them all.
pub fn essence(text: &str) -> String {
    let text = Source::new("", 0, text).text;
    let parses = text.len() <= MAX_SOURCE_BYTES && !nesting::is_too_deep(&text);
    let Some(Ok(parsed)) = parses.then(|| parse_module(&text)) else {
        return text;
    };
    spell(&text, parsed.tokens())
}

pub(super) fn spell<'a>(text: &str, tokens: impl IntoIterator<Item = &'a Token>) -> String {
    let mut essence = String::new();
    for token in tokens {
        essence += match token.kind() {
            TokenKind::Comment | TokenKind::NonLogicalNewline | TokenKind::EndOfFile => continue,
            TokenKind::Newline => "\n",
            TokenKind::Indent => "\u{e}",
            TokenKind::Dedent => "\u{f}",
            _ => &text[token.range()],
        };
        essence.push(' ');
    }
    essence
}
