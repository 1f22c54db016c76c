//! A stable sort, in which each thread finds where its own element belongs.
//!
//! The first launch sorts runs of up to a workgroup's length: an element's rank is the number of
//! those that go before it. Each later launch merges several runs into one: the rank is the sum of
//! a binary search in each of the others. No thread waits for another workgroup, and wide merges
//! keep the launches few. Where there is much to sort, a [radix sort](super::radix) takes over.

use std::ops::Range;

use super::radix::Radix;
use super::{Dense, Numbers, Routine, THREADS, last};
use crate::Capabilities;
use crate::graph::DType;
use crate::ir::{Argument, Builder, Expr, Launch, Number, Operand, Storage, Unary};
use crate::size::Size;

/// `Primitive::ArgSort` of `[rows, length]` into the int64 `out`.
pub(crate) fn argsort(
    input: Dense,
    out: Operand,
    [rows, length]: [&Size; 2],
    descending: bool,
    capabilities: &Capabilities,
) -> Routine {
    let key = |b: &mut Builder, element: Expr| match descending {
        true => ordered(b, element).unary(Unary::Not),
        false => ordered(b, element),
    };
    let sort = Sort {
        name: "sort",
        input: input.into(),
        rows,
        length,
        key: &key,
        key_type: match input.dtype.size() {
            8 => Number::I64,
            _ => Number::I32,
        },
        // A half type's key is a float32's, with zeros at its end.
        key_bytes: match input.dtype {
            DType::I64 | DType::F64 => 0..8,
            DType::Bool | DType::U8 => 0..1,
            DType::F16 => 1..4,
            DType::BF16 => 2..4,
            _ => 0..4,
        },
    };
    let positions = Numbers {
        operand: out,
        storage: Storage::I64,
    };
    let mut routine = Routine::default();
    sort.append(&mut routine, (None, positions), capabilities);
    routine
}

/// An integer that sorts as `element` should: NaN last, and the two zeros together.
fn ordered(b: &mut Builder, element: Expr) -> Expr {
    let (integer, infinity, greatest) = match element.number() {
        Number::F32 => (Number::I32, f32::INFINITY.to_bits().into(), i32::MAX as u64),
        Number::F64 => (Number::I64, f64::INFINITY.to_bits(), i64::MAX as u64),
        Number::Bool => return element.cast(Number::I32),
        _ => return element,
    };
    let bits = b.define("bits", element.bitcast(integer));
    let magnitude = b.define("magnitude", &bits & greatest);
    let signed = bits.lt(0).select(&magnitude.unary(Unary::Neg), &magnitude);
    magnitude.le(infinity).select(&signed, greatest)
}

/// Where a launch writes its keys, if they are wanted, and the positions that they came from.
pub(super) type Sorted = (Option<Numbers>, Numbers);

/// A sort of each row of `input` by an integer key.
pub(super) struct Sort<'a> {
    /// What its kernels' names start with.
    pub name: &'a str,
    pub input: Numbers,
    pub rows: &'a Size,
    pub length: &'a Size,
    pub key: &'a dyn Fn(&mut Builder, Expr) -> Expr,
    pub key_type: Number,
    /// The bytes of a key that tell it from the others, lowest first.
    pub key_bytes: Range<u32>,
}

impl Sort<'_> {
    /// Adds the launches that leave the result in `out`.
    pub fn append(&self, routine: &mut Routine, out: Sorted, capabilities: &Capabilities) {
        if let Some(radix) = Radix::new(self, capabilities) {
            return radix.append(routine, out);
        }
        let runs = self.length.upper().div_ceil(THREADS.into());
        let (passes, ways) = merges(runs, self.elements());
        let position = Builder::index_for(self.length.upper());
        let spare: Vec<_> = (0..passes.min(2))
            .map(|_| [self.key_type, position].map(|n| routine.numbers(n, self.elements())))
            .collect();
        let source = |pass: u32| spare[pass as usize % 2];
        let target = |pass: u32| match pass == passes {
            true => out,
            false => (Some(source(pass)[0]), source(pass)[1]),
        };
        routine.launches.push(self.count(target(0)));
        for pass in 0..passes {
            let run = u64::from(THREADS) * ways.pow(pass);
            let merge = self.merge(source(pass), target(pass + 1), ways, run);
            routine.launches.push(merge);
        }
    }

    pub fn elements(&self) -> u64 {
        self.rows.upper() * self.length.upper()
    }

    pub fn builder(&self, stage: &str, comment: &str) -> Builder {
        // A row's last run is padded to less than twice the row.
        let index = Builder::index_for(self.elements().saturating_mul(2));
        let name = self.name;
        Builder::new(
            format!("{name}_{stage}"),
            format!("{name}: {comment}"),
            index,
        )
    }

    /// Sorts each run. A workgroup takes one, or several whole rows if they are short.
    fn count(&self, out: Sorted) -> Launch {
        let mut builder = self.builder("runs", "ranks each element within a short run");
        let b = &mut builder;
        let run = self.length.upper().min(THREADS.into());
        let (runs, together) = (self.length.upper().div_ceil(run), u64::from(THREADS) / run);
        let threads = together * run;
        let input = self.input.read(b, "input");
        let shared = b.shared("run_keys", self.key_type, threads as u32);

        let own = b.define("own", b.thread() % run);
        let number = b.define("run", b.workgroup() * together + b.thread() / run);
        let row = b.define("row", &number / runs);
        let first = b.define("first", number % runs * run);
        let (rows, length) = (b.size(self.rows), b.size(self.length));
        let exists = b.define("exists", row.lt(rows) & (&first + &own).lt(&length));
        let start = b.define("start", row * &length + &first);
        b.when(exists.clone(), |b| {
            let element = b.define("element", b.load(input, &start + &own));
            let key = (self.key)(b, element);
            b.store(shared, b.thread(), key);
        });
        b.barrier();
        b.when(exists, |b| {
            let key = b.define("key", b.load(shared, b.thread()));
            let rank = b.mutable("rank", b.index(0));
            let end = b.define("end", (length - &first).min(run));
            let base = b.define("base", b.thread() - &own);
            b.repeat("i", (b.index(0), end, 1), |b, i| {
                let other = b.define("other", b.load(shared, base + &i));
                let before = precedes(&other, &key, &i.lt(&own));
                b.assign(&rank, &rank + before.cast(b.index_type()));
            });
            place(b, out, start + rank, key, first + own);
        });
        builder.finish(
            threads as u32,
            (self.rows.upper() * runs).div_ceil(together),
        )
    }

    /// Merges each `ways` runs of this length. The length is a parameter, so passes share a kernel.
    fn merge(&self, [keys, positions]: [Numbers; 2], out: Sorted, ways: u64, run: u64) -> Launch {
        let mut builder = self.builder("merge", &format!("merges {ways} sorted runs at a time"));
        let b = &mut builder;
        let index = b.index_type();
        let (keys, positions) = (keys.read(b, "keys"), positions.read(b, "positions"));
        let steps = b.parameter(Argument::Fixed((run.ilog2() + 1).into()), index);
        let run = b.parameter(Argument::Fixed(run), index);
        let (length, final_position) = (b.size(self.length), last(b, self.length));

        let elements = b.size(&(self.rows * self.length));
        let i = b.thread_below(THREADS, elements);
        let row = b.define("row_start", &i - &i % &length);
        let key = b.define("key", b.load(keys, i.clone()));
        let own = b.define("own_run", (&i - &row) / &run);
        let first = b.define("first_run", &own - &own % ways);
        let runs = b.define("runs", &final_position / &run + 1);
        let searches: Vec<_> = (1..ways)
            .map(|way| {
                let other = b.define("other_run", &first + (&own + way) % ways);
                let start = b.define("start", (other.min(&runs) * &run).min(&length));
                Search {
                    earlier: b.define("earlier", other.lt(&own)),
                    length: b.define("length", (&length - &start).min(&run)),
                    passed: b.mutable("passed", b.index(0)),
                    start,
                }
            })
            .collect();
        // The searches advance together, so that their loads overlap.
        b.repeat("step", (b.index(0), steps.clone(), 1), |b, step| {
            let stride = b.define("stride", b.index(1) << (steps - 1 - step));
            for search in &searches {
                let probe = b.define("probe", &search.passed + &stride);
                let at = (&search.start + &probe - 1).min(&final_position);
                let other = b.define("other", b.load(keys, &row + at));
                let goes = probe.le(&search.length) & precedes(&other, &key, &search.earlier);
                b.assign(&search.passed, goes.select(&probe, &search.passed));
            }
        });
        let alone = &i - (own - first) * run;
        let at = searches
            .iter()
            .fold(alone, |at, search| at + &search.passed);
        let position = b.load(positions, i);
        place(b, out, at, key, position);
        builder.finish(THREADS, self.elements().div_ceil(THREADS.into()))
    }
}

/// A binary search of another run for the elements that go before a thread's own.
struct Search {
    start: Expr,
    length: Expr,
    /// Whether that run comes first, so that its equal keys do.
    earlier: Expr,
    passed: Expr,
}

/// How many passes join `runs` runs, and how many runs each merges at a time.
///
/// A wider merge does more searching in all, which pays only while launches cost more than it.
fn merges(runs: u64, elements: u64) -> (u32, u64) {
    let widest: u64 = match elements {
        ..=0x1_0000 => 16,
        0x1_0001..=0x8_0000 => 8,
        _ => 4,
    };
    let passes = runs.next_power_of_two().ilog2().div_ceil(widest.ilog2());
    let ways = (2..widest).find(|ways| ways.pow(passes) >= runs);
    (passes, ways.unwrap_or(widest))
}

/// Whether the key `other` goes before `key`, given whether it does when they are equal.
fn precedes(other: &Expr, key: &Expr, on_a_tie: &Expr) -> Expr {
    other.lt(key) | (other.equals(key) & on_a_tie)
}

fn place(b: &mut Builder, (keys, positions): Sorted, at: Expr, key: Expr, position: Expr) {
    let at = b.define("at", at);
    if let Some(keys) = keys {
        let keys = keys.write(b, "sorted_keys");
        b.store(keys, at.clone(), key);
    }
    let position = position.cast(positions.storage.number());
    let positions = positions.write(b, "sorted_positions");
    b.store(positions, at, position);
}
