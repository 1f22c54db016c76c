//! The kernel in which each workgroup sums one tile of a product, over all of `k` or one split of it.

use super::config::{GemmConfig, shared_vectors};
use super::{Epilogue, Gemm};
use crate::ir::{Builder, Builtin, Expr, Launch, Memory, Number};
use crate::kernels::tiles::{
    Accumulator, ThreadCoords, Tile, TileLoader, in_this_run, unravel, when_all, within,
};
use crate::kernels::tree_sum;

/// Completes `builder` as a kernel for `product`, which is `original` or its matrices side by side.
/// `epilogue` sees `original`'s rows, for one split of `k` after another.
pub(super) fn multiply(
    mut builder: Builder,
    product: &Gemm,
    original: &Gemm,
    config: GemmConfig,
    epilogue: &mut Epilogue<'_>,
) -> Launch {
    let (b, tile) = (&mut builder, config.tile);
    let ([down, across], matrices) = (config.tiles(product), product.matrices());
    let first = [
        b.define("first_row", b.workgroup() / across % down * tile.block[0]),
        b.define("first_column", b.workgroup() % across * tile.block[1]),
    ];
    let matrix = b.define("matrix", b.workgroup() / (down * across * config.split_k));
    let part = match config.split_k {
        1 => b.index(0),
        parts => b.define("part", b.workgroup() / (down * across) % parts),
    };
    let limits = [&matrix, &first[0], &first[1]].into_iter();
    let needed = in_this_run(b, limits.zip([&matrices, product.m(), product.n()]));
    when_all(b, needed, |b| {
        let (batch, coords) = (
            unravel(b, &matrix, &product.batch),
            ThreadCoords::new(b, &tile),
        );
        let shared = b.shared("tiles", product.number().times(4), shared_vectors(&tile));
        let sums = Accumulator::new(b, "sum", product.number(), tile, &coords);
        let loaders = [
            TileLoader::new(b, "a", (&product.a, 0), &tile, &batch),
            TileLoader::new(b, "b", (&product.b, 1), &tile, &batch),
        ];
        let iterators = [0, 1].map(|side| loaders[side].at(b, &first[side]));
        let (start, mut end) = (
            b.define("start", &part * config.k_per_split),
            b.size(product.k()),
        );
        if config.split_k > 1 {
            end = b.define("end", end.min(&start + config.k_per_split));
        }
        // Where `k` is a parameter, the last splits may be empty.
        let has_terms = in_this_run(b, [(&start, product.k())]);
        when_all(b, has_terms, |b| {
            iterators
                .iter()
                .for_each(|iterator| iterator.load_global(b, &start));
        });
        tile.main_loop(
            b,
            iterators.each_ref(),
            shared,
            (start, end),
            |b, _, starts| {
                sums.add(b, starts.map(|start| (shared, start)));
            },
        );

        let mut results = Results {
            product,
            original,
            tile,
            matrix: part * b.size(&original.matrices()) + &matrix,
            first: first.clone(),
            epilogue,
        };
        match tile.sliced_k {
            1 => (sums.vectors()).for_each(|(row, at, four)| results.deliver(b, &row, &at, four)),
            _ => reduce_sliced_k(b, &sums, &coords, shared, &mut results),
        }
    });
    builder.finish(tile.threads(), config.workgroups(product))
}

/// Adds up the slices' sums in workgroup memory, and shares out the results among all threads.
fn reduce_sliced_k(
    b: &mut Builder,
    sums: &Accumulator,
    coords: &ThreadCoords,
    shared: Memory,
    results: &mut Results,
) {
    let tile = results.tile;
    let across = tile.block[1] / 4;
    let vectors = tile.block[0] * across;
    for (row, group, four) in sums.vectors() {
        let slot = &coords.slice * vectors + row * across + group;
        b.store(shared, slot, Expr::vector(four));
    }
    b.barrier();
    let range = (
        Expr::builtin(Builtin::Thread),
        Expr::int(Number::U32, vectors.into()),
        tile.threads().into(),
    );
    b.repeat("slot", range, |b, slot| {
        let parts: Vec<_> = (0..tile.sliced_k)
            .map(|slice| b.define("part", b.load(shared, &slot + slice * vectors)))
            .collect();
        let four = [0, 1, 2, 3].map(|lane| b.define("total", tree_sum(&parts, lane)));
        results.deliver(b, &(&slot / across), &(&slot % across), &four);
    });
}

/// Where a tile's results go.
struct Results<'a, 'e> {
    product: &'a Gemm,
    original: &'a Gemm,
    tile: Tile,
    /// The matrix that holds the product's first columns.
    matrix: Expr,
    first: [Expr; 2],
    epilogue: &'a mut Epilogue<'e>,
}

impl Results<'_, '_> {
    /// Hands over those of four results, at this row and group of the tile, that exist.
    fn deliver(&mut self, b: &mut Builder, row: &Expr, group: &Expr, four: &[Expr]) {
        let (product, index) = (self.product, b.index_type());
        let row = b.define("row", &self.first[0] + row.cast(index));
        let column = b.define("column", &self.first[1] + group.cast(index) * 4);
        let (lanes, groups) = self.original.groups();
        for (step, values) in four.chunks(lanes.into()).enumerate() {
            let column = &column + step;
            let [down, across] = self.tile.block;
            let exists = within(
                b,
                [(&row, product.m(), down), (&column, product.n(), across)],
            );
            when_all(b, exists, |b| {
                let mut matrix = self.matrix.clone();
                let mut group = b.define("group", &column / u32::from(lanes));
                if product.batch.len() < self.original.batch.len() {
                    let groups = b.size(&groups);
                    matrix = matrix + &group / &groups * b.size(&product.matrices());
                    group = b.define("group", group % groups);
                }
                let row = matrix * b.size(product.m()) + &row;
                let row = b.define("batch_row", row);
                (self.epilogue)(b, row, group, values);
            });
        }
    }
}
