//! Comparisons, logic and bit operations. None has a gradient.

use crate::base::real_type;
use crate::graph::Value;
use crate::tensor::Frame;
use crate::{DType, Error, Operand, Operation, Result, Tensor};

/// Defines each function for two operands, and as a method.
macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident: $operands:ident, $formula:expr;)*) => {
        binary_methods!($($(#[$doc])* $name,)*);

        $($(#[$doc])*
        #[track_caller]
        pub fn $name(a: &Operand<'_>, b: &Operand<'_>) -> Result<Tensor> {
            let _op = Operation::enter(stringify!($name));
            let formula: fn(&Value, &Value) -> Value = $formula;
            let (a, b) = $operands(a, b)?;
            Ok(Tensor::from_value(formula(&a, &b)))
        })*
    };
}

functions! {
    /// Where the two are equal.
    eq: promoted, |a, b| a.eq(b);
    /// Where the two differ.
    ne: promoted, |a, b| a.ne(b);
    /// Where the first is less.
    lt: promoted, |a, b| a.lt(b);
    /// Where the first is less or equal.
    le: promoted, |a, b| a.le(b);
    /// Where the first is greater.
    gt: promoted, |a, b| a.gt(b);
    /// Where the first is greater or equal.
    ge: promoted, |a, b| a.ge(b);
    /// Where neither is zero.
    logical_and: truths, |a, b| a.and(b);
    /// Where either is not zero.
    logical_or: truths, |a, b| a.or(b);
    /// Where exactly one is not zero.
    logical_xor: truths, |a, b| a.xor(b);
    /// The bits set in both.
    bitwise_and: bits, |a, b| a.and(b);
    /// The bits set in either.
    bitwise_or: bits, |a, b| a.or(b);
    /// The bits set in exactly one.
    bitwise_xor: bits, |a, b| a.xor(b);
    /// Shifts left. A count outside the type's width gives zero.
    bitwise_left_shift: integers, |a, b| {
        let (count, within) = shift_count(b);
        within.select(&a.shl(count), 0.0)
    };
    /// Shifts right. A count outside the type's width leaves only the sign.
    bitwise_right_shift: integers, |a, b| {
        let (count, within) = shift_count(b);
        within.select(&a.shr(count), -a.lt(0.0).cast(a.dtype))
    };
}

fn promoted(a: &Operand<'_>, b: &Operand<'_>) -> Result<(Value, Value)> {
    let frame = Frame::of(&[a, b])?;
    Ok((frame.rounded(a), frame.rounded(b)))
}

fn truths(a: &Operand<'_>, b: &Operand<'_>) -> Result<(Value, Value)> {
    let mut frame = Frame::of(&[a, b])?;
    frame.dtype = DType::Bool;
    Ok((frame.rounded(a), frame.rounded(b)))
}

fn bits(a: &Operand<'_>, b: &Operand<'_>) -> Result<(Value, Value)> {
    let (a, b) = promoted(a, b)?;
    expect_bits(a.dtype)?;
    Ok((a, b))
}

fn integers(a: &Operand<'_>, b: &Operand<'_>) -> Result<(Value, Value)> {
    match bits(a, b)? {
        (a, _) if a.dtype == DType::Bool => Err(Error::argument("bools cannot be shifted")),
        operands => Ok(operands),
    }
}

fn expect_bits(dtype: DType) -> Result<()> {
    match dtype.is_float() {
        true => Err(Error::argument(format!(
            "expected integers or bools, not {dtype}"
        ))),
        false => Ok(()),
    }
}

/// A count that is safe to shift by, and where it is the one that was asked for.
fn shift_count(count: &Value) -> (Value, Value) {
    let masked = count.and((count.dtype.size() * 8 - 1) as f64);
    let within = masked.eq(count);
    (masked, within)
}

impl Tensor {
    /// Where it is zero.
    #[track_caller]
    pub fn logical_not(&self) -> Result<Self> {
        let _op = Operation::enter("logical_not");
        Ok(Self::from_value(self.value().cast(DType::Bool).not()))
    }

    /// Every bit inverted.
    #[track_caller]
    pub fn bitwise_not(&self) -> Result<Self> {
        let _op = Operation::enter("bitwise_not");
        expect_bits(self.dtype())?;
        Ok(Self::from_value(self.value().not()))
    }

    /// Where it is NaN.
    #[track_caller]
    pub fn isnan(&self) -> Result<Self> {
        let _op = Operation::enter("isnan");
        Ok(Self::from_value(self.value().is_nan()))
    }

    /// Where it is infinite.
    #[track_caller]
    pub fn isinf(&self) -> Result<Self> {
        let _op = Operation::enter("isinf");
        let size = self.value().cast(real_type(self.dtype())).abs();
        Ok(Self::from_value(size.eq(f64::INFINITY)))
    }

    /// Where it is neither infinite nor NaN.
    #[track_caller]
    pub fn isfinite(&self) -> Result<Self> {
        let _op = Operation::enter("isfinite");
        let size = self.value().cast(real_type(self.dtype())).abs();
        Ok(Self::from_value(size.lt(f64::INFINITY)))
    }

    /// Where it equals `other`, or is within `absolute + relative * |other|` of it.
    #[track_caller]
    pub fn isclose(&self, other: &Self, relative: f64, absolute: f64) -> Result<Self> {
        let _op = Operation::enter("isclose");
        other.expect_like(self)?;
        let (a, b) = promoted(&self.into(), &other.into())?;
        let real = real_type(a.dtype).accumulator();
        let (x, y) = (a.cast(real), b.cast(real));
        let allowed = y.abs() * y.number(relative) + y.number(absolute);
        let error = (x - y).abs();
        let near = error.le(allowed).and(error.lt(f64::INFINITY));
        Ok(Self::from_value(a.eq(b).or(near)))
    }
}
