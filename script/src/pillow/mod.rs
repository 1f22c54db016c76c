//! `PIL`. An image is a numpy array, and the host has the codecs.

use std::ops::{AddAssign, Mul};

use lockstep_core::binding::{Filter, Taps};
use lockstep_core::{DType, Device, Element, HostData, Shape, Tensor};
use lockstep_python::exceptions::OS_ERROR;
use lockstep_python::host::Service;
use lockstep_python::{Exception, NativeModule, Package, Result, function, module};

use crate::service;
use crate::torch::call::bindings;
use crate::torch::output::Later;

pub(crate) static PACKAGE: Package = &[
    &module!("PIL", "pil.py"),
    &NativeModule::new("PIL._C").functions(&[
        FUNCTIONS,
        &[function("ask", |vm, args| {
            service::ask_with_bytes(vm, Service::Picture, args, &OS_ERROR)
        })],
    ]),
    &module!("PIL._exif", "exif.py"),
    &module!("PIL._files", "files.py"),
    &module!("PIL._geometry", "geometry.py"),
    &module!("PIL._modes", "modes.py"),
    &module!("PIL.Image", "image.py"),
    &module!("PIL.ImageDraw", "../left_out.py"),
    &module!("PIL.ImageEnhance", "../left_out.py"),
    &module!("PIL.ImageFilter", "../left_out.py"),
    &module!("PIL.ImageFont", "../left_out.py"),
    &module!("PIL.ImageOps", "image_ops.py"),
];

/// The bits after the point in Pillow's weights for bytes.
const FRACTION_BITS: i32 = 22;

bindings! {
    static FUNCTIONS;
    // Resizes an axis of uint8 or float64 on the host. `resample` is Pillow's number for a filter.
    resample(pixels: Tensor, axis: usize, count: usize, start: f64, step: f64, resample: usize) => {
        use Filter::{Box, Cubic, Hamming, Lanczos, Triangle};
        let filter = [Lanczos, Triangle, Cubic, Box, Hamming][resample.clamp(1, 5) - 1];
        let taps = Taps::new(pixels.size(axis as isize)?, count, (start, step), filter)?;
        let (data, shape) = (pixels.to_data(), pixels.shape().clone());
        Later(async move { resampled(&data.await?, &shape, axis, &taps) })
    };
}

fn resampled(data: &HostData, shape: &Shape, axis: usize, taps: &Taps) -> Result<Tensor> {
    if data.dtype() == DType::U8 {
        let (weights, half) = (taps.fixed(FRACTION_BITS), 1 << (FRACTION_BITS - 1));
        let level = |sum: i32| ((sum + half) >> FRACTION_BITS).clamp(0, 255) as u8;
        return weighted(data.bytes(), shape, axis, (taps, &weights), level);
    }
    let floats = data.as_slice::<f64>();
    let elements = floats.ok_or_else(|| Exception::type_error("pixels are uint8 or float64"))?;
    weighted(elements, shape, axis, (taps, &taps.weights), |sum| sum)
}

/// The operator in `core` would store every tap of every result: gigabytes, for a photo on the CPU.
fn weighted<T: Element + Into<S>, S: Copy + Default + AddAssign + Mul<Output = S>>(
    elements: &[T],
    shape: &Shape,
    axis: usize,
    (taps, weights): (&Taps, &[S]),
    finish: impl Fn(S) -> T,
) -> Result<Tensor> {
    let inner = shape[axis + 1..].iter().product::<usize>().max(1);
    let lines = elements.chunks(shape[axis] * inner);
    let (mut results, mut sums) = (Vec::new(), vec![S::default(); inner]);
    let count = (lines.len() * inner).saturating_mul(taps.runs.len());
    (results.try_reserve_exact(count)).map_err(|_| Exception::value_error("size is too large"))?;
    for line in lines {
        for (&(first, length), weights) in taps.runs.iter().zip(weights.chunks(taps.width)) {
            sums.fill(S::default());
            for (neighbour, &weight) in line[first * inner..].chunks(inner).zip(&weights[..length])
            {
                for (sum, &element) in sums.iter_mut().zip(neighbour) {
                    *sum += element.into() * weight;
                }
            }
            results.extend(sums.iter().map(|&sum| finish(sum)));
        }
    }
    let mut sizes = shape.to_vec();
    sizes[axis] = taps.runs.len();
    Ok(Tensor::from_vec(results, &sizes[..], &Device::cpu())?)
}
