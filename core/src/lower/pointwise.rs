//! Kernels in which each result needs only its own thread.

use super::element::Elements;
use super::{Index, Job, Output};
use crate::ir::{Builder, Launch};
use crate::kernels;
use crate::schedule::{WORKGROUP, Window};
use crate::size::Size;

/// Computes every stage, element by element.
pub(super) fn elements(job: &Job, len: &Size) -> Launch {
    over(job, &job.group.stages, len, |b, elements, at| {
        finish(b, elements, job.outputs, at)
    })
}

/// Copies `base`, so that `output` can change it there.
pub(super) fn copy(job: &Job, base: usize, output: Output) -> Launch {
    over(job, &[], job.program.len(base), |b, elements, at| {
        let values = elements.values(b, base, at);
        elements.store(b, output, at, &values);
    })
}

/// Stores a write's source into its window, and touches nothing else.
pub(super) fn window(job: &Job, output: Output, window: &Window) -> Launch {
    let source = job.program.steps[output.stage].inputs[1];
    over(job, &[], job.program.len(source), |b, elements, at| {
        let values = elements.values(b, source, at);
        let places = elements.through(b, window, job.program.len(output.stage), at);
        elements.store(b, output, &places, &values);
    })
}

/// Our own matmul, with the other stages as its epilogue.
pub(super) fn product(job: &Job, stage: usize) -> Launch {
    let Some(product) = job.program.product(stage) else {
        unreachable!("a product's form names its step");
    };
    let rows = &product.batch.iter().product::<Size>() * &product.m;
    let mut elements = Elements::new(job.program, &job.group.stages);
    let target = job.program.capabilities;
    kernels::matmul(
        job.builder(),
        &product,
        target,
        &mut |b, row, group, values| {
            elements.scoped(|elements| {
                let lanes = values.len() as u64;
                let groups = product
                    .n
                    .exact_div(&lanes.into())
                    .unwrap_or(product.n.clone());
                let row = elements.position(row, &rows).times(&groups);
                let at = row.plus(&elements.position(group, &groups)).lanes(lanes);
                let values = values
                    .iter()
                    .map(|value| b.define("product", value.clone()));
                elements.provide(stage, values.collect());
                finish(b, elements, job.outputs, &at);
            });
        },
    )
}

/// Runs `body` for each of `len` positions, four to a thread if that comes out even.
fn over(
    job: &Job,
    own: &[usize],
    len: &Size,
    body: impl FnOnce(&mut Builder, &mut Elements, &[Index]),
) -> Launch {
    let (lanes, threads) = match len.exact_div(&4.into()) {
        Some(quarter) => (4, quarter),
        None => (1, len.clone()),
    };
    let (mut b, mut elements) = (job.builder(), Elements::new(job.program, own));
    let limit = b.size(&threads);
    let thread = b.thread_below(WORKGROUP as u32, limit);
    let at = elements.position(thread, &threads).lanes(lanes);
    body(&mut b, &mut elements, &at);
    b.finish(WORKGROUP as u32, threads.upper().div_ceil(WORKGROUP))
}

/// Computes `outputs` and then stores them, since one may overwrite what another reads.
pub(super) fn finish(b: &mut Builder, elements: &mut Elements, outputs: &[Output], at: &[Index]) {
    let values: Vec<_> = outputs
        .iter()
        .map(|output| elements.values(b, output.stage, at))
        .collect();
    for (&output, values) in outputs.iter().zip(&values) {
        elements.store(b, output, at, values);
    }
}
