//! Running reductions along rows.
//!
//! Each thread scans a few elements, and the threads of a chunk join their totals through workgroup
//! memory. A row too long for one workgroup is cut into chunks, whose totals are scanned in turn and
//! then carried in. Nothing flows backwards, so what lies past a row's end needs no identity.

use super::{Dense, Numbers, Routine, THREADS, last};
use crate::graph::DType;
use crate::graph::Reduction;
use crate::ir::{Binary, Builder, Expr, Launch, Number, Operand};
use crate::size::Size;

/// The elements that one thread takes.
const ITEMS: u64 = 8;

/// `Primitive::Scan` of `[rows, length]` into `out`, which has the same type.
pub(crate) fn scan(
    input: Dense,
    out: Operand,
    [rows, length]: [&Size; 2],
    op: Reduction,
) -> Routine {
    let mut routine = Routine::default();
    append(&mut routine, input, out, [rows, length], op);
    routine
}

/// Adds the launches of a [`scan`] to another routine.
pub(super) fn append(
    routine: &mut Routine,
    input: Dense,
    out: Operand,
    [rows, length]: [&Size; 2],
    op: Reduction,
) {
    let op = match (op, input.dtype) {
        (Reduction::Max, _) | (Reduction::Sum, DType::Bool) => Binary::Max,
        (Reduction::Min, _) => Binary::Min,
        (Reduction::Sum, _) => Binary::Add,
        (Reduction::Product, _) => Binary::Mul,
    };
    let number = match input.dtype {
        DType::Bool => Number::I32,
        dtype => dtype.into(),
    };
    let scan = Scan {
        input: input.into(),
        rows,
        length,
        op,
        number,
    };
    let out = Numbers {
        operand: out,
        ..scan.input
    };
    scan.append(routine, out);
}

struct Scan<'a> {
    input: Numbers,
    rows: &'a Size,
    length: &'a Size,
    op: Binary,
    /// The type that it accumulates in.
    number: Number,
}

/// What a launch writes.
enum Output {
    /// The reduction of each chunk.
    Totals(Numbers),
    /// The result, given the running reduction of the chunks if there are several.
    Running(Numbers, Option<Numbers>),
}

impl Scan<'_> {
    /// The threads that share a chunk.
    fn chunk_threads(&self) -> u64 {
        let wanted = self.length.upper().div_ceil(ITEMS);
        wanted.min(THREADS.into()).next_power_of_two()
    }

    fn chunks(&self) -> u64 {
        self.length.upper().div_ceil(self.chunk_threads() * ITEMS)
    }

    fn append(&self, routine: &mut Routine, out: Numbers) {
        let carries = (self.chunks() > 1).then(|| {
            let count = self.rows.upper() * self.chunks();
            let [totals, carries] = [(); 2].map(|()| routine.numbers(self.number, count));
            routine.launches.push(self.launch(Output::Totals(totals)));
            let across_chunks = Scan {
                input: totals,
                length: &self.chunks().into(),
                ..*self
            };
            across_chunks.append(routine, carries);
            carries
        });
        routine
            .launches
            .push(self.launch(Output::Running(out, carries)));
    }

    fn launch(&self, output: Output) -> Launch {
        let (name, what) = match output {
            Output::Totals(_) => ("scan_totals", "each chunk's"),
            Output::Running(..) => ("scan", "each row's running"),
        };
        let (chunk_threads, chunks) = (self.chunk_threads(), self.chunks());
        let threads = self.rows.upper() * chunks * chunk_threads;
        let index = Builder::index_for(threads * ITEMS);
        let mut builder = Builder::new(name, format!("scan: {what} {:?}", self.op), index);
        let b = &mut builder;
        let input = self.input.read(b, "input");

        let member = b.define("member", b.thread() % chunk_threads);
        let chunk = b.define(
            "chunk",
            (b.workgroup() * THREADS + b.thread()) / chunk_threads,
        );
        let (last_row, last_column) = (last(b, self.rows), last(b, self.length));
        let exists = b.define("exists", (&chunk / chunks).le(&last_row));
        let length = b.size(self.length);
        let start = b.define("row_start", (&chunk / chunks).min(last_row) * length);
        let first = b.define("first", (&chunk % chunks * chunk_threads + &member) * ITEMS);
        let mut running: Vec<Expr> = Vec::new();
        for item in 0..ITEMS.min(self.length.upper()) {
            let element = b.load(input, &start + (&first + item).min(&last_column));
            let value = match running.last() {
                Some(before) => before.binary(self.op, element.cast(self.number)),
                None => element.cast(self.number),
            };
            running.push(b.define("running", value));
        }
        let total = b.mutable("total", running[running.len() - 1].clone());
        let mut carried = Vec::from_iter(self.join_threads(b, &member, &total));

        b.when(exists, |b| match output {
            Output::Totals(totals) => {
                let totals = totals.write(b, "totals");
                b.when(member.equals(chunk_threads - 1), |b| {
                    b.store(totals, chunk, total)
                });
            }
            Output::Running(out, carries) => {
                if let Some(carries) = carries {
                    let carries = carries.read(b, "carries");
                    let carry = b.define("carry", b.load(carries, chunk.max(1) - 1));
                    carried.push((b.define("follows", (chunk % chunks).differs(0)), carry));
                }
                let (number, out) = (out.storage.number(), out.write(b, "out"));
                for (item, mut value) in running.into_iter().enumerate() {
                    b.when((&first + item).le(&last_column), |b| {
                        for (applies, carry) in &carried {
                            let joined = applies.select(&carry.binary(self.op, &value), &value);
                            value = b.define("value", joined);
                        }
                        b.store(out, &start + &first + item, value.cast(number));
                    });
                }
            }
        });
        builder.finish(THREADS, threads.div_ceil(THREADS.into()))
    }

    /// Extends `total` over all earlier threads of the chunk. Unless it has only one, returns
    /// whether there are any, and their own total.
    fn join_threads(&self, b: &mut Builder, member: &Expr, total: &Expr) -> Option<(Expr, Expr)> {
        if self.chunk_threads() == 1 {
            return None;
        }
        let shared = b.shared("thread_totals", self.number, THREADS);
        let exchange = |b: &mut Builder, distance: &Expr| {
            b.store(shared, b.thread(), total.clone());
            b.barrier();
            let earlier = b.load(shared, b.thread() - member.min(distance));
            (
                b.define("reaches", member.ge(distance)),
                b.define("earlier", earlier),
            )
        };
        let rounds = (b.index(0), b.index(self.chunk_threads().ilog2().into()), 1);
        b.repeat("round", rounds, |b, round| {
            let distance = b.define("distance", b.index(1) << round);
            let (reaches, earlier) = exchange(b, &distance);
            b.barrier();
            b.assign(
                total,
                reaches.select(&earlier.binary(self.op, total), total),
            );
        });
        let one = b.index(1);
        Some(exchange(b, &one))
    }
}
