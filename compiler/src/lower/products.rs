//! Matmul and attention, which have kernels of their own, with the expressions that are inlined there.

use super::Job;
use super::indices::Indices;
use crate::ir::{Builder, Expr};
use crate::kernels::{self, Axis, FlashAttention, Gemm, Place, Routine};
use crate::size::Size;
use crate::stages::{Elements, Index};

/// Our own GEMM, with the other stages as its epilogue.
pub(super) fn gemm(job: &Job, stage: usize) -> Routine {
    let Some(product) = job.program.gemm(stage) else {
        unreachable!("a GEMM's kind names its step");
    };
    let mut elements = Elements::new(job.program, &job.group.stages);
    let mut epilogue = |b: &mut Builder, product: &Gemm, place: Place, values: &[Expr]| {
        elements.scoped(|elements| {
            let at = results(elements, product, place);
            let values = values
                .iter()
                .map(|value| b.define("product", value.clone()));
            elements.provide(stage, values.collect());
            Indices::all(at).finish(b, elements, job.outputs);
        });
    };
    let start = |suffix: &str| job.builder_named(suffix);
    kernels::gemm(start, &product, job.program.capabilities, &mut epilogue)
}

/// Where the results at `place` are among the product's elements.
fn results(elements: &mut Elements, product: &Gemm, place: Place) -> Vec<Index> {
    let ((lanes, groups), out) = (product.groups(), &product.out);
    let along = |position: &Index, axis: &Axis| {
        distance(
            position,
            axis.runs.iter().map(|run| (&run.size, &run.stride)),
        )
    };
    let matrix = elements.position(place.matrix, &product.matrices());
    let row = distance(&matrix, product.batch.iter().zip(&out.batch_strides)).plus(&along(
        &elements.position(place.row, product.m()),
        &out.axes[0],
    ));
    let columns = elements.position(place.group, &groups).lanes(lanes.into());
    Vec::from_iter(
        columns
            .iter()
            .map(|column| row.plus(&along(column, &out.axes[1]))),
    )
}

/// How far a row-major `position` is from the first, among axes of these sizes and strides.
fn distance<'a>(position: &Index, axes: impl Iterator<Item = (&'a Size, &'a Size)>) -> Index {
    let (sizes, strides): (Vec<_>, Vec<_>) = axes.unzip();
    let digits = position.split(sizes.into_iter()).into_iter().zip(strides);
    digits.fold(Index::default(), |sum, (digit, stride)| {
        sum.plus(&digit.times(stride))
    })
}

/// Flash attention, with the dropout mask computed inside it.
pub(super) fn attention(job: &Job, attention: &FlashAttention, stage: usize) -> Routine {
    let (program, inputs) = (job.program, &job.program.steps[stage].inputs);
    let mask = inputs[inputs.len() - 1];
    let mut keep = |b: &mut Builder, position: Expr| {
        let mut elements = Elements::new(program, &[]);
        let at = elements.position(position, program.len(mask));
        elements.values(b, mask, &[at]).remove(0)
    };
    let start = |suffix: &str| job.builder_named(suffix);
    kernels::attention(&start, attention, program.capabilities, &mut keep)
}
