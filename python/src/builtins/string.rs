//! `str`.

use super::slots::{ADD_AND_MULTIPLY, COLLECTION, SUBSCRIPT};
use super::{bytes, instance_of};
use crate::native::{Args, NativeClass, NativeFunction, function};
use crate::object::{Exception, Result, Value};
use crate::text;
use crate::text::characters::{is_alphanumeric, is_decimal, is_letter, is_space};
use crate::vm::Vm;

pub(crate) static STR: NativeClass =
    NativeClass::sealed("str").methods(&[METHODS, COLLECTION, SUBSCRIPT, ADD_AND_MULTIPLY]);

static METHODS: &[NativeFunction] = &[
    function("__new__", new),
    function("encode", bytes::encode),
    function("format", |vm, args| {
        let (this, args) = args.split_first()?;
        text::template(vm, this.str()?, args).map(Value::from)
    }),
    function("join", |vm, args| {
        let [this, pieces] = args.exactly()?;
        text::join(this.str()?, &vm.collect(pieces)?)
    }),
    function("lower", |_, args| Ok(this(args)?.to_lowercase().into())),
    function("casefold", |_, args| {
        Ok(this(args)?.to_uppercase().to_lowercase().into())
    }),
    function("upper", |_, args| Ok(this(args)?.to_uppercase().into())),
    function("title", |_, args| {
        recase(args, |before, _| !before.is_some_and(is_cased))
    }),
    function("capitalize", |_, args| {
        recase(args, |before, _| before.is_none())
    }),
    function("swapcase", |_, args| {
        recase(args, |_, it| it.is_lowercase())
    }),
    function("isalpha", |_, args| all(args, is_letter)),
    function("isalnum", |_, args| all(args, is_alphanumeric)),
    function("isdigit", |_, args| {
        all(args, |it| {
            is_decimal(it) || "⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉".contains(it)
        })
    }),
    function("isdecimal", |_, args| all(args, is_decimal)),
    function("isnumeric", |_, args| all(args, char::is_numeric)),
    function("isspace", |_, args| all(args, is_space)),
    function("isascii", |_, args| Ok(this(args)?.is_ascii().into())),
    function("islower", |_, args| has_only_case(args, char::is_lowercase)),
    function("isupper", |_, args| has_only_case(args, char::is_uppercase)),
    function("isidentifier", |_, args| {
        let text = this(args)?;
        let starts_well = text.starts_with(|it: char| !it.is_numeric());
        Ok((starts_well && text.chars().all(|it| it == '_' || it.is_alphanumeric())).into())
    }),
    function("strip", |_, args| strip(args, true, true)),
    function("lstrip", |_, args| strip(args, true, false)),
    function("rstrip", |_, args| strip(args, false, true)),
    function("removeprefix", |_, args| {
        pair(args).map(|(it, part)| it.strip_prefix(part).unwrap_or(it).into())
    }),
    function("removesuffix", |_, args| {
        pair(args).map(|(it, part)| it.strip_suffix(part).unwrap_or(it).into())
    }),
    function("startswith", |vm, args| {
        has_end(vm, args, |it, part| it.starts_with(part))
    }),
    function("endswith", |vm, args| {
        has_end(vm, args, |it, part| it.ends_with(part))
    }),
    function("find", |vm, args| {
        Ok(find(vm, args, false)?.unwrap_or(Value::Int(-1)))
    }),
    function("rfind", |vm, args| {
        Ok(find(vm, args, true)?.unwrap_or(Value::Int(-1)))
    }),
    function("index", |vm, args| {
        find(vm, args, false)?.ok_or_else(not_found)
    }),
    function("rindex", |vm, args| {
        find(vm, args, true)?.ok_or_else(not_found)
    }),
    function("count", |vm, args| {
        let (text, part, _) = window(vm, args)?;
        Ok(text.matches(part.str()?).count().into())
    }),
    function("replace", replace),
    function("split", |vm, args| split(vm, args, false)),
    function("rsplit", |vm, args| split(vm, args, true)),
    function("splitlines", split_lines),
    function("partition", |_, args| partition(args, false)),
    function("rpartition", |_, args| partition(args, true)),
    function("ljust", |vm, args| justify(vm, args, |_, _| 0)),
    function("rjust", |vm, args| justify(vm, args, |room, _| room)),
    function("center", |vm, args| {
        justify(vm, args, |room, width| room / 2 + (room & width & 1))
    }),
    function("zfill", zero_fill),
    function("expandtabs", seldom),
    function("format_map", seldom),
    function("isprintable", seldom),
    function("istitle", seldom),
    function("maketrans", seldom),
    function("translate", seldom),
];

fn seldom(vm: &Vm, args: Args) -> Result {
    super::in_python(vm, "str", args)
}

fn new(vm: &Vm, args: Args) -> Result {
    let (class, args) = args.split_first()?;
    let text = match (args.positional, args.names) {
        ([], []) => "".into(),
        ([text @ Value::Str(_)], []) => text.clone(),
        ([value], []) => text::str(vm, value)?.into(),
        _ => bytes::decode(vm, args)?,
    };
    instance_of(class, text)
}

fn this<'a>(args: Args<'a>) -> Result<&'a str> {
    args.exactly::<1>()?[0].str()
}

fn pair<'a>(args: Args<'a>) -> Result<(&'a str, &'a str)> {
    let [this, other] = args.exactly()?;
    Ok((this.str()?, other.str()?))
}

fn is_cased(character: char) -> bool {
    character.is_lowercase() || character.is_uppercase()
}

fn all(args: Args, test: fn(char) -> bool) -> Result {
    let text = this(args)?;
    Ok((!text.is_empty() && text.chars().all(test)).into())
}

fn has_only_case(args: Args, test: fn(char) -> bool) -> Result {
    let mut cased = this(args)?.chars().filter(|&it| is_cased(it)).peekable();
    Ok((cased.peek().is_some() && cased.all(test)).into())
}

/// `is_upper` decides each character's case, from the one before it and itself.
fn recase(args: Args, is_upper: fn(Option<char>, char) -> bool) -> Result {
    let (mut text, mut before) = (String::new(), None);
    for character in this(args)?.chars() {
        match is_upper(before.replace(character), character) {
            true => text.extend(character.to_uppercase()),
            false => text.extend(character.to_lowercase()),
        }
    }
    Ok(text.into())
}

fn strip(args: Args, left: bool, right: bool) -> Result {
    let ([this], [characters]) = args.parse(["self"], ["chars"])?;
    let characters = characters.map(Value::str).transpose()?;
    let is_stripped = |it| characters.map_or(is_space(it), |characters| characters.contains(it));
    let text = this.str()?.trim_start_matches(|it| left && is_stripped(it));
    Ok(text.trim_end_matches(|it| right && is_stripped(it)).into())
}

/// For `text.method(part, start, stop)`: that stretch of the text, `part`, and where it starts.
fn window<'a>(vm: &Vm, args: Args<'a>) -> Result<(&'a str, &'a Value, usize)> {
    let ([this, part], [start, stop]) = args.parse(["self", "sub"], ["start", "end"])?;
    let Value::Str(text) = this.plain() else {
        return Err(this.expected("str"));
    };
    let bounds = [start.cloned().into(), stop.cloned().into(), Value::None];
    let places = vm.slice_indices(&bounds, text.characters() as i64)?;
    let (start, stop) = (
        places.start as usize,
        places.stop.max(places.start) as usize,
    );
    Ok((&text[text.offset(start)..text.offset(stop)], part, start))
}

fn has_end(vm: &Vm, args: Args, test: fn(&str, &str) -> bool) -> Result {
    let (text, ends, _) = window(vm, args)?;
    let ends = match ends {
        Value::Tuple(ends) => &ends[..],
        _ => std::slice::from_ref(ends),
    };
    for end in ends {
        if test(text, end.str()?) {
            return Ok(true.into());
        }
    }
    Ok(false.into())
}

fn find(vm: &Vm, args: Args, is_last: bool) -> Result<Option<Value>> {
    let (text, part, start) = window(vm, args)?;
    let found = if is_last {
        text.rfind(part.str()?)
    } else {
        text.find(part.str()?)
    };
    Ok(found.map(|offset| (start + text[..offset].chars().count()).into()))
}

fn not_found() -> Exception {
    Exception::value_error("substring not found")
}

/// A greatest number of times, where a negative one means no limit.
fn limit(vm: &Vm, count: Option<&Value>) -> Result<usize> {
    let count = count.map_or(Ok(-1), |count| vm.int(count))?;
    Ok(usize::try_from(count).unwrap_or(usize::MAX))
}

fn replace(vm: &Vm, args: Args) -> Result {
    let ([this, old, new], [count]) = args.parse(["self", "old", "new"], ["count"])?;
    let (text, old, new, count) = (this.str()?, old.str()?, new.str()?, limit(vm, count)?);
    let places = || text.match_indices(old).take(count);
    let added = places().count().saturating_mul(new.len());
    let (mut replaced, mut done) = (text::with_room(added.saturating_add(text.len()))?, 0);
    for (start, _) in places() {
        replaced.extend([&text[done..start], new]);
        done = start + old.len();
    }
    Ok((replaced + &text[done..]).into())
}

fn split(vm: &Vm, args: Args, from_right: bool) -> Result {
    let ([this], [separator, count]) = args.parse(["self"], ["sep", "maxsplit"])?;
    let (text, most) = (this.str()?, limit(vm, count)?.saturating_add(1));
    let mut pieces: Vec<_> = match separator.map(Value::str).transpose()? {
        Some("") => return Err(Exception::value_error("empty separator")),
        Some(separator) if from_right => text.rsplitn(most, separator).collect(),
        Some(separator) => text.splitn(most, separator).collect(),
        None => words(text, most, from_right),
    };
    if from_right {
        pieces.reverse();
    }
    Ok(Value::list(pieces.into_iter().map(Value::from)))
}

/// At most `most` pieces between runs of white space, in the order in which they are found.
fn words(mut rest: &str, most: usize, from_right: bool) -> Vec<&str> {
    if most == usize::MAX && !from_right {
        return rest.split(is_space).filter(|it| !it.is_empty()).collect();
    }
    let mut words = Vec::new();
    while !rest.trim_matches(is_space).is_empty() {
        let cut;
        if from_right {
            rest = rest.trim_end_matches(is_space);
            cut = rest.rsplit_once(is_space).map(|(rest, word)| (word, rest));
        } else {
            rest = rest.trim_start_matches(is_space);
            cut = rest.split_once(is_space);
        }
        let (word, after) = cut.filter(|_| words.len() + 1 < most).unwrap_or((rest, ""));
        words.push(word);
        rest = after;
    }
    words
}

fn split_lines(vm: &Vm, args: Args) -> Result {
    const ENDINGS: &str = "\n\r\x0b\x0c\x1c\x1d\x1e\u{85}\u{2028}\u{2029}";
    let ([this], [keep_ends]) = args.parse(["self"], ["keepends"])?;
    let (mut rest, keep_ends) = (this.str()?, vm.flag(keep_ends)?);
    let mut lines = Vec::new();
    while !rest.is_empty() {
        let (end, next) = match rest.match_indices(|it| ENDINGS.contains(it)).next() {
            Some((end, _)) if rest[end..].starts_with("\r\n") => (end, end + 2),
            Some((end, ending)) => (end, end + ending.len()),
            None => (rest.len(), rest.len()),
        };
        lines.push(rest[..if keep_ends { next } else { end }].into());
        rest = &rest[next..];
    }
    Ok(Value::list(lines))
}

fn partition(args: Args, from_right: bool) -> Result {
    let (text, separator) = pair(args)?;
    if separator.is_empty() {
        return Err(Exception::value_error("empty separator"));
    }
    let cut = if from_right {
        text.rsplit_once(separator)
    } else {
        text.split_once(separator)
    };
    let pieces = match cut {
        Some((before, after)) => [before, separator, after],
        None if from_right => ["", "", text],
        None => [text, "", ""],
    };
    Ok(Value::tuple(pieces.map(Value::from)))
}

fn width(vm: &Vm, width: &Value) -> Result<usize> {
    Ok(usize::try_from(vm.int(width)?.max(0)).unwrap_or(usize::MAX))
}

/// `on_left` says how much of the room goes on the left, given the room and the width.
fn justify(vm: &Vm, args: Args, on_left: fn(usize, usize) -> usize) -> Result {
    let ([this, wanted], [fill]) = args.parse(["self", "width"], ["fillchar"])?;
    let Ok(fill) = fill.map_or(Ok(" "), Value::str)?.parse() else {
        return Err(Exception::type_error(
            "The fill character must be exactly one character long",
        ));
    };
    let (text, width) = (this.str()?, width(vm, wanted)?);
    let room = width.saturating_sub(text.chars().count());
    let left = on_left(room, width);
    text::pad(text, fill, left, room - left).map(Value::from)
}

fn zero_fill(vm: &Vm, args: Args) -> Result {
    let [this, wanted] = args.exactly()?;
    let text = this.str()?;
    let (sign, digits) = text.split_at(text.starts_with(['+', '-']).into());
    let room = width(vm, wanted)?.saturating_sub(text.chars().count());
    Ok((sign.to_owned() + &text::pad(digits, '0', room, 0)?).into())
}
