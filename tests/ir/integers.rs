//! Integer arithmetic is exact.

use lockstep_core::backend::Usage;
use lockstep_core::ir::{
    Access, Binary, Expr, ExprKind, Number, Stmt, Storage, Unary, Variable, VariableId,
};

use super::runner::*;
use crate::support::samples::{edge_integers, integers, pairs};
use crate::support::{Backend, Outcome, Test};

pub fn tests() -> Vec<Test> {
    Vec::from_iter(on_backends!(Backend::GPUS =>
        int64_arithmetic_is_rusts,
        int32_arithmetic_is_rusts,
        constants_that_overflow_wrap,
        an_int64_counter_crosses_a_word_and_indexes_memory,
    ))
}

/// Checks every operation at one width against Rust's.
macro_rules! check_arithmetic {
    ($runner:expr, $int:ty, $storage:expr) => {{
        use Binary::*;
        let operations: [(Binary, fn($int, $int) -> $int); 16] = [
            (Add, <$int>::wrapping_add),
            (Sub, <$int>::wrapping_sub),
            (Mul, <$int>::wrapping_mul),
            (Div, <$int>::wrapping_div),
            (Rem, <$int>::wrapping_rem),
            (Max, Ord::max),
            (Min, Ord::min),
            (And, |a, b| a & b),
            (Or, |a, b| a | b),
            (Xor, |a, b| a ^ b),
            (Shl, |a, b| a << b),
            (Shr, |a, b| a >> b),
            (Eq, |a, b| (a == b).into()),
            (Ne, |a, b| (a != b).into()),
            (Lt, |a, b| (a < b).into()),
            (Le, |a, b| (a <= b).into()),
        ];
        let (a, b) = pairs(&edge_integers());
        let a = Vec::from_iter(a.into_iter().chain(integers(1, 99_000)).map(|x| x as $int));
        let b = Vec::from_iter(b.into_iter().chain(integers(2, 99_000)).map(|x| x as $int));
        let mut runner = $runner;
        for (op, expected) in operations {
            let b = Vec::from_iter(b.iter().map(|&b| match op {
                Shl | Shr => b.rem_euclid(<$int>::BITS as $int),
                Div | Rem if b == 0 => 1,
                _ => b,
            }));
            let inputs = [input($storage, &a), input($storage, &b)];
            let got: Vec<$int> = runner.map(&inputs, $storage, |x| {
                cast(&binary(op, &x[0], &x[1]), $storage.number())
            });
            for ((&a, &b), got) in a.iter().zip(&b).zip(got) {
                assert_eq!(got, expected(a, b), "{op:?} of {a} and {b}");
            }
        }
        let operations: [(Unary, fn($int) -> $int); 3] = [
            (Unary::Neg, <$int>::wrapping_neg),
            (Unary::Abs, <$int>::wrapping_abs),
            (Unary::Not, |a| !a),
        ];
        for (op, expected) in operations {
            let got: Vec<$int> = runner.map(&[input($storage, &a)], $storage, |x| unary(op, &x[0]));
            for (&a, got) in a.iter().zip(got) {
                assert_eq!(got, expected(a), "{op:?} of {a}");
            }
        }
    }};
}

fn int64_arithmetic_is_rusts(backend: Backend) -> Outcome {
    check_arithmetic!(Runner::open(backend)?, i64, Storage::I64);
    Ok(())
}

fn int32_arithmetic_is_rusts(backend: Backend) -> Outcome {
    check_arithmetic!(Runner::open(backend)?, i32, Storage::I32);
    Ok(())
}

fn constants_that_overflow_wrap(backend: Backend) -> Outcome {
    let int = |value: i32| literal(Number::I32, u64::from(value as u32));
    let mut runner = Runner::open(backend)?;
    for (op, a, b, expected) in [
        (Binary::Add, i32::MAX, 1, i32::MIN),
        (Binary::Shl, 255, 28, -1 << 28),
        (Binary::Div, i32::MIN, -1, i32::MIN),
        (Binary::Sub, -3, -5, 2),
    ] {
        let unused = [input(Storage::I32, &[0])];
        let got: Vec<i32> = runner.map(&unused, Storage::I32, |_| binary(op, &int(a), &int(b)));
        assert_eq!(got, [expected], "{op:?}");
    }
    Ok(())
}

fn an_int64_counter_crosses_a_word_and_indexes_memory(backend: Backend) -> Outcome {
    let start = (1 << 32) - 4;
    let long = |value| literal(Number::I64, value);
    let counter = Expr::new(Number::I64, ExprKind::Variable(VariableId(0)));
    let body = Stmt::For {
        counter: VariableId(0),
        start: long(start),
        end: long(start + 9),
        step: long(3),
        body: vec![store(0, (&counter - long(start)) / long(3), counter)],
    };
    let mut kernel = kernel(&[(Storage::I64, Access::Write)], vec![bound(1), body]);
    kernel.variables.push(Variable {
        name: "loop".into(),
        ty: Number::I64.into(),
        mutable: true,
    });
    let mut runner = Runner::open(backend)?;
    let out = runner.upload(Usage::Storage, &[0; 32]);
    let compiled = runner.compile(kernel, 1);
    runner.launch(compiled, &[out]);
    assert_eq!(runner.read::<u64>(out, 4), [start, start + 3, start + 6, 0]);
    Ok(())
}
