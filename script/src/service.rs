//! What packages ask of the host, as JSON, which raw bytes may follow.

use std::io::ErrorKind;

use lockstep_python::host::Service;
use lockstep_python::{Args, Dict, Exception, NativeClass, Result, Value, Vm, as_bytes};
use serde_json::Value as Json;

/// Sends the one argument to `service`, and waits for the reply. With none, it raises a `failure`.
pub(crate) fn ask(vm: &Vm, service: Service, args: Args, failure: &'static NativeClass) -> Result {
    let [request] = args.exactly()?;
    let request = json(vm, request)?.to_string();
    exchange(vm, service, request.as_bytes(), failure, parsed)
}

/// As [`ask`], with bytes for a second argument. The reply is such a pair too.
pub(crate) fn ask_with_bytes(
    vm: &Vm,
    service: Service,
    args: Args,
    failure: &'static NativeClass,
) -> Result {
    let [head, bytes] = args.exactly()?;
    let head = json(vm, head)?.to_string();
    let request = [head.as_bytes(), b"\n", as_bytes(bytes)?].concat();
    exchange(vm, service, &request, failure, |vm, reply| {
        let mut parts = reply.splitn(2, |&byte| byte == b'\n');
        let [head, bytes] = [(); 2].map(|()| parts.next().unwrap_or_default());
        Ok(Value::tuple([parsed(vm, head)?, Value::bytes(bytes)]))
    })
}

fn parsed(vm: &Vm, reply: &[u8]) -> Result {
    let reply = serde_json::from_str(&String::from_utf8_lossy(reply));
    value(
        vm,
        reply.map_err(|it| Exception::runtime_error(it.to_string()))?,
    )
}

fn exchange(
    vm: &Vm,
    service: Service,
    request: &[u8],
    failure: &'static NativeClass,
    read: fn(&Vm, &[u8]) -> Result,
) -> Result {
    let (reply, waiting) = (vm.host.serve(service, request), vm.clone());
    vm.wait(async move {
        match reply.await {
            Ok(reply) => read(&waiting, &reply),
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                Err(Exception::not_implemented(error.to_string()))
            }
            Err(error) => Err(Exception::new(failure, error.to_string())),
        }
    })
}

/// A number that is not finite becomes `null`.
pub(crate) fn json(vm: &Vm, value: &Value) -> Result<Json> {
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

fn value(vm: &Vm, json: Json) -> Result {
    Ok(match json {
        Json::Null => Value::None,
        Json::Bool(truth) => truth.into(),
        Json::Number(number) => number.as_i64().map_or(number.as_f64().into(), Value::Int),
        Json::String(text) => text.into(),
        Json::Array(items) => {
            let items = items.into_iter().map(|item| value(vm, item));
            Value::list(items.collect::<Result<Vec<_>>>()?)
        }
        Json::Object(fields) => {
            let dict = Dict::default();
            for (name, item) in fields {
                dict.insert(vm, name.into(), value(vm, item)?)?;
            }
            dict.into()
        }
    })
}
