//! Strided views of host memory.

use std::ops::Range;

use bytemuck::Pod;

use super::number::by_size;
use super::reader::{Reader, blocks};
use crate::base::allocate;
use crate::{DType, HostData, Result, Scalar, Shape};
use lockstep_compiler::graph::Dims;
use lockstep_compiler::graph::Layout;

/// Elements in host memory, perhaps as a strided view of them. Cloning is cheap.
#[derive(Clone, Debug)]
pub(crate) struct Array {
    /// The type of `data`, except that half precision which is not yet rounded is float32.
    pub dtype: DType,
    pub(super) data: HostData,
    pub shape: Shape,
    pub(super) layout: Layout,
}

impl Array {
    pub fn new(data: HostData, shape: &Shape) -> Self {
        Self {
            dtype: data.dtype(),
            data,
            shape: shape.clone(),
            layout: Layout {
                strides: shape.strides(),
                offset: 0,
            },
        }
    }

    /// Its elements in row-major order.
    pub fn into_data(self) -> Result<HostData> {
        Ok(self.rounded()?.packed()?.data)
    }

    pub(super) fn from_words<T: Pod + Send + Sync>(
        dtype: DType,
        words: Vec<T>,
        shape: &Shape,
    ) -> Self {
        Self::new(HostData::from_words(dtype, words), shape)
    }

    /// `value` everywhere, stored once.
    pub(super) fn splat(value: Scalar, dtype: DType, shape: &Shape) -> Result<Self> {
        let data = match value {
            Scalar::Float(value) => HostData::from_vec(vec![value]),
            whole => HostData::from_vec(vec![whole.to_i64()]),
        };
        let single = Self::new(data, &shape.iter().map(|_| 1).collect());
        Ok(single.cast(dtype)?.broadcast(shape))
    }

    /// As [`Self::splat`], but the half types keep float32's precision.
    pub(super) fn parameter(value: Scalar, dtype: DType, shape: &Shape) -> Result<Self> {
        let held = match dtype {
            DType::F16 | DType::BF16 => DType::F32,
            other => other,
        };
        let array = Self::splat(value, held, shape)?;
        Ok(Self { dtype, ..array })
    }

    /// The same array, with data of its own type.
    pub(super) fn rounded(self) -> Result<Self> {
        let dtype = self.dtype;
        self.cast(dtype)
    }

    /// Picks from its row-major elements, which are copied only if they are not at hand as such.
    pub(super) fn view(self, layout: &Layout, shape: &Shape) -> Result<Self> {
        let uniform = self.is_uniform();
        let mut base = if uniform { self } else { self.contiguous()? };
        if uniform {
            base.layout.strides = Dims::from_elem(0, shape.len());
        } else {
            base.layout.strides.clone_from(&layout.strides);
            base.layout.offset += layout.offset;
        }
        base.shape.clone_from(shape);
        Ok(base)
    }

    /// A contiguous array's elements at another shape.
    pub(super) fn reshaped(mut self, shape: &Shape) -> Self {
        debug_assert!(self.is_contiguous());
        self.layout.strides = shape.strides();
        self.shape.clone_from(shape);
        self
    }

    /// Keeps only some positions along `axis`.
    pub(super) fn narrowed(mut self, axis: usize, range: Range<usize>) -> Self {
        self.layout.offset += range.start * self.layout.strides[axis];
        self.shape.0[axis] = range.len();
        self
    }

    /// Some of its row-major elements, as a vector.
    pub(super) fn slab(&self, range: Range<usize>) -> Result<Self> {
        fn copy<T: Pod + Send + Sync>(array: &Array, range: Range<usize>) -> Result<HostData> {
            let mut words = allocate::<T>(range.len())?;
            let mut reader = Reader::starting_at(array, range.start);
            for count in blocks(range.len()) {
                words.extend_from_slice(reader.next(count));
            }
            Ok(HostData::from_words(array.data.dtype(), words))
        }
        let (shape, start) = (Shape::from([range.len()]), self.layout.offset);
        let (data, stride, offset) = match () {
            () if self.is_contiguous() => (self.data.clone(), 1, start + range.start),
            () if self.is_uniform() => (self.data.clone(), 0, start),
            () => (
                by_size!(self.data.dtype(), Word => copy::<Word>(self, range)?),
                1,
                0,
            ),
        };
        let strides = Dims::from_elem(stride, 1);
        Ok(Self {
            dtype: self.dtype,
            data,
            shape,
            layout: Layout { strides, offset },
        })
    }

    /// The number of its elements, less the repeats along broadcast axes.
    pub(super) fn distinct_len(&self) -> usize {
        let axes = self.shape.iter().zip(&self.layout.strides);
        let moving = axes.filter(|&(_, &stride)| stride != 0);
        moving.fold(1, |len, (&size, _)| len.saturating_mul(size))
    }

    /// Cuts each broadcast axis to size 1, so that work on a repeated element is done once.
    pub(super) fn distinct(mut self) -> Self {
        for (size, &stride) in self.shape.0.iter_mut().zip(&self.layout.strides) {
            if stride == 0 {
                *size = (*size).min(1);
            }
        }
        self
    }

    /// Repeats its axes of size 1 to reach `shape`, which has the same rank.
    pub(super) fn broadcast(mut self, shape: &Shape) -> Self {
        for (stride, &size) in self.layout.strides.iter_mut().zip(self.shape.iter()) {
            if size == 1 {
                *stride = 0;
            }
        }
        self.shape.clone_from(shape);
        self
    }

    /// The same elements, holding on to no others.
    pub(super) fn detached(self) -> Result<Self> {
        let shape = self.shape.clone();
        Ok(self.distinct().packed()?.broadcast(&shape))
    }

    /// The same elements, side by side in row-major order somewhere in its data.
    pub(super) fn contiguous(self) -> Result<Self> {
        if self.is_contiguous() {
            return Ok(self);
        }
        self.packed()
    }

    /// The elements of a contiguous array.
    pub(super) fn slice<T: Pod>(&self) -> &[T] {
        debug_assert!(self.is_contiguous());
        &self.data.words()[self.layout.offset..][..self.shape.numel()]
    }

    /// The same elements, as the whole of its data and in row-major order.
    fn packed(self) -> Result<Self> {
        let len = self.shape.numel();
        if self.data.len() == len && self.is_contiguous() {
            return Ok(self);
        }
        let held = self.data.dtype();
        let copy = by_size!(held, Word => self.map::<Word, Word>(held, Vec::extend_from_slice)?);
        let dtype = self.dtype;
        Ok(Self { dtype, ..copy })
    }

    /// A new array of `dtype`, to which `append` adds the results for one block after another.
    pub(super) fn map<T: Pod, U: Pod + Send + Sync>(
        &self,
        dtype: DType,
        append: fn(&mut Vec<U>, &[T]),
    ) -> Result<Self> {
        let len = self.shape.numel();
        let mut results = allocate(len)?;
        let mut reader = Reader::new(self);
        for count in blocks(len) {
            append(&mut results, reader.next(count));
        }
        Ok(Self::from_words(dtype, results, &self.shape))
    }

    /// Whether it is a single zero, broadcast.
    pub(super) fn is_zero(&self) -> bool {
        let first = self.data.get(self.layout.offset);
        self.is_uniform() && first.is_some_and(|first| first.to_f64() == 0.0)
    }

    pub(super) fn is_uniform(&self) -> bool {
        let mut axes = self.shape.iter().zip(&self.layout.strides);
        axes.all(|(&size, &stride)| size == 1 || stride == 0)
    }

    pub(super) fn is_contiguous(&self) -> bool {
        let mut expected = 1usize;
        let axes = self.shape.iter().zip(&self.layout.strides);
        axes.rev().all(|(&size, &stride)| {
            let follows = size == 1 || stride == expected;
            expected = expected.saturating_mul(size);
            follows
        })
    }
}
