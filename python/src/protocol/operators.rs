//! Unary, binary and in-place operators, on any objects.

use std::rc::Rc;

use ruff_python_ast::{Operator, UnaryOp};

use super::arithmetic::arithmetic;
use crate::builtins::{dict, list, set};
use crate::object::{Exception, Result, Value, reserve};
use crate::text;
use crate::vm::Vm;

impl Vm {
    pub(crate) fn unary(&self, operator: UnaryOp, operand: &Value) -> Result {
        let name = match operator {
            UnaryOp::Not => return Ok(Value::Bool(!self.truth(operand)?)),
            UnaryOp::USub => "__neg__",
            UnaryOp::UAdd => "__pos__",
            UnaryOp::Invert => "__invert__",
        };
        if let Some(result) = self.call_special(operand, name, &[])? {
            return Ok(result);
        }
        Ok(match (operator, operand.as_int(), operand.plain()) {
            (UnaryOp::USub, Some(it), _) => {
                it.checked_neg().ok_or_else(Exception::overflow)?.into()
            }
            (UnaryOp::UAdd, Some(it), _) => it.into(),
            (UnaryOp::Invert, Some(it), _) => (!it).into(),
            (UnaryOp::USub, _, Value::Float(it)) => (-it).into(),
            (UnaryOp::UAdd, _, Value::Float(it)) => (*it).into(),
            _ => {
                let (symbol, name) = (operator.as_str(), operand.type_name());
                let message = format!("bad operand type for unary {symbol}: '{name}'");
                return Err(Exception::type_error(message));
            }
        })
    }

    pub(crate) fn binary(&self, operator: Operator, a: &Value, b: &Value) -> Result {
        if let (Operator::Mod, Value::Str(template)) = (operator, a) {
            return text::percent(self, template, b).map(Value::from);
        }
        if let Some(result) =
            self.overloaded(operator.dunder(), operator.reflected_dunder(), a, b)?
        {
            return Ok(result);
        }
        self.plain_binary(operator, a.plain(), b.plain())?
            .ok_or_else(|| {
                let (symbol, a, b) = (operator.as_str(), a.type_name(), b.type_name());
                Exception::type_error(match (operator, a) {
                    (Operator::Add, "str" | "list" | "tuple") => {
                        format!("can only concatenate {a} (not \"{b}\") to {a}")
                    }
                    _ => format!("unsupported operand type(s) for {symbol}: '{a}' and '{b}'"),
                })
            })
    }

    pub(crate) fn in_place(&self, operator: Operator, a: &Value, b: &Value) -> Result {
        if let Some(result) = self.attempt(a, operator.in_place_dunder(), b)? {
            return Ok(result);
        }
        match (operator, a.plain()) {
            (Operator::Add, Value::List(_)) => list::extend(self, a, b)?,
            (Operator::BitOr, Value::Dict(_)) => dict::merge(self, a, b)?,
            (Operator::BitOr, Value::Set(set)) if set::is_set_like(b.plain()) => {
                self.collector.write_barrier(a.plain(), b);
                set.extend(self, set::entries(self, b.plain())?)?;
            }
            (_, Value::List(target)) => match self.binary(operator, a, b)? {
                result @ Value::List(_) => drop(target.replace(self.collect(&result)?)),
                other => return Ok(other),
            },
            (_, Value::Set(target)) => match self.binary(operator, a, b)? {
                Value::Set(result) => target.replace(result.copy()),
                other => return Ok(other),
            },
            _ => return self.binary(operator, a, b),
        }
        Ok(a.clone())
    }

    /// The result of a special method, unless there is none or it returns `NotImplemented`.
    fn attempt(&self, a: &Value, name: &str, b: &Value) -> Result<Option<Value>> {
        let result = self.call_special(a, name, std::slice::from_ref(b))?;
        Ok(result.filter(|it| !matches!(it, Value::NotImplemented)))
    }

    /// Tries `a`'s method and `b`'s reflected one, which goes first if a subclass overrides it.
    pub(super) fn overloaded(
        &self,
        direct: &str,
        reflected: &str,
        a: &Value,
        b: &Value,
    ) -> Result<Option<Value>> {
        let may_overload = |it: &Value| matches!(it, Value::Object(_) | Value::Class(_));
        if !may_overload(a) && !may_overload(b) {
            return Ok(None);
        }
        let mut order = [(a, direct, b), (b, reflected, a)];
        if let (Value::Object(left), Value::Object(right)) = (a, b)
            && !Rc::ptr_eq(&left.class, &right.class)
            && right.class.is_subclass_of(&left.class)
            && let Some(method) = right.class.special(reflected)
            && !left
                .class
                .special(reflected)
                .is_some_and(|it| it.is(&method))
        {
            order.reverse();
        }
        for (receiver, name, other) in order {
            if let Some(result) = self.attempt(receiver, name, other)? {
                return Ok(Some(result));
            }
        }
        Ok(None)
    }

    /// An operator on built-in values, or `None` if it does not apply to them.
    pub(crate) fn plain_binary(
        &self,
        operator: Operator,
        a: &Value,
        b: &Value,
    ) -> Result<Option<Value>> {
        use Operator::{Add, BitOr, Mult};
        use Value::{Bytes, Class, Dict, List, Str, Tuple};
        let is_type = |it: &Value| matches!(it, Class(_) | Value::None | Tuple(_));
        Ok(Some(match (operator, a, b) {
            (Add, Str(_), Str(_)) => text::join("", &[a.clone(), b.clone()])?,
            (Add, Bytes(a), Bytes(b)) => Value::bytes(concatenate(a, b)?),
            (Add, Tuple(a), Tuple(b)) => Value::tuple(concatenate(a, b)?),
            (Add, List(a), List(b)) => Value::list(concatenate(&a.borrow(), &b.borrow())?),
            (Mult, Str(_) | Bytes(_) | Tuple(_) | List(_), count) => self.repeat(a, count)?,
            (Mult, count, Str(_) | Bytes(_) | Tuple(_) | List(_)) => self.repeat(b, count)?,
            (BitOr, Dict(a), Dict(b)) => {
                let merged = a.copy();
                merged.extend(self, b.items())?;
                merged.into()
            }
            // A union of types is a tuple, which is what `isinstance` takes.
            (BitOr, Class(_), other) | (BitOr, other, Class(_) | Value::None) if is_type(other) => {
                Value::tuple([a.clone(), b.clone()])
            }
            _ if set::is_set_like(a) && set::is_set_like(b) => {
                return set::operate(self, operator, a, b);
            }
            _ => return arithmetic(operator, a, b),
        }))
    }

    fn repeat(&self, sequence: &Value, count: &Value) -> Result {
        let count = usize::try_from(self.int(count)?.max(0)).unwrap_or(usize::MAX);
        Ok(match sequence {
            Value::Str(text) => String::from_utf8_lossy(&repeated(text.as_bytes(), count)?)
                .as_ref()
                .into(),
            Value::Bytes(bytes) => Value::bytes(repeated(bytes, count)?),
            Value::Tuple(items) => Value::tuple(repeated(items, count)?),
            Value::List(items) => Value::list(repeated(&items.borrow(), count)?),
            other => return Err(other.expected("a sequence")),
        })
    }
}

fn concatenate<T: Clone>(a: &[T], b: &[T]) -> Result<Vec<T>> {
    let mut all = Vec::new();
    reserve(&mut all, a.len() + b.len())?;
    all.extend_from_slice(a);
    all.extend_from_slice(b);
    Ok(all)
}

fn repeated<T: Clone>(items: &[T], count: usize) -> Result<Vec<T>> {
    let length = items.len().saturating_mul(count);
    let mut all = Vec::new();
    reserve(&mut all, length)?;
    all.extend(items.iter().cycle().take(length).cloned());
    Ok(all)
}
