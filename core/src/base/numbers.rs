//! PyTorch's rules for which type a number takes, and which it may be converted to.

use std::cell::Cell;

use super::{Error, Result};
use crate::{DType, Scalar};

thread_local! {
    static DEFAULT_FLOAT: Cell<DType> = const { Cell::new(DType::F32) };
}

/// Chooses the type that integers become in this thread's real functions, and beside a number that
/// is a float. Returns the one before.
pub fn set_default_float(dtype: DType) -> DType {
    DEFAULT_FLOAT.replace(dtype)
}

/// The type of a real function of `dtype`.
pub(crate) fn real_type(dtype: DType) -> DType {
    match dtype.is_float() {
        true => dtype,
        false => DEFAULT_FLOAT.get(),
    }
}

/// Refuses a number that an integer type has no room for. As in PyTorch, uint8 also takes negative
/// ones down to -255.
pub(crate) fn expect_room_in(dtype: DType, number: Scalar) -> Result<()> {
    let (least, greatest) = match dtype {
        DType::U8 => (-255, 255),
        DType::I8 => (i8::MIN.into(), i8::MAX.into()),
        DType::I16 => (i16::MIN.into(), i16::MAX.into()),
        DType::I32 => (i32::MIN.into(), i32::MAX.into()),
        DType::I64 => (i64::MIN, i64::MAX),
        _ => return Ok(()),
    };
    match (least as f64..=greatest as f64).contains(&number.to_f64()) {
        true => Ok(()),
        false => Err(overflow(dtype, number)),
    }
}

pub(crate) fn overflow(dtype: DType, number: Scalar) -> Error {
    let number = number.to_f64();
    Error::argument(format!(
        "{number} cannot be converted to {dtype} without overflow"
    ))
}
