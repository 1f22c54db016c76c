//! A few numbers from each tensor that a step returns, to hold against PyTorch's.

use std::collections::BTreeSet;

use super::Stopped;
use crate::script::Returned;
use crate::{DType, Result, Tensor, no_grad};

/// Knuth's multiplier, which scatters the sampled places over a tensor of any size.
const SCATTER: u64 = 2_654_435_761;
const SCATTERED_PLACES: u64 = 15;

pub(super) async fn digest(returned: Returned) -> Result<Vec<Vec<Option<f64>>>, Stopped> {
    let mut lists = Vec::new();
    for tensor in returned.tensors() {
        let (magnitude, samples) = no_grad(|| summarize(&tensor))?;
        let mut numbers = magnitude.to_vec::<f64>().await?;
        numbers.extend(samples.to_vec::<f64>().await?);
        lists.push(numbers.into_iter().map(six_digits).collect());
    }
    Ok(lists)
}

/// The mean magnitude and the sampled elements. Both are found on the device, since reading a
/// large result back would add to the peak memory that is being measured.
fn summarize(tensor: &Tensor) -> Result<(Tensor, Tensor)> {
    let mut places = BTreeSet::new();
    if let Some(last) = (tensor.numel() as u64).checked_sub(1) {
        places.extend((0..SCATTERED_PLACES).map(|i| i * SCATTER % (last + 1)));
        places.insert(last);
    }
    let places: Vec<_> = places.into_iter().map(|place| place as i64).collect();
    let shape = [places.len()];
    let places = Tensor::from_vec(places, shape, tensor.device())?;
    let samples = tensor.reshape([-1])?.index_select(0, &places)?;
    // Sums are trees, so float32 is good for the six digits that are kept.
    let magnitude = tensor.to_dtype(DType::F32)?.abs()?.mean(..)?;
    Ok((
        magnitude.to_dtype(DType::F64)?,
        samples.to_dtype(DType::F64)?,
    ))
}

fn six_digits(number: f64) -> Option<f64> {
    let rounded = format!("{number:.5e}").parse::<f64>().ok();
    rounded.filter(|number| number.is_finite())
}
