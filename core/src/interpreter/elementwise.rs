//! Primitives that work element by element.

use bytemuck::Pod;

use super::Array;
use super::number::{Number, by_number, by_size};
use super::reader::{Reader, blocks};
use crate::base::allocate;
use crate::{DType, Result};
use lockstep_compiler::graph::{Binary, Unary};

/// Appends the results for one block of each operand.
type UnaryLoop<T> = fn(&mut Vec<T>, &[T]);
type BinaryLoop<T, U> = fn(&mut Vec<U>, &[T], &[T]);

macro_rules! each {
    ($function:expr) => {
        |results, block| results.extend(block.iter().copied().map($function))
    };
}

macro_rules! pairs {
    ($function:expr) => {
        |results, a, b| {
            let function: fn(Self, Self) -> _ = $function;
            results.extend(a.iter().zip(b).map(|(&a, &b)| function(a, b)))
        }
    };
}

/// The loop for each operation on one working type, where the primitive allows the pairing.
trait Loops: Number {
    fn unary(op: Unary) -> UnaryLoop<Self>;
    fn arithmetic(op: Binary) -> BinaryLoop<Self, Self>;

    fn comparison(op: Binary) -> BinaryLoop<Self, u8> {
        match op {
            Binary::Eq => pairs!(|a, b| u8::from(a == b)),
            Binary::Ne => pairs!(|a, b| u8::from(a != b)),
            Binary::Lt => pairs!(|a, b| u8::from(a < b)),
            Binary::Le => pairs!(|a, b| u8::from(a <= b)),
            _ => unreachable!("{op:?} is not a comparison"),
        }
    }
}

macro_rules! float_loops {
    ($type:ty, $erf:path) => {
        impl Loops for $type {
            fn unary(op: Unary) -> UnaryLoop<Self> {
                match op {
                    Unary::Neg => each!(|x| -x),
                    Unary::Abs => each!(Self::abs),
                    Unary::Exp => each!(Self::exp),
                    Unary::Expm1 => each!(Self::exp_m1),
                    Unary::Log => each!(Self::ln),
                    Unary::Log1p => each!(Self::ln_1p),
                    Unary::Log2 => each!(Self::log2),
                    Unary::Log10 => each!(|x| f64::from(x).log10() as Self),
                    Unary::Sqrt => each!(Self::sqrt),
                    Unary::Sin => each!(Self::sin),
                    Unary::Cos => each!(Self::cos),
                    Unary::Tanh => each!(Self::tanh),
                    Unary::Erf => each!($erf),
                    Unary::Floor => each!(Self::floor),
                    Unary::Ceil => each!(Self::ceil),
                    Unary::Trunc => each!(Self::trunc),
                    Unary::Round => each!(Self::round_ties_even),
                    Unary::Not => unreachable!("Not takes no floats"),
                }
            }

            fn arithmetic(op: Binary) -> BinaryLoop<Self, Self> {
                match op {
                    Binary::Add => pairs!(|a, b| a + b),
                    Binary::Sub => pairs!(|a, b| a - b),
                    Binary::Mul => pairs!(|a, b| a * b),
                    Binary::Div => pairs!(|a, b| a / b),
                    Binary::Rem => pairs!(|a, b| a % b),
                    Binary::Pow => pairs!(Self::powf),
                    Binary::Max => pairs!(Self::greatest),
                    Binary::Min => pairs!(Self::least),
                    _ => unreachable!("{op:?} takes no floats"),
                }
            }
        }
    };
}
float_loops!(f32, libm::erff);
float_loops!(f64, libm::erf);

macro_rules! integer_loops {
    ($($type:ty),*) => {
        $(impl Loops for $type {
            fn unary(op: Unary) -> UnaryLoop<Self> {
                match op {
                    Unary::Neg => each!(Self::wrapping_neg),
                    Unary::Abs => each!(|x| x.abs_diff(0) as Self),
                    Unary::Not => each!(|x| !x),
                    _ => unreachable!("{op:?} takes no integers"),
                }
            }

            fn arithmetic(op: Binary) -> BinaryLoop<Self, Self> {
                match op {
                    Binary::Add => pairs!(Self::wrapping_add),
                    Binary::Sub => pairs!(Self::wrapping_sub),
                    Binary::Mul => pairs!(Self::wrapping_mul),
                    Binary::Div => pairs!(Self::wrapping_div),
                    Binary::Rem => pairs!(Self::wrapping_rem),
                    Binary::Max => pairs!(Self::max),
                    Binary::Min => pairs!(Self::min),
                    Binary::And => pairs!(|a, b| a & b),
                    Binary::Or => pairs!(|a, b| a | b),
                    Binary::Xor => pairs!(|a, b| a ^ b),
                    Binary::Shl => pairs!(|a, b| a.wrapping_shl(b as u32)),
                    Binary::Shr => pairs!(|a, b| a.wrapping_shr(b as u32)),
                    _ => unreachable!("{op:?} takes no integers"),
                }
            }
        })*
    };
}
integer_loops!(u8, i32, i64);

pub(super) fn unary(op: Unary, x: Array) -> Result<Array> {
    let (dtype, shape) = (x.dtype, x.shape.clone());
    let x = x.distinct().widened()?;
    let result = match (op, dtype) {
        (Unary::Not, DType::Bool) => x.map::<u8, u8>(dtype, each!(|x| x ^ 1))?,
        _ => by_number!(x.dtype, T => x.map(x.dtype, T::unary(op))?),
    };
    Ok(result.cast(dtype)?.broadcast(&shape))
}

pub(super) fn binary(op: Binary, a: Array, b: Array) -> Result<Array> {
    let dtype = a.dtype;
    let (a, b) = (a.widened()?, b.widened()?);
    if op.compares() {
        return by_number!(a.dtype, T => zip(&a, &b, DType::Bool, T::comparison(op)));
    }
    by_number!(a.dtype, T => zip(&a, &b, a.dtype, T::arithmetic(op))?).cast(dtype)
}

fn zip<T: Pod, U: Number>(
    a: &Array,
    b: &Array,
    dtype: DType,
    append: BinaryLoop<T, U>,
) -> Result<Array> {
    let len = a.shape.numel();
    let mut results = allocate(len)?;
    let (mut left, mut right) = (Reader::new(a), Reader::new(b));
    for count in blocks(len) {
        append(&mut results, left.next(count), right.next(count));
    }
    Ok(Array::from_words(dtype, results, &a.shape))
}

pub(super) fn select(condition: &Array, a: Array, b: Array) -> Result<Array> {
    let (a, b) = (a.rounded()?, b.rounded()?);
    by_size!(a.dtype, Word => select_words::<Word>(condition, &a, &b))
}

fn select_words<T: Pod + Send + Sync>(condition: &Array, a: &Array, b: &Array) -> Result<Array> {
    let len = a.shape.numel();
    let mut results = allocate(len)?;
    let mut holds = Reader::<u8>::new(condition);
    let (mut left, mut right) = (Reader::<T>::new(a), Reader::<T>::new(b));
    for count in blocks(len) {
        let choices = left.next(count).iter().zip(right.next(count));
        let chosen = (holds.next(count).iter().zip(choices))
            .map(|(&holds, (&a, &b))| std::hint::select_unpredictable(holds != 0, a, b));
        results.extend(chosen);
    }
    Ok(Array::from_words(a.dtype, results, &a.shape))
}
