//! `numpy._C`: tensors on the CPU interpreter, where numpy's operations run.

mod draws;
mod pcg;
mod random_state;
mod seed_sequence;
mod ziggurat;
mod ziggurat_widths;

use lockstep_core::{DType, Device, HostData, Scalar, Shape, Tensor, binding};
pub(super) use pcg::PCG;
pub(super) use random_state::TWISTER;

use crate::builtins::as_bytes;
use crate::object::{Exception, Result, Value};
use crate::torch::call::bindings;
use crate::torch::data::read;
use crate::torch::output::{Later, from_number};

bindings! {
    static FUNCTIONS;
    // The elements as they are now, computed and in a storage of their own.
    settled(tensor: Tensor) => Later(async move {
        Tensor::from_data(tensor.to_data().await?, tensor.shape(), &Device::cpu())
    });
    moved(tensor: Tensor, beside: Option<Tensor>) =>
        Later(tensor.to_device(&beside.map_or_else(Device::cpu, |it| it.device().clone())));
    // Writes stay pending, since each batch of them copies the array once.
    keep_pace() => Later(async { Device::cpu().keep_pace().await });
    full(shape: Shape, number: Scalar, dtype: DType) =>
        Tensor::full(shape, number, dtype, &Device::cpu());
    count(end: i64) => Tensor::arange(0, end, 1, DType::I64, &Device::cpu());
    cast(number: Scalar, dtype: DType) => from_number(number.cast(dtype));
    fresh_seed() => binding::fresh_seed().map(u64::cast_signed);
    expand_seed(entropy: Vec<i64>, count: usize) => {
        let mut words = seed_sequence::expand(&draws::words(&entropy)?);
        draws::numbers(count, |_| words.next().map(i64::from))
    };
    from_bytes(buffer: Value, dtype: DType, offset: usize, count: usize) =>
        from_bytes(as_bytes(&buffer)?, dtype, offset, count);
    to_bytes(tensor: Tensor) => read(&tensor, |data, _| Ok(Value::bytes(data.bytes())));
}

fn from_bytes(bytes: &[u8], dtype: DType, offset: usize, count: usize) -> Result<Tensor> {
    let len = count.saturating_mul(dtype.size());
    let Some(part) = bytes.get(offset..offset.saturating_add(len)) else {
        let problem = "buffer is smaller than requested size";
        return Err(Exception::value_error(problem));
    };
    let data = HostData::fill_with(dtype, count, |bytes| {
        bytes.copy_from_slice(part);
        Ok::<_, Exception>(())
    });
    Ok(Tensor::from_data(data?, [count], &Device::cpu())?)
}
