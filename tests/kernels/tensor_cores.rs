//! Products, convolutions and attention in the types that tensor cores multiply.

use lockstep::{
    Attention, Conv, DType, Device, Generator, Pool, Result, Tensor, Tf32,
    scaled_dot_product_attention,
};

use super::{Inputs, agrees, agrees_within, with_gradients};
use crate::support::Outcome;

/// As [`with_gradients`], for a result of any float type.
fn with_wide_gradients(x: &mut Inputs, result: &Tensor, leaves: &[&Tensor]) -> Result<Tensor> {
    with_gradients(x, &result.to_dtype(DType::F32)?, leaves)
}

/// Either axis of either operand is the contiguous one, in whole chunks or not.
pub fn products_of_every_layout(device: &Device) -> Outcome {
    for case @ (dtype, [m, n, k], transposed) in [
        (DType::F16, [136, 264, 200], [false, true]),
        (DType::BF16, [128, 72, 104], [true, false]),
        (DType::F16, [61, 35, 77], [false, false]),
        (DType::F32, [132, 68, 100], [true, true]),
        (DType::F32, [70, 131, 45], [false, false]),
    ] {
        agrees(device, case, |x| {
            let mut operand = |shape: [usize; 2], transposed| match transposed {
                true => x.small(&[2, shape[1], shape[0]], dtype)?.transpose(1, 2),
                false => x.small(&[2, shape[0], shape[1]], dtype),
            };
            operand([m, k], transposed[0])?
                .matmul(&operand([k, n], transposed[1])?)?
                .relu()
        })?;
    }
    Ok(())
}

/// Each product has one term, or two of one size, so it shows any bit that a split has lost.
pub fn float32_keeps_its_range_and_infinities(device: &Device) -> Outcome {
    const SIZE: usize = 128;
    let spread = |random: u64| {
        (1.0 + (random % 8_388_607) as f32 / 8_388_608.0) * 10_f32.powi((random % 61) as i32 - 30)
    };
    agrees(device, "rows from 1e-30 to 1e30", |x| {
        x.drawn(&[SIZE, SIZE], DType::F32, spread)?
            .matmul(&Tensor::eye(SIZE, SIZE, DType::F32, x.device)?)
    })?;
    agrees(device, "infinities and NaN", |x| {
        let special = |random: u64| match random % 1500 {
            0 => f32::NAN,
            1..4 => f32::INFINITY,
            4..7 => f32::NEG_INFINITY,
            number => (number % 7) as f32 - 3.0,
        };
        let left = x.drawn(&[SIZE, SIZE], DType::F32, special)?;
        left.matmul(&x.drawn(&[SIZE, SIZE], DType::F32, special)?)
    })
}

/// TF32 keeps 11 bits of each operand. Where it is allowed, no more than that may be lost.
pub fn reduced_precision_is_as_good_as_tf32(device: &Device) -> Outcome {
    let fraction = |random: u64| 1.0 + (random % 8_388_607) as f32 / 8_388_608.0;
    Tf32 {
        matmul: true,
        convolution: true,
    }
    .set();
    let outcome = agrees_within(2.0 / 1024.0, device, "both kinds", |x| {
        let (image, weight) = (
            x.drawn(&[2, 8, 9, 12], DType::F32, fraction)?,
            x.drawn(&[72, 8, 3, 3], DType::F32, fraction)?,
        );
        let features = image.conv2d(&weight, None, &Conv::default().padding([1, 1]))?;
        features
            .flatten(2, 3)?
            .matmul(&x.drawn(&[108, 64], DType::F32, fraction)?)
    });
    Tf32::default().set();
    outcome
}

pub fn convolutions_of_half_types(device: &Device) -> Outcome {
    let plain = Conv::default;
    for (dtype, image, weight, options) in [
        (
            DType::F16,
            [3, 16, 9, 10],
            [24, 16, 3, 3],
            plain().padding([1, 1]),
        ),
        (
            DType::BF16,
            [2, 16, 11, 8],
            [16, 8, 3, 2],
            plain().stride([2, 2]).padding([1, 0]).groups(2),
        ),
        (
            DType::F16,
            [2, 3, 14, 14],
            [16, 3, 5, 5],
            plain().stride([2, 2]).padding([2, 2]),
        ),
        (
            DType::F32,
            [2, 16, 8, 12],
            [40, 16, 3, 3],
            plain().padding([2, 1]).dilation([2, 1]),
        ),
    ] {
        agrees(device, (dtype, image, weight), |x| {
            let (image, weight) = (
                x.small(&image, dtype)?.with_grad()?,
                x.small(&weight, dtype)?.with_grad()?,
            );
            with_wide_gradients(
                x,
                &image.conv2d(&weight, None, &options)?,
                &[&image, &weight],
            )
        })?;
    }
    Ok(())
}

/// Pooling, concatenation, a depthwise layer and sums follow the first layer's layout, both ways.
pub fn a_network_keeps_channels_last(device: &Device) -> Outcome {
    agrees(device, "network", |x| {
        // Sparse signs keep every sum a whole number that float16 holds.
        let mut leaf = |shape: &[usize]| {
            x.drawn(shape, DType::F16, |random| {
                [1, -1, 0, 0, 0, 0, 0, 0][random as usize % 8]
            })?
            .with_grad()
        };
        let (image, first, depthwise) = (
            leaf(&[2, 8, 9, 10])?,
            leaf(&[16, 8, 3, 3])?,
            leaf(&[16, 1, 3, 3])?,
        );
        let (last, bias, padded) = (
            leaf(&[8, 32, 1, 1])?,
            leaf(&[16])?,
            Conv::default().padding([1, 1]),
        );
        let features = image.conv2d(&first, Some(&bias), &padded)?.relu()?;
        let pooled =
            features.max_pool2d([3, 3], &Pool::default().stride([2, 2]).padding([1, 1]))?;
        let filtered = pooled.conv2d(&depthwise, None, &padded.groups(16))?;
        let result = Tensor::cat(&[pooled, filtered], 1)?.conv2d(
            &last,
            None,
            &Conv::default().stride([2, 2]),
        )?;
        with_wide_gradients(
            x,
            &result.sum(3)?,
            &[&image, &first, &depthwise, &last, &bias],
        )
    })
}

/// Of the largest result: a few of a half type's ulps, or the rounding of a sum in float32.
fn rounding(dtype: DType) -> f64 {
    match dtype {
        DType::F16 => 2e-3,
        DType::BF16 => 1.6e-2,
        _ => 2e-6,
    }
}

/// Leaves of `[batch, tokens, heads, features]`, which a model would transpose.
fn attend(
    x: &mut Inputs,
    dtype: DType,
    [heads, queries, keys, depth, width]: [usize; 5],
    options: Attention,
    dropout: f64,
) -> Result<Tensor> {
    let mut leaf =
        |tokens, heads, features| x.small(&[1, tokens, heads, features], dtype)?.with_grad();
    let leaves = [
        leaf(queries, heads, depth)?,
        leaf(keys, 2, depth)?,
        leaf(keys, 2, width)?,
    ];
    let [query, key, value] = leaves.each_ref().map(|it| it.transpose(1, 2));
    let (options, mut generator) = (options.scale(1.0 / depth as f64), Generator::new(3));
    let result = scaled_dot_product_attention(
        &query?,
        &key?,
        &value?,
        &options,
        Some((dropout, &mut generator)),
    )?;
    with_wide_gradients(x, &result.transpose(1, 2)?, &leaves.each_ref())
}

pub fn attention_of_every_type(device: &Device) -> Outcome {
    for case @ (dtype, sizes, causal) in [
        (DType::F16, [2, 150, 150, 32, 32], true),
        (DType::BF16, [2, 70, 97, 40, 24], false),
        (DType::F32, [2, 140, 50, 16, 13], true),
    ] {
        agrees_within(rounding(dtype), device, case, |x| {
            attend(x, dtype, sizes, Attention::default().causal(causal), 0.0)
        })?;
    }
    Ok(())
}

pub fn attention_with_masks_groups_and_dropout(device: &Device) -> Outcome {
    agrees_within(rounding(DType::F16), device, "all at once", |x| {
        let visible = x.drawn(&[40, 50], DType::Bool, |random| (random % 3) as u8)?;
        visible.select(0, 5)?.fill_(false)?;
        attend(
            x,
            DType::F16,
            [4, 40, 50, 16, 16],
            Attention::default().mask(visible).grouped_heads(true),
            0.25,
        )
    })
}
