//! Top-k, without sorting whole rows.
//!
//! A row is cut into chunks. Ranked by their best elements, the first `k` chunks hold all of the
//! row's first `k`, so only their elements are candidates. That is one pass over the row, and two
//! far shorter selections. It is stable: equal chunks rank by position, and the candidates are
//! put back in their order.

use super::Rewriter;
use crate::graph::{Binary, DType, Geometry, Graph, Node, Primitive, Reduction, Shape, Unary};

/// Shorter rows, or fewer elements in all, take fewer launches to sort whole.
const SHORTEST_ROW: usize = 512;
const FEWEST_ELEMENTS: usize = 1 << 14;
const SHORTEST_CHUNK: usize = 4;

/// Whether `node` is a sort of which only the first positions are wanted.
pub(super) fn is_partial(graph: &Graph, node: &Node) -> bool {
    matches!(node.primitive, Primitive::ArgSort { .. })
        && node.shape != graph.nodes[node.inputs[0]].shape
}

/// The positions, of this `shape`, that come first when the rows of `x` are sorted.
pub(super) fn top_k(graph: &mut Rewriter, x: usize, shape: &Shape, descending: bool) -> usize {
    let (own, count) = (&graph.nodes[x].shape, shape[shape.len() - 1]);
    let matrix = Shape::from([shape.numel() / count, own[own.len() - 1]]);
    let x = graph.map(Primitive::Materialize, x, graph.nodes[x].dtype);
    let x = graph.view(x, |_| Geometry::row_major(&matrix));
    let positions = first(graph, x, count, descending);
    graph.push(Primitive::Cast, &[positions], DType::I64, shape)
}

/// Integers of which the greatest come first. NaN is above all numbers, and the two zeros are equal.
fn keys(graph: &mut Rewriter, x: usize, descending: bool) -> usize {
    let Node { dtype, shape, .. } = graph.nodes[x].clone();
    let (integer, infinity, most) = match dtype.size() {
        8 => (DType::I64, f64::INFINITY.to_bits() as i64, i64::MAX),
        _ => (DType::I32, f32::INFINITY.to_bits().into(), i32::MAX.into()),
    };
    let keys = if dtype.is_float() {
        let wide = graph.map(Primitive::Cast, x, dtype.accumulator());
        let bits = graph.map(Primitive::Bitcast, wide, integer);
        let [zero, infinity, most] =
            [0, infinity, most].map(|it| graph.constant(it, integer, &shape));
        let magnitude = graph.binary(Binary::And, bits, most);
        let (is_negative, is_number) = (
            graph.binary(Binary::Lt, bits, zero),
            graph.binary(Binary::Le, magnitude, infinity),
        );
        let negated = graph.map(Primitive::Unary(Unary::Neg), magnitude, integer);
        let signed = graph.push(
            Primitive::Select,
            &[is_negative, negated, magnitude],
            integer,
            &shape,
        );
        graph.push(
            Primitive::Select,
            &[is_number, signed, most],
            integer,
            &shape,
        )
    } else {
        graph.map(Primitive::Cast, x, integer)
    };
    match descending {
        true => keys,
        false => graph.map(Primitive::Unary(Unary::Not), keys, integer),
    }
}

/// The positions of the `count` that come first in each row of the matrix `x`, in order.
fn first(graph: &mut Rewriter, x: usize, count: usize, descending: bool) -> usize {
    let shape = graph.nodes[x].shape.clone();
    let (rows, length) = (shape[0], shape[1]);
    // This makes the chunks about as many as the candidates.
    let chunk = 1 << ((length / count).ilog2().div_ceil(2));
    if length < SHORTEST_ROW || shape.numel() < FEWEST_ELEMENTS || chunk < SHORTEST_CHUNK {
        let order = graph.map(Primitive::ArgSort { descending }, x, DType::I64);
        return graph.view(order, |all| all.slice(1, 0, count, 1));
    }
    let chunks = length / chunk;
    let whole = graph.view(x, |all| all.windows(1, chunk, chunk, 1));
    let keys = keys(graph, whole, descending);
    let best = Primitive::Reduce {
        op: Reduction::Max,
        axes: 0b100,
    };
    let best = graph.push(
        best,
        &[keys],
        graph.nodes[keys].dtype,
        &[rows, chunks].into(),
    );
    let chosen = first(graph, best, count, true);
    let order = graph.map(Primitive::ArgSort { descending: false }, chosen, DType::I64);
    let chosen = take(graph, chosen, order);

    // The candidates are the chosen chunks, and then what is left over after the last whole one.
    let block = Shape::from([rows, count, chunk]);
    let (chosen, size) = (
        graph.view(chosen, |all| all.unsqueeze(2).expand(&block)),
        graph.constant(chunk as i64, DType::I64, &block),
    );
    let (starts, within) = (
        graph.binary(Binary::Mul, chosen, size),
        positions(graph, &block, 2, 0),
    );
    let mut candidates = graph.binary(Binary::Add, starts, within);
    let all = Shape::from([rows, count * chunk + length % chunk]);
    candidates = graph.view(candidates, |_| {
        Geometry::row_major(&all.with(1, count * chunk))
    });
    if !length.is_multiple_of(chunk) {
        let rest = positions(graph, &all, 1, (chunks - count) * chunk);
        let start = Geometry::row_major(&all)
            .slice(1, 0, count * chunk, 1)
            .layout();
        candidates = graph.push(
            Primitive::Write(start),
            &[rest, candidates],
            DType::I64,
            &all,
        );
    }
    let elements = take(graph, x, candidates);
    let places = first(graph, elements, count, descending);
    take(graph, candidates, places)
}

/// Each element's position along `axis` of `shape`, counted from `first`.
fn positions(graph: &mut Rewriter, shape: &Shape, axis: usize, first: usize) -> usize {
    let counted = graph.push(
        Primitive::Iota,
        &[],
        DType::I64,
        &[first + shape[axis]].into(),
    );
    let strides = (0..shape.len()).map(|it| usize::from(it == axis)).collect();
    graph.view(counted, |_| Geometry {
        shape: shape.clone(),
        strides,
        offset: first,
    })
}

/// The elements that each row of `index` names in its row of `table`.
fn take(graph: &mut Rewriter, table: usize, index: usize) -> usize {
    let (
        Node {
            dtype,
            shape: whole,
            ..
        },
        shape,
    ) = (graph.nodes[table].clone(), graph.nodes[index].shape.clone());
    let counted = graph.push(Primitive::Iota, &[], DType::I64, &whole);
    let starts = graph.view(counted, |all| all.slice(1, 0, 1, 1).expand(&shape));
    let places = graph.binary(Binary::Add, starts, index);
    let flat = graph.view(table, |_| Geometry::row_major(&[whole.numel()].into()));
    graph.push(
        Primitive::Gather { axis: 0 },
        &[flat, places],
        dtype,
        &shape,
    )
}
