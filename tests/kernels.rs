//! Matmul, sort, scan and scatter against the CPU interpreter, at sizes on each side of their
//! tiles. Inputs are small whole numbers, so every order of summation must give the same result.

use std::sync::mpsc;

use lockstep::{DType, Device, Result, Scalar, Tensor};
use lockstep_cuda::Cuda;

use crate::support::{Backend, Outcome, Test, absent, test};

type Scenario = fn(&Device) -> Outcome;

const FLOATS: [DType; 4] = [DType::F32, DType::F16, DType::BF16, DType::F64];

pub fn tests() -> Vec<Test> {
    macro_rules! named {
        ($($scenario:ident),+) => { [$((stringify!($scenario), $scenario as Scenario)),+] };
    }
    let products = named![
        matmul_with_every_tile,
        matmul_of_views,
        matmul_of_every_type,
        matmul_ignores_its_neighbours,
        matmul_as_sizes_change
    ];
    let others = named![
        sort_of_any_length,
        sort_of_every_type,
        scan_of_any_length,
        scan_of_every_type,
        scatter_with_runs_of_any_length,
        scatter_of_every_type,
        scatter_add_is_a_fixed_tree,
        routines_as_sizes_change
    ];
    let mut tests = Vec::new();
    let mut add = |(name, scenario): (&str, Scenario), target, run: fn(Scenario) -> Outcome| {
        tests.push(test(&format!("kernels::{name}::{target}"), move || {
            run(scenario)
        }));
    };
    for scenario in products.into_iter().chain(others) {
        add(scenario, "webgpu", |run| run(&Backend::WebGpu.open()?));
        add(scenario, "cuda", |run| run(&Backend::Cuda.open()?));
        add(scenario, "nvrtc", compiles_for_cuda);
    }
    for scenario in products {
        add(scenario, "cuda_without_library", |run| {
            Backend::Cuda.require()?;
            run(&with_junk(Device::new(Cuda::open(0)?.without_library())))
        });
    }
    // Only the choice of tile depends on the limits.
    add(products[0], "webgpu_default_limits", |run| {
        Backend::WebGpu.require()?;
        let options = lockstep_webgpu::Options::default().allow_software(true);
        let opening = lockstep_webgpu::open(options.default_limits(true));
        run(&with_junk(pollster::block_on(opening)?))
    });
    tests
}

fn with_junk(device: Device) -> Device {
    device.fill_with_junk(true);
    device
}

fn compiles_for_cuda(scenario: Scenario) -> Outcome {
    lockstep_cuda::compile("").map_err(|problem| absent("nvrtc", &problem.to_string()))?;
    let (sender, sources) = mpsc::channel();
    scenario(&Device::dry_run(
        lockstep_cuda::capabilities(),
        move |kernel| {
            sender
                .send(lockstep_cuda::print(kernel))
                .expect("the test is listening");
        },
    ))?;
    let sources: Vec<_> = sources.try_iter().collect();
    assert!(!sources.is_empty());
    for source in sources {
        lockstep_cuda::compile(&source).map_err(|error| format!("{error}\n{source}"))?;
    }
    Ok(())
}

/// Makes the same inputs on any device.
struct Inputs<'a> {
    device: &'a Device,
    state: u64,
}

impl Inputs<'_> {
    /// A tensor whose elements `element` makes from random numbers.
    fn drawn<T: lockstep::Element>(
        &mut self,
        shape: &[usize],
        dtype: DType,
        element: impl Fn(u64) -> T,
    ) -> Result<Tensor> {
        let elements = (0..shape.iter().product()).map(|_| {
            self.state = self.state.wrapping_mul(6_364_136_223_846_793_005) + 1;
            element(self.state >> 33)
        });
        let on_host = Tensor::from_vec(elements.collect(), shape, &Device::cpu())?;
        Tensor::from_data(
            on_host.to_dtype(dtype)?.to_data_blocking()?,
            shape,
            self.device,
        )
    }

    /// Whole numbers from -3 to 3.
    fn small(&mut self, shape: &[usize], dtype: DType) -> Result<Tensor> {
        self.drawn(shape, dtype, |random| (random % 7) as i32 - 3)
    }

    fn floats(&mut self, shape: &[usize]) -> Result<Tensor> {
        self.small(shape, DType::F32)
    }

    /// Indices below `size`, of which half are 0, a sixth 1, and so on.
    fn skewed(&mut self, count: usize, size: usize) -> Result<Tensor> {
        let index = |random: u64| ((1 << 20) / (random % (1 << 20) + 1) - 1) as usize % size;
        self.drawn(&[count], DType::I64, |random| index(random) as i64)
    }
}

/// Checks that `program` gives exactly what it gives on the CPU.
fn agrees(
    device: &Device,
    case: impl std::fmt::Debug,
    program: impl Fn(&mut Inputs<'_>) -> Result<Tensor>,
) -> Outcome {
    let run = |device: &Device| program(&mut Inputs { device, state: 1 })?.to_data_blocking();
    let want = run(&Device::cpu())?;
    let got = run(device).map_err(|error| format!("{case:?}: {error}"))?;
    assert_eq!((want.dtype(), want.len()), (got.dtype(), got.len()));
    let is_nan = |number: Scalar| number.to_f64().is_nan();
    for (position, (want, got)) in want.scalars().zip(got.scalars()).enumerate() {
        let same = want == got || (is_nan(want) && is_nan(got));
        assert!(
            same,
            "{case:?}, element {position}: want {want:?}, got {got:?}"
        );
    }
    Ok(())
}

fn matmul_with_every_tile(device: &Device) -> Outcome {
    for sizes @ [batch, m, n, k] in [
        [1, 1, 1, 1],
        [1, 1, 70, 300],
        [2, 17, 5, 7],
        [1, 16, 32, 128],
        [1, 3, 2, 5001],
        [31, 33, 35, 37],
        [120, 32, 32, 3],
        [30, 65, 68, 50],
        [30, 129, 131, 19],
        [30, 256, 256, 48],
    ] {
        agrees(device, sizes, |x| {
            x.floats(&[batch, m, k])?.matmul(&x.floats(&[batch, k, n])?)
        })?;
    }
    Ok(())
}

fn matmul_of_views(device: &Device) -> Outcome {
    for [batch, m, n, k] in [[2, 20, 12, 36], [30, 132, 136, 20]] {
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

fn matmul_of_every_type(device: &Device) -> Outcome {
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
fn matmul_ignores_its_neighbours(device: &Device) -> Outcome {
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

fn matmul_as_sizes_change(device: &Device) -> Outcome {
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

fn sort_of_any_length(device: &Device) -> Outcome {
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

fn sort_of_every_type(device: &Device) -> Outcome {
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

fn scan_of_any_length(device: &Device) -> Outcome {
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

fn scan_of_every_type(device: &Device) -> Outcome {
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

fn scatter_with_runs_of_any_length(device: &Device) -> Outcome {
    [
        [1, 1, 1, 1],
        [2, 1, 64, 3],
        [3, 50, 65, 8],
        [1, 1, 4096, 1],
        [2, 300, 9001, 5],
        [1, 5000, 20_000, 512],
        [1, 7, 600_001, 1],
    ]
    .into_iter()
    .try_for_each(|sizes| scatters(device, DType::F32, sizes))
}

fn scatter_of_every_type(device: &Device) -> Outcome {
    for &dtype in DType::ALL {
        scatters(device, dtype, [2, 9, 700, 3])?;
        scatters(device, dtype, [1, 40, 30, 4])?;
    }
    Ok(())
}

fn scatter_add_is_a_fixed_tree(device: &Device) -> Outcome {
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

fn routines_as_sizes_change(device: &Device) -> Outcome {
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
