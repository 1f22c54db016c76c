//! Kernels in which each result needs only its own thread.

use super::indices::Indices;
use super::{Job, Output};
use crate::graph::Combine;
use crate::ir::{Builder, Launch};
use crate::size::Size;
use crate::stages::{Elements, Index, LANES};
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

/// Stores the few slices of a scatter where their indices say, but for those that a later one replaces.
pub(super) fn slices(job: &Job, output: Output, combine: Combine) -> Launch {
    let (program, inputs) = (job.program, &job.program.steps[output.stage].inputs);
    let [outer, size, count, inner] = program.shape(output.stage);
    over(job, &[], program.len(inputs[2]), |b, elements, indices| {
        let mut values = elements.values(b, inputs[2], &indices.at);
        let (mut targets, mut real) = (Vec::new(), Vec::new());
        for (at, exists) in indices.at.iter().zip(&indices.real) {
            let [block, slice, column] = &at.split([outer, count, inner].into_iter())[..] else {
                unreachable!("there is a coordinate for each axis");
            };
            let index = elements
                .values(b, inputs[1], std::slice::from_ref(slice))
                .remove(0);
            let (mut stands, row) = elements.row(b, index.clone(), size);
            for later in 1..count.upper() {
                let other = elements
                    .values(b, inputs[1], &[Index::constant(later)])
                    .remove(0);
                stands = stands & (elements.index(b, slice).ge(later) | other.differs(&index));
            }
            real.push(Some(
                exists.iter().fold(stands, |stands, exists| stands & exists),
            ));
            targets.push(block.times(size).plus(&row).times(inner).plus(column));
        }
        if combine == Combine::Add {
            let memory = output.bind(b);
            for (value, target) in values.iter_mut().zip(&targets) {
                let place = elements.index(b, target);
                *value = b.define("sum", b.load(memory, place) + &*value);
            }
        }
        let indices = Indices {
            real,
            ..Indices::all(targets)
        };
        indices.store(b, elements, &indices.at, &[(output, values)]);
    })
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
    // So do loads that are narrow.
    let unroll = match vectors.is_none() || job.steps.iter().any(gathers) {
        true => 4,
        false => 4 / job.narrowest(len).clamp(2, 4),
    };
    if len.upper() >= UNROLL_FROM && unroll > 1 {
        let count = vectors.as_ref().unwrap_or(len);
        let (first, end) = (
            b.workgroup() * (unroll * WORKGROUP) + b.thread(),
            b.size(count),
        );
        let (first, even) = (
            b.define("i", first),
            count.is_multiple_of(unroll * WORKGROUP),
        );
        b.when(first.lt(end), |b| {
            let mut indices = Indices::all(Vec::new());
            let lanes = if vectors.is_some() { LANES } else { 1 };
            for iteration in 0..unroll {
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
        return b.finish(WORKGROUP as u32, count.upper().div_ceil(unroll * WORKGROUP));
    }
    let (threads, lanes) = vectors.map_or((len.clone(), 1), |vectors| (vectors, LANES));
    let limit = b.size(&threads);
    let thread = b.thread_below(WORKGROUP as u32, limit);
    let indices = Indices::vector(&mut b, &mut elements, thread, &threads, lanes, true);
    body(&mut b, &mut elements, &indices);
    b.finish(WORKGROUP as u32, threads.upper().div_ceil(WORKGROUP))
}
