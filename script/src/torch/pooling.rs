//! Pooling over two axes in `torch.nn.functional`. The other ranks go by way of these, in Python.

use lockstep_core::{Axes, Index, Operation, Pool, Tensor, binding};
use lockstep_python::{Exception, Result, Value, reserve};

use super::argument::{Few, Unsupported, arguments};
use super::call::bindings;
use super::images::Pair;
use super::output::Either;

bindings! {
    static FUNCTIONS: Image;
    max_pool2d(
        input: Tensor,
        kernel_size: Pair,
        stride: Stride = Stride(None),
        padding: Pair = [0; 2],
        dilation: Pair = [1; 2],
        ceil_mode: bool = false,
        return_indices: bool = false,
    ) => {
        let settings = Pool::default().stride(stride.0).padding(padding);
        let settings = settings.dilation(dilation).ceil_mode(ceil_mode);
        let maxima = input.max_pool2d(kernel_size, &settings)?;
        let stride = stride.0.unwrap_or(kernel_size);
        with_indices(return_indices, &input, maxima, |side, at, size, _| {
            let start = at * stride[side] as i64 - padding[side] as i64;
            let taps = (start..size).step_by(dilation[side]).take(kernel_size[side]);
            taps.filter(|&place| place >= 0).collect()
        })
    };
    avg_pool2d(
        input: Tensor,
        kernel_size: Pair,
        stride: Stride = Stride(None),
        padding: Pair = [0; 2],
        ceil_mode: bool = false,
        count_include_pad: bool = true,
        _divisor_override: Unsupported,
    ) => {
        let settings = Pool::default().stride(stride.0).padding(padding);
        let settings = settings.ceil_mode(ceil_mode).count_padding(count_include_pad);
        input.avg_pool2d(kernel_size, &settings)
    };
    adaptive_avg_pool2d(input: Tensor, output_size: Few<Option<usize>>) =>
        input.adaptive_avg_pool2d(pooled_size(&input, &output_size)?);
    adaptive_max_pool2d(
        input: Tensor,
        output_size: Few<Option<usize>>,
        return_indices: bool = false,
    ) => {
        let maxima = binding::adaptive_max_pool(&input, &pooled_size(&input, &output_size)?)?;
        with_indices(return_indices, &input, maxima, |_, at, size, count| {
            (at * size / count..=((at + 1) * size - 1) / count).collect()
        })
    };
}

/// An empty list, like `None`, stands for the window's own size.
struct Stride(Option<Pair>);

arguments! {
    Stride => |call, value| match value.with_items(<[Value]>::is_empty) {
        Some(true) => Ok(Self(None)),
        _ => Option::convert(call, value).map(Self),
    };
}

/// `None` keeps a side's size.
fn pooled_size(input: &Tensor, wanted: &[Option<usize>]) -> Result<Pair> {
    let (&[height @ width] | &[height, width]) = wanted else {
        return Err(Exception::type_error(
            "output_size must be one number or two",
        ));
    };
    let side = |size: Option<usize>, axis| size.map_or_else(|| input.size(axis), Ok);
    Ok([side(height, -2)?, side(width, -1)?])
}

/// `maxima`, and if `wanted` where each of them lies in its flattened image.
///
/// `window(side, at, size, count)` gives the rows (side 0) or the columns that window number `at`
/// covers, where the input has `size` of those and there are `count` windows.
fn with_indices(
    wanted: bool,
    input: &Tensor,
    maxima: Tensor,
    window: impl Fn(usize, i64, i64, i64) -> Vec<i64>,
) -> Result<Either<Tensor, (Tensor, Tensor)>> {
    if !wanted {
        return Ok(Either::Left(maxima));
    }
    let table = |side, axis| {
        let (size, count) = (input.size(axis)?, maxima.size(axis)?);
        let covered = |at| window(side, at as i64, size as i64, count as i64);
        window_table(input, count, covered)
    };
    let (rows, columns) = (table(0, -2)?, table(1, -1)?);
    let rows = rows.get((.., Index::NewAxis, .., Index::NewAxis))?;
    let places = rows.mul(input.size(-1)? as i64)?;
    let places = places.add(columns.get((.., Index::NewAxis))?)?;
    let places = places.flatten(-2, -1)?;
    let flat = input.detach().flatten(-2, -1)?;
    let candidates = flat.get((Index::Ellipsis, &places))?;
    let best = candidates.argmax(Axes::keep(-1))?;
    let indices = places.expand(candidates.shape())?.gather(-1, &best)?;
    Ok(Either::Right((maxima, indices.squeeze(-1)?)))
}

/// A row for each of `count` windows. Shorter ones repeat their last position.
fn window_table(
    input: &Tensor,
    count: usize,
    window: impl Fn(usize) -> Vec<i64>,
) -> Result<Tensor> {
    let longest = (0..count).map(|at| window(at).len()).max().unwrap_or(0);
    let mut table = Vec::new();
    reserve(&mut table, count.saturating_mul(longest))?;
    for mut row in (0..count).map(window) {
        let problem = || Exception::runtime_error("a window that is all padding has no index");
        let last = *row.last().ok_or_else(problem)?;
        row.resize(longest, last);
        table.extend(row);
    }
    let _op = Operation::enter("tensor");
    Ok(Tensor::from_vec(table, [count, longest], input.device())?)
}
