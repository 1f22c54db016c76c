//! Concatenating, splitting, repeating, flipping and constant padding.

use crate::autodiff::Record;
use crate::graph::{Geometry, Value};
use crate::{Axes, Error, Operation, Result, Shape, Tensor};

/// Each piece is a tensor in host memory, however few elements it has.
const MAX_PIECES: usize = 1 << 22;

fn expect_pieces(count: usize) -> Result<()> {
    match count {
        1..=MAX_PIECES => Ok(()),
        _ => Err(Error::argument(format!(
            "the number of pieces must be from 1 to {MAX_PIECES}, not {count}"
        ))),
    }
}

impl Tensor {
    /// Joins `parts` along an axis that they have, in the type that they promote to.
    #[track_caller]
    pub fn cat(parts: &[impl AsRef<Self>], axis: isize) -> Result<Self> {
        let _op = Operation::enter("cat");
        let all = || parts.iter().map(AsRef::as_ref);
        // PyTorch lets an empty vector stand for nothing, whatever the others' shape is.
        let present = || all().filter(|part| *part.shape() != [0]);
        let Some(first) = present().next().or(all().next()) else {
            return Err(Error::argument("expected at least one tensor"));
        };
        let (axis, mut length) = (first.axis(axis)?, 0_usize);
        let section = first.shape().with(axis, 0);
        for part in present() {
            part.expect_on(first.device())?;
            if part.rank() != first.rank() || part.shape().with(axis, 0) != section {
                let problem = format!("the sizes must agree except along axis {axis}");
                return Err(Error::shape(problem, &[first.shape(), part.shape()]));
            }
            length = length.saturating_add(part.shape()[axis]);
        }
        let shape = section.with(axis, length).checked()?;
        let dtype = all().fold(first.dtype(), |dtype, part| dtype.promote(part.dtype()));
        let mut joined = Value::constant(first.device(), 0, dtype, &shape);
        let (mut record, mut start) = (Record::new("CatBackward0"), 0);
        for part in present() {
            let place = Geometry::row_major(&shape).slice(axis, start, part.shape()[axis], 1);
            start += part.shape()[axis];
            joined = joined.write(&place, &part.value().cast(dtype));
            record = record.plain(part, move |grad| grad.view(&place));
        }
        Ok(record.finish(joined))
    }

    /// Joins `parts`, all of one shape, along a new axis.
    #[track_caller]
    pub fn stack(parts: &[impl AsRef<Self>], axis: isize) -> Result<Self> {
        let _op = Operation::enter("stack");
        let shape = |at: usize| parts[at].as_ref().shape();
        if let Some(odd) = (1..parts.len()).find(|&at| shape(at) != shape(0)) {
            return Err(Error::shape(
                "the shapes must be equal",
                &[shape(0), shape(odd)],
            ));
        }
        let parts = parts.iter().map(|part| part.as_ref().unsqueeze(axis));
        Ok(Self::cat(&parts.collect::<Result<Vec<_>>>()?, axis)?.named("StackBackward0"))
    }

    /// Views of `size` positions of `axis` each. The last may be shorter.
    #[track_caller]
    pub fn split(&self, size: usize, axis: isize) -> Result<Vec<Self>> {
        let _op = Operation::enter("split");
        let length = self.size(axis)?;
        if size == 0 && length > 0 {
            return Err(Error::argument("the size of a piece must be positive"));
        }
        let count = length.div_ceil(size.max(1)).max(1);
        expect_pieces(count)?;
        let sizes: Vec<_> = (0..count).map(|at| size.min(length - at * size)).collect();
        Ok(self.cut("SplitBackward0", &sizes, self.axis(axis)?))
    }

    /// Views of consecutive runs of `axis`, whose `sizes` must add up to its size.
    #[track_caller]
    pub fn split_with_sizes(&self, sizes: &[usize], axis: isize) -> Result<Vec<Self>> {
        let _op = Operation::enter("split");
        let total = sizes.iter().copied().fold(0, usize::saturating_add);
        if total != self.size(axis)? {
            let problem = format!("the sizes {sizes:?} do not add up to that of axis {axis}");
            return Err(Error::shape(problem, &[self.shape()]));
        }
        Ok(self.cut("SplitWithSizesBackward0", sizes, self.axis(axis)?))
    }

    /// At most `count` views of equal size along `axis`. The last may be shorter.
    #[track_caller]
    pub fn chunk(&self, count: usize, axis: isize) -> Result<Vec<Self>> {
        let _op = Operation::enter("chunk");
        expect_pieces(count)?;
        match self.size(axis)? {
            0 => self.tensor_split_evenly(count, axis),
            length => self.split(length.div_ceil(count), axis),
        }
    }

    /// The views between consecutive `positions` of `axis`: the reverse of [`Tensor::cat`].
    #[doc(alias = "deconcatenate")]
    #[track_caller]
    pub fn tensor_split(&self, positions: &[i64], axis: isize) -> Result<Vec<Self>> {
        let _op = Operation::enter("tensor_split");
        let axis = self.axis(axis)?;
        let size = self.shape()[axis];
        let ends = positions
            .iter()
            .map(|&at| super::view::clamp_position(at, size));
        let mut next = 0;
        let pieces = ends.chain([size]).map(|end| {
            let start = std::mem::replace(&mut next, end);
            let length = end.saturating_sub(start);
            self.viewed("SliceBackward0", |all| all.slice(axis, start, length, 1))
        });
        Ok(pieces.collect())
    }

    /// Exactly `count` views along `axis`, whose sizes differ by at most one.
    #[track_caller]
    pub fn tensor_split_evenly(&self, count: usize, axis: isize) -> Result<Vec<Self>> {
        let _op = Operation::enter("tensor_split");
        expect_pieces(count)?;
        let length = self.size(axis)?;
        let size = |at| length / count + usize::from(at < length % count);
        let sizes: Vec<_> = (0..count).map(size).collect();
        Ok(self.cut("SliceBackward0", &sizes, self.axis(axis)?))
    }

    fn cut(&self, name: &'static str, sizes: &[usize], axis: usize) -> Vec<Self> {
        self.pieces(name, |all| {
            let mut end = 0;
            let pieces = sizes.iter().map(|&size| {
                end += size;
                all.clone().slice(axis, end - size, size, 1)
            });
            pieces.collect()
        })
    }

    /// A view of each position of `axis`, without that axis.
    #[track_caller]
    pub fn unbind(&self, axis: isize) -> Result<Vec<Self>> {
        let _op = Operation::enter("unbind");
        let axis = self.axis(axis)?;
        let count = self.shape()[axis];
        expect_pieces(count.max(1))?;
        Ok(self.pieces("UnbindBackward0", |all| {
            (0..count).map(|at| all.clone().select(axis, at)).collect()
        }))
    }

    /// Tiles the tensor `counts[i]` times along axis `i`. Extra counts add leading axes.
    #[doc(alias = "tile")]
    #[track_caller]
    pub fn repeat(&self, counts: &[usize]) -> Result<Self> {
        let _op = Operation::enter("repeat");
        let Some(added) = counts.len().checked_sub(self.rank()) else {
            let problem = format!("{counts:?} has no count for some axes");
            return Err(Error::shape(problem, &[self.shape()]));
        };
        let sizes = std::iter::repeat_n(1, added).chain(self.shape().iter().copied());
        let pairs = counts.iter().copied().zip(sizes);
        let single = pairs.clone().flat_map(|(_, size)| [1, size]).collect();
        let tiled: Shape = pairs.clone().flat_map(<[usize; 2]>::from).collect();
        let tiles = self.reshaped(&single).expanded(&tiled.checked()?).copy()?;
        let shape = pairs.map(|(count, size)| count * size).collect();
        Ok(tiles.reshaped(&shape).named("RepeatBackward0"))
    }

    /// Repeats each position of `axis` `count` times in a row.
    #[track_caller]
    pub fn repeat_interleave(&self, count: usize, axis: isize) -> Result<Self> {
        let _op = Operation::enter("repeat_interleave");
        let axis = self.axis(axis)?;
        let size = self.shape()[axis];
        let repeated = self.shape().spliced(axis, &[size, count]).checked()?;
        let copies = self
            .unsqueeze(axis as isize + 1)?
            .expanded(&repeated)
            .copy()?;
        Ok(copies.reshaped(&self.shape().with(axis, size * count)))
    }

    /// Reverses the order of the elements along `axes`.
    #[track_caller]
    pub fn flip(&self, axes: impl Into<Axes>) -> Result<Self> {
        let _op = Operation::enter("flip");
        let mask = axes.into().mask(self.shape())?;
        let flip = move |x: &Value| {
            let axes = (0..x.shape.len()).filter(|axis| mask >> axis & 1 == 1);
            axes.fold(x.clone(), |x, axis| x.flip(axis))
        };
        Ok(Record::new("FlipBackward0")
            .plain(self, flip)
            .finish(flip(&self.value())))
    }

    /// Moves elements `shift` places along `axis`; those that leave one end enter at the other.
    #[track_caller]
    pub fn roll(&self, shift: i64, axis: isize) -> Result<Self> {
        let _op = Operation::enter("roll");
        let size = self.size(axis)?;
        let moved = shift.rem_euclid(size.max(1) as i64) as usize;
        let mut parts = self.split_with_sizes(&[size - moved, moved], axis)?;
        parts.reverse();
        Ok(Self::cat(&parts, axis)?.named("RollBackward0"))
    }

    /// Surrounds the tensor with `number`. Each pair of `widths` says how much to add before and
    /// after one axis, from the last axis backwards. A negative width crops.
    #[track_caller]
    pub fn pad(&self, widths: &[(i64, i64)], number: impl Into<crate::Scalar>) -> Result<Self> {
        let _op = Operation::enter("pad");
        let refuse = || Error::shape(format!("cannot pad by {widths:?}"), &[self.shape()]);
        let cropped = |width: i64| usize::try_from(width.min(0).unsigned_abs());
        let added = |width: i64| usize::try_from(width.max(0)).unwrap_or(usize::MAX);
        if widths.len() > self.rank() {
            return Err(refuse());
        }
        let axes = || (0..self.rank()).rev().zip(widths);
        let (mut kept, mut shape) = (Geometry::row_major(self.shape()), self.shape().clone());
        for (axis, &(before, after)) in axes() {
            let (Ok(start), Ok(end)) = (cropped(before), cropped(after)) else {
                return Err(refuse());
            };
            let length = shape[axis].checked_sub(start.saturating_add(end));
            let length = length.ok_or_else(refuse)?;
            kept = kept.slice(axis, start, length, 1);
            shape.0[axis] = length
                .saturating_add(added(before))
                .saturating_add(added(after));
        }
        let border = Self::full(shape, number, self.dtype(), self.device())?.value();
        let mut inside = Geometry::row_major(&border.shape);
        for (axis, &(before, _)) in axes() {
            inside = inside.slice(axis, added(before), kept.shape[axis], 1);
        }
        let padded = border.write(&inside, &self.value().view(&kept));
        let original = self.shape().clone();
        let rule = move |grad: &Value| grad.view(&inside).view_backward(&kept, &original);
        Ok(Record::new("ConstantPadNdBackward0")
            .plain(self, rule)
            .finish(padded))
    }
}

impl AsRef<Self> for Tensor {
    fn as_ref(&self) -> &Self {
        self
    }
}
