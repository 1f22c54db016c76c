//! `str.format`.

use crate::native::Args;
use crate::object::{Exception, Result, Value};
use crate::vm::Vm;

/// Python's `text.format(*args)`.
pub(crate) fn template(vm: &Vm, text: &str, args: Args) -> Result<String> {
    let mut filler = Filler {
        vm,
        args,
        next: 0,
        is_automatic: None,
    };
    filler.fill(text)
}

struct Filler<'a> {
    vm: &'a Vm,
    args: Args<'a>,
    /// The argument that the next `{}` stands for.
    next: usize,
    is_automatic: Option<bool>,
}

impl Filler<'_> {
    fn fill(&mut self, mut rest: &str) -> Result<String> {
        let mut text = String::new();
        while let Some(start) = rest.find(['{', '}']) {
            text.push_str(&rest[..start]);
            let (brace, after) = rest[start..].split_at(1);
            if let Some(after) = after.strip_prefix(brace) {
                text.push_str(brace);
                rest = after;
                continue;
            }
            let Some(end) = closing_brace(after).filter(|_| brace == "{") else {
                let message = format!("Single '{brace}' encountered in format string");
                return Err(Exception::value_error(message));
            };
            super::push(&mut text, &self.field(&after[..end])?)?;
            rest = &after[end + 1..];
        }
        Ok(text + rest)
    }

    fn field(&mut self, field: &str) -> Result<String> {
        let vm = self.vm;
        let (head, specification) = field.split_once(':').unwrap_or((field, ""));
        let (path, conversion) = head.split_once('!').unwrap_or((head, ""));
        let Ok(conversion) = (!conversion.is_empty())
            .then(|| conversion.parse())
            .transpose()
        else {
            return Err(Exception::value_error(
                "expected ':' after conversion specifier",
            ));
        };
        let value = self.follow(path)?;
        let value = super::convert(vm, &value, conversion)?;
        super::format(vm, &value, &vm.nested(|| self.fill(specification))?)
    }

    /// The value of a path such as `0.shape[1]`.
    fn follow(&mut self, path: &str) -> Result {
        let (name, mut rest) = split_name(path);
        let mut value = self.argument(name)?;
        while !rest.is_empty() {
            let step;
            if let Some(after) = rest.strip_prefix('.') {
                (step, rest) = split_name(after);
                value = self.vm.attribute(&value, step)?;
            } else {
                let index = rest.strip_prefix('[').and_then(|it| it.split_once(']'));
                (step, rest) = index.ok_or_else(|| {
                    Exception::value_error(format!("invalid field name '{path}' in format string"))
                })?;
                let index = step
                    .parse::<usize>()
                    .map_or_else(|_| step.into(), Value::from);
                value = self.vm.item(&value, &index)?;
            }
        }
        Ok(value)
    }

    fn argument(&mut self, name: &str) -> Result {
        let index = match name.parse() {
            Ok(index) => index,
            Err(_) if name.is_empty() => self.next,
            Err(_) => {
                let value = self.args.keyword(name).cloned();
                return value.ok_or_else(|| Exception::key_error(&name.into()));
            }
        };
        self.next += 1;
        if *self.is_automatic.get_or_insert(name.is_empty()) != name.is_empty() {
            let message = "cannot mix automatic field numbering with manual field specification";
            return Err(Exception::value_error(message));
        }
        self.args.positional.get(index).cloned().ok_or_else(|| {
            let message =
                format!("Replacement index {index} out of range for positional args tuple");
            Exception::index_error(message)
        })
    }
}

fn split_name(path: &str) -> (&str, &str) {
    path.split_at(path.find(['.', '[']).unwrap_or(path.len()))
}

fn closing_brace(text: &str) -> Option<usize> {
    let mut depth = 1_usize;
    text.bytes().position(|byte| {
        depth = depth + usize::from(byte == b'{') - usize::from(byte == b'}');
        depth == 0
    })
}
