//! Convolution as implicit GEMM. The forward pass and both gradients are each a matmul with an
//! im2col view, which the matmul's kernel reads in place, so the patches are never written out.

use std::ops::Range;

use super::window::{Window, WindowAxis};
use crate::graph::{Dims, Geometry, Primitive, Value};
use crate::{DType, Result, Shape};

/// The sizes of a convolution from `[batch, channels, ..input]` to `[batch, outputs, ..output]`,
/// with weights of `[outputs, channels / groups, ..window]`.
#[derive(Clone)]
pub(super) struct ConvProblem {
    pub window: Window,
    pub groups: usize,
    pub input: Dims,
    pub output: Dims,
}

/// Sizes, or an order of axes, from their parts.
fn concat(parts: &[&[usize]]) -> Shape {
    parts.concat().into()
}

impl ConvProblem {
    /// Refuses sizes at which the convolution or a gradient has a view too large to count.
    pub fn expect_countable(&self, sizes: [usize; 3], dtype: DType) -> Result<()> {
        let [batch, channels, outputs] = sizes;
        let countable = |sizes: &[&[usize]]| Ok(concat(sizes).checked().map(drop)?);
        countable(&[&[batch, channels], &self.window.padded_shape(&self.input)])?;

        // Each is a matmul of weights, which are broadcast over the batch, with patches.
        let gemm = |[from, to]: [usize; 2], phases: &[usize], taps: &[usize], places: &[usize]| {
            countable(&[&[batch, from], taps, places])?;
            let terms = if dtype.is_float() { &[][..] } else { places };
            countable(&[&[batch, from, to / self.groups], phases, taps, terms])
        };
        gemm([channels, outputs], &[], &self.window.sizes(), &self.output)?;
        let (taps, steps) = (self.phases(|it| it.taps), self.phases(|it| it.steps));
        let reached = self.phases(|it| it.reached);
        gemm([outputs, channels], &reached, &taps, &steps)?;
        countable(&[&[batch, channels], &steps, &self.phases(|it| it.count)])?;
        countable(&[&[batch, outputs], &self.phases(|it| it.steps + it.halo)])
    }

    /// The output, from the input: CUTLASS's fprop.
    pub fn forward(&self, input: &Value, weight: &Value) -> Value {
        let (batch, outputs, groups) = (input.shape[0], weight.shape[0], self.groups);
        let taps = weight.shape[1..].iter().product();
        let patches = self.im2col(input, |places, taps| [0..3, taps, places]);
        let patches = patches.reshape(&[batch, groups, taps, self.output.iter().product()].into());
        let weight = weight.reshape(&[groups, outputs / groups, taps].into());
        let weight = weight.expand(&[batch, groups, outputs / groups, taps].into());
        (weight.matmul(&patches)).reshape(&concat(&[&[batch, outputs], &self.output]))
    }

    /// The weights' gradient, from the input and the output's gradient: CUTLASS's wgrad.
    pub fn weight_gradient(&self, input: &Value, grad: &Value) -> Value {
        let (batch, outputs, groups) = (input.shape[0], grad.shape[1], self.groups);
        let filter = concat(&[&[input.shape[1] / groups], &self.window.sizes()]);
        let places = self.output.iter().product();
        let patches = self.im2col(input, |places, taps| [1..2, 0..1, places, 2..3, taps]);
        let patches = patches.reshape(&[groups, batch * places, filter.numel()].into());
        let grad = grad.reshape(&[batch, outputs, places].into());
        let grad =
            (grad.transpose(0, 1)).reshape(&[groups, outputs / groups, batch * places].into());
        grad.matmul(&patches)
            .reshape(&concat(&[&[outputs], &filter]))
    }

    /// The input's gradient, from the output's: CUTLASS's dgrad. It is a convolution too, with the
    /// weights flipped.
    ///
    /// With a stride, each tap reaches only the pixels of one phase. So each phase is a channel of
    /// its own with its own few taps, and the phases are interleaved afterwards.
    pub fn input_gradient(&self, grad: &Value, weight: &Value) -> Value {
        let (batch, channels) = (grad.shape[0], self.groups * weight.shape[1]);
        let rank = self.window.len();
        let window = self.phases(|it| it).into_iter().zip(self.window.iter());
        let window = window.map(|(phases, axis)| WindowAxis {
            size: phases.taps,
            dilation: axis.dilation,
            ..WindowAxis::UNIT
        });
        let reverse = Self {
            window: Window(window.collect()),
            groups: self.groups,
            input: self.phases(|it| it.steps + it.halo),
            output: self.phases(|it| it.steps),
        };
        let weight = self.weights_by_phase(weight);
        let places = self.phases(|it| (it.halo as i64 - it.first_step as i64, it.spacing));
        let apart = reverse.forward(&grad.padded(places, &reverse.input), &weight);

        // From `[plane, ..phases, ..steps]` to a step and a phase for each axis in turn.
        let reached = self.phases(|it| it.reached);
        let apart = apart.reshape(&concat(&[&[batch * channels], &reached, &reverse.output]));
        let steps_first: Dims = (0..1).chain(rank + 1..=2 * rank).chain(1..=rank).collect();
        let in_turn: Dims = (0..1)
            .chain((1..=rank).flat_map(|at| [at, at + rank]))
            .collect();
        let lengths = self.phases(|it| it.steps * it.count);
        let whole = (apart.viewed(|all| all.permute(&steps_first)))
            .padded(self.phases(|_| (0, 1)), &self.phases(|it| it.count))
            .viewed(|all| all.permute(&in_turn))
            .reshape(&concat(&[&[batch, channels], &lengths]));
        let cropped = self.phases(|it| (-(it.skipped as i64), 1));
        whole.padded(cropped, &self.input).contiguous()
    }

    /// The flipped weights of [`ConvProblem::input_gradient`], with an output channel for each
    /// phase of each of the input's channels.
    fn weights_by_phase(&self, weight: &Value) -> Value {
        let (outputs, depth) = (weight.shape[0] / self.groups, weight.shape[1]);
        let split = self.phases(|it| [it.taps, it.reached]).concat();
        let taps: Dims = (3..).step_by(2).take(self.window.len()).collect();
        let phases: Dims = taps.iter().map(|axis| axis + 1).collect();
        let weight = weight
            .padded(
                self.phases(|_| (0, 1)),
                &self.phases(|it| it.taps * it.reached),
            )
            .reshape(&concat(&[&[self.groups, outputs, depth], &split]));
        let weight = (taps.iter().fold(weight, |weight, &axis| weight.flip(axis)))
            .viewed(|all| all.permute(&concat(&[&[0, 2], &phases, &[1], &taps])));
        let channels = weight.shape[..2 + phases.len()].iter().product();
        (weight.map(Primitive::Cast, weight.dtype))
            .reshape(&concat(&[&[channels, outputs], &self.phases(|it| it.taps)]))
    }

    /// The view `[batch, group, channel, ..places, ..taps]` of the padded `input`. `order` permutes
    /// it, given the axes of the output's places and those of the window's taps.
    fn im2col<const RUNS: usize>(
        &self,
        input: &Value,
        order: fn(Range<usize>, Range<usize>) -> [Range<usize>; RUNS],
    ) -> Value {
        let (window, rank) = (&self.window, self.window.len());
        let reach = window.iter().zip(&self.output);
        let reach: Dims = reach.map(|(axis, &count)| axis.reach(count)).collect();
        let padded = input.padded(window.iter().map(|axis| (axis.padding as i64, 1)), &reach);
        let grouped = [input.shape[0], self.groups, input.shape[1] / self.groups];
        let order = order(3..3 + rank, 3 + rank..3 + 2 * rank);
        let patches = window.slide(Geometry::row_major(&concat(&[&grouped, &reach])));
        padded.view(&patches.permute(&Dims::from_iter(order.into_iter().flatten())))
    }

    /// Something about the [`Phases`] of each spatial axis.
    fn phases<T>(&self, part: fn(Phases) -> T) -> smallvec::SmallVec<[T; 4]> {
        let of = |at: usize| Phases::new(&self.window[at], self.input[at], self.output[at]);
        (0..self.window.len()).map(of).map(part).collect()
    }
}

/// One axis of a padded input, as steps of a stride that each have a pixel of every phase.
struct Phases {
    count: usize,
    /// The first so many phases have taps, and each has at most `taps`.
    reached: usize,
    taps: usize,
    /// How many steps past its first a phase's taps reach.
    halo: usize,
    /// The steps that hold the input itself, and how much of the first is padding.
    first_step: usize,
    steps: usize,
    skipped: usize,
    /// Dilated taps mix the phases. There is then only one, with the outputs this far apart.
    spacing: usize,
}

impl Phases {
    fn new(window: &WindowAxis, input: usize, output: usize) -> Self {
        let (count, spacing) = match (output, window.dilation) {
            (1, _) => (1, 1),
            (_, 1) => (window.stride, 1),
            _ => (1, window.stride),
        };
        let (taps, first_step) = (window.size.div_ceil(count), window.padding / count);
        Self {
            count,
            reached: count.min(window.size),
            taps,
            halo: (taps - 1) * window.dilation,
            first_step,
            steps: ((window.padding + input).div_ceil(count) - first_step).max(1),
            skipped: window.padding % count,
            spacing,
        }
    }
}
