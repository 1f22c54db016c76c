//! What numpy's two kinds of generator share: filling arrays, and shuffling.

use std::cell::{RefCell, RefMut};

use lockstep_core::{Device, Element, Tensor};
use lockstep_python::{Exception, Result, Value, reserve};

/// A source of random bits.
pub(super) trait Bits: Sized + 'static {
    fn next_u32(&mut self) -> u32;
    fn next_u64(&mut self) -> u64;

    fn of(value: &Value) -> Result<RefMut<'_, Self>> {
        let bits = value.payload().map(RefCell::borrow_mut);
        bits.ok_or_else(|| value.expected("a bit generator"))
    }

    /// The width and the bits of a draw for an integer up to `greatest`, in a type of `width` bits.
    /// Narrow ones are cut from one word.
    fn next_for(&mut self, greatest: u64, width: u32, spare: &mut Spare) -> (u32, u64) {
        if greatest > u32::MAX.into() {
            return (u64::BITS, self.next_u64());
        }
        let width = width.clamp(1, u32::BITS);
        if spare.width < width {
            (spare.bits, spare.width) = (self.next_u32().into(), u32::BITS);
        }
        let drawn = spare.bits & ((1 << width) - 1);
        (spare.bits, spare.width) = (spare.bits >> width, spare.width - width);
        (width, drawn)
    }

    /// An integer up to `greatest`: draws are masked until one fits.
    fn masked(&mut self, greatest: u64, width: u32, spare: &mut Spare) -> u64 {
        let Some(mask) = u64::MAX.checked_shr(greatest.leading_zeros()) else {
            return 0;
        };
        loop {
            let drawn = self.next_for(greatest, width, spare).1 & mask;
            if drawn <= greatest {
                return drawn;
            }
        }
    }

    /// An array of `count` draws.
    fn draw<T: Element>(&mut self, count: usize, one: impl Fn(&mut Self) -> T) -> Result<Tensor> {
        vector(numbers(count, |_| one(self))?)
    }

    /// An array of `count` integers by `method`, each up to the next of the repeating `greatest`.
    fn draw_integers(
        &mut self,
        count: usize,
        greatest: &[i64],
        width: usize,
        method: fn(&mut Self, u64, u32, &mut Spare) -> u64,
    ) -> Result<Tensor> {
        let (mut bounds, mut spare) = (greatest.iter().cycle(), Spare::default());
        vector(numbers(count, |_| {
            let greatest = bounds.next().map_or(0, |bound| bound.cast_unsigned());
            method(self, greatest, width as u32, &mut spare).cast_signed()
        })?)
    }

    fn permutation(&mut self, count: usize) -> Result<Tensor> {
        let mut order = numbers(count, |position| position as i64)?;
        shuffle_tail(&mut order, count, |last| {
            self.masked(last, u64::BITS, &mut Spare::default())
        });
        vector(order)
    }
}

/// What is left of a word that integers of a narrow type are cut from.
#[derive(Default)]
pub(super) struct Spare {
    bits: u64,
    width: u32,
}

/// Fisher and Yates's shuffle, as far as it decides the last `count` items.
pub(super) fn shuffle_tail(items: &mut [i64], count: usize, mut up_to: impl FnMut(u64) -> u64) {
    for last in (1..items.len()).rev().take(count) {
        items.swap(last, up_to(last as u64) as usize);
    }
}

pub(super) fn numbers<T>(count: usize, next: impl FnMut(usize) -> T) -> Result<Vec<T>> {
    let mut numbers = Vec::new();
    reserve(&mut numbers, count)?;
    numbers.extend((0..count).map(next));
    Ok(numbers)
}

pub(super) fn vector<T: Element>(numbers: Vec<T>) -> Result<Tensor> {
    let shape = [numbers.len()];
    Ok(Tensor::from_vec(numbers, shape, &Device::cpu())?)
}

/// The 32-bit words of a seed or a state.
pub(super) fn words(integers: &[i64]) -> Result<Vec<u32>> {
    let words = integers.iter().map(|&word| u32::try_from(word));
    let words = words.collect::<std::result::Result<_, _>>();
    words.map_err(|_| Exception::value_error("Seed must be between 0 and 2**32 - 1"))
}
