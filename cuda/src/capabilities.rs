//! What NVIDIA's cards can do.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use lockstep_core::backend::{Capabilities, Library, TensorCores};
use lockstep_core::ir::{Expr, ExprKind, MmaKind, Number, Unary, VariableId};

/// What NVIDIA recommends for cuBLASLt on its recent cards.
pub(crate) const WORKSPACE_BYTES: u64 = 32 << 20;

/// What cuBLASLt can do.
pub fn cublaslt() -> Library {
    let x = &Expr::new(Number::F32, ExprKind::Variable(VariableId(0)));
    let angle = (x + x * x * x * 0.044_715) * (FRAC_2_SQRT_PI * FRAC_1_SQRT_2);
    Library {
        workspace_bytes: WORKSPACE_BYTES,
        half_alignment: 8,
        // In the order of the driver's `ACTIVATIONS`.
        activations: vec![x * 0.5 * (angle.unary(Unary::Tanh) + 1.0)],
    }
}

/// The card that kernels are generated for where there is none: an H100.
pub const TYPICAL_ARCHITECTURE: u32 = 90;

/// What a typical card can do. It has no matmul library, so products become kernels too.
pub fn capabilities() -> Capabilities {
    capabilities_of(TYPICAL_ARCHITECTURE)
}

/// The tensor cores of a compute capability, such as 86. Before 80 they have no `cp.async`.
fn tensor_cores(architecture: u32) -> Option<TensorCores> {
    // Of the cards that share an architecture, the speed is that of the slowest.
    let (kind, speedup, shared_kibibytes) = match architecture {
        ..80 => return None,
        80 => (MmaKind::Warp, 16, 163),
        90 => (MmaKind::Warpgroup, 16, 227),
        100..110 => (MmaKind::Warp, 8, 227),
        _ => (MmaKind::Warp, 2, 99),
    };
    Some(TensorCores {
        kind,
        speedup,
        shared_bytes: shared_kibibytes << 10,
        emulated: false,
    })
}

/// As [`capabilities`], for a large card of this compute capability, such as 86.
pub fn capabilities_of(architecture: u32) -> Capabilities {
    Capabilities {
        backend: "cuda",
        device: "a typical NVIDIA card".into(),
        driver: "none".into(),
        advice: None,
        timestamps: true,
        max_buffer_bytes: 1 << 40,
        cache_bytes: 8 << 30,
        multiprocessors: 132,
        exact_multiprocessors: true,
        // A launch takes 4 KiB of arguments, and far fewer pointers already exhaust the registers.
        max_bindings: 64,
        max_threads: 1024,
        max_workgroups: i32::MAX as u32,
        // More than this must be requested at each launch.
        shared_bytes: 48 << 10,
        max_loop_iterations: None,
        // Since Pascal, a card can be taken from a kernel at any instruction.
        max_launch_work: None,
        subgroup_size: Some(32),
        small_types: true,
        float16_loads: true,
        int64: true,
        float64: true,
        ieee_maths: true,
        tensor_cores: tensor_cores(architecture),
        library: None,
    }
}
