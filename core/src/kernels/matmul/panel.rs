//! Moves one factor's part of a tile from its buffer, through registers, to workgroup memory.
//!
//! Both factors are treated alike, as having an outer axis (the left one's rows, the right one's
//! columns) and the `k` axis. In workgroup memory a panel is `[k][outer / 4]` vectors.

use super::tile::Tile;
use crate::ir::{Access, Builder, Builtin, Expr, Memory, Number};
use crate::kernels::{Factor, Product, last};
use crate::size::Size;

/// What a thread loads: four outer positions by a few of `k`, at a time.
struct Block {
    /// Where the block lies at `k` = 0, in units of a load: one start if a load spans the four
    /// outer positions, else one for each.
    starts: Vec<Expr>,
    /// Its first `k` within the panel.
    depth: Expr,
    /// Its first vector within the panel.
    slot: Expr,
    /// One for each start.
    registers: Vec<Expr>,
}

pub(super) struct Panel {
    buffer: Memory,
    number: Number,
    /// The lanes of a load along the outer axis and along `k`. At least one of them is 1.
    outer_lanes: u32,
    depth_lanes: u32,
    /// From one load to the next along `k`, in units of a load.
    depth_stride: Expr,
    /// The last `k`, if a panel can reach past it.
    last_depth: Option<Expr>,
    pitch: u32,
    blocks: Vec<Block>,
}

/// Where a workgroup's tile is.
pub(super) struct Origin {
    /// Its position along each batch axis.
    pub batch: Vec<Expr>,
    /// Its first row and column.
    pub first: [Expr; 2],
}

impl Panel {
    /// Plans the loads of the left (`axis` 0) or right (1) factor.
    pub fn new(
        b: &mut Builder,
        product: &Product,
        tile: &Tile,
        origin: &Origin,
        axis: usize,
    ) -> Self {
        let Product { left, right, .. } = product;
        let (name, factor, outer, outer_stride, depth_stride) = match axis {
            0 => (
                "left",
                left,
                &product.m,
                &left.row_stride,
                &left.column_stride,
            ),
            _ => (
                "right",
                right,
                &product.n,
                &right.column_stride,
                &right.row_stride,
            ),
        };
        let (row_vectors, pitch) = (tile.extent[axis] / 4, tile.pitch(axis));
        let per_thread = tile.depth * row_vectors / tile.threads();
        let outer_lanes = match widest_load(factor, outer_stride, depth_stride) {
            4 => 4,
            _ => 1,
        };
        let depth_lanes = match outer_lanes {
            4 => 1,
            _ => widest_load(factor, depth_stride, outer_stride).min(per_thread),
        };
        let lanes = outer_lanes * depth_lanes;
        // `widest_load` saw to it that every distance but the contiguous one is whole loads.
        let in_loads =
            |b: &mut Builder, stride: &Size| match stride.exact_div(&u64::from(lanes).into()) {
                Some(stride) => b.size(&stride),
                None => b.index(1),
            };
        let index = b.index_type();
        let mut base = match factor.offset {
            Some(offset) => b.parameter(offset.argument, index) * (offset.scale / u64::from(lanes)),
            None => b.index(0),
        };
        for (position, stride) in origin.batch.iter().zip(&factor.batch_strides) {
            base = base + position * in_loads(b, stride);
        }
        let base = b.define(&format!("{name}_base"), base);

        let number = Number::from(product.dtype);
        // Neighbouring threads read neighbouring memory, but eight in a row must also write eight
        // different banks of workgroup memory. So this many go along the outer axis first.
        let run = match (outer_stride.is(1), tile.padding) {
            (true, _) => row_vectors,
            (false, 0) => row_vectors.min(8),
            (false, _) => depth_lanes,
        };
        let depths = tile.depth / depth_lanes;
        let blocks = (0..per_thread / depth_lanes).map(|round| {
            let id = Expr::builtin(Builtin::Thread) % tile.threads() + round * tile.threads();
            let depth = b.define("depth", &id / run % depths * depth_lanes);
            let group = b.define("group", &id / (run * depths) * run + &id % run);
            let first = &origin.first[axis] + (&group * 4).cast(index);
            // Positions past the edge repeat the last one, and their results are never used.
            let starts: Vec<_> = (0..4 / outer_lanes)
                .map(|step| {
                    let mut position = &first + step;
                    if !outer.is_multiple_of(tile.extent[axis].into()) {
                        position = position.least(last(b, outer));
                    }
                    let start = &base + position / outer_lanes * in_loads(b, outer_stride);
                    b.define(&format!("{name}_start"), start)
                })
                .collect();
            let zeros = Expr::vector(&vec![Expr::int(number, 0); lanes as usize]);
            let registers = (starts.iter())
                .map(|_| b.mutable(&format!("{name}_next"), zeros.clone()))
                .collect();
            let slot = b.define(&format!("{name}_slot"), &depth * pitch + group);
            Block {
                starts,
                depth: depth.cast(index),
                slot,
                registers,
            }
        });
        let blocks = blocks.collect();
        let ragged = !product.k.is_multiple_of(tile.depth.into());
        Self {
            buffer: b.buffer(name, factor.operand, product.dtype, Access::Read),
            number,
            outer_lanes,
            depth_lanes,
            depth_stride: in_loads(b, depth_stride),
            last_depth: ragged.then(|| last(b, &product.k)),
            pitch,
            blocks,
        }
    }

    /// Starts loading the panel that begins at `k` into registers.
    pub fn fetch(&self, b: &mut Builder, k: &Expr) {
        let lanes = (self.outer_lanes * self.depth_lanes) as u8;
        for block in &self.blocks {
            let mut depth = k + &block.depth;
            if let Some(last) = &self.last_depth {
                depth = depth.least(last);
            }
            let along = b.define("along", depth / self.depth_lanes * &self.depth_stride);
            for (start, register) in block.starts.iter().zip(&block.registers) {
                b.assign(register, b.load_lanes(self.buffer, start + &along, lanes));
            }
        }
    }

    /// Writes what [`Self::fetch`] loaded for `k` to `shared` from `start` on, with zeros past the
    /// end of `k`. They are chosen only now so that nothing waits for the loads before it must.
    pub fn stash(&self, b: &mut Builder, k: &Expr, shared: Memory, start: &Expr) {
        for block in &self.blocks {
            for step in 0..self.depth_lanes {
                let mut vector = match &block.registers[..] {
                    [whole] => whole.clone(),
                    four => {
                        let lanes: Vec<_> = four.iter().map(|r| r.lane(step as u8)).collect();
                        Expr::vector(&lanes)
                    }
                };
                if let Some(last) = &self.last_depth {
                    let inside = b.define("inside", (k + &block.depth + step).at_most(last));
                    let zero = Expr::int(self.number, 0);
                    let lanes = [0, 1, 2, 3].map(|lane| inside.select(&vector.lane(lane), &zero));
                    vector = Expr::vector(&lanes);
                }
                b.store(shared, start + &block.slot + step * self.pitch, vector);
            }
        }
    }
}

/// The most elements along an axis with this `stride` that one aligned load can bring.
///
/// A load may run past the end of that axis: a vector that starts in a buffer ends in it.
fn widest_load(factor: &Factor, stride: &Size, other_stride: &Size) -> u32 {
    let aligned = |&lanes: &u32| {
        let lanes = u64::from(lanes);
        let mut strides = factor.batch_strides.iter().chain([other_stride]);
        strides.all(|stride| stride.is_multiple_of(lanes))
            && (factor.offset).is_none_or(|offset| offset.scale.is_multiple_of(lanes))
    };
    let widest = [4, 2].into_iter().find(aligned);
    widest.filter(|_| stride.is(1)).unwrap_or(1)
}
