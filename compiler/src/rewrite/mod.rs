//! Rewrites a graph, where a device does better with other primitives that give the same result.

mod align;
mod depthwise;
mod layout;
mod pad;
mod rewriter;
mod select;

use rustc_hash::FxHashMap;

use crate::Capabilities;
use crate::graph::{Geometry, Graph, Node, Primitive};
use rewriter::Rewriter;

/// A graph that stands for another.
pub(crate) struct Rewritten {
    pub graph: Graph,
    /// For each node, the original that it is a part of. The parts of one are consecutive, and the
    /// last of them has its elements.
    pub origins: Vec<usize>,
    /// The nodes that have their originals' elements in another order, with each original's view of
    /// them. A product among these has inputs in the original's order, and its kernel does the permuting.
    pub permuted: FxHashMap<usize, Geometry>,
}

/// `None` if there is nothing to change.
pub(crate) fn rewrite(graph: &Graph, target: &Capabilities) -> Option<Rewritten> {
    let alignment = |node: &Node| {
        let alignment = target.library.as_ref()?.half_alignment;
        align::is_worth_padding(graph, node, alignment).then_some(alignment)
    };
    let changes = |node: &Node| {
        alignment(node).is_some()
            || select::is_partial(graph, node)
            || depthwise::applies(graph, node)
            || pad::shape(graph, node, target).is_some()
            || layout::may_choose(node, target)
    };
    if !graph.nodes.iter().any(changes) {
        return None;
    }
    Some(Rewriter::each_node(graph, |rewriter, node, inputs| {
        if let Some(alignment) = alignment(node) {
            return Some(align::padded_matmul(
                rewriter,
                [inputs[0], inputs[1]],
                alignment,
            ));
        }
        match node.primitive {
            Primitive::ArgSort { descending } if select::is_partial(graph, node) => {
                Some(select::top_k(rewriter, inputs[0], &node.shape, descending))
            }
            Primitive::Convolution(ref it) if depthwise::applies(graph, node) => {
                Some(depthwise::multiply_and_sum(rewriter, node, it, inputs))
            }
            Primitive::Convolution(ref it) if let Some(shape) = pad::shape(graph, node, target) => {
                Some(pad::convolve_padded(rewriter, node, it, (inputs, &shape)))
            }
            _ => layout::choose(rewriter, node, inputs, target),
        }
    }))
}
