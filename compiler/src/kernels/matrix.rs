//! The operands of matrix products, as kernels find them in memory.

use smallvec::SmallVec;

use super::dequantize;
use crate::graph::{DType, Quantization};
use crate::ir::{Access, Argument, Builder, Expr, Memory, Number, Operand, Storage};
use crate::size::Size;

/// A view's offset: `scale` times a number that changes from run to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Offset {
    /// The number's position among the run's scalars.
    pub scalar: usize,
    /// 1, 4 or 8.
    pub scale: u64,
}

impl Offset {
    pub fn argument(self) -> Argument {
        Argument::Scalar(self.scalar)
    }
}

/// A batch of matrices, as a view of a buffer. Strides count elements and may be zero.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Matrix<S = Size> {
    pub operand: Operand,
    pub dtype: DType,
    /// If present, the buffer has blocks of this layout, which stand for the elements.
    pub quantization: Option<Quantization>,
    pub offset: Option<Offset>,
    pub batch_strides: SmallVec<[S; 2]>,
    /// Down the rows, and across the columns.
    pub axes: [Axis<S>; 2],
    /// The axes of its buffer that it reaches past. It has zeros there, and nothing is read.
    pub borders: Vec<Border<S>>,
}

/// One side of a matrix, which may run through several axes of its buffer. That is how an implicit
/// GEMM reads a convolution's im2col view without its being written out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Axis<S = Size> {
    pub len: S,
    /// Outermost first. There is at least one.
    pub runs: SmallVec<[Run<S>; 1]>,
}

/// One digit of a position along an [`Axis`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Run<S = Size> {
    pub size: S,
    pub stride: S,
    /// Which of the matrix's borders it moves towards, if any, and by how much at each step.
    pub border: Option<(usize, u64)>,
}

/// An axis of a buffer with a convolution's padding around it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Border<S = Size> {
    pub size: S,
    pub stride: S,
    /// How far before that axis's first element the matrix starts.
    pub padding: u64,
}

/// What a position along one axis of a matrix adds to an element's place.
#[derive(Clone)]
pub(super) struct Cursor {
    /// In loads.
    pub distance: Expr,
    /// Along the axis of each border.
    coordinates: Vec<Expr>,
}

impl<S> Run<S> {
    pub fn plain(size: S, stride: S) -> Self {
        let border = None;
        Self {
            size,
            stride,
            border,
        }
    }
}

impl<S> Matrix<S> {
    /// With each size and stride replaced.
    pub fn map<T>(&self, size: impl Fn(&S) -> T) -> Matrix<T> {
        let run = |run: &Run<S>| Run {
            size: size(&run.size),
            stride: size(&run.stride),
            border: run.border,
        };
        let axis = |axis: &Axis<S>| Axis {
            len: size(&axis.len),
            runs: axis.runs.iter().map(run).collect(),
        };
        let border = |border: &Border<S>| Border {
            size: size(&border.size),
            stride: size(&border.stride),
            padding: border.padding,
        };
        Matrix {
            operand: self.operand,
            dtype: self.dtype,
            quantization: self.quantization,
            offset: self.offset,
            batch_strides: self.batch_strides.iter().map(&size).collect(),
            axes: self.axes.each_ref().map(axis),
            borders: self.borders.iter().map(border).collect(),
        }
    }
}

impl Matrix {
    pub(super) fn transposed(&self) -> Self {
        let mut transposed = self.clone();
        transposed.axes.reverse();
        transposed
    }

    pub(super) fn bind(&self, b: &mut Builder, name: &str) -> Memory {
        let storage = self
            .quantization
            .map_or(self.dtype.into(), |_| Storage::U32);
        b.buffer(name, self.operand, storage, Access::Read)
    }

    /// The elements from `index * lanes` on, of its `buffer`.
    pub(super) fn load(&self, b: &mut Builder, buffer: Memory, index: Expr, lanes: u8) -> Expr {
        let Some(format) = self.quantization else {
            return b.load_lanes(buffer, index, lanes);
        };
        let (index, loads) = (
            b.define("index", index),
            format.block_len() / usize::from(lanes),
        );
        let place = [&index / loads, &index % loads * u32::from(lanes)];
        Expr::vector(&dequantize(
            b,
            (buffer, format, self.dtype),
            place,
            lanes.into(),
        ))
    }

    /// Where the matrix at this position in the batch starts, in loads of `lanes`. With padding that
    /// may be before its buffer, and wraps round.
    pub(super) fn start(&self, b: &mut Builder, batch: &[Expr], lanes: u32) -> Expr {
        let mut start = match self.offset {
            Some(offset) => {
                b.parameter(offset.argument(), b.index_type()) * (offset.scale / u64::from(lanes))
            }
            None => b.index(0),
        };
        for (position, stride) in batch.iter().zip(&self.batch_strides) {
            start = start + position * in_loads(b, stride, lanes);
        }
        for border in &self.borders {
            start = start - in_loads(b, &border.stride, lanes) * border.padding;
        }
        start
    }

    /// The most elements along `axis`, up to `most`, that one aligned load can bring.
    ///
    /// A load may run past the end of that axis: a vector that starts in a buffer ends in it.
    pub(super) fn widest_load(&self, axis: usize, most: u32) -> u32 {
        let (innermost, outer) = self.axes[axis].split_innermost();
        let others = outer.iter().chain(&self.axes[1 - axis].runs);
        let strides = (others.map(|run| &run.stride).chain(&self.batch_strides))
            .chain(self.borders.iter().map(|border| &border.stride));
        let aligned = |&lanes: &u32| {
            let lanes = u64::from(lanes);
            strides.clone().all(|stride| stride.is_multiple_of(lanes))
                && (outer.is_empty() || innermost.size.is_multiple_of(lanes))
                && (self.offset).is_none_or(|offset| offset.scale.is_multiple_of(lanes))
        };
        let widest = [8, 4, 2]
            .into_iter()
            .filter(|&lanes| lanes <= most)
            .find(aligned);
        let is_contiguous = innermost.stride.is(1) && innermost.border.is_none();
        widest.filter(|_| is_contiguous).unwrap_or(1)
    }

    /// As [`Self::widest_load`], of loads that end where the axis does.
    pub(super) fn widest_whole_load(&self, axis: usize, most: u32) -> u32 {
        let dividing = 1
            << self.axes[axis]
                .len
                .factor()
                .trailing_zeros()
                .min(most.ilog2());
        self.widest_load(axis, dividing)
    }

    /// A position along `axis`, for loads of `lanes`, of which `own` lie along that axis.
    pub(super) fn locate(
        &self,
        b: &mut Builder,
        axis: usize,
        position: Expr,
        [own, lanes]: [u32; 2],
    ) -> Cursor {
        let runs = &self.axes[axis].runs;
        let (mut rest, mut unit) = (position / own, own);
        let (mut distance, mut coordinates) = (b.index(0), vec![b.index(0); self.borders.len()]);
        for (at, run) in runs.iter().enumerate().rev() {
            let mut digit = rest.clone();
            if at > 0 {
                let (whole, size) = (b.define("rest", rest), in_loads(b, &run.size, unit));
                (digit, rest, unit) = (&whole % &size, whole / size, 1);
            }
            if let Some((border, step)) = run.border {
                digit = b.define("digit", digit);
                coordinates[border] = b.define("coordinate", &digit * step);
            }
            distance = distance + digit * in_loads(b, &run.stride, lanes);
        }
        Cursor {
            distance: b.define("distance", distance),
            coordinates,
        }
    }

    /// The conditions under which the element at a row and a column is no padding.
    pub(super) fn inside(&self, b: &mut Builder, [row, column]: [&Cursor; 2]) -> Vec<Expr> {
        let mut conditions = Vec::new();
        for (at, border) in self.borders.iter().enumerate() {
            let coordinate = &row.coordinates[at] + &column.coordinates[at] - border.padding;
            // An unsigned one has wrapped round instead.
            if coordinate.number() == Number::I64 {
                conditions.push(coordinate.ge(0));
            }
            conditions.push(coordinate.lt(b.size(&border.size)));
        }
        conditions
    }
}

impl Axis {
    /// Its stride, if one serves for all of it.
    pub fn stride(&self) -> Option<&Size> {
        let (innermost, outer) = self.split_innermost();
        outer.is_empty().then_some(&innermost.stride)
    }

    /// About how many successive elements share a line of the cache.
    pub(super) fn locality(&self) -> u64 {
        let (innermost, _) = self.split_innermost();
        let in_line = 32_u64.checked_div(innermost.stride.upper()).unwrap_or(0);
        in_line.min(innermost.size.upper())
    }

    /// The stride within each `count` elements in turn, if it is even and they are all there.
    pub fn stride_within(&self, count: u64) -> Option<&Size> {
        let (innermost, _) = self.split_innermost();
        (innermost.size.is_multiple_of(count) && innermost.border.is_none())
            .then_some(&innermost.stride)
    }

    fn split_innermost(&self) -> (&Run, &[Run]) {
        let (outer, innermost) = self.runs.split_at(self.runs.len() - 1);
        (&innermost[0], outer)
    }
}

/// [`Matrix::widest_load`] sees to it that every distance but the contiguous one is whole loads.
fn in_loads(b: &mut Builder, distance: &Size, lanes: u32) -> Expr {
    match distance.exact_div(&u64::from(lanes).into()) {
        Some(distance) => b.size(&distance),
        None => b.index(1),
    }
}
