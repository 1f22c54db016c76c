//! Indexed writes that give the same bits on every run, however the indices collide.
//!
//! A stable sort brings equal indices together as runs. To replace, the last of a run is copied.
//! To add, a run is summed by a tree laid over the sorted positions: level 0 is the source's
//! slices, and entry `j` of each higher level sums entries `j * FAN..(j + 1) * FAN` of the one
//! below, as far as they belong to the run that reaches there from the left. The thread at a run's
//! head climbs that tree, so no thread adds more than `FAN` terms a level, however long the run.

use super::sort::Sort;
use super::{Dense, Numbers, Routine, last, tree_sum};
use crate::Capabilities;
use crate::graph::Combine;
use crate::ir::{Argument, Builder, Expr, Launch, Memory, Number, Stmt, Unary};
use crate::size::Size;

const FAN: u64 = 64;

/// Most threads end at once and a few run long, so small workgroups free their places sooner.
const THREADS: u32 = 128;

/// With more threads than this, each takes one of these numbers of a slice's vectors.
const MANY_THREADS: u64 = 1 << 21;
const SHARES: [u64; 2] = [3, 2];
/// Failing those, it takes about this many elements, and some threads have one to spare.
const UNEVEN_SHARE: u64 = 8;

/// `Primitive::Scatter`, done in place.
#[derive(Clone, Debug)]
pub(crate) struct Scatter {
    /// `[outer, size, inner]`, which holds the base and receives the result. It is neither of the others.
    pub target: Dense,
    /// `[count]`.
    pub index: Dense,
    /// `[outer, count, inner]`.
    pub source: Dense,
    pub outer: Size,
    pub size: Size,
    pub count: Size,
    pub inner: Size,
    pub combine: Combine,
}

pub(crate) fn scatter(scatter: &Scatter, capabilities: &Capabilities) -> Routine {
    let mut routine = Routine::default();
    let count = scatter.count.upper();
    let key_type = Builder::index_for(scatter.size.upper());
    let keys = routine.numbers(key_type, count);
    let order = routine.numbers(Builder::index_for(count), count);
    // Every index that is out of range gets the key `size`, which no thread writes.
    let key = |b: &mut Builder, index: Expr| {
        let size = (scatter.size.variables().iter()).fold(
            Expr::int(key_type, scatter.size.factor() as i64),
            |size, variable| size * b.parameter(Argument::Variable(variable.id), key_type),
        );
        let index = match key_type {
            Number::I64 => index.cast(key_type),
            _ => index,
        };
        let valid = index.ge(0) & index.lt(size.cast(index.number()));
        valid.select(&index.cast(key_type), size)
    };
    let sort = Sort {
        name: "scatter_sort",
        input: scatter.index.into(),
        rows: &1.into(),
        length: &scatter.count,
        key: &key,
        key_type,
        key_bytes: 0..scatter.size.upper().ilog2() / 8 + 1,
    };
    sort.append(&mut routine, (Some(keys), order), capabilities);

    let mut tree = Tree::new(scatter, keys, order);
    if scatter.combine == Combine::Replace {
        routine.launches.push(tree.replace());
        return routine;
    }
    while tree.entries(tree.levels.len()) > 1 {
        let slices = scatter.outer.upper() * tree.entries(tree.levels.len());
        let sums = routine.numbers(scatter.source.dtype.into(), slices * scatter.inner.upper());
        routine.launches.push(tree.sum_level(sums));
        tree.levels.push(sums);
    }
    routine.launches.push(tree.add());
    routine
}

struct Tree<'a> {
    scatter: &'a Scatter,
    keys: Numbers,
    /// The source's slice for each sorted position.
    order: Numbers,
    /// The source, then the levels that have been summed so far.
    levels: Vec<Numbers>,
    lanes: u8,
    /// The vectors in a slice.
    vectors: Size,
    /// The threads that share a slice.
    slice_threads: Size,
    /// The vectors that each of them takes.
    share: u64,
}

/// One thread's work: some vectors of the slices of one run.
struct Cursor {
    keys: Memory,
    key: Expr,
    outer: Expr,
    /// Its entry, in the level that the launch covers.
    entry: Expr,
    /// That entry's first sorted position.
    position: Expr,
    columns: Vec<Expr>,
}

impl<'a> Tree<'a> {
    fn new(scatter: &'a Scatter, keys: Numbers, order: Numbers) -> Self {
        let divide = |size: &Size, by: u64| Some((by, size.exact_div(&by.into())?));
        let (lanes, vectors) = divide(&scatter.inner, 4).unwrap_or((1, scatter.inner.clone()));
        let threads = scatter.outer.upper() * scatter.count.upper() * vectors.upper();
        let even = SHARES.into_iter().filter(|_| lanes > 1);
        let uneven = (vectors.constant()).map(|count| {
            (
                UNEVEN_SHARE / lanes,
                count.div_ceil(UNEVEN_SHARE / lanes).into(),
            )
        });
        let (share, slice_threads) = (even.filter_map(|share| divide(&vectors, share)))
            .chain(uneven)
            .find(|(_, slice_threads)| threads > MANY_THREADS && slice_threads.upper() >= 16)
            .unwrap_or((1, vectors.clone()));
        Self {
            scatter,
            keys,
            order,
            levels: vec![scatter.source.into()],
            lanes: lanes as u8,
            vectors,
            slice_threads,
            share,
        }
    }

    /// The most entries that `level` has.
    fn entries(&self, level: usize) -> u64 {
        self.scatter.count.upper().div_ceil(span(level))
    }

    /// A launch that runs `body` for each entry of `level` whose index is in range.
    fn launch(
        &self,
        (name, comment): (&str, &str),
        level: usize,
        body: impl FnOnce(&mut Builder, &Cursor),
    ) -> Launch {
        let Scatter {
            outer,
            size,
            count,
            inner,
            ..
        } = self.scatter;
        let largest = outer.upper() * size.upper().max(count.upper()) * inner.upper();
        let mut builder = Builder::new(name, comment, Builder::index_for(largest));
        let b = &mut builder;
        let entries = self.entries(level);
        let threads = &(outer * &self.slice_threads) * &entries.into();
        let (limit, slice_threads) = (b.size(&threads), b.size(&self.slice_threads));
        let i = b.thread_below(THREADS, limit);
        let entry = b.define("entry", &i / &slice_threads % entries);
        let position = b.define("position", &entry * span(level));
        let (keys, end) = (self.keys.read(b, "keys"), last(b, count));
        let cursor = Cursor {
            keys,
            key: b.define("key", b.load(keys, position.min(&end))),
            outer: b.define("outer", &i / &slice_threads / entries),
            columns: self.columns(b, &i % &slice_threads, &slice_threads),
            entry,
            position,
        };
        let in_range = cursor.key.cast(b.index_type()).lt(b.size(size));
        b.when(cursor.position.le(end) & in_range, |b| body(b, &cursor));
        builder.finish(THREADS, threads.upper().div_ceil(THREADS.into()))
    }

    /// The vectors of a slice that one of its threads takes. A thread with one to spare takes
    /// its first again, and stores the same there twice.
    fn columns(&self, b: &mut Builder, member: Expr, slice_threads: &Expr) -> Vec<Expr> {
        let mut column = |nth: u64| {
            let mut column = &member + slice_threads * nth;
            if !(&self.slice_threads * &(nth + 1).into()).never_exceeds(&self.vectors) {
                column = column.lt(b.size(&self.vectors)).select(&column, &member);
            }
            b.define("column", column)
        };
        (0..self.share).map(&mut column).collect()
    }

    fn replace(&self) -> Launch {
        let about = ("scatter", "scatter: copies the last slice with each index");
        self.launch(about, 0, |b, cursor| {
            let next = &cursor.position + 1;
            let continues = self.in_run(b, cursor, &next);
            b.when(continues.unary(Unary::Not), |b| {
                let values = self.load(b, cursor, 0, &cursor.position);
                let (target, places) = self.target(b, cursor);
                for (place, value) in places.into_iter().zip(values) {
                    b.store(target, place, value);
                }
            });
        })
    }

    /// Sums the level above the highest so far into `sums`.
    fn sum_level(&self, sums: Numbers) -> Launch {
        let level = self.levels.len();
        let about = (
            "scatter_add_partial",
            "scatter-add: sums parts of long runs of one index",
        );
        self.launch(about, level, |b, cursor| {
            let continues = self.continues(b, cursor);
            b.when(continues, |b| {
                let totals = self.zeros(b);
                let entry = b.mutable("next", &cursor.entry * FAN);
                let end = b.define("end", &entry + FAN);
                self.accumulate(b, cursor, level - 1, (&entry, &end), &totals);
                let sums = sums.write(b, "sums");
                let slice = &cursor.outer * self.entries(level) + &cursor.entry;
                for (place, total) in self.places(b, cursor, slice).into_iter().zip(&totals) {
                    b.store(sums, place, Expr::vector(total));
                }
            });
        })
    }

    fn add(&self) -> Launch {
        let about = (
            "scatter_add",
            "scatter-add: adds each run of one index to its slice",
        );
        self.launch(about, 0, |b, cursor| {
            let continues = self.continues(b, cursor);
            b.when(continues.unary(Unary::Not), |b| {
                let (target, places) = self.target(b, cursor);
                let bases: Vec<_> = (places.iter())
                    .map(|place| b.define("base", b.load_lanes(target, place.clone(), self.lanes)))
                    .collect();
                let totals = self.zeros(b);
                self.climb(b, cursor, 0, cursor.position.clone(), &totals);
                for ((place, base), total) in places.into_iter().zip(bases).zip(&totals) {
                    let lanes = (0..)
                        .zip(total)
                        .map(|(lane, total)| base.lane(lane) + total);
                    b.store(target, place, Expr::vector(&lanes.collect::<Vec<_>>()));
                }
            });
        })
    }

    /// Adds all of the run from entry `first` of `level` on.
    fn climb(
        &self,
        b: &mut Builder,
        cursor: &Cursor,
        level: usize,
        first: Expr,
        totals: &[Vec<Expr>],
    ) {
        let entry = b.mutable("next", first);
        let above = b.define("above", &entry / FAN + 1);
        let end = b.define("end", &above * FAN);
        self.accumulate(b, cursor, level, (&entry, &end), totals);
        if level + 1 < self.levels.len() {
            b.when(entry.equals(end), |b| {
                self.climb(b, cursor, level + 1, above, totals)
            });
        }
    }

    /// Adds entries of `level` to `totals`, advancing `entry` until `end` or the end of the run.
    fn accumulate(
        &self,
        b: &mut Builder,
        cursor: &Cursor,
        level: usize,
        (entry, end): (&Expr, &Expr),
        totals: &[Vec<Expr>],
    ) {
        // Four at a time keeps loads in flight. Keys are sorted, so the last speaks for them all.
        for step in [4, 1] {
            b.repeat("iteration", (b.index(0), b.index(FAN), step), |b, _| {
                let furthest = b.define("furthest", entry + (step - 1));
                let position = furthest.min(self.entries(level)) * span(level);
                let belongs = furthest.lt(end) & self.in_run(b, cursor, &position);
                b.when(belongs.unary(Unary::Not), |b| b.push(Stmt::Break));
                let slices: Vec<_> = (0..step)
                    .map(|ahead| self.load(b, cursor, level, &(entry + ahead)))
                    .collect();
                for (column, total) in totals.iter().enumerate() {
                    let terms: Vec<_> = slices.iter().map(|slice| slice[column].clone()).collect();
                    for (lane, total) in (0..).zip(total) {
                        b.assign(total, total + tree_sum(&terms, lane));
                    }
                }
                b.assign(entry, entry + step);
            });
        }
    }

    /// Whether this sorted position exists and has the cursor's index.
    fn in_run(&self, b: &mut Builder, cursor: &Cursor, position: &Expr) -> Expr {
        let position = b.define("probe", position.clone());
        let end = last(b, &self.scatter.count);
        position.le(&end) & b.load(cursor.keys, position.min(&end)).equals(&cursor.key)
    }

    /// Whether the cursor's run began before its position.
    fn continues(&self, b: &Builder, cursor: &Cursor) -> Expr {
        let before = b.load(cursor.keys, cursor.position.max(1) - 1);
        cursor.position.gt(0) & before.equals(&cursor.key)
    }

    /// The cursor's vectors of one entry of `level`.
    fn load(&self, b: &mut Builder, cursor: &Cursor, level: usize, entry: &Expr) -> Vec<Expr> {
        let (name, slice) = if level == 0 {
            let order = self.order.read(b, "order");
            let slice = b.load(order, entry.clone()).cast(b.index_type());
            (
                "source",
                &cursor.outer * b.size(&self.scatter.count) + slice,
            )
        } else {
            ("partial", &cursor.outer * self.entries(level) + entry)
        };
        let memory = self.levels[level].read(b, name);
        (self.places(b, cursor, slice).into_iter())
            .map(|place| b.define("value", b.load_lanes(memory, place, self.lanes)))
            .collect()
    }

    /// The target, and the cursor's vectors in it.
    fn target(&self, b: &mut Builder, cursor: &Cursor) -> (Memory, Vec<Expr>) {
        let target = Numbers::from(self.scatter.target).write(b, "target");
        let slice = &cursor.outer * b.size(&self.scatter.size) + cursor.key.cast(b.index_type());
        (target, self.places(b, cursor, slice))
    }

    fn places(&self, b: &mut Builder, cursor: &Cursor, slice: Expr) -> Vec<Expr> {
        let vectors = b.size(&self.vectors);
        let start = b.define("start", slice * vectors);
        cursor
            .columns
            .iter()
            .map(|column| &start + column)
            .collect()
    }

    /// A total for each lane of each of a thread's vectors. Only -0 leaves every float unchanged.
    fn zeros(&self, b: &mut Builder) -> Vec<Vec<Expr>> {
        let zero = match Number::from(self.scatter.source.dtype) {
            number if number.is_float() => Expr::float(number, -0.0),
            number => Expr::int(number, 0),
        };
        let mut vector = || {
            (0..self.lanes)
                .map(|_| b.mutable("total", zero.clone()))
                .collect()
        };
        (0..self.share).map(|_| vector()).collect()
    }
}

/// The sorted positions that one entry of `level` covers.
fn span(level: usize) -> u64 {
    FAN.saturating_pow(level as u32)
}
