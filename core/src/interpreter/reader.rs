//! Walks strided elements in row-major order.
//!
//! Arithmetic sees only plain slices, a block at a time, so each operation is one short loop and
//! everything about strides is here.

use bytemuck::Pod;
use smallvec::SmallVec;

use super::Array;
use crate::Result;
use lockstep_compiler::graph::Layout;

/// The most elements read at once: few enough to stay in the nearest cache.
pub(super) const BLOCK: usize = 1024;

/// The lengths of the blocks that make up `len` elements.
pub(super) fn blocks(len: usize) -> impl Iterator<Item = usize> {
    (0..len)
        .step_by(BLOCK)
        .map(move |start| BLOCK.min(len - start))
}

#[derive(Clone, Copy)]
struct Axis {
    size: usize,
    stride: usize,
    position: usize,
}

/// The offset of each row of a layout, where a row is the longest run with one stride. After the
/// last it starts again.
pub(super) struct Rows {
    pub len: usize,
    pub stride: usize,
    /// Innermost first.
    outer: SmallVec<[Axis; 4]>,
    offset: usize,
}

impl Rows {
    pub fn new(shape: &[usize], layout: &Layout) -> Self {
        let mut axes = SmallVec::<[Axis; 4]>::new();
        for (&size, &stride) in shape.iter().zip(&layout.strides).rev() {
            match axes.last_mut() {
                _ if size == 1 => {}
                Some(inner) if inner.size.checked_mul(inner.stride) == Some(stride) => {
                    inner.size = inner.size.saturating_mul(size);
                }
                _ => axes.push(Axis {
                    size,
                    stride,
                    position: 0,
                }),
            }
        }
        let row = (!axes.is_empty()).then(|| axes.remove(0));
        Self {
            len: row.map_or(1, |row| row.size),
            stride: row.map_or(1, |row| row.stride),
            outer: axes,
            offset: layout.offset,
        }
    }

    /// Makes this row the next, counting from the first.
    fn seek(&mut self, mut row: usize) {
        for axis in &mut self.outer {
            self.offset -= axis.position * axis.stride;
            (axis.position, row) = (row % axis.size, row / axis.size);
            self.offset += axis.position * axis.stride;
        }
    }

    /// The offset of the element at a row-major `position`. The rows go on from the next.
    pub fn offset_of(&mut self, position: usize) -> usize {
        self.seek(position / self.len);
        self.next_offset() + position % self.len * self.stride
    }

    pub fn next_offset(&mut self) -> usize {
        let offset = self.offset;
        for axis in &mut self.outer {
            if axis.position + 1 < axis.size {
                axis.position += 1;
                self.offset += axis.stride;
                break;
            }
            self.offset -= axis.position * axis.stride;
            axis.position = 0;
        }
        offset
    }
}

/// Elements in row-major order.
pub(super) trait Source<T> {
    /// The next `count` of them, of which there are at most [`BLOCK`].
    fn take(&mut self, count: usize) -> Result<&[T]>;
}

impl<T: Pod> Source<T> for Reader<'_, T> {
    fn take(&mut self, count: usize) -> Result<&[T]> {
        Ok(self.next(count))
    }
}

/// Hands out an array's elements as slices, copying only those that are not side by side.
pub(super) struct Reader<'a, T> {
    data: &'a [T],
    rows: Rows,
    /// Where the next element is.
    at: usize,
    /// How many elements of the current row are unread.
    left: usize,
    buffer: Vec<T>,
}

impl<'a, T: Pod> Reader<'a, T> {
    pub fn new(array: &'a Array) -> Self {
        Self {
            data: array.data.words(),
            rows: Rows::new(&array.shape, &array.layout),
            at: 0,
            left: 0,
            buffer: Vec::new(),
        }
    }

    /// A reader that has passed over the elements before `position`.
    pub fn starting_at(array: &'a Array, position: usize) -> Self {
        let mut reader = Self::new(array);
        reader.at = reader.rows.offset_of(position);
        reader.left = reader.rows.len - position % reader.rows.len;
        reader
    }

    /// The next `count` elements, of which there are at most [`BLOCK`].
    pub fn next(&mut self, count: usize) -> &[T] {
        let (data, stride) = (self.data, self.rows.stride);
        if stride == 0 && self.rows.outer.is_empty() {
            if self.buffer.len() < count {
                self.buffer.resize(count, data[self.rows.offset]);
            }
            return &self.buffer[..count];
        }
        self.buffer.clear();
        while self.buffer.len() < count {
            if self.left == 0 {
                (self.at, self.left) = (self.rows.next_offset(), self.rows.len);
            }
            let run = self.left.min(count - self.buffer.len());
            let rest = &data[self.at..];
            self.at += run * stride;
            self.left -= run;
            match stride {
                1 if run == count => return &rest[..run],
                1 => self.buffer.extend_from_slice(&rest[..run]),
                0 => self.buffer.resize(self.buffer.len() + run, rest[0]),
                _ => self.buffer.extend((0..run).map(|i| rest[i * stride])),
            }
        }
        &self.buffer
    }
}
