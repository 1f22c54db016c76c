//! `math`. It uses `libm` on every platform, so a script computes the same numbers everywhere.

use std::f64::consts;

use crate::builtins::exceptions::OVERFLOW_ERROR;
use crate::native::{Args, NativeFunction, NativeModule, function};
use crate::object::{Exception, Result, Value};
use crate::protocol::float_to_int;
use crate::vm::Vm;

pub(super) static MATH: NativeModule = NativeModule::new("math")
    .functions(&[FUNCTIONS])
    .setup(|_, module| {
        module.set("pi", consts::PI);
        module.set("tau", consts::TAU);
        module.set("e", consts::E);
        module.set("inf", f64::INFINITY);
        module.set("nan", f64::NAN);
        Ok(())
    })
    .source(include_str!("python/math.py"));

static FUNCTIONS: &[NativeFunction] = &[
    function("sqrt", |vm, args| unary(vm, args, f64::sqrt)),
    function("cbrt", |vm, args| unary(vm, args, libm::cbrt)),
    function("exp", |vm, args| growing(vm, args, libm::exp)),
    function("exp2", |vm, args| growing(vm, args, libm::exp2)),
    function("expm1", |vm, args| growing(vm, args, libm::expm1)),
    function("log", log),
    function("log2", |vm, args| unary(vm, args, libm::log2)),
    function("log10", |vm, args| unary(vm, args, libm::log10)),
    function("log1p", |vm, args| unary(vm, args, libm::log1p)),
    function("sin", |vm, args| unary(vm, args, libm::sin)),
    function("cos", |vm, args| unary(vm, args, libm::cos)),
    function("tan", |vm, args| unary(vm, args, libm::tan)),
    function("asin", |vm, args| unary(vm, args, libm::asin)),
    function("acos", |vm, args| unary(vm, args, libm::acos)),
    function("atan", |vm, args| unary(vm, args, libm::atan)),
    function("sinh", |vm, args| growing(vm, args, libm::sinh)),
    function("cosh", |vm, args| growing(vm, args, libm::cosh)),
    function("tanh", |vm, args| unary(vm, args, libm::tanh)),
    function("asinh", |vm, args| unary(vm, args, libm::asinh)),
    function("acosh", |vm, args| unary(vm, args, libm::acosh)),
    function("atanh", |vm, args| unary(vm, args, libm::atanh)),
    function("erf", |vm, args| unary(vm, args, libm::erf)),
    function("erfc", |vm, args| unary(vm, args, libm::erfc)),
    function("gamma", |vm, args| growing(vm, args, libm::tgamma)),
    function("lgamma", |vm, args| unary(vm, args, libm::lgamma)),
    function("fabs", |vm, args| unary(vm, args, f64::abs)),
    function("degrees", |vm, args| unary(vm, args, f64::to_degrees)),
    function("radians", |vm, args| unary(vm, args, f64::to_radians)),
    function("atan2", |vm, args| binary(vm, args, libm::atan2)),
    function("copysign", |vm, args| binary(vm, args, f64::copysign)),
    function("fmod", |vm, args| binary(vm, args, libm::fmod)),
    function("pow", |vm, args| binary(vm, args, libm::pow)),
    function("ldexp", |vm, args| {
        binary(vm, args, |x, exponent| libm::ldexp(x, exponent as i32))
    }),
    function("nextafter", |vm, args| binary(vm, args, libm::nextafter)),
    function("frexp", |vm, args| {
        let (mantissa, exponent) = libm::frexp(argument(vm, args)?);
        Ok(Value::tuple([mantissa.into(), Value::Int(exponent.into())]))
    }),
    function("modf", |vm, args| {
        let (fraction, whole) = libm::modf(argument(vm, args)?);
        Ok(Value::tuple([fraction.into(), whole.into()]))
    }),
    function("hypot", |vm, args| {
        let mut sides = args.between(0, usize::MAX)?.iter();
        sides
            .try_fold(0.0, |length, side| Ok(libm::hypot(length, vm.float(side)?)))
            .map(Value::Float)
    }),
    function("floor", |vm, args| whole(vm, args, f64::floor)),
    function("ceil", |vm, args| whole(vm, args, f64::ceil)),
    function("trunc", |vm, args| whole(vm, args, f64::trunc)),
    function("isnan", |vm, args| Ok(argument(vm, args)?.is_nan().into())),
    function("isinf", |vm, args| {
        Ok(argument(vm, args)?.is_infinite().into())
    }),
    function("isfinite", |vm, args| {
        Ok(argument(vm, args)?.is_finite().into())
    }),
    function("isqrt", |vm, args| {
        let root = vm.int(&args.exactly::<1>()?[0])?.checked_isqrt();
        root.map(Value::Int).ok_or_else(domain_error)
    }),
];

fn argument(vm: &Vm, args: Args) -> Result<f64> {
    vm.float(&args.exactly::<1>()?[0])
}

fn domain_error() -> Exception {
    Exception::value_error("math domain error")
}

/// Refuses a NaN or an infinity that the inputs do not account for.
fn checked(inputs: &[f64], result: f64, can_overflow: bool) -> Result<f64> {
    let is_new_nan = result.is_nan() && !inputs.iter().any(|it| it.is_nan());
    let is_new_infinity = result.is_infinite() && inputs.iter().all(|it| it.is_finite());
    match (is_new_nan, is_new_infinity) {
        (false, false) => Ok(result),
        (false, true) if can_overflow => Err(Exception::new(&OVERFLOW_ERROR, "math range error")),
        _ => Err(domain_error()),
    }
}

fn unary(vm: &Vm, args: Args, function: fn(f64) -> f64) -> Result {
    let x = argument(vm, args)?;
    checked(&[x], function(x), false).map(Value::Float)
}

fn growing(vm: &Vm, args: Args, function: fn(f64) -> f64) -> Result {
    let x = argument(vm, args)?;
    checked(&[x], function(x), x != 0.0).map(Value::Float)
}

fn binary(vm: &Vm, args: Args, function: fn(f64, f64) -> f64) -> Result {
    let [x, y] = args.exactly()?;
    let (x, y) = (vm.float(x)?, vm.float(y)?);
    checked(&[x, y], function(x, y), x != 0.0).map(Value::Float)
}

fn log(vm: &Vm, args: Args) -> Result {
    let natural = |value| {
        vm.float(value)
            .and_then(|x| checked(&[x], libm::log(x), false))
            .map(Value::Float)
    };
    match args.between(1, 2)? {
        [x, base] => vm.binary(
            ruff_python_ast::Operator::Div,
            &natural(x)?,
            &natural(base)?,
        ),
        values => natural(&values[0]),
    }
}

fn whole(vm: &Vm, args: Args, round: fn(f64) -> f64) -> Result {
    match args.exactly::<1>()?[0].as_int() {
        Some(integer) => Ok(integer.into()),
        None => float_to_int(round(argument(vm, args)?)).map(Value::Int),
    }
}
