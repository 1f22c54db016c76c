//! Two's-complement arithmetic on pairs of words.

use super::{constant, pair};
use crate::ir::passes::rewrite::{SIGN, real, word};
use crate::ir::{Binary, Builder, Expr, Number, Unary};

pub(super) fn words(x: &Expr) -> (Expr, Expr) {
    (x.lane(0), x.lane(1))
}

pub(super) fn is_negative(x: &Expr) -> Expr {
    x.lane(1).ge(SIGN)
}

pub(super) fn binary(b: &mut Builder, op: Binary, x: &Expr, y: &Expr) -> Expr {
    let arguments = [("a", x), ("b", y)];
    let name = format!("{op:?}_i64").to_lowercase();
    match op {
        Binary::Add => add(b, x, y),
        Binary::Sub => subtract(b, x, y),
        Binary::Mul => multiply(b, x, y),
        Binary::Div => divide(b, x, y),
        Binary::Rem => b.call(&name, arguments, |b, [x, y]| {
            let quotient = divide(b, &x, &y);
            let whole = multiply(b, &quotient, &y);
            subtract(b, &x, &whole)
        }),
        Binary::Shl => shift_left(b, x, &y.lane(0)),
        Binary::Shr => shift_right(b, x, &y.lane(0), Number::I32),
        Binary::Lt => less(b, x, y, Number::I32),
        Binary::Le => less(b, y, x, Number::I32).unary(Unary::Not),
        Binary::Eq => equal(b, x, y),
        Binary::Ne => equal(b, x, y).unary(Unary::Not),
        Binary::Max => b.call(&name, arguments, |b, [x, y]| {
            less(b, &x, &y, Number::I32).select(&y, x)
        }),
        Binary::Min => b.call(&name, arguments, |b, [x, y]| {
            less(b, &x, &y, Number::I32).select(&x, y)
        }),
        Binary::And | Binary::Or | Binary::Xor | Binary::Pow => {
            b.call(&name, arguments, |_, [x, y]| {
                let [low, high] = [0, 1].map(|lane| x.lane(lane).binary(op, y.lane(lane)));
                pair(low, high)
            })
        }
    }
}

fn equal(b: &mut Builder, x: &Expr, y: &Expr) -> Expr {
    b.call("equal_i64", [("a", x), ("b", y)], |_, [x, y]| {
        x.lane(0).equals(y.lane(0)) & x.lane(1).equals(y.lane(1))
    })
}

/// `high` is the type of the high word, which decides whether the numbers have signs.
fn less(b: &mut Builder, x: &Expr, y: &Expr, high: Number) -> Expr {
    let name = match high {
        Number::I32 => "less_i64",
        _ => "less_u64",
    };
    b.call(name, [("a", x), ("b", y)], |_, [x, y]| {
        let by_high = x.lane(1).bitcast(high).lt(y.lane(1).bitcast(high));
        let tied = x.lane(1).equals(y.lane(1));
        tied.select(&x.lane(0).lt(y.lane(0)), by_high)
    })
}

pub(in crate::ir::passes) fn add(b: &mut Builder, x: &Expr, y: &Expr) -> Expr {
    b.call("add_i64", [("a", x), ("b", y)], |b, [x, y]| {
        let low = b.define("low", x.lane(0) + y.lane(0));
        let carry = low.lt(x.lane(0)).cast(Number::U32);
        pair(low, x.lane(1) + y.lane(1) + carry)
    })
}

fn subtract(b: &mut Builder, x: &Expr, y: &Expr) -> Expr {
    b.call("subtract_i64", [("a", x), ("b", y)], |_, [x, y]| {
        let borrow = x.lane(0).lt(y.lane(0)).cast(Number::U32);
        pair(x.lane(0) - y.lane(0), x.lane(1) - y.lane(1) - borrow)
    })
}

pub(in crate::ir::passes) fn negate(b: &mut Builder, x: &Expr) -> Expr {
    subtract(b, &constant(0), x)
}

/// The least number stays as it is, which read without a sign is its absolute value.
pub(super) fn abs(b: &mut Builder, x: &Expr) -> Expr {
    b.call("abs_i64", [("a", x)], |b, [x]| {
        is_negative(&x).select(&negate(b, &x), &x)
    })
}

/// The whole product of two words.
pub(in crate::ir::passes) fn widening_multiply(b: &mut Builder, x: &Expr, y: &Expr) -> Expr {
    b.call("widening_multiply", [("a", x), ("b", y)], |b, [x, y]| {
        let (x_low, x_high) = (&x & 0xffff, &x >> 16);
        let (y_low, y_high) = (&y & 0xffff, &y >> 16);
        // A product of two halves has room for one more half to be added.
        let first = b.define("first", &x_high * &y_low + ((&x_low * &y_low) >> 16));
        let second = b.define("second", x_low * &y_high + (&first & 0xffff));
        pair(x * y, x_high * y_high + (first >> 16) + (second >> 16))
    })
}

fn multiply(b: &mut Builder, x: &Expr, y: &Expr) -> Expr {
    b.call("multiply_i64", [("a", x), ("b", y)], |b, [x, y]| {
        let low = widening_multiply(b, &x.lane(0), &y.lane(0));
        let low = b.define("low", low);
        let crossed = x.lane(0) * y.lane(1) + x.lane(1) * y.lane(0);
        pair(low.lane(0), low.lane(1) + crossed)
    })
}

fn divide(b: &mut Builder, x: &Expr, y: &Expr) -> Expr {
    b.call("divide_i64", [("a", x), ("b", y)], |b, [x, y]| {
        let (dividend, divisor) = (abs(b, &x), abs(b, &y));
        let quotient = divide_unsigned(b, &dividend, &divisor);
        let quotient = b.define("quotient", quotient);
        let signs_differ = (x.lane(1) ^ y.lane(1)).ge(SIGN);
        signs_differ.select(&negate(b, &quotient), &quotient)
    })
}

/// Neither number is above 2⁶³. Unless both fit in a word, float32 estimates the quotient from
/// below, and again on what is left. Each round gains 18 bits, so four fall short by at most one.
fn divide_unsigned(b: &mut Builder, x: &Expr, y: &Expr) -> Expr {
    const WORD: f64 = (1u64 << 32) as f64;
    /// Takes off more than all the rounding in an estimate could add.
    const CAUTION: f64 = 1.0 - 1.0 / (1 << 19) as f64;

    b.call("divide_u64", [("a", x), ("b", y)], |b, [x, y]| {
        let small = (x.lane(1) | y.lane(1)).equals(0);
        b.return_if(small, pair(x.lane(0) / y.lane(0), word(0)));
        let roughly = |x: &Expr| x.lane(1).cast(Number::F32) * WORD + x.lane(0).cast(Number::F32);
        let reciprocal = b.define("reciprocal", real(CAUTION) / roughly(&y));
        let quotient = b.mutable("quotient", constant(0));
        let rest = b.mutable("rest", x);
        for _ in 0..4 {
            let estimate = b.define("estimate", roughly(&rest) * &reciprocal);
            let high = b.define("high", (&estimate * (1.0 / WORD)).unary(Unary::Floor));
            let low = estimate - &high * WORD;
            let part = b.define("part", pair(low.cast(Number::U32), high.cast(Number::U32)));
            let taken = multiply(b, &part, &y);
            let (sum, left) = (add(b, &quotient, &part), subtract(b, &rest, &taken));
            b.assign(&quotient, sum);
            b.assign(&rest, left);
        }
        let last = less(b, &rest, &y, Number::U32).select(&constant(0), constant(1));
        add(b, &quotient, &last)
    })
}

/// `count` is a word, of which the low six bits are used.
pub(super) fn shift_left(b: &mut Builder, x: &Expr, count: &Expr) -> Expr {
    let arguments = [("a", x), ("count", count)];
    b.call("shift_left_i64", arguments, |b, [x, count]| {
        let by = b.define("by", &count & 31);
        let low = b.define("low", x.lane(0) << &by);
        // In two steps, since a word cannot be shifted by 32.
        let carried = (x.lane(0) >> 1) >> (&by ^ 31);
        let high = b.define("high", (x.lane(1) << by) | carried);
        let within = (count & 32).equals(0);
        within.select(&pair(low.clone(), high), pair(word(0), low))
    })
}

/// `high` is the type of the high word, which decides whether a sign is shifted in.
pub(super) fn shift_right(b: &mut Builder, x: &Expr, count: &Expr, high: Number) -> Expr {
    let name = match high {
        Number::I32 => "shift_right_i64",
        _ => "shift_right_u64",
    };
    b.call(name, [("a", x), ("count", count)], |b, [x, count]| {
        let by = b.define("by", &count & 31);
        let top = x.lane(1).bitcast(high);
        let fill = ((&top >> 31) >> 1).bits();
        let high = b.define("high", (top >> by.cast(high)).bits());
        let carried = (x.lane(1) << 1) << (&by ^ 31);
        let low = b.define("low", (x.lane(0) >> by) | carried);
        let within = (count & 32).equals(0);
        within.select(&pair(low, high.clone()), pair(high, fill))
    })
}
