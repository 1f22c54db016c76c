//! Convolution, as a product with the patches of a few images at a time.

use lockstep_compiler::graph::{Binary, Convolution, ConvolutionPass, Dims, Geometry, Primitive};

use super::{Array, Term, elementwise, indexing, matmul};
use crate::{Result, Scalar, Shape};

/// The axes that all three tensors have before their spatial ones.
const LEADING: usize = 3;
/// Images are taken together until their patches have about this many elements.
const PATCH_ELEMENTS: usize = 1 << 22;

/// See [`Convolution`]. The result is in the type that it is summed in.
pub(super) fn convolution(
    convolution: &Convolution,
    input: Array,
    other: Array,
    shape: &Shape,
) -> Result<Array> {
    let (input, other) = (input.widened()?, other.widened()?.contiguous()?);
    let (weight, output) = match convolution.pass {
        ConvolutionPass::Forward => (&other.shape, shape),
        ConvolutionPass::WeightGradient => (shape, &other.shape),
    };
    let (batch, [groups, outputs]) = (output[0], [weight[0], weight[1]]);
    let (taps, pixels): (usize, usize) = (
        weight[2..].iter().product(),
        output[LEADING..].iter().product(),
    );
    let together = (PATCH_ELEMENTS / (groups * taps) / pixels).max(1);
    let mut result = Array::splat(Scalar::Int(0), input.dtype, shape)?;
    for first in (0..batch).step_by(together) {
        let (images, count) = (
            first..batch.min(first + together),
            together.min(batch - first),
        );
        let windows = windows(
            convolution,
            input.clone().narrowed(0, images.clone()),
            weight,
            output,
        )?;
        let (spatial, per_pixel) = (LEADING..shape.len(), shape.len()..windows.shape.len());
        result = if convolution.pass == ConvolutionPass::Forward {
            let patches = regroup(
                windows,
                (0..LEADING).chain(per_pixel).chain(spatial),
                [count, groups, taps, pixels].into(),
            )?;
            let filters = other.clone().reshaped(&[1, groups, outputs, taps].into());
            let part = product(
                filters.broadcast(&[count, groups, outputs, taps].into()),
                patches,
            )?;
            let place = Geometry::row_major(&part.shape.with(0, batch)).slice(0, first, count, 1);
            indexing::write(result, &place.layout(), part)?
        } else {
            let order = [1, 0]
                .into_iter()
                .chain(spatial)
                .chain([2])
                .chain(per_pixel);
            let patches = regroup(windows, order, [groups, count * pixels, taps].into())?;
            let order = [1, 2, 0].into_iter().chain(LEADING..shape.len());
            let gradient = regroup(
                other.clone().narrowed(0, images),
                order,
                [groups, outputs, count * pixels].into(),
            )?;
            let part = product(gradient.into_array()?, patches)?;
            elementwise::binary(Binary::Add, result, part.reshaped(shape))?
        };
    }
    Ok(result)
}

/// The view `[images, groups, channels, ..pixels, ..taps]` of `images` with their padding.
fn windows(
    convolution: &Convolution,
    mut images: Array,
    weight: &Shape,
    output: &Shape,
) -> Result<Array> {
    let axes = || (LEADING..).zip(&convolution.axes);
    let mut padded = images.shape.clone();
    for (axis, spatial) in axes() {
        let reach = (output[axis] - 1) * spatial.stride + (weight[axis] - 1) * spatial.dilation + 1;
        padded.0[axis] = reach.max(spatial.padding + padded[axis]);
    }
    let mut view = Geometry::row_major(&padded);
    if padded != images.shape {
        let inside = axes().fold(view.clone(), |all, (axis, it)| {
            all.slice(axis, it.padding, images.shape[axis], 1)
        });
        images = indexing::write(
            Array::splat(Scalar::Int(0), images.dtype, &padded)?,
            &inside.layout(),
            images,
        )?;
    }
    for (axis, spatial) in axes() {
        view = view
            .windows(axis, weight[axis], spatial.stride, spatial.dilation)
            .slice(axis, 0, output[axis], 1);
    }
    images.view(&view.layout(), &view.shape)
}

/// `array` with its axes in this `order`, at another `shape`. If that is large it is deferred.
fn regroup(mut array: Array, order: impl Iterator<Item = usize>, shape: Shape) -> Result<Term> {
    let permuted = Geometry::of(&array.layout, &array.shape).permute(&Dims::from_iter(order));
    (array.layout, array.shape) = (permuted.layout(), permuted.shape);
    let (reshape, dtype) = (
        Primitive::View(Geometry::row_major(&shape).layout()),
        array.dtype,
    );
    Ok(Term::apply(&reshape, vec![Term::Held(array)], dtype, &shape)?.0)
}

fn product(a: Array, b: Term) -> Result<Array> {
    let last = a.shape.len() - 1;
    let shape = a.shape.with(last, b.shape()[last]);
    match b {
        Term::Held(b) => matmul::matmul(a, b, &shape),
        deferred => matmul::matmul_by_slabs(a, &deferred, &shape),
    }
}
