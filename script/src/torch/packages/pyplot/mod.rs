//! `matplotlib._C`: hands a figure to the host.

use std::io::ErrorKind;

use serde_json::Value as Json;

use crate::object::{Exception, Result, Value};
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

/// A number that is not finite becomes `null`.
pub(super) fn json(vm: &Vm, value: &Value) -> Result<Json> {
    vm.nested(|| {
        Ok(match value.plain() {
            Value::None => Json::Null,
            Value::Bool(truth) => (*truth).into(),
            Value::Int(integer) => (*integer).into(),
            Value::Float(float) => (*float).into(),
            Value::Str(_) => value.str()?.into(),
            Value::Dict(dict) => {
                let field = |(key, item): (Value, Value)| Ok((key.str()?.into(), json(vm, &item)?));
                Json::Object(dict.items().into_iter().map(field).collect::<Result<_>>()?)
            }
            _ => {
                let items = value.with_items(|all| all.iter().map(|it| json(vm, it)).collect());
                items.unwrap_or_else(|| Err(value.expected("plain data")))?
            }
        })
    })
}
