//! A tile of a product, on tensor cores.

use super::{Gemm, Workgroup};
use crate::ir::{Builder, Expr, Memory, Mma, Number, WARP, WARPGROUP};
use crate::kernels::mma::{Accumulator, Format, Loader, Pipeline, TilePlan, Warps};

#[derive(Clone, Copy, Debug)]
pub(super) struct MmaTile {
    pub format: Format,
    pub warps: Warps,
    pub block_k: u32,
    /// See [`Pipeline`].
    pub stages: u32,
    pub lag: u32,
    /// The workgroups that share a multiprocessor.
    pub occupancy: u32,
}

impl MmaTile {
    pub fn plans(&self, product: &Gemm) -> [TilePlan; 2] {
        let [down, across] = self.warps.block();
        [
            TilePlan::new(&product.a, [down, self.block_k], self.format),
            TilePlan::new(&product.b, [self.block_k, across], self.format),
        ]
    }

    /// The chunks of workgroup memory that it may take.
    pub fn room(&self) -> u32 {
        self.format
            .room(self.warps.threads(), self.occupancy, false)
    }
}

pub(super) fn multiply(b: &mut Builder, mut group: Workgroup, tile: MmaTile) {
    let (product, MmaTile { format, warps, .. }) = (group.product, tile);
    let (plans, threads) = (tile.plans(product), warps.threads());
    let (staging, second) = (
        Staging::widest(warps, tile.room()),
        tile.stages * plans[0].chunks(),
    );
    let chunks = staging
        .chunks()
        .max(second + tile.stages * plans[1].chunks());
    let array = b.tiles(format.cores.kind, chunks);
    b.set_occupancy(tile.occupancy);
    let [left, right] = [("a", &product.a, 0), ("b", &product.b, 1)].map(|(name, matrix, side)| {
        let (origin, offset) = ((1 - side, &group.first[side]), second * side as u32);
        Loader::new(
            b,
            name,
            (matrix, &group.batch),
            (plans[side], threads),
            origin,
            (array, offset),
        )
    });
    let corner = warps.corner(b);
    let sums = Accumulator::new(b, "sum", format, warps.bands, warps.columns);
    let pipeline = Pipeline {
        kind: format.cores.kind,
        stages: tile.stages,
        lag: tile.lag,
        stores_first: warps.is_second(&corner, format.cores.kind),
        resident: &[],
        streams: &[&left, &right],
    };
    pipeline.run(
        b,
        (&group.start, &group.end, tile.block_k),
        |b, _, stage| {
            let (left, right) = (
                warps.left(&left, stage, &corner[0]),
                right.tiles(stage, 0, &corner[1]),
            );
            sums.add(b, (&left, &right), tile.block_k);
        },
        |b, _, _, ()| sums.wait(b, tile.lag),
    );
    b.mma(Mma::Wait { pending: 0 });
    let rows = sums.sums(b);
    for first in (0..warps.columns).step_by(staging.columns as usize) {
        b.barrier();
        staging.write(b, array, rows, first);
        b.barrier();
        staging.deliver(b, array, first, &mut group);
    }
}

/// Takes the sums through workgroup memory, so that the epilogue runs along rows.
///
/// A chunk holds a thread's two columns of two rows that are 8 apart. In each such pair of rows the
/// even chunks come first and then the odd ones, each half followed by two spare chunks. That keeps
/// both the writers and the readers in different banks.
#[derive(Clone, Copy)]
struct Staging {
    warps: Warps,
    /// How many of each warpgroup's columns go through at a time.
    columns: u32,
}

impl Staging {
    fn widest(warps: Warps, room: u32) -> Self {
        let mut staging = Self {
            warps,
            columns: warps.columns,
        };
        while staging.chunks() > room && staging.columns.is_multiple_of(32) {
            staging.columns /= 2;
        }
        staging
    }

    /// The groups of four columns in a row.
    fn groups(self) -> u32 {
        self.warps.grid[1] * self.columns / 4
    }

    fn half(self) -> u32 {
        self.groups() + 2
    }

    fn chunks(self) -> u32 {
        self.warps.block()[0] * self.half()
    }

    /// Writes each warpgroup's columns from `first` on.
    fn write(self, b: &mut Builder, array: Memory, rows: &[Vec<Expr>], first: u32) {
        let (thread, down) = (Expr::thread(), self.warps.grid[0]);
        let warpgroup = &thread / WARPGROUP;
        let pair = &warpgroup % down * (32 * self.warps.bands)
            + &thread / WARP % 4 * 8
            + &thread % WARP / 4;
        let group = warpgroup / down * (self.columns / 4) + &thread % 4 / 2;
        let own = b.define("own", (pair * 2 + &thread % 2) * self.half() + group);
        for (band, rows) in (0_u32..).zip(rows.chunks(2)) {
            for block in 0..self.columns / 8 {
                let columns = rows
                    .iter()
                    .flat_map(|row| &row[(first / 4 + 2 * block) as usize..][..2]);
                let words = Vec::from_iter(columns.map(|sum| sum.bitcast(Number::U32)));
                b.store(
                    array,
                    &own + (band * 64 * self.half() + 2 * block),
                    Expr::vector(&words),
                );
            }
        }
    }

    fn deliver(self, b: &mut Builder, array: Memory, first: u32, workgroup: &mut Workgroup) {
        let (groups, own) = (self.groups(), self.columns / 4);
        let slots = (
            Expr::word(0),
            Expr::word(self.warps.block()[0] / 2 * groups),
            self.warps.threads().into(),
        );
        b.repeat("slot", slots, |b, slot| {
            let slot = b.define("slot", slot + Expr::thread());
            let (pair, group) = (
                b.define("pair", &slot / groups),
                b.define("group", slot % groups),
            );
            let halves = [0, 1].map(|odd| {
                b.define(
                    "sums",
                    b.load(array, (&pair * 2 + odd) * self.half() + &group),
                )
            });
            let group = b.define(
                "group",
                &group / own * (self.warps.columns / 4) + &group % own + first / 4,
            );
            for row in 0..2 {
                let words = halves
                    .iter()
                    .flat_map(|half| [2 * row, 2 * row + 1].map(|lane| half.lane(lane)));
                let four = Vec::from_iter(words.map(|word| word.bitcast(Number::F32)));
                workgroup.deliver(
                    b,
                    &(&pair / 8 * 16 + &pair % 8 + 8 * u32::from(row)),
                    &group,
                    &four,
                );
            }
        });
    }
}
