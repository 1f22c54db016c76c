//! `matplotlib`. Its Python lays a figure out, and hands that to the host as JSON.

pub(crate) mod render;

use std::io::ErrorKind;

use lockstep_python::{Exception, NativeModule, Package, Value, Vm, module};

use crate::service::json;
use crate::torch::call::bindings;

pub(crate) static PACKAGE: Package = &[
    &NativeModule::new("matplotlib._C").functions(&[FUNCTIONS]),
    &module!("matplotlib", "matplotlib.py"),
    &module!("matplotlib._axis", "axis.py"),
    &module!("matplotlib._legend", "legend.py"),
    &module!("matplotlib._marks", "marks.py"),
    &module!("matplotlib._pen", "pen.py"),
    &module!("matplotlib._plotting", "plotting.py"),
    &module!("matplotlib.animation", "../left_out.py"),
    &module!("matplotlib.axes", "axes.py"),
    &module!("matplotlib.cm", "cm.py"),
    &module!("matplotlib.colors", "../left_out.py"),
    &module!("matplotlib.figure", "figure.py"),
    &module!("matplotlib.gridspec", "../left_out.py"),
    &module!("matplotlib.image", "../left_out.py"),
    &module!("matplotlib.patches", "../left_out.py"),
    &module!("matplotlib.pyplot", "pyplot.py"),
    &module!("matplotlib.ticker", "ticker.py"),
];

bindings! {
    static FUNCTIONS;
    // Whether the host can draw.
    plot(vm: Vm, figure: Value, path: Option<String>) =>
        match vm.host.plot(&json(&vm, &figure)?.to_string(), path.as_deref()) {
            Ok(()) => Ok(true),
            Err(error) if error.kind() == ErrorKind::Unsupported => Ok(false),
            Err(error) => Err(Exception::os_error(&error, path.as_deref().unwrap_or("the figure"))),
        };
}
