//! The digits of floats.

/// The shortest text that reads back as the same float, laid out as Python does.
pub(crate) fn float_repr(float: f64) -> String {
    let sign = if float.is_sign_negative() && !float.is_nan() {
        "-"
    } else {
        ""
    };
    let magnitude = float.abs();
    let digits = if !float.is_finite() {
        not_finite(float).to_owned()
    } else if magnitude == 0.0 || (1e-4..1e16).contains(&magnitude) {
        let rounded = |places| format!("{magnitude:.places$}");
        with_point(to_even(magnitude, magnitude.to_string(), rounded), ".0")
    } else {
        let rounded = |places| format!("{magnitude:.places$e}");
        let text = to_even(magnitude, format!("{magnitude:e}"), rounded);
        let (mantissa, exponent) = split_exponent(&text);
        format!("{mantissa}e{exponent:+03}")
    };
    format!("{sign}{digits}")
}

/// Of two shortest texts that are equally near, Rust takes the greater and Python the even one.
/// Such ties are common among float32 numbers.
fn to_even(magnitude: f64, shortest: String, rounded: impl Fn(usize) -> String) -> String {
    let mantissa = split_exponent(&shortest).0;
    let places = mantissa.split_once('.').map_or(0, |(_, rest)| rest.len());
    let even = rounded(places);
    match even.parse() == Ok(magnitude) {
        true => even,
        false => shortest,
    }
}

pub(super) fn not_finite(float: f64) -> &'static str {
    if float.is_nan() { "nan" } else { "inf" }
}

fn split_exponent(text: &str) -> (&str, i32) {
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    (mantissa, exponent.parse().unwrap_or(0))
}

/// Adds `point` to digits that have none.
fn with_point(mut digits: String, point: &str) -> String {
    if !digits.contains('.') {
        digits.push_str(point);
    }
    digits
}

/// The `f` format. The alternate form always has a point.
pub(super) fn fixed(magnitude: f64, precision: usize, alternate: bool) -> String {
    with_point(
        format!("{magnitude:.precision$}"),
        if alternate { "." } else { "" },
    )
}

/// The `e` format.
pub(super) fn scientific(magnitude: f64, precision: usize, alternate: bool) -> String {
    let text = format!("{magnitude:.precision$e}");
    let (mantissa, exponent) = split_exponent(&text);
    let point = if alternate && precision == 0 { "." } else { "" };
    format!("{mantissa}{point}e{exponent:+03}")
}

/// The `g` format, or with `like_repr` the one that has a precision but no letter.
pub(super) fn general(
    magnitude: f64,
    precision: usize,
    alternate: bool,
    like_repr: bool,
) -> String {
    let decimals = precision.saturating_sub(1);
    let text = format!("{magnitude:.decimals$e}");
    let (mantissa, exponent) = split_exponent(&text);
    let trim = |digits: &str| match digits.contains('.') {
        true if !alternate => digits
            .trim_end_matches('0')
            .trim_end_matches('.')
            .to_owned(),
        _ => with_point(digits.to_owned(), if alternate { "." } else { "" }),
    };
    if !(-4..=decimals as i32 - i32::from(like_repr)).contains(&exponent) {
        return format!("{}e{exponent:+03}", trim(mantissa));
    }
    let digits = trim(&fixed(
        magnitude,
        (decimals as i32 - exponent) as usize,
        false,
    ));
    with_point(digits, if like_repr { ".0" } else { "" })
}
