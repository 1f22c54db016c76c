//! Device-side asserts: the gather rule, and the error buffer in which a failure is recorded.
//!
//! Each check that a stream runs has an id, in program order. The buffer starts as all ones, and a
//! thread that meets a bad element takes atomic minimums in it. So whichever thread comes first,
//! it ends up naming the earliest check and that check's earliest element:
//!
//! - word 0 is the id;
//! - the id's slot holds the 64-bit index, four bits a word, each under the element's position.

use crate::ir::{Access, Argument, Atomic, Builder, Expr, Memory, Number, Operand, Storage};
use crate::size::Size;

/// The check with id `i` uses slot `1 + i % ERROR_SLOTS` of the error buffer.
pub const ERROR_SLOTS: u32 = 1023;
/// The words in one slot of the error buffer.
pub const ERROR_SLOT_WORDS: u32 = 16;

/// Positions share a word with four bits of the index. Later ones count as this one.
const LAST_POSITION: u32 = (1 << 28) - 2;

/// Whether `index`, in all its bits, is in `0..size`.
pub(super) fn in_range(b: &mut Builder, index: &Expr, size: &Size) -> Expr {
    let index = widened(index, size);
    let size = b.size(size).cast(index.number());
    match index.number() {
        Number::U32 => b.define("valid", index.lt(size)),
        _ => b.define("valid", index.ge(0) & index.lt(size)),
    }
}

/// Each index as a position along its axis, or -1. `places` are where the indices came from.
pub(super) fn indices(
    b: &mut Builder,
    check: usize,
    indices: &[Expr],
    places: &[Expr],
    bound: &Size,
    from_end: bool,
) -> Vec<Expr> {
    let (mut valid, mut results) = (Vec::new(), Vec::new());
    for given in indices {
        let mut index = widened(given, bound);
        if from_end {
            let wrapped = &index + b.size(bound).cast(index.number());
            index = b.define("from_start", index.lt(0).select(&wrapped, &index));
        }
        let fine = valid.push_mut(in_range(b, &index, bound));
        results.push(fine.select(&index.cast(given.number()), -1));
    }
    let first_bad = |values: &[Expr]| {
        let mut lanes = valid.iter().zip(values).rev();
        let last = lanes.next().map(|(_, value)| value.clone());
        last.map(|last| lanes.fold(last, |later, (fine, value)| fine.select(&later, value)))
    };
    if let (Some(index), Some(place)) = (first_bad(indices), first_bad(places)) {
        on_fault(b, check, &valid, |b, errors, check, earliest| {
            b.when(check.le(earliest), |b| {
                describe(b, errors, check, &index, &place)
            });
        });
    }
    results
}

/// Each divisor, or 1 in place of zero.
pub(super) fn divisors(b: &mut Builder, check: usize, divisors: &[Expr]) -> Vec<Expr> {
    let valid: Vec<_> = divisors
        .iter()
        .map(|x| b.define("valid", x.differs(0)))
        .collect();
    on_fault(b, check, &valid, |_, _, _, _| {});
    valid
        .iter()
        .zip(divisors)
        .map(|(fine, x)| fine.select(x, 1))
        .collect()
}

/// Unless all are `valid`, enters the check's id in the error buffer, and then calls `more` with
/// that buffer, the id, and the earliest id that was there before.
fn on_fault(
    b: &mut Builder,
    check: usize,
    valid: &[Expr],
    more: impl FnOnce(&mut Builder, Memory, &Expr, Expr),
) {
    let all = valid[1..]
        .iter()
        .fold(valid[0].clone(), |all, fine| all & fine);
    b.when(all.unary(crate::ir::Unary::Not), |b| {
        let errors = b.buffer("faults", Operand::ErrorBuffer, Storage::U32, Access::Atomic);
        let check = b.parameter(Argument::CheckId(check), Number::U32);
        let earliest = b.atomic(Atomic::Min, errors, word(0), check.clone());
        more(b, errors, &check, earliest);
    });
}

fn describe(b: &mut Builder, errors: Memory, check: &Expr, index: &Expr, place: &Expr) {
    let index = b.define("bad_index", index.cast(Number::I64));
    let low = b.define("low", index.cast(Number::U32));
    let high = b.define("high", (&index >> 32).cast(Number::U32));
    let rank = b.define("rank", place.min(LAST_POSITION).cast(Number::U32) << 4);
    let slot = b.define("slot", (check % ERROR_SLOTS + 1) * ERROR_SLOT_WORDS);
    b.repeat(
        "nibble",
        (word(0), word(ERROR_SLOT_WORDS), 1),
        |b, nibble| {
            let bits = (nibble.lt(8).select(&low, &high) >> (&nibble % 8 * 4)) & 15;
            b.atomic(Atomic::Min, errors, &slot + &nibble, &rank | bits);
        },
    );
}

/// `index` in a type that can hold `size` too.
fn widened(index: &Expr, size: &Size) -> Expr {
    match i32::try_from(size.upper()) {
        Ok(_) => index.clone(),
        Err(_) => index.cast(Number::I64),
    }
}

fn word(value: u32) -> Expr {
    Expr::int(Number::U32, value.into())
}
