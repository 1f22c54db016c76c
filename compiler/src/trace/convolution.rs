//! Traces a convolution as an implicit GEMM: a product with the im2col view of its input, whose rows
//! are the output's pixels and whose columns are a filter's taps. That view is never written out.

use std::cmp::Reverse;

use super::matmul::Placement;
use super::{Axes, Capture, Choice};
use crate::graph::{Convolution, ConvolutionPass, Geometry};
use crate::kernels::{Border, Offset, Run};

/// The axes that all three tensors have before their spatial ones.
const LEADING: usize = 3;

/// One of the tensors: the node beneath it unless it is the result, and where it lies there.
type Tensor = (Option<usize>, Option<Offset>, Geometry);

impl Capture<'_> {
    /// As [`Self::operands`]. The groups are the batch.
    pub(super) fn implicit_gemm(
        &mut self,
        position: usize,
        convolution: &Convolution,
        steps: &mut [usize],
    ) -> (Axes, Choice) {
        let [input, other] = [0, 1].map(|at| {
            let (base, offset, geometry) = self.strided(self.nodes[position].inputs[at]);
            (Some(base), offset, geometry)
        });
        let result: Tensor = (None, None, self.result(position));
        let [weight, output] = convolution.pass.weight_and_output(other, result);
        // Pixels and taps are counted in the order in which the other tensors have them.
        let pixels = by_falling_stride(0, &output.2);
        let taps = by_falling_stride(2, &weight.2);
        let patches = im2col(
            &input,
            convolution,
            [(&pixels, &output.2), (&taps, &weight.2)],
        );
        let images = matrix(&output, 1, [&pixels, &[2]]);
        let filters = matrix(&weight, 0, [&taps, &[1]]);
        let [a, b, out] = match convolution.pass {
            ConvolutionPass::Forward => [patches, filters, images],
            ConvolutionPass::WeightGradient => [patches.transposed(), images, filters],
        };
        // A kernel stores along the rows of its result.
        let placements = match &out.axes[1][0] {
            Run {
                size: 2..,
                stride: 1,
                ..
            } => [a, b, out],
            _ => [b, a, out].map(Placement::transposed),
        };
        self.placed(position, &input.2.shape[1..2], placements.into(), steps)
    }
}

/// The `leading` axis and the spatial ones.
fn by_falling_stride(leading: usize, geometry: &Geometry) -> Vec<usize> {
    let mut axes = Vec::from_iter([leading].into_iter().chain(LEADING..geometry.shape.len()));
    axes.sort_by_key(|&axis| Reverse(geometry.strides[axis]));
    axes
}

/// A tensor as a matrix for each group, whose sides run through these axes.
fn matrix((base, offset, geometry): &Tensor, groups: usize, sides: [&[usize]; 2]) -> Placement {
    let run = |&axis: &usize| Run::plain(geometry.shape[axis], geometry.strides[axis]);
    Placement {
        base: *base,
        offset: *offset,
        batch_strides: geometry.strides[groups..=groups].into(),
        axes: sides.map(|axes| axes.iter().map(run).collect()),
        borders: Vec::new(),
    }
}

/// `sides` are the axes of the pixels with the output, and those of the taps with the weight.
fn im2col(
    input: &Tensor,
    convolution: &Convolution,
    sides: [(&[usize], &Geometry); 2],
) -> Placement {
    let mut patches = matrix(input, 1, sides.map(|side| side.0));
    for (axis, spatial) in (LEADING..).zip(&convolution.axes) {
        let (size, stride) = (input.2.shape[axis], input.2.strides[axis]);
        let (counts, steps) = (
            sides.map(|side| side.1.shape[axis]),
            [spatial.stride, spatial.dilation],
        );
        let reach = (counts[0] - 1) * steps[0] + (counts[1] - 1) * steps[1];
        let border = (spatial.padding > 0 || reach >= size).then(|| {
            let padding = spatial.padding as u64;
            patches.borders.push(Border {
                size,
                stride,
                padding,
            });
            patches.borders.len() - 1
        });
        for side in 0..2 {
            let step = if counts[side] > 1 { steps[side] } else { 0 };
            let runs = sides[side].0.iter().zip(&mut patches.axes[side]);
            for (_, run) in runs.filter(|(own, _)| **own == axis) {
                *run = Run {
                    size: counts[side],
                    stride: step * stride,
                    border: border.map(|border| (border, step as u64)),
                };
            }
        }
    }
    patches
}
