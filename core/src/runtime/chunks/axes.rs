//! The axes along which each primitive's work can be cut.

use lockstep_compiler::graph::{ConvolutionPass, Primitive};

/// One axis of a primitive's work.
pub(super) struct Axis {
    /// Which axis of each operand it is, if any.
    pub operands: Vec<Option<usize>>,
    /// Which axis of the result. With none, the results of the parts must be combined.
    pub result: Option<usize>,
    /// Whether it is the axis that a gather's or a scatter's index counts along.
    pub is_indexed: bool,
}

/// `ranks` are those of the operands, and `rank` is the result's. A write has none.
pub(super) fn axes(primitive: &Primitive, ranks: &[usize], rank: usize) -> Vec<Axis> {
    let axis = |operands: &[Option<usize>], result| Axis {
        operands: operands.to_vec(),
        result,
        is_indexed: false,
    };
    let shared = |count| (0..count).map(|at| axis(&vec![Some(at); ranks.len()], Some(at)));
    let products = |rows: &[[Option<usize>; 3]]| {
        Vec::from_iter(rows.iter().map(|&[a, b, result]| axis(&[a, b], result)))
    };
    match *primitive {
        Primitive::Write(_) => Vec::new(),
        Primitive::Reduce { axes, .. } => {
            let kept = |at: usize| (axes >> at & 1 == 0).then_some(at);
            Vec::from_iter((0..rank).map(|at| axis(&[Some(at)], kept(at))))
        }
        Primitive::Scan(_) | Primitive::ArgSort { .. } => shared(rank.saturating_sub(1)).collect(),
        Primitive::Attention { .. } => shared(rank - 2).collect(),
        Primitive::Matmul(_) => {
            let (rows, columns) = (Some(rank - 2), Some(rank - 1));
            let own = [
                [rows, None, rows],
                [None, columns, columns],
                [columns, rows, None],
            ];
            shared(rank - 2).chain(products(&own)).collect()
        }
        Primitive::Convolution(ref it) => {
            let [first, second, third] = [0, 1, 2].map(Some);
            // Images, groups, the output's channels and the input's.
            products(&match it.pass {
                ConvolutionPass::Forward => [
                    [first, None, first],
                    [second, first, second],
                    [None, second, third],
                    [third, third, None],
                ],
                ConvolutionPass::WeightGradient => [
                    [first, first, None],
                    [second, second, first],
                    [None, third, second],
                    [third, None, third],
                ],
            })
        }
        Primitive::Gather { axis: indexed } | Primitive::Scatter { axis: indexed, .. } => {
            // Each axis in the table, in the index and in the slices.
            let of_table = (0..ranks[0]).map(|at| {
                let in_slices = if at < indexed {
                    at
                } else {
                    at + ranks[1] - usize::from(at > indexed)
                };
                [Some(at), None, Some(in_slices).filter(|_| at != indexed)]
            });
            let of_index = (0..ranks[1]).map(|at| [None, Some(at), Some(indexed + at)]);
            Vec::from_iter(of_table.chain(of_index).map(|places| Axis {
                is_indexed: places[0] == Some(indexed),
                ..match primitive {
                    Primitive::Gather { .. } => axis(&places[..2], places[2]),
                    _ => axis(&places, places[0]),
                }
            }))
        }
        _ => shared(rank).collect(),
    }
}
