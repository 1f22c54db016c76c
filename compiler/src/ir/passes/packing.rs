//! Keeps 8- and 16-bit elements in buffers of 32-bit words.
//!
//! An access that covers whole words loads or stores them. A narrower store shares its word with
//! other threads, so it clears and sets its own bits atomically, and that buffer's loads are
//! atomic too. Such a device's buffers are under 4 GiB, so any index fits in a word.
//!
//! A device that can load float16 does so for arithmetic. Its conversion is exact but may change a
//! NaN's bits, so elements that are only moved stay packed. So does all that is stored, since WGSL
//! promises no direction of rounding.

use super::halves::{from_bf16, from_f16, to_bf16, to_f16};
use super::moves::moved;
use super::rewrite::{Pass, rewrite, word};
use crate::ir::{
    Access, Atomic, Buffer, Builder, Expr, ExprKind, Intrinsic, Kernel, Memory, Number, Stmt,
    Storage,
};

pub(super) fn pack(mut kernel: Kernel, float16_loads: bool) -> Kernel {
    let lanes = kernel.widest_accesses();
    let loadable = |buffer: &Buffer| {
        float16_loads && buffer.storage == Storage::F16 && buffer.access == Access::Read
    };
    let moved = kernel.buffers.iter().any(loadable).then(|| moved(&kernel));
    let mut packed = Vec::new();
    for (at, (buffer, lanes)) in kernel.buffers.iter_mut().zip(lanes).enumerate() {
        let size = buffer.storage.size();
        let native = loadable(buffer) && moved.as_ref().is_some_and(|moved| !moved[at]);
        let packs = size < 4 && !native;
        packed.push(packs.then_some(buffer.storage));
        if packs {
            buffer.storage = Storage::U32;
        }
        if buffer.access == Access::Write && size * u64::from(lanes) < 4 {
            buffer.access = Access::Atomic;
        }
    }
    rewrite(
        kernel,
        Packing {
            packed,
            float16_loads,
        },
    )
}

struct Packing {
    /// For each buffer, its elements if they are packed.
    packed: Vec<Option<Storage>>,
    float16_loads: bool,
}

/// The bits that one load or store covers.
struct Field {
    buffer: usize,
    storage: Storage,
    lanes: u8,
    /// The bits in one lane.
    width: u32,
}

impl Packing {
    fn field(&self, memory: Memory, value: &Expr) -> Option<Field> {
        let Memory::Buffer(buffer) = memory else {
            return None;
        };
        self.packed[buffer].map(|storage| Field {
            buffer,
            storage,
            lanes: value.ty().lanes,
            width: 8 * storage.size() as u32,
        })
    }
}

impl Pass for Packing {
    fn expression(&mut self, b: &mut Builder, _: &Expr, new: Expr) -> Expr {
        match new.kind() {
            ExprKind::Load(memory, index) => match self.field(*memory, &new) {
                Some(field) => field.load(b, index),
                None => new,
            },
            ExprKind::Intrinsic(Intrinsic::RoundToF16, x) => round_trip(b, Storage::F16, &x[0]),
            ExprKind::Intrinsic(Intrinsic::RoundToBF16, x) => round_trip(b, Storage::BF16, &x[0]),
            ExprKind::Intrinsic(Intrinsic::UnpackF16, x) if !self.float16_loads => {
                from_f16(b, &x[0])
            }
            ExprKind::Intrinsic(Intrinsic::PackBF16, x) => {
                to_bf16(b, &x[0]) | (to_bf16(b, &x[1]) << 16)
            }
            _ => new,
        }
    }

    fn statement(&mut self, b: &mut Builder, statement: Stmt) {
        if let Stmt::Store {
            memory,
            index,
            value,
        } = &statement
            && let Some(field) = self.field(*memory, value)
        {
            return field.store(b, index, value);
        }
        b.push(statement);
    }
}

impl Field {
    fn bits(&self) -> u32 {
        self.width * u32::from(self.lanes)
    }

    /// For a field narrower than a word: the word that holds it, and its first bit there.
    fn locate(&self, b: &mut Builder, index: &Expr) -> (Expr, Expr) {
        let index = b.define("at", index.cast(Number::U32));
        let per_word = 32 / self.bits();
        (&index / per_word, (&index % per_word) * self.bits())
    }

    fn load(&self, b: &mut Builder, index: &Expr) -> Expr {
        let memory = Memory::Buffer(self.buffer);
        let mut words = if self.bits() < 32 {
            let (at, shift) = self.locate(b, index);
            let whole = match b.kernel.buffers[self.buffer].access {
                Access::Atomic => b.atomic(Atomic::Or, memory, at, word(0)),
                _ => b.load(memory, at),
            };
            whole >> shift
        } else {
            b.load_lanes(memory, index.clone(), (self.bits() / 32) as u8)
        };
        if self.lanes > 1 {
            words = b.define("packed", words);
        }
        let lanes = (0..u32::from(self.lanes)).map(|lane| {
            let bit = lane * self.width;
            let low = words.lane((bit / 32) as u8) >> (bit % 32);
            widen(b, self.storage, &low)
        });
        Expr::vector(&Vec::from_iter(lanes))
    }

    fn store(&self, b: &mut Builder, index: &Expr, value: &Expr) {
        let memory = Memory::Buffer(self.buffer);
        let value = match (self.lanes, value.kind()) {
            (1, _) | (_, ExprKind::Vector(_)) => value.clone(),
            _ => b.define("unpacked", value.clone()),
        };
        let mut words: Vec<Expr> = Vec::new();
        for lane in 0..self.lanes {
            let shift = u32::from(lane) * self.width % 32;
            let bits = narrow(b, self.storage, &value.lane(lane)) << shift;
            match words.last_mut() {
                Some(last) if shift > 0 => *last = &*last | bits,
                _ => words.push(bits),
            }
        }
        if self.bits() >= 32 {
            return b.store(memory, index.clone(), Expr::vector(&words));
        }
        // The value may depend on what is about to be cleared.
        let bits = b.define("packed", words[0].clone());
        let (at, shift) = self.locate(b, index);
        let shift = b.define("shift", shift);
        let others = (word((1 << self.bits()) - 1) << &shift) ^ u32::MAX;
        for (op, value) in [(Atomic::And, others), (Atomic::Or, bits << shift)] {
            b.push(Stmt::Atomic {
                op,
                memory,
                index: at.clone(),
                value,
                previous: None,
            });
        }
    }
}

fn round_trip(b: &mut Builder, storage: Storage, x: &Expr) -> Expr {
    let bits = narrow(b, storage, x);
    widen(b, storage, &bits)
}

/// The element in the lowest bits of the word `low`.
fn widen(b: &mut Builder, storage: Storage, low: &Expr) -> Expr {
    let spare = 32 - 8 * storage.size();
    match storage {
        Storage::Bool => (low & 0xff).differs(0),
        Storage::U8 => (low & 0xff).cast(Number::I32),
        Storage::F16 => from_f16(b, low),
        Storage::BF16 => from_bf16(low),
        _ => (low << spare).bitcast(Number::I32) >> spare,
    }
}

/// A word with `value` in its lowest bits, and zeros above.
fn narrow(b: &mut Builder, storage: Storage, value: &Expr) -> Expr {
    match storage {
        Storage::Bool => value.cast(Number::U32),
        Storage::F16 => to_f16(b, value),
        Storage::BF16 => to_bf16(b, value),
        _ => value.bits() & ((1u32 << (8 * storage.size())) - 1),
    }
}
