//! Running an operator in chunks. A view takes no memory, but its element count must fit the host's
//! sizes, which in a browser end at 2³¹. An operator whose inner views, such as im2col, would pass
//! that is applied to each half of its input.

use crate::{Error, Result, Tensor};

impl Tensor {
    /// Joins what `operation` gives for each half of `axis`. If there are no halves, fails with
    /// the `refusal` of the whole.
    pub(super) fn in_two_chunks(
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
