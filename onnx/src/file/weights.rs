//! Reads a tensor's elements, having checked that its file has them.

use std::collections::BTreeMap;
use std::io::{self, SeekFrom};
use std::sync::Arc;

use lockstep_core::{DType, HostData, Shape};

use super::graph::Elements;
use super::{ElementType, Reader, StoredTensor};
use crate::error::{LoadError, Result};

/// Opens one of [`super::Model::external_files`].
pub(crate) type OpenFile<'a> = &'a mut dyn FnMut(&str) -> io::Result<Box<dyn Reader>>;

/// Equal for two tensors that are one, as tied weights in an external file are.
pub(crate) type Identity = ((Option<Arc<str>>, u64), ElementType, Arc<[i64]>);

/// A tensor's elements. Those of four bits are bytes that hold two each.
pub(crate) struct Array {
    pub data: HostData,
    pub shape: Shape,
}

pub(crate) struct Weights<'a> {
    own: &'a mut dyn Reader,
    open: OpenFile<'a>,
    /// The last external file that was read. A model may have one for each weight.
    latest: Option<(Arc<str>, Box<dyn Reader>)>,
    /// How much has been read of each. Weights that overlap could take far more memory than it has.
    taken: BTreeMap<String, u64>,
}

impl StoredTensor {
    pub fn identity(&self) -> Identity {
        let place = match &self.elements {
            Elements::Bytes { file, offset, .. } => (file.clone(), *offset),
            Elements::Listed(_) => (None, self.position),
        };
        (place, self.element, self.dims.clone())
    }

    fn invalid(&self, problem: impl std::fmt::Display) -> LoadError {
        LoadError::Invalid(format!("the tensor {:?} {problem}", self.name))
    }

    pub fn shape(&self) -> Result<Shape> {
        let sizes = self.dims.iter().map(|&size| usize::try_from(size).ok());
        let shape = sizes
            .collect::<Option<Shape>>()
            .and_then(|it| it.checked().ok());
        shape.ok_or_else(|| self.invalid("has a negative size, or too many axes or elements"))
    }
}

impl<'a> Weights<'a> {
    pub fn new(own: &'a mut dyn Reader, open: OpenFile<'a>) -> Self {
        Self {
            own,
            open,
            latest: None,
            taken: BTreeMap::new(),
        }
    }

    pub fn read(&mut self, tensor: &StoredTensor) -> Result<Array> {
        let shape = tensor.shape()?;
        let (dtype, count) = match tensor.element.dtype() {
            Ok(dtype) => (dtype, shape.numel()),
            Err(_) if tensor.element.is_nibble() => (DType::U8, shape.numel().div_ceil(2)),
            Err(lack) => return Err(LoadError::Unsupported(vec![lack])),
        };
        let (size, needed) = (dtype.size(), count as u64 * dtype.size() as u64);
        let expect = |stored: u64| match stored == needed {
            true => Ok(()),
            false => Err(tensor.invalid(format!(
                "has {stored} bytes, and {shape} of {} takes {needed}",
                tensor.element
            ))),
        };
        let data = match &tensor.elements {
            Elements::Listed(numbers) => {
                expect(numbers.len() as u64 * size as u64)?;
                HostData::fill_with(dtype, count, |bytes| {
                    for (element, bits) in bytes.chunks_exact_mut(size).zip(&**numbers) {
                        element.copy_from_slice(&bits.to_le_bytes()[..size]);
                    }
                    Ok::<_, LoadError>(())
                })?
            }
            Elements::Bytes { file, offset, len } => {
                expect(len.unwrap_or(needed))?;
                let file = match file {
                    Some(name) => self.external(name, *offset, needed)?,
                    None => &mut *self.own,
                };
                file.seek(SeekFrom::Start(*offset))?;
                HostData::fill_with(dtype, count, |bytes| {
                    file.read_exact(bytes).map_err(LoadError::from)
                })?
            }
        };
        Ok(Array { data, shape })
    }

    /// The file called `name`, if it has `len` bytes from `offset` on.
    fn external(&mut self, name: &Arc<str>, offset: u64, len: u64) -> Result<&mut dyn Reader> {
        let failed = |error: io::Error| LoadError::external(name, error);
        let latest = match self.latest.take() {
            Some(latest) if latest.0 == *name => latest,
            _ => (name.clone(), (self.open)(name).map_err(failed)?),
        };
        let file = &mut self.latest.insert(latest).1;
        let size = file.seek(SeekFrom::End(0)).map_err(failed)?;
        if offset.saturating_add(len) > size {
            let problem =
                format!("it has {size} bytes, and a tensor takes {len} from byte {offset}");
            return Err(LoadError::external(name, problem));
        }
        // However the model spells it.
        let parts = name
            .split(['/', '\\'])
            .filter(|part| !matches!(*part, "" | "."));
        let taken = self
            .taken
            .entry(Vec::from_iter(parts).join("/").to_ascii_lowercase());
        let taken = taken.or_default();
        *taken += len;
        match *taken > size.saturating_mul(2) {
            true => Err(LoadError::external(name, "the tensors in it overlap")),
            false => Ok(file),
        }
    }
}
