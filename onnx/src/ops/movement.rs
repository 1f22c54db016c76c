//! Reshaping, joining, slicing and padding.

use lockstep_core::{Border, Index, Result, Scalar, Shape, Tensor};

use super::call::{axes_of, dims, ensure, lacks, size_of};
use super::{ANY, Call, Operator, Values, multi, op, values};

pub(super) static STANDARD: &[Operator] = &[
    op("CenterCropPad", 2, "axes", center_crop_pad).reading(&[1]),
    op("Concat", ANY, "axis", |c| {
        let parts = c.all_inputs()?;
        concat(parts, c.int("axis", 0)?)
    }),
    op("DepthToSpace", 1, "blocksize mode", depth_to_space),
    op("Expand", 2, "", |c| {
        let x = c.input(0)?;
        x.expand(&x.shape().broadcast(&c.shape(1)?)?)
    })
    .reading(&[1]),
    op("Flatten", 1, "axis", |c| {
        match (c.input(0)?, c.int("axis", 1)?) {
            (x, axis) if axis == x.rank() as i64 => x.reshape([x.numel(), 1]),
            (x, _) => as_matrix(&x, c.axis(1, x.rank())?),
        }
    }),
    op("Pad", 4, "mode pads value", pad).reading(&[1, 2, 3]),
    op("Reshape", 2, "allowzero", reshape).reading(&[1]),
    op(
        "ReverseSequence",
        2,
        "batch_axis time_axis",
        reverse_sequence,
    ),
    op("Slice", 5, "axes ends starts", slice).reading(&[1, 2, 3, 4]),
    op("SpaceToDepth", 1, "blocksize", space_to_depth),
    multi("Split", 2, "axis num_outputs split", split).reading(&[1]),
    op("Squeeze", 2, "axes", squeeze).reading(&[1]),
    op("Tile", 2, "", |c| {
        let (x, counts) = (c.input(0)?, c.shape(1)?);
        ensure(counts.len() == x.rank(), "expected a count for each axis")?;
        x.repeat(&counts)
    })
    .reading(&[1]),
    op("Transpose", 1, "perm", |c| {
        match (c.input(0)?, c.ints("perm")?) {
            (x, Some(order)) => x.permute(&axes_of(order, x.rank())?),
            (x, None) => x.permute(&Vec::from_iter((0..x.rank() as isize).rev())),
        }
    }),
    op("Trilu", 2, "upper", |c| {
        let diagonal = c.number(1)?.map_or(0, Scalar::to_i64);
        match c.int("upper", 1)? {
            0 => c.input(0)?.tril(diagonal),
            _ => c.input(0)?.triu(diagonal),
        }
    })
    .reading(&[1]),
    op("Unsqueeze", 2, "axes", unsqueeze).reading(&[1]),
];

/// With the axes before `axis` as its rows.
pub(super) fn as_matrix(x: &Tensor, axis: isize) -> Result<Tensor> {
    let (rows, columns) = x.shape().split_at(axis as usize);
    x.reshape([rows, columns].map(|sizes| Shape::from(sizes).numel()))
}

/// Empty parts are left out, so that joining an empty cache to new keys copies nothing.
pub(super) fn concat(mut parts: Vec<Tensor>, axis: i64) -> Result<Tensor> {
    let rank = parts.iter().map(Tensor::rank).max().unwrap_or(0);
    let axis = super::axis_of(axis, rank)?;
    if parts.iter().any(|part| part.numel() > 0) {
        parts.retain(|part| part.numel() > 0 || part.size(axis).is_ok_and(|size| size > 0));
    }
    match &parts[..] {
        [only] => Ok(only.clone()),
        _ => Tensor::cat(&parts, axis),
    }
}

fn reshape(c: &Call) -> Result<Tensor> {
    let (x, mut sizes) = (c.input(0)?, c.known(1)?.ints());
    if !c.flag("allowzero")? {
        for (axis, size) in (0..).zip(&mut sizes).filter(|(_, size)| **size == 0) {
            *size = x.size(axis)? as i64;
        }
    }
    x.reshape(&sizes[..])
}

fn squeeze(c: &Call) -> Result<Tensor> {
    let x = c.input(0)?;
    let axes = axes_of(&c.list(1, "axes")?.unwrap_or_default(), x.rank())?;
    let are_single = axes.iter().all(|&axis| x.shape()[axis as usize] == 1);
    ensure(are_single, "only an axis of size 1 can be removed")?;
    x.squeeze(&axes[..])
}

fn unsqueeze(c: &Call) -> Result<Tensor> {
    let (x, axes) = (c.input(0)?, c.list(1, "axes")?.unwrap_or_default());
    let mut axes = axes_of(&axes, x.rank() + axes.len())?;
    axes.sort_unstable();
    ensure(axes.is_sorted_by(|a, b| a < b), "an axis is named twice")?;
    axes.into_iter().try_fold(x, |x, axis| x.unsqueeze(axis))
}

/// Input `at` or the attribute `axes`, which are by default the first `count`.
fn named_axes(c: &Call, at: usize, count: usize, x: &Tensor) -> Result<Vec<isize>> {
    let axes = c
        .list(at, "axes")?
        .unwrap_or_else(|| (0..count as i64).collect());
    ensure(
        axes.len() == count,
        "its lists must have an entry for each of its axes",
    )?;
    axes_of(&axes, x.rank())
}

fn slice(c: &Call) -> Result<Tensor> {
    let mut x = c.input(0)?;
    let (starts, ends) = (
        c.list(1, "starts")?.unwrap_or_default(),
        c.list(2, "ends")?.unwrap_or_default(),
    );
    let steps = c.list(4, "steps")?.unwrap_or_else(|| vec![1; starts.len()]);
    let axes = named_axes(c, 3, starts.len(), &x)?;
    ensure(
        [ends.len(), steps.len()] == [axes.len(); 2],
        "expected an end and a step for each start",
    )?;
    for (at, axis) in axes.into_iter().enumerate() {
        x = sliced(&x, axis, [starts[at], ends[at]], steps[at])?;
    }
    Ok(x)
}

fn sliced(x: &Tensor, axis: isize, limits: [i64; 2], step: i64) -> Result<Tensor> {
    ensure(step != 0, "a step cannot be zero")?;
    let size = x.size(axis)? as i64;
    let [start, end] = limits.map(|at| if at < 0 { at + size } else { at });
    let (low, high) = match step > 0 {
        true => (start.clamp(0, size), end.clamp(0, size)),
        false => (
            end.clamp(-1, size - 1) + 1,
            (start.max(0).min(size - 1) + 1),
        ),
    };
    let mut part = x.narrow(axis, low, (high - low).max(0) as usize)?;
    if step < 0 {
        part = part.flip(axis)?;
    }
    match step.saturating_abs().min(size.max(1)) {
        1 => Ok(part),
        step => {
            let mut indices = vec![Index::from(..); axis as usize];
            let (start, end) = (None, None);
            indices.push(Index::Slice { start, end, step });
            part.get(indices)
        }
    }
}

fn split(c: &Call) -> Result<Values> {
    let (x, count) = (c.input(0)?, c.outputs.len().max(1));
    let axis = c.axis(0, x.rank())?;
    let length = x.size(axis)?;
    let sizes = match c.list(1, "split")? {
        Some(sizes) => sizes.into_iter().map(size_of).collect::<Result<Vec<_>>>()?,
        None => {
            let size = length.div_ceil(count);
            (0..count)
                .map(|at| size.min(length.saturating_sub(at * size)))
                .collect()
        }
    };
    values(x.split_with_sizes(&sizes, axis)?)
}

fn pad(c: &Call) -> Result<Tensor> {
    let (x, pads) = (c.input(0)?, c.list(1, "pads")?.unwrap_or_default());
    let axes = named_axes(c, 3, pads.len().div_ceil(2), &x)?;
    let is_whole = c.is_given(3) || axes.len() == x.rank();
    ensure(
        is_whole && pads.len() == 2 * axes.len(),
        "expected two widths for each axis",
    )?;
    pads.iter()
        .try_for_each(|width| size_of(width.saturating_abs()).map(drop))?;
    let mut widths = vec![(0, 0); x.rank()];
    for (at, &axis) in axes.iter().enumerate() {
        widths[x.rank() - 1 - axis as usize] = (pads[at], pads[at + axes.len()]);
    }
    while widths.pop_if(|last| *last == (0, 0)).is_some() {}
    match c.text("mode", "constant")? {
        "constant" => {
            let given = c.value(2).as_known().and_then(|it| it.data.get(0));
            padded(&x, &widths, given.unwrap_or(c.float("value", 0.0)?.into()))
        }
        "reflect" => x.extend(&widths, Border::Reflect),
        "edge" => x.extend(&widths, Border::Replicate),
        "wrap" => x.extend(&widths, Border::Circular),
        other => Err(lacks(format!("the mode {other:?}"))),
    }
}

/// [`Tensor::pad`], which is only a view if it adds nothing.
pub(super) fn padded(
    x: &Tensor,
    widths: &[(i64, i64)],
    number: impl Into<Scalar>,
) -> Result<Tensor> {
    if widths
        .iter()
        .any(|&(before, after)| before > 0 || after > 0)
    {
        return x.pad(widths, number);
    }
    widths
        .iter()
        .zip(1..)
        .try_fold(x.clone(), |x, (&(before, after), back): (_, isize)| {
            x.narrow(
                -back,
                -before,
                size_of(x.size(-back)? as i64 + before + after)?,
            )
        })
}

fn center_crop_pad(c: &Call) -> Result<Tensor> {
    let (x, sizes) = (c.input(0)?, c.shape(1)?);
    let mut widths = vec![(0, 0); x.rank()];
    for (axis, &size) in named_axes(c, 2, sizes.len(), &x)?
        .into_iter()
        .zip(sizes.iter())
    {
        let growth = size as i64 - x.size(axis)? as i64;
        widths[x.rank() - 1 - axis as usize] = (growth / 2, growth - growth / 2);
    }
    padded(&x, &widths, 0)
}

fn depth_to_space(c: &Call) -> Result<Tensor> {
    let (x, block) = (c.input(0)?, c.size("blocksize")?);
    dims::<4>(&x)?;
    let by_channel = match c.text("mode", "DCR")? {
        "CRD" => x,
        "DCR" => {
            let blocks = x.unflatten(1, [block as i64 * block as i64, -1])?;
            blocks.transpose(1, 2)?.flatten(1, 2)?
        }
        other => return Err(lacks(format!("the mode {other:?}"))),
    };
    by_channel.pixel_shuffle(block)
}

fn space_to_depth(c: &Call) -> Result<Tensor> {
    let x = c.input(0)?;
    let [_, channels, _, _] = dims(&x)?;
    let blocks = x
        .pixel_unshuffle(c.size("blocksize")?)?
        .unflatten(1, [channels as i64, -1])?;
    blocks.transpose(1, 2)?.flatten(1, 2)
}

fn reverse_sequence(c: &Call) -> Result<Tensor> {
    let time = super::axis_of(c.int("time_axis", 0)?, 2)?;
    c.only("batch_axis", 1 - time as i64)?;
    reversed_within(c, &c.input(0)?.transpose(0, time)?, &c.input(1)?)?.transpose(0, time)
}

/// `[steps, batch, ..]`, with the first `lengths[b]` steps of each sequence `b` reversed.
pub(super) fn reversed_within(c: &Call, x: &Tensor, lengths: &Tensor) -> Result<Tensor> {
    let steps = c.count(x.size(0)?)?.unsqueeze(1)?;
    let sources = steps
        .lt(lengths)?
        .if_else(lengths.sub(&steps)?.sub(1)?, &steps)?;
    x.get((&sources, &c.count(x.size(1)?)?))
}
