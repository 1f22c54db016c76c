//! Sorting, of keys that never call back. `runtime.py` sorts the others.

use ruff_python_ast::CmpOp;

use super::list::as_list;
use crate::native::Args;
use crate::object::{Result, Value};
use crate::vm::Vm;

/// Whether comparing this value certainly runs no Python.
pub(super) fn is_plain(value: &Value, depth: usize) -> bool {
    let all = |items: &[Value]| depth < 4 && items.iter().all(|it| is_plain(it, depth + 1));
    match value {
        Value::None | Value::Bool(_) | Value::Int(_) | Value::Float(_) => true,
        Value::Str(_) | Value::Bytes(_) => true,
        Value::Tuple(items) => all(items),
        Value::List(items) => all(&items.borrow()),
        _ => false,
    }
}

/// `list.sort`.
pub(super) fn sort(vm: &Vm, args: Args) -> Result {
    let (this, options) = args.split_first()?;
    let [key, reverse] = options.only_keywords(["key", "reverse"])?;
    if key.is_none() && options.positional.is_empty() {
        let (list, reverse) = (as_list(this)?, vm.flag(reverse)?);
        let sorted = by_keys(vm, &list.borrow(), &list.borrow(), reverse)?;
        if let Some(sorted) = sorted {
            list.replace(sorted);
            return Ok(Value::None);
        }
    }
    vm.finish_in_runtime("sort_list", args)
}

/// The items in the stable order of their keys, or `None` unless the keys are plain.
///
/// The standard library's sorts may panic on an order that is not total, as with NaN.
pub(super) fn by_keys(
    vm: &Vm,
    items: &[Value],
    keys: &[Value],
    reverse: bool,
) -> Result<Option<Vec<Value>>> {
    if !keys.iter().all(|key| is_plain(key, 0)) {
        return Ok(None);
    }
    let operator = if reverse { CmpOp::Gt } else { CmpOp::Lt };
    let mut order: Vec<_> = keys.iter().zip(items).collect();
    let mut merged = Vec::with_capacity(order.len());
    let mut width = 1;
    while width < order.len() {
        for runs in order.chunks(2 * width) {
            let (mut left, mut right) = runs.split_at(width.min(runs.len()));
            while let (Some(a), Some(b)) = (left.first(), right.first()) {
                let run = if vm.satisfies(operator, b.0, a.0)? {
                    &mut right
                } else {
                    &mut left
                };
                merged.extend(run.split_off_first());
            }
            merged.extend(left.iter().chain(right));
        }
        std::mem::swap(&mut order, &mut merged);
        merged.clear();
        width *= 2;
    }
    Ok(Some(
        order.into_iter().map(|(_, item)| item.clone()).collect(),
    ))
}
