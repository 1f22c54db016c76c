//! Chat templates: the Jinja that comes with a model, in the environment that `transformers` gives it.

use std::collections::BTreeMap;
use std::io::{self, Write};

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Kwargs;
use minijinja::{Environment, Error, ErrorKind, Value};
use serde::{Deserialize, Serialize};
use serde_json::ser::{Formatter, PrettyFormatter, Serializer};

/// A template is a stranger's program. It may do this much work, and more for a long conversation.
const BASE_FUEL: u64 = 2_000_000;
const FUEL_PER_BYTE: u64 = 4;
const MAX_INDENT: usize = 64;

#[derive(Deserialize)]
pub(crate) struct Chat {
    template: String,
    /// An object, as JSON text, which keeps the order of its keys.
    variables: String,
    /// What each directive of `strftime` gives now. Only the script knows the time.
    now: BTreeMap<char, String>,
}

impl Chat {
    pub fn render(self) -> tokenizers::Result<String> {
        let mut syntax = SyntaxConfig::builder();
        let mut jinja = Environment::new();
        jinja.set_syntax(syntax.trim_blocks(true).lstrip_blocks(true).build()?);
        jinja.set_debug(false);
        jinja.set_recursion_limit(100);
        jinja.set_fuel(Some(
            BASE_FUEL + FUEL_PER_BYTE * self.variables.len() as u64,
        ));
        jinja.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        jinja.add_filter("tojson", to_json);
        jinja.add_function("raise_exception", |message: String| {
            Err::<Value, _>(invalid(message))
        });
        jinja.add_function("strftime_now", move |format: String| {
            strftime(&format, &self.now)
        });
        let variables: Value = serde_json::from_str(&self.variables)?;
        (jinja.render_named_str("the chat template", &self.template, variables)).map_err(|error| {
            match error.kind() {
                ErrorKind::OutOfFuel => "the chat template does too much work".into(),
                _ => error.into(),
            }
        })
    }
}

fn invalid(problem: impl ToString) -> Error {
    Error::new(ErrorKind::InvalidOperation, problem.to_string())
}

fn strftime(format: &str, now: &BTreeMap<char, String>) -> Result<String, Error> {
    let (mut text, mut characters) = (String::new(), format.chars());
    while let Some(character) = characters.next() {
        match character {
            '%' => text.push_str(
                (characters.next().and_then(|directive| now.get(&directive)))
                    .ok_or_else(|| invalid(format!("strftime_now does not support {format:?}")))?,
            ),
            _ => text.push(character),
        }
    }
    Ok(text)
}

/// As Python's `json.dumps` writes it. Jinja's own filter would escape it for HTML.
fn to_json(value: Value, options: Kwargs) -> Result<String, Error> {
    let indent: Option<usize> = options.get("indent")?;
    let is_ascii = options.get::<Option<bool>>("ensure_ascii")? == Some(true);
    options.assert_all_used()?;
    let mut bytes = Vec::new();
    match indent {
        None => value.serialize(&mut Serializer::with_formatter(&mut bytes, Spaced)),
        Some(width @ ..=MAX_INDENT) => {
            let formatter = PrettyFormatter::with_indent(&[b' '; MAX_INDENT][..width]);
            value.serialize(&mut Serializer::with_formatter(&mut bytes, formatter))
        }
        Some(_) => return Err(invalid(format!("an indent is at most {MAX_INDENT}"))),
    }
    .map_err(invalid)?;
    let text = String::from_utf8(bytes).map_err(invalid)?;
    let escaped = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    Ok(match is_ascii {
        true => text.encode_utf16().map(escaped).collect(),
        false => text,
    })
}

/// One line, with a space after each comma and colon.
struct Spaced;

impl Formatter for Spaced {
    fn begin_array_value<W: Write + ?Sized>(&mut self, to: &mut W, first: bool) -> io::Result<()> {
        to.write_all(if first { b"" } else { b", " })
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, to: &mut W, first: bool) -> io::Result<()> {
        self.begin_array_value(to, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, to: &mut W) -> io::Result<()> {
        to.write_all(b": ")
    }
}
