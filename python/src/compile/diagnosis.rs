//! CPython 3.12's place and words for text that does not parse.
//!
//! The parser says what it expected where it stopped, which for an unclosed bracket is on a later
//! line that is correct. Like CPython, this looks first for faults in the tokens of the whole text,
//! and then at the tokens around that stop.

use ruff_python_ast::Expr;
use ruff_python_ast::token::{Token, TokenKind as Kind};
use ruff_python_parser::{
    InterpolatedStringErrorType as InString, LexicalErrorType as Lexical, Mode, ParseError,
    ParseErrorType as Error, parse_unchecked,
};
use ruff_text_size::Ranged;

use super::Source;

pub(super) struct Fault {
    pub offset: usize,
    pub message: String,
    pub is_about_indent: bool,
}

impl Fault {
    pub fn at(place: &impl Ranged, message: impl Into<String>) -> Self {
        Self {
            offset: place.start().to_usize(),
            message: message.into(),
            is_about_indent: false,
        }
    }

    fn of_indent(offset: usize, message: impl Into<String>) -> Self {
        Self {
            offset,
            message: message.into(),
            is_about_indent: true,
        }
    }
}

/// `text` is that of `source`, with any notebook commands masked, and `error` is its first.
pub(super) fn diagnose(source: &Source, text: &str, mode: Mode, error: &ParseError) -> Fault {
    let parsed = parse_unchecked(text, mode.into());
    let is_layout = |kind| matches!(kind, Kind::Comment | Kind::NonLogicalNewline);
    let tokens = Vec::from_iter(
        parsed
            .tokens()
            .iter()
            .copied()
            .filter(|it| !is_layout(it.kind())),
    );
    let (before, after) = tokens.split_at(tokens.partition_point(|it| it.start() < error.start()));
    let scene = Scene {
        source,
        text,
        error,
        before,
        after,
    };
    match &error.error {
        Error::UnexpectedIndentation => {
            Fault::of_indent(error.start().to_usize(), "unexpected indent")
        }
        Error::Lexical(it @ Lexical::IndentationError) => {
            Fault::of_indent(error.end().to_usize(), it.to_string())
        }
        _ => (scene.in_tokens(&tokens, parsed.errors())).unwrap_or_else(|| scene.in_grammar()),
    }
}

struct Scene<'a> {
    source: &'a Source,
    text: &'a str,
    error: &'a ParseError,
    /// The tokens on either side of where the parser stopped.
    before: &'a [Token],
    after: &'a [Token],
}

impl Scene<'_> {
    fn line(&self, place: &impl Ranged) -> u32 {
        self.source.line_at(place.start().to_usize())
    }

    fn spelling(&self, place: &impl Ranged) -> &str {
        (self
            .text
            .get(place.start().to_usize()..place.end().to_usize()))
        .unwrap_or_default()
    }

    /// The first string without an end or bracket without a partner.
    fn in_tokens(&self, tokens: &[Token], errors: &[ParseError]) -> Option<Fault> {
        let string = errors.iter().find_map(|it| self.unterminated(tokens, it));
        let end = string.as_ref().map_or(usize::MAX, |it| it.offset);
        let mut open: Vec<&Token> = Vec::new();
        for token in tokens.iter().take_while(|it| it.start().to_usize() < end) {
            match nesting(token) {
                1 => open.push(token),
                -1 if let Some(fault) = self.mismatch(open.pop(), token) => return Some(fault),
                _ => {}
            }
        }
        if let Some(string) = string {
            let count = |kind| self.before.iter().filter(|it| it.kind() == kind).count();
            let is_in_field = open.last().is_some_and(|it| it.kind() == Kind::Lbrace)
                && count(Kind::FStringStart) > count(Kind::FStringEnd)
                && self.error.error == Error::Lexical(Lexical::UnclosedStringError);
            return Some(match is_in_field {
                true => Fault::at(self.error, "f-string: expecting '}'"),
                false => string,
            });
        }
        // A fault on the bracket's own line comes first.
        let bracket = open.pop()?;
        let stop = self.after.first().filter(|it| it.kind() != Kind::Newline);
        let is_past = self.error.error == Error::Lexical(Lexical::Eof)
            || stop.is_none_or(|it| self.line(it) > self.line(bracket));
        let message = format!("'{}' was never closed", self.spelling(bracket));
        is_past.then(|| Fault::at(bracket, message))
    }

    fn unterminated(&self, tokens: &[Token], error: &ParseError) -> Option<Fault> {
        let (start, kind) = match error.error {
            Error::Lexical(Lexical::UnclosedStringError) => (error.range(), "string"),
            Error::Lexical(Lexical::FStringError(
                InString::UnterminatedString | InString::UnterminatedTripleQuotedString,
            )) => {
                let is_start = |it: &&Token| it.kind() == Kind::FStringStart;
                let mut earlier = tokens.iter().take_while(|it| it.start() <= error.start());
                (
                    earlier.by_ref().filter(is_start).last()?.range(),
                    "f-string",
                )
            }
            _ => return None,
        };
        let quotes = self
            .spelling(&start)
            .trim_start_matches(char::is_alphabetic);
        let (triple, end) = match quotes.starts_with("\"\"\"") || quotes.starts_with("'''") {
            true => ("triple-quoted ", self.text.len()),
            false => ("", error.end().to_usize()),
        };
        let line = self.source.line_at(end);
        let message = format!("unterminated {triple}{kind} literal (detected at line {line})");
        Some(Fault::at(&start, message))
    }

    fn mismatch(&self, opening: Option<&Token>, closing: &Token) -> Option<Fault> {
        let right = self.spelling(closing);
        let Some(opening) = opening else {
            return Some(Fault::at(closing, format!("unmatched '{right}'")));
        };
        let (left, line) = (self.spelling(opening), self.line(opening));
        if matches!((left, right), ("(", ")") | ("[", "]") | ("{", "}")) {
            return None;
        }
        let mut message =
            format!("closing parenthesis '{right}' does not match opening parenthesis '{left}'");
        if line != self.line(closing) {
            message += &format!(" on line {line}");
        }
        Some(Fault::at(closing, message))
    }

    fn in_grammar(&self) -> Fault {
        let target = || describe(self.spelling(self.error));
        let message = match &self.error.error {
            Error::OtherError(it) if it.contains("indented block") => return self.missing_block(),
            Error::OtherError(it) if it.starts_with("Expected `except` or `finally`") => {
                "expected 'except' or 'finally' block".into()
            }
            Error::OtherError(it) if it == "Expected a parameter name" => {
                "expression cannot contain assignment, perhaps you meant \"==\"?".into()
            }
            Error::OtherError(it) if it.starts_with("Invalid decimal integer") => {
                LEADING_ZEROS.into()
            }
            Error::Lexical(Lexical::OtherError(it))
                if it.starts_with("Invalid decimal integer") =>
            {
                LEADING_ZEROS.into()
            }
            Error::InvalidAssignmentTarget => self.bad_target(),
            Error::InvalidAugmentedAssignmentTarget => {
                format!(
                    "'{}' is an illegal expression for augmented assignment",
                    target()
                )
            }
            Error::InvalidDeleteTarget => format!("cannot delete {}", target()),
            Error::PositionalAfterKeywordArgument => {
                return self.at_closing("positional argument follows keyword argument");
            }
            Error::PositionalAfterKeywordUnpacking => {
                return self.at_closing("positional argument follows keyword argument unpacking");
            }
            Error::NonDefaultParamAfterDefaultParam => {
                "parameter without a default follows parameter with a default".into()
            }
            Error::UnparenthesizedGeneratorExpression => {
                "Generator expression must be parenthesized".into()
            }
            Error::Lexical(Lexical::LineContinuationError) => {
                "unexpected character after line continuation character".into()
            }
            Error::Lexical(Lexical::UnicodeError) => self.bad_escape(),
            Error::ExpectedToken { .. }
            | Error::ExpectedExpression
            | Error::EmptyImportNames
            | Error::EmptySlice
            | Error::SimpleStatementsOnSameLine
            | Error::SimpleAndCompoundStatementOnSameLine
            | Error::UnexpectedExpressionToken
            | Error::Lexical(Lexical::UnrecognizedToken { .. }) => return self.unexpected_token(),
            Error::OtherError(it) if it.starts_with("Expected") => return self.unexpected_token(),
            other => other.to_string().replace('`', "'"),
        };
        Fault::at(self.error, message)
    }

    /// The tokens of the last statement that starts before the stop.
    fn statement(&self) -> &[Token] {
        let is_break =
            |it: &Token| matches!(it.kind(), Kind::Newline | Kind::Indent | Kind::Dedent);
        let mut statements = self.before.rsplit(is_break);
        statements.find(|it| !it.is_empty()).unwrap_or_default()
    }

    fn missing_block(&self) -> Fault {
        let header = self.statement().iter().find(|it| it.kind() != Kind::Async);
        let after = header.map_or(String::new(), |it| match self.spelling(it) {
            "def" => format!(" after function definition on line {}", self.line(it)),
            "class" => format!(" after class definition on line {}", self.line(it)),
            keyword => format!(" after '{keyword}' statement on line {}", self.line(it)),
        });
        let next =
            (self.after.iter()).find(|it| !matches!(it.kind(), Kind::Newline | Kind::Dedent));
        let offset = next.map_or(self.text.len(), |it| it.start().to_usize());
        Fault::of_indent(offset, format!("expected an indented block{after}"))
    }

    fn bad_target(&self) -> String {
        let target = describe(self.spelling(self.error));
        let next = self.after.iter().find(|it| it.start() >= self.error.end());
        let may_be_comparison = next.is_some_and(|it| it.kind() == Kind::Equal)
            && !matches!(target, "True" | "False" | "None" | "comparison" | "lambda");
        format!(
            "cannot assign to {target}{}",
            if may_be_comparison { MEANT_EQUALS } else { "" }
        )
    }

    /// Most often it is a Windows path, such as "C:\Users".
    fn bad_escape(&self) -> String {
        let Some(string) = self.before.last() else {
            return self.error.error.to_string();
        };
        let body = self
            .spelling(string)
            .trim_start_matches(char::is_alphabetic);
        let body = body.trim_start_matches(['"', '\'']);
        let truncated = body.match_indices('\\').find_map(|(start, _)| {
            let form = ["\\xXX", "\\uXXXX", "\\UXXXXXXXX"];
            let form = form
                .into_iter()
                .find(|it| body[start..].starts_with(&it[..2]))?;
            let digits = body[start + 2..]
                .bytes()
                .take_while(u8::is_ascii_hexdigit)
                .count();
            (digits + 2 < form.len()).then_some((start, start + 1 + digits, form))
        });
        match truncated {
            Some((start, end, form)) => format!(
                "(unicode error) 'unicodeescape' codec can't decode bytes in position \
                 {start}-{end}: truncated {form} escape"
            ),
            None if body.contains("\\N{") => "unknown Unicode character name (a browser knows \
                only the common ones); write the character itself"
                .into(),
            None => "(unicode error) illegal Unicode character".into(),
        }
    }

    /// At the bracket that closes the one that the stop is in.
    fn at_closing(&self, message: &str) -> Fault {
        let mut depth = 0;
        let closing = self.after.iter().find(|it| {
            depth += nesting(it);
            depth < 0
        });
        Fault::at(&closing.map_or(self.error.range(), Ranged::range), message)
    }

    /// The tokens since the last comma, colon, `=` or open bracket, at the depth of the stop.
    fn operand(&self) -> &[Token] {
        let (statement, mut depth) = (self.statement(), 0);
        let start = statement.iter().rposition(|it| {
            depth += nesting(it);
            depth > 0
                || (depth == 0 && matches!(it.kind(), Kind::Comma | Kind::Colon | Kind::Equal))
        });
        &statement[start.map_or(0, |it| it + 1)..]
    }

    fn unexpected_token(&self) -> Fault {
        let (statement, operand) = (self.statement(), self.operand());
        let keyword = statement.first().map_or("", |it| self.spelling(it));
        let depth: i32 = statement.iter().map(nesting).sum();
        let found = self.after.first().map_or(Kind::Newline, Token::kind);
        let expected = match self.error.error {
            Error::ExpectedToken { expected, .. } => expected,
            _ => Kind::Unknown,
        };
        if found == Kind::Rbrace && statement.last().is_some_and(|it| it.kind() == Kind::Lbrace) {
            return Fault::at(self.error, "f-string: valid expression required before '}'");
        }
        let (Some(first), Some(last)) = (operand.first(), self.before.last()) else {
            return Fault::at(self.error, INVALID);
        };
        let touches = last.end() == self.error.start();
        match (expected, found) {
            (_, Kind::Name) if touches && matches!(last.kind(), Kind::Int | Kind::Float) => {
                Fault::at(last, "invalid decimal literal")
            }
            (Kind::Else, _) if found != Kind::Colon => {
                Fault::at(first, "expected 'else' after 'if' expression")
            }
            (Kind::Colon, Kind::Comma | Kind::Rbrace) if depth > 0 => {
                Fault::at(last, "':' expected after dictionary key")
            }
            (Kind::Colon, Kind::Newline) => Fault::at(self.error, "expected ':'"),
            (Kind::Colon, _)
                if depth == 0 && matches!(keyword, "def" | "else" | "finally" | "try") =>
            {
                Fault::at(self.error, "expected ':'")
            }
            (Kind::Lpar, _) if keyword == "def" => Fault::at(self.error, "expected '('"),
            (_, Kind::Equal) if depth > 0 || matches!(keyword, "if" | "elif" | "while") => {
                self.assignment_in_test(operand)
            }
            _ if depth > 0 && keyword != "def" && ends_operand(last) && starts_operand(found) => {
                match (operand, found) {
                    ([name], Kind::String) if name.kind() == Kind::Name => {
                        Fault::at(self.error, INVALID)
                    }
                    _ => Fault::at(first, "invalid syntax. Perhaps you forgot a comma?"),
                }
            }
            _ => Fault::at(self.error, INVALID),
        }
    }

    fn assignment_in_test(&self, operand: &[Token]) -> Fault {
        let is_keyword = |it: &Token| matches!(it.kind(), Kind::If | Kind::Elif | Kind::While);
        let target = &operand[operand.iter().rposition(is_keyword).map_or(0, |it| it + 1)..];
        let (Some(first), Some(last)) = (target.first(), target.last()) else {
            return Fault::at(self.error, INVALID);
        };
        let whole = first.range().cover(last.range());
        match describe(self.spelling(&whole)) {
            "name" => Fault::at(
                first,
                "invalid syntax. Maybe you meant '==' or ':=' instead of '='?",
            ),
            "comparison" | "condition" => Fault::at(self.error, INVALID),
            what => Fault::at(first, format!("cannot assign to {what}{MEANT_EQUALS}")),
        }
    }
}

const INVALID: &str = "invalid syntax";
const MEANT_EQUALS: &str = " here. Maybe you meant '==' instead of '='?";
const LEADING_ZEROS: &str = "leading zeros in decimal integer literals are not permitted; use an \
                             0o prefix for octal integers";

/// 1 for an opening bracket and -1 for a closing one.
fn nesting(token: &Token) -> i32 {
    match token.kind() {
        Kind::Lpar | Kind::Lsqb | Kind::Lbrace => 1,
        Kind::Rpar | Kind::Rsqb | Kind::Rbrace => -1,
        _ => 0,
    }
}

fn is_atom(kind: Kind) -> bool {
    use Kind::{False, Float, Int, Name, None, String, True};
    matches!(kind, False | Float | Int | Name | None | String | True)
}

fn ends_operand(token: &Token) -> bool {
    is_atom(token.kind()) || token.kind() == Kind::FStringEnd || nesting(token) < 0
}

fn starts_operand(kind: Kind) -> bool {
    is_atom(kind) || matches!(kind, Kind::FStringStart | Kind::Lambda | Kind::Lbrace)
}

/// What CPython calls an expression in its messages.
fn describe(expression: &str) -> &'static str {
    let parsed = parse_unchecked(expression, Mode::ParenthesizedExpression.into());
    match parsed.syntax().as_expression().map(|it| &*it.body) {
        Some(Expr::Name(_)) => "name",
        Some(Expr::Attribute(_)) => "attribute",
        Some(Expr::Subscript(_)) => "subscript",
        Some(Expr::Call(_)) => "function call",
        Some(Expr::Compare(_)) => "comparison",
        Some(Expr::BoolOp(_)) => "condition",
        Some(Expr::Lambda(_)) => "lambda",
        Some(Expr::Tuple(_)) => "tuple",
        Some(Expr::List(_)) => "list",
        Some(Expr::Dict(_)) => "dict literal",
        Some(Expr::FString(_)) => "f-string expression",
        Some(Expr::NoneLiteral(_)) => "None",
        Some(Expr::BooleanLiteral(it)) if it.value => "True",
        Some(Expr::BooleanLiteral(_)) => "False",
        Some(it) if it.is_literal_expr() => "literal",
        _ => "expression",
    }
}
