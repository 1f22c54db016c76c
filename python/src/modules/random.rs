//! The Mersenne Twister under `random`, seeded as CPython seeds it.

use std::cell::RefCell;

use lockstep_twister::Twister;

use crate::builtins::as_class;
use crate::native::{Args, NativeClass, NativeModule, function};
use crate::object::{Exception, Result, Value};
use crate::vm::Vm;

pub(super) static RANDOM: NativeModule = crate::module!("random", "python/random.py")
    .functions(&[&[function("_fresh_seed", |vm, _| {
        Ok(vm.embedder.fresh_seed().map(u64::cast_signed).into())
    })]])
    .classes(&[&TWISTER]);

static TWISTER: NativeClass = NativeClass::new("random", "_Twister").methods(&[&[
    function("__new__", |_, args| {
        let class = as_class(args.split_first()?.0)?.clone();
        Ok(Value::object(class, RefCell::new(Twister::new(0))))
    }),
    function("seed", |vm, args| {
        let [this, seed] = args.exactly()?;
        let seed = vm.int(seed)?.unsigned_abs();
        twister(this)?.replace(match [seed as u32, (seed >> 32) as u32] {
            [low, 0] => Twister::with_key(&[low]),
            key => Twister::with_key(&key),
        });
        Ok(Value::None)
    }),
    function("random", |_, args| {
        let twister = twister(&args.exactly::<1>()?[0])?;
        Ok(twister.borrow_mut().next_f64().into())
    }),
    function("getrandbits", random_bits),
    function("_words", |_, args| {
        let twister = twister(&args.exactly::<1>()?[0])?.borrow();
        let (block, position) = twister.state();
        let words = block.iter().map(|&word| Value::Int(word.into()));
        Ok(Value::tuple(words.chain([position.into()])))
    }),
    function("_set_words", set_words),
]]);

fn twister(value: &Value) -> Result<&RefCell<Twister>> {
    value.payload().ok_or_else(|| value.expected("Random"))
}

/// Takes a block of words, followed by the position in it.
fn set_words(vm: &Vm, args: Args) -> Result {
    let [this, words] = args.exactly()?;
    let invalid = || Exception::value_error("this is not a state that getstate() gives");
    let word = |word| u32::try_from(vm.int(word)?).map_err(|_| invalid());
    let words = vm.unpack(words, Twister::WORDS + 1)?;
    let words = words.iter().map(word).collect::<Result<Vec<_>>>()?;
    let restored = Twister::from_state(&words[..Twister::WORDS], words[Twister::WORDS] as usize);
    twister(this)?.replace(restored.ok_or_else(invalid)?);
    Ok(Value::None)
}

fn random_bits(vm: &Vm, args: Args) -> Result {
    let [this, count] = args.exactly()?;
    let count = vm.int(count)?;
    let mut twister = twister(this)?.borrow_mut();
    let mut top = |bits: i64| i64::from(twister.next_u32() >> (32 - bits));
    Ok(Value::Int(match count {
        ..0 => {
            return Err(Exception::value_error(
                "number of bits must be non-negative",
            ));
        }
        0 => 0,
        1..=32 => top(count),
        33..=63 => top(32) | top(count - 32) << 32,
        _ => return Err(Exception::overflow()),
    }))
}
