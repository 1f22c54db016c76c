//! Writes out a convolution's padding, where its product runs on ordinary multiply-adds.
//!
//! Those kernels load an image one element at a time, and asking of each whether it is padding costs
//! them a quarter of their speed. The copy is usually fused into the work that makes the input.

use super::Rewriter;
use super::layout::{self, SPATIAL};
use crate::Capabilities;
use crate::graph::{Convolution, Geometry, Graph, Node, Primitive, Shape};

/// The most that the input may grow by, as it would with a wide dilation.
const MAX_GROWTH: usize = 2;

/// The shape of the padded input, if `node` is such a convolution.
pub(super) fn shape(graph: &Graph, node: &Node, target: &Capabilities) -> Option<Shape> {
    let Primitive::Convolution(convolution) = &node.primitive else {
        return None;
    };
    let [input, other] = [0, 1].map(|at| &graph.nodes[node.inputs[at]].shape);
    let [weight, output] = convolution.pass.weight_and_output(other, &node.shape);
    let mut padded = input.clone();
    for (axis, spatial) in (SPATIAL..).zip(&convolution.axes) {
        let reach = (output[axis] - 1) * spatial.stride + (weight[axis] - 1) * spatial.dilation;
        padded.0[axis] = (spatial.padding + input[axis]).max(reach + 1);
    }
    let bytes = (padded.numel() as u64).saturating_mul(node.dtype.size() as u64);
    let is_worth_it = padded != *input
        && padded.numel() / MAX_GROWTH <= input.numel()
        && bytes <= target.max_buffer_bytes
        && !layout::may_choose(node, target);
    is_worth_it.then_some(padded)
}

pub(super) fn convolve_padded(
    graph: &mut Rewriter,
    node: &Node,
    convolution: &Convolution,
    (inputs, padded): (&[usize], &Shape),
) -> usize {
    let (mut inside, mut plain) = (Geometry::row_major(padded), convolution.clone());
    for (axis, spatial) in (SPATIAL..).zip(&mut plain.axes) {
        let size = graph.nodes[inputs[0]].shape[axis];
        inside = inside.slice(axis, std::mem::take(&mut spatial.padding), size, 1);
    }
    let zeros = graph.constant(0, node.dtype, padded);
    let input = graph.push(
        Primitive::Write(inside.layout()),
        &[zeros, inputs[0]],
        node.dtype,
        padded,
    );
    graph.push(
        Primitive::Convolution(plain.into()),
        &[input, inputs[1]],
        node.dtype,
        &node.shape,
    )
}
