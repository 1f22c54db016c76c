//! Elements in host memory.

use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;
use half::{bf16, f16};

use super::{Error, Result, expect_room_in};
use crate::{DType, Scalar};

/// A Rust type that tensors can hold. No other crate can add one.
pub trait Element: Pod + Send + Sync + sealed::Sealed {
    /// The matching element type.
    const DTYPE: DType;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! elements {
    ($($rust:ty => $dtype:ident),*) => {
        $(impl sealed::Sealed for $rust {})*
        $(impl Element for $rust {
            const DTYPE: DType = DType::$dtype;
        })*
    };
}
elements!(u8 => U8, i8 => I8, i16 => I16, i32 => I32, i64 => I64, f16 => F16, bf16 => BF16, f32 => F32, f64 => F64);

/// A vector of any element type. It is aligned for every type of its elements' size.
trait Bytes: Send + Sync {
    fn bytes(&self) -> &[u8];
    fn bytes_mut(&mut self) -> &mut [u8];
}

impl<T: Pod + Send + Sync> Bytes for Vec<T> {
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(self)
    }
}

/// An empty vector with room for `len` elements, or an error where `Vec` would abort.
pub(crate) fn allocate<T>(len: usize) -> Result<Vec<T>> {
    let mut elements = Vec::new();
    match elements.try_reserve_exact(len) {
        Ok(()) => Ok(elements),
        Err(_) => Err(Error::OutOfMemory {
            requested: (len as u64).saturating_mul(size_of::<T>() as u64),
            in_use: 0,
            cached: 0,
        }),
    }
}

/// `vec![value; len]`, or an error where that would abort.
pub(crate) fn filled<T: Clone>(value: T, len: usize) -> Result<Vec<T>> {
    let mut elements = allocate(len)?;
    elements.resize(len, value);
    Ok(elements)
}

/// An immutable, cheaply cloned run of elements of one type.
#[derive(Clone)]
pub struct HostData {
    dtype: DType,
    elements: Arc<dyn Bytes>,
}

impl HostData {
    /// Takes `elements` without copying them.
    pub fn from_vec<T: Element>(elements: Vec<T>) -> Self {
        Self::from_words(T::DTYPE, elements)
    }

    /// Takes `words`, each the bits of one element of `dtype`.
    pub(crate) fn from_words<T: Pod + Send + Sync>(dtype: DType, words: Vec<T>) -> Self {
        debug_assert_eq!(dtype.size(), size_of::<T>());
        let elements = Arc::new(words);
        Self { dtype, elements }
    }

    /// Copies the whole little-endian elements in `bytes`, which need no alignment. Any byte but
    /// zero counts as a true bool.
    pub fn from_bytes(dtype: DType, bytes: &[u8]) -> Self {
        fn aligned<T: Pod + Send + Sync>(bytes: &[u8]) -> Arc<dyn Bytes> {
            let whole = bytes.len() - bytes.len() % size_of::<T>();
            Arc::new(bytemuck::pod_collect_to_vec::<u8, T>(&bytes[..whole]))
        }
        let truths = || Vec::from_iter(bytes.iter().map(|&byte| u8::from(byte != 0)));
        let elements: Arc<dyn Bytes> = match dtype.size() {
            1 if dtype == DType::Bool => Arc::new(truths()),
            1 => aligned::<u8>(bytes),
            2 => aligned::<u16>(bytes),
            4 => aligned::<u32>(bytes),
            _ => aligned::<u64>(bytes),
        };
        Self { dtype, elements }
    }

    /// Converts each of `numbers` to `dtype`, as [`Scalar::cast`] does. One that would overflow
    /// an integer type is an error.
    pub fn from_scalars(dtype: DType, numbers: &[Scalar]) -> Result<Self> {
        fn collect<T: Element>(
            (dtype, numbers): (DType, &[Scalar]),
            narrow: impl Fn(Scalar) -> T,
        ) -> Result<HostData> {
            let mut elements = allocate(numbers.len())?;
            elements.extend(numbers.iter().map(|number| narrow(number.cast(dtype))));
            Ok(HostData::from_words(dtype, elements))
        }
        if !numbers.iter().all(|number| number.dtype() == dtype) {
            (numbers.iter()).try_for_each(|&number| expect_room_in(dtype, number))?;
        }
        let all = (dtype, numbers);
        match dtype {
            DType::Bool | DType::U8 | DType::I8 => collect(all, |x| x.to_i64() as u8),
            DType::I16 => collect(all, |x| x.to_i64() as i16),
            DType::I32 => collect(all, |x| x.to_i64() as i32),
            DType::I64 => collect(all, Scalar::to_i64),
            DType::F16 => collect(all, |x| f16::from_f64(x.to_f64())),
            DType::BF16 => collect(all, |x| bf16::from_f64(x.to_f64())),
            DType::F32 => collect(all, |x| x.to_f64() as f32),
            DType::F64 => collect(all, Scalar::to_f64),
        }
    }

    /// Makes `len` elements, whose little-endian bytes `fill` writes in place. Any byte but zero
    /// counts as a true bool.
    pub fn fill_with<E: From<Error>>(
        dtype: DType,
        len: usize,
        fill: impl FnOnce(&mut [u8]) -> Result<(), E>,
    ) -> Result<Self, E> {
        let mut elements: Box<dyn Bytes> = match dtype.size() {
            1 => Box::new(filled(0u8, len)?),
            2 => Box::new(filled(0u16, len)?),
            4 => Box::new(filled(0u32, len)?),
            _ => Box::new(filled(0u64, len)?),
        };
        fill(elements.bytes_mut())?;
        if dtype == DType::Bool {
            for byte in elements.bytes_mut() {
                *byte = u8::from(*byte != 0);
            }
        }
        let elements = elements.into();
        Ok(Self { dtype, elements })
    }

    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.bytes().len() / self.dtype.size()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.bytes().is_empty()
    }

    /// The elements as little-endian bytes.
    pub fn bytes(&self) -> &[u8] {
        self.elements.bytes()
    }

    /// The elements, if they are of type `T`.
    pub fn as_slice<T: Element>(&self) -> Option<&[T]> {
        (self.dtype == T::DTYPE).then(|| self.words())
    }

    /// The element at `position`, if there is one.
    pub fn get(&self, position: usize) -> Option<Scalar> {
        (position < self.len()).then(|| self.scalar(position))
    }

    /// Every element, in order.
    pub fn scalars(&self) -> impl ExactSizeIterator<Item = Scalar> {
        (0..self.len()).map(|position| self.scalar(position))
    }

    fn scalar(&self, at: usize) -> Scalar {
        match self.dtype {
            DType::Bool => Scalar::Bool(self.words::<u8>()[at] != 0),
            DType::U8 => Scalar::Int(self.words::<u8>()[at].into()),
            DType::I8 => Scalar::Int(self.words::<i8>()[at].into()),
            DType::I16 => Scalar::Int(self.words::<i16>()[at].into()),
            DType::I32 => Scalar::Int(self.words::<i32>()[at].into()),
            DType::I64 => Scalar::Int(self.words::<i64>()[at]),
            DType::F16 => Scalar::Float(self.words::<f16>()[at].into()),
            DType::BF16 => Scalar::Float(self.words::<bf16>()[at].into()),
            DType::F32 => Scalar::Float(self.words::<f32>()[at].into()),
            DType::F64 => Scalar::Float(self.words::<f64>()[at]),
        }
    }

    /// The elements' bits as `T`, which must be of their size.
    pub(crate) fn words<T: Pod>(&self) -> &[T] {
        debug_assert_eq!(self.dtype.size(), size_of::<T>());
        bytemuck::cast_slice(self.bytes())
    }

    /// As [`Self::words`], for writing: they are copied first if a clone can still see them.
    pub(crate) fn words_mut<T: Pod + Send + Sync>(&mut self) -> Result<&mut [T]> {
        if Arc::get_mut(&mut self.elements).is_none() {
            let mut copy = allocate::<T>(self.len())?;
            copy.extend_from_slice(self.words());
            self.elements = Arc::new(copy);
        }
        let elements = Arc::get_mut(&mut self.elements).expect("a fresh copy is not shared");
        Ok(bytemuck::cast_slice_mut(elements.bytes_mut()))
    }
}

impl fmt::Debug for HostData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "HostData({} × {})", self.len(), self.dtype)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_byte_but_zero_is_the_same_true() {
        let data = HostData::from_bytes(DType::Bool, &[0, 1, 2, 255]);
        assert_eq!(data.bytes(), [0, 1, 1, 1]);
    }
}
