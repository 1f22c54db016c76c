//! `torch`.
//!
//! Functions are tables of one line each (see [`call`]) over `lockstep_core`, where all the
//! mathematics lives. Classes such as `nn.Module` are the Python files in `python/`.

pub(crate) mod argument;
mod arrays;
mod autocast;
mod autograd;
pub(crate) mod call;
mod create;
mod cuda;
pub(crate) mod data;
mod elementwise;
pub(crate) mod embedder;
mod files;
mod functional;
mod generator;
mod images;
mod index;
pub(crate) mod layout;
mod losses;
mod optim;
pub(crate) mod output;
mod pooling;
mod products;
mod random;
mod reductions;
mod shapes;
pub(crate) mod tensor;
mod types;
mod witness;

use std::cell::{Cell, OnceCell, RefCell};

use lockstep_core::{DType, PrintOptions, Stream, binding, is_grad_enabled};
use lockstep_python::{Module, NativeModule, Package, Result, Value, Vm, module};
use rustc_hash::FxHashMap;

/// A module that is all Python.
macro_rules! python {
    ($name:literal, $file:literal) => {
        module!($name, concat!("python/", $file))
    };
}

pub(crate) static PACKAGE: Package = &[
    &python!("torch", "torch.py")
        .functions(&[
            arrays::FUNCTIONS,
            autograd::FUNCTIONS,
            create::FUNCTIONS,
            create::LIKE,
            data::FUNCTIONS,
            elementwise::FILLS,
            elementwise::FUNCTIONS,
            elementwise::IN_PLACE,
            elementwise::PURE,
            elementwise::SHARED,
            elementwise::TRIANGLES,
            elementwise::TRIANGLES_IN_PLACE,
            index::SHARED,
            index::WRITES,
            products::DISTANCES,
            products::FUNCTIONS,
            products::PAIRS,
            products::SHARED,
            products::SUMS,
            random::FUNCTIONS,
            random::SHARED,
            reductions::FUNCTIONS,
            reductions::SHARED,
            reductions::SORTS,
            shapes::COPIES,
            shapes::FUNCTIONS,
            shapes::JOINS,
            shapes::SHARED,
        ])
        .setup(define_dtypes),
    &NativeModule::new("torch._C")
        .functions(&[
            cuda::FUNCTIONS,
            autocast::INTERNAL,
            autograd::INTERNAL,
            create::INTERNAL,
            functional::INTERNAL,
            generator::INTERNAL,
            index::INTERNAL,
            optim::INTERNAL,
            random::INTERNAL,
            tensor::INTERNAL,
            witness::INTERNAL,
        ])
        .classes(&[
            &arrays::ARRAY,
            &autograd::BACKWARD,
            &embedder::OUT_OF_MEMORY_ERROR,
            &generator::GENERATOR,
            &tensor::PARAMETER,
            &tensor::TENSOR,
            &types::DEVICE,
            &types::DTYPE,
            &types::PAIR,
            &types::SIZE,
        ]),
    &NativeModule::new("torch._files")
        .functions(&[files::FUNCTIONS])
        .classes(&[&files::CATALOG]),
    &module!("torch.serialization", "files/serialization.py"),
    &module!("torch._loading", "files/loading.py"),
    &module!("torch._pickled_classes", "files/classes.py"),
    &module!("torch._pickled_models", "files/models.py"),
    &module!("torch._placeholders", "files/placeholders.py"),
    &module!("torch._saving", "files/saving.py"),
    &module!("torch._subscripts", "files/subscripts.py"),
    &python!("torch._arrange", "arrange.py"),
    &python!("torch._complex", "complex.py"),
    &python!("torch._dynamo", "compiler.py"),
    &NativeModule::new("torch._dynamo.config"),
    &python!("torch._factor", "factor.py"),
    &python!("torch._formulas", "formulas.py"),
    &python!("torch._gamma", "gamma.py"),
    &NativeModule::new("torch._inductor"),
    &NativeModule::new("torch._inductor.config"),
    &python!("torch._search", "search.py"),
    &python!("torch._storage", "storage.py"),
    &python!("torch._tensor", "tensor.py"),
    &python!("torch._type_info", "type_info.py"),
    &python!("torch.accelerator", "accelerator.py"),
    &python!("torch.amp", "amp.py"),
    &python!("torch.autograd", "autograd.py"),
    &python!("torch.autograd.functional", "jacobians.py"),
    &python!("torch.autograd.grad_mode", "grad_mode.py"),
    &python!("torch.autograd.profiler", "../../left_out.py"),
    &python!("torch.backends", "backends.py"),
    &python!("torch.compiler", "compiler.py"),
    &python!("torch.cuda", "cuda.py"),
    &python!("torch.cuda.amp", "cuda_amp.py"),
    &python!("torch.cuda.streams", "cuda_streams.py"),
    &python!("torch.distributed", "../../left_out.py"),
    &python!("torch.distributions", "distributions.py"),
    &python!("torch.fft", "../../left_out.py"),
    &python!("torch.func", "../../left_out.py"),
    &python!("torch.fx", "../../left_out.py"),
    &python!("torch.hub", "../../left_out.py"),
    &python!("torch.jit", "jit.py"),
    &python!("torch.linalg", "linalg.py"),
    &python!("torch.mps", "../../left_out.py"),
    &python!("torch.multiprocessing", "../../left_out.py"),
    &python!("torch.nn", "nn/nn.py"),
    &python!("torch.nn._attention", "nn/attention.py"),
    &python!("torch.nn._bags", "nn/bags.py"),
    &python!("torch.nn._hooks", "nn/hooks.py"),
    &python!("torch.nn._pooling", "nn/pooling.py"),
    &python!("torch.nn._state", "nn/state.py"),
    &python!("torch.nn._stateless", "nn/stateless.py"),
    &python!("torch.nn._tables", "nn/tables.py"),
    &python!("torch.nn.attention", "nn/attention_hints.py"),
    &python!("torch.nn.functional", "nn/functional.py").functions(&[
        functional::ACTIVATIONS,
        functional::CHANNEL_NORMS,
        functional::LAYERS,
        images::FUNCTIONS,
        images::OTHERS,
        losses::DISTANCES,
        losses::FUNCTIONS,
        pooling::FUNCTIONS,
        pooling::OTHERS,
        products::DISTANCES,
    ]),
    &python!("torch.nn.init", "nn/init.py"),
    &NativeModule::new("torch.nn.modules"),
    &python!("torch.nn.modules.activation", "nn/activations.py"),
    &python!("torch.nn.modules.container", "nn/containers.py"),
    &python!("torch.nn.modules.conv", "nn/convolution.py"),
    &python!("torch.nn.modules.lazy", "nn/lazy.py"),
    &python!("torch.nn.modules.linear", "nn/linear.py"),
    &python!("torch.nn.modules.loss", "nn/losses.py"),
    &python!("torch.nn.modules.module", "nn/module.py"),
    &python!("torch.nn.modules.normalization", "nn/normalization.py"),
    &python!("torch.nn.modules.rnn", "nn/recurrent.py"),
    &python!("torch.nn.modules.transformer", "nn/transformer.py"),
    &python!("torch.nn.modules.utils", "nn/per_axis.py"),
    &python!("torch.nn.parallel", "../../left_out.py"),
    &python!("torch.nn.parameter", "nn/parameter.py").classes(&[&tensor::PARAMETER]),
    &python!("torch.nn.utils", "nn/utils.py"),
    &python!("torch.nn.utils.parametrizations", "nn/parametrizations.py"),
    &python!("torch.nn.utils.parametrize", "../../left_out.py"),
    &python!("torch.nn.utils.rnn", "nn/sequences.py"),
    &python!("torch.onnx", "../../left_out.py"),
    &python!("torch.optim", "optim/optim.py"),
    &python!("torch.optim.lbfgs", "optim/lbfgs.py"),
    &python!("torch.optim.lr_scheduler", "optim/lr_scheduler.py"),
    &python!("torch.optim.optimizer", "optim/optimizer.py"),
    &python!("torch.optim.swa_utils", "../../left_out.py"),
    &python!("torch.profiler", "../../left_out.py"),
    &python!("torch.quantization", "../../left_out.py"),
    &python!("torch.random", "random.py"),
    &python!("torch.sparse", "../../left_out.py"),
    &python!("torch.special", "special.py"),
    &python!("torch.testing", "testing.py"),
    &NativeModule::new("torch.utils"),
    &python!("torch.utils.checkpoint", "checkpoint.py"),
    &python!("torch.utils.data", "data/data.py"),
    &python!("torch.utils.data._collate", "data/collate.py"),
    &python!("torch.utils.data._worker", "data/worker.py"),
    &python!("torch.utils.data.dataloader", "data/dataloader.py"),
    &python!("torch.utils.data.dataset", "data/dataset.py"),
    &python!("torch.utils.data.distributed", "data/distributed.py"),
    &python!("torch.utils.data.sampler", "data/sampler.py"),
    &python!("torch.utils.hooks", "hooks.py"),
    &python!("torch.utils.model_zoo", "../../left_out.py"),
    &python!("torch.utils.tensorboard", "tensorboard.py"),
    &python!("torch.version", "version.py"),
    &python!("torch.xpu", "../../left_out.py"),
];

/// What one interpreter's `torch` remembers.
struct State {
    print_options: RefCell<PrintOptions>,
    dtypes: RefCell<FxHashMap<DType, Value>>,
    contexts: autograd::Contexts,
    autocast: autocast::Regions,
    defaults: Cell<create::Defaults>,
    /// The thread's mode before the script could change it.
    outer_grad_mode: bool,
    /// Likewise its stream, once the script has changed that.
    outer_stream: OnceCell<Stream>,
}

impl Default for State {
    fn default() -> Self {
        Self {
            print_options: RefCell::default(),
            dtypes: RefCell::default(),
            contexts: autograd::Contexts::default(),
            autocast: autocast::Regions::default(),
            defaults: Cell::default(),
            outer_grad_mode: is_grad_enabled(),
            outer_stream: OnceCell::new(),
        }
    }
}

impl Drop for State {
    fn drop(&mut self) {
        binding::set_grad_enabled(self.outer_grad_mode);
        binding::set_default_float(DType::F32);
        if let Some(stream) = self.outer_stream.get() {
            stream.make_current();
        }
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
