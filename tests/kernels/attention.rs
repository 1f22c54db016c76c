//! Attention and its gradients.

use lockstep::{Attention, DType, Device, Generator, Result, Tensor, scaled_dot_product_attention};

use super::{Inputs, agrees_within, with_gradients};
use crate::support::Outcome;

/// Of the largest result. Weights are not whole numbers, so the order of a sum shows.
const ROUNDING: f64 = 2e-6;

/// Queries, keys, and the sizes of a key and of a value.
type Sizes = [usize; 4];

fn attend(x: &mut Inputs, sizes: Sizes, options: &Attention) -> Result<Tensor> {
    let [queries, keys, depth, width] = sizes;
    let mut leaf = |rows, columns| x.floats(&[2, rows, columns])?.with_grad();
    let (query, key, value) = (
        leaf(queries, depth)?,
        leaf(keys, depth)?,
        leaf(keys, width)?,
    );
    let options = options.clone().scale(1.0 / depth as f64);
    let result = scaled_dot_product_attention(&query, &key, &value, &options, None)?;
    with_gradients(x, &result, &[&query, &key, &value])
}

pub fn attention_with_every_tile(device: &Device) -> Outcome {
    for (sizes, causal) in [
        ([192, 192, 32, 64], true),
        ([133, 70, 19, 130], true),
        ([17, 202, 36, 1], false),
    ] {
        let options = Attention::default().causal(causal);
        agrees_within(ROUNDING, device, sizes, |x| attend(x, sizes, &options))?;
    }
    Ok(())
}

/// Whole tiles and whole rows are hidden, by -∞ or by the least finite number.
pub fn attention_with_a_mask(device: &Device) -> Outcome {
    for hidden in [f32::NEG_INFINITY, f32::MIN] {
        agrees_within(ROUNDING, device, hidden, |x| {
            let mask = x.drawn(&[20, 150], DType::F32, |random| match random % 3 {
                0 => hidden,
                number => number as f32,
            })?;
            mask.narrow(1, 0, 70)?.fill_(hidden)?;
            mask.select(0, 5)?.fill_(hidden)?;
            attend(x, [20, 150, 8, 12], &Attention::default().mask(mask))
        })?;
    }
    Ok(())
}

/// More keys than a thread of lavapipe can loop over. All weigh the same, and each value counts.
pub fn attention_over_a_million_keys(device: &Device) -> Outcome {
    const KEYS: usize = 1_200_000;
    let zeros = |rows| Tensor::zeros([rows, 1], DType::F32, device);
    let values = (0..KEYS).map(|key| f32::from(key >= KEYS / 2));
    let values = Tensor::from_vec(values.collect(), [KEYS, 1], device)?;
    let options = Attention::default();
    let mean = scaled_dot_product_attention(&zeros(16)?, &zeros(KEYS)?, &values, &options, None)?;
    for mean in mean.to_vec_blocking::<f32>()? {
        assert!((mean - 0.5).abs() < 1e-6, "{mean}");
    }
    Ok(())
}

pub fn attention_as_sizes_change(device: &Device) -> Outcome {
    let mut compiled = Vec::new();
    for length in [66, 67, 127] {
        let (sizes, options) = ([length, length, 8, 8], Attention::default().causal(true));
        agrees_within(ROUNDING, device, length, |x| attend(x, sizes, &options))?;
        compiled.push(device.stats().kernels_compiled);
    }
    assert_eq!(compiled[1], compiled[2]);
    Ok(())
}

/// Decoding: heads that share their keys, a mask, and a cache that is long enough to be split.
pub fn attention_for_a_few_queries(device: &Device) -> Outcome {
    for sizes @ [queries, keys, depth, width] in
        [[1, 70, 64, 64], [3, 2100, 20, 7], [8, 33, 200, 132]]
    {
        agrees_within(ROUNDING, device, sizes, |x| {
            let visible = x.drawn(&[queries, keys], DType::Bool, |random| (random % 3) as u8)?;
            let options = Attention::default()
                .grouped_heads(true)
                .scale(1.0 / depth as f64);
            let options = if queries == 8 {
                options.causal(true)
            } else {
                options.mask(visible)
            };
            let (key, value) = (x.floats(&[2, keys, depth])?, x.floats(&[2, keys, width])?);
            scaled_dot_product_attention(
                &x.floats(&[4, queries, depth])?,
                &key,
                &value,
                &options,
                None,
            )
        })?;
    }
    Ok(())
}

/// The mask is the one that dropout itself draws for the probabilities.
pub fn attention_with_dropout(device: &Device) -> Outcome {
    let with_dropout = |x: &mut Inputs, is_fused: bool| {
        let mut leaf = |rows| x.floats(&[2, rows, 8])?.with_grad();
        let (query, key, value, mut generator) =
            (leaf(40)?, leaf(70)?, leaf(70)?, Generator::new(5));
        let result = if is_fused {
            let options = Attention::default().scale(0.125);
            scaled_dot_product_attention(
                &query,
                &key,
                &value,
                &options,
                Some((0.3, &mut generator)),
            )?
        } else {
            let weights = query
                .matmul(&key.transpose(1, 2)?)?
                .mul(0.125)?
                .softmax(2)?;
            weights.dropout(0.3, &mut generator)?.matmul(&value)?
        };
        with_gradients(x, &result, &[&query, &key, &value])
    };
    agrees_within(ROUNDING, device, "dropout", |x| {
        with_dropout(x, std::ptr::eq(x.device, device))
    })
}
