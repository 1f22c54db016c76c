//! Matrix multiply-accumulate (MMA) on tensor cores.
//!
//! Threads work in *warps* of 32, and warps in *warpgroups* of four. A warpgroup multiplies 64 rows
//! at a time, of which each warp has 16. One kernel serves for every [`MmaKind`], since they differ
//! only in how a printer spells these statements. All of a workgroup must reach each of them.

use super::{Expr, Memory, Storage, VariableId};

/// The threads of a warp.
pub const WARP: u32 = 32;
/// The threads of a warpgroup.
pub const WARPGROUP: u32 = 4 * WARP;
/// The 16-bit elements in a *chunk*, which is one `U32` vector of four.
pub const CHUNK: u32 = 8;

/// A family of matrix instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MmaKind {
    /// `mma.sync`, `ldmatrix` and `cp.async`.
    Warp,
    /// `wgmma`, which reads workgroup memory itself while the threads go on, and `cp.async`.
    Warpgroup,
    /// Cooperative matrices of 16 × 16 × 16. They have no bfloat16, no swizzles and no asynchronous
    /// copies, and all that passes between them and registers goes through workgroup memory.
    Cooperative,
}

/// The workgroup memory through which a warp loads and stores cooperative matrices,
pub const COOPERATIVE_SUMS_BYTES: u32 = 16 * 24 * 4;
/// and through which it gives them a [`Left::Registers`].
pub const COOPERATIVE_OPERAND_BYTES: u32 = 16 * 24 * 2;

/// A warp's 16 rows of float32 sums, which the tensor cores hold.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fragment {
    /// A hint, as for a variable's name.
    pub name: String,
    /// The mutable variables through which a thread gives and takes its share. For the thread at
    /// `lane` of its warp, number `e` is in row `lane / 4 + e / 2 % 2 * 8` and column
    /// `e / 4 * 8 + lane % 4 * 2 + e % 2`.
    pub elements: Vec<VariableId>,
}

impl Fragment {
    /// A multiple of 16.
    pub fn columns(&self) -> u32 {
        2 * self.elements.len() as u32
    }
}

/// How a matrix of 16-bit elements lies in workgroup memory: in lines of whole chunks.
///
/// Tensor cores read the same chunk of eight lines at once, and those must be in different banks.
/// A padded layout has a spare chunk after each line. A swizzled one is cut into *panels*, a few
/// chunks wide, and permutes the chunks of each line there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TileLayout {
    /// A multiple of 16.
    pub lines: u32,
    /// The chunks in a line, which are even.
    pub width: u32,
    /// If not, it is padded.
    pub swizzled: bool,
}

impl TileLayout {
    /// The chunks from one line to the next.
    pub fn pitch(self) -> u32 {
        match self.swizzled {
            true => 1 << self.width.trailing_zeros().min(3),
            false => self.width + 1,
        }
    }

    /// The chunks that it takes. A swizzle goes by the address, and repeats after 64 of them.
    pub fn chunks(self) -> u32 {
        match self.swizzled {
            true => (self.lines * self.width).next_multiple_of(64),
            false => self.lines * self.pitch(),
        }
    }

    /// Where a chunk of a line is, if the line is a multiple of 8. Those are never swizzled.
    pub fn corner(self, line: &Expr, chunk: &Expr) -> Expr {
        self.in_panel(line, chunk, |chunk| chunk)
    }

    /// Where a chunk of any line is.
    pub fn place(self, line: &Expr, chunk: &Expr) -> Expr {
        let pitch = self.pitch();
        self.in_panel(line, chunk, |chunk| chunk ^ (line / (8 / pitch) % pitch))
    }

    fn in_panel(self, line: &Expr, chunk: &Expr, swizzle: impl Fn(Expr) -> Expr) -> Expr {
        let pitch = self.pitch();
        match (self.swizzled, self.width == pitch) {
            (false, _) => line * pitch + chunk,
            (true, true) => line * pitch + swizzle(chunk.clone()),
            (true, false) => (chunk / pitch * self.lines + line) * pitch + swizzle(chunk % pitch),
        }
    }
}

/// One side of a product, in workgroup memory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tile {
    /// An array of chunks.
    pub array: Memory,
    /// Where the matrix starts there.
    pub start: Expr,
    /// How it lies.
    pub layout: TileLayout,
    /// Whether each line is one `k`. If not, it is one of the product's rows or columns.
    pub transposed: bool,
    /// The first row or column of this thread's warpgroup: a multiple of 16, and if transposed, of
    /// a panel's width, unless that panel has them all.
    pub first: Expr,
}

impl Tile {
    /// The line and the element of it that hold this `k` of the row or column `outer` past the first.
    pub fn coordinates(&self, outer: &Expr, k: &Expr) -> [Expr; 2] {
        match self.transposed {
            true => [k.clone(), &self.first + outer],
            false => [&self.first + outer, k.clone()],
        }
    }
}

/// The left side of a product.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Left {
    /// The 64 rows of a warpgroup.
    Tile(Tile),
    /// A warp's 16 rows, as this thread's elements of a [`Fragment`], two to a word, low half first.
    Registers(Vec<Expr>),
}

/// For each of the `bands`, `fragment = left · right + fragment`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Product {
    /// A position in [`Kernel::fragments`](super::Kernel::fragments), with its left side.
    pub bands: Vec<(usize, Left)>,
    /// As many columns as the fragments have.
    pub right: Tile,
    /// The length of `k`, a multiple of 16.
    pub depth: u32,
    /// If not, what the fragments held is dropped.
    pub accumulates: bool,
}

/// A statement for the tensor cores, or for the copies that feed them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each variant's comment explains its fields")]
pub enum Mma {
    /// Starts copying the chunk at `index` of a `U32` buffer to `place` in an array of chunks. It
    /// copies zeros, and reads nothing, unless it is `valid`.
    Copy {
        buffer: Memory,
        index: Expr,
        array: Memory,
        place: Expr,
        valid: Option<Expr>,
    },
    /// Ends a group of copies, which may be empty.
    CommitCopies,
    /// Waits for this thread's groups of copies, but for the latest `pending`.
    WaitForCopies { pending: u32 },
    /// Lets the products that follow the next barrier read what this thread has stored or copied. It
    /// may wait for the thread's loads too, so those had better start after it.
    Publish,
    /// Gives a fragment the values of its elements.
    Load(usize),
    /// Starts a group of products of `element`s, which are done in order.
    Multiply {
        element: Storage,
        products: Vec<Product>,
    },
    /// Waits for the groups of products, but for the latest `pending`.
    Wait { pending: u32 },
    /// Gives a fragment's elements its values, once its products have been waited for. The fragment
    /// must be loaded or overwritten before it accumulates again.
    Store(usize),
}

impl Mma {
    pub(super) fn expressions(&mut self) -> Vec<&mut Expr> {
        fn of_tile(tile: &mut Tile) -> Vec<&mut Expr> {
            vec![&mut tile.start, &mut tile.first]
        }
        match self {
            Self::Copy {
                index,
                place,
                valid,
                ..
            } => [index, place].into_iter().chain(valid).collect(),
            Self::Multiply { products, .. } => Vec::from_iter(products.iter_mut().flat_map(|it| {
                let left = it.bands.iter_mut().flat_map(|(_, left)| match left {
                    Left::Tile(tile) => of_tile(tile),
                    Left::Registers(words) => words.iter_mut().collect(),
                });
                left.chain(of_tile(&mut it.right))
            })),
            _ => Vec::new(),
        }
    }
}
