//! The space that a reduction runs over.

use super::Index;
use crate::size::Size;
use crate::trace::{ROW_LANES, Tiling};

/// A tensor seen as rows, each of which reduces to one result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Domain {
    /// The tensor's axes, each with whether it is reduced.
    pub axes: Vec<(Size, bool)>,
    pub tiling: Tiling,
}

impl Domain {
    pub fn rows(&self) -> Size {
        self.sizes(false).product()
    }

    /// The elements in a row.
    pub fn length(&self) -> Size {
        self.sizes(true).product()
    }

    pub fn total(&self) -> Size {
        &self.rows() * &self.length()
    }

    /// The neighbouring rows that a thread has. It changes the order of no sum.
    pub fn row_lanes(&self) -> u64 {
        match self.axes.last() {
            Some((size, false)) if size.is_multiple_of(ROW_LANES) => ROW_LANES,
            _ => 1,
        }
    }

    /// The rows, counted [`Self::row_lanes`] at a time.
    pub fn row_vectors(&self) -> Size {
        let rows = self.rows();
        rows.exact_div(&self.row_lanes().into()).unwrap_or(rows)
    }

    /// The workgroups for each part.
    pub fn blocks(&self) -> u64 {
        self.row_vectors()
            .upper()
            .div_ceil(self.tiling.rows_per_workgroup())
    }

    /// Where element `column` of `row` is in the tensor.
    pub fn flatten(&self, row: &Index, column: &Index) -> Index {
        let mut kept = row.split(self.sizes(false)).into_iter();
        let mut reduced = column.split(self.sizes(true)).into_iter();
        self.axes
            .iter()
            .fold(Index::default(), |flat, (size, is_reduced)| {
                let along = if *is_reduced { &mut reduced } else { &mut kept };
                flat.times(size).plus(&along.next().unwrap_or_default())
            })
    }

    fn sizes(&self, reduced: bool) -> impl DoubleEndedIterator<Item = &Size> {
        let axes = self.axes.iter().filter(move |axis| axis.1 == reduced);
        axes.map(|axis| &axis.0)
    }
}
