//! The space that a reduction runs over.

use super::Index;
use crate::size::Size;
use crate::trace::Tiling;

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

    /// Where element `column` of `row` is in the tensor.
    pub fn flatten(&self, row: &Index, column: &Index) -> Index {
        let mut live_out = row.split(self.sizes(false)).into_iter();
        let mut reduced = column.split(self.sizes(true)).into_iter();
        self.axes
            .iter()
            .fold(Index::default(), |flat, (size, is_reduced)| {
                let along = if *is_reduced {
                    &mut reduced
                } else {
                    &mut live_out
                };
                flat.times(size).plus(&along.next().unwrap_or_default())
            })
    }

    fn sizes(&self, reduced: bool) -> impl DoubleEndedIterator<Item = &Size> {
        let axes = self.axes.iter().filter(move |axis| axis.1 == reduced);
        axes.map(|axis| &axis.0)
    }
}
