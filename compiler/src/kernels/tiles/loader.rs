//! Moves one operand's tile from its buffer, through registers, to workgroup memory.
//!
//! Both operands are treated alike, as having an outer axis (A's rows, B's columns) and the `k`
//! axis. In workgroup memory a tile is `[k][outer / 4]` vectors.

use super::{Tile, when_all};
use crate::ir::{Builder, Builtin, Expr, Memory, Number};
use crate::kernels::{Axis, Matrix, last};

/// What a thread loads at a time: four outer positions by a few of `k`.
struct Block {
    /// Its first outer position and its first `k`, within the tile.
    outer: Expr,
    depth: Expr,
    /// Its first vector within the tile.
    slot: Expr,
    /// One if a load spans the four outer positions, else one for each.
    registers: Vec<Expr>,
}

pub(in crate::kernels) struct TileLoader<'a> {
    name: &'a str,
    buffer: Memory,
    /// Where the matrix starts, in loads.
    base: Expr,
    number: Number,
    outer: &'a Axis,
    depth: &'a Axis,
    /// The lanes of a load along the outer axis and along `k`. At least one of them is 1.
    outer_lanes: u32,
    depth_lanes: u32,
    /// The last outer position and the last `k`, if a tile can reach past them.
    last_outer: Option<Expr>,
    last_depth: Option<Expr>,
    pitch: u32,
    vectors: u32,
    /// Whether this thread has a block, where there are more threads than blocks.
    employed: Option<Expr>,
    blocks: Vec<Block>,
}

/// A loader that is aimed at one place along the outer axis.
pub(in crate::kernels) struct TileIterator<'a> {
    loader: &'a TileLoader<'a>,
    /// Where each register of each block is loaded from at `k` = 0.
    starts: Vec<Vec<Expr>>,
}

impl<'a> TileLoader<'a> {
    /// Plans the loads of A (`side` 0) or B (1), at one position in the batch.
    pub fn new(
        b: &mut Builder,
        name: &'a str,
        (matrix, side): (&'a Matrix, usize),
        tile: &Tile,
        batch: &[Expr],
    ) -> Self {
        let (outer, depth) = (&matrix.axes[side], &matrix.axes[1 - side]);
        let (row_vectors, pitch) = (tile.block[side] / 4, tile.pitch(side));
        let total = tile.block_k * row_vectors;
        let per_thread = total.div_ceil(tile.threads());
        let (outer_lanes, depth_lanes) = match matrix.widest_load(side) {
            4 => (4, 1),
            _ => (1, matrix.widest_load(1 - side).min(per_thread)),
        };
        let lanes = outer_lanes * depth_lanes;
        let base = matrix.start(b, batch, lanes);
        let (number, index) = (Number::from(matrix.dtype), b.index_type());

        // Neighbouring threads read neighbouring memory, but eight in a row must also write eight
        // different banks of workgroup memory. So this many go along the outer axis first.
        let run = match (outer.locality() > depth.locality(), tile.padding) {
            (true, _) => row_vectors,
            (false, 0) => row_vectors.min(8),
            (false, _) => depth_lanes,
        };
        let (thread, depths) = (Expr::builtin(Builtin::Thread), tile.block_k / depth_lanes);
        let blocks = (0..per_thread / depth_lanes).map(|round| {
            let id = &thread % tile.threads().min(total) + round * tile.threads();
            let depth = b.define("depth", &id / run % depths * depth_lanes);
            let group = b.define("group", &id / (run * depths) * run + &id % run);
            let zeros = Expr::vector(&vec![Expr::int(number, 0); lanes as usize]);
            Block {
                outer: (&group * 4).cast(index),
                depth: depth.cast(index),
                slot: b.define(&format!("{name}_slot"), &depth * pitch + group),
                registers: (0..4 / outer_lanes)
                    .map(|_| b.mutable(&format!("{name}_next"), zeros.clone()))
                    .collect(),
            }
        });
        let blocks = blocks.collect();
        let [last_outer, last_depth] =
            [(outer, tile.block[side]), (depth, tile.block_k)].map(|(axis, step)| {
                (!axis.len.is_multiple_of(step.into())).then(|| last(b, &axis.len))
            });
        Self {
            name,
            buffer: matrix.bind(b, name),
            base: b.define(&format!("{name}_base"), base),
            number,
            outer,
            depth,
            outer_lanes,
            depth_lanes,
            last_outer,
            last_depth,
            pitch,
            vectors: tile.block_k * pitch,
            employed: (total < tile.threads()).then(|| thread.lt(total)),
            blocks,
        }
    }

    /// Aims at the outer positions from `first` on. Any past the edge repeat the last one, so
    /// their results must not be used.
    pub fn at(&self, b: &mut Builder, first: &Expr) -> TileIterator<'_> {
        let mut starts_of = |block: &Block| -> Vec<_> {
            let start = |step: usize| {
                let position = at_most(first + &block.outer + step, &self.last_outer);
                let along = (self.outer).distance(b, position, self.outer_lanes, self.lanes());
                b.define(&format!("{}_start", self.name), &self.base + along)
            };
            (0..block.registers.len()).map(start).collect()
        };
        let starts = self.blocks.iter().map(&mut starts_of).collect();
        TileIterator {
            loader: self,
            starts,
        }
    }

    fn lanes(&self) -> u32 {
        self.outer_lanes * self.depth_lanes
    }
}

impl TileIterator<'_> {
    /// The vectors that one step takes in workgroup memory.
    pub(super) fn vectors(&self) -> u32 {
        self.loader.vectors
    }

    /// Starts loading the step that begins at `k` into registers.
    pub fn load_global(&self, b: &mut Builder, k: &Expr) {
        let loader = self.loader;
        for (block, starts) in loader.blocks.iter().zip(&self.starts) {
            let depth = at_most(k + &block.depth, &loader.last_depth);
            let along = (loader.depth).distance(b, depth, loader.depth_lanes, loader.lanes());
            let along = b.define("along", along);
            for (start, register) in starts.iter().zip(&block.registers) {
                let loaded = b.load_lanes(loader.buffer, start + &along, loader.lanes() as u8);
                b.assign(register, loaded);
            }
        }
    }

    /// Writes what [`Self::load_global`] loaded for `k` to `shared` from `start` on, with zeros past the
    /// end of `k`. They are chosen only now so that nothing waits for the loads before it must.
    pub(super) fn store_shared(&self, b: &mut Builder, k: &Expr, shared: Memory, start: &Expr) {
        let loader = self.loader;
        let steps = |block| (0..loader.depth_lanes).map(move |step| (block, step));
        when_all(b, Vec::from_iter(loader.employed.clone()), |b| {
            for (block, step) in loader.blocks.iter().flat_map(steps) {
                let mut vector = match &block.registers[..] {
                    [whole] => whole.clone(),
                    four => Expr::vector(&Vec::from_iter(four.iter().map(|r| r.lane(step as u8)))),
                };
                if let Some(last) = &loader.last_depth {
                    let inside = b.define("inside", (k + &block.depth + step).le(last));
                    let zero = Expr::int(loader.number, 0);
                    let lanes = [0, 1, 2, 3].map(|lane| inside.select(&vector.lane(lane), &zero));
                    vector = Expr::vector(&lanes);
                }
                b.store(shared, start + &block.slot + step * loader.pitch, vector);
            }
        });
    }
}

fn at_most(position: Expr, last: &Option<Expr>) -> Expr {
    last.iter().fold(position, |at, last| at.min(last))
}
