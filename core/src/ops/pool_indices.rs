//! Where a max pooling's results came from, and unpooling, which puts them back there.
//!
//! An index counts through the pooled axes in row-major order, as PyTorch's `return_indices` does.

use crate::{Axes, Error, Index, Operation, Pool, Result, Shape, Tensor};

impl Tensor {
    /// [`Tensor::max_pool`], and each result's row-major position among the pooled axes.
    #[track_caller]
    pub fn max_pool_with_indices<const N: usize>(
        &self,
        size: [usize; N],
        options: &Pool<N>,
    ) -> Result<(Self, Self)> {
        let _op = Operation::enter("max_pool_with_indices");
        let (maxima, window) = (self.max_pool(size, options)?, options.window(size)?);
        let indices = self.window_argmax(&maxima, N, &|axis, at, length, _| {
            let start = at * window[axis].stride as i64 - window[axis].padding as i64;
            let taps = (start..length).step_by(window[axis].dilation);
            taps.take(size[axis]).filter(|&place| place >= 0).collect()
        })?;
        Ok((maxima, indices))
    }

    /// [`Tensor::adaptive_max_pool`], and each result's row-major position among the pooled axes.
    #[track_caller]
    pub fn adaptive_max_pool_with_indices(&self, counts: &[usize]) -> Result<(Self, Self)> {
        let _op = Operation::enter("adaptive_max_pool");
        let maxima = self.adaptive_max_pool(counts)?;
        let indices = self.window_argmax(&maxima, counts.len(), &|_, at, length, count| {
            (at * length / count..=((at + 1) * length - 1) / count).collect()
        })?;
        Ok((maxima, indices))
    }

    /// Zeros whose last axes have these `sizes`, with this tensor's elements at the `indices` that
    /// [`Tensor::max_pool_with_indices`] gave.
    #[track_caller]
    pub fn max_unpool(&self, indices: &Self, sizes: &[usize]) -> Result<Self> {
        let _op = Operation::enter("max_unpool");
        let first = self.rank() - self.spatial_sizes(sizes.len())?.len();
        if indices.shape() != self.shape() {
            let problem = "the indices must have the input's shape";
            return Err(Error::shape(problem, &[self.shape(), indices.shape()]));
        }
        let shape = [&self.shape()[..first], sizes].concat();
        let zeros = Self::zeros(shape, self.dtype(), self.device())?;
        let flat = |it: &Self| it.flatten(first as isize, -1);
        let result = flat(&zeros)?.scatter(-1, &flat(indices)?, flat(self)?)?;
        let name = format!("MaxUnpool{}DBackward0", sizes.len());
        Ok(result.reshaped(zeros.shape()).named(name))
    }

    /// The indices of `maxima`, which pool the last `axes` axes. `window(axis, at, length, count)`
    /// lists the positions that window `at` of `count` covers along one of them, of this `length`.
    fn window_argmax(
        &self,
        maxima: &Self,
        axes: usize,
        window: &dyn Fn(usize, i64, i64, i64) -> Vec<i64>,
    ) -> Result<Self> {
        let first = self.rank() - axes;
        let table = |axis: usize| -> Result<_> {
            let [length, count] = [self, maxima].map(|it| it.shape()[first + axis]);
            let covered = |at| window(axis, at as i64, length as i64, count as i64);
            let (places, taps) = window_table(count, covered)?;
            let shape = Shape::from(vec![1; 2 * axes]).with(axis, count);
            Self::from_vec(places, shape.with(axes + axis, taps), self.device())
        };
        let places = (1..axes).try_fold(table(0)?, |outer, axis| {
            outer.mul(self.shape()[first + axis] as i64)? + table(axis)
        })?;
        let places = places.flatten(axes as isize, -1)?;
        let flat = self.detach().flatten(first as isize, -1)?;
        let candidates = flat.get((Index::Ellipsis, &places))?;
        let best = candidates.argmax(Axes::keep(-1))?;
        let indices = places.expand(candidates.shape())?.gather(-1, &best)?;
        indices.squeeze(-1)
    }
}

/// A row for each of `count` windows, and the rows' length. Shorter ones repeat their last position.
fn window_table(count: usize, window: impl Fn(usize) -> Vec<i64>) -> Result<(Vec<i64>, usize)> {
    let longest = (0..count).map(|at| window(at).len()).max().unwrap_or(0);
    let mut table = crate::base::allocate(count.saturating_mul(longest))?;
    for mut row in (0..count).map(window) {
        let problem = || Error::argument("a window that is all padding has no index");
        row.resize(longest, *row.last().ok_or_else(problem)?);
        table.extend(row);
    }
    Ok((table, longest))
}
