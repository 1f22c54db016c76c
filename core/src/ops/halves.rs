//! A view takes no memory, but its elements must be countable, and a browser counts only to 2³¹.
//! An operation whose inner views pass that is applied to each half of its input.

use crate::{Error, Result, Tensor};

impl Tensor {
    /// Joins what `operation` gives for each half of `axis`. If there are no halves, fails with
    /// the `refusal` of the whole.
    pub(super) fn in_halves(
        &self,
        axis: isize,
        refusal: Error,
        operation: impl Fn(&Self) -> Result<Self>,
    ) -> Result<Self> {
        if self.size(axis)? < 2 {
            return Err(refusal);
        }
        let halves = self.chunk(2, axis)?;
        let results: Result<Vec<_>> = halves.iter().map(operation).collect();
        Self::cat(&results?, axis)
    }
}
