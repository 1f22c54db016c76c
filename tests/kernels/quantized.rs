//! Quantised weights, which kernels expand as they read them.

use lockstep::{DType, Device, Quantization, Result, Tensor};

use super::{Inputs, agrees, agrees_within, with_gradients};
use crate::support::{Outcome, samples};

const FORMATS: [Quantization; 10] = [
    Quantization::Q4_0,
    Quantization::Q4_1,
    Quantization::Q5_0,
    Quantization::Q5_1,
    Quantization::Q8_0,
    Quantization::Q4_K,
    Quantization::Q5_K,
    Quantization::Q6_K,
    Quantization::Affine { bits: 4, block: 16 },
    Quantization::Affine { bits: 8, block: 4 },
];

/// Random blocks, but for the exponents of their scales, which keep the weights near 1.
pub fn random_weight(format: Quantization, shape: [usize; 2], device: &Device) -> Result<Tensor> {
    let mut random = samples::random(7, usize::MAX).map(|number| number as u8);
    Tensor::quantized(format, shape, device, &mut |bytes| {
        for block in bytes.chunks_mut(format.block_bytes()) {
            block.fill_with(|| random.next().unwrap_or_default());
            match format {
                Quantization::Q6_K => block[209] &= 0x8f,
                Quantization::Affine { .. } => (block[3], block[5]) = (0x3c, 0),
                _ => (block[1], block[3]) = (block[1] & 0x9f, block[3] & 0x9f),
            }
        }
        Ok(())
    })
}

pub fn quantized_elements_are_exact(device: &Device) -> Outcome {
    for format in FORMATS {
        agrees(device, format, |x| {
            let weight = random_weight(format, [5, 256], x.device)?;
            let rows = weight.index_select(0, &x.skewed(3, 5)?)?;
            let column_major = weight.t()?.reshape([5, 256])?;
            let half = weight.to_dtype(DType::BF16)?.to_dtype(DType::F32)?;
            Tensor::cat(&[rows, column_major, half], 0)
        })?;
    }
    Ok(())
}

fn linear(
    x: &mut Inputs,
    format: Quantization,
    [m, n, k]: [usize; 3],
    dtype: DType,
) -> Result<Tensor> {
    let weight = random_weight(format, [n, k], x.device)?.to_dtype(dtype)?;
    let input = x.small(&[m, k], dtype)?.with_grad()?;
    let output = input.linear(&weight, None)?;
    match dtype {
        DType::F32 => with_gradients(x, &output, &[&input]),
        _ => Ok(output),
    }
}

pub fn quantized_products_of_one_row_or_many(device: &Device) -> Outcome {
    for (format, m) in FORMATS
        .into_iter()
        .flat_map(|format| [(format, 1), (format, 19)])
    {
        agrees_within(1e-5, device, (format, m), |x| {
            linear(x, format, [m, 37, 512], DType::F32)
        })?;
    }
    Ok(())
}

pub fn quantized_products_on_tensor_cores(device: &Device) -> Outcome {
    for (format, dtype, fraction) in [
        (Quantization::Q4_0, DType::F32, 1e-5),
        (Quantization::Q6_K, DType::F16, 1e-3),
    ] {
        agrees_within(fraction, device, format, |x| {
            linear(x, format, [70, 72, 256], dtype)
        })?;
    }
    Ok(())
}
