//! Finds an adapter, opens it and describes it to the compiler.

use lockstep_core::backend::{Backend, Capabilities, TensorCores};
use lockstep_core::ir::MmaKind;
use lockstep_core::{Device, Error, Result};

use crate::backend::WebGpu;
use crate::edits::Edits;
use crate::features::Offer;
use crate::lifetime::{alone, instance};
use crate::{multiprocessors, unknown_limits};

#[cfg(target_arch = "wasm32")]
const REMEDY: &str = "use a browser that has WebGPU turned on, such as a recent Chrome, and load \
    the page over https or from localhost";
#[cfg(not(target_arch = "wasm32"))]
const REMEDY: &str = "install the GPU's driver and, on Linux, the Vulkan loader (Debian's \
    libvulkan1); with no GPU, Debian's mesa-vulkan-drivers has a software adapter";

/// WGSL counts a buffer's bytes in 32 bits, and some drivers treat the count as signed.
const LARGEST_BUFFER: u64 = (1 << 31) - 256;

/// wgpu keeps two of Metal's 31 slots for buffers, and a shader has up to two uniforms besides its
/// storage. No kernel gains from more elsewhere.
const MOST_STORAGE_BUFFERS: u32 = 31 - 2 - 2;

/// lavapipe silently ends a thread's loops after 65,535 iterations in all.
const MOST_LOOP_ITERATIONS: u64 = 65_000;

/// For each multiprocessor. A slow integrated GPU, which does 50 billion multiply-adds a second,
/// takes 0.7 s over the share of its 16. Windows allows 2 s.
const LAUNCH_WORK: u64 = 1 << 31;

/// Which adapter to open, and how. The default takes hardware only, at its own limits.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    software: bool,
    portable: bool,
}

impl Options {
    /// Whether a software adapter will do where there is no GPU.
    pub fn allow_software(self, software: bool) -> Self {
        Self { software, ..self }
    }

    /// Whether to keep to WebGPU's default limits and features, which every browser offers.
    pub fn default_limits(self, portable: bool) -> Self {
        Self { portable, ..self }
    }
}

/// An adapter that could be opened.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Adapter {
    /// The hardware's name.
    pub name: String,
    /// The graphics API, and the driver's name and version where they are known.
    pub driver: String,
    /// Whether it runs on the CPU.
    pub software: bool,
}

impl Adapter {
    fn describe(adapter: &wgpu::Adapter) -> Self {
        let info = adapter.get_info();
        let driver = format!("{} {} {}", info.backend, info.driver, info.driver_info);
        Self {
            // Browsers keep the name to themselves.
            name: match info.name.is_empty() {
                true => "WebGPU adapter".into(),
                false => info.name,
            },
            driver: driver.trim().into(),
            software: info.device_type == wgpu::DeviceType::Cpu,
        }
    }
}

/// Opens the best adapter that `options` allow. An error says what is missing and how to get it.
pub async fn open(options: Options) -> Result<Device> {
    Ok(Device::new(backend(options).await?))
}

/// As [`open`], but with the user's shaders in place of the kernels that they are named for.
pub async fn open_edited(options: Options, edits: &Edits) -> Result<Device> {
    Ok(Device::new(driver(options, Some(edits.clone())).await?))
}

/// As [`open`], but gives the bare driver, with no pool or compiler above it.
pub async fn backend(options: Options) -> Result<impl Backend + 'static> {
    driver(options, None).await
}

async fn driver(options: Options, edits: Option<Edits>) -> Result<impl Backend + 'static> {
    let adapter = ranked().await?.swap_remove(0);
    let description = Adapter::describe(&adapter);
    let name = &description.name;
    if description.software && !options.software {
        return Err(Error::Device(format!(
            "the only WebGPU adapter, {name}, is a software one"
        )));
    }
    let offer = match options.portable {
        true => Offer::default(),
        false => Offer::of(&adapter),
    };
    let descriptor = wgpu::DeviceDescriptor {
        experimental_features: offer.experiments(),
        required_features: offer.features,
        required_limits: offer.limits.clone(),
        ..Default::default()
    };
    let refused = |error| Error::Device(format!("could not open {name}: {error}"));
    let opening = alone(|| unknown_limits::left_out_of(|| adapter.request_device(&descriptor)));
    let (device, queue) = opening.await.map_err(refused)?;
    let multiprocessors = match options.portable {
        true => multiprocessors::INTEGRATED,
        false => multiprocessors::guess(&adapter, &device),
    };
    let capabilities = capabilities(&description, &offer, multiprocessors);
    let gpu = WebGpu::new(device, queue, capabilities, edits);
    #[cfg(target_arch = "wasm32")]
    let gpu = crate::backlog::Backlogged::new(gpu);
    Ok(gpu)
}

/// The adapters here, best first. If there is none, the error says how to get one.
pub async fn adapters() -> Result<Vec<Adapter>> {
    Ok(ranked().await?.iter().map(Adapter::describe).collect())
}

/// What every WebGPU device can do, for generating shaders with no device at hand.
pub fn portable_capabilities() -> Capabilities {
    let adapter = Adapter {
        name: "any WebGPU adapter".into(),
        driver: "none".into(),
        software: false,
    };
    capabilities(&adapter, &Offer::default(), multiprocessors::INTEGRATED)
}

/// At least one adapter, best first.
async fn ranked() -> Result<Vec<wgpu::Adapter>> {
    let instance = instance();
    let mut adapters = if cfg!(target_arch = "wasm32") {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        Vec::from_iter(instance.request_adapter(&options).await.ok())
    } else {
        alone(|| instance.enumerate_adapters(wgpu::Backends::PRIMARY)).await
    };
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::IntegratedGpu => 1,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
        wgpu::DeviceType::Cpu => 3,
    });
    match adapters.is_empty() {
        true => Err(Error::Device(format!(
            "no WebGPU adapter was found: {REMEDY}"
        ))),
        false => Ok(adapters),
    }
}

fn capabilities(adapter: &Adapter, offer: &Offer, multiprocessors: u32) -> Capabilities {
    let (limits, features) = (&offer.limits, offer.features);
    let binding = limits.max_storage_buffer_binding_size;
    let max_buffer_bytes = binding.min(limits.max_buffer_size).min(LARGEST_BUFFER) & !255;
    let threads = limits.max_compute_invocations_per_workgroup;
    Capabilities {
        backend: "webgpu",
        device: adapter.name.clone(),
        driver: adapter.driver.clone(),
        advice: None,
        timestamps: features.contains(wgpu::Features::TIMESTAMP_QUERY),
        max_buffer_bytes,
        // WebGPU does not tell how much memory there is. The largest buffer is the best hint.
        cache_bytes: (4 * max_buffer_bytes).max(1 << 30),
        multiprocessors,
        exact_multiprocessors: false,
        max_bindings: limits
            .max_storage_buffers_per_shader_stage
            .min(MOST_STORAGE_BUFFERS) as usize,
        max_threads: threads.min(limits.max_compute_workgroup_size_x),
        max_workgroups: limits.max_compute_workgroups_per_dimension,
        shared_bytes: limits.max_compute_workgroup_storage_size,
        max_loop_iterations: Some(MOST_LOOP_ITERATIONS),
        max_launch_work: Some(LAUNCH_WORK * u64::from(multiprocessors)),
        subgroup_size: offer.subgroup_size,
        small_types: false,
        float16_loads: features.contains(wgpu::Features::SHADER_F16),
        int64: false,
        float64: false,
        ieee_maths: false,
        tensor_cores: offer.has_cooperative_matrices().then_some(TensorCores {
            kind: MmaKind::Cooperative,
            speedup: 4,
            shared_bytes: limits.max_compute_workgroup_storage_size,
            emulated: false,
        }),
        library: None,
    }
}
