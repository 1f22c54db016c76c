//! The strides that PyTorch gives a result.
//!
//! They change no element and no kernel, but they decide whether a later `reshape`, `contiguous`
//! or `view` shares, copies or fails. Results are made contiguous, and a binding that answers for
//! PyTorch's strides passes them through here.

use std::cmp::Ordering;

use crate::graph::{Dims, Geometry};
use crate::{Error, Result, Shape, Tensor};

/// The order of the axes, outermost first, that `operands` of one shape agree on. Where they
/// disagree about two axes, the first that repeats along neither decides.
fn common_order(shape: &Shape, operands: &[Geometry]) -> Dims {
    let compare = |inner: usize, outer: usize| {
        let mut opinions = operands.iter().filter_map(|operand| {
            match (operand.strides[inner], operand.strides[outer]) {
                (0, _) | (_, 0) => None,
                (a, b) if a == b => (shape[inner] > shape[outer]).then_some(Ordering::Greater),
                (a, b) => Some(a.cmp(&b)),
            }
        });
        opinions.next()
    };
    // An insertion sort, since an axis must be able to pass others with which it is not compared.
    let mut order: Dims = (0..shape.len()).rev().collect();
    for next in 1..order.len() {
        let mut moving = next;
        for place in (0..next).rev() {
            match compare(order[place], order[moving]) {
                Some(Ordering::Greater) => order.swap(place, std::mem::replace(&mut moving, place)),
                Some(_) => break,
                None => {}
            }
        }
    }
    order.reverse();
    order
}

/// The order of the axes of a batch of images or volumes whose channels are innermost.
fn channels_last_order(rank: usize) -> Dims {
    [0].into_iter().chain(2..rank).chain([1]).collect()
}

/// Whether an operand can make a result anything but contiguous.
pub fn is_permuted(operand: &Tensor) -> bool {
    !operand.is_contiguous() && !operand.geometry().is_in_order()
}

/// A new `result` with its axes ordered as those of `operands` are, which is how elementwise
/// functions and copies leave theirs. An operand that does not broadcast to it has a say only if it
/// has as many axes.
pub fn strided_like(result: Tensor, operands: &[Tensor]) -> Tensor {
    if !operands.iter().any(is_permuted) {
        return result;
    }
    let shape = result.shape();
    let operands = operands
        .iter()
        .filter_map(|it| match it.shape().expands_to(shape) {
            true => Some(it.geometry().expand(shape)),
            false => (it.rank() == shape.len()).then(|| it.geometry().clone()),
        });
    let operands: Vec<_> = operands.collect();
    let order = common_order(shape, &operands);
    result.in_order(&order)
}

/// A new `result` of `rank` axes, with its channels, axis 1, innermost.
pub fn with_channels_last(result: Tensor, rank: usize) -> Result<Tensor> {
    if result.rank() != rank {
        let problem = format!("this memory format is for tensors of rank {rank}");
        return Err(Error::shape(problem, &[result.shape()]));
    }
    Ok(result.in_order(&channels_last_order(rank)))
}

/// Whether `tensor` has `rank` axes, no gaps, and its channels innermost.
pub fn is_channels_last(tensor: &Tensor, rank: usize) -> bool {
    let moved = || tensor.geometry().permute(&channels_last_order(rank));
    tensor.rank() == rank && moved().is_contiguous()
}

/// Whether a function of images that is given `tensor` puts its result's channels innermost:
/// PyTorch's `suggest_memory_format`.
pub fn suggests_channels_last(tensor: &Tensor) -> bool {
    let rank = tensor.rank();
    if !matches!(rank, 4 | 5) || tensor.is_contiguous() || tensor.strides()[1] == 0 {
        return false;
    }
    let moved = tensor.geometry().permute(&channels_last_order(rank));
    let reach = moved.axes().rev().try_fold(0, |reach, (size, stride)| {
        (stride >= reach).then_some(stride * size)
    });
    reach.is_some()
}

impl Tensor {
    /// Gives this new, contiguous tensor a storage in which its axes have this `order`.
    pub(crate) fn in_order(self, order: &[usize]) -> Self {
        let geometry = Geometry::dense(self.shape(), order);
        if geometry.is_contiguous() {
            return self;
        }
        let arrangement = Geometry::row_major(self.shape()).permute(order);
        let arrangement = Some(arrangement.into());
        self.moved_to(Self::arranged(
            self.value(),
            geometry,
            arrangement,
            Default::default(),
        ))
    }
}
