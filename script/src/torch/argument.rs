//! How Python objects become the arguments of core's functions.

use std::ops::Deref;

use lockstep_core::{Axes, DType, Operand, Scalar, Shape, Tensor};
use lockstep_python::{BOOL, Exception, FLOAT, INT, Result, Value, Vm};
use smallvec::SmallVec;

use super::call::Call;
use super::tensor::TensorObject;

/// The type of a parameter in a table of bindings.
pub(crate) trait Argument: Sized {
    fn convert(call: &mut Call, value: &Value) -> Result<Self>;

    /// Takes the parameter `name` from the call. Python's `None` counts as absent.
    fn read(call: &mut Call, name: &str) -> Result<Option<Self>> {
        let value = call.next(name).and_then(Value::given);
        value.map(|value| Self::convert(call, value)).transpose()
    }
}

/// Implements [`Argument`] for types that one expression reads.
macro_rules! arguments {
    ($($type:ty => |$call:pat_param, $value:ident| $convert:expr;)*) => {$(
        impl $crate::torch::argument::Argument for $type {
            fn convert($call: &mut $crate::torch::call::Call, $value: &Value) -> Result<Self> {
                $convert
            }
        }
    )*};
}

/// Implements [`Argument`] for types that stand for several parameters, or for none.
macro_rules! parameter_groups {
    ($($type:ty => |$call:ident| $read:expr;)*) => {$(
        impl $crate::torch::argument::Argument for $type {
            fn convert(_: &mut $crate::torch::call::Call, value: &Value) -> Result<Self> {
                Err(value.expected("separate arguments"))
            }

            fn read($call: &mut $crate::torch::call::Call, _: &str) -> Result<Option<Self>> {
                Ok(Some($read))
            }
        }
    )*};
}
pub(crate) use {arguments, parameter_groups};

arguments! {
    String => |_, value| value.str().map(str::to_owned);
    bool => |_, value| value.as_int().map(|flag| flag != 0).ok_or_else(|| value.expected("bool"));
    f64 => |call, value| call.vm.float(value);
    i64 => |call, value| call.vm.int(value);
    isize => |call, value| call.vm.int(value)?.try_into().map_err(|_| Exception::overflow());
    usize => |call, value| size(call.vm.int(value)?);
    DType => |_, value| dtype(value).ok_or_else(|| value.expected("torch.dtype"));
    Shape => |call, value| Ok(Few::<usize>::convert(call, value)?[..].into());
    Axes => |call, value| Ok(Few::<isize>::convert(call, value)?[..].into());
    Tensor => |call, value| {
        let object = TensorObject::of(value)?;
        call.on_cuda |= object.on_cuda();
        Ok(object.tensor())
    };
    Operand<'static> => |call, value| match number(value) {
        Some(number) => Ok(number.into()),
        None => match super::arrays::Array::find(value)? {
            Some(array) => Ok(array.tensor().into()),
            None => Tensor::convert(call, value).map(Operand::from),
        },
    };
    Scalar => |call, value| match value.payload::<TensorObject>() {
        Some(object) if !object.tensor().dtype().is_float() => call.vm.int(value).map(Scalar::Int),
        _ => number(value).map_or_else(|| call.vm.float(value).map(Scalar::Float), Ok),
    };
}

/// A tensor or a number.
pub(super) type Other = Operand<'static>;

pub(super) fn number(value: &Value) -> Option<Scalar> {
    match *value.plain() {
        Value::Bool(truth) => Some(Scalar::Bool(truth)),
        Value::Int(integer) => Some(Scalar::Int(integer)),
        Value::Float(float) => Some(Scalar::Float(float)),
        _ => None,
    }
}

/// A `torch.dtype`, or one of Python's classes of numbers, which stands for its widest.
pub(super) fn dtype(value: &Value) -> Option<DType> {
    match value {
        Value::Class(class) if class.is(&BOOL) => Some(DType::Bool),
        Value::Class(class) if class.is(&INT) => Some(DType::I64),
        Value::Class(class) if class.is(&FLOAT) => Some(DType::F64),
        _ => value.payload().copied(),
    }
}

fn size(integer: i64) -> Result<usize> {
    let problem = || format!("expected a size or a count, not {integer}");
    usize::try_from(integer).map_err(|_| Exception::runtime_error(problem()))
}

impl Argument for Value {
    fn convert(_: &mut Call, value: &Value) -> Result<Self> {
        Ok(value.clone())
    }

    fn read(call: &mut Call, name: &str) -> Result<Option<Self>> {
        Ok(call.next(name).cloned())
    }
}

impl<T: Argument> Argument for Option<T> {
    fn convert(call: &mut Call, value: &Value) -> Result<Self> {
        let given = value.given();
        given.map(|value| T::convert(call, value)).transpose()
    }

    fn read(call: &mut Call, name: &str) -> Result<Option<Self>> {
        T::read(call, name).map(Some)
    }
}

/// The items of a list or a tuple.
impl<T: Argument> Argument for Vec<T> {
    fn convert(call: &mut Call, value: &Value) -> Result<Self> {
        let items = value.with_items(|items| items.iter().map(|it| T::convert(call, it)).collect());
        items.unwrap_or_else(|| Err(value.expected("a list or a tuple")))
    }
}

/// A list, a tuple or a single item.
pub(super) struct Few<T>(pub SmallVec<[T; 4]>);

impl<T: Argument> Few<T> {
    pub fn one(item: T) -> Self {
        Self([item].into_iter().collect())
    }

    fn of(call: &mut Call, items: &[Value]) -> Result<Self> {
        let items = items.iter().map(|item| T::convert(call, item));
        items.collect::<Result<_>>().map(Self)
    }
}

impl<T: Argument> Argument for Few<T> {
    fn convert(call: &mut Call, value: &Value) -> Result<Self> {
        let items = value.with_items(|items| Self::of(call, items));
        items.unwrap_or_else(|| T::convert(call, value).map(Self::one))
    }
}

impl<T> Deref for Few<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

/// Items that may come spread over the remaining positional arguments, as in `view(2, 3)`.
pub(super) struct Spread<T>(Few<T>);

impl<T: Argument> Argument for Spread<T> {
    fn convert(call: &mut Call, value: &Value) -> Result<Self> {
        Few::convert(call, value).map(Self)
    }

    fn read(call: &mut Call, name: &str) -> Result<Option<Self>> {
        match call.take_rest() {
            [] => call.keyword_argument(name),
            [single] => Self::convert(call, single).map(Some),
            several => Ok(Some(Self(Few::of(call, several)?))),
        }
    }
}

impl<T> Deref for Spread<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

/// A parameter that only a keyword can give.
pub(super) struct Keyword<T>(pub Option<T>);

impl<T: Argument> Argument for Keyword<T> {
    fn convert(call: &mut Call, value: &Value) -> Result<Self> {
        Option::convert(call, value).map(Self)
    }

    fn read(call: &mut Call, name: &str) -> Result<Option<Self>> {
        Ok(Some(Self(call.keyword_argument(name)?)))
    }
}

/// A parameter that must stay `None` or `False`.
pub(super) struct Unsupported;

impl Argument for Unsupported {
    fn convert(_: &mut Call, value: &Value) -> Result<Self> {
        Err(value.expected("None"))
    }

    fn read(call: &mut Call, name: &str) -> Result<Option<Self>> {
        match call.next(name) {
            None | Some(Value::None | Value::Bool(false)) => Ok(Some(Self)),
            Some(_) => Err(call.unsupported(name)),
        }
    }
}

pub(super) fn invalid(name: &str, given: &str, choices: &str) -> Exception {
    Exception::value_error(format!("{name} must be {choices}, not '{given}'"))
}

/// The pair of parameters `dim` and `keepdim`.
pub(super) struct Over {
    pub dim: Option<Few<isize>>,
    pub keep: bool,
}

impl Over {
    pub fn axes(&self) -> Axes {
        let axes = self.dim.as_deref().unwrap_or_default();
        match self.keep {
            true => Axes::keep(axes),
            false => axes.into(),
        }
    }
}

parameter_groups! {
    Vm => |call| call.vm.clone();
    Over => |call| Self {
        dim: call.argument("dim")?,
        keep: call.argument("keepdim")?.unwrap_or(false),
    };
}
