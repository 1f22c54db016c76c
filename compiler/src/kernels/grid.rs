//! Where a workgroup is among the tiles of a batch, and whether its tile reaches past an edge.

use crate::ir::{Builder, Expr};
use crate::size::Size;

/// That each position is below its size, left out where tiles of that size cannot pass it.
pub(super) fn within<'a>(
    b: &mut Builder,
    limits: impl IntoIterator<Item = (&'a Expr, &'a Size, u32)>,
) -> Vec<Expr> {
    let ragged = |(_, size, block): &(_, &Size, u32)| !size.is_multiple_of((*block).into());
    let limits = limits.into_iter().filter(ragged);
    Vec::from_iter(limits.map(|(position, size, _)| position.lt(b.size(size))))
}

/// That each position is below its size, where that is a parameter. The grid covers the largest
/// sizes, so in this run some workgroups may have nothing to do.
pub(super) fn in_this_run<'a>(
    b: &mut Builder,
    limits: impl IntoIterator<Item = (&'a Expr, &'a Size)>,
) -> Vec<Expr> {
    let limits = limits.into_iter().filter(|it| it.1.constant().is_none());
    Vec::from_iter(limits.map(|(position, size)| position.lt(b.size(size))))
}

/// The position along each axis of the `flat`th element of a row-major shape.
pub(super) fn unravel(b: &mut Builder, flat: &Expr, shape: &[Size]) -> Vec<Expr> {
    let positions = shape.iter().enumerate().map(|(axis, size)| {
        let inner = b.size(&shape[axis + 1..].iter().product());
        let position = match axis {
            0 => flat / inner,
            _ => flat / inner % b.size(size),
        };
        b.define("batch", position)
    });
    positions.collect()
}
