//! What NVIDIA's cards can do.

use lockstep_core::backend::Capabilities;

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
        max_loop_turns: None,
        // Since Pascal, a card can be taken from a kernel at any instruction.
        max_launch_work: None,
        subgroup_size: Some(32),
        small_types: true,
        float16_loads: true,
        int64: true,
        float64: true,
        ieee_maths: true,
        library_matmul: None,
    }
}
