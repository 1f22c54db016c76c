//! Compares what a script printed with what PyTorch printed, token by token: words, punctuation
//! and integers exactly, and floats within a tolerance.

use std::sync::LazyLock;

use regex_lite::Regex;

const FLOAT: &str = r"-?(?:\d+\.\d*(?:e[+-]?\d+)?|\d+e[+-]?\d+)";

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"[A-Za-z_]\w*|(?<float>{FLOAT})|-?\d+|\S")).expect("it is valid")
});

/// How far apart two floats may be: by either bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    pub relative: f64,
    pub absolute: f64,
}

impl Tolerance {
    /// What a script asks for with a line such as `# tolerance: rel=1e-6 abs=0`, or the default.
    pub fn of(script: &str) -> Self {
        let mut lines = script.lines();
        let Some(line) = lines.find_map(|line| line.strip_prefix("# tolerance:")) else {
            return Self {
                relative: 1e-4,
                absolute: 1e-6,
            };
        };
        let bound = |name| {
            let mut words = line.split_whitespace();
            let number = words.find_map(|word| word.strip_prefix(name)?.parse().ok());
            number.unwrap_or_else(|| panic!("no number after {name} in {line:?}"))
        };
        Self {
            relative: bound("rel="),
            absolute: bound("abs="),
        }
    }

    pub fn allows(self, want: f64, got: f64) -> bool {
        let bound = (self.relative * want.abs().max(got.abs())).max(self.absolute);
        want == got || (bound.is_finite() && (want - got).abs() <= bound)
    }
}

/// Describes the first line on which two outputs differ.
pub fn first_difference(wanted: &str, printed: &str, tolerance: Tolerance) -> Option<String> {
    for (number, (want, got)) in (1..).zip(wanted.lines().zip(printed.lines())) {
        let (want_tokens, got_tokens) = (tokens(want), tokens(got));
        let mut pairs = want_tokens.iter().zip(&got_tokens);
        let agree = pairs.all(|pair| match pair {
            (Token::Float(want), Token::Float(got)) => tolerance.allows(*want, *got),
            (want, got) => want == got,
        });
        if !agree || want_tokens.len() != got_tokens.len() {
            return Some(format!("output line {number}:\nwant {want}\n got {got}"));
        }
    }
    let (want, got) = (wanted.lines().count(), printed.lines().count());
    (want != got).then(|| format!("want {want} lines, got {got}"))
}

#[derive(PartialEq)]
enum Token<'a> {
    Float(f64),
    Exact(&'a str),
}

fn tokens(line: &str) -> Vec<Token<'_>> {
    let token = |found: regex_lite::Captures<'_>| match found.name("float") {
        Some(float) => Token::Float(float.as_str().parse().expect("it matched as a float")),
        None => Token::Exact(&line[found.get(0).expect("it matched").range()]),
    };
    TOKEN.captures_iter(line).map(token).collect()
}

/// The distance from `exact` in units of its last place. A subnormal may be flushed to zero, but
/// a zero must have its sign, and an infinity or a NaN must be one.
pub fn ulps(got: f32, exact: f64) -> f64 {
    let rounded = exact as f32;
    let flushed = rounded.is_subnormal() && got == 0.0;
    if got.to_bits() == rounded.to_bits() || (got.is_nan() && exact.is_nan()) || flushed {
        return 0.0;
    }
    if !got.is_finite() || !rounded.is_finite() || exact == 0.0 {
        return f64::INFINITY;
    }
    let unit = rounded.abs() - rounded.abs().next_down();
    (f64::from(got) - exact).abs() / f64::from(unit)
}
