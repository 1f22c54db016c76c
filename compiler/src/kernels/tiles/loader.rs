//! Moves one operand's tile from its buffer, through registers, to workgroup memory.
//!
//! Both operands are treated alike, as having an outer axis (A's rows, B's columns) and the `k`
//! axis. In workgroup memory a tile is `[k][outer / 4]` vectors.

use super::Tile;
use crate::graph::DType;
use crate::ir::{Access, Builder, Builtin, Expr, Intrinsic, Memory, Number, Storage};
use crate::kernels::matrix::Cursor;
use crate::kernels::{Matrix, last};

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
    /// Whether its registers hold pairs of a half type, as they lie. To convert them at once would be
    /// to wait for the loads.
    is_packed: bool,
    matrix: &'a Matrix,
    /// Which of its axes is the outer one.
    side: usize,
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
    starts: Vec<Vec<Cursor>>,
}

impl<'a> TileLoader<'a> {
    /// Plans the loads of A (`side` 0) or B (1), at one position in the batch. Half types may
    /// be bound `as_words`, which takes one more binding if the kernel also reads them otherwise.
    pub fn new(
        b: &mut Builder,
        name: &'a str,
        (matrix, side): (&'a Matrix, usize),
        tile: &Tile,
        batch: &[Expr],
        as_words: bool,
    ) -> Self {
        let (outer, depth) = (&matrix.axes[side], &matrix.axes[1 - side]);
        let (row_vectors, pitch) = (tile.block[side] / 4, tile.pitch(side));
        let total = tile.block_k * row_vectors;
        let per_thread = total.div_ceil(tile.threads());
        let (outer_lanes, depth_lanes) = match matrix.widest_load(side, 4) {
            4 => (4, 1),
            _ => (1, matrix.widest_load(1 - side, 4).min(per_thread)),
        };
        let lanes = outer_lanes * depth_lanes;
        let base = matrix.start(b, batch, lanes);
        let (number, index) = (Number::from(matrix.dtype), b.index_type());
        let is_packed =
            as_words && matrix.dtype.is_half() && lanes > 1 && matrix.quantization.is_none();
        let register = match is_packed {
            true => Number::U32.times(lanes as u8 / 2),
            false => number.times(lanes as u8),
        };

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
            let zeros = Expr::zeros(register);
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
            buffer: match is_packed {
                true => b.buffer(name, matrix.operand, Storage::U32, Access::Read),
                false => matrix.bind(b, name),
            },
            is_packed,
            base: b.define(&format!("{name}_base"), base),
            number,
            matrix,
            side,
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
                let lanes = [self.outer_lanes, self.lanes()];
                let mut cursor = self.matrix.locate(b, self.side, position, lanes);
                cursor.distance = b.define(
                    &format!("{}_start", self.name),
                    &self.base + cursor.distance,
                );
                cursor
            };
            (0..block.registers.len()).map(start).collect()
        };
        let starts = self.blocks.iter().map(&mut starts_of).collect();
        TileIterator {
            loader: self,
            starts,
        }
    }

    fn element(&self, register: &Expr, lane: u8) -> Expr {
        if !self.is_packed {
            return register.lane(lane);
        }
        let word = register.lane(lane / 2);
        match (self.matrix.dtype, lane % 2) {
            (DType::F16, half) => (word >> (16 * u32::from(half))).apply(Intrinsic::UnpackF16),
            (_, 0) => (word << 16).bitcast(Number::F32),
            _ => (word & 0xffff_0000_u32).bitcast(Number::F32),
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
            let lanes = [loader.depth_lanes, loader.lanes()];
            let along = loader.matrix.locate(b, 1 - loader.side, depth, lanes);
            for (start, register) in starts.iter().zip(&block.registers) {
                let (at, inside) = (
                    &start.distance + &along.distance,
                    loader.matrix.inside(b, [start, &along]),
                );
                if !inside.is_empty() {
                    b.assign(register, Expr::zeros(register.ty()));
                }
                b.when_all(inside, |b| {
                    let loaded = loader
                        .matrix
                        .load(b, loader.buffer, at, register.ty().lanes);
                    b.assign(register, loaded);
                });
            }
        }
    }

    /// Writes what [`Self::load_global`] loaded for `k` to `shared` from `start` on, with zeros past the
    /// end of `k`. They are chosen only now so that nothing waits for the loads before it must.
    pub(super) fn store_shared(&self, b: &mut Builder, k: &Expr, shared: Memory, start: &Expr) {
        let loader = self.loader;
        let steps = |block| (0..loader.depth_lanes).map(move |step| (block, step));
        b.when_all(loader.employed.clone(), |b| {
            for (block, step) in loader.blocks.iter().flat_map(steps) {
                let mut vector = match &block.registers[..] {
                    [whole] if loader.is_packed => {
                        Expr::vector(&[0, 1, 2, 3].map(|lane| loader.element(whole, lane)))
                    }
                    [whole] => whole.clone(),
                    four => Expr::vector(&Vec::from_iter(
                        four.iter().map(|it| loader.element(it, step as u8)),
                    )),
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
