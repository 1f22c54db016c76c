//! Elements in host memory.

use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;
use half::{bf16, f16};

use crate::DType;

/// A Rust type that tensors can hold.
pub trait Element: Pod + Send + Sync {
    /// The matching element type.
    const DTYPE: DType;
}

macro_rules! elements {
    ($($rust:ty => $dtype:ident),*) => {
        $(impl Element for $rust {
            const DTYPE: DType = DType::$dtype;
        })*
    };
}
elements!(u8 => U8, i8 => I8, i16 => I16, i32 => I32, i64 => I64, f16 => F16, bf16 => BF16, f32 => F32, f64 => F64);

trait Bytes: Send + Sync {
    fn bytes(&self) -> &[u8];
}

impl<T: Pod + Send + Sync> Bytes for Vec<T> {
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }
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
        Self {
            dtype: T::DTYPE,
            elements: Arc::new(elements),
        }
    }

    /// Copies the whole little-endian elements in `bytes`, which need no alignment.
    pub fn from_bytes(dtype: DType, bytes: &[u8]) -> Self {
        fn aligned<T: Pod + Send + Sync>(bytes: &[u8]) -> Arc<dyn Bytes> {
            let whole = bytes.len() - bytes.len() % size_of::<T>();
            Arc::new(bytemuck::pod_collect_to_vec::<u8, T>(&bytes[..whole]))
        }
        let elements = match dtype.size() {
            1 => aligned::<u8>(bytes),
            2 => aligned::<u16>(bytes),
            4 => aligned::<u32>(bytes),
            _ => aligned::<u64>(bytes),
        };
        Self { dtype, elements }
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
}

impl fmt::Debug for HostData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "HostData({} × {})", self.len(), self.dtype)
    }
}
