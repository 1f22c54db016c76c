//! What a device can do.

use crate::ir::MmaKind;
use crate::library::Library;

/// The table that switches the compiler's passes and bounds its choices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// The back end's name, such as `cuda`.
    pub backend: &'static str,
    /// The hardware's name.
    pub device: String,
    /// The driver's name and version.
    pub driver: String,
    /// What the user could install to make it faster.
    pub advice: Option<&'static str>,
    /// Whether it can time its kernels.
    pub timestamps: bool,
    /// The largest buffer that a kernel can bind.
    pub max_buffer_bytes: u64,
    /// The most idle memory that the pool should keep.
    pub cache_bytes: u64,
    /// How many multiprocessors share a grid.
    pub multiprocessors: u32,
    /// Whether the driver said so. Nothing should be fitted closely to a guess.
    pub exact_multiprocessors: bool,
    /// The most storage buffers that one kernel can bind. At least 8.
    pub max_bindings: usize,
    /// The most threads in a workgroup. At least 256.
    pub max_threads: u32,
    /// The most workgroups along one axis of a grid.
    pub max_workgroups: u32,
    /// The most workgroup memory in one kernel. At least 16 KiB.
    pub shared_bytes: u32,
    /// If present, the most iterations that a thread's loops may take, all together.
    pub max_loop_iterations: Option<u64>,
    /// If a watchdog may reset the device, the most work for one submission, in units of a
    /// matrix product's multiply-add. Longer plans, and longer kernels, are launched in pieces.
    pub max_launch_work: Option<u64>,
    /// If present, threads `i * size..(i + 1) * size` of a workgroup always form a subgroup.
    pub subgroup_size: Option<u32>,
    /// Whether buffers can hold 8- and 16-bit elements. If not, they are packed into words.
    pub small_types: bool,
    /// Whether a kernel can load float16 as such, even if it must pack the other small types.
    pub float16_loads: bool,
    /// Whether there is 64-bit integer arithmetic. If not, it is emulated on pairs of words.
    pub int64: bool,
    /// Whether there is float64 arithmetic. If not, kernels only move and convert it, and the
    /// CPU interpreter does the rest.
    pub float64: bool,
    /// Whether floats follow IEEE 754 and the elementary functions are accurate to a few ulp.
    pub ieee_maths: bool,
    /// Its tensor cores, if kernels can use them.
    pub tensor_cores: Option<TensorCores>,
    /// The vendor's GEMM library, if there is one.
    pub library: Option<Library>,
}

/// Units that multiply small matrices of half types, with sums in float32.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TensorCores {
    /// The instructions that drive them.
    pub kind: MmaKind,
    /// Their multiply-adds for each float32 one that the ordinary units do.
    pub speedup: u32,
    /// The most workgroup memory in a kernel that uses them, and in one multiprocessor.
    pub shared_bytes: u32,
    /// Whether a pass stands in for them, so that a device without any can test their kernels.
    pub emulated: bool,
}

impl Capabilities {
    /// The least that any device may offer, which is what WebGPU promises.
    pub fn minimal(backend: &'static str) -> Self {
        Self {
            backend,
            device: String::new(),
            driver: "none".into(),
            advice: None,
            timestamps: false,
            max_buffer_bytes: 128 << 20,
            cache_bytes: 1 << 30,
            multiprocessors: 16,
            exact_multiprocessors: false,
            max_bindings: 8,
            max_threads: 256,
            max_workgroups: 65_535,
            shared_bytes: 16 << 10,
            max_loop_iterations: None,
            max_launch_work: None,
            subgroup_size: None,
            small_types: false,
            float16_loads: false,
            int64: false,
            float64: false,
            ieee_maths: false,
            tensor_cores: None,
            library: None,
        }
    }
}
