//! The whole instruction set. Every other operation is a composition of these.
//!
//! Values are row-major and primitives never broadcast or promote: the operations above them do
//! that with [`Primitive::View`] and [`Primitive::Cast`].

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Quantization, Scalar, Shape};

/// One instruction. Its result's type and shape are on the node that holds it.
///
/// A graph has its numbers as they are, which is what the parameters default to. A
/// [trace](crate::Trace) has references to them, so that one plan serves for many values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each variant's comment explains its fields")]
pub enum Primitive<Size = usize, Offset = usize, Number = Scalar> {
    /// `()`: elements that are in memory already.
    Input,
    /// `()`: every element is this number, which is compiled into kernels.
    Constant(Number),
    /// `()`: every element is this number, which reaches kernels as a parameter, so that another
    /// value compiles nothing. For the half types it keeps float32's precision until it is stored.
    Parameter(Number),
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
    Materialize,
    /// `(x)`, an integer: validates each element and records the first fault.
    Check(Check<Size>),
    /// `(bytes)`, whole blocks as uint8: the numbers that they stand for, in float32 or rounded from
    /// that to a half type. It is computed wherever it is read, even inside a product.
    Dequantize(Quantization),

    /// `(x)`: element `i` is the one at `offset + Σ i[axis] · strides[axis]` of `x`'s row-major
    /// elements. This is reshape, slice, transpose and broadcast.
    View(Layout<Size, Offset>),
    /// `(base, source)`: `base`, with the elements that this layout, at `source`'s shape, picks
    /// from it replaced by `source`. Ordered by stride, each axis must step past all inner ones.
    Write(Layout<Size, Offset>),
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
    /// `(x)`: the int64 positions that sort the last axis, stably, or as many of the first of them
    /// as the result has room for. NaN is the largest number and the two zeros are equal.
    ArgSort { descending: bool },
    /// `(a, b)`: floats of shapes `[.., m, k]` and `[.., k, n]`, with equal leading axes.
    Matmul(Precision),
    /// Two of the three float tensors of a [`Convolution`], which give the third.
    Convolution(Arc<Convolution>),
    /// `(q, k, v, ..)`, floats of shapes `[.., tokens, features]` with equal leading axes: flash
    /// attention or its gradients. No kernel stores the scores. `scale` is positive.
    Attention { kind: AttentionKind, scale: Number },
}

impl<Size, Offset, Number> Primitive<Size, Offset, Number> {
    /// Whether storing the result would cost more than deriving it again wherever it is used.
    pub fn stays_lazy(&self) -> bool {
        matches!(
            self,
            Self::Constant(_)
                | Self::Parameter(_)
                | Self::Iota
                | Self::View(_)
                | Self::Dequantize(_)
        )
    }
}

/// How closely a product of float32 must follow float32's own arithmetic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Precision {
    /// To within its rounding.
    #[default]
    Full,
    /// Its operands may first be cut to TF32's 11 significant bits.
    Reduced,
}

/// `output[n, g, o, ..p] = Σ input[n, g, c, ..s] · weight[g, o, c, ..t]` over `c` and `t`, where
/// `s = p · stride + t · dilation - padding` along each spatial axis. Outside the input are zeros.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Convolution {
    /// Which tensor it gives.
    pub pass: ConvolutionPass,
    /// One for each spatial axis.
    pub axes: SmallVec<[SpatialAxis; 3]>,
    /// As for a matmul.
    pub precision: Precision,
}

/// See [`Convolution::pass`]. The input's gradient is a forward pass with other weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ConvolutionPass {
    /// `(input, weight)` gives the output.
    Forward,
    /// `(input, the output's gradient)` gives the weight's gradient.
    WeightGradient,
}

impl ConvolutionPass {
    /// Which is which, of a pass's second input and its result.
    pub(crate) fn weight_and_output<T>(self, other: T, result: T) -> [T; 2] {
        match self {
            Self::Forward => [other, result],
            Self::WeightGradient => [result, other],
        }
    }
}

/// See [`Convolution`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the formula there explains them")]
pub struct SpatialAxis {
    pub stride: usize,
    pub dilation: usize,
    pub padding: usize,
}

/// What a [`Primitive::Attention`] computes.
///
/// The scores are `q · kᵀ`, and their weights are `exp(scale · (score - row_max))`. With a mask the
/// scores are `scale · q · kᵀ + mask`, and the weights `exp(score - row_max)`. The probabilities are
/// the weights times `share`, which is one over their sum, and zeros if all scores are -∞. Those
/// and their gradients may be rounded to the type of `q` before they are multiplied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AttentionKind {
    /// What it gives.
    pub pass: AttentionPass,
    /// Whether query `i` sees only keys `0..=i`. The other scores are -∞, and may or may not pass on
    /// a NaN or an infinity that they would multiply.
    pub causal: bool,
    /// Whether the pass's inputs are followed by a float32 mask, which is broadcast to the scores.
    pub masked: bool,
    /// Whether there is a last input of bools, one for each score, which say what probabilities to
    /// keep. It is computed where it is needed, and never stored.
    pub dropout: bool,
}

/// See [`AttentionKind::pass`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AttentionPass {
    /// `(q, k, v)`: the probabilities times `v`.
    Forward {
        /// Whether each row has four more columns, for the gradients: `row_max`, `share` and zeros.
        statistics: bool,
    },
    /// `(q, k, v, dO, row_max, share, delta)`: dQ. The last three are float32 columns, and `delta`
    /// is the sum of `dO` times the result along each row.
    QueryGradient,
    /// From the same inputs, dK with dV to its right.
    KeyValueGradient,
}

impl AttentionKind {
    /// How many inputs there are before the mask.
    pub fn operands(self) -> usize {
        match self.pass {
            AttentionPass::Forward { .. } => 3,
            _ => 7,
        }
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
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each variant's comment explains its fields")]
pub enum Check<Size = usize> {
    /// An int32 or int64 index in `0..bound` or, with `from_end`, also in `-bound..0`, which
    /// counts from the end and has `bound` added. A bad one becomes -1.
    Index { bound: Size, from_end: bool },
    /// A divisor other than zero. Zero becomes 1.
    Divisor,
    /// A truth, as an integer, with what to say if it is false. Zero becomes 1.
    Holds(Arc<str>),
}

/// Where a view's elements lie among the row-major elements of its base.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Layout<Size = usize, Offset = usize> {
    /// The step along each of its axes.
    pub strides: SmallVec<[Size; 4]>,
    /// Where its first element is.
    pub offset: Offset,
}

impl Layout {
    /// Whether a view of `shape` with this layout is all of `base`, in order.
    pub fn only_reshapes(&self, shape: &Shape, base: &Shape) -> bool {
        let mut axes = shape.iter().zip(&self.strides).rev();
        let covered = axes.try_fold(1, |step, (&size, &stride)| {
            (size == 1 || stride == step).then(|| step * size)
        });
        self.offset == 0 && covered == Some(base.numel())
    }
}

/// How [`Primitive::Scatter`] treats what is already there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Combine {
    /// Adds, in an order that the indices alone decide. Never on bool.
    Add,
    /// Replaces; of two slices with one index, the later wins.
    Replace,
}

/// An associative way to combine elements. `Max` and `Min` give NaN if any element is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is the reduction of that name")]
pub enum Reduction {
    Sum,
    Product,
    Max,
    Min,
}
