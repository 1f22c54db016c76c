//! The format specification mini-language: `[[fill]align][sign][z][#][0][width][,][.precision][type]`.

use super::{number, pad};
use crate::object::{Exception, Result};

/// More than any float has digits, and less than Rust's formatter takes.
const MAX_PRECISION: usize = 10_000;

#[derive(Clone, Copy, Default)]
pub(super) struct Specification {
    pub(super) fill: Option<char>,
    pub(super) align: Option<char>,
    pub(super) sign: Option<char>,
    pub(super) no_negative_zero: bool,
    pub(super) alternate: bool,
    pub(super) zero_padded: bool,
    pub(super) width: usize,
    pub(super) grouping: Option<char>,
    pub(super) precision: Option<usize>,
    pub(super) kind: Option<char>,
}

/// Takes the first character off `rest`, if it is one of `choices`.
pub(super) fn take(rest: &mut &str, choices: &str) -> Option<char> {
    let first = rest.chars().next().filter(|&it| choices.contains(it))?;
    *rest = &rest[first.len_utf8()..];
    Some(first)
}

/// Takes a decimal number off the start of `rest`.
pub(super) fn take_number(rest: &mut &str) -> Option<usize> {
    let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    *rest = after;
    (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
}

impl Specification {
    pub(super) fn parse(text: &str) -> Result<Self> {
        const ALIGNMENTS: &str = "<>^=";
        let invalid = || Exception::value_error(format!("Invalid format specifier '{text}'"));
        let mut characters = text.chars();
        let fill = characters
            .next()
            .filter(|_| take(&mut characters.as_str(), ALIGNMENTS).is_some());
        let rest = &mut if fill.is_some() {
            characters.as_str()
        } else {
            text
        };
        let specification = Self {
            fill,
            align: take(rest, ALIGNMENTS),
            sign: take(rest, "+- "),
            no_negative_zero: take(rest, "z").is_some(),
            alternate: take(rest, "#").is_some(),
            zero_padded: take(rest, "0").is_some(),
            width: take_number(rest).unwrap_or(0),
            grouping: take(rest, ",_"),
            precision: take(rest, ".")
                .map(|_| take_number(rest).ok_or_else(invalid))
                .transpose()?,
            kind: rest.chars().next(),
        };
        (rest.chars().count() <= 1)
            .then_some(specification)
            .ok_or_else(invalid)
    }

    fn unknown(&self, class: &str) -> Exception {
        let kind = self.kind.unwrap_or(' ');
        let message = format!("Unknown format code '{kind}' for object of type '{class}'");
        Exception::value_error(message)
    }

    pub(super) fn text(&self, text: &str) -> Result<String> {
        if !matches!(self.kind, None | Some('s')) {
            return Err(self.unknown("str"));
        }
        if self.sign.is_some() || self.grouping.is_some() || self.align == Some('=') {
            let message = "a sign, a separator or '=' is not allowed in a string's format";
            return Err(Exception::value_error(message));
        }
        let end = self.precision.and_then(|it| text.char_indices().nth(it));
        self.aligned("", &text[..end.map_or(text.len(), |it| it.0)], '<')
    }

    pub(super) fn integer(&self, integer: i64) -> Result<String> {
        if self.kind.is_some_and(|kind| "eEfFgG%".contains(kind)) {
            return self.float(integer as f64);
        }
        if self.precision.is_some() {
            let message = "Precision not allowed in integer format specifier";
            return Err(Exception::value_error(message));
        }
        self.integer_with_digits(integer, 0)
    }

    /// An integer with at least `least` digits.
    pub(super) fn integer_with_digits(&self, integer: i64, least: usize) -> Result<String> {
        let magnitude = integer.unsigned_abs();
        let (prefix, digits) = match self.kind {
            None | Some('d' | 'n' | 'i' | 'u') => ("", magnitude.to_string()),
            Some('b') => ("0b", format!("{magnitude:b}")),
            Some('o') => ("0o", format!("{magnitude:o}")),
            Some('x') => ("0x", format!("{magnitude:x}")),
            Some('X') => ("0X", format!("{magnitude:X}")),
            Some('c') => {
                let character = crate::builtins::character(integer)?;
                return self.aligned("", &character.to_string(), '>');
            }
            _ => return Err(self.unknown("int")),
        };
        let digits = pad(&digits, '0', least.saturating_sub(digits.len()), 0)?;
        let group = if prefix.is_empty() { 3 } else { 4 };
        let prefix = if self.alternate { prefix } else { "" };
        self.signed(integer < 0, prefix, (&digits, ""), group)
    }

    pub(super) fn float(&self, float: f64) -> Result<String> {
        let (magnitude, alternate) = (float.abs(), self.alternate);
        let precision = self.precision.unwrap_or(6);
        if precision > MAX_PRECISION {
            return Err(Exception::value_error(format!(
                "precision too big: the limit is {MAX_PRECISION}"
            )));
        }
        let mut digits = match self.kind {
            Some(kind) if !"eEfFgGn%".contains(kind) => return Err(self.unknown("float")),
            _ if !float.is_finite() => number::not_finite(float).to_owned(),
            Some('f' | 'F') => number::fixed(magnitude, precision, alternate),
            Some('%') => number::fixed(magnitude * 100.0, precision, alternate),
            Some('e' | 'E') => number::scientific(magnitude, precision, alternate),
            None if self.precision.is_none() => number::float_repr(magnitude),
            kind => number::general(magnitude, precision, alternate, kind.is_none()),
        };
        let is_hidden_zero = self.no_negative_zero && digits.parse() == Ok(0.0);
        match self.kind {
            Some('%') => digits.push('%'),
            Some('E' | 'F' | 'G') => digits.make_ascii_uppercase(),
            _ => {}
        }
        let is_negative = float.is_sign_negative() && !float.is_nan() && !is_hidden_zero;
        let whole = digits.bytes().take_while(u8::is_ascii_digit).count();
        self.signed(is_negative, "", digits.split_at(whole), 3)
    }

    /// Lays out a number from its whole digits and what follows them.
    fn signed(
        &self,
        is_negative: bool,
        prefix: &str,
        (whole, rest): (&str, &str),
        group: usize,
    ) -> Result<String> {
        let sign = match self.sign {
            _ if is_negative => "-",
            Some('+') => "+",
            Some(' ') => " ",
            _ => "",
        };
        let head = [sign, prefix].concat();
        let default = if self.zero_padded { '=' } else { '>' };
        let Some(separator) = self.grouping.filter(|_| !whole.is_empty()) else {
            return self.aligned(&head, &[whole, rest].concat(), default);
        };
        let mut zeros = 0;
        if self.fill() == '0' && self.align.unwrap_or(default) == '=' {
            // The padding is grouped too, and never starts with a separator.
            let room = self.width.saturating_sub(head.len() + rest.len());
            zeros = (room - room.saturating_sub(1) / (group + 1)).saturating_sub(whole.len());
        }
        let whole = pad(whole, '0', zeros, 0)?;
        let mut grouped = String::new();
        for (index, digit) in whole.char_indices() {
            grouped.extend((index > 0 && (whole.len() - index) % group == 0).then_some(separator));
            grouped.push(digit);
        }
        self.aligned(&head, &(grouped + rest), default)
    }

    fn fill(&self) -> char {
        self.fill
            .unwrap_or(if self.zero_padded { '0' } else { ' ' })
    }

    fn aligned(&self, head: &str, body: &str, default: char) -> Result<String> {
        let room = self.width.saturating_sub(head.len() + body.chars().count());
        let left = match self.align.unwrap_or(default) {
            _ if room == 0 => return Ok([head, body].concat()),
            '=' => return Ok(head.to_owned() + &pad(body, self.fill(), room, 0)?),
            '<' => 0,
            '^' => room / 2,
            _ => room,
        };
        pad(&format!("{head}{body}"), self.fill(), left, room - left)
    }
}
