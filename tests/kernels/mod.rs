//! The hand-built kernels against the CPU interpreter, at sizes on each side of their tiles.
//! Inputs are small whole numbers, so every order of summation must give the same result.

mod attention;
mod matmul;
mod quantized;
mod routines;
mod tensor_cores;

use std::fmt::Debug;
use std::sync::mpsc;

use lockstep::{DType, Device, Result, Tensor, grad};
use lockstep_core::backend::{Capabilities, TensorCores};
use lockstep_core::ir::{Kernel, MmaKind};
use lockstep_cuda::{Cuda, TYPICAL_ARCHITECTURE};

pub use quantized::random_weight;

use crate::support::{Backend, Outcome, Spy, Test, nvrtc, test};

type Scenario = fn(&Device) -> Outcome;

pub fn tests() -> Vec<Test> {
    macro_rules! named {
        ($module:ident: $($scenario:ident),+) => {
            [$((stringify!($scenario), $module::$scenario as Scenario)),+]
        };
    }
    let matmul = named![
        matmul: matmul_with_every_tile,
        matmul_of_views,
        matmul_of_every_type,
        matmul_ignores_its_neighbours,
        matmul_as_sizes_change,
        matmul_with_a_shared_factor,
        half_linear_of_odd_sizes,
        convolution_with_gradients,
        convolution_as_sizes_change,
        depthwise_convolution_with_gradients
    ];
    let attention = named![
        attention: attention_with_every_tile,
        attention_with_a_mask,
        attention_as_sizes_change,
        attention_for_a_few_queries,
        attention_with_dropout,
        attention_over_a_million_keys
    ];
    let others = named![
        routines: sort_of_any_length,
        sort_of_every_type,
        radix_sort_is_stable,
        top_k_is_the_start_of_a_sort,
        scatter_of_a_few_slices,
        scan_of_any_length,
        scan_of_every_type,
        scatter_with_runs_of_any_length,
        scatter_of_every_type,
        scatter_add_is_a_fixed_tree,
        routines_as_sizes_change
    ];
    let quantized = named![
        quantized: quantized_elements_are_exact,
        quantized_products_of_one_row_or_many
    ];
    let mut tests = Vec::new();
    let mut add = |(name, scenario): (&str, Scenario), target, run: fn(Scenario) -> Outcome| {
        tests.push(test(&format!("kernels::{name}::{target}"), move || {
            run(scenario)
        }));
    };
    for scenario in matmul
        .into_iter()
        .chain(attention)
        .chain(others)
        .chain(quantized)
    {
        // The sizes are those at which a large card takes each tile.
        add(scenario, "webgpu", |run| {
            run(&claiming(Backend::WebGpu, |it| it.multiprocessors = 132)?.1)
        });
        add(scenario, "cuda", |run| run(&Backend::Cuda.open()?));
        add(scenario, "nvrtc", |run| {
            compiles_for(run, lockstep_cuda::capabilities(), TYPICAL_ARCHITECTURE)
        });
    }
    for scenario in matmul {
        add(scenario, "cuda_without_library", |run| {
            Backend::Cuda.require()?;
            let device = Device::new(Cuda::open(0)?.without_library());
            device.fill_with_junk(true);
            run(&device)
        });
    }
    // Each tile of scores is then a part of its own.
    for scenario in &attention[..5] {
        add(*scenario, "webgpu_short_loops", |run| {
            run(&claiming(Backend::WebGpu, |it| it.max_loop_iterations = Some(1))?.1)
        });
    }
    // Only the choice of tile depends on the limits.
    for scenario in [matmul[0], attention[0], attention[3]] {
        add(scenario, "webgpu_default_limits", |run| {
            run(&Backend::WebGpu.open_at_default_limits()?)
        });
    }
    let on_tensor_cores = named![
        tensor_cores: products_of_every_layout,
        float32_keeps_its_range_and_infinities,
        reduced_precision_is_as_good_as_tf32,
        convolutions_of_half_types,
        a_network_keeps_channels_last,
        attention_of_every_type,
        attention_with_masks_groups_and_dropout
    ];
    for scenario in on_tensor_cores
        .into_iter()
        .chain(named![quantized: quantized_products_on_tensor_cores])
    {
        add(scenario, "emulated_warp", |run| {
            emulated(run, MmaKind::Warp)
        });
        add(scenario, "emulated_warpgroup", |run| {
            emulated(run, MmaKind::Warpgroup)
        });
        add(scenario, "emulated_cooperative", |run| {
            emulated(run, MmaKind::Cooperative)
        });
        add(scenario, "webgpu", |run| {
            run(&claiming(Backend::WebGpu, favour_tensor_cores)?.1)
        });
        add(
            scenario,
            "cooperative_wgsl",
            is_valid_with_cooperative_matrices,
        );
        add(scenario, "cuda_with_library", |run| {
            run(&Backend::Cuda.open()?)
        });
        add(scenario, "cuda", |run| {
            run(&claiming(Backend::Cuda, favour_tensor_cores)?.1)
        });
        add(scenario, "cuda_with_mma_sync", |run| {
            let as_an_a100 = |it: &mut Capabilities| {
                favour_tensor_cores(it);
                let a100 = lockstep_cuda::capabilities_of(80).tensor_cores;
                it.tensor_cores = it.tensor_cores.zip(a100).map(|(own, a100)| TensorCores {
                    shared_bytes: own.shared_bytes,
                    ..a100
                });
            };
            run(&claiming(Backend::Cuda, as_an_a100)?.1)
        });
        add(scenario, "nvrtc", |run| {
            [75, 80, 89, 90, 120]
                .into_iter()
                .try_for_each(|architecture| {
                    let mut card = lockstep_cuda::capabilities_of(architecture);
                    favour_tensor_cores(&mut card);
                    compiles_for(run, card, architecture)
                })
        });
    }
    tests
}

fn claiming(backend: Backend, change: impl FnOnce(&mut Capabilities)) -> Outcome<(Spy, Device)> {
    let (spy, device) = Spy::claiming(backend, change)?;
    device.fill_with_junk(true);
    Ok((spy, device))
}

/// With one multiprocessor and no library, even a small product is worth our own tensor-core kernel.
fn favour_tensor_cores(capabilities: &mut Capabilities) {
    (capabilities.multiprocessors, capabilities.library) = (1, None);
}

fn emulated(scenario: Scenario, kind: MmaKind) -> Outcome {
    let (_, device) = claiming(Backend::WebGpu, |it| {
        favour_tensor_cores(it);
        let (speedup, shared_bytes, emulated) = (16, it.shared_bytes, true);
        it.tensor_cores = Some(TensorCores {
            kind,
            speedup,
            shared_bytes,
            emulated,
        });
    })?;
    scenario(&device)
}

fn compiles_for(scenario: Scenario, card: Capabilities, architecture: u32) -> Outcome {
    nvrtc::require()?;
    let sources = sources(scenario, card, lockstep_cuda::print)?;
    sources
        .iter()
        .try_for_each(|source| nvrtc::accepts_for(source, architecture))
}

fn is_valid_with_cooperative_matrices(scenario: Scenario) -> Outcome {
    let (kind, shared_bytes) = (MmaKind::Cooperative, 48 << 10);
    let adapter = Capabilities {
        multiprocessors: 1,
        shared_bytes,
        subgroup_size: Some(32),
        float16_loads: true,
        tensor_cores: Some(TensorCores {
            kind,
            speedup: 16,
            shared_bytes,
            emulated: false,
        }),
        ..lockstep_webgpu::portable_capabilities()
    };
    let sources = sources(scenario, adapter, lockstep_webgpu::print)?;
    Ok(sources
        .iter()
        .try_for_each(|source| lockstep_webgpu::validate_with_features(source))?)
}

fn sources(
    scenario: Scenario,
    target: Capabilities,
    print: fn(&Kernel) -> String,
) -> Outcome<Vec<String>> {
    let (sender, sources) = mpsc::channel();
    scenario(&Device::dry_run(target, move |kernel| {
        sender.send(print(kernel)).expect("the test is listening")
    }))?;
    let sources = Vec::from_iter(sources.try_iter());
    assert!(!sources.is_empty());
    Ok(sources)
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

/// `result` and its gradient for each of `leaves`, end to end.
fn with_gradients(x: &mut Inputs, result: &Tensor, leaves: &[&Tensor]) -> Result<Tensor> {
    let upstream = x.floats(result.shape())?;
    let gradients = grad(&[(result, Some(&upstream))], leaves, false)?;
    let all = gradients.into_iter().flatten().chain([result.detach()]);
    let all: Result<Vec<_>> = all.map(|part| part.flatten(0, -1)).collect();
    Tensor::cat(&all?, 0)
}

/// Checks that `program` gives exactly what it gives on the CPU.
fn agrees(
    device: &Device,
    case: impl Debug,
    program: impl Fn(&mut Inputs<'_>) -> Result<Tensor>,
) -> Outcome {
    agrees_within(0.0, device, case, program)
}

/// As [`agrees`], but for a `fraction` of the largest result.
fn agrees_within(
    fraction: f64,
    device: &Device,
    case: impl Debug,
    program: impl Fn(&mut Inputs<'_>) -> Result<Tensor>,
) -> Outcome {
    let run = |device: &Device| program(&mut Inputs { device, state: 1 })?.to_data_blocking();
    let want = run(&Device::cpu())?;
    let got = run(device).map_err(|error| format!("{case:?}: {error}"))?;
    assert_eq!((want.dtype(), want.len()), (got.dtype(), got.len()));
    let largest = want
        .scalars()
        .filter(|it| it.to_f64().is_finite())
        .fold(0.0, |most, it| it.to_f64().abs().max(most));
    for (position, (want, got)) in want.scalars().zip(got.scalars()).enumerate() {
        let (x, y) = (want.to_f64(), got.to_f64());
        let same = want == got || (x.is_nan() && y.is_nan()) || (x - y).abs() < fraction * largest;
        assert!(
            same,
            "{case:?}, element {position}: want {want:?}, got {got:?}"
        );
    }
    Ok(())
}
