//! Equality, order and membership.

use std::cmp::Ordering;

use ruff_python_ast::CmpOp;

use crate::builtins::set;
use crate::object::{Dict, Exception, Result, Value};
use crate::vm::Vm;

/// The result for identity, and for two numbers of one type or two strings.
#[inline(always)]
pub(crate) fn fast_compare(operator: CmpOp, a: &Value, b: &Value) -> Option<bool> {
    let order = match (operator, a, b) {
        (CmpOp::Is, ..) => return Some(a.is(b)),
        (CmpOp::IsNot, ..) => return Some(!a.is(b)),
        (CmpOp::In | CmpOp::NotIn, ..) => return None,
        (_, Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
        (_, Value::Float(a), Value::Float(b)) => a.partial_cmp(b),
        (_, Value::Str(a), Value::Str(b)) => Some(str::cmp(a, b)),
        _ => return None,
    };
    Some(holds(operator, order))
}

#[inline(always)]
fn holds(operator: CmpOp, order: Option<Ordering>) -> bool {
    order.map_or(operator == CmpOp::NotEq, |order| match operator {
        CmpOp::Lt => order.is_lt(),
        CmpOp::LtE => order.is_le(),
        CmpOp::Gt => order.is_gt(),
        CmpOp::GtE => order.is_ge(),
        CmpOp::NotEq => order.is_ne(),
        _ => order.is_eq(),
    })
}

/// Exact, although not every integer is a float.
fn integer_against_float(integer: i64, float: f64) -> Option<Ordering> {
    let rough = (integer as f64).partial_cmp(&float)?;
    Some(rough.then(i128::from(integer).cmp(&(float as i128))))
}

impl Vm {
    pub(crate) fn compare(&self, operator: CmpOp, a: &Value, b: &Value) -> Result {
        if let Some(result) = fast_compare(operator, a, b) {
            return Ok(result.into());
        }
        let (direct, reflected) = match operator {
            CmpOp::In => return self.contains(b, a).map(Value::Bool),
            CmpOp::NotIn => return Ok(Value::Bool(!self.contains(b, a)?)),
            CmpOp::Lt => ("__lt__", "__gt__"),
            CmpOp::LtE => ("__le__", "__ge__"),
            CmpOp::Gt => ("__gt__", "__lt__"),
            CmpOp::GtE => ("__ge__", "__le__"),
            CmpOp::NotEq => ("__ne__", "__ne__"),
            _ => ("__eq__", "__eq__"),
        };
        if let Some(result) = self.overloaded(direct, reflected, a, b)? {
            return Ok(result);
        }
        if operator == CmpOp::NotEq {
            let equal = self.compare(CmpOp::Eq, a, b)?;
            return Ok(Value::Bool(!self.truth(&equal)?));
        }
        match self.plain_compare(operator, a.plain(), b.plain())? {
            Some(result) => Ok(result),
            None if operator == CmpOp::Eq => Ok(a.is(b).into()),
            None => Err(Exception::type_error(format!(
                "'{}' not supported between instances of '{}' and '{}'",
                operator.as_str(),
                a.type_name(),
                b.type_name()
            ))),
        }
    }

    /// The truth of a comparison.
    pub(crate) fn satisfies(&self, operator: CmpOp, a: &Value, b: &Value) -> Result<bool> {
        match fast_compare(operator, a, b) {
            Some(result) => Ok(result),
            None => self.truth(&self.compare(operator, a, b)?),
        }
    }

    /// Whether `a is b or a == b`, which is what containers go by.
    #[inline]
    pub(crate) fn same(&self, a: &Value, b: &Value) -> Result<bool> {
        let is_equal = |(a, b)| fast_compare(CmpOp::Eq, a, b) == Some(true);
        Ok(match (a, b) {
            (Value::Tuple(a), Value::Tuple(b))
                if a.len() == b.len() && a.iter().zip(b.iter()).all(is_equal) =>
            {
                true
            }
            _ => a.is(b) || self.satisfies(CmpOp::Eq, a, b)?,
        })
    }

    /// Equality or order of built-in values, or `None` if they have none.
    pub(crate) fn plain_compare(
        &self,
        operator: CmpOp,
        a: &Value,
        b: &Value,
    ) -> Result<Option<Value>> {
        let is_equality = operator == CmpOp::Eq;
        let order = match (a, b, a.as_int(), b.as_int()) {
            (.., Some(a), Some(b)) => Some(a.cmp(&b)),
            (Value::Float(a), Value::Float(b), ..) => a.partial_cmp(b),
            (_, &Value::Float(b), Some(a), _) => integer_against_float(a, b),
            (&Value::Float(a), _, _, Some(b)) => integer_against_float(b, a).map(Ordering::reverse),
            (Value::Str(a), Value::Str(b), ..) => Some(str::cmp(a, b)),
            (Value::Bytes(a), Value::Bytes(b), ..) => Some(a.cmp(b)),
            (Value::Tuple(x), Value::Tuple(y), ..) => {
                return self.nested(|| self.compare_items(operator, x, y)).map(Some);
            }
            (Value::List(x), Value::List(y), ..) => {
                let compare = || self.compare_items(operator, &x.borrow(), &y.borrow());
                return self.nested(compare).map(Some);
            }
            (Value::Slice(x), Value::Slice(y), ..) => {
                return self
                    .nested(|| self.compare_items(operator, &x[..], &y[..]))
                    .map(Some);
            }
            (Value::Dict(a), Value::Dict(b), ..) if is_equality => self
                .nested(|| self.equal_dicts(a, b))?
                .then_some(Ordering::Equal),
            (Value::Range(a), Value::Range(b), ..) if is_equality => {
                let agree = (0..a.len().min(2)).all(|index| a.at(index) == b.at(index));
                (a.len() == b.len() && agree).then_some(Ordering::Equal)
            }
            (Value::Method(a), Value::Method(b), ..) if is_equality => {
                (a[0].is(&b[0]) && a[1].is(&b[1])).then_some(Ordering::Equal)
            }
            _ if set::is_set_like(a) && set::is_set_like(b) => {
                self.nested(|| set::inclusion(self, a, b))?
            }
            _ => return Ok(None),
        };
        Ok(Some(holds(operator, order).into()))
    }

    fn compare_items(&self, operator: CmpOp, a: &[Value], b: &[Value]) -> Result {
        if operator == CmpOp::Eq && a.len() != b.len() {
            return Ok(false.into());
        }
        match self.find_pair(a.iter().zip(b), false)? {
            Some(_) if operator == CmpOp::Eq => Ok(false.into()),
            Some(index) if index < a.len().min(b.len()) => {
                self.compare(operator, &a[index], &b[index])
            }
            _ => Ok(holds(operator, Some(a.len().cmp(&b.len()))).into()),
        }
    }

    fn equal_dicts(&self, a: &Dict, b: &Dict) -> Result<bool> {
        let mut pairs = Vec::new();
        for (key, value) in a.items() {
            pairs.extend(b.get(self, &key)?.map(|other| (value, other)));
        }
        let has_same_keys = pairs.len() == a.len() && pairs.len() == b.len();
        let pairs = pairs.iter().map(|(a, b)| (a, b));
        Ok(has_same_keys && self.find_pair(pairs, false)?.is_none())
    }

    /// The position of the first pair that is the same, or of the first that is not.
    ///
    /// From the first pair that calls back, the rest of the search is done in Python.
    pub(crate) fn find_pair<'a>(
        &self,
        pairs: impl Iterator<Item = (&'a Value, &'a Value)>,
        is_same: bool,
    ) -> Result<Option<usize>> {
        let mut pairs = pairs.enumerate();
        let calls_back = |it: &Value| self.special(it, "__eq__").is_some();
        while let Some((index, (a, b))) = pairs.next() {
            if !a.is(b) && (calls_back(a) || calls_back(b)) {
                let rest = std::iter::once((a, b)).chain(pairs.map(|(_, pair)| pair));
                let rest = Value::list(rest.map(|(a, b)| Value::tuple([a.clone(), b.clone()])));
                let found = self.call_runtime("find_pair", &[rest, is_same.into()])?;
                return Ok(found.as_int().map(|offset| index + offset as usize));
            }
            if self.same(a, b)? == is_same {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// Python's `item in container`.
    pub(crate) fn contains(&self, container: &Value, item: &Value) -> Result<bool> {
        if let Some(result) =
            self.call_special(container, "__contains__", std::slice::from_ref(item))?
        {
            return self.truth(&result);
        }
        let find = |items: &[Value]| self.find_pair(items.iter().map(|it| (it, item)), true);
        if let Some(found) = container.with_items(find) {
            return Ok(found?.is_some());
        }
        match (container.plain(), item.plain()) {
            (Value::Str(text), _) => Ok(text.contains(item.str()?)),
            (Value::Bytes(bytes), Value::Bytes(part)) => {
                Ok(part.is_empty() || bytes.windows(part.len()).any(|it| it == &part[..]))
            }
            (Value::Dict(it) | Value::Set(it) | Value::FrozenSet(it), _) | (Value::Keys(it), _) => {
                it.contains(self, item)
            }
            (Value::Range(range), &Value::Int(integer)) => {
                let distance = i128::from(integer) - i128::from(range.start);
                let step = i128::from(range.step);
                Ok(distance % step == 0 && (0..range.len().into()).contains(&(distance / step)))
            }
            _ => self.truth(&self.call_runtime("contains", &[container.clone(), item.clone()])?),
        }
    }
}
