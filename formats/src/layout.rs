//! Arrays whose elements follow each other in a file, and reading all or part of one.

use std::io::{Read, Seek, SeekFrom};

use lockstep_core::{Device, HostData, Shape, Tensor};

use crate::source::swap_bytes;
use crate::{Element, Error, Result, Role, Saved, Source};

/// All that describes an array's bytes.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "these are numpy's terms")]
pub struct Layout {
    pub element: Element,
    pub big_endian: bool,
    pub column_major: bool,
    pub shape: Shape,
}

/// The positions to read along one axis.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "these are Python's terms")]
pub enum Pick {
    Range {
        start: usize,
        step: usize,
        len: usize,
    },
    List(Vec<usize>),
}

impl Layout {
    /// In row-major order, and little-endian.
    pub fn new(element: Element, shape: Shape) -> Self {
        Self {
            element,
            big_endian: false,
            column_major: false,
            shape,
        }
    }

    /// How many bytes the elements take, saturating.
    pub fn bytes(&self) -> u64 {
        (self.shape.numel() as u64).saturating_mul(self.element.size() as u64)
    }

    /// Refuses an array that needs more than the bytes that are `left`.
    pub(crate) fn check_fits(&self, left: u64) -> Result<()> {
        match self.bytes() {
            needed if needed > left => Err(Error::truncated(&self.description(), needed, left)),
            _ => Ok(()),
        }
    }

    fn description(&self) -> String {
        format!("a {} array of shape {}", self.element, self.shape)
    }

    pub(crate) fn read(&self, source: &mut Source, device: &Device) -> Result<Saved> {
        self.check_fits(source.left())?;
        let count = self.element.held_shape(&self.shape).numel();
        let data = source.words("an array", self.element.word(), count, self.big_endian)?;
        self.finish(data, &self.shape, device)
    }

    /// Reads no more than `picks` asks for of the array that starts at `start`. There is a pick
    /// for each of the first axes, and the others are read whole.
    pub(crate) fn read_part(
        &self,
        file: &mut (impl Read + Seek),
        start: u64,
        picks: &[Pick],
        device: &Device,
    ) -> Result<Saved> {
        let pick = |(axis, &size)| (picks.get(axis).cloned()).unwrap_or(Pick::all(size));
        let picks = self.shape.iter().enumerate().map(pick);
        let mut axes = Vec::from_iter(picks.zip(self.shape.iter().copied()));
        if !axes.iter().all(|(pick, size)| pick.is_within(*size)) {
            let problem = format!("an index is outside {}", self.description());
            return Err(Error::Unrepresentable(problem));
        }
        let shape = Shape::from_iter(axes.iter().map(|(pick, _)| pick.len()));
        if self.column_major {
            axes.reverse();
        }
        let (word, count) = (self.element.word(), self.element.held_shape(&shape).numel());
        let data = HostData::fill_with(word, count, |bytes| {
            file.seek(SeekFrom::Start(start))?;
            gather(file, &axes, self.element.size(), bytes)?;
            if self.big_endian {
                swap_bytes(bytes, word);
            }
            Ok::<_, Error>(())
        });
        self.finish(data?, &shape, device)
    }

    fn finish(&self, data: HostData, shape: &[usize], device: &Device) -> Result<Saved> {
        let mut sizes = shape.to_vec();
        if self.column_major {
            sizes.reverse();
        }
        let mut tensor = Tensor::from_data(data, self.element.held_shape(&sizes), device)?;
        if self.column_major {
            tensor = reverse_axes(&tensor, shape.len())?;
        }
        Ok(Saved::holding(tensor, &self.element))
    }
}

/// An array's elements as numpy saves them, and whether that is in column-major order.
pub(crate) async fn numpy_elements(saved: &Saved) -> Result<(HostData, bool)> {
    if saved.role == Role::Array && !saved.tensor.is_contiguous() {
        let reversed = reverse_axes(&saved.tensor, saved.shape().len())?;
        if reversed.is_contiguous() {
            return Ok((reversed.to_data().await?, true));
        }
    }
    Ok((saved.tensor.to_data().await?, false))
}

/// A view with the first `count` axes in the opposite order.
fn reverse_axes(tensor: &Tensor, count: usize) -> Result<Tensor> {
    let order = (0..count).rev().chain(count..tensor.rank());
    Ok(tensor.permute(&Vec::from_iter(order.map(usize::cast_signed)))?)
}

impl Pick {
    fn all(len: usize) -> Self {
        let (start, step) = (0, 1);
        Self::Range { start, step, len }
    }

    fn len(&self) -> usize {
        match self {
            Self::Range { len, .. } => *len,
            Self::List(positions) => positions.len(),
        }
    }

    fn position(&self, turn: usize) -> usize {
        match self {
            Self::Range { start, step, .. } => start.saturating_add(turn.saturating_mul(*step)),
            Self::List(positions) => positions[turn],
        }
    }

    fn is_within(&self, size: usize) -> bool {
        match self {
            Self::Range { len, .. } => *len == 0 || self.position(len - 1) < size,
            Self::List(positions) => positions.iter().all(|&position| position < size),
        }
    }
}

/// Fills `bytes` from the row-major array at which `file` stands, given each axis's pick and size.
/// Elements that are neighbours in the file are one read.
fn gather(
    file: &mut (impl Read + Seek),
    mut axes: &[(Pick, usize)],
    element_bytes: usize,
    bytes: &mut [u8],
) -> Result<()> {
    if bytes.is_empty() {
        return Ok(());
    }
    let (mut run, mut run_start, mut stride) = (element_bytes, 0, element_bytes as u64);
    while let [
        outer @ ..,
        (
            Pick::Range {
                start,
                step: 1,
                len,
            },
            size,
        ),
    ] = axes
        && run as u64 == stride
    {
        (run, run_start) = (run * len, *start as u64 * stride);
        (axes, stride) = (outer, stride * *size as u64);
    }
    let mut position = 0;
    for (mut turn, part) in bytes.chunks_exact_mut(run).enumerate() {
        let (mut offset, mut stride) = (run_start, stride);
        for (pick, size) in axes.iter().rev() {
            offset += pick.position(turn % pick.len()) as u64 * stride;
            (turn, stride) = (turn / pick.len(), stride * *size as u64);
        }
        // Unlike `seek`, this keeps what a buffered reader holds.
        file.seek_relative(offset.wrapping_sub(position).cast_signed())?;
        file.read_exact(part)?;
        position = offset + run as u64;
    }
    Ok(())
}
