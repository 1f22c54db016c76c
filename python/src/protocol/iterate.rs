//! The iteration protocol.

use super::{Resumption, Task};
use crate::builtins::exceptions::STOP_ITERATION;
use crate::object::{Exception, Iter, Result, Value, View, members_in_order, reserve};
use crate::vm::Vm;

impl Vm {
    /// Python's `iter(value)`.
    pub(crate) fn iterate(&self, value: &Value) -> Result {
        match self.call_special(value, "__iter__", &[])? {
            Some(iterator) => Ok(iterator),
            None => self.iterate_plain(value),
        }
    }

    /// As [`Self::iterate`], passing over a subclass's `__iter__`.
    pub(crate) fn iterate_plain(&self, value: &Value) -> Result {
        match value {
            Value::Iterator(_) | Value::Generator(_) => Ok(value.clone()),
            _ if let Some(iterator) = container_iterator(value.plain()) => Ok(iterator.into()),
            _ if self.special(value, "__getitem__").is_some() => {
                self.call_runtime("iterate_by_index", std::slice::from_ref(value))
            }
            _ => {
                let message = format!("'{}' object is not iterable", value.type_name());
                Err(Exception::type_error(message))
            }
        }
    }

    /// An iterator's next item. This must be the last thing that an instruction does.
    pub(crate) fn next(&self, iterator: &Value) -> Result<Option<Value>> {
        Ok(self.send(iterator, &Value::None)?.ok())
    }

    /// An iterator's next item, or else the value that it stopped with.
    pub(crate) fn send(
        &self,
        iterator: &Value,
        sent: &Value,
    ) -> Result<std::result::Result<Value, Value>> {
        let item = match (iterator, self.special(iterator, "__next__")) {
            // A generator that waits in `yield from` passes on an exception in this wrapping.
            _ if let Value::Cell(thrown) = sent => {
                self.call_runtime("throw_into", &[iterator.clone(), thrown.borrow().clone()])
            }
            (Value::Object(_), _) if !sent.is_none() => self.call(
                &self.attribute(iterator, "send")?,
                std::slice::from_ref(sent),
            ),
            (Value::Iterator(it), _) => return Ok(it.borrow_mut().step()?.ok_or(Value::None)),
            (Value::Generator(it), _) => {
                self.ask(|| Task::Resume(it.clone(), Resumption::Send(sent.clone())))
            }
            (_, Some(method)) => self.call_method(&method, iterator, &[]),
            (_, None) => {
                let message = format!("'{}' object is not an iterator", iterator.type_name());
                return Err(Exception::type_error(message));
            }
        };
        match item {
            Err(stop) if stop.is(&STOP_ITERATION) => {
                Ok(Err(self.attribute(&self.exception_object(stop), "value")?))
            }
            item => item.map(Ok),
        }
    }

    /// Whether its items are made as they are asked for. They may then depend on what has been done
    /// with the earlier ones, never end, or end in an exception.
    pub(crate) fn is_lazy(&self, iterable: &Value) -> bool {
        matches!(
            iterable.plain(),
            Value::Object(_) | Value::Class(_) | Value::Generator(_) | Value::Iterator(_)
        ) || self.special(iterable, "__iter__").is_some()
    }

    /// All the items of any iterable.
    pub fn collect(&self, iterable: &Value) -> Result<Vec<Value>> {
        let list = match iterable {
            Value::Iterator(it) => self.once(|| drain(&mut it.borrow_mut()).map(Value::list))?,
            _ if self.special(iterable, "__iter__").is_some() => self.collect_slowly(iterable)?,
            _ if let Some(items) = iterable.with_items(<[Value]>::to_vec) => return Ok(items),
            _ => match container_iterator(iterable.plain()) {
                Some(mut iterator) => return drain(&mut iterator),
                None => self.collect_slowly(iterable)?,
            },
        };
        Ok(list.with_items(<[Value]>::to_vec).unwrap_or_default())
    }

    fn collect_slowly(&self, iterable: &Value) -> Result {
        self.call_runtime("collect", std::slice::from_ref(iterable))
    }

    /// Exactly `count` items. It takes at most one more from an iterator, which may be endless.
    pub(crate) fn unpack(&self, iterable: &Value, count: usize) -> Result<Vec<Value>> {
        let items = match iterable.plain() {
            Value::Tuple(_) | Value::List(_) | Value::Str(_) => self.collect(iterable)?,
            Value::None | Value::Bool(_) | Value::Int(_) | Value::Float(_) => {
                let message = format!("cannot unpack non-iterable {} object", iterable.type_name());
                return Err(Exception::type_error(message));
            }
            _ => {
                self.collect(&self.call_runtime("take", &[iterable.clone(), (count + 1).into()])?)?
            }
        };
        let message = match items.len() {
            got if got == count => return Ok(items),
            got if got > count => format!("too many values to unpack (expected {count})"),
            got => format!("not enough values to unpack (expected {count}, got {got})"),
        };
        Err(Exception::value_error(message))
    }

    /// The entries of a dictionary, or of anything with `keys` and `__getitem__`.
    pub(crate) fn mapping_items(&self, mapping: &Value) -> Result<Vec<(Value, Value)>> {
        match mapping.plain() {
            Value::Dict(dict) if !self.is_lazy(mapping) => Ok(dict.items()),
            _ => match self.call_runtime("mapping_to_dict", std::slice::from_ref(mapping))? {
                Value::Dict(dict) => Ok(dict.items()),
                _ => Err(mapping.expected("a mapping")),
            },
        }
    }
}

fn container_iterator(container: &Value) -> Option<Iter> {
    let (view, dict) = match container {
        Value::List(_) | Value::Tuple(_) | Value::Bytes(_) => {
            return Some(Iter::Sequence(container.clone(), 0));
        }
        Value::Str(text) => return Some(Iter::Characters(text.clone(), 0)),
        Value::Range(range) => return Some(range.iterate()),
        Value::Set(set) | Value::FrozenSet(set) if let Some(members) = members_in_order(set) => {
            return Some(Iter::Members(set.clone(), set.len(), members.into_iter()));
        }
        Value::Dict(dict) | Value::Set(dict) | Value::FrozenSet(dict) | Value::Keys(dict) => {
            (View::Keys, dict)
        }
        Value::Values(dict) => (View::Values, dict),
        Value::Items(dict) => (View::Items, dict),
        _ => return None,
    };
    Some(Iter::Entries {
        dict: dict.clone(),
        view,
        position: 0,
        length: dict.len(),
    })
}

fn drain(iterator: &mut Iter) -> Result<Vec<Value>> {
    let mut items = Vec::new();
    if let Iter::Range { left, .. } = *iterator {
        reserve(&mut items, usize::try_from(left).unwrap_or(usize::MAX))?;
    }
    while let Some(item) = iterator.step()? {
        reserve(&mut items, 1)?;
        items.push(item);
    }
    Ok(items)
}
