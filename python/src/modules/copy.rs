//! `copy`.

use crate::native::{Args, NativeModule, function};
use crate::object::{Exception, Payload, Result, Value};
use crate::vm::Vm;

pub(super) static COPY: NativeModule = crate::module!("copy", "python/copy.py")
    .functions(&[&[function("_is_plain_instance", is_plain_instance)]]);

/// Whether a value is no more than its attributes. If not, it has to be one that never changes,
/// which among native objects are those that compare by value, such as a dtype.
fn is_plain_instance(vm: &Vm, args: Args) -> Result {
    let [value] = args.exactly()?;
    let is_constant =
        |it| vm.special(it, "__eq__").is_some() && vm.special(it, "__setitem__").is_none();
    match value {
        Value::Object(object) => match &*object.payload {
            Payload::None => Ok(true.into()),
            Payload::Native(_) if !is_constant(value) => Err(Exception::type_error(format!(
                "cannot copy a '{}' object",
                value.type_name()
            ))),
            _ => Ok(false.into()),
        },
        _ => Ok(false.into()),
    }
}
