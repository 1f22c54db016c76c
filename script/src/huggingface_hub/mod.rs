//! `huggingface_hub`. The host downloads and caches.

use lockstep_python::exceptions::OS_ERROR;
use lockstep_python::host::Service;
use lockstep_python::{NativeModule, Package, function, module};

use crate::service;

pub(crate) static PACKAGE: Package = &[
    &NativeModule::new("huggingface_hub._C").functions(&[&[function("ask", |vm, args| {
        service::ask(vm, Service::Hub, args, &OS_ERROR)
    })]]),
    &module!("huggingface_hub", "hub.py"),
    &module!("huggingface_hub.errors", "errors.py"),
    &module!("huggingface_hub.utils", "utils.py"),
];
