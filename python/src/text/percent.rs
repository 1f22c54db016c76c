//! The `%` operator of strings.

use super::specification::{Specification, take, take_number};
use crate::object::{Exception, Result, Value};
use crate::protocol::float_to_int;
use crate::vm::Vm;

/// Python's `template % operand`.
pub(crate) fn percent(vm: &Vm, template: &str, operand: &Value) -> Result<String> {
    let mut values = match operand.plain() {
        Value::Tuple(items) => items.iter(),
        _ => std::slice::from_ref(operand).iter(),
    };
    let too_few = || Exception::type_error("not enough arguments for format string");
    let incomplete = || Exception::value_error("incomplete format");
    let mut is_mapping = matches!(operand.plain(), Value::Dict(_));
    let mut text = String::new();
    let mut rest = template;
    while let Some((before, after)) = rest.split_once('%') {
        text.push_str(before);
        rest = after;
        if let Some(sign) = take(&mut rest, "%") {
            text.push(sign);
            continue;
        }
        let mut named = None;
        if take(&mut rest, "(").is_some() {
            let key;
            (key, rest) = rest.split_once(')').ok_or_else(incomplete)?;
            named = Some(vm.item(operand, &key.into())?);
            is_mapping = true;
        }
        let specification = parse(&mut rest, || vm.int(values.next().ok_or_else(too_few)?))?;
        let kind = specification.kind.ok_or_else(incomplete)?;
        let value = named
            .as_ref()
            .or_else(|| values.next())
            .ok_or_else(too_few)?;
        super::push(&mut text, &field(vm, specification, kind, value)?)?;
    }
    if values.next().is_some() && !is_mapping {
        let message = "not all arguments converted during string formatting";
        return Err(Exception::type_error(message));
    }
    Ok(text + rest)
}

/// Reads flags, width, precision and letter. `starred` gives the number that a `*` stands for.
fn parse(rest: &mut &str, mut starred: impl FnMut() -> Result<i64>) -> Result<Specification> {
    let flags: String = std::iter::from_fn(|| take(rest, "-+ #0")).collect();
    let mut is_left = flags.contains('-');
    let mut number = |rest: &mut &str| -> Result<(usize, bool)> {
        if take(rest, "*").is_none() {
            return Ok((take_number(rest).unwrap_or(0), false));
        }
        let number = starred()?;
        Ok((
            usize::try_from(number.unsigned_abs()).unwrap_or(usize::MAX),
            number < 0,
        ))
    };
    let (width, is_negative) = number(rest)?;
    is_left |= is_negative;
    let precision = take(rest, ".").map(|_| number(rest)).transpose()?;
    take(rest, "hlL");
    let mut characters = rest.chars();
    let kind = characters.next();
    *rest = characters.as_str();
    Ok(Specification {
        align: is_left.then_some('<'),
        sign: ['+', ' '].into_iter().find(|&sign| flags.contains(sign)),
        alternate: flags.contains('#'),
        zero_padded: flags.contains('0') && !is_left,
        width,
        precision: precision.map(|(digits, is_negative)| if is_negative { 0 } else { digits }),
        kind,
        ..Specification::default()
    })
}

fn field(vm: &Vm, specification: Specification, kind: char, value: &Value) -> Result<String> {
    let as_text = Specification {
        align: specification.align.or(Some('>')),
        width: specification.width,
        precision: specification.precision,
        ..Specification::default()
    };
    let integer = match (kind, value.plain()) {
        ('s' | 'r' | 'a', _) => return as_text.text(super::convert(vm, value, Some(kind))?.str()?),
        ('c', Value::Str(text)) if text.characters() == 1 => return as_text.text(text),
        ('e' | 'E' | 'f' | 'F' | 'g' | 'G', _) => return specification.float(vm.float(value)?),
        ('d' | 'i' | 'u', Value::Float(float)) => float_to_int(*float)?,
        ('d' | 'i' | 'u', _) => vm.int(
            vm.call_special(value, "__int__", &[])?
                .as_ref()
                .unwrap_or(value),
        )?,
        ('o' | 'x' | 'X' | 'c', _) => vm.int(value)?,
        _ => {
            let message = format!("unsupported format character '{kind}'");
            return Err(Exception::value_error(message));
        }
    };
    specification.integer_with_digits(integer, specification.precision.unwrap_or(0))
}
