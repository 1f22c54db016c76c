//! A convolution with one channel in each group. No two of its results share both operands, so a
//! tiled product would gain nothing. It is a multiplication and a short sum, which run at the speed
//! of memory in any layout and fuse with the work that follows.

use super::Rewriter;
use super::layout::{self, CHANNELS, SPATIAL};
use crate::graph::{
    Binary, Convolution, ConvolutionPass, DType, Dims, Geometry, Graph, Node, Primitive, Reduction,
    Shape,
};

/// Whether `node` is such a convolution, with few enough terms to count.
pub(super) fn applies(graph: &Graph, node: &Node) -> bool {
    let Primitive::Convolution(convolution) = &node.primitive else {
        return false;
    };
    let [input, other] = [0, 1].map(|at| &graph.nodes[node.inputs[at]].shape);
    let [weight, output] = convolution.pass.weight_and_output(other, &node.shape);
    let terms = Shape::from_iter(output.iter().chain(&weight[SPATIAL..]).copied());
    input[1] > 1 && input[CHANNELS] == 1 && terms.checked().is_ok()
}

pub(super) fn multiply_and_sum(
    graph: &mut Rewriter,
    node: &Node,
    convolution: &Convolution,
    inputs: &[usize],
) -> usize {
    let (rank, other) = (node.shape.len(), graph.nodes[inputs[1]].shape.clone());
    let [weight, output] = convolution.pass.weight_and_output(&other, &node.shape);
    let is_channels_last = layout::leading_order(graph, inputs[0]).is_some();
    let order = if is_channels_last {
        layout::channels_last(rank)
    } else {
        (0..rank).collect()
    };

    // Each spatial axis becomes two, for a tap and a pixel. A gather gives zeros for the padding.
    let input = layout::permute(graph, inputs[0], &order);
    let input = graph.map(Primitive::Materialize, input, node.dtype);
    let place = |axis: usize| order.iter().take_while(|&&it| it != axis).count();
    let mut patches = graph.view(input, |all| {
        all.expand(&all.shape.with(place(CHANNELS), output[CHANNELS]))
    });
    for (axis, spatial) in (SPATIAL..rank).zip(&convolution.axes).rev() {
        let shape = Shape::from([weight[axis], output[axis]]);
        let strides = Dims::from_slice(&[spatial.dilation, spatial.stride]);
        let reach = (shape[0] - 1) * strides[0] + (shape[1] - 1) * strides[1] + 1;
        let integer = if i32::try_from(reach + spatial.padding).is_ok() {
            DType::I32
        } else {
            DType::I64
        };
        let padded = graph.push(Primitive::Iota, &[], integer, &[reach].into());
        let padded = graph.view(padded, |_| Geometry {
            shape: shape.clone(),
            strides,
            offset: 0,
        });
        let padding = graph.constant(spatial.padding as i64, integer, &shape);
        let index = graph.binary(Binary::Sub, padded, padding);
        let shape = graph.nodes[patches].shape.spliced(place(axis), &shape);
        patches = graph.push(
            Primitive::Gather { axis: place(axis) },
            &[patches, index],
            node.dtype,
            &shape,
        );
    }

    // For each axis of the terms, the weight's axis and the output's that it runs along.
    let axes = Vec::from_iter(order.iter().flat_map(|&axis| match axis {
        0 => vec![[None, Some(0)]],
        1..SPATIAL => vec![[Some(axis - 1), Some(axis)]],
        _ => vec![[Some(axis), None], [None, Some(axis)]],
    }));
    let [of_other, of_result] = convolution.pass.weight_and_output(0, 1);
    let terms = graph.nodes[patches].shape.clone();
    let other = graph.view(inputs[1], |all| Geometry {
        strides: axes
            .iter()
            .map(|axes| axes[of_other].map_or(0, |axis| all.strides[axis]))
            .collect(),
        shape: terms.clone(),
        offset: 0,
    });
    let [patches, other] =
        [patches, other].map(|it| graph.map(Primitive::Cast, it, node.dtype.accumulator()));
    let products = graph.binary(Binary::Mul, patches, other);
    let summed = axes.iter().rev().fold(0, |mask, axes| {
        mask << 1 | u64::from(axes[of_result].is_none())
    });
    let kept = Shape::from_iter(
        axes.iter()
            .zip(terms.iter())
            .map(|(axes, &size)| axes[of_result].map_or(1, |_| size)),
    );
    let sum = Primitive::Reduce {
        op: Reduction::Sum,
        axes: summed,
    };
    let sum = graph.push(sum, &[products], node.dtype.accumulator(), &kept);

    if !is_channels_last {
        return graph.push(Primitive::Cast, &[sum], node.dtype, &node.shape);
    }
    match convolution.pass {
        ConvolutionPass::Forward => layout::lead(graph, node, Primitive::Cast, &[sum], &order),
        ConvolutionPass::WeightGradient => {
            let order = Dims::from_iter((SPATIAL..rank).chain(0..SPATIAL));
            layout::store(graph, node, Primitive::Cast, &[sum], &order).1
        }
    }
}
