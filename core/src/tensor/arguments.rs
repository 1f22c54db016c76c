//! What operations accept, and how operands are promoted and broadcast.

use std::borrow::Cow;
use std::ops::RangeFull;

use smallvec::SmallVec;

use crate::base::real_type;
use crate::graph::Value;
use crate::{DType, Device, Error, Operation, Result, Scalar, Shape, Tensor};

type Signed = SmallVec<[isize; 4]>;

/// A position in `0..rank`, from one that may count from the end.
pub(crate) fn resolve_axis(axis: isize, rank: usize) -> Result<usize> {
    let position = usize::try_from(axis).ok();
    match position.or_else(|| rank.checked_add_signed(axis)) {
        Some(position) if position < rank => Ok(position),
        _ => {
            let op = Operation::current();
            Err(Error::Axis { op, axis, rank })
        }
    }
}

/// A tensor or a number. Pass a `&Tensor`, a `Tensor`, a [`Scalar`] or a Rust number.
#[derive(Clone, Debug)]
pub struct Operand<'a>(Kind<'a>);

#[derive(Clone, Debug)]
enum Kind<'a> {
    Tensor(Cow<'a, Tensor>),
    Scalar(Scalar),
}

impl<'a> From<&'a Tensor> for Operand<'a> {
    fn from(tensor: &'a Tensor) -> Self {
        Self(Kind::Tensor(Cow::Borrowed(tensor)))
    }
}

impl From<Tensor> for Operand<'_> {
    fn from(tensor: Tensor) -> Self {
        Self(Kind::Tensor(Cow::Owned(tensor)))
    }
}

impl<T: Into<Scalar>> From<T> for Operand<'_> {
    fn from(number: T) -> Self {
        Self(Kind::Scalar(number.into()))
    }
}

impl Operand<'_> {
    pub(crate) fn tensor(&self) -> Option<&Tensor> {
        match &self.0 {
            Kind::Tensor(tensor) => Some(tensor),
            Kind::Scalar(_) => None,
        }
    }

    pub(crate) fn scalar(&self) -> Option<Scalar> {
        match self.0 {
            Kind::Tensor(_) => None,
            Kind::Scalar(number) => Some(number),
        }
    }

    pub(crate) fn dtype(&self) -> DType {
        match &self.0 {
            Kind::Tensor(tensor) => tensor.dtype(),
            Kind::Scalar(Scalar::Float(_)) => real_type(DType::Bool),
            Kind::Scalar(number) => number.dtype(),
        }
    }

    /// Numbers yield to tensors of rank 0, and those to other tensors, unless of a later kind.
    fn priority(&self) -> usize {
        self.tensor().map_or(0, |tensor| 1 + tensor.rank().min(1))
    }
}

/// The device, type and shape in which an elementwise operation's operands meet.
pub(crate) struct Frame<'a> {
    pub device: &'a Device,
    pub dtype: DType,
    pub shape: Shape,
}

impl<'a> Frame<'a> {
    pub fn of(operands: &[&'a Operand<'_>]) -> Result<Self> {
        let mut tensors = operands.iter().filter_map(|operand| operand.tensor());
        let Some(first) = tensors.next() else {
            return Err(Error::argument("at least one operand must be a tensor"));
        };
        let (device, mut shape) = (first.device(), first.shape().clone());
        for tensor in tensors {
            tensor.expect_on(device)?;
            if *tensor.shape() != shape {
                shape = shape.broadcast(tensor.shape())?;
            }
        }
        Ok(Self {
            device,
            dtype: Self::promote(operands),
            shape,
        })
    }

    /// The frame of `tensor` alone.
    pub fn like(tensor: &'a Tensor) -> Self {
        Self {
            device: tensor.device(),
            dtype: tensor.dtype(),
            shape: tensor.shape().clone(),
        }
    }

    /// PyTorch's `result_type`.
    pub fn promote(operands: &[&Operand<'_>]) -> DType {
        let mut tiers = [DType::Bool; 3];
        for operand in operands {
            let tier = &mut tiers[operand.priority()];
            *tier = tier.promote(operand.dtype());
        }
        let stronger = |weak: DType, strong: DType| match weak.kind() > strong.kind() {
            true => weak,
            false => strong,
        };
        tiers.into_iter().fold(DType::Bool, stronger)
    }

    /// This frame for a function whose results are real numbers.
    pub fn real(mut self) -> Self {
        self.dtype = real_type(self.dtype);
        self
    }

    /// An operand of arithmetic, in which a number is not rounded to half precision first.
    pub fn value(&self, operand: &Operand<'_>) -> Value {
        self.lift(operand, self.dtype.accumulator())
    }

    /// An operand as a tensor of this frame would hold it, for comparing or storing.
    pub fn rounded(&self, operand: &Operand<'_>) -> Value {
        self.lift(operand, self.dtype)
    }

    fn lift(&self, operand: &Operand<'_>, precision: DType) -> Value {
        match &operand.0 {
            Kind::Tensor(tensor) => tensor.value_as(self.dtype, &self.shape),
            Kind::Scalar(number) => {
                Value::parameter(self.device, number.cast(precision), self.dtype, &self.shape)
            }
        }
    }
}

/// The axes to reduce. Pass an axis, an array or slice of them, or `..` for all.
///
/// As in PyTorch, an empty list means all. Reduced axes disappear unless [`Axes::keep`] is used.
#[derive(Clone, Debug, Default)]
pub struct Axes {
    axes: Signed,
    keep: bool,
}

impl Axes {
    /// The same axes, left in the result with size 1: PyTorch's `keepdim=True`.
    pub fn keep(axes: impl Into<Self>) -> Self {
        Self {
            keep: true,
            ..axes.into()
        }
    }

    pub(crate) fn is_all(&self) -> bool {
        self.axes.is_empty()
    }

    /// One bit for each of these axes of `shape`. Rank 0 takes axis 0 or -1, and has no bits.
    pub(crate) fn mask(&self, shape: &Shape) -> Result<u64> {
        let all = (0..shape.len()).fold(0, |mask, axis| mask | 1 << axis);
        let mut mask = 0;
        for &axis in &self.axes {
            let bit = 1 << resolve_axis(axis, shape.len().max(1))?;
            if mask & bit != 0 {
                return Err(Error::argument(format!("axis {axis} is named twice")));
            }
            mask |= bit;
        }
        Ok(if self.is_all() { all } else { mask & all })
    }

    /// The result's shape when the axes in `mask` are reduced.
    pub(crate) fn reduced(&self, shape: &Shape, mask: u64) -> Shape {
        let size = |(axis, &size): (usize, &usize)| match mask >> axis & 1 {
            0 => Some(size),
            _ => self.keep.then_some(1),
        };
        shape.iter().enumerate().filter_map(size).collect()
    }
}

impl From<RangeFull> for Axes {
    fn from(_: RangeFull) -> Self {
        Self::default()
    }
}

impl From<isize> for Axes {
    fn from(axis: isize) -> Self {
        [axis].into()
    }
}

impl From<&[isize]> for Axes {
    fn from(axes: &[isize]) -> Self {
        Self {
            axes: Signed::from_slice(axes),
            keep: false,
        }
    }
}

impl<const COUNT: usize> From<[isize; COUNT]> for Axes {
    fn from(axes: [isize; COUNT]) -> Self {
        axes[..].into()
    }
}

/// A shape in which -1 stands for a size to work out. Pass a [`Shape`], or an array or slice.
#[derive(Clone, Debug)]
pub struct Sizes(pub(crate) Signed);

macro_rules! sizes {
    ($($integer:ty),*) => {$(
        impl From<&[$integer]> for Sizes {
            fn from(sizes: &[$integer]) -> Self {
                let signed = |&size: &$integer| isize::try_from(size).unwrap_or(isize::MAX);
                Self(sizes.iter().map(signed).collect())
            }
        }

        impl<const RANK: usize> From<[$integer; RANK]> for Sizes {
            fn from(sizes: [$integer; RANK]) -> Self {
                sizes[..].into()
            }
        }
    )*};
}
sizes!(i32, i64, isize, usize);

impl From<&Shape> for Sizes {
    fn from(shape: &Shape) -> Self {
        shape[..].into()
    }
}

impl Sizes {
    /// The shape that holds as many elements as `source`.
    pub(crate) fn resolve(&self, source: &Shape) -> Result<Shape> {
        let refuse = || {
            let problem = format!("cannot arrange the elements as {:?}", &self.0[..]);
            Error::shape(problem, &[source])
        };
        let mut shape: Shape = self.0.iter().map(|size| size.unsigned_abs()).collect();
        let mut free = self.0.iter().enumerate().filter(|&(_, &size)| size < 0);
        match (free.next(), free.next()) {
            (None, _) => {}
            (Some((axis, -1)), None) => {
                let size = source.numel().checked_div(shape.numel());
                shape.0[axis] = size.ok_or_else(refuse)?;
            }
            _ => return Err(refuse()),
        }
        match shape.numel() == source.numel() {
            true => Ok(shape.checked()?),
            false => Err(refuse()),
        }
    }
}
