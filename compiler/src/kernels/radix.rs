//! A stable radix sort of long rows, by one byte of the keys at a time, lowest first.
//!
//! A row is cut into tiles. In each pass one kernel counts each tile's digits, a scan turns the
//! counts into places, and a third kernel ranks each tile's keys and moves them there. It sorts the
//! tile in workgroup memory first, so that neighbouring threads write neighbouring places. No
//! workgroup waits for another, which WebGPU would not promise to allow.

use super::sort::{Sort, Sorted};
use super::{Dense, Numbers, Routine, THREADS, scan};
use crate::Capabilities;
use crate::graph::{DType, Reduction};
use crate::ir::{Argument, Atomic, Builder, Expr, Intrinsic, Launch, Memory, Number};

/// One for each thread.
const DIGITS: u32 = THREADS;
/// Threads rank their keys in *cohorts*, which have a bit each in a word.
const COHORT: u32 = 32;
const COHORTS: u32 = THREADS / COHORT;
/// The workgroup memory that is not the tile: two words for each digit of each cohort, and two more.
const TABLE_BYTES: u32 = 4 * DIGITS * (2 * COHORTS + 2);
/// With shorter rows, or fewer elements in all, merging takes less time than so many launches.
const SHORTEST_ROW: u64 = 4096;
const FEWEST_ELEMENTS: u64 = 1 << 19;

pub(super) struct Radix<'a> {
    sort: &'a Sort<'a>,
    /// The keys of each thread.
    items: u32,
}

/// The keys and positions that a pass reads, unless it is the first.
type Source = Option<[Numbers; 2]>;

impl<'a> Radix<'a> {
    /// `None` where merging is better, or the device has too little workgroup memory.
    pub fn new(sort: &'a Sort<'a>, capabilities: &Capabilities) -> Option<Self> {
        let key_bytes = if sort.key_type == Number::I64 { 8 } else { 4 };
        let items =
            (capabilities.shared_bytes.checked_sub(TABLE_BYTES)? / (THREADS * key_bytes)).min(16);
        let suits = (SHORTEST_ROW..1 << 31).contains(&sort.length.upper())
            && sort.elements() >= FEWEST_ELEMENTS;
        (suits && items >= 4).then_some(Self { sort, items })
    }

    pub fn append(&self, routine: &mut Routine, out: Sorted) {
        let (sort, bytes) = (self.sort, self.sort.key_bytes.clone());
        let spare = Vec::from_iter((1..bytes.len().min(3)).map(|_| {
            [sort.key_type, Number::U32].map(|number| routine.numbers(number, sort.elements()))
        }));
        let table = self.tiles() * u64::from(DIGITS);
        let [counts, ends] =
            [(); 2].map(|()| routine.numbers(Number::I32, sort.rows.upper() * table));
        let mut source = None;
        for (pass, byte) in bytes.clone().enumerate() {
            routine.launches.push(self.count(source, byte, counts));
            let counts = Dense {
                operand: counts.operand,
                dtype: DType::I32,
            };
            scan::append(
                routine,
                counts,
                ends.operand,
                [sort.rows, &table.into()],
                Reduction::Sum,
            );
            let next = (byte + 1 < bytes.end).then(|| spare[pass % 2]);
            let target = next.map_or(out, |[keys, positions]| (Some(keys), positions));
            routine
                .launches
                .push(self.scatter(source, byte, ends, target));
            source = next;
        }
    }

    fn tile(&self) -> u32 {
        self.items * THREADS
    }

    /// In a row.
    fn tiles(&self) -> u64 {
        self.sort.length.upper().div_ceil(self.tile().into())
    }

    fn count(&self, source: Source, byte: u32, counts: Numbers) -> Launch {
        self.launch(("count", "counts each tile's digits"), byte, |b, tile| {
            let histogram = b.shared("histogram", Number::U32, DIGITS);
            b.store(histogram, Expr::thread(), Expr::word(0));
            let places =
                Vec::from_iter((0..self.items).map(|item| Expr::thread() + item * THREADS));
            let keys = Vec::from_iter(places.iter().map(|place| self.key(b, source, tile, place)));
            b.barrier();
            for (place, key) in places.iter().zip(&keys) {
                b.when(place.lt(&tile.len), |b| {
                    b.atomic(Atomic::Add, histogram, tile.digit(key), Expr::word(1));
                });
            }
            b.barrier();
            let counts = counts.write(b, "counts");
            b.store(
                counts,
                tile.entry.clone(),
                b.load(histogram, Expr::thread()).cast(Number::I32),
            );
        })
    }

    fn scatter(
        &self,
        source: Source,
        byte: u32,
        ends: Numbers,
        (keys_out, positions_out): Sorted,
    ) -> Launch {
        self.launch(
            (
                "scatter",
                "ranks a tile's keys by one digit, and moves them",
            ),
            byte,
            |b, tile| {
                let (thread, index) = (Expr::thread(), b.index_type());
                let first = b.define(
                    "first",
                    &thread / COHORT * (COHORT * self.items) + &thread % COHORT,
                );
                let places = Vec::from_iter((0..self.items).map(|item| &first + item * COHORT));
                let keys =
                    Vec::from_iter(places.iter().map(|place| self.key(b, source, tile, place)));
                // What is past the end comes last in the tile already, and stays there.
                let digits = places
                    .iter()
                    .zip(&keys)
                    .map(|(place, key)| place.lt(&tile.len).select(&tile.digit(key), DIGITS - 1));
                let slots = Vec::from_iter(digits.map(|digit| &thread / COHORT * DIGITS + digit));
                let (counts, ranks) = rank_in_cohorts(b, &slots);

                let ends = ends.read(b, "ends");
                let before = b.define(
                    "before",
                    b.load(ends, tile.entry.max(1) - 1).cast(Number::U32),
                );
                let is_first = thread.equals(0) & tile.first.equals(0);
                let offsets = place_cohorts(b, counts, is_first.select(&Expr::word(0), before));
                let sorted = Vec::from_iter(
                    (slots.into_iter().zip(ranks))
                        .map(|(slot, rank)| b.define("sorted", b.load(counts, slot) + rank)),
                );

                let staged = b.shared("tile", self.sort.key_type, self.tile());
                (sorted.iter().zip(keys))
                    .for_each(|(place, key)| b.store(staged, place.clone(), key));
                let positions = Vec::from_iter(places.iter().map(|place| match source {
                    Some([_, positions]) => {
                        let positions = positions.read(b, "positions");
                        b.define("position", b.load(positions, tile.element(place)))
                    }
                    None => &tile.first + place,
                }));
                b.barrier();
                let places = Vec::from_iter((0..self.items).map(|item| &thread + item * THREADS));
                let targets = Vec::from_iter(places.iter().map(|place| {
                    let key = b.define("key", b.load(staged, place.clone()));
                    let target = b.define(
                        "target",
                        &tile.row_start + (b.load(offsets, tile.digit(&key)) + place).cast(index),
                    );
                    if let Some(keys) = keys_out {
                        let keys = keys.write(b, "sorted_keys");
                        b.when(place.lt(&tile.len), |b| b.store(keys, target.clone(), key));
                    }
                    target
                }));
                b.barrier();
                for (place, position) in sorted.into_iter().zip(positions) {
                    b.store(staged, place, position.cast(self.sort.key_type));
                }
                b.barrier();
                let (number, out) = (
                    positions_out.storage.number(),
                    positions_out.write(b, "sorted_positions"),
                );
                for (place, target) in places.into_iter().zip(targets) {
                    b.when(place.lt(&tile.len), |b| {
                        b.store(out, target, b.load(staged, place).cast(number))
                    });
                }
            },
        )
    }

    /// A workgroup for each tile. The byte is a parameter, so passes share a kernel.
    fn launch(
        &self,
        (stage, comment): (&str, &str),
        byte: u32,
        body: impl FnOnce(&mut Builder, &Tile),
    ) -> Launch {
        let (sort, mut b) = (self.sort, self.sort.builder(stage, comment));
        let (row, number) = (b.workgroup() / self.tiles(), b.workgroup() % self.tiles());
        let needed = super::grid::in_this_run(&mut b, [(&row, sort.rows)]);
        b.when_all(needed, |b| {
            let length = b.size(sort.length);
            let first = b.define("first", (&number * self.tile()).cast(Number::U32));
            let words = length.cast(Number::U32);
            let is_sign = sort.key_type != Number::U32
                && byte + 1 == if sort.key_type == Number::I64 { 8 } else { 4 };
            let tile = Tile {
                row_start: b.define("row_start", &row * length),
                len: b.define("len", words.max(&first) - &first),
                last: b.define("last", words - 1),
                entry: b.define(
                    "entry",
                    (&row * DIGITS + b.thread()) * self.tiles() + number,
                ),
                shift: b.parameter(Argument::Fixed((8 * byte).into()), Number::U32),
                flip: b.parameter(Argument::Fixed(u64::from(is_sign) << 7), Number::U32),
                first,
            };
            body(b, &tile);
        });
        b.finish(THREADS, sort.rows.upper() * self.tiles())
    }

    fn key(&self, b: &mut Builder, source: Source, tile: &Tile, place: &Expr) -> Expr {
        let memory = source
            .map_or(self.sort.input, |[keys, _]| keys)
            .read(b, "keys");
        let loaded = b.define("loaded", b.load(memory, tile.element(place)));
        let key = if source.is_some() {
            loaded
        } else {
            (self.sort.key)(b, loaded)
        };
        b.define("key", key)
    }
}

/// A workgroup's tile. Positions within a row are `U32`.
struct Tile {
    row_start: Expr,
    first: Expr,
    /// How much of the row is left from there on, and the row's last position.
    len: Expr,
    last: Expr,
    /// Where the table of counts, `[rows, digits, tiles]`, has this thread's digit of this tile.
    entry: Expr,
    shift: Expr,
    /// The bit of the digit that is a sign, if one is.
    flip: Expr,
}

impl Tile {
    /// Where the element at this place in the tile is, or the row's last.
    fn element(&self, place: &Expr) -> Expr {
        &self.row_start
            + (&self.first + place)
                .min(&self.last)
                .cast(self.row_start.number())
    }

    fn digit(&self, key: &Expr) -> Expr {
        ((key >> self.shift.cast(key.number())).cast(Number::U32) & (DIGITS - 1)) ^ &self.flip
    }
}

/// Each key's rank among those of its cohort with its digit, and the array that has counted them.
/// A key's `slot` there is its cohort and its digit.
///
/// In each round every thread adds its own bit to a word for its slot. What that word has gained
/// says which threads had the same digit, whatever the order of their additions.
fn rank_in_cohorts(b: &mut Builder, slots: &[Expr]) -> (Memory, Vec<Expr>) {
    let [peers, counts] =
        ["peers", "counts"].map(|name| b.shared(name, Number::U32, COHORTS * DIGITS));
    for cohort in 0..COHORTS {
        for array in [peers, counts] {
            b.store(array, Expr::thread() + cohort * DIGITS, Expr::word(0));
        }
    }
    b.barrier();
    let bit = b.define("bit", Expr::word(1) << (Expr::thread() % COHORT));
    let (mut ranks, mut before) = (Vec::new(), Expr::word(0));
    for (round, slot) in slots.iter().enumerate() {
        let slot = b.define("slot", slot.clone());
        b.atomic(Atomic::Add, peers, slot.clone(), bit.clone());
        b.barrier();
        let same = b.define("same", b.load(peers, slot.clone()) - &before);
        let rank = b.load(counts, slot.clone()) + (&same & (&bit - 1)).apply(Intrinsic::CountOnes);
        let rank = ranks.push_mut(b.define("rank", rank));
        if let Some(next) = slots.get(round + 1) {
            before = b.define("before", b.load(peers, next.clone()));
        }
        b.barrier();
        let is_last = (same >> 1).lt(&bit);
        b.when(is_last, |b| b.store(counts, slot, &*rank + 1));
    }
    b.barrier();
    (counts, ranks)
}

/// Turns each count into the place in the sorted tile of the first key that it counts. Returns the
/// array of how far each digit's keys go from there, given where this thread's digit starts in the row.
fn place_cohorts(b: &mut Builder, counts: Memory, start_in_row: Expr) -> Memory {
    const GROUP: u32 = 16;
    let digit = Expr::thread();
    let mut running = vec![Expr::word(0)];
    for cohort in 0..COHORTS {
        let total = &running[cohort as usize] + b.load(counts, &digit + cohort * DIGITS);
        running.push(b.define("running", total));
    }
    // A scan of the digits' totals in two levels: within groups, and then of the groups.
    let [totals, offsets] = ["totals", "offsets"].map(|name| b.shared(name, Number::U32, DIGITS));
    let earlier = |b: &mut Builder, array, first: Expr, count: Expr| {
        let terms = (0..GROUP - 1).map(|nth| count.gt(nth).select(&b.load(array, &first + nth), 0));
        let sum = terms.fold(Expr::word(0), |sum, term| sum + term);
        b.define("earlier", sum)
    };
    let total = &running[COHORTS as usize];
    b.store(offsets, digit.clone(), total.clone());
    b.barrier();
    let in_group = earlier(b, offsets, &digit / GROUP * GROUP, &digit % GROUP);
    b.when((&digit % GROUP).equals(GROUP - 1), |b| {
        b.store(totals, &digit / GROUP, &in_group + total)
    });
    b.barrier();
    let start = earlier(b, totals, Expr::word(0), &digit / GROUP) + in_group;
    let start = b.define("start", start);
    for (cohort, before) in (0..COHORTS).zip(&running) {
        b.store(counts, &digit + cohort * DIGITS, &start + before);
    }
    b.store(offsets, digit, start_in_row - start);
    b.barrier();
    offsets
}
