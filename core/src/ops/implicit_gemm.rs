//! Convolution as implicit GEMM. The forward pass and both gradients are each a matmul with an
//! im2col view, which the matmul's kernel reads in place, so the patches are never written out.

use super::window::Window;
use crate::graph::{Geometry, Primitive, Value};
use crate::{DType, Result, Shape};

/// How the `[batch, channels, ..image]` on one side of a convolution lie under the
/// `[batch, outputs, ..results]` on the other. Weights are `[outputs, channels / groups, ..window]`.
#[derive(Clone, Copy)]
pub(super) struct ConvProblem {
    pub window: Window,
    pub groups: usize,
    pub image: [usize; 2],
    pub results: [usize; 2],
}

impl ConvProblem {
    /// Refuses sizes at which the convolution or a gradient has a view too large to count.
    pub fn expect_countable(&self, sizes: [usize; 3], dtype: DType) -> Result<()> {
        let ([batch, channels, outputs], window) = (sizes, self.window);
        let countable = |sizes: &[&[usize]]| Shape::from(sizes.concat()).checked().map(drop);
        let padded = [0, 1].map(|side| self.image[side].saturating_add(2 * window.padding[side]));
        countable(&[&[batch, channels], &padded])?;

        // Each is a product of weights, which are broadcast over the batch, with patches.
        let product =
            |[from, to]: [usize; 2], phases: &[usize], taps: &[usize], places: &[usize]| {
                let (patches, weights) = ([batch, from], [batch, from, to / self.groups]);
                countable(&[&patches, taps, places])?;
                let terms = if dtype.is_float() { &[][..] } else { places };
                countable(&[&weights, phases, taps, terms])
            };
        product([channels, outputs], &[], &window.size, &self.results)?;
        let sides = [0, 1].map(|side| Phases::along(self, side));
        let (taps, steps) = (sides.map(|side| side.taps), sides.map(|side| side.steps));
        product(
            [outputs, channels],
            &sides.map(|side| side.reached),
            &taps,
            &steps,
        )?;
        countable(&[&[batch, channels], &steps, &sides.map(|side| side.count)])?;
        let reach = [0, 1].map(|side| steps[side] + (taps[side] - 1) * window.dilation[side]);
        Ok(countable(&[&[batch, outputs], &reach])?)
    }

    /// The results, from the images.
    pub fn forward(&self, images: &Value, weight: &Value) -> Value {
        let ([rows, columns], groups) = (self.results, self.groups);
        let (batch, outputs) = (images.shape[0], weight.shape[0]);
        let taps = weight.shape[1..].iter().product();
        let patches = self.im2col(images, [0, 1, 2, 5, 6, 3, 4]);
        let patches = patches.reshape(&[batch, groups, taps, rows * columns].into());
        let weight = weight.reshape(&[groups, outputs / groups, taps].into());
        let weight = weight.expand(&[batch, groups, outputs / groups, taps].into());
        (weight.matmul(&patches)).reshape(&[batch, outputs, rows, columns].into())
    }

    /// The weights' gradient, from the images and the results' gradient.
    pub fn weight_gradient(&self, images: &Value, results: &Value) -> Value {
        let ([height, width], groups) = (self.window.size, self.groups);
        let (batch, depth) = (images.shape[0], images.shape[1] / groups);
        let (outputs, places) = (results.shape[1], self.results[0] * self.results[1]);
        let patches = self.im2col(images, [1, 0, 3, 4, 2, 5, 6]);
        let patches = patches.reshape(&[groups, batch * places, depth * height * width].into());
        let results = (results
            .reshape(&[batch, outputs, places].into())
            .transpose(0, 1))
        .reshape(&[groups, outputs / groups, batch * places].into());
        (results.matmul(&patches)).reshape(&[outputs, depth, height, width].into())
    }

    /// The images' gradient, from the results': a convolution too, with the weights reversed.
    ///
    /// With a stride, each tap reaches only the pixels of one phase. So each phase is a channel of
    /// its own with its own few taps, and the phases are interleaved afterwards.
    pub fn input_gradient(&self, results: &Value, weight: &Value) -> Value {
        let (batch, groups) = (results.shape[0], self.groups);
        let (outputs, depth) = (weight.shape[0] / groups, weight.shape[1]);
        let sides = [0, 1].map(|side| Phases::along(self, side));
        let [down, across] = sides;

        let padded = sides.map(|side| side.taps * side.reached);
        let weight = weight.padded(sides.map(|_| (0, 1)), &padded);
        let shape = [
            groups,
            outputs,
            depth,
            down.taps,
            down.reached,
            across.taps,
            across.reached,
        ];
        let weight = weight.reshape(&shape.into()).flip(3).flip(5);
        let weight = weight.viewed(|all| all.permute(&[0, 2, 4, 6, 1, 3, 5]));
        let phases = groups * depth * down.reached * across.reached;
        let weight = (weight.map(Primitive::Cast, weight.dtype))
            .reshape(&[phases, outputs, down.taps, across.taps].into());

        let reach = |side: usize| (sides[side].taps - 1) * self.window.dilation[side];
        let reverse = Self {
            window: Window {
                size: sides.map(|side| side.taps),
                stride: [1; 2],
                padding: [0; 2],
                dilation: self.window.dilation,
            },
            groups,
            image: [0, 1].map(|side| sides[side].steps + reach(side)),
            results: sides.map(|side| side.steps),
        };
        let before = |side: usize| reach(side) as i64 - sides[side].first_step as i64;
        let places = [0, 1].map(|side| (before(side), sides[side].spacing));
        let apart = reverse.forward(&results.padded(places, &reverse.image), &weight);

        let planes = batch * groups * depth;
        let shape = [
            planes,
            down.reached,
            across.reached,
            down.steps,
            across.steps,
        ];
        let apart = (apart.reshape(&shape.into())).viewed(|all| all.permute(&[0, 3, 4, 1, 2]));
        let whole = apart
            .padded([(0, 1); 2], &sides.map(|side| side.count))
            .transpose(2, 3);
        let [height, width] = sides.map(|side| side.steps * side.count);
        let whole = whole.reshape(&[batch, groups * depth, height, width].into());
        let skipped = [0, 1].map(|side| self.window.padding[side] % sides[side].count);
        whole
            .padded(skipped.map(|it| (-(it as i64), 1)), &self.image)
            .contiguous()
    }

    /// `[batch, group, channel, row, column, window's row, window's column]`, in this `order`.
    fn im2col(&self, images: &Value, order: [usize; 7]) -> Value {
        let window = self.window;
        let [height, width] = [0, 1].map(|side| window.reach(side, self.results[side]));
        let padded = images.padded(window.padding.map(|it| (it as i64, 1)), &[height, width]);
        let shape = [
            images.shape[0],
            self.groups,
            images.shape[1] / self.groups,
            height,
            width,
        ];
        padded.view(
            &window
                .slide(Geometry::row_major(&shape.into()))
                .permute(&order),
        )
    }
}

/// One side of a padded image, as steps of a stride that each have a pixel of every phase.
#[derive(Clone, Copy)]
struct Phases {
    count: usize,
    /// The first so many phases have taps, and each has at most `taps`.
    reached: usize,
    taps: usize,
    /// The steps that hold the image itself.
    first_step: usize,
    steps: usize,
    /// Dilated taps mix the phases. There is then only one, with the results this far apart.
    spacing: usize,
}

impl Phases {
    fn along(problem: &ConvProblem, side: usize) -> Self {
        let window = problem.window;
        let (count, spacing) = match (problem.results[side], window.dilation[side]) {
            (1, _) => (1, 1),
            (_, 1) => (window.stride[side], 1),
            _ => (1, window.stride[side]),
        };
        let first_step = window.padding[side] / count;
        let end = (window.padding[side] + problem.image[side]).div_ceil(count);
        Self {
            count,
            reached: count.min(window.size[side]),
            taps: window.size[side].div_ceil(count),
            first_step,
            steps: (end - first_step).max(1),
            spacing,
        }
    }
}
