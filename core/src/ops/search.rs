//! Binary searches. A round halves every query's range at once, so nothing is read back.

use crate::{DType, Error, Operation, Result, Tensor};

/// Comparing with each of so many numbers is quicker than sorting them.
const FEW: usize = 32;

impl Tensor {
    /// The int64 position at which each of `values` would keep this tensor's last axis sorted:
    /// before the elements that equal it, or after them if `right`. A vector serves `values` of any
    /// shape, which is PyTorch's `bucketize`. Otherwise the other axes must be those of `values`.
    #[doc(alias = "bucketize")]
    #[track_caller]
    pub fn searchsorted(&self, values: &Self, right: bool) -> Result<Self> {
        let _op = Operation::enter("searchsorted");
        let rows = match (self.shape().split_last(), values.shape().split_last()) {
            (Some((_, [])), _) => values.flatten(0, -1)?,
            (Some((_, own)), Some((_, other))) if own == other => values.clone(),
            _ => {
                let problem = "expected a sorted vector, or a sorted row for each row of values";
                return Err(Error::shape(problem, &[self.shape(), values.shape()]));
            }
        };
        // NaN goes after everything, since no element is at or above it.
        let found = self.partition_point(self.size(-1)?, &rows, |element| match right {
            true => element.gt(&rows)?.logical_not(),
            false => element.ge(&rows)?.logical_not(),
        })?;
        Ok(Self::from_value(found.value().reshape(values.shape())))
    }

    /// Where this tensor's element is among those of `known`.
    #[track_caller]
    pub fn isin(&self, known: &Self) -> Result<Self> {
        let _op = Operation::enter("isin");
        let known = known.detach().flatten(0, -1)?;
        if self.numel().min(known.numel()) <= FEW {
            return self.unsqueeze(-1)?.eq(known)?.any(-1);
        }
        let known = known.to_dtype(known.dtype().promote(self.dtype()))?;
        let (known, sought) = (known.sort(0, false)?.0, self.flatten(0, -1)?);
        let places = known.partition_point(known.numel() - 1, &sought, |it| it.lt(&sought))?;
        known.gather(0, &places)?.reshaped(self.shape()).eq(self)
    }

    /// For each element of `queries`, how many of the first `count` elements in its row of this
    /// tensor come before it. `is_before` says that of one candidate for each query.
    ///
    /// The candidates are those that PyTorch tries, so a row with NaN in it gives the same answers.
    pub(super) fn partition_point(
        &self,
        count: usize,
        queries: &Self,
        is_before: impl Fn(&Self) -> Result<Self>,
    ) -> Result<Self> {
        let everywhere = |at| Self::full(queries.shape(), at, DType::I64, queries.device());
        let (mut start, mut end) = (everywhere(0)?, everywhere(count as i64)?);
        for _ in count.leading_zeros()..usize::BITS {
            let middle = start.add(&end)?.bitwise_right_shift(1)?;
            let candidates = self.gather(-1, &middle.minimum(count as i64 - 1)?)?;
            let is_later = is_before(&candidates)?.logical_and(start.lt(&end)?)?;
            start = is_later.if_else(middle.add(1)?, start)?;
            end = is_later.if_else(end, middle)?;
        }
        Ok(start)
    }
}
