//! `torch`, and the little of numpy and safetensors that feeds it.
//!
//! Functions are tables of one line each (see [`call`]) over `lockstep_core`, where all the
//! mathematics lives. Classes such as `nn.Module` are the Python files in `python/`.

mod argument;
mod arrays;
mod autograd;
mod call;
mod create;
mod data;
mod elementwise;
mod functional;
mod index;
mod optim;
mod output;
mod random;
mod reductions;
mod returned;
mod shapes;
mod tensor;
mod types;

use std::cell::RefCell;

use lockstep_core::{DType, PrintOptions, binding, is_grad_enabled};
use rustc_hash::FxHashMap;

use self::call::bindings;
use self::output::Later;
use crate::builtins::exceptions;
use crate::native::NativeModule;
use crate::object::{Module, Result, Value};
use crate::vm::Vm;

/// A module that is all Python.
macro_rules! python {
    ($name:literal, $file:literal) => {
        NativeModule::new($name).source(include_str!(concat!("python/", $file)))
    };
}

pub(crate) static MODULES: &[&NativeModule] = &[
    &python!("torch", "torch.py")
        .functions(&[
            arrays::FUNCTIONS,
            autograd::FUNCTIONS,
            create::FUNCTIONS,
            data::FUNCTIONS,
            elementwise::FUNCTIONS,
            elementwise::PURE,
            elementwise::SHARED,
            index::SHARED,
            index::WRITES,
            random::FUNCTIONS,
            random::SHARED,
            reductions::SHARED,
            shapes::FUNCTIONS,
            shapes::SHARED,
        ])
        .setup(define_dtypes),
    &NativeModule::new("torch._C")
        .functions(&[
            DEVICE,
            arrays::INTERNAL,
            autograd::INTERNAL,
            create::INTERNAL,
            optim::INTERNAL,
            random::INTERNAL,
        ])
        .classes(&[
            &arrays::ARRAY,
            &autograd::BACKWARD,
            &exceptions::OUT_OF_MEMORY_ERROR,
            &random::GENERATOR,
            &tensor::PARAMETER,
            &tensor::TENSOR,
            &types::DEVICE,
            &types::DTYPE,
            &types::PAIR,
            &types::SIZE,
        ]),
    &python!("torch._tensor", "tensor.py"),
    &python!("torch.accelerator", "accelerator.py"),
    &python!("torch.autograd", "autograd.py"),
    &python!("torch.autograd.grad_mode", "grad_mode.py"),
    &python!("torch.backends", "backends.py"),
    &python!("torch.cuda", "cuda.py"),
    &python!("torch.nn", "nn/nn.py"),
    &python!("torch.nn._containers", "nn/containers.py"),
    &python!("torch.nn._layers", "nn/layers.py"),
    &python!("torch.nn._losses", "nn/losses.py"),
    &python!("torch.nn._module", "nn/module.py"),
    &python!("torch.nn._stateless", "nn/stateless.py"),
    &NativeModule::new("torch.nn.functional").functions(&[functional::LAYERS, functional::LOSSES]),
    &python!("torch.nn.init", "nn/init.py"),
    &python!("torch.nn.utils", "nn/clipping.py"),
    &python!("torch.optim", "optim.py"),
    &NativeModule::new("torch.utils"),
    &python!("torch.utils.data", "data.py"),
    &python!("numpy", "numpy.py"),
    &NativeModule::new("safetensors"),
    &python!("safetensors.torch", "safetensors.py"),
];

bindings! {
    static DEVICE;
    device_name(vm: Vm) => vm.device.name().to_owned();
    flush(vm: Vm) => vm.device.flush();
    synchronize(vm: Vm) => Later(async move { vm.device.synchronize().await });
}

/// What one interpreter's `torch` remembers.
struct State {
    stream: random::Stream,
    print_options: RefCell<PrintOptions>,
    dtypes: RefCell<FxHashMap<DType, Value>>,
    contexts: autograd::Contexts,
    /// The thread's mode before the script could change it.
    outer_grad_mode: bool,
}

impl Default for State {
    fn default() -> Self {
        Self {
            stream: random::Stream::default(),
            print_options: RefCell::default(),
            dtypes: RefCell::default(),
            contexts: autograd::Contexts::default(),
            outer_grad_mode: is_grad_enabled(),
        }
    }
}

impl Drop for State {
    fn drop(&mut self) {
        binding::set_grad_enabled(self.outer_grad_mode);
    }
}

fn define_dtypes(vm: &Vm, torch: &Module) -> Result<()> {
    let aliases = [
        ("short", DType::I16),
        ("int", DType::I32),
        ("long", DType::I64),
        ("half", DType::F16),
        ("float", DType::F32),
        ("double", DType::F64),
    ];
    let names = DType::ALL.iter().map(|&dtype| (dtype.name(), dtype));
    for (name, dtype) in names.chain(aliases) {
        torch.set(name, types::dtype(vm, dtype));
    }
    Ok(())
}
