//! Floats keep IEEE's special values, and functions are within 8 ulp.

use std::f64::consts::FRAC_PI_2;

use lockstep_core::ir::{Binary, Expr, Number, Storage, Unary};

use super::runner::*;
use crate::support::samples::{edge_floats, normal_floats, pairs, uniform};
use crate::support::{Backend, Outcome, Test, ulps};

pub fn tests() -> Vec<Test> {
    Vec::from_iter(on_backends!(Backend::GPUS =>
        functions_of_one_number_are_accurate_everywhere,
        functions_of_two_numbers_are_accurate_everywhere,
        powers_are_accurate_up_to_overflow,
        results_that_a_float_can_hold_are_exact,
        algebra_that_is_false_of_floats_is_not_applied,
    ))
}

fn check(
    runner: &mut Runner,
    (name, limit): (&str, f64),
    (a, b): (&[f32], &[f32]),
    f: impl Fn(&Expr, &Expr) -> Expr,
    exact: impl Fn(f64, f64) -> f64,
) {
    let inputs = [input(Storage::F32, a), input(Storage::F32, b)];
    let got: Vec<f32> = runner.map(&inputs, Storage::F32, |x| {
        cast(&f(&x[0], &x[1]), Number::F32)
    });
    for ((&a, &b), got) in a.iter().zip(b).zip(got) {
        let exact = exact(a.into(), b.into());
        let error = ulps(got, exact);
        assert!(
            error <= limit,
            "{name} of {a:e} and {b:e} gave {got:e}, {error} ulp from {exact:e}"
        );
    }
}

fn real(value: f32) -> Expr {
    literal(Number::F32, value.to_bits().into())
}

fn functions_of_one_number_are_accurate_everywhere(backend: Backend) -> Outcome {
    let mut x = edge_floats();
    x.extend(normal_floats(1, 100_000));
    for reach in [0.01, 1.0, 5.0, 110.0, 2e3, 1e5] {
        x.extend(uniform(2, 40_000, -reach, reach));
    }
    x.extend(uniform(3, 10_000, 0.99, 1.01));
    x.extend((1..65_000).map(|k| (f64::from(k) * FRAC_PI_2) as f32));
    type Case = (Unary, f64, fn(f64) -> f64);
    let functions: [Case; 17] = [
        (Unary::Exp, 8.0, f64::exp),
        (Unary::Expm1, 8.0, f64::exp_m1),
        (Unary::Log, 8.0, f64::ln),
        (Unary::Log1p, 8.0, f64::ln_1p),
        (Unary::Log2, 1.0, f64::log2),
        (Unary::Log10, 1.0, f64::log10),
        (Unary::Sin, 8.0, f64::sin),
        (Unary::Cos, 8.0, f64::cos),
        (Unary::Tanh, 8.0, f64::tanh),
        (Unary::Erf, 8.0, libm::erf),
        (Unary::Sqrt, 1.0, f64::sqrt),
        (Unary::Neg, 0.0, |x| -x),
        (Unary::Abs, 0.0, f64::abs),
        (Unary::Floor, 0.0, f64::floor),
        (Unary::Ceil, 0.0, f64::ceil),
        (Unary::Trunc, 0.0, f64::trunc),
        (Unary::Round, 0.0, f64::round_ties_even),
    ];
    let mut runner = Runner::open(backend)?;
    for (op, limit, exact) in functions {
        let name = format!("{op:?}");
        let f = |x: &Expr, _: &Expr| unary(op, x);
        check(&mut runner, (&name, limit), (&x, &x), f, |x, _| exact(x));
    }
    Ok(())
}

fn functions_of_two_numbers_are_accurate_everywhere(backend: Backend) -> Outcome {
    let (mut a, mut b) = pairs(&edge_floats());
    a.extend(normal_floats(4, 50_000).chain(uniform(5, 50_000, -30.0, 30.0)));
    b.extend(normal_floats(6, 50_000).chain(uniform(7, 50_000, -30.0, 30.0)));
    let truth = |holds| f64::from(u8::from(holds));
    let unordered = |a: f64, b: f64| (a.is_nan() || b.is_nan()).then_some(f64::NAN);
    let mut runner = Runner::open(backend)?;
    for (op, limit) in [
        (Binary::Add, 0.0),
        (Binary::Sub, 0.0),
        (Binary::Mul, 0.0),
        (Binary::Div, 1.0),
        (Binary::Rem, 0.0),
        (Binary::Pow, 8.0),
        (Binary::Max, 0.0),
        (Binary::Min, 0.0),
        (Binary::Eq, 0.0),
        (Binary::Ne, 0.0),
        (Binary::Lt, 0.0),
        (Binary::Le, 0.0),
    ] {
        let exact = |a: f64, b: f64| match op {
            Binary::Add => a + b,
            Binary::Sub => a - b,
            Binary::Mul => a * b,
            Binary::Div => a / b,
            Binary::Rem => a % b,
            Binary::Pow => a.powf(b),
            Binary::Max => unordered(a, b).unwrap_or(a.max(b)),
            Binary::Min => unordered(a, b).unwrap_or(a.min(b)),
            Binary::Eq => truth(a == b),
            Binary::Ne => truth(a != b),
            Binary::Lt => truth(a < b),
            _ => truth(a <= b),
        };
        // Either zero may be taken for the greater.
        let ordering = matches!(op, Binary::Max | Binary::Min);
        let all = a.iter().copied().zip(b.iter().copied());
        let (a, b): (Vec<_>, Vec<_>) = all.filter(|&pair| !ordering || pair != (0.0, 0.0)).unzip();
        let name = format!("{op:?}");
        let f = |a: &Expr, b: &Expr| binary(op, a, b);
        check(&mut runner, (&name, limit), (&a, &b), f, exact);
    }
    Ok(())
}

fn powers_are_accurate_up_to_overflow(backend: Backend) -> Outcome {
    let near_one = uniform(8, 100_000, 0.5, 2.0).chain(uniform(9, 20_000, 0.999, 1.001));
    let bases = Vec::from_iter(near_one.chain(normal_floats(10, 50_000).map(f32::abs)));
    let logs = uniform(11, bases.len(), -87.0, 88.0);
    let powers = Vec::from_iter(logs.zip(&bases).map(|(log, base)| log / base.ln()));
    let pow = |a: &Expr, b: &Expr| binary(Binary::Pow, a, b);
    let mut runner = Runner::open(backend)?;
    check(&mut runner, ("pow", 8.0), (&bases, &powers), pow, f64::powf);
    Ok(())
}

fn results_that_a_float_can_hold_are_exact(backend: Backend) -> Outcome {
    let mut runner = Runner::open(backend)?;
    let (a, b) = pairs(&Vec::from_iter((1..300).map(|n| n as f32)));
    let products = Vec::from_iter(a.iter().zip(&b).map(|(a, b)| a * b));
    check(
        &mut runner,
        ("div", 0.0),
        (&products, &b),
        |a, b| a / b,
        |a, b| a / b,
    );
    let root = |a: &Expr, _: &Expr| unary(Unary::Sqrt, a);
    let squares = Vec::from_iter((0..4096).map(|n| (n * n) as f32));
    check(
        &mut runner,
        ("sqrt", 0.0),
        (&squares, &squares),
        root,
        |a, _| a.sqrt(),
    );
    let (bases, powers) = ([10.0, -3.0, 2.0, 7.0, 2.0], [7.0, 15.0, 100.0, 8.0, -20.0]);
    let pow = |a: &Expr, b: &Expr| binary(Binary::Pow, a, b);
    check(&mut runner, ("pow", 0.0), (&bases, &powers), pow, f64::powf);
    Ok(())
}

fn algebra_that_is_false_of_floats_is_not_applied(backend: Backend) -> Outcome {
    type Case = (&'static str, fn(&Expr) -> Expr, fn(f32) -> f32);
    #[allow(clippy::eq_op, reason = "these are what a compiler would fold")]
    let cases: [Case; 10] = [
        ("x - x", |x| x - x, |x| x - x),
        ("x + -x", |x| x + unary(Unary::Neg, x), |x| x + -x),
        ("x * 0", |x| x * real(0.0), |x| x * 0.0),
        ("x / x", |x| x / x, |x| x / x),
        ("x / 4", |x| x / real(4.0), |x| x / 4.0),
        ("x / 0", |x| x / real(0.0), |x| x / 0.0),
        ("x + 1 - x", |x| x + real(1.0) - x, |x| x + 1.0 - x),
        ("x != x", |x| binary(Binary::Ne, x, x), |x| (x != x).into()),
        (
            "x - inf",
            |x| x + real(-f32::INFINITY),
            |x| x - f32::INFINITY,
        ),
        ("3e38 * 9", |_| real(3e38) * real(9.0), |_| f32::INFINITY),
    ];
    let x = edge_floats();
    let mut runner = Runner::open(backend)?;
    for (name, f, exact) in cases {
        let exact = |x: f64, _| exact(x as f32).into();
        check(&mut runner, (name, 0.0), (&x, &x), |x, _| f(x), exact);
    }
    for value in x {
        let exact = |_, _| value.into();
        check(
            &mut runner,
            ("literal", 0.0),
            (&[0.0], &[0.0]),
            |_, _| real(value),
            exact,
        );
    }
    Ok(())
}
