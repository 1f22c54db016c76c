//! Tensor files for Lockstep.
