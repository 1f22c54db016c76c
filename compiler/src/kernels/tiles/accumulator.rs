//! One thread's part of a tile's results, in registers.

use super::Tile;
use crate::ir::{Builder, Builtin, Expr, Intrinsic, Memory, Number};

/// A thread's coordinates in its tile's grid of threads.
pub(in crate::kernels) struct ThreadCoords {
    /// Its first group of four rows and of four columns. Its others lie a grid of threads apart.
    pub place: [Expr; 2],
    pub slice: Expr,
}

impl ThreadCoords {
    pub fn new(b: &mut Builder, tile: &Tile) -> Self {
        // Threads go in pairs down the rows, so that neighbours share each vector that they read.
        // The remainders also show a shader compiler that no index needs a bounds check.
        let (id, [down, across]) = (Expr::builtin(Builtin::Thread), tile.thread_grid());
        let row = (&id / (2 * across) * 2 + &id % 2) % down;
        Self {
            place: [b.define("down", row), b.define("across", &id / 2 % across)],
            slice: match tile.sliced_k {
                1 => Expr::int(Number::U32, 0),
                sliced_k => b.define("slice", &id / (down * across) % sliced_k),
            },
        }
    }
}

pub(in crate::kernels) struct Accumulator<'a> {
    tile: Tile,
    coords: &'a ThreadCoords,
    /// By row, then by column.
    pub rows: Vec<Vec<Expr>>,
}

impl<'a> Accumulator<'a> {
    pub fn new(
        b: &mut Builder,
        name: &str,
        number: Number,
        tile: Tile,
        coords: &'a ThreadCoords,
    ) -> Self {
        let mut row = |row| -> Vec<_> {
            (0..4 * tile.thread_tile[1])
                .map(|column| b.mutable(&format!("{name}{row}_{column}"), Expr::int(number, 0)))
                .collect()
        };
        let rows = (0..4 * tile.thread_tile[0]).map(&mut row).collect();
        Self { tile, coords, rows }
    }

    /// Adds this thread's slice of the two operands' tiles, each given by its array and its start there.
    pub fn add(&self, b: &mut Builder, loaders: [(Memory, Expr); 2]) {
        let (tile, coords) = (self.tile, self.coords);
        let own = [0, 1].map(|side| {
            let own = &loaders[side].1 + &coords.slice * tile.pitch(side) + &coords.place[side];
            b.define(["a_own", "b_own"][side], own)
        });
        for depth in (0..tile.block_k).step_by(tile.sliced_k as usize) {
            let [left, right] = [0, 1].map(|side| {
                let mut numbers = Vec::new();
                for group in 0..tile.thread_tile[side] {
                    let offset = depth * tile.pitch(side) + group * tile.thread_grid()[side];
                    let vector = b.load(loaders[side].0, &own[side] + offset);
                    let vector = b.define(["a", "b"][side], vector);
                    numbers.extend((0..4).map(|lane| vector.lane(lane)));
                }
                numbers
            });
            for (sums, left) in self.rows.iter().zip(&left) {
                for (sum, right) in sums.iter().zip(&right) {
                    let terms = [left.clone(), right.clone(), sum.clone()];
                    b.assign(sum, Expr::intrinsic(Intrinsic::Fma, &terms));
                }
            }
        }
    }

    /// Which of the tile's groups of four is this thread's `nth` along the rows (0) or columns (1).
    pub fn group(&self, side: usize, nth: usize) -> Expr {
        &self.coords.place[side] + nth as u32 * self.tile.thread_grid()[side]
    }

    /// Which of the tile's rows (0) or columns (1) is this thread's `nth`.
    pub fn position(&self, side: usize, nth: usize) -> Expr {
        let skipped = nth as u32 / 4 * self.tile.thread_grid()[side] * 4;
        &self.coords.place[side] * 4 + (skipped + nth as u32 % 4)
    }

    /// Each four of its sums that lie side by side, with their row and group of columns in the tile.
    pub fn vectors(&self) -> impl Iterator<Item = (Expr, Expr, &[Expr])> {
        self.rows.iter().enumerate().flat_map(move |(row, sums)| {
            let thread_tile = sums.chunks(4).enumerate();
            thread_tile
                .map(move |(group, four)| (self.position(0, row), self.group(1, group), four))
        })
    }
}
