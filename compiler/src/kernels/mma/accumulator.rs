//! A workgroup's sums, as its threads see them.

use super::{Format, Loader};
use crate::ir::{
    Builder, Expr, Intrinsic, Left, Mma, MmaKind, Number, Product, Tile, WARP, WARPGROUP,
};

/// How a tile of sums is shared out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::kernels) struct Warps {
    /// The warpgroups down the tile and across it.
    pub grid: [u32; 2],
    /// The bands of 64 rows that each has.
    pub bands: u32,
    /// The columns that each has.
    pub columns: u32,
}

impl Warps {
    pub fn threads(self) -> u32 {
        self.grid[0] * self.grid[1] * WARPGROUP
    }

    /// The registers that each thread can have, if `occupancy` workgroups share a multiprocessor.
    pub fn most_registers(self, occupancy: u32) -> u32 {
        const OF_A_MULTIPROCESSOR: u32 = 1 << 16;
        (OF_A_MULTIPROCESSOR / self.threads() / occupancy).min(255)
    }

    /// The tile's rows and columns.
    pub fn block(self) -> [u32; 2] {
        [self.grid[0] * self.bands * 64, self.grid[1] * self.columns]
    }

    /// The first row and the first column of this thread's warpgroup.
    pub fn corner(self, b: &mut Builder) -> [Expr; 2] {
        let number = match self.grid {
            [1, 1] => Expr::word(0),
            _ => b.define(
                "warpgroup",
                (Expr::thread() / WARPGROUP).apply(Intrinsic::Uniform),
            ),
        };
        let [down, across] = self.grid;
        [
            &number % down * (self.bands * 64),
            number / down % across * self.columns,
        ]
    }

    /// Whether the warpgroup at that `corner` is the second of two that had better take turns.
    pub fn is_second(self, corner: &[Expr; 2], kind: MmaKind) -> Option<Expr> {
        let is_pair = kind == MmaKind::Warpgroup && self.threads() == 2 * WARPGROUP;
        is_pair.then(|| (&corner[0] + &corner[1]).gt(0))
    }

    /// From that corner, the `nth` of the rows (0) or columns (1) in which this thread has sums.
    pub fn position(side: usize, nth: usize) -> Expr {
        let (thread, nth) = (Expr::thread(), nth as u32);
        match side {
            0 => &thread / WARP % 4 * 16 + &thread % WARP / 4 + (nth / 2 * 64 + nth % 2 * 8),
            _ => thread % 4 * 2 + (nth / 2 * 8 + nth % 2),
        }
    }

    /// The left sides for each part and band, from the tile in a loader's `stage`, whose rows are
    /// its matrix's.
    pub fn left(self, loader: &Loader, stage: &Expr, first_row: &Expr) -> Vec<Vec<Left>> {
        let mut parts: Vec<Vec<Left>> = Vec::new();
        for band in 0..self.bands {
            let tiles = loader.tiles(stage, 1, &(first_row + 64 * band));
            parts.resize(tiles.len(), Vec::new());
            (parts.iter_mut().zip(tiles)).for_each(|(bands, tile)| bands.push(Left::Tile(tile)));
        }
        parts
    }
}

/// A fragment for each of a warpgroup's bands.
pub(in crate::kernels) struct Fragments {
    format: Format,
    numbers: Vec<usize>,
    /// This thread's elements, by row and then by column, as [`Warps::position`] counts them.
    pub rows: Vec<Vec<Expr>>,
}

impl Fragments {
    pub fn new(b: &mut Builder, name: &str, format: Format, bands: u32, columns: u32) -> Self {
        let (numbers, elements): (Vec<_>, Vec<_>) =
            (0..bands).map(|_| b.fragment(name, columns)).unzip();
        let row = |elements: &Vec<Expr>, row: usize| {
            Vec::from_iter(elements.chunks(2).skip(row).step_by(2).flatten().cloned())
        };
        let rows = elements
            .iter()
            .flat_map(|band| [row(band, 0), row(band, 1)])
            .collect();
        Self {
            format,
            numbers,
            rows,
        }
    }

    /// Starts a product, of a left side for each part and band with a right side for each part.
    pub fn multiply(
        &self,
        b: &mut Builder,
        (left, right): (&[Vec<Left>], &[Tile]),
        depth: u32,
        accumulates: bool,
    ) {
        let products = self.format.terms().enumerate().map(|(nth, parts)| Product {
            bands: self
                .numbers
                .iter()
                .copied()
                .zip(left[parts[0]].clone())
                .collect(),
            right: right[parts[1]].clone(),
            depth,
            accumulates: accumulates || nth > 0,
        });
        b.mma(Mma::Multiply {
            element: self.format.element,
            products: products.collect(),
        });
    }

    fn load(&self, b: &mut Builder) {
        self.numbers.iter().for_each(|&it| b.mma(Mma::Load(it)));
    }

    /// Makes [`Self::rows`] the result, once that has been waited for.
    pub fn store(&self, b: &mut Builder) {
        self.numbers.iter().for_each(|&it| b.mma(Mma::Store(it)));
    }

    /// `rows`, which lie as these fragments' do, as a left side for each part and band. They may be
    /// known to be `finite`.
    pub fn as_left(&self, b: &mut Builder, rows: &[Vec<Expr>], finite: bool) -> Vec<Vec<Left>> {
        let mut parts = vec![Vec::new(); self.format.parts as usize];
        for band in rows.chunks(2) {
            let pairs = band[0].chunks(2).zip(band[1].chunks(2));
            let elements = Vec::from_iter(pairs.flat_map(|(top, bottom)| [top, bottom].concat()));
            let words = self.format.pack(b, &elements, finite);
            (parts.iter_mut().zip(words))
                .for_each(|(bands, words)| bands.push(Left::Registers(words)));
        }
        parts
    }
}

/// A sum of many products.
pub(in crate::kernels) struct Accumulator {
    fragments: Fragments,
    /// The sums so far, if the fragments have only the latest product. See [`Format::promotes`].
    totals: Option<Vec<Vec<Expr>>>,
}

impl Accumulator {
    pub fn new(b: &mut Builder, name: &str, format: Format, bands: u32, columns: u32) -> Self {
        let fragments = Fragments::new(b, name, format, bands, columns);
        let totals = format.promotes().then(|| {
            let mut total = |_: &Expr| b.mutable("total", Expr::int(Number::F32, 0));
            Vec::from_iter((fragments.rows.iter()).map(|row| row.iter().map(&mut total).collect()))
        });
        if totals.is_none() {
            fragments.load(b);
        }
        Self { fragments, totals }
    }

    /// Starts adding a product. See [`Fragments::multiply`].
    pub fn add(&self, b: &mut Builder, sides: (&[Vec<Left>], &[Tile]), depth: u32) {
        self.fragments
            .multiply(b, sides, depth, self.totals.is_none());
    }

    /// Follows each [`Self::add`]. It may leave up to `pending` groups of products running.
    pub fn wait(&self, b: &mut Builder, pending: u32) {
        let Some(totals) = &self.totals else {
            return b.mma(Mma::Wait { pending });
        };
        b.mma(Mma::Wait { pending: 0 });
        self.fragments.store(b);
        for (total, term) in totals
            .iter()
            .flatten()
            .zip(self.fragments.rows.iter().flatten())
        {
            b.assign(total, total + term);
        }
    }

    /// Multiplies each of this thread's rows by a factor. No product may be running.
    pub fn rescale(&self, b: &mut Builder, factors: &[Expr]) {
        for (row, factor) in self.sums(b).iter().zip(factors) {
            row.iter().for_each(|sum| b.assign(sum, sum * factor));
        }
        if self.totals.is_none() {
            self.fragments.load(b);
        }
    }

    /// This thread's sums, as in [`Fragments::rows`]. No product may be running, or be added later.
    pub fn sums(&self, b: &mut Builder) -> &[Vec<Expr>] {
        self.totals.as_ref().unwrap_or_else(|| {
            self.fragments.store(b);
            &self.fragments.rows
        })
    }
}
