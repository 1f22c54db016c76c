//! The kernels' side of the gather rule and of the error record.
//!
//! The record's layout is described with the host's side, in `runtime::faults`.

use crate::ir::{Access, Argument, Atomic, Builder, Expr, Memory, Number, Operand, Storage};
use crate::runtime::{RECORD_SLOTS, SLOT_WORDS};
use crate::size::Size;

/// Positions share a word with four bits of the index. Later ones count as this one.
const LAST_POSITION: u32 = (1 << 28) - 2;

/// Whether `index`, in all its bits, is in `0..size`.
pub(super) fn in_range(b: &mut Builder, index: &Expr, size: &Size) -> Expr {
    let index = widened(index, size);
    let size = b.size(size).cast(index.number());
    b.define("valid", index.at_least(0) & index.below(size))
}

/// Each index as a position along its axis, or -1. `places` are where the indices came from.
pub(super) fn indices(
    b: &mut Builder,
    ticket: usize,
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
            index = b.define("from_start", index.below(0).select(&wrapped, &index));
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
        on_fault(b, ticket, &valid, |b, record, ticket, earliest| {
            b.when(ticket.at_most(earliest), |b| {
                describe(b, record, ticket, &index, &place)
            });
        });
    }
    results
}

/// Each divisor, or 1 in place of zero.
pub(super) fn divisors(b: &mut Builder, ticket: usize, divisors: &[Expr]) -> Vec<Expr> {
    let valid: Vec<_> = divisors
        .iter()
        .map(|x| b.define("valid", x.differs(0)))
        .collect();
    on_fault(b, ticket, &valid, |_, _, _, _| {});
    valid
        .iter()
        .zip(divisors)
        .map(|(fine, x)| fine.select(x, 1))
        .collect()
}

/// Unless all are `valid`, enters the ticket in the record, and then calls `more` with the
/// record, the ticket and the earliest ticket before it.
fn on_fault(
    b: &mut Builder,
    ticket: usize,
    valid: &[Expr],
    more: impl FnOnce(&mut Builder, Memory, &Expr, Expr),
) {
    let all = valid[1..]
        .iter()
        .fold(valid[0].clone(), |all, fine| all & fine);
    b.when(all.unary(crate::ir::Unary::Not), |b| {
        let record = b.buffer("faults", Operand::Faults, Storage::U32, Access::Atomic);
        let ticket = b.parameter(Argument::Ticket(ticket), Number::U32);
        let earliest = b.atomic(Atomic::Min, record, word(0), ticket.clone());
        more(b, record, &ticket, earliest);
    });
}

fn describe(b: &mut Builder, record: Memory, ticket: &Expr, index: &Expr, place: &Expr) {
    let index = b.define("bad_index", index.cast(Number::I64));
    let low = b.define("low", index.cast(Number::U32));
    let high = b.define("high", (&index >> 32).cast(Number::U32));
    let rank = b.define("rank", place.least(LAST_POSITION).cast(Number::U32) << 4);
    let slot = b.define("slot", (ticket % RECORD_SLOTS + 1) * SLOT_WORDS);
    b.repeat("nibble", (word(0), word(SLOT_WORDS), 1), |b, nibble| {
        let bits = (nibble.below(8).select(&low, &high) >> (&nibble % 8 * 4)) & 15;
        b.atomic(Atomic::Min, record, &slot + &nibble, &rank | bits);
    });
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
