//! BOOTSTRAP
/// The kernel as CUDA C.
pub fn print(_kernel: &lockstep_core::ir::Kernel) -> String {
    unimplemented!()
}
