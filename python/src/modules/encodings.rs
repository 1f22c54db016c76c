//! `unicodedata` and `struct`: what characters and floats are made of.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::canonical_combining_class;

use crate::builtins::as_bytes;
use crate::native::{Args, NativeModule, function};
use crate::object::{Exception, Result, Value};
use crate::text::characters::category;
use crate::vm::Vm;

pub(super) static UNICODE: NativeModule = NativeModule::new("unicodedata").functions(&[&[
    function("category", |_, args| Ok(category(character(args)?).into())),
    function("combining", |_, args| {
        Ok(Value::Int(
            canonical_combining_class(character(args)?).into(),
        ))
    }),
    function("normalize", normalize),
]]);

pub(super) static STRUCT: NativeModule =
    crate::module!("struct", "python/struct.py").functions(&[&[
        function("_pack_float", pack_float),
        function("_unpack_float", unpack_float),
    ]]);

fn character(args: Args) -> Result<char> {
    let character = args.exactly::<1>()?[0].str()?.parse();
    character.map_err(|_| args.error("argument must be a unicode character"))
}

fn normalize(_: &Vm, args: Args) -> Result {
    let [form, text] = args.exactly()?;
    let text = text.str()?;
    Ok(Value::from(match form.str()? {
        "NFC" => String::from_iter(text.nfc()),
        "NFD" => String::from_iter(text.nfd()),
        "NFKC" => String::from_iter(text.nfkc()),
        "NFKD" => String::from_iter(text.nfkd()),
        _ => return Err(Exception::value_error("invalid normalization form")),
    }))
}

/// A float as 4 or 8 bytes, the most significant first.
fn pack_float(vm: &Vm, args: Args) -> Result {
    let [float, size] = args.exactly()?;
    let float = vm.float(float)?;
    Ok(match vm.int(size)? {
        4 => Value::bytes((float as f32).to_be_bytes()),
        _ => Value::bytes(float.to_be_bytes()),
    })
}

fn unpack_float(_: &Vm, args: Args) -> Result {
    let bytes = as_bytes(&args.exactly::<1>()?[0])?;
    match (bytes.try_into(), bytes.try_into()) {
        (Ok(single), _) => Ok(f64::from(f32::from_be_bytes(single)).into()),
        (_, Ok(double)) => Ok(f64::from_be_bytes(double).into()),
        _ => Err(Exception::value_error("a float has 4 or 8 bytes")),
    }
}
