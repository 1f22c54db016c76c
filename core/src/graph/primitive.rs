//! The whole instruction set. Every other operation is a composition of these.
//!
//! Values are row-major and primitives never broadcast or promote: the operations above them do
//! that with [`Primitive::View`] and [`Primitive::Cast`].

use std::sync::Arc;

use crate::Scalar;
use crate::shape::Dims;

/// One step of the graph. Its result's type and shape are on the node that holds it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Primitive {
    /// `()`: every element is this number, which is compiled into kernels.
    Constant(Scalar),
    /// `()`: every element is this number, which reaches kernels as a parameter, so that another
    /// value compiles nothing. For the half types it keeps float32's precision until it is stored.
    Parameter(Scalar),
    /// `()`: each element's row-major position, as int32 or int64.
    Iota,

    /// `(x)`, element by element.
    Unary(Unary),
    /// `(a, b)` of one type and shape, element by element.
    Binary(Binary),
    /// `(condition, a, b)`: `a` where the bool `condition` holds, else `b`. Copies bits.
    Select,
    /// `(x)` converted as [`Scalar::cast`] does. A cast to the same type is a copy, which frees
    /// the result from the memory of the value that `x` may be a view of.
    Cast,
    /// `(x)`: the same bits, between float32 and int32 or between float64 and int64.
    Bitcast,
    /// `(x)` unchanged, but computed only once, so that every reader sees the same bits. Fusion
    /// may otherwise compute `x` twice and round it two ways, which would break `x == max(x)`.
    Settle,
    /// `(x)`, an integer: validates each element and records the first fault.
    Check(Check),

    /// `(x)`: element `i` is the one at `offset + Σ i[axis] · strides[axis]` of `x`'s row-major
    /// elements. This is reshape, slice, transpose and broadcast.
    View(Layout),
    /// `(base, source)`: `base`, with the elements that this layout, at `source`'s shape, picks
    /// from it replaced by `source`. Ordered by stride, each axis must step past all inner ones.
    Write(Layout),
    /// `(table, index)`: the slices of `table` along `axis` that the int32 or int64 `index`
    /// names. The result has `index`'s shape in place of that axis. An index outside `0..size`
    /// gives zeros, silently: raising is [`Primitive::Check`]'s job.
    Gather { axis: usize },
    /// `(base, index, source)`: the reverse of `Gather`, with `source` shaped like its result.
    /// A slice whose index is outside `0..size` is dropped.
    Scatter { axis: usize, combine: Combine },

    /// `(x)` reduced over the axes whose bits are set, which stay with size 1. Half types
    /// accumulate in float32; integers wrap. On bool, `Max` is any and `Min` is all.
    Reduce { op: Reduction, axes: u64 },
    /// `(x)`: the inclusive running reduction along the last axis.
    Scan(Reduction),
    /// `(x)`: the int64 positions that sort the last axis, stably. NaN is the largest number and
    /// the two zeros are equal.
    ArgSort { descending: bool },
    /// `(a, b)`: floats of shapes `[.., m, k]` and `[.., k, n]`, with equal leading axes.
    Matmul,
    /// `(left, right, mixed, ..)`, float32 with equal leading axes: `weights · mixed`, where the
    /// weights are made from the scores `scale · left · right`, and no kernel stores either.
    /// [`Attending`] says how, and what the other inputs are. This is attention and its gradients.
    Attend { form: Attending, scale: f32 },
}

/// The kinds of [`Primitive::Attend`]. The inputs that have a number for each score may have size 1
/// along any axis, and are then broadcast.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Attending {
    pub weights: Weights,
    /// The scores that count, if not all do. The others are -∞, and may or may not pass on a NaN or
    /// an infinity that they would multiply.
    pub triangle: Option<Triangle>,
    /// Whether there is a last input, which is added to the scores.
    pub masked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Weights {
    /// `exp(score - peak) / total` along each row, and zeros if all its scores are -∞. With
    /// `statistics`, each row of the result goes on with its peak, its total and two zeros.
    Softmax { statistics: bool },
    /// `(.., peak)`: `exp(score - peak)`.
    Exponential,
    /// `(.., peak, a, b, mean)`: `scale · exp(score - peak) · (a · b - mean)`, for matrices `a`, `b`.
    Slopes,
}

/// A half of a matrix, with its diagonal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Triangle {
    Lower,
    Upper,
}

impl Attending {
    /// The columns of the result that follow those of `mixed`.
    pub fn extra_columns(self) -> usize {
        4 * usize::from(self.weights == Weights::Softmax { statistics: true })
    }
}

/// A function of one element. All but `Neg`, `Abs` and `Not` take floats only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is the C function of that name")]
pub enum Unary {
    Neg,
    Abs,
    /// Bitwise on integers, logical on bool.
    Not,
    Exp,
    Expm1,
    Log,
    Log1p,
    /// Exact wherever a float can hold the result, as `Log10`, `Sqrt` and [`Binary::Pow`] are.
    Log2,
    Log10,
    Sqrt,
    Sin,
    Cos,
    Tanh,
    Erf,
    Floor,
    Ceil,
    Trunc,
    /// Ties go to the even number.
    Round,
}

/// A function of two elements of one type. Integers wrap. Bool takes only `And`, `Or`, `Xor`,
/// `Eq` and `Ne`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is the Rust operator of that name")]
pub enum Binary {
    Add,
    Sub,
    Mul,
    /// Integers truncate. Their divisor is never zero; the least one over -1 wraps.
    Div,
    /// The exact remainder of `Div`, with the dividend's sign: C's `fmod`.
    Rem,
    /// C's `pow`, on floats only.
    Pow,
    /// NaN if either is.
    Max,
    /// NaN if either is.
    Min,
    And,
    Or,
    Xor,
    /// The count is in `0..bits`.
    Shl,
    /// The count is in `0..bits`. Signed types shift their sign in.
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
}

impl Binary {
    /// Whether the result is a bool, whatever the operands are.
    pub fn compares(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le)
    }
}

/// What [`Primitive::Check`] demands of each element, and what it gives in place of a bad one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Check {
    /// An int32 or int64 index in `0..bound` or, with `from_end`, also in `-bound..0`, which
    /// counts from the end and has `bound` added. A bad one becomes -1.
    Index { bound: usize, from_end: bool },
    /// A divisor other than zero. Zero becomes 1.
    Divisor,
    /// A truth, as an integer, with what to say if it is false. Zero becomes 1.
    Holds(Arc<str>),
}

/// Where a view's elements lie among the row-major elements of its base.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub strides: Dims,
    pub offset: usize,
}

impl Clone for Layout {
    /// One block copy, where the derived clone would push stride by stride.
    fn clone(&self) -> Self {
        let strides = Dims::from_slice(&self.strides);
        Self { strides, ..*self }
    }
}

/// How [`Primitive::Scatter`] treats what is already there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Combine {
    /// Adds, in an order that the indices alone decide. Never on bool.
    Add,
    /// Replaces; of two slices with one index, the later wins.
    Replace,
}

/// An associative way to combine elements. `Max` and `Min` give NaN if any element is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reduction {
    Sum,
    Product,
    Max,
    Min,
}
