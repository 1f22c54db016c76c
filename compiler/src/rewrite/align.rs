//! Pads a large product of half types with zeros, to the sizes that a vendor's library is fast at.

use super::Rewriter;
use crate::graph::{Geometry, Graph, Node, Precision, Primitive};

/// From this size along each axis, a product takes much longer than copying its operands does.
const WORTH_PADDING_FROM: usize = 512;

pub(super) fn is_worth_padding(graph: &Graph, node: &Node, alignment: usize) -> bool {
    if !matches!(node.primitive, Primitive::Matmul(_)) || !node.dtype.is_half() {
        return false;
    }
    let is_quantized = |&operand: &usize| {
        let operand = &graph.nodes[operand];
        let base = match operand.primitive {
            Primitive::View(_) => &graph.nodes[operand.inputs[0]],
            _ => operand,
        };
        matches!(base.primitive, Primitive::Dequantize(_))
    };
    let sizes = sizes([0, 1].map(|side| &graph.nodes[node.inputs[side]]));
    !node.inputs.iter().any(is_quantized)
        && sizes.iter().all(|&size| size >= WORTH_PADDING_FROM)
        && !sizes.iter().all(|size| size.is_multiple_of(alignment))
}

pub(super) fn padded_matmul(graph: &mut Rewriter, [a, b]: [usize; 2], alignment: usize) -> usize {
    let sizes = sizes([a, b].map(|side| &graph.nodes[side]));
    let [m, n, k] = sizes.map(|size| size.next_multiple_of(alignment));
    let operands = [pad(graph, a, [m, k]), pad(graph, b, [k, n])];
    let Node { dtype, shape, .. } = graph.nodes[operands[0]].clone();
    let shape = shape.with(shape.len() - 1, n);
    let product = graph.push(Primitive::Matmul(Precision::Full), &operands, dtype, &shape);
    if [m, n] == sizes[..2] {
        return product;
    }
    let result = graph.view(product, |all| corner(all, [sizes[0], sizes[1]]));
    graph.copy(result)
}

/// M, N and K.
fn sizes([a, b]: [&Node; 2]) -> [usize; 3] {
    let last = a.shape.len() - 1;
    [a.shape[last - 1], b.shape[last], a.shape[last]]
}

/// Each matrix with zeros after its rows and columns, laid out by rows or by columns as it was.
fn pad(graph: &mut Rewriter, node: usize, [rows, columns]: [usize; 2]) -> usize {
    let (dtype, (_, view)) = (graph.nodes[node].dtype, graph.as_view(node));
    let last = view.shape.len() - 1;
    let own = [view.shape[last - 1], view.shape[last]];
    if own == [rows, columns] {
        return node;
    }
    if view.strides[last - 1] == 1 && view.strides[last] > 1 {
        let transposed = graph.view(node, |all| all.transpose(last - 1, last));
        let padded = pad(graph, transposed, [columns, rows]);
        return graph.view(padded, |all| all.transpose(last - 1, last));
    }
    let shape = view.shape.with(last - 1, rows).with(last, columns);
    let zeros = graph.constant(0, dtype, &shape);
    let inside = corner(Geometry::row_major(&shape), own).layout();
    graph.push(Primitive::Write(inside), &[zeros, node], dtype, &shape)
}

/// The first rows and columns of each matrix.
fn corner(all: Geometry, [rows, columns]: [usize; 2]) -> Geometry {
    let last = all.shape.len() - 1;
    all.slice(last - 1, 0, rows, 1).slice(last, 0, columns, 1)
}
