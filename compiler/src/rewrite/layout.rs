//! Chooses the order in which results have their axes.
//!
//! Tensor cores load a convolution's half types by whole chunks of channels, so those had better be
//! innermost (NHWC). Attention's result is best laid out as its queries are, since its heads are
//! about to be merged again. Such a result is stored in that order and viewed in the graph's. Work
//! on such a view follows it, so a whole network and its gradients run without a transposition.

use std::cmp::Reverse;

use super::Rewriter;
use crate::Capabilities;
use crate::graph::{Convolution, ConvolutionPass, Dims, Geometry, Layout, Node, Primitive, Shape};
use crate::ir::CHUNK;
use crate::kernels::Format;

/// Where a convolution's tensors have their channels, and where their spatial axes start.
pub(super) const CHANNELS: usize = 2;
pub(super) const SPATIAL: usize = 3;

/// Whether an order may be chosen for `node`, and not only followed.
pub(super) fn may_choose(node: &Node, target: &Capabilities) -> bool {
    match &node.primitive {
        Primitive::Convolution(it) => Format::of(node.dtype, it.precision, target).is_some(),
        Primitive::Attention { .. } => true,
        _ => false,
    }
}

/// `None` where the graph's own order will do.
pub(super) fn choose(
    graph: &mut Rewriter,
    node: &Node,
    inputs: &[usize],
    target: &Capabilities,
) -> Option<usize> {
    match node.primitive {
        Primitive::Convolution(ref it) if may_choose(node, target) => {
            Some(convolution(graph, node, it, inputs))
        }
        Primitive::Attention { .. } if !node.live_out => {
            let (_, queries) = graph.as_view(inputs[0]);
            let last = node.shape.len() - 1;
            let order = order_of(&queries).filter(|order| order[last] == last)?;
            Some(lead(graph, node, node.primitive.clone(), inputs, &order))
        }
        Primitive::View(ref layout) if graph.leading.contains(&graph.as_view(inputs[0]).0) => {
            Some(graph.view(inputs[0], |_| Geometry::of(layout, &node.shape)))
        }
        Primitive::Unary(_)
        | Primitive::Binary(_)
        | Primitive::Select
        | Primitive::Cast
        | Primitive::Bitcast
        | Primitive::Materialize => {
            let order = followed(graph, inputs)?;
            let inputs = Vec::from_iter(inputs.iter().map(|&input| permute(graph, input, &order)));
            Some(lead(graph, node, node.primitive.clone(), &inputs, &order))
        }
        Primitive::Reduce { op, axes } => {
            let order = followed(graph, inputs)?;
            let axes = (order.iter().rev()).fold(0, |mask, axis| mask << 1 | axes >> axis & 1);
            let input = permute(graph, inputs[0], &order);
            Some(lead(
                graph,
                node,
                Primitive::Reduce { op, axes },
                &[input],
                &order,
            ))
        }
        Primitive::Gather { axis } => {
            let order = followed(graph, &inputs[..1])?;
            let (table, count) = (
                permute(graph, inputs[0], &order),
                graph.nodes[inputs[1]].shape.len(),
            );
            let gather = Primitive::Gather {
                axis: order.iter().position(|&it| it == axis)?,
            };
            // The index's axes take the place of the table's.
            let order = Dims::from_iter(order.iter().flat_map(|&it| match it.cmp(&axis) {
                std::cmp::Ordering::Less => it..it + 1,
                std::cmp::Ordering::Equal => it..it + count,
                std::cmp::Ordering::Greater => it + count - 1..it + count,
            }));
            Some(lead(graph, node, gather, &[table, inputs[1]], &order))
        }
        Primitive::Write(ref layout) => write(graph, node, layout, [inputs[0], inputs[1]]),
        _ => None,
    }
}

fn convolution(
    graph: &mut Rewriter,
    node: &Node,
    convolution: &Convolution,
    inputs: &[usize],
) -> usize {
    let rank = node.shape.len();
    let image = channels_last(rank);
    let filter = Dims::from_iter([0, 1].into_iter().chain(SPATIAL..rank).chain([CHANNELS]));
    let has_chunks = |shape: &Shape| shape[CHANNELS].is_multiple_of(CHUNK as usize);
    // float32 is split on its way, element by element, so its images can lie in any order. Taps are
    // counted in the filter's order, and with channels innermost a whole chunk is padding or none is.
    let mut arrange = |input: usize, is_image: bool| {
        let (_, view) = graph.as_view(input);
        if !has_chunks(&view.shape)
            || view.strides[CHANNELS] == 1
            || (is_image && !node.dtype.is_half())
        {
            return input;
        }
        let order = if is_image { &image } else { &filter };
        let permuted = permute(graph, input, order);
        let copy = graph.copy(permuted);
        graph.view(copy, |_| Geometry::dense(&view.shape, order))
    };
    let is_forward = convolution.pass == ConvolutionPass::Forward;
    let inputs = [arrange(inputs[0], true), arrange(inputs[1], !is_forward)];
    match (has_chunks(&node.shape), is_forward) {
        (true, true) if node.dtype.is_half() && !node.live_out => {
            lead(graph, node, node.primitive.clone(), &inputs, &image)
        }
        // An optimiser had better keep to its weights' own order.
        (true, false) => store(graph, node, node.primitive.clone(), &inputs, &filter).1,
        _ => graph.push(node.primitive.clone(), &inputs, node.dtype, &node.shape),
    }
}

/// The order of the axes of a convolution's input or output that has the channels innermost.
pub(super) fn channels_last(rank: usize) -> Dims {
    [0].into_iter()
        .chain(SPATIAL..rank)
        .chain([1, CHANNELS])
        .collect()
}

/// A write follows its base, or else its source, as padding and concatenation do.
fn write(
    graph: &mut Rewriter,
    node: &Node,
    layout: &Layout,
    [base, source]: [usize; 2],
) -> Option<usize> {
    let window = Geometry::of(layout, &graph.nodes[source].shape);
    let order = leading_order(graph, base).or_else(|| {
        let (own, order) = (node.shape.strides(), leading_order(graph, source)?);
        // Each of the base's axes goes where the innermost of the source's that moves along it is.
        let moves_along = |of_source: usize, axis: usize| {
            window.shape[of_source] > 1
                && (own[axis]..own[axis] * node.shape[axis]).contains(&window.strides[of_source])
        };
        let place = |&axis: &usize| order.iter().rposition(|&it| moves_along(it, axis));
        let mut axes = Dims::from_iter(0..node.shape.len());
        axes.sort_by_key(place);
        order_of(&Geometry::dense(&node.shape, &axes))
    })?;
    let window = window.through(&Geometry::dense(&node.shape, &order))?;
    let within = order_of(&window).unwrap_or_else(|| (0..window.shape.len()).collect());
    let inputs = [
        permute(graph, base, &order),
        permute(graph, source, &within),
    ];
    Some(lead(
        graph,
        node,
        Primitive::Write(window.permute(&within).layout()),
        &inputs,
        &order,
    ))
}

/// The axes by falling stride, unless they are in that order already. Those of size 1 stay where they
/// are, and one that only repeats stays just inside the axis before it.
fn order_of(view: &Geometry) -> Option<Dims> {
    if view.is_in_order() {
        return None;
    }
    let is_long = |&axis: &usize| view.shape[axis] > 1;
    let stride = |axis: usize| {
        (0..=axis)
            .rev()
            .filter(is_long)
            .map(|it| view.strides[it])
            .find(|&it| it > 0)
    };
    let mut long = Dims::from_iter((0..view.shape.len()).filter(is_long));
    long.sort_by_key(|&axis| Reverse(stride(axis).unwrap_or(usize::MAX)));
    let mut long = long.into_iter();
    (0..view.shape.len())
        .map(|axis| {
            if is_long(&axis) {
                long.next()
            } else {
                Some(axis)
            }
        })
        .collect()
}

/// The order that work on `node` should follow, if there is one.
pub(super) fn leading_order(graph: &Rewriter, node: usize) -> Option<Dims> {
    let (base, view) = graph.as_view(node);
    order_of(&view).filter(|_| graph.leading.contains(&base))
}

/// That of the largest of `inputs` that has one.
fn followed(graph: &Rewriter, inputs: &[usize]) -> Option<Dims> {
    let size = |input: usize| graph.as_view(input).1.without_repeats().shape.numel();
    let orders = inputs
        .iter()
        .rev()
        .filter_map(|&input| Some((leading_order(graph, input)?, size(input))));
    orders.max_by_key(|it| it.1).map(|it| it.0)
}

pub(super) fn permute(graph: &mut Rewriter, node: usize, order: &[usize]) -> usize {
    graph.view(node, |all| all.permute(order))
}

/// `node`'s result with its axes in this `order`, and the view of that in the graph's order.
pub(super) fn store(
    graph: &mut Rewriter,
    node: &Node,
    primitive: Primitive,
    inputs: &[usize],
    order: &[usize],
) -> (usize, usize) {
    let shape = order.iter().map(|&axis| node.shape[axis]).collect();
    let (stored, view) = (
        graph.push(primitive, inputs, node.dtype, &shape),
        Geometry::dense(&node.shape, order),
    );
    graph.permuted.insert(stored, view.clone());
    let view = graph.view(stored, |_| view);
    // What is seen from outside is stored in the graph's order, and later work reads that.
    match node.live_out || node.isolated {
        true => (stored, graph.map(Primitive::Cast, view, node.dtype)),
        false => (stored, view),
    }
}

/// As [`store`], for a result that later work follows.
pub(super) fn lead(
    graph: &mut Rewriter,
    node: &Node,
    primitive: Primitive,
    inputs: &[usize],
    order: &[usize],
) -> usize {
    let (stored, view) = store(graph, node, primitive, inputs, order);
    graph.leading.insert(stored);
    view
}
