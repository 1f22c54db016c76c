//! `safetensors`, over the reading and writing in `torch.serialization`.

use lockstep_python::{Package, module};

pub(crate) static PACKAGE: Package = &[
    &module!("safetensors", "safetensors.py"),
    &module!("safetensors.numpy", "for_numpy.py"),
    &module!("safetensors.torch", "for_torch.py"),
];
