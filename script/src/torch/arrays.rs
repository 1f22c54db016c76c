//! What numpy arrays are made of, and the files that hold them.

use lockstep_core::{DType, Device, Tensor};
use lockstep_formats::Format;

use super::argument::arguments;
use super::call::bindings;
use super::output::Later;
use super::tensor::{TensorObject, instance};
use crate::native::{NativeClass, property};
use crate::object::{Exception, Result, Value};
use crate::vm::Vm;

/// What an `ndarray` holds. It is a tensor like any other, so that the two can share memory; but
/// its elements stay on the host until a tensor operation needs them.
#[derive(Clone)]
pub(super) struct Array(Tensor);

impl Array {
    pub fn tensor(&self) -> Tensor {
        self.0.detach()
    }

    fn of(value: &Value) -> Result<&Self> {
        value.payload().ok_or_else(|| value.expected("np.ndarray"))
    }
}

arguments! {
    Array => |_, value| Array::of(value).cloned();
}

/// The base of `numpy.ndarray`.
pub(super) static ARRAY: NativeClass = NativeClass::new("torch._C", "Array")
    .methods(&[METHODS])
    .properties(&[property("_tensor", |vm, this| {
        Ok(TensorObject::wrap(vm, Array::of(this)?.tensor(), false))
    })]);

bindings! {
    static METHODS;
    __new__(cls: Value, tensor: Tensor) => instance(&cls, Array(tensor.detach()));
}

bindings! {
    static FUNCTIONS;
    from_numpy(ndarray: Array) => ndarray.tensor();
}

bindings! {
    static INTERNAL;
    convert_on_cpu(tensor: Tensor, dtype: DType) => Later(async move {
        let converted = tensor.to_device(&Device::cpu()).await?.to_dtype(dtype)?.copy()?;
        converted.to_device(tensor.device()).await
    });
    read_tensors(vm: Vm, path: String) => read_tensors(&vm, &path);
}

/// The file's format by name, and each of its tensors with its name.
fn read_tensors(vm: &Vm, path: &str) -> Result<(String, Vec<(String, Tensor)>)> {
    let bytes = vm.host.read(path);
    let bytes = bytes.map_err(|error| Exception::os_error(&error, path))?;
    let contents = lockstep_formats::from_bytes(&bytes)
        .map_err(|error| Exception::value_error(format!("{path}: {error}")))?;
    let format = match contents.format {
        Format::Safetensors => "safetensors",
        Format::Npy => "npy",
        Format::Npz => "npz",
        _ => "other",
    };
    let tensors = contents.entries.into_iter().map(|entry| {
        Ok((
            entry.name,
            Tensor::from_data(entry.data, entry.shape, &vm.device)?,
        ))
    });
    Ok((format.into(), tensors.collect::<Result<_>>()?))
}
