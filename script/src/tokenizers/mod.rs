//! `tokenizers`. The host has the tokenizers themselves.

use lockstep_python::exceptions::VALUE_ERROR;
use lockstep_python::host::Service;
use lockstep_python::{NativeModule, Package, function, module};

use crate::service;

pub(crate) static PACKAGE: Package = &[
    &NativeModule::new("tokenizers._C").functions(&[&[function("ask", |vm, args| {
        service::ask(vm, Service::Tokenizer, args, &VALUE_ERROR)
    })]]),
    &module!("tokenizers", "tokenizers.py"),
];
