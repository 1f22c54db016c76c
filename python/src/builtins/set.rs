//! `set` and `frozenset`. Their order depends on no address or seed, so every run iterates alike.

use std::cmp::Ordering;
use std::rc::Rc;

use ruff_python_ast::Operator::{self, BitAnd, BitOr, BitXor, Sub};

use super::slots::COLLECTION;
use super::{as_class, instance_of};
use crate::native::{Args, NativeClass, NativeFunction, function};
use crate::object::{Dict, Exception, Result, Value, members_in_order};
use crate::vm::Vm;

pub(super) static SET: NativeClass =
    NativeClass::sealed("set").methods(&[CHANGES, QUERIES, COLLECTION]);

pub(super) static FROZEN_SET: NativeClass = NativeClass::sealed("frozenset").methods(&[
    &[function("__new__", |vm, args| {
        let (class, args) = args.split_first()?;
        instance_of(class, Value::FrozenSet(Rc::new(initial_members(vm, args)?)))
    })],
    QUERIES,
    COLLECTION,
]);

static QUERIES: &[NativeFunction] = &[
    function("copy", |vm, args| derive(vm, args, BitOr)),
    function("union", |vm, args| derive(vm, args, BitOr)),
    function("intersection", |vm, args| {
        lazily(vm, args, "intersect_set").unwrap_or_else(|| derive(vm, args, BitAnd))
    }),
    function("difference", |vm, args| derive(vm, args, Sub)),
    function("symmetric_difference", |vm, args| derive(vm, args, BitXor)),
    function("isdisjoint", |vm, args| {
        let eagerly = || Ok(fold(vm, args, BitAnd)?.is_empty().into());
        lazily(vm, args, "is_disjoint").unwrap_or_else(eagerly)
    }),
    function("issubset", |vm, args| {
        lazily(vm, args, "is_subset").unwrap_or_else(|| includes(vm, args, Ordering::is_le))
    }),
    function("issuperset", |vm, args| {
        lazily(vm, args, "is_superset").unwrap_or_else(|| includes(vm, args, Ordering::is_ge))
    }),
];

static CHANGES: &[NativeFunction] = &[
    function("__new__", |vm, args| {
        let is_exact = as_class(args.split_first()?.0)?.is(&SET);
        if is_exact && let Some(result) = lazily(vm, args, "new_set") {
            return result;
        }
        let (class, args) = args.split_first()?;
        let members = if is_exact {
            initial_members(vm, args)?
        } else {
            Dict::default()
        };
        instance_of(class, Value::Set(Rc::new(members)))
    }),
    function("__init__", update),
    function("update", update),
    function("add", |vm, args| {
        let [this, member] = args.exactly()?;
        vm.collector.write_barrier(this.plain(), member);
        as_set(this)?
            .insert(vm, member.clone(), Value::None)
            .map(Value::from)
    }),
    function("discard", |vm, args| {
        let [this, member] = args.exactly()?;
        as_set(this)?.remove(vm, member).map(Value::from)
    }),
    function("remove", |vm, args| {
        let [this, member] = args.exactly()?;
        (as_set(this)?.remove(vm, member)?).ok_or_else(|| Exception::key_error(member))
    }),
    function("pop", pop),
    function("clear", |_, args| {
        as_set(&args.exactly::<1>()?[0])?.clear();
        Ok(Value::None)
    }),
    function("intersection_update", |vm, args| {
        lazily(vm, args, "keep_in_set").unwrap_or_else(|| replace(vm, args, BitAnd))
    }),
    function("difference_update", |vm, args| {
        lazily(vm, args, "discard_from_set").unwrap_or_else(|| replace(vm, args, Sub))
    }),
    function("symmetric_difference_update", |vm, args| {
        replace(vm, args, BitXor)
    }),
];

fn as_set(value: &Value) -> Result<&Dict> {
    match value.plain() {
        Value::Set(set) => Ok(set),
        _ => Err(value.expected("set")),
    }
}

pub(crate) fn is_set_like(value: &Value) -> bool {
    matches!(
        value,
        Value::Set(_) | Value::FrozenSet(_) | Value::Keys(_) | Value::Items(_)
    )
}

/// A new set of an iterable's items.
pub(crate) fn members(vm: &Vm, iterable: &Value) -> Result<Dict> {
    if let Value::Set(set) | Value::FrozenSet(set) = iterable {
        return Ok(set.copy());
    }
    Dict::of(vm, entries(vm, iterable)?)
}

/// An iterable's items, as a set's table holds them.
pub(crate) fn entries(vm: &Vm, iterable: &Value) -> Result<Vec<(Value, Value)>> {
    let members = vm.collect(iterable)?.into_iter();
    Ok(members.map(|member| (member, Value::None)).collect())
}

fn initial_members(vm: &Vm, args: Args) -> Result<Dict> {
    (args.between(0, 1)?.first()).map_or(Ok(Dict::default()), |items| members(vm, items))
}

/// Leaves a method to `runtime.py` if an argument is lazy. That takes the items one at a time, and
/// no more of them than it needs.
fn lazily(vm: &Vm, args: Args, name: &str) -> Option<Result> {
    let is_lazy = args.positional.iter().skip(1).any(|it| vm.is_lazy(it));
    is_lazy.then(|| vm.finish_in_runtime(name, args))
}

fn update(vm: &Vm, args: Args) -> Result {
    if let Some(result) = lazily(vm, args, "update_set") {
        return result;
    }
    let (this, args) = args.split_first()?;
    let mut more = Vec::new();
    for iterable in args.between(0, usize::MAX)? {
        more.extend(entries(vm, iterable)?);
    }
    (vm.collector).write_barrier_all(this.plain(), more.iter().map(|(member, _)| member));
    as_set(this)?.extend(vm, more).map(Value::from)
}

/// Takes the member that iteration gives first, unless finding that would make draining slow.
fn pop(vm: &Vm, args: Args) -> Result {
    const MOST_TO_ORDER: usize = 256;
    let set = as_set(&args.exactly::<1>()?[0])?;
    let in_order = (set.len() <= MOST_TO_ORDER)
        .then(|| members_in_order(set))
        .flatten();
    let member = match in_order.and_then(|members| members.into_iter().next()) {
        Some(member) => set.remove(vm, &member)?.map(|_| member),
        None => set.pop(false).map(|(member, _)| member),
    };
    member.ok_or_else(|| Exception::key_error(&"pop from an empty set".into()))
}

fn combine(vm: &Vm, operator: Operator, a: Dict, b: Dict) -> Result<Dict> {
    let (a, b) = (Rc::new(a), Rc::new(b));
    let without = |set: &Dict, other| set.select(vm, other, false);
    Ok(match operator {
        BitAnd => a.select(vm, &b, true)?,
        BitOr => a.copy().followed_by(&without(&b, &a)?),
        BitXor => without(&a, &b)?.followed_by(&without(&b, &a)?),
        _ => without(&a, &b)?,
    })
}

/// Combines a method's set with each of its arguments in turn.
fn fold(vm: &Vm, args: Args, operator: Operator) -> Result<Dict> {
    let (this, args) = args.split_first()?;
    let mut others = args.between(0, usize::MAX)?.iter();
    others.try_fold(members(vm, this.plain())?, |set, other| {
        combine(vm, operator, set, members(vm, other)?)
    })
}

fn derive(vm: &Vm, args: Args, operator: Operator) -> Result {
    let set = Rc::new(fold(vm, args, operator)?);
    Ok(match args.split_first()?.0.plain() {
        Value::FrozenSet(_) => Value::FrozenSet(set),
        _ => Value::Set(set),
    })
}

fn replace(vm: &Vm, args: Args, operator: Operator) -> Result {
    as_set(args.split_first()?.0)?.replace(fold(vm, args, operator)?);
    Ok(Value::None)
}

/// An operator on two sets, or `None` if sets lack it.
pub(crate) fn operate(vm: &Vm, operator: Operator, a: &Value, b: &Value) -> Result<Option<Value>> {
    let operands = [a.clone(), b.clone()];
    let applies = matches!(operator, BitAnd | BitOr | BitXor | Sub);
    applies
        .then(|| derive(vm, Args::new(&operands, &[]), operator))
        .transpose()
}

/// The order of two sets by inclusion.
pub(crate) fn inclusion(vm: &Vm, a: &Value, b: &Value) -> Result<Option<Ordering>> {
    let (a, b) = (members(vm, a)?, members(vm, b)?);
    let order = a.len().cmp(&b.len());
    let (smaller, larger) = if order.is_le() { (a, b) } else { (b, a) };
    let outside = smaller.select(vm, &Rc::new(larger), false)?;
    Ok(outside.is_empty().then_some(order))
}

fn includes(vm: &Vm, args: Args, is_wanted: fn(Ordering) -> bool) -> Result {
    let [this, other] = args.exactly()?;
    Ok(inclusion(vm, this.plain(), other)?
        .is_some_and(is_wanted)
        .into())
}
