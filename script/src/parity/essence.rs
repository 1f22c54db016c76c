//! What is left of a script without its comments and layout, to tell whether it has changed.

use lockstep_python::Source;
use ruff_python_ast::token::{Token, TokenKind};
use ruff_text_size::Ranged;

/// The tokens of a file of Python, each followed by a space. Comments, blank lines, line endings
/// and the width of indentation make no difference. Text that does not parse is given as it is.
///
/// Recordings hold hashes of this, so a change to it outdates them all.
pub fn essence(text: &str) -> String {
    let source = Source::detached(text);
    match source.parse() {
        Some(parsed) => spell(&source.text, parsed.tokens()),
        None => source.text,
    }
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
