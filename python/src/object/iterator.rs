//! Ranges, and the iterators that never call back into Python.

use std::rc::Rc;

use super::{Dict, Exception, Result, Str, Value};

/// A `range`. Its step is never zero.
#[derive(Clone, Copy)]
pub struct Range {
    pub(crate) start: i64,
    pub(crate) stop: i64,
    pub(crate) step: i64,
}

impl Range {
    /// How many items it has.
    pub fn len(&self) -> u64 {
        let is_empty = if self.step > 0 {
            self.start >= self.stop
        } else {
            self.start <= self.stop
        };
        if is_empty {
            return 0;
        }
        (self.start.abs_diff(self.stop) - 1) / self.step.unsigned_abs() + 1
    }

    /// The item at a position below the length. It fits even where the product does not.
    pub fn at(&self, position: u64) -> i64 {
        let distance = self.step.wrapping_mul(position.cast_signed());
        self.start.wrapping_add(distance)
    }

    pub(crate) fn iterate(&self) -> Iter {
        Iter::Range {
            next: self.start,
            step: self.step,
            left: self.len(),
        }
    }
}

/// Which part of a dictionary's entries is seen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum View {
    Keys,
    Values,
    Items,
}

/// An iterator over a built-in container. Once exhausted, it lets go of the container.
#[derive(Default)]
pub enum Iter {
    #[default]
    Exhausted,
    Range {
        next: i64,
        step: i64,
        left: u64,
    },
    /// A list, a tuple or bytes, and the next position.
    Sequence(Value, usize),
    /// A list, and how many of its items are left.
    Reversed(Value, usize),
    /// A string and the next byte.
    Characters(Rc<Str>, usize),
    Entries {
        dict: Rc<Dict>,
        view: View,
        position: usize,
        length: usize,
    },
    /// A set, its length, and the members that are left, for a set with an order of its own.
    Members(Rc<Dict>, usize, std::vec::IntoIter<Value>),
    /// Iterators that hold no others, so that stepping never recurses far.
    Zip(Vec<Value>),
}

impl Iter {
    #[inline]
    pub(crate) fn step(&mut self) -> Result<Option<Value>> {
        let item = match self {
            Self::Exhausted | Self::Range { left: 0, .. } => None,
            Self::Range { next, step, left } => {
                let item = Value::Int(*next);
                *next = next.wrapping_add(*step);
                *left -= 1;
                return Ok(Some(item));
            }
            Self::Sequence(sequence, position) => {
                let item = match sequence {
                    Value::Bytes(bytes) => bytes.get(*position).map(|&it| Value::Int(it.into())),
                    _ => sequence
                        .with_items(|it| it.get(*position).cloned())
                        .flatten(),
                };
                *position += 1;
                item
            }
            Self::Reversed(list, left) => left.checked_sub(1).and_then(|position| {
                *left = position;
                list.with_items(|it| it.get(position).cloned()).flatten()
            }),
            Self::Characters(text, offset) => text[*offset..].chars().next().map(|character| {
                *offset += character.len_utf8();
                character.into()
            }),
            Self::Entries {
                dict,
                view,
                position,
                length,
            } => {
                check_length(dict, *length)?;
                dict.next_entry(position).map(|(key, value)| match view {
                    View::Keys => key,
                    View::Values => value,
                    View::Items => Value::tuple([key, value]),
                })
            }
            Self::Members(set, length, left) => {
                check_length(set, *length)?;
                left.next()
            }
            Self::Zip(iterators) => step_together(iterators)?,
        };
        if item.is_none() {
            *self = Self::Exhausted;
        }
        Ok(item)
    }
}

fn check_length(dict: &Dict, length: usize) -> Result<()> {
    let message = "dictionary or set changed size during iteration";
    match dict.len() == length {
        true => Ok(()),
        false => Err(Exception::runtime_error(message)),
    }
}

fn step_together(iterators: &[Value]) -> Result<Option<Value>> {
    let mut items = Vec::with_capacity(iterators.len());
    for iterator in iterators {
        let Value::Iterator(iterator) = iterator else {
            return Ok(None);
        };
        match iterator.borrow_mut().step()? {
            Some(item) => items.push(item),
            None => return Ok(None),
        }
    }
    Ok((!items.is_empty()).then(|| Value::tuple(items)))
}
