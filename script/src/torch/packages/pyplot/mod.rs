//! `matplotlib._C`: hands a figure to the host.

use std::io::ErrorKind;

use super::services::json;
use crate::object::{Exception, Value};
use crate::torch::call::bindings;
use crate::vm::Vm;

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
