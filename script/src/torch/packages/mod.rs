//! The packages that scripts use beside torch. Each is Python over a few functions in Rust.

mod files;
mod numpy;
mod pyplot;
mod services;
mod torchvision;

use crate::native::NativeModule;

/// A module whose source is in this folder.
macro_rules! package {
    ($name:literal, $file:literal) => {
        NativeModule::new($name).source(include_str!($file))
    };
}

pub(crate) static MODULES: &[&NativeModule] = &[
    &NativeModule::new("torch._files")
        .functions(&[files::FUNCTIONS])
        .classes(&[&files::CATALOG]),
    &package!("torch.serialization", "files/serialization.py"),
    &package!("torch._loading", "files/loading.py"),
    &package!("torch._pickled_classes", "files/classes.py"),
    &package!("torch._pickled_models", "files/models.py"),
    &package!("torch._placeholders", "files/placeholders.py"),
    &package!("torch._saving", "files/saving.py"),
    &package!("torch._subscripts", "files/subscripts.py"),
    &package!("numpy._items", "files/numpy_items.py"),
    &package!("numpy._mapped", "files/numpy_mapped.py"),
    &package!("numpy._pickled", "files/numpy_pickled.py"),
    &package!("safetensors", "files/safetensors_package.py"),
    &package!("safetensors.numpy", "files/safetensors_numpy.py"),
    &package!("safetensors.torch", "files/safetensors_torch.py"),
    &NativeModule::new("torch._services").functions(&[services::FUNCTIONS]),
    &package!("huggingface_hub", "hub/hub.py"),
    &package!("huggingface_hub.errors", "hub/errors.py"),
    &package!("huggingface_hub.utils", "hub/utils.py"),
    &package!("tokenizers", "tokenizers/tokenizers.py"),
    &package!("numpy", "numpy/numpy.py"),
    &NativeModule::new("numpy._C")
        .functions(&[numpy::FUNCTIONS])
        .classes(&[&numpy::PCG, &numpy::TWISTER]),
    &package!("numpy._array", "numpy/array.py"),
    &package!("numpy._creation", "numpy/creation.py"),
    &package!("numpy._dtypes", "numpy/dtypes.py"),
    &package!("numpy._elementwise", "numpy/elementwise.py"),
    &package!("numpy._buffers", "numpy/buffers.py"),
    &package!("numpy._files", "numpy/files.py"),
    &package!("numpy._indexing", "numpy/indexing.py"),
    &package!("numpy._layout", "numpy/layout.py"),
    &package!("numpy._methods", "numpy/methods.py"),
    &package!("numpy._ordering", "numpy/ordering.py"),
    &package!("numpy._printing", "numpy/printing.py"),
    &package!("numpy._reductions", "numpy/reductions.py"),
    &package!("numpy._samplers", "numpy/samplers.py"),
    &package!("numpy._seeding", "numpy/seeding.py"),
    &package!("numpy._shapes", "numpy/shapes.py"),
    &package!("numpy._text", "numpy/text.py"),
    &package!("numpy._views", "numpy/views.py"),
    &package!("numpy.linalg", "numpy/linalg.py"),
    &package!("numpy.random", "numpy/random.py"),
    &package!("numpy.testing", "numpy/testing.py"),
    &package!("numpy.typing", "numpy/hints.py"),
    &NativeModule::new("torchvision").source("__version__ = '0.25.0+lockstep'"),
    &NativeModule::new("torchvision._C").functions(&[torchvision::FUNCTIONS]),
    &package!("torchvision._resampling", "torchvision/resampling.py"),
    &package!("torchvision.datasets", "torchvision/datasets.py"),
    &package!("torchvision.io", "../python/left_out.py"),
    &package!("torchvision.models", "../python/left_out.py"),
    &package!("torchvision.ops", "../python/left_out.py"),
    &package!("torchvision.transforms", "torchvision/transforms.py"),
    &package!(
        "torchvision.transforms.functional",
        "torchvision/functional.py"
    ),
    &package!("torchvision.transforms.v2", "torchvision/v2.py"),
    &package!("torchvision.utils", "torchvision/utils.py"),
    &package!("matplotlib", "pyplot/matplotlib.py"),
    &NativeModule::new("matplotlib._C").functions(&[pyplot::FUNCTIONS]),
    &package!("matplotlib._axis", "pyplot/axis.py"),
    &package!("matplotlib._legend", "pyplot/legend.py"),
    &package!("matplotlib._marks", "pyplot/marks.py"),
    &package!("matplotlib._pen", "pyplot/pen.py"),
    &package!("matplotlib._plotting", "pyplot/plotting.py"),
    &package!("matplotlib.animation", "../python/left_out.py"),
    &package!("matplotlib.axes", "pyplot/axes.py"),
    &package!("matplotlib.cm", "pyplot/cm.py"),
    &package!("matplotlib.colors", "../python/left_out.py"),
    &package!("matplotlib.figure", "pyplot/figure.py"),
    &package!("matplotlib.gridspec", "../python/left_out.py"),
    &package!("matplotlib.image", "../python/left_out.py"),
    &package!("matplotlib.patches", "../python/left_out.py"),
    &package!("matplotlib.pyplot", "pyplot/pyplot.py"),
    &package!("matplotlib.ticker", "pyplot/ticker.py"),
];
