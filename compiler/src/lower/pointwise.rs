//! Kernels in which each result needs only its own thread.

use super::indices::Indices;
use super::{Job, Output};
use crate::ir::{Builder, Launch};
use crate::kernels::{self, Routine};
use crate::size::Size;
use crate::stages::{Elements, LANES};
use crate::trace::{Op, WORKGROUP};

/// From this length on there are threads enough for each to take several vectors.
const UNROLL_FROM: u64 = 1 << 21;

/// Computes every stage, element by element.
pub(super) fn elements(job: &Job, len: &Size) -> Launch {
    over(job, &job.group.stages, len, |b, elements, indices| {
        indices.finish(b, elements, job.outputs)
    })
}

/// Copies `base`, so that `output` can change it there.
pub(super) fn copy(job: &Job, base: usize, output: Output) -> Launch {
    over(job, &[], job.program.len(base), |b, elements, indices| {
        let values = elements.values(b, base, &indices.at);
        indices.store(b, elements, &indices.at, &[(output, values)]);
    })
}

/// Stores a write's source into its window, and touches nothing else.
pub(super) fn window(job: &Job, output: Output) -> Launch {
    let source = job.program.steps[output.stage].inputs[1];
    over(job, &[], job.program.len(source), |b, elements, indices| {
        let values = elements.values(b, source, &indices.at);
        let targets = elements.through(b, output.stage, &indices.at);
        indices.store(b, elements, &targets, &[(output, values)]);
    })
}

/// Our own GEMM, with the other stages as its epilogue.
pub(super) fn gemm(job: &Job, stage: usize) -> Routine {
    let Some(product) = job.program.gemm(stage) else {
        unreachable!("a GEMM's kind names its step");
    };
    let rows = &product.matrices() * product.m();
    let mut elements = Elements::new(job.program, &job.group.stages);
    let target = job.program.capabilities;
    kernels::gemm(
        |suffix| job.builder_named(suffix),
        &product,
        target,
        &mut |b, row, group, values| {
            elements.scoped(|elements| {
                let lanes = values.len() as u64;
                let groups = product.groups().1;
                let row = elements.position(row, &rows).times(&groups);
                let at = row.plus(&elements.position(group, &groups)).lanes(lanes);
                let values = values
                    .iter()
                    .map(|value| b.define("product", value.clone()));
                elements.provide(stage, values.collect());
                Indices::all(at).finish(b, elements, job.outputs);
            });
        },
    )
}

/// Runs `body` for all `len` positions. A thread takes a vector of them if that comes out even.
fn over(
    job: &Job,
    own: &[usize],
    len: &Size,
    body: impl FnOnce(&mut Builder, &mut Elements, &Indices),
) -> Launch {
    let (mut b, mut elements) = (job.builder(), Elements::new(job.program, own));
    let vectors = len.exact_div(&LANES.into());
    let gathers = |&step: &usize| matches!(job.program.steps[step].op, Op::Gather { .. });
    // A gather waits for its index before it can load its row, so it needs more loads in flight.
    if len.upper() >= UNROLL_FROM && (vectors.is_none() || job.steps.iter().any(gathers)) {
        let count = vectors.as_ref().unwrap_or(len);
        let (first, end) = (
            b.workgroup() * (LANES * WORKGROUP) + b.thread(),
            b.size(count),
        );
        let (first, even) = (
            b.define("i", first),
            count.is_multiple_of(LANES * WORKGROUP),
        );
        b.when(first.lt(end), |b| {
            let mut indices = Indices::all(Vec::new());
            let lanes = if vectors.is_some() { LANES } else { 1 };
            for iteration in 0..LANES {
                let k = &first + iteration * WORKGROUP;
                indices.extend(Indices::vector(
                    b,
                    &mut elements,
                    k,
                    count,
                    lanes,
                    even || iteration == 0,
                ));
            }
            body(b, &mut elements, &indices);
        });
        return b.finish(WORKGROUP as u32, count.upper().div_ceil(LANES * WORKGROUP));
    }
    let (threads, lanes) = vectors.map_or((len.clone(), 1), |vectors| (vectors, LANES));
    let limit = b.size(&threads);
    let thread = b.thread_below(WORKGROUP as u32, limit);
    let indices = Indices::vector(&mut b, &mut elements, thread, &threads, lanes, true);
    body(&mut b, &mut elements, &indices);
    b.finish(WORKGROUP as u32, threads.upper().div_ceil(WORKGROUP))
}
