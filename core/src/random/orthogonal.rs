//! Turns normal draws into a uniformly random orthogonal matrix.

use super::generator::convert;
use crate::base::allocate;
use crate::{HostData, Result};

/// `gain` times the Q of the row-major matrix `draws`, or of its transpose if that is taller. It is
/// the Q whose R has a positive diagonal, which Gram–Schmidt gives.
pub(crate) fn orthogonalize(draws: &HostData, rows: usize, gain: f64) -> Result<HostData> {
    let columns = draws.len() / rows;
    let length = rows.max(columns);
    // Each of the vectors is made contiguous.
    let place = |at: usize| match rows < columns {
        true => at,
        false => at % columns * rows + at / columns,
    };
    let mut vectors = allocate(draws.len())?;
    vectors.resize(draws.len(), 0.0);
    for (at, draw) in draws.scalars().enumerate() {
        vectors[place(at)] = draw.to_f64();
    }
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let mut rest = &mut vectors[..];
    while let Some(unit) = rest.split_off_mut(..length) {
        let norm = dot(unit, unit).sqrt();
        unit.iter_mut().for_each(|x| *x /= norm);
        for later in rest.chunks_mut(length) {
            let along = dot(unit, later);
            (later.iter_mut().zip(&*unit)).for_each(|(x, unit)| *x -= along * unit);
        }
    }
    let mut matrix = allocate(draws.len())?;
    matrix.extend((0..draws.len()).map(|at| vectors[place(at)] * gain));
    convert(matrix, draws.dtype())
}
