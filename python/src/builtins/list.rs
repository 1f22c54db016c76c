//! `list` and `tuple`.

use super::slots::{ADD_AND_MULTIPLY, COLLECTION, MUTATION, SUBSCRIPT};
use super::{as_class, instance_of, sort};
use crate::native::{Args, NativeClass, NativeFunction, function};
use crate::object::{Exception, List, Result, Value, reserve};
use crate::protocol::position;
use crate::text;
use crate::vm::Vm;

/// `tuple`.
pub static TUPLE: NativeClass = NativeClass::sealed("tuple").methods(&[
    &[function("__new__", |vm, args| {
        let (class, args) = args.split_first()?;
        instance_of(class, Value::tuple(initial_items(vm, args)?))
    })],
    SEARCHES,
    COLLECTION,
    SUBSCRIPT,
    ADD_AND_MULTIPLY,
]);

pub(crate) static LIST: NativeClass = NativeClass::sealed("list").methods(&[
    METHODS,
    SEARCHES,
    COLLECTION,
    SUBSCRIPT,
    MUTATION,
    ADD_AND_MULTIPLY,
]);

pub(super) static SEARCHES: &[NativeFunction] =
    &[function("index", index), function("count", count)];

static METHODS: &[NativeFunction] = &[
    function("__new__", new),
    function("__init__", |vm, args| {
        let (this, args) = args.split_first()?;
        let items = initial_items(vm, args)?;
        vm.collector.write_barrier_all(this.plain(), &items);
        as_list(this)?.replace(items);
        Ok(Value::None)
    }),
    function("append", |vm, args| {
        let [this, item] = args.exactly()?;
        vm.collector.write_barrier(this.plain(), item);
        let mut items = as_list(this)?.borrow_mut();
        reserve(&mut items, 1)?;
        items.push(item.clone());
        Ok(Value::None)
    }),
    function("extend", |vm, args| {
        let [this, more] = args.exactly()?;
        extend(vm, this, more).map(Value::from)
    }),
    function("insert", insert),
    function("pop", pop),
    function("remove", remove),
    function("clear", |_, args| change(args, Vec::clear)),
    function("reverse", |_, args| change(args, |items| items.reverse())),
    function("copy", |_, args| {
        Ok(Value::list(
            as_list(&args.exactly::<1>()?[0])?.borrow().clone(),
        ))
    }),
    function("sort", sort::sort),
];

pub(super) fn as_list(value: &Value) -> Result<&List> {
    match value.plain() {
        Value::List(list) => Ok(list),
        _ => Err(value.expected("list")),
    }
}

fn initial_items(vm: &Vm, args: Args) -> Result<Vec<Value>> {
    (args.between(0, 1)?.first()).map_or(Ok(Vec::new()), |items| vm.collect(items))
}

fn new(vm: &Vm, args: Args) -> Result {
    let (class, args) = args.split_first()?;
    match as_class(class)?.is(&LIST) {
        true => initial_items(vm, args).map(Value::list),
        false => instance_of(class, Value::list([])),
    }
}

/// Each item is in the list before a lazy iterable is asked for the next.
pub(crate) fn extend(vm: &Vm, list: &Value, iterable: &Value) -> Result<()> {
    if vm.is_lazy(iterable) && !list.is(iterable) {
        let arguments = [list.plain().clone(), iterable.clone()];
        return vm.call_runtime("extend_list", &arguments).map(drop);
    }
    let more = vm.collect(iterable)?;
    vm.collector.write_barrier_all(list.plain(), &more);
    push_all(list, more)
}

/// The same, for a list that no script can see yet.
pub(crate) fn extend_unseen(vm: &Vm, list: &Value, iterable: &Value) -> Result<()> {
    push_all(list, vm.collect(iterable)?)
}

fn push_all(list: &Value, more: Vec<Value>) -> Result<()> {
    let mut items = as_list(list)?.borrow_mut();
    reserve(&mut items, more.len())?;
    items.extend(more);
    Ok(())
}

fn change(args: Args, change: fn(&mut Vec<Value>)) -> Result {
    let [this] = args.exactly()?;
    change(&mut as_list(this)?.borrow_mut());
    Ok(Value::None)
}

fn insert(vm: &Vm, args: Args) -> Result {
    let [this, index, item] = args.exactly()?;
    let index = vm.int(index)?;
    vm.collector.write_barrier(this.plain(), item);
    let mut items = as_list(this)?.borrow_mut();
    let nearest_end = if index < 0 { 0 } else { items.len() };
    let place = position(index, items.len()).unwrap_or(nearest_end);
    reserve(&mut items, 1)?;
    items.insert(place, item.clone());
    Ok(Value::None)
}

fn pop(vm: &Vm, args: Args) -> Result {
    let values = args.between(1, 2)?;
    let index = values.get(1).map_or(Ok(-1), |index| vm.int(index))?;
    let mut items = as_list(&values[0])?.borrow_mut();
    match position(index, items.len()) {
        Some(place) => Ok(items.remove(place)),
        None if items.is_empty() => Err(Exception::index_error("pop from empty list")),
        None => Err(Exception::index_error("pop index out of range")),
    }
}

fn find(vm: &Vm, items: &[Value], item: &Value) -> Result<Option<usize>> {
    vm.find_pair(items.iter().map(|it| (it, item)), true)
}

fn remove(vm: &Vm, args: Args) -> Result {
    let [this, item] = args.exactly()?;
    let found = find(vm, &as_list(this)?.borrow(), item)?;
    let place = found.ok_or_else(|| Exception::value_error("list.remove(x): x not in list"))?;
    vm.delete_plain_item(this, &place.into()).map(Value::from)
}

fn index(vm: &Vm, args: Args) -> Result {
    let values = args.between(2, 4)?;
    let (this, item) = (values[0].plain(), &values[1]);
    let bounds = [
        values.get(2).cloned().into(),
        values.get(3).cloned().into(),
        Value::None,
    ];
    let search = |items: &[Value]| {
        let places = vm.slice_indices(&bounds, items.len() as i64)?;
        let (start, stop) = (places.start, places.stop.max(places.start));
        let offset = find(vm, &items[start as usize..stop as usize], item)?;
        Result::Ok(offset.map(|offset| start as usize + offset))
    };
    let found = match this.with_items(search) {
        Some(found) => found?,
        None => search(&vm.collect(this)?)?,
    };
    match found {
        Some(place) => Ok(place.into()),
        None => {
            let message = format!("{} is not in {}", text::repr(vm, item)?, this.type_name());
            Err(Exception::value_error(message))
        }
    }
}

fn count(vm: &Vm, args: Args) -> Result {
    let [this, item] = args.exactly()?;
    let items = vm.collect(this.plain())?;
    if !(sort::is_plain(item, 0) && items.iter().all(|it| sort::is_plain(it, 0))) {
        return vm.finish_in_runtime("count_equal", args);
    }
    let mut matches = items.iter().map(|it| vm.same(it, item));
    matches
        .try_fold(0_usize, |count, is_same| Ok(count + usize::from(is_same?)))
        .map(Value::from)
}
