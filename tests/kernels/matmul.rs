//! Matrix products and convolutions.

use lockstep::{Conv, DType, Device, Tensor};

use super::{agrees, with_gradients};
use crate::support::Outcome;

const FLOATS: [DType; 4] = [DType::F32, DType::F16, DType::BF16, DType::F64];

pub fn matmul_with_every_tile(device: &Device) -> Outcome {
    for sizes @ [batch, m, n, k] in [
        [1, 1, 1, 1],
        [1, 1, 70, 300],
        [2, 17, 5, 7],
        [1, 16, 32, 128],
        [1, 3, 2, 5001],
        [1, 70, 72, 9000],
        [31, 33, 35, 37],
        [120, 32, 32, 3],
        [262, 13, 127, 17],
        [262, 127, 14, 17],
        [262, 30, 127, 17],
        [262, 127, 30, 17],
        [132, 60, 63, 20],
        [262, 61, 124, 33],
        [262, 125, 60, 33],
        [130, 126, 127, 35],
        [33, 256, 256, 48],
    ] {
        agrees(device, sizes, |x| {
            x.floats(&[batch, m, k])?.matmul(&x.floats(&[batch, k, n])?)
        })?;
    }
    Ok(())
}

pub fn matmul_of_views(device: &Device) -> Outcome {
    for [batch, m, n, k] in [[2, 20, 12, 36], [33, 252, 248, 20]] {
        agrees(device, ("transposed", m), |x| {
            let left = x.floats(&[batch, k, m])?.transpose(1, 2)?;
            left.matmul(&x.floats(&[batch, n, k])?.transpose(1, 2)?)
        })?;
    }
    for offset in [4, 1, 2] {
        agrees(device, ("offset", offset), |x| {
            let left = x.floats(&[9, 32])?.narrow(1, offset, 21)?;
            left.matmul(&x.floats(&[21, 16])?.narrow(1, offset, 11)?)
        })?;
    }
    agrees(device, "no contiguous axis", |x| {
        let left = x.floats(&[9, 8, 3])?.select(2, 1)?;
        left.matmul(&x.floats(&[8, 12, 4])?.select(2, 3)?)
    })?;
    agrees(device, "broadcast batches", |x| {
        x.floats(&[3, 1, 5, 8])?.matmul(&x.floats(&[4, 8, 6])?)
    })?;
    agrees(device, "broadcast rows", |x| {
        let left = x.floats(&[1, 8])?.expand([5, 8])?;
        left.matmul(&x.floats(&[8, 1])?.expand([8, 4])?)
    })?;
    agrees(device, "one buffer twice, and an epilogue", |x| {
        let rows = x.floats(&[20, 12])?;
        rows.linear(&rows, Some(&x.floats(&[20])?))?.clamp_min(0)
    })
}

pub fn matmul_of_every_type(device: &Device) -> Outcome {
    for dtype in FLOATS {
        // A long sum of positive terms would stall in a half-precision accumulator.
        for sizes @ [batch, m, n, k] in [[1, 7, 9, 3001], [30, 68, 72, 20]] {
            agrees(device, (dtype, sizes), |x| {
                let mut positive = |shape| x.drawn(shape, dtype, |random| random as i32 % 4);
                let shapes = [[batch, m, k], [batch, k, n]];
                positive(&shapes[0])?.matmul(&positive(&shapes[1])?)
            })?;
        }
    }
    Ok(())
}

/// Loads run past the edges of a view, where zero times what they find need not be zero.
pub fn matmul_ignores_its_neighbours(device: &Device) -> Outcome {
    agrees(device, "NaN all round", |x| {
        let mut framed = |rows: usize, columns: usize| {
            let frame = Tensor::full([16, 16], f64::NAN, DType::F32, x.device)?;
            let window = frame.narrow(0, 4, rows)?.narrow(1, 4, columns)?;
            window.copy_(&x.floats(&[rows, columns])?)?;
            x.device.submit_blocking().map(|()| window)
        };
        framed(5, 7)?.matmul(&framed(7, 3)?)
    })
}

pub fn matmul_as_sizes_change(device: &Device) -> Outcome {
    let product = |[batch, m, n, k]: [usize; 4]| {
        agrees(device, [batch, m, n, k], |x| {
            x.floats(&[batch, m, k])?.matmul(&x.floats(&[batch, k, n])?)
        })
    };
    [[5, 33, 36, 65], [6, 35, 40, 67], [7, 39, 52, 71]]
        .into_iter()
        .try_for_each(product)?;
    let compiled = device.stats().kernels_compiled;
    [[8, 64, 64, 128], [5, 47, 44, 99]]
        .into_iter()
        .try_for_each(product)?;
    assert_eq!(device.stats().kernels_compiled, compiled);
    Ok(())
}

/// A batch that shares its left factor is multiplied as one wide matrix, in parts if `k` is long.
pub fn matmul_with_a_shared_factor(device: &Device) -> Outcome {
    for sizes @ [m, n, k] in [[9, 12, 8], [5, 7, 3000]] {
        agrees(device, sizes, |x| {
            let product = x.floats(&[2, m, k])?.matmul(&x.floats(&[3, 2, k, n])?)?;
            product.add(x.floats(&[3, 1, m, 1])?)
        })?;
    }
    Ok(())
}

/// The library adds the bias itself, and large factors are padded to align their rows.
pub fn half_linear_of_odd_sizes(device: &Device) -> Outcome {
    for sizes @ [m, n, k] in [[33, 35, 7], [64, 32, 16], [513, 514, 515]] {
        agrees(device, sizes, |x| {
            // The sums stay whole numbers that float16 can hold.
            let mut halves = |shape: &[usize]| x.small(shape, DType::F16);
            halves(&[m, k])?.linear(&halves(&[n, k])?, Some(&halves(&[n])?))
        })?;
    }
    Ok(())
}

pub fn convolution_with_gradients(device: &Device) -> Outcome {
    let plain = Conv::default;
    for (image, weight, options) in [
        ([9, 12, 16, 12], [40, 12, 3, 3], plain().padding([1, 1])),
        (
            [2, 6, 13, 10],
            [10, 3, 4, 3],
            plain().stride([2, 3]).groups(2),
        ),
        (
            [3, 4, 9, 16],
            [5, 4, 2, 4],
            plain().stride([2, 4]).dilation([3, 1]),
        ),
    ] {
        agrees(device, (image, weight), |x| {
            let (image, weight) = (
                x.floats(&image)?.with_grad()?,
                x.floats(&weight)?.with_grad()?,
            );
            with_gradients(
                x,
                &image.conv2d(&weight, None, &options)?,
                &[&image, &weight],
            )
        })?;
    }
    Ok(())
}

pub fn convolution_as_sizes_change(device: &Device) -> Outcome {
    let mut compiled = Vec::new();
    for batch in [9, 10, 13] {
        agrees(device, batch, |x| {
            let (image, weight) = (x.floats(&[batch, 3, 6, 6])?, x.floats(&[4, 3, 3, 3])?);
            let weight = weight.with_grad()?;
            with_gradients(
                x,
                &image.conv2d(&weight, None, &Conv::default())?,
                &[&weight],
            )
        })?;
        compiled.push(device.stats().kernels_compiled);
    }
    assert_eq!(compiled[1], compiled[2]);
    Ok(())
}

pub fn depthwise_convolution_with_gradients(device: &Device) -> Outcome {
    for (multiplier, stride) in [(1, 1), (2, 2)] {
        agrees(device, (multiplier, stride), |x| {
            let image = x.floats(&[2, 8, 9, 12])?.with_grad()?;
            let weight = x.floats(&[8 * multiplier, 1, 3, 3])?.with_grad()?;
            let options = Conv::default()
                .padding([1, 1])
                .stride([stride; 2])
                .groups(8);
            with_gradients(
                x,
                &image.conv2d(&weight, None, &options)?,
                &[&image, &weight],
            )
        })?;
    }
    Ok(())
}
