//! How the results of core's functions become Python objects.

use lockstep_core::{DType, Operation, Scalar, Shape, Tensor, binding};
use lockstep_python::{Exception, NativeClass, Result, Value};

use super::call::Call;
use super::tensor::TensorObject;
use super::types;

/// What a line in a table of bindings may evaluate to.
pub(crate) trait Output {
    fn into_value(self, call: &Call) -> Result;
}

macro_rules! plain_outputs {
    ($($type:ty),*) => {$(
        impl Output for $type {
            fn into_value(self, _: &Call) -> Result {
                Ok(self.into())
            }
        }
    )*};
}
plain_outputs!(Value, (), bool, i64, f64, usize, String);

impl Output for Tensor {
    /// A function that returns its first argument returns the very same object.
    fn into_value(self, call: &Call) -> Result {
        if let Some(first) = call.first()
            && let Some(object) = first.payload::<TensorObject>()
            && object.holds(&self, call.on_cuda)
        {
            return Ok(first.clone());
        }
        let result = call.layout.apply(self, call)?;
        Ok(TensorObject::wrap(call.vm, result, call.on_cuda))
    }
}

impl Output for &Tensor {
    fn into_value(self, call: &Call) -> Result {
        self.clone().into_value(call)
    }
}

impl Output for DType {
    fn into_value(self, call: &Call) -> Result {
        Ok(types::dtype(call.vm, self))
    }
}

impl Output for &Shape {
    fn into_value(self, call: &Call) -> Result {
        Ok(types::size(call.vm, self))
    }
}

/// A tuple.
impl<T: Output> Output for Vec<T> {
    fn into_value(self, call: &Call) -> Result {
        let items = self.into_iter().map(|item| item.into_value(call));
        Ok(Value::tuple(items.collect::<Result<Vec<_>>>()?))
    }
}

impl<A: Output, B: Output> Output for (A, B) {
    fn into_value(self, call: &Call) -> Result {
        Ok(Value::tuple([
            self.0.into_value(call)?,
            self.1.into_value(call)?,
        ]))
    }
}

impl<T: Output> Output for Option<T> {
    fn into_value(self, call: &Call) -> Result {
        self.map_or(Ok(Value::None), |output| output.into_value(call))
    }
}

impl<T: Output, E: Into<Exception>> Output for std::result::Result<T, E> {
    fn into_value(self, call: &Call) -> Result {
        self.map_err(Into::into)?.into_value(call)
    }
}

/// The result of a function whose overloads return different things.
pub(super) enum Extreme {
    Values(Tensor),
    /// Values and their indices, as an instance of one of `torch.return_types`.
    Pair(&'static NativeClass, (Tensor, Tensor)),
}

impl Output for Extreme {
    fn into_value(self, call: &Call) -> Result {
        match self {
            Self::Values(values) => values.into_value(call),
            Self::Pair(class, pair) => {
                let pair = pair.into_value(call)?;
                Ok(Value::derived(call.vm.class(class), pair))
            }
        }
    }
}

/// One of two kinds of result.
pub(super) enum Either<L, R> {
    Left(L),
    Right(R),
}

impl<L: Output, R: Output> Output for Either<L, R> {
    fn into_value(self, call: &Call) -> Result {
        match self {
            Self::Left(output) => output.into_value(call),
            Self::Right(output) => output.into_value(call),
        }
    }
}

/// Puts a `result`, or each of several, into the tensors that came as `out=`, and returns those.
pub(crate) fn deliver(result: &Value, out: &Value) -> Result {
    let listed = |value: &Value| {
        value
            .with_items(<[Value]>::to_vec)
            .unwrap_or(vec![value.clone()])
    };
    let (results, targets) = (listed(result), listed(out));
    if results.len() != targets.len() {
        return Err(out.expected(&format!("{} tensors as 'out'", results.len())));
    }
    let _op = Operation::enter("out");
    for (result, target) in results.iter().zip(&targets) {
        let (result, target) = (
            TensorObject::of(result)?.tensor(),
            TensorObject::of(target)?,
        );
        if result.requires_grad() {
            let problem = "functions with out= do not support automatic differentiation";
            return Err(Exception::runtime_error(problem));
        }
        let mut tensor = target.tensor();
        if tensor.shape() != result.shape() {
            tensor = Tensor::zeros(result.shape(), tensor.dtype(), tensor.device())?;
        }
        binding::assign(&tensor, &result)?;
        target.replace(tensor);
    }
    Ok(out.clone())
}

/// A result for which the evaluator has to wait.
pub(crate) struct Later<F>(pub F);

impl<T: Output, F: Future<Output = T> + 'static> Output for Later<F> {
    fn into_value(self, call: &Call) -> Result {
        if call.out.is_some() {
            return Err(call.unsupported("out"));
        }
        let (vm, on_cuda) = (call.vm.clone(), call.on_cuda);
        call.vm.wait(async move {
            let output = self.0.await;
            let mut call = Call::new(&vm, lockstep_python::Args::new(&[], &[]));
            call.on_cuda = on_cuda;
            output.into_value(&call)
        })
    }
}

pub(crate) fn from_number(number: Scalar) -> Value {
    match number {
        Scalar::Bool(truth) => truth.into(),
        Scalar::Int(integer) => integer.into(),
        Scalar::Float(float) => float.into(),
    }
}
