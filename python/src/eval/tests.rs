//! Pausing, with a native that waits.

use std::future::poll_fn;
use std::rc::Rc;
use std::task::Poll;

use crate::host::MemoryHost;
use crate::native::{Args, NativeClass, NativeModule, function};
use crate::object::{Result, Value};
use crate::vm::Vm;
use crate::{builtins, eval, text};

static REMOTE: NativeClass = NativeClass::new("remote", "Remote").methods(&[&[
    function("__new__", |vm, args| {
        Ok(vm.object(&REMOTE, vm.int(&args.positional[1])?))
    }),
    function("__index__", read),
]]);

static MODULE: NativeModule = NativeModule::new("remote").classes(&[&REMOTE]);

/// An even number is at hand, and an odd one arrives later.
fn read(vm: &Vm, args: Args) -> Result {
    let number: i64 = *args.positional[0].payload().unwrap();
    if number % 2 == 0 {
        return Ok(number.into());
    }
    let mut has_waited = false;
    vm.wait(poll_fn(move |context| {
        context.waker().wake_by_ref();
        match std::mem::replace(&mut has_waited, true) {
            true => Poll::Ready(Ok(number.into())),
            false => Poll::Pending,
        }
    }))
}

fn evaluate(expression: &str) -> String {
    let host = MemoryHost::new(|_, _| {}, || 0.0);
    let vm = Vm::new(Rc::new(host), Vec::new(), &[], ());
    let run = |body| pollster::block_on(eval::call(&vm, body, Vec::new()));
    let result = (|| {
        pollster::block_on(builtins::start(&vm))?;
        let (module, _) = vm.load_native(&MODULE, Rc::default())?;
        let unit = crate::compile::Unit::Expression;
        let value: Value = run(vm.body("test.py", expression, unit, &module.globals)?)?;
        text::repr(&vm, &value)
    })();
    result.unwrap_or_else(|error| vm.exception_object(error).type_name().to_owned())
}

#[test]
fn a_native_waits_inside_a_sort_key_inside_a_generator() {
    let expression = "list(sorted(row, key=lambda n: int(Remote(n))) for row in [[3, 2, 1]])";
    assert_eq!(evaluate(expression), "[[1, 2, 3]]");
}

#[test]
fn each_operand_gets_its_own_answer() {
    assert_eq!(
        evaluate("'abcdefgh'[Remote(2):Remote(7):Remote(3)]"),
        "'cf'"
    );
    assert_eq!(
        evaluate("'%d %d %d' % (Remote(1), Remote(2), Remote(3))"),
        "'1 2 3'"
    );
}
