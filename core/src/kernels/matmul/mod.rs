//! The tiled matrix product.
//!
//! A workgroup walks along `k`. At each step it holds a panel of each factor in workgroup memory,
//! and every thread adds their outer products to its own block of sums, while the next panels are
//! already on their way to registers.

mod panel;
mod tile;

use super::{Epilogue, Product, tree_sum};
use crate::backend::Capabilities;
use crate::ir::{Builder, Builtin, Expr, Intrinsic, Launch, Memory, Number};
use crate::size::Size;
use panel::{Origin, Panel};
use tile::Tile;

/// Completes `builder` as a kernel that computes `product` and hands it to `epilogue`.
pub(crate) fn matmul(
    mut builder: Builder,
    product: &Product,
    capabilities: &Capabilities,
    epilogue: &mut Epilogue<'_>,
) -> Launch {
    let b = &mut builder;
    let tile = Tile::choose(product, capabilities);
    let sizes = [&product.m, &product.n];
    let [down, across] = [0, 1].map(|axis| sizes[axis].upper().div_ceil(tile.extent[axis].into()));
    let batch: Size = product.batch.iter().product();

    let matrix = b.define("matrix", b.workgroup() / (down * across));
    let first = [
        b.define("first_row", b.workgroup() / across % down * tile.extent[0]),
        b.define("first_column", b.workgroup() % across * tile.extent[1]),
    ];
    // The grid covers the largest sizes, so in this run some workgroups may have nothing to do.
    let needed = [
        (&matrix, &batch),
        (&first[0], sizes[0]),
        (&first[1], sizes[1]),
    ]
    .into_iter()
    .filter(|(_, size)| size.constant().is_none())
    .map(|(position, size)| position.below(b.size(size)))
    .reduce(|all, next| all & next);
    when(b, needed, |b| {
        let origin = Origin {
            batch: unravel(b, &matrix, &product.batch),
            first,
        };
        let thread = Thread::new(b, product, tile);
        thread.accumulate(b, &origin);
        let mut results = Results {
            product,
            tile,
            matrix,
            first: origin.first,
            epilogue,
        };
        match tile.slices {
            1 => thread.deliver(b, &mut results),
            _ => thread.join_slices(b, &mut results),
        }
    });
    builder.finish(tile.threads(), batch.upper() * down * across)
}

/// One thread's part in a tile.
struct Thread<'a> {
    product: &'a Product,
    tile: Tile,
    shared: Memory,
    /// Its first group of four rows and of four columns. Its others lie a team apart.
    place: [Expr; 2],
    slice: Expr,
    /// By row, then by column.
    sums: Vec<Vec<Expr>>,
}

impl<'a> Thread<'a> {
    fn new(b: &mut Builder, product: &'a Product, tile: Tile) -> Self {
        let number = Number::from(product.dtype);
        // Threads go in pairs down the rows, so that neighbours share each vector that they read.
        // The remainders also show a shader compiler that no index needs a bounds check.
        let (id, [down, across]) = (Expr::builtin(Builtin::Thread), tile.team());
        let row = (&id / (2 * across) * 2 + &id % 2) % down;
        let sums = |b: &mut Builder, row| -> Vec<_> {
            (0..4 * tile.groups[1])
                .map(|column| b.mutable(&format!("sum{row}_{column}"), Expr::int(number, 0)))
                .collect()
        };
        Self {
            product,
            tile,
            shared: b.shared("panels", number.times(4), tile.shared_vectors()),
            place: [b.define("down", row), b.define("across", &id / 2 % across)],
            slice: match tile.slices {
                1 => Expr::int(Number::U32, 0),
                slices => b.define("slice", &id / (down * across) % slices),
            },
            sums: (0..4 * tile.groups[0]).map(|row| sums(b, row)).collect(),
        }
    }

    fn accumulate(&self, b: &mut Builder, origin: &Origin) {
        let tile = self.tile;
        let panels = [0, 1].map(|axis| Panel::new(b, self.product, &tile, origin, axis));
        let (zero, end) = (b.index(0), b.size(&self.product.k));
        panels.iter().for_each(|panel| panel.fetch(b, &zero));
        b.repeat("k", (zero, end.clone(), tile.depth.into()), |b, k| {
            let stage = match tile.stages {
                1 => Expr::int(Number::U32, 0),
                stages => (&k / tile.depth).cast(Number::U32) % stages,
            };
            let left = b.define("stage", stage * tile.stage_vectors());
            let starts = [left.clone(), left + tile.depth * tile.pitch(0)];
            for (panel, start) in panels.iter().zip(&starts) {
                panel.stash(b, &k, self.shared, start);
            }
            b.barrier();
            let next = b.define("next", &k + tile.depth);
            b.when(next.below(&end), |b| {
                panels.iter().for_each(|panel| panel.fetch(b, &next));
            });
            self.multiply(b, &starts);
            // With two stages, the next step's barrier comes before this one is overwritten.
            if tile.stages == 1 {
                b.barrier();
            }
        });
    }

    /// Adds this thread's slice of the panels at `starts` to its sums.
    fn multiply(&self, b: &mut Builder, starts: &[Expr; 2]) {
        let tile = self.tile;
        let own = [0, 1].map(|axis| {
            let own = &starts[axis] + &self.slice * tile.pitch(axis) + &self.place[axis];
            b.define(["left_own", "right_own"][axis], own)
        });
        for depth in (0..tile.depth).step_by(tile.slices as usize) {
            let [left, right] = [0, 1].map(|axis| {
                let mut numbers = Vec::new();
                for group in 0..tile.groups[axis] {
                    let offset = depth * tile.pitch(axis) + group * tile.team()[axis];
                    let vector = b.load(self.shared, &own[axis] + offset);
                    let vector = b.define(["a", "b"][axis], vector);
                    numbers.extend((0..4).map(|lane| vector.lane(lane)));
                }
                numbers
            });
            for (sums, left) in self.sums.iter().zip(&left) {
                for (sum, right) in sums.iter().zip(&right) {
                    let terms = [left.clone(), right.clone(), sum.clone()];
                    b.assign(sum, Expr::intrinsic(Intrinsic::Fma, &terms));
                }
            }
        }
    }

    /// Each four of its sums that lie side by side, with their row and group of columns in the tile.
    fn vectors(&self) -> impl Iterator<Item = (Expr, Expr, &[Expr])> {
        let [down, across] = self.tile.team();
        (0u32..).zip(&self.sums).flat_map(move |(row, sums)| {
            let row = &self.place[0] * 4 + (row / 4 * down * 4 + row % 4);
            let groups = (0u32..).zip(sums.chunks(4));
            groups.map(move |(group, four)| (row.clone(), &self.place[1] + group * across, four))
        })
    }

    fn deliver(&self, b: &mut Builder, results: &mut Results<'_, '_>) {
        for (row, group, four) in self.vectors() {
            results.deliver(b, &row, &group, four);
        }
    }

    /// Adds up the slices' sums in workgroup memory, and shares out the results among all threads.
    fn join_slices(&self, b: &mut Builder, results: &mut Results<'_, '_>) {
        let tile = self.tile;
        let across = tile.extent[1] / 4;
        let vectors = tile.extent[0] * across;
        for (row, group, four) in self.vectors() {
            let slot = &self.slice * vectors + row * across + group;
            b.store(self.shared, slot, Expr::vector(four));
        }
        b.barrier();
        let id = Expr::builtin(Builtin::Thread);
        let range = (
            id,
            Expr::int(Number::U32, vectors.into()),
            tile.threads().into(),
        );
        b.repeat("slot", range, |b, slot| {
            let parts: Vec<_> = (0..tile.slices)
                .map(|slice| b.define("part", b.load(self.shared, &slot + slice * vectors)))
                .collect();
            let four = [0, 1, 2, 3].map(|lane| b.define("total", tree_sum(&parts, lane)));
            results.deliver(b, &(&slot / across), &(&slot % across), &four);
        });
    }
}

/// Where a tile's results go.
struct Results<'a, 'e> {
    product: &'a Product,
    tile: Tile,
    matrix: Expr,
    first: [Expr; 2],
    epilogue: &'a mut Epilogue<'e>,
}

impl Results<'_, '_> {
    /// Hands over those of four results, at this row and group of the tile, that exist.
    fn deliver(&mut self, b: &mut Builder, row: &Expr, group: &Expr, four: &[Expr]) {
        let Product { m, n, .. } = self.product;
        let index = b.index_type();
        let row = b.define("row", &self.first[0] + row.cast(index));
        let column = b.define("column", &self.first[1] + group.cast(index) * 4);
        let lanes = if n.is_multiple_of(4) { 4 } else { 1 };
        for (step, values) in four.chunks(lanes).enumerate() {
            let column = &column + step;
            let exists = [(&row, m), (&column, n)]
                .into_iter()
                .zip(self.tile.extent)
                .filter(|((_, size), extent)| !size.is_multiple_of((*extent).into()))
                .map(|((position, size), _)| position.below(b.size(size)))
                .reduce(|all, next| all & next);
            when(b, exists, |b| {
                let rows = b.size(m);
                let row = b.define("batch_row", &self.matrix * rows + &row);
                let group = b.define("group", column / lanes);
                (self.epilogue)(b, row, group, values);
            });
        }
    }
}

/// Runs `body` where `condition` holds, or everywhere if there is none.
fn when(b: &mut Builder, condition: Option<Expr>, body: impl FnOnce(&mut Builder)) {
    match condition {
        Some(condition) => b.when(condition, body),
        None => body(b),
    }
}

/// The position along each axis of the `flat`th element of a row-major shape.
fn unravel(b: &mut Builder, flat: &Expr, shape: &[Size]) -> Vec<Expr> {
    let positions = shape.iter().enumerate().map(|(axis, size)| {
        let inner = b.size(&shape[axis + 1..].iter().product());
        let position = match axis {
            0 => flat / inner,
            _ => flat / inner % b.size(size),
        };
        b.define("batch", position)
    });
    positions.collect()
}
