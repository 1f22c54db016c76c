//! One workgroup's share of a product: which tile, which part of `k`, and where its results go.

use super::config::GemmConfig;
use super::{Epilogue, Gemm, Place};
use crate::ir::{Builder, Expr};
use crate::kernels::grid::{in_this_run, unravel, within};

/// Workgroups go down so many tiles before they go across, so that those which run together
/// share most of what they load.
const COLUMN_HEIGHTS: [u64; 3] = [8, 4, 2];

pub(super) struct Workgroup<'a, 'e> {
    pub product: &'a Gemm,
    /// Its position along each axis of the batch.
    pub batch: Vec<Expr>,
    /// Its first row and column.
    pub first: [Expr; 2],
    /// Its range of `k`. Where `k` is a parameter, that may be empty.
    pub start: Expr,
    pub end: Expr,
    block: [u32; 2],
    /// As in [`Place`].
    matrix: Expr,
    epilogue: &'a mut Epilogue<'e>,
}

impl<'a, 'e> Workgroup<'a, 'e> {
    /// Runs `body` in the workgroups that have a tile in this run.
    pub fn with(
        b: &mut Builder,
        product: &'a Gemm,
        config: GemmConfig,
        epilogue: &'a mut Epilogue<'e>,
        body: impl FnOnce(&mut Builder, Self),
    ) {
        let ([down, across], matrices) = (config.tiles(product), product.matrices());
        let (id, block) = (b.workgroup(), config.shape.block());
        let dividing = COLUMN_HEIGHTS
            .into_iter()
            .find(|&height| down.is_multiple_of(height));
        let height = match down <= COLUMN_HEIGHTS[0] {
            true => down,
            false => dividing.filter(|_| across > COLUMN_HEIGHTS[0]).unwrap_or(1),
        };
        let row = &id / (height * across) % (down / height) * height + &id % height;
        let first = [
            b.define("first_row", row * block[0]),
            b.define("first_column", &id / height % across * block[1]),
        ];
        let matrix = b.define("matrix", &id / (down * across * config.split_k));
        let part = b.define("part", &id / (down * across) % config.split_k);
        let limits = [&matrix, &first[0], &first[1]].into_iter();
        let needed = in_this_run(b, limits.zip([&matrices, product.m(), product.n()]));
        b.when_all(needed, |b| {
            let (start, mut end) = (
                b.define("start", &part * config.k_per_split),
                b.size(product.k()),
            );
            if config.split_k > 1 {
                end = b.define("end", end.min(&start + config.k_per_split));
            }
            let batch = unravel(b, &matrix, &product.batch);
            let matrix = part * b.size(&matrices) + matrix;
            let matrix = b.define("matrix", matrix);
            body(
                b,
                Self {
                    product,
                    batch,
                    first,
                    start,
                    end,
                    block,
                    matrix,
                    epilogue,
                },
            );
        });
    }

    /// Hands over those of four results, at this row and group of the tile, that exist.
    pub fn deliver(&mut self, b: &mut Builder, row: &Expr, group: &Expr, four: &[Expr]) {
        let (product, index) = (self.product, b.index_type());
        let row = b.define("row", &self.first[0] + row.cast(index));
        let column = b.define("column", &self.first[1] + group.cast(index) * 4);
        let (lanes, _) = product.groups();
        for (step, values) in four.chunks(lanes.into()).enumerate() {
            let ([down, across], column) = (self.block, &column + step);
            let exists = within(
                b,
                [(&row, product.m(), down), (&column, product.n(), across)],
            );
            b.when_all(exists, |b| {
                let place = Place {
                    matrix: self.matrix.clone(),
                    row: row.clone(),
                    group: b.define("group", &column / u32::from(lanes)),
                };
                (self.epilogue)(b, product, place, values);
            });
        }
    }
}
