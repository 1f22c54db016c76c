//! What NVIDIA's cards can do.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use lockstep_core::backend::{Capabilities, Library};
use lockstep_core::ir::{Expr, ExprKind, Number, Unary, VariableId};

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

/// What a typical card can do, for generating its kernels where there is none.
///
/// It has no matmul library, so products become kernels too.
pub fn capabilities() -> Capabilities {
    Capabilities {
        backend: "cuda",
        device: "a typical NVIDIA card".into(),
        driver: "none".into(),
        advice: None,
        timestamps: true,
        max_buffer_bytes: 1 << 40,
        cache_bytes: 8 << 30,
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
        library: None,
    }
}
