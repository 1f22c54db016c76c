//! Arithmetic on `int` and `float`.

use ruff_python_ast::Operator;

use crate::builtins::exceptions::{OVERFLOW_ERROR, ZERO_DIVISION_ERROR};
use crate::object::{Exception, Result, Value};

/// The result for two numbers, or `None` if they are not numbers or the operation would raise.
#[inline(always)]
pub(crate) fn fast_arithmetic(operator: Operator, a: &Value, b: &Value) -> Option<Value> {
    match (a, b) {
        (&Value::Int(a), &Value::Int(b)) => on_integers(operator, a, b),
        (&Value::Float(a), &Value::Float(b)) => on_floats(operator, a, b).map(Value::Float),
        (&Value::Int(a), &Value::Float(b)) => on_floats(operator, a as f64, b).map(Value::Float),
        (&Value::Float(a), &Value::Int(b)) => on_floats(operator, a, b as f64).map(Value::Float),
        _ => None,
    }
}

/// The result for two numbers, or `None` if the operator does not apply to these operands.
pub(super) fn arithmetic(operator: Operator, a: &Value, b: &Value) -> Result<Option<Value>> {
    use Operator::{BitAnd, BitOr, BitXor, Div, FloorDiv, LShift, MatMult, Mod, Pow, RShift};
    let number = |it: &Value| {
        it.as_int()
            .map(Value::Int)
            .or(it.as_float().map(Value::Float))
    };
    let (Some(x), Some(y)) = (number(a), number(b)) else {
        return Ok(None);
    };
    let is_logical = matches!(operator, BitAnd | BitOr | BitXor);
    match (fast_arithmetic(operator, &x, &y), a, b) {
        (Some(Value::Int(bits)), Value::Bool(_), Value::Bool(_)) if is_logical => {
            return Ok(Some(Value::Bool(bits != 0)));
        }
        (Some(result), ..) => return Ok(Some(result)),
        (None, ..) => {}
    }
    let are_integers = matches!((&x, &y), (Value::Int(_), Value::Int(_)));
    let (x, y) = (x.as_float().unwrap_or(0.0), y.as_float().unwrap_or(0.0));
    let by_zero = |message| Exception::new(&ZERO_DIVISION_ERROR, message);
    Err(match (operator, are_integers) {
        (MatMult, _) | (BitAnd | BitOr | BitXor | LShift | RShift, false) => return Ok(None),
        (LShift | RShift, _) if y < 0.0 => Exception::value_error("negative shift count"),
        (Div, true) => by_zero("division by zero"),
        (Div, false) => by_zero("float division by zero"),
        (FloorDiv, true) if y == 0.0 => by_zero("integer division or modulo by zero"),
        (FloorDiv, false) => by_zero("float floor division by zero"),
        (Mod, true) => by_zero("integer modulo by zero"),
        (Mod, false) => by_zero("float modulo"),
        (Pow, _) if x == 0.0 => by_zero("0.0 cannot be raised to a negative power"),
        (Pow, _) if x < 0.0 && y.fract() != 0.0 => {
            Exception::value_error("a fractional power of a negative number would be complex")
        }
        (_, true) => Exception::overflow(),
        (_, false) => Exception::new(&OVERFLOW_ERROR, "Numerical result out of range"),
    })
}

#[inline(always)]
fn on_integers(operator: Operator, a: i64, b: i64) -> Option<Value> {
    let rounds_down = |remainder: i64| remainder != 0 && (remainder < 0) != (b < 0);
    Some(Value::Int(match operator {
        Operator::Add => a.checked_add(b)?,
        Operator::Sub => a.checked_sub(b)?,
        Operator::Mult => a.checked_mul(b)?,
        Operator::FloorDiv => a.checked_div(b)? - i64::from(rounds_down(a % b)),
        Operator::Mod if b == 0 => return None,
        Operator::Mod => match a.wrapping_rem(b) {
            remainder if rounds_down(remainder) => remainder + b,
            remainder => remainder,
        },
        Operator::Pow if b >= 0 => {
            // Past 64, only the exponent's parity matters to a base that does not overflow.
            a.checked_pow(b.min(64 + b % 2) as u32)?
        }
        Operator::Div if b != 0 && (a.unsigned_abs() | b.unsigned_abs()) >> 53 != 0 => {
            return Some(Value::Float(divide_large(a, b)));
        }
        Operator::Div | Operator::Pow => {
            return on_floats(operator, a as f64, b as f64).map(Value::Float);
        }
        Operator::LShift | Operator::RShift if b < 0 => return None,
        Operator::LShift => i64::try_from(i128::from(a) << b.min(64)).ok()?,
        Operator::RShift => a >> b.min(63),
        Operator::BitAnd => a & b,
        Operator::BitOr => a | b,
        Operator::BitXor => a ^ b,
        Operator::MatMult => return None,
    }))
}

#[inline(always)]
fn on_floats(operator: Operator, a: f64, b: f64) -> Option<f64> {
    Some(match operator {
        Operator::Add => a + b,
        Operator::Sub => a - b,
        Operator::Mult => a * b,
        Operator::Div if b != 0.0 => a / b,
        Operator::FloorDiv if b != 0.0 => divide_with_remainder(a, b).0,
        Operator::Mod if b != 0.0 => divide_with_remainder(a, b).1,
        Operator::Pow => {
            let power = a.powf(b);
            (power.is_finite() || !a.is_finite() || !b.is_finite()).then_some(power)?
        }
        _ => return None,
    })
}

/// The nearest float to the quotient, which converting the operands first would round twice.
#[cold]
fn divide_large(a: i64, b: i64) -> f64 {
    let shift = 64 + a.unsigned_abs().leading_zeros().min(63);
    let (dividend, divisor) = (
        u128::from(a.unsigned_abs()) << shift,
        u128::from(b.unsigned_abs()),
    );
    // It has 64 bits or more, so the last can stand for all that was cut off.
    let quotient = (dividend / divisor) | u128::from(dividend % divisor != 0);
    let magnitude = libm::ldexp(quotient as f64, -shift.cast_signed());
    if (a < 0) == (b < 0) {
        magnitude
    } else {
        -magnitude
    }
}

/// The remainder has the divisor's sign.
fn divide_with_remainder(a: f64, b: f64) -> (f64, f64) {
    let remainder = a % b;
    let quotient = ((a - remainder) / b).round();
    if remainder != 0.0 && (remainder < 0.0) != (b < 0.0) {
        return (quotient - 1.0, remainder + b);
    }
    (quotient.copysign(a / b), remainder.copysign(b))
}

/// Truncates towards zero.
pub fn float_to_int(float: f64) -> Result<i64> {
    const LIMIT: f64 = -(i64::MIN as f64);
    if float.is_nan() {
        return Err(Exception::value_error(
            "cannot convert float NaN to integer",
        ));
    }
    if float.is_infinite() {
        let message = "cannot convert float infinity to integer";
        return Err(Exception::new(&OVERFLOW_ERROR, message));
    }
    let fits = (-LIMIT..LIMIT).contains(&float);
    fits.then_some(float as i64).ok_or_else(Exception::overflow)
}
