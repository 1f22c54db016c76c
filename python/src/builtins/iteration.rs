//! Ranges, slices, iterators and generators, and the built-in functions of iterables.
//!
//! Each function does here what needs no Python, and leaves the rest to `runtime.py`.

use std::rc::Rc;

use ruff_python_ast::CmpOp;

use super::exceptions::{self, STOP_ITERATION};
use super::list::SEARCHES;
use super::slots::{COLLECTION, SUBSCRIPT};
use super::sort::is_plain;
use crate::native::{Args, NativeClass, NativeFunction, function, property};
use crate::object::{Exception, Iter, Range, Result, Value};
use crate::protocol::{Resumption, Task};
use crate::vm::Vm;

pub(crate) static RANGE: NativeClass = NativeClass::sealed("range")
    .methods(&[
        &[function("__new__", new_range)],
        COLLECTION,
        SUBSCRIPT,
        SEARCHES,
    ])
    .properties(&[
        property("start", |_, it| part(it, 0)),
        property("stop", |_, it| part(it, 1)),
        property("step", |_, it| part(it, 2)),
    ]);

pub(super) static SLICE: NativeClass = NativeClass::sealed("slice")
    .methods(&[&[function("__new__", new_slice), function("indices", indices)]])
    .properties(RANGE.properties);

pub(super) static ITERATOR: NativeClass = NativeClass::sealed("iterator").methods(&[STEPPING]);

pub(super) static GENERATOR: NativeClass = NativeClass::sealed("generator").methods(&[
    STEPPING,
    &[
        function("send", |vm, args| {
            resume(vm, args, |it| Ok(Resumption::Send(it.clone())))
        }),
        function("throw", |vm, args| {
            resume(vm, args, |it| {
                exceptions::instance(vm, it).map(Resumption::Throw)
            })
        }),
        function("close", |vm, args| {
            vm.finish_in_runtime("close_generator", args)
        }),
    ],
]);

static STEPPING: &[NativeFunction] = &[function("__iter__", iter), function("__next__", next)];

pub(super) static FUNCTIONS: &[NativeFunction] = &[
    function("iter", iter),
    function("next", next),
    function("zip", zip),
    function("enumerate", enumerate),
    function("map", |vm, args| vm.finish_in_runtime("map", args)),
    function("filter", |vm, args| vm.finish_in_runtime("filter", args)),
    function("reversed", reversed),
    function("min", |vm, args| extreme(vm, args, CmpOp::Lt, "least")),
    function("max", |vm, args| extreme(vm, args, CmpOp::Gt, "greatest")),
    function("sum", sum),
];

fn part(this: &Value, index: usize) -> Result {
    match this {
        Value::Range(range) => Ok([range.start, range.stop, range.step][index].into()),
        Value::Slice(parts) => Ok(parts[index].clone()),
        _ => Err(this.expected("a range or a slice")),
    }
}

/// The start, stop and step of `range(...)` or `slice(...)`.
fn bounds<'a>(args: Args<'a>, function: &'a str) -> Result<[Option<&'a Value>; 3]> {
    let (_, args) = args.split_first()?;
    let args = Args { function, ..args };
    Ok(match args.between(1, 3)? {
        [stop] => [None, Some(stop), None],
        several => [several.first(), several.get(1), several.get(2)],
    })
}

fn new_range(vm: &Vm, args: Args) -> Result {
    let [start, stop, step] = bounds(args, "range")?;
    let integer = |bound: Option<&Value>, default| bound.map_or(Ok(default), |it| vm.int(it));
    let (start, stop, step) = (integer(start, 0)?, integer(stop, 0)?, integer(step, 1)?);
    if step == 0 {
        return Err(Exception::value_error("range() arg 3 must not be zero"));
    }
    Ok(Value::Range(Rc::new(Range { start, stop, step })))
}

fn new_slice(_: &Vm, args: Args) -> Result {
    let [start, stop, step] = bounds(args, "slice")?.map(|it| it.cloned().into());
    Ok(Value::slice(start, stop, step))
}

fn indices(vm: &Vm, args: Args) -> Result {
    let [this, length] = args.exactly()?;
    let (Value::Slice(parts), length @ 0..) = (this, vm.int(length)?) else {
        return Err(Exception::value_error("length should not be negative"));
    };
    let Range { start, stop, step } = vm.slice_indices(parts, length)?;
    Ok(Value::tuple([start, stop, step].map(Value::Int)))
}

fn resume(vm: &Vm, args: Args, how: impl FnOnce(&Value) -> Result<Resumption>) -> Result {
    let [this, argument] = args.exactly()?;
    let Value::Generator(generator) = this else {
        return Err(this.expected("a generator"));
    };
    let resumption = how(argument)?;
    vm.ask(|| Task::Resume(generator.clone(), resumption))
}

fn iter(vm: &Vm, args: Args) -> Result {
    match args.between(1, 2)? {
        [iterable] => vm.iterate(iterable),
        _ => vm.finish_in_runtime("call_until", args),
    }
}

fn next(vm: &Vm, args: Args) -> Result {
    let values = args.between(1, 2)?;
    match (vm.send(&values[0], &Value::None)?, values.get(1)) {
        (Ok(item), _) => Ok(item),
        (Err(_), Some(default)) => Ok(default.clone()),
        (Err(result), None) => {
            let arguments = result.given().cloned().into_iter().collect();
            Err(Exception::with_arguments(&STOP_ITERATION, arguments))
        }
    }
}

/// Whether iterating over this runs no Python, and steps no other iterator.
fn is_container(value: &Value) -> bool {
    !matches!(
        value,
        Value::Object(_) | Value::Class(_) | Value::Generator(_) | Value::Iterator(_)
    )
}

fn zip(vm: &Vm, args: Args) -> Result {
    if !args.names.is_empty() || !args.positional.iter().all(is_container) {
        return vm.finish_in_runtime("zip_any", args);
    }
    let iterators = args.positional.iter().map(|it| vm.iterate(it));
    Ok(Iter::Zip(iterators.collect::<Result<_>>()?).into())
}

fn enumerate(vm: &Vm, args: Args) -> Result {
    let ([iterable], [start]) = args.parse(["iterable"], ["start"])?;
    let start = start.map_or(Ok(0), |start| vm.int(start))?;
    if !is_container(iterable) {
        return vm.call_runtime("enumerate_any", &[vm.iterate(iterable)?, start.into()]);
    }
    let (stop, step) = (i64::MAX, 1);
    let numbers = Range { start, stop, step }.iterate();
    Ok(Iter::Zip(vec![numbers.into(), vm.iterate(iterable)?]).into())
}

fn reversed(vm: &Vm, args: Args) -> Result {
    let [sequence] = args.exactly()?;
    if let Some(iterator) = vm.call_special(sequence, "__reversed__", &[])? {
        return Ok(iterator);
    }
    match sequence.plain() {
        _ if vm.special(sequence, "__getitem__").is_some() => {
            vm.finish_in_runtime("reverse_by_index", args)
        }
        Value::Range(range) => Ok(Value::from(Iter::Range {
            next: range.at(range.len().wrapping_sub(1)),
            step: range.step.wrapping_neg(),
            left: range.len(),
        })),
        list @ Value::List(items) => Ok(Iter::Reversed(list.clone(), items.borrow().len()).into()),
        plain if is_container(plain) && !matches!(plain, Value::Set(_) | Value::FrozenSet(_)) => {
            vm.iterate(&Value::list(vm.collect(plain)?.into_iter().rev()))
        }
        _ => Err(Exception::type_error(format!(
            "'{}' object is not reversible",
            sequence.type_name()
        ))),
    }
}

fn extreme(vm: &Vm, args: Args, beats: CmpOp, fallback: &str) -> Result {
    let best = |items: &[Value]| {
        let (first, rest) = items.split_first()?;
        let winner = |best, item| {
            Ok(if vm.satisfies(beats, item, best)? {
                item
            } else {
                best
            })
        };
        (items.iter().all(|it| is_plain(it, 0)))
            .then(|| rest.iter().try_fold(first, winner).cloned())
    };
    let result = match args.positional {
        _ if !args.names.is_empty() => None,
        [only] => only.with_items(best).flatten(),
        several => best(several),
    };
    result.unwrap_or_else(|| vm.finish_in_runtime(fallback, args))
}

fn sum(vm: &Vm, args: Args) -> Result {
    let of_integers = |items: &[Value]| {
        (items.iter()).try_fold(0_i64, |total, item| match item {
            Value::Int(_) | Value::Bool(_) => total.checked_add(item.as_int()?),
            _ => None,
        })
    };
    match args.positional {
        [items]
            if args.names.is_empty()
                && let Some(Some(total)) = items.with_items(of_integers) =>
        {
            Ok(total.into())
        }
        [items]
            if args.names.is_empty()
                && let Some(Some(total)) = items.with_items(sum_of_floats) =>
        {
            Ok(total.into())
        }
        _ => vm.finish_in_runtime("add_up", args),
    }
}

/// With Neumaier's compensation, as `add_up` has for any other iterable.
fn sum_of_floats(items: &[Value]) -> Option<f64> {
    let (mut total, mut lost) = (0.0_f64, 0.0);
    for item in items {
        let &Value::Float(item) = item else {
            return None;
        };
        let (larger, smaller) = if total.abs() >= item.abs() {
            (total, item)
        } else {
            (item, total)
        };
        total += item;
        lost += larger - total + smaller;
    }
    Some(if lost.is_finite() {
        total + lost
    } else {
        total
    })
}
