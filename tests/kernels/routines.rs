//! Sort, scan and scatter.

use lockstep::{DType, Device, Result, Tensor};

use super::{Inputs, agrees};
use crate::support::Outcome;

pub fn sort_of_any_length(device: &Device) -> Outcome {
    for shape in [
        [3, 1],
        [700, 3],
        [5, 100],
        [2, 256],
        [3, 257],
        [1, 4097],
        [2, 70_001],
    ] {
        agrees(device, shape, |x| {
            let keys = x.drawn(&shape, DType::I32, |random| (random % 900) as i32 - 450)?;
            keys.argsort(1, shape[0] == 3)
        })?;
    }
    Ok(())
}

pub fn sort_of_every_type(device: &Device) -> Outcome {
    const FLOAT_KEYS: [f64; 9] = {
        let (nan, infinity) = (f64::NAN, f64::INFINITY);
        [
            nan,
            -nan,
            infinity,
            -infinity,
            0.0,
            -0.0,
            -2.5,
            1.0,
            1.0 + f64::EPSILON,
        ]
    };
    const INTEGER_KEYS: [i64; 9] = [
        i64::MIN,
        i64::MAX,
        1 << 31,
        (1 << 31) - 1,
        1 << 32,
        -1,
        0,
        200,
        -7,
    ];
    for &dtype in DType::ALL {
        for descending in [false, true] {
            agrees(device, (dtype, descending), |x| {
                let keys = match dtype.is_float() {
                    true => x.drawn(&[301, 2], dtype, |random| FLOAT_KEYS[random as usize % 9]),
                    false => x.drawn(&[301, 2], dtype, |random| INTEGER_KEYS[random as usize % 9]),
                };
                keys?.argsort(0, descending)
            })?;
        }
    }
    Ok(())
}

pub fn scan_of_any_length(device: &Device) -> Outcome {
    for shape in [
        [3, 1],
        [700, 3],
        [37, 9],
        [5, 100],
        [2, 2048],
        [3, 2049],
        [1, 4_200_001],
    ] {
        agrees(device, shape, |x| x.floats(&shape)?.cumsum(1))?;
    }
    Ok(())
}

pub fn scan_of_every_type(device: &Device) -> Outcome {
    for &dtype in DType::ALL {
        agrees(device, ("sum", dtype), |x| {
            x.small(&[2101, 3], dtype)?.cumsum(0)
        })?;
    }
    agrees(device, "wrapping product", |x| {
        let odd = x.drawn(&[2, 2101], DType::I64, |random| random as i64 | 1)?;
        odd.cumprod(1)
    })?;
    agrees(device, "NaN spreads forwards only", |x| {
        let element = |random| if random % 1500 == 0 { f32::NAN } else { 1.0 };
        x.drawn(&[9, 2101], DType::F32, element)?.cumsum(1)
    })
}

/// Adds and replaces `[outer, count, inner]` in `[outer, size, inner]`.
fn scatters(device: &Device, dtype: DType, sizes: [usize; 4]) -> Outcome {
    let [outer, size, count, inner] = sizes;
    for adding in [true, false] {
        agrees(device, (dtype, sizes, adding), |x| {
            let base = x.small(&[outer, size, inner], dtype)?;
            let source = x.small(&[outer, count, inner], dtype)?;
            match adding {
                true => base.index_add(1, &x.skewed(count, size)?, &source),
                false => base.index_copy(1, &x.skewed(count, size)?, &source),
            }
        })?;
    }
    Ok(())
}

pub fn scatter_with_runs_of_any_length(device: &Device) -> Outcome {
    [
        [1, 1, 1, 1],
        [2, 1, 64, 3],
        [3, 50, 65, 8],
        [1, 1, 4096, 1],
        [2, 300, 9001, 5],
        [1, 5000, 20_000, 512],
        [1, 900, 17_000, 127],
        [1, 7, 600_001, 1],
    ]
    .into_iter()
    .try_for_each(|sizes| scatters(device, DType::F32, sizes))
}

pub fn scatter_of_every_type(device: &Device) -> Outcome {
    for &dtype in DType::ALL {
        scatters(device, dtype, [2, 9, 700, 3])?;
        scatters(device, dtype, [1, 40, 30, 4])?;
    }
    Ok(())
}

pub fn scatter_add_is_a_fixed_tree(device: &Device) -> Outcome {
    const COUNT: usize = 1 << 18;
    let index = Tensor::zeros([COUNT], DType::I32, device)?;
    let source = Tensor::from_vec(vec![0.1f32; COUNT], [COUNT], device)?;
    let sum = || -> Result<f32> {
        let base = Tensor::zeros([1], DType::F32, device)?;
        base.index_add(0, &index, &source)?.item_blocking()
    };
    let first = sum()?;
    assert_eq!(sum()?.to_bits(), first.to_bits());
    // A dry run's numbers are the interpreter's. Adding in order would be off by 0.25%.
    if device.stats().driver_allocations > 0 {
        assert!((first / (0.1 * COUNT as f32) - 1.0).abs() < 1e-6, "{first}");
    }
    Ok(())
}

pub fn routines_as_sizes_change(device: &Device) -> Outcome {
    let routines = |[rows, length, size, inner]: [usize; 4]| {
        agrees(device, ("sort", length), |x| {
            x.floats(&[rows, length])?.argsort(1, false)
        })?;
        agrees(device, ("scan", length), |x| {
            x.floats(&[rows, length])?.cumsum(1)
        })?;
        scatters(device, DType::F32, [rows, size, length, inner])
    };
    [[5, 4099, 33, 9], [6, 4201, 35, 10], [7, 4500, 38, 13]]
        .into_iter()
        .try_for_each(routines)?;
    let compiled = device.stats().kernels_compiled;
    [[8, 8192, 64, 16], [5, 4097, 41, 11]]
        .into_iter()
        .try_for_each(routines)?;
    assert_eq!(device.stats().kernels_compiled, compiled);
    Ok(())
}

/// Floats with many ties, both zeros, both infinities and NaN.
fn tied(x: &mut Inputs, shape: &[usize], dtype: DType) -> Result<Tensor> {
    x.drawn(shape, dtype, |random| match random % 4001 {
        0 => f32::NAN,
        1 => f32::INFINITY,
        2 => f32::NEG_INFINITY,
        3 => -0.0,
        number => (number as f32 - 2000.0) / 7.0,
    })
}

pub fn radix_sort_is_stable(device: &Device) -> Outcome {
    for case @ (dtype, shape, descending) in [
        (DType::F32, [3, 180_001], true),
        (DType::BF16, [130, 4100], false),
        (DType::F16, [1, 1 << 19], true),
        (DType::I64, [2, 270_000], false),
    ] {
        agrees(device, case, |x| {
            tied(x, &shape, dtype)?.argsort(1, descending)
        })?;
    }
    Ok(())
}

pub fn top_k_is_the_start_of_a_sort(device: &Device) -> Outcome {
    for case @ (dtype, shape, count, largest) in [
        (DType::F32, [5, 100_003], 20, true),
        (DType::F32, [40, 1024], 1, false),
        (DType::F16, [1, 50_257], 50, false),
        (DType::I32, [3, 9000], 300, true),
        (DType::U8, [2, 40], 7, true),
    ] {
        agrees(device, case, |x| {
            let keys = tied(x, &shape, dtype)?;
            match std::ptr::eq(x.device, device) {
                true => Ok(keys.topk(count, 1, largest)?.1),
                false => keys.argsort(1, largest)?.narrow(1, 0, count),
            }
        })?;
    }
    Ok(())
}

/// Of two slices with one index, the later wins.
pub fn scatter_of_a_few_slices(device: &Device) -> Outcome {
    for (rows, inner) in [(&[2_i64][..], 8), (&[3, 0, 3, 1, 0], 5)] {
        agrees(device, rows, |x| {
            let index = Tensor::from_vec(rows.to_vec(), [rows.len()], x.device)?;
            let (table, source) = (
                x.floats(&[3, 4, inner])?,
                x.floats(&[3, rows.len(), inner])?,
            );
            table
                .index_copy(1, &index, &source.mul(2)?)?
                .index_add(1, &index, &source)
        })?;
    }
    Ok(())
}
