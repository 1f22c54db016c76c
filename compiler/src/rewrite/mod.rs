//! Rewrites a graph, where a device does better with other primitives that give the same result.

mod align;

use crate::Capabilities;
use crate::graph::{DType, Geometry, Graph, Node, Primitive, Shape};

/// A graph that stands for another.
pub(crate) struct Rewritten {
    pub graph: Graph,
    /// For each node, the original that it is a part of. The parts of one are consecutive, and the
    /// last of them has its elements.
    pub origins: Vec<usize>,
}

/// `None` if there is nothing to change.
pub(crate) fn rewrite(graph: &Graph, target: &Capabilities) -> Option<Rewritten> {
    let alignment = target.library.as_ref()?.half_alignment;
    let is_unaligned = |node: &Node| align::is_worth_padding(graph, node, alignment);
    if !graph.nodes.iter().any(is_unaligned) {
        return None;
    }
    let mut rewriter = Rewriter {
        original: graph,
        nodes: Vec::with_capacity(graph.nodes.len()),
        origins: Vec::with_capacity(graph.nodes.len()),
        moved: Vec::with_capacity(graph.nodes.len()),
    };
    for node in &graph.nodes {
        let inputs = Vec::from_iter(node.inputs.iter().map(|&input| rewriter.moved[input]));
        let new = match is_unaligned(node) {
            true => align::padded_matmul(&mut rewriter, [inputs[0], inputs[1]], alignment),
            false => rewriter.push(node.primitive.clone(), &inputs, node.dtype, &node.shape),
        };
        (rewriter.nodes[new].live_out, rewriter.nodes[new].isolated) =
            (node.live_out, node.isolated);
        rewriter.moved.push(new);
    }
    let Rewriter { nodes, origins, .. } = rewriter;
    let graph = Graph { nodes };
    Some(Rewritten { graph, origins })
}

/// Builds the new graph, for one original node after another.
struct Rewriter<'a> {
    original: &'a Graph,
    nodes: Vec<Node>,
    origins: Vec<usize>,
    /// The new position of each original that is done.
    moved: Vec<usize>,
}

impl Rewriter<'_> {
    fn push(
        &mut self,
        primitive: Primitive,
        inputs: &[usize],
        dtype: DType,
        shape: &Shape,
    ) -> usize {
        let origin = self.moved.len();
        self.origins.push(origin);
        self.nodes.push(Node {
            primitive,
            inputs: inputs.into(),
            dtype,
            shape: shape.clone(),
            live_out: false,
            isolated: false,
            label: self.original.nodes[origin].label,
        });
        self.nodes.len() - 1
    }

    /// The node beneath `node`, and where its elements lie there.
    fn as_view(&self, node: usize) -> (usize, Geometry) {
        let Node {
            primitive,
            inputs,
            shape,
            ..
        } = &self.nodes[node];
        match primitive {
            Primitive::View(layout) => (inputs[0], Geometry::of(layout, shape)),
            _ => (node, Geometry::row_major(shape)),
        }
    }

    /// The view that `change` makes of `node`, as one view of its base where strides allow.
    fn view(&mut self, node: usize, change: impl FnOnce(Geometry) -> Geometry) -> usize {
        let outer = change(Geometry::row_major(&self.nodes[node].shape));
        let (base, inner) = self.as_view(node);
        let (base, view) = outer.through(&inner).map_or((node, outer), |it| (base, it));
        let dtype = self.nodes[base].dtype;
        self.push(Primitive::View(view.layout()), &[base], dtype, &view.shape)
    }
}
