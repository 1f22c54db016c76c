//! Lockstep's CUDA back end.
