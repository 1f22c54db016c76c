//! What goes between the brackets of `x[...]`.

use std::borrow::Cow;
use std::ops::{Range, RangeFrom, RangeFull, RangeTo};

use crate::{DType, Tensor};

/// What to take from one axis. Positions count from the end when negative.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Index {
    /// One position; the axis disappears.
    At(i64),
    /// `start:end:step`, cut to fit the axis.
    Slice {
        /// The first position, or the axis's start.
        start: Option<i64>,
        /// The position to stop before, or the axis's end.
        end: Option<i64>,
        /// Positive.
        step: i64,
    },
    /// A new axis of size 1: Python's `None`.
    NewAxis,
    /// A mask of no axes. Alone, it gives a copy with a new axis of size 1 if true, and 0 if false.
    Bool(bool),
    /// All of as many axes as the other indices leave.
    Ellipsis,
    /// The positions in an integer tensor, or those where a bool mask of several axes is true.
    Tensor(Tensor),
}

impl Index {
    pub(super) fn mask(&self) -> Option<&Tensor> {
        match self {
            Self::Tensor(mask) if matches!(mask.dtype(), DType::Bool | DType::U8) => Some(mask),
            _ => None,
        }
    }

    /// An integer tensor of rank 0, which stands for a position.
    pub(super) fn position(&self) -> Option<&Tensor> {
        match self {
            Self::Tensor(tensor) if tensor.rank() == 0 && self.mask().is_none() => {
                Some(tensor).filter(|_| !tensor.dtype().is_float())
            }
            _ => None,
        }
    }

    /// Whether a subscript that has it gives a copy.
    pub(super) fn gathers(&self) -> bool {
        matches!(self, Self::Tensor(_) | Self::Bool(_)) && self.position().is_none()
    }

    /// How many of the tensor's axes this addresses, if it is no ellipsis.
    pub(super) fn axes(&self) -> usize {
        match self {
            Self::NewAxis | Self::Bool(_) | Self::Ellipsis => 0,
            _ => self.mask().map_or(1, Tensor::rank),
        }
    }

    fn between(start: Option<i64>, end: Option<i64>) -> Self {
        let step = 1;
        Self::Slice { start, end, step }
    }
}

macro_rules! positions {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Index {
            fn from(position: $integer) -> Self {
                Self::At(signed(position))
            }
        }

        impl From<Range<$integer>> for Index {
            fn from(range: Range<$integer>) -> Self {
                Self::between(Some(signed(range.start)), Some(signed(range.end)))
            }
        }

        impl From<RangeFrom<$integer>> for Index {
            fn from(range: RangeFrom<$integer>) -> Self {
                Self::between(Some(signed(range.start)), None)
            }
        }

        impl From<RangeTo<$integer>> for Index {
            fn from(range: RangeTo<$integer>) -> Self {
                Self::between(None, Some(signed(range.end)))
            }
        }
    )*};
}
positions!(i32, i64, usize);

fn signed(position: impl TryInto<i64>) -> i64 {
    position.try_into().unwrap_or(i64::MAX)
}

impl From<RangeFull> for Index {
    fn from(_: RangeFull) -> Self {
        Self::between(None, None)
    }
}

impl From<&Tensor> for Index {
    fn from(tensor: &Tensor) -> Self {
        Self::Tensor(tensor.clone())
    }
}

/// An [`Index`] for each leading axis. Pass a position, a range, a `&Tensor`, a tuple of those, or
/// a slice of indices.
#[derive(Clone, Debug)]
pub struct Indices<'a>(pub(super) Cow<'a, [Index]>);

impl<'a> From<&'a [Index]> for Indices<'a> {
    fn from(indices: &'a [Index]) -> Self {
        Self(indices.into())
    }
}

impl From<Vec<Index>> for Indices<'_> {
    fn from(indices: Vec<Index>) -> Self {
        Self(indices.into())
    }
}

impl<T: Into<Index>> From<T> for Indices<'_> {
    fn from(index: T) -> Self {
        vec![index.into()].into()
    }
}

macro_rules! tuples {
    ($(($($type:ident.$field:tt),*))*) => {$(
        impl<$($type: Into<Index>),*> From<($($type,)*)> for Indices<'_> {
            fn from(tuple: ($($type,)*)) -> Self {
                vec![$(tuple.$field.into()),*].into()
            }
        }
    )*};
}
tuples! {
    (A.0, B.1)
    (A.0, B.1, C.2)
    (A.0, B.1, C.2, D.3)
    (A.0, B.1, C.2, D.3, E.4)
    (A.0, B.1, C.2, D.3, E.4, F.5)
}
