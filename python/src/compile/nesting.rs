//! Refuses text whose syntax tree would be too deep to build, walk or drop on a small stack.

use ruff_python_ast::token::TokenKind;
use ruff_python_parser::{Mode, lexer};

const MAX_INDENTATION: usize = 100;
const MAX_BRACKETS: usize = 100;
const MAX_DEPTH: usize = 500;

pub(super) const REFUSAL: &str =
    "this is nested too deeply: the limits are 100 indents, 100 brackets and 500 operators";

/// What has been seen inside one pair of brackets, or in one statement.
#[derive(Default)]
struct Level {
    /// Since the last comma. Each can add one level to the tree.
    operators: usize,
    /// A `for` or a `yield` goes on past commas, and so do the operators before it.
    clauses: usize,
    /// The lambdas that are still at their parameters, among which a comma ends nothing.
    lambdas: usize,
    /// The depth of the deepest brackets since the last comma.
    inner: usize,
    /// The greatest depth of anything so far.
    deepest: usize,
}

/// Whether a bound on the tree's depth, found from the tokens alone, is over the limit.
pub(super) fn is_too_deep(text: &str) -> bool {
    use TokenKind as Token;
    let mut tokens = lexer::lex(text, Mode::Module);
    let mut outer = Vec::new();
    let mut level = Level::default();
    let mut indentation = 0_usize;
    loop {
        match tokens.next_token() {
            Token::EndOfFile => return false,
            Token::Indent => indentation += 1,
            Token::Dedent => indentation = indentation.saturating_sub(1),
            Token::Newline | Token::Semi => level = Level::default(),
            Token::Comma if level.lambdas > 0 => {}
            Token::Comma => (level.operators, level.inner) = (0, 0),
            Token::Lambda => {
                level.lambdas += 1;
                level.operators += 3;
            }
            Token::Colon if level.lambdas > 0 => level.lambdas -= 1,
            Token::For | Token::Yield => level.clauses += 2 + std::mem::take(&mut level.operators),
            Token::Lpar | Token::Lsqb | Token::Lbrace => {
                level.operators += 1;
                outer.push(std::mem::take(&mut level));
            }
            Token::Rpar | Token::Rsqb | Token::Rbrace => {
                let closed = std::mem::replace(&mut level, outer.pop().unwrap_or_default());
                level.inner = level.inner.max(closed.deepest);
            }
            Token::Name | Token::Int | Token::Float | Token::String => {}
            Token::FStringStart | Token::FStringMiddle | Token::FStringEnd => {}
            Token::Comment | Token::NonLogicalNewline => {}
            _ => level.operators += 1,
        }
        level.deepest = (level.deepest).max(level.operators + level.clauses + level.inner);
        if level.deepest > MAX_DEPTH || outer.len() > MAX_BRACKETS || indentation > MAX_INDENTATION
        {
            return true;
        }
    }
}
