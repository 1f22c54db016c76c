//! Reading, writing and deleting items and slices.

use std::rc::Rc;

use crate::object::{Exception, List, Range, Result, Value, reserve};
use crate::vm::Vm;

/// The place of an index, which counts from the end if it is negative.
#[inline]
pub(crate) fn position(index: i64, length: usize) -> Option<usize> {
    let distance = usize::try_from(index.unsigned_abs()).ok()?;
    match index < 0 {
        true => length.checked_sub(distance),
        false => (distance < length).then_some(distance),
    }
}

fn select<T: Clone>(items: &[T], places: Range) -> Vec<T> {
    let item = |index| items[places.at(index) as usize].clone();
    (0..places.len()).map(item).collect()
}

impl Vm {
    /// The places that a slice's start, stop and step select from `length` items.
    pub(crate) fn slice_indices(&self, parts: &[Value; 3], length: i64) -> Result<Range> {
        let integer = |part: &Value| part.given().map(|it| self.int(it)).transpose();
        let (start, stop) = (integer(&parts[0])?, integer(&parts[1])?);
        let step = integer(&parts[2])?.unwrap_or(1);
        let (first, last) = match step {
            0 => return Err(Exception::value_error("slice step cannot be zero")),
            1.. => (0, length),
            _ => (length - 1, -1),
        };
        let clamp = |bound: i64| {
            let bound = if bound < 0 { bound + length } else { bound };
            bound.clamp(first.min(last), first.max(last))
        };
        let (start, stop) = (start.map_or(first, clamp), stop.map_or(last, clamp));
        Ok(Range { start, stop, step })
    }

    fn place(&self, container: &Value, index: &Value, what: &str) -> Result<usize> {
        // Whatever is in memory has a length that fits.
        Ok(self.wide_place(container, index, what)? as usize)
    }

    /// As [`Self::place`], for a range too, which can be longer than a browser's `usize` counts.
    fn wide_place(&self, container: &Value, index: &Value, what: &str) -> Result<u64> {
        let name = match container {
            Value::Str(_) => "string",
            _ => container.type_name(),
        };
        if index.as_int().is_none() && self.special(index, "__index__").is_none() {
            return Err(Exception::type_error(format!(
                "{name} indices must be integers or slices, not {}",
                index.type_name()
            )));
        }
        let (length, index) = (self.len(container)?, self.int(index)?);
        let outside = || Exception::index_error(format!("{name} {what} out of range"));
        let place = if index < 0 { index + length } else { index };
        (0..length)
            .contains(&place)
            .then_some(place as u64)
            .ok_or_else(outside)
    }

    /// Python's `container[index]`.
    pub(crate) fn item(&self, container: &Value, index: &Value) -> Result {
        match self.call_special(container, "__getitem__", std::slice::from_ref(index))? {
            Some(item) => Ok(item),
            None => self.plain_item(container, index),
        }
    }

    pub(crate) fn plain_item(&self, container: &Value, index: &Value) -> Result {
        let plain = container.plain();
        let arguments = std::slice::from_ref(index);
        let place = || self.place(plain, index, "index");
        Ok(match (plain, index) {
            (Value::Dict(dict), _) => match dict.get(self, index)? {
                Some(value) => value,
                None => (self.call_special(container, "__missing__", arguments)?)
                    .ok_or_else(|| Exception::key_error(index))?,
            },
            (Value::Class(class), _) => match class.lookup("__class_getitem__") {
                Some(hook) => self.call(&self.bind(hook, None, class)?, arguments)?,
                // Types take parameters only for the sake of annotations.
                None => container.clone(),
            },
            (_, Value::Slice(parts)) => self.slice_of(plain, parts)?,
            (Value::List(items), _) => items.borrow()[place()?].clone(),
            (Value::Tuple(items), _) => items[place()?].clone(),
            (Value::Str(text), _) => text[text.offset(place()?)..].chars().next().into(),
            (Value::Bytes(bytes), _) => Value::Int(bytes[place()?].into()),
            (Value::Range(range), _) => range.at(self.wide_place(plain, index, "index")?).into(),
            _ => return Err(refusal(container, "is not subscriptable")),
        })
    }

    fn slice_of(&self, sequence: &Value, parts: &[Value; 3]) -> Result {
        let places = || self.slice_indices(parts, self.len(sequence)?);
        Ok(match sequence {
            Value::List(items) => Value::list(select(&items.borrow(), places()?)),
            Value::Tuple(items) => Value::tuple(select(items, places()?)),
            Value::Bytes(bytes) => Value::bytes(select(bytes, places()?)),
            Value::Str(text) => match places()? {
                Range {
                    start,
                    stop,
                    step: 1,
                } => {
                    text[text.offset(start as usize)..text.offset(stop.max(start) as usize)].into()
                }
                places => String::from_iter(select(&Vec::from_iter(text.chars()), places)).into(),
            },
            Value::Range(range) => {
                let Range { start, stop, step } = places()?;
                let at = |place| range.step.checked_mul(place)?.checked_add(range.start);
                let parts = at(start).zip(at(stop)).zip(range.step.checked_mul(step));
                let ((start, stop), step) = parts.ok_or_else(Exception::overflow)?;
                Value::Range(Rc::new(Range { start, stop, step }))
            }
            _ => return Err(refusal(sequence, "is not subscriptable")),
        })
    }

    /// Python's `container[index] = value`.
    pub(crate) fn set_item(&self, container: &Value, index: &Value, value: &Value) -> Result<()> {
        let Some(method) = self.special(container, "__setitem__") else {
            return self.set_plain_item(container, index, value);
        };
        self.call_method(&method, container, &[index.clone(), value.clone()])
            .map(drop)
    }

    pub(crate) fn set_plain_item(
        &self,
        container: &Value,
        index: &Value,
        value: &Value,
    ) -> Result<()> {
        self.collector.write_barrier(container.plain(), value);
        match (container.plain(), index) {
            (table @ Value::Dict(dict), _) => {
                self.collector.write_barrier(table, index);
                dict.insert(self, index.clone(), value.clone())
            }
            (list @ Value::List(items), Value::Slice(parts)) => {
                let values = self.collect(value)?;
                self.collector.write_barrier_all(list, &values);
                assign_slice(items, self.slice_indices(parts, self.len(list)?)?, values)
            }
            (list @ Value::List(items), _) => {
                let place = self.place(list, index, "assignment index")?;
                items.borrow_mut()[place] = value.clone();
                Ok(())
            }
            _ => Err(refusal(container, "does not support item assignment")),
        }
    }

    /// Python's `del container[index]`.
    pub(crate) fn delete_item(&self, container: &Value, index: &Value) -> Result<()> {
        match self.call_special(container, "__delitem__", std::slice::from_ref(index))? {
            Some(_) => Ok(()),
            None => self.delete_plain_item(container, index),
        }
    }

    pub(crate) fn delete_plain_item(&self, container: &Value, index: &Value) -> Result<()> {
        match (container.plain(), index) {
            (Value::Dict(dict), _) => {
                (dict.remove(self, index)?).ok_or_else(|| Exception::key_error(index))?;
            }
            (list @ Value::List(items), Value::Slice(parts)) => {
                let places = self.slice_indices(parts, self.len(list)?)?;
                let mut items = items.borrow_mut();
                (0..places.len()).for_each(|it| items[places.at(it) as usize] = Value::Unbound);
                items.retain(|item| !item.is_unbound());
            }
            (list @ Value::List(items), _) => {
                let place = self.place(list, index, "assignment index")?;
                items.borrow_mut().remove(place);
            }
            _ => return Err(refusal(container, "doesn't support item deletion")),
        }
        Ok(())
    }
}

fn assign_slice(list: &List, places: Range, values: Vec<Value>) -> Result<()> {
    let mut items = list.borrow_mut();
    if places.step == 1 {
        reserve(&mut items, values.len())?;
        items.splice(
            places.start as usize..places.stop.max(places.start) as usize,
            values,
        );
        return Ok(());
    }
    if places.len() != values.len() as u64 {
        return Err(Exception::value_error(format!(
            "attempt to assign sequence of size {} to extended slice of size {}",
            values.len(),
            places.len()
        )));
    }
    for (index, value) in (0..).zip(values) {
        items[places.at(index) as usize] = value;
    }
    Ok(())
}

fn refusal(container: &Value, problem: &str) -> Exception {
    Exception::type_error(format!("'{}' object {problem}", container.type_name()))
}
