//! Builds the new graph, for one original node after another.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Rewritten;
use crate::graph::{Binary, DType, Geometry, Graph, Layout, Node, Primitive, Scalar, Shape};

pub(super) struct Rewriter<'a> {
    original: &'a Graph,
    pub nodes: Vec<Node>,
    origins: Vec<usize>,
    /// The new position of each original that is done.
    moved: Vec<usize>,
    /// See [`Rewritten::permuted`].
    pub permuted: FxHashMap<usize, Geometry>,
    /// The nodes whose order of axes has been chosen, and which work that views them should follow.
    pub leading: FxHashSet<usize>,
    /// Each copy so far, by the view that it is of.
    copies: FxHashMap<(usize, Layout, Shape), usize>,
}

impl Rewriter<'_> {
    /// `replace` is given each node with its inputs' new positions. It either adds what stands for
    /// that node and returns the last of it, or adds nothing.
    pub fn each_node(
        original: &Graph,
        replace: impl Fn(&mut Rewriter, &Node, &[usize]) -> Option<usize>,
    ) -> Rewritten {
        let count = original.nodes.len();
        let mut rewriter = Rewriter {
            original,
            nodes: Vec::with_capacity(count),
            origins: Vec::with_capacity(count),
            moved: Vec::with_capacity(count),
            permuted: FxHashMap::default(),
            leading: FxHashSet::default(),
            copies: FxHashMap::default(),
        };
        for node in &original.nodes {
            let inputs = Vec::from_iter(node.inputs.iter().map(|&input| rewriter.moved[input]));
            let new = replace(&mut rewriter, node, &inputs).unwrap_or_else(|| {
                rewriter.push(node.primitive.clone(), &inputs, node.dtype, &node.shape)
            });
            (rewriter.nodes[new].live_out, rewriter.nodes[new].isolated) =
                (node.live_out, node.isolated);
            rewriter.moved.push(new);
        }
        let Rewriter {
            nodes,
            origins,
            permuted,
            ..
        } = rewriter;
        Rewritten {
            graph: Graph { nodes },
            origins,
            permuted,
        }
    }

    pub fn push(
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
    pub fn as_view(&self, node: usize) -> (usize, Geometry) {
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
    pub fn view(&mut self, node: usize, change: impl FnOnce(Geometry) -> Geometry) -> usize {
        let outer = change(Geometry::row_major(&self.nodes[node].shape));
        let (base, inner) = self.as_view(node);
        let (base, view) = outer.through(&inner).map_or((node, outer), |it| (base, it));
        let dtype = self.nodes[base].dtype;
        self.push(Primitive::View(view.layout()), &[base], dtype, &view.shape)
    }

    /// The elements of `node` in a node of their own, which all who ask for them share.
    pub fn copy(&mut self, node: usize) -> usize {
        let (base, view) = self.as_view(node);
        let key = (base, view.layout(), view.shape);
        if let Some(&copy) = self.copies.get(&key) {
            return copy;
        }
        let copy = self.map(Primitive::Cast, node, self.nodes[node].dtype);
        *self.copies.entry(key).or_insert(copy)
    }

    pub fn constant(&mut self, value: i64, dtype: DType, shape: &Shape) -> usize {
        self.push(Primitive::Constant(Scalar::Int(value)), &[], dtype, shape)
    }

    /// A primitive of one input, whose shape it keeps.
    pub fn map(&mut self, primitive: Primitive, x: usize, dtype: DType) -> usize {
        self.push(primitive, &[x], dtype, &self.nodes[x].shape.clone())
    }

    pub fn binary(&mut self, op: Binary, x: usize, y: usize) -> usize {
        let Node { dtype, shape, .. } = self.nodes[x].clone();
        self.push(
            Primitive::Binary(op),
            &[x, y],
            if op.compares() { DType::Bool } else { dtype },
            &shape,
        )
    }
}
