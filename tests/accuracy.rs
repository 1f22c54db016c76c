//! Each elementary float32 function, as a user calls it, is within 8 ulp over its whole range.
//!
//! `ir::maths` holds the primitives to that. This adds their compositions, and measures: with
//! `LOCKSTEP_SWEEP` set to a number of points for each function, it prints the worst errors.

use lockstep::{Device, Result, Tensor};

use crate::support::samples::{edge_floats, pairs, random, uniform};
use crate::support::{Backend, Outcome, Test, ulps};

pub fn tests() -> Vec<Test> {
    Vec::from_iter(on_devices!(Backend::GPUS => elementary_functions_are_within_8_ulp))
}

const BOUND: f64 = 8.0;
const QUICK_POINTS: usize = 60_000;
const BATCH_POINTS: usize = 1 << 21;
/// How far from zero a periodic function is accurate.
const PERIODIC: f32 = 1e5;

struct Function {
    name: &'static str,
    apply: fn(&Tensor, &Tensor) -> Result<Tensor>,
    exact: fn(f64, f64) -> f64,
    domain: Domain,
}

#[derive(Clone, Copy)]
enum Domain {
    /// Every float, with extra points between these, where the result varies most.
    Line(f64, f64),
    Periodic,
    Quotients,
    Powers,
}

macro_rules! of_one {
    ($($name:literal: $apply:expr, $exact:expr, $domain:expr;)*) => {
        [$(Function {
            name: $name,
            apply: |x, _| ($apply as fn(&Tensor) -> Result<Tensor>)(x),
            exact: |x, _| ($exact as fn(f64) -> f64)(x),
            domain: $domain,
        }),*]
    };
}

fn functions() -> impl Iterator<Item = Function> {
    use Domain::{Line, Periodic};
    let of_one = of_one! {
        "exp(x)": Tensor::exp, f64::exp, Line(-90.0, 90.0);
        "exp2(x)": Tensor::exp2, f64::exp2, Line(-130.0, 130.0);
        "expm1(x)": Tensor::expm1, f64::exp_m1, Line(-20.0, 90.0);
        "log(x)": Tensor::log, f64::ln, Line(0.5, 2.0);
        "log2(x)": Tensor::log2, f64::log2, Line(0.5, 2.0);
        "log10(x)": Tensor::log10, f64::log10, Line(0.5, 2.0);
        "log1p(x)": Tensor::log1p, f64::ln_1p, Line(-1.0, 1.0);
        "sqrt(x)": Tensor::sqrt, f64::sqrt, Line(1.0, 4.0);
        "rsqrt(x)": Tensor::rsqrt, |x| x.sqrt().recip(), Line(1.0, 4.0);
        "reciprocal(x)": Tensor::reciprocal, f64::recip, Line(1.0, 2.0);
        "sin(x)": Tensor::sin, f64::sin, Periodic;
        "cos(x)": Tensor::cos, f64::cos, Periodic;
        "tan(x)": Tensor::tan, f64::tan, Periodic;
        "sinh(x)": Tensor::sinh, f64::sinh, Line(-90.0, 90.0);
        "cosh(x)": Tensor::cosh, f64::cosh, Line(-90.0, 90.0);
        "tanh(x)": Tensor::tanh, f64::tanh, Line(-10.0, 10.0);
        "sigmoid(x)": Tensor::sigmoid, |x| (1.0 + (-x).exp()).recip(), Line(-90.0, 20.0);
        "erf(x)": Tensor::erf, libm::erf, Line(-4.5, 4.5);
        "x ** 3": |x| x.pow(3), |x| x.powi(3), Line(1.0, 2.0);
        "x ** -2": |x| x.pow(-2), |x| x.powi(-2), Line(1.0, 2.0);
    };
    let of_two = [
        Function {
            name: "x / y",
            apply: |x, y| x.div(y),
            exact: |x, y| x / y,
            domain: Domain::Quotients,
        },
        Function {
            name: "x ** y",
            apply: |x, y| x.pow(y),
            exact: f64::powf,
            domain: Domain::Powers,
        },
    ];
    of_one.into_iter().chain(of_two)
}

impl Domain {
    /// The edges, then about `count` points: half of any bits, and half where they matter most.
    fn points(self, seed: u64, count: usize) -> (Vec<f32>, Vec<f32>) {
        let half = count / 2;
        let any = |salt: u64| random(4 * seed + salt, half).map(|z| f32::from_bits(z as u32));
        let between = |salt: u64, low, high| uniform(4 * seed + salt, half, low, high);
        let (mut x, mut y) = pairs(&edge_floats());
        x.extend(any(0));
        y.extend(any(1));
        match self {
            Self::Line(low, high) => x.extend(between(2, low, high)),
            Self::Periodic => {
                x.retain(|x| x.abs() <= PERIODIC || !x.is_finite());
                x.extend(between(2, (-PERIODIC).into(), PERIODIC.into()));
                let zeros = (1..).map(|k| (f64::from(k) * std::f64::consts::FRAC_PI_2) as f32);
                x.extend(zeros.take_while(|&x| x <= PERIODIC));
            }
            Self::Quotients => {
                x.extend(between(2, 1.0, 2.0));
                y.extend(between(3, 1.0, 2.0));
            }
            Self::Powers => {
                let bases =
                    Vec::from_iter(between(2, -3.0, 3.0).map(|z| z.powi(4).copysign(z).exp()));
                let logs = between(3, -87.0, 88.0);
                y.extend(logs.zip(&bases).map(|(log, base)| log / base.ln()));
                x.extend(bases);
            }
        }
        y.resize(x.len(), 1.0);
        (x, y)
    }

    fn describe(self, (x, y): (f32, f32)) -> String {
        match self {
            Self::Line(..) | Self::Periodic => format!("{x:e}"),
            Self::Quotients | Self::Powers => format!("{x:e}, {y:e}"),
        }
    }
}

impl Function {
    /// In ulp. A subnormal operand may be read as zero, and a subnormal result need only be tiny.
    fn error(&self, (x, y): (f32, f32), got: f32) -> f64 {
        let from = |x: f32, y: f32| match (self.exact)(x.into(), y.into()) {
            exact if exact != 0.0 && exact.abs() < f32::MIN_POSITIVE.into() => {
                if got.abs() <= f32::MIN_POSITIVE {
                    0.0
                } else {
                    f64::INFINITY
                }
            }
            exact => ulps(got, exact),
        };
        if !x.is_subnormal() && !y.is_subnormal() {
            return from(x, y);
        }
        let readings = |x: f32| {
            [
                x,
                if x.is_subnormal() {
                    0.0_f32.copysign(x)
                } else {
                    x
                },
            ]
        };
        let errors = readings(x).map(|x| readings(y).map(|y| from(x, y)));
        errors.into_iter().flatten().fold(f64::INFINITY, f64::min)
    }

    /// The worst error, and its operands.
    fn sweep(&self, device: &Device, points: usize) -> Outcome<(f64, (f32, f32))> {
        let mut worst = (0.0, (0.0, 0.0));
        for batch in 0..points.div_ceil(BATCH_POINTS) {
            let count = (points - batch * BATCH_POINTS).min(BATCH_POINTS);
            let (x, y) = self.domain.points(batch as u64, count);
            let upload = |numbers: &Vec<f32>| Tensor::from_vec(numbers.clone(), [x.len()], device);
            let results: Vec<f32> = (self.apply)(&upload(&x)?, &upload(&y)?)?.to_vec_blocking()?;
            for (operands, got) in x.into_iter().zip(y).zip(results) {
                let error = self.error(operands, got);
                if error > worst.0 {
                    worst = (error, operands);
                }
            }
        }
        Ok(worst)
    }
}

fn elementary_functions_are_within_8_ulp(device: &Device) -> Outcome {
    let asked = std::env::var("LOCKSTEP_SWEEP").ok();
    let points = asked.as_deref().map_or(Ok(QUICK_POINTS), str::parse).ok();
    let points = points
        .filter(|&points| points > 0)
        .ok_or("LOCKSTEP_SWEEP is a number of points")?;
    let mut table = format!("\n{device}, {points} points for each function\n\n");
    table += "| Function | Worst error (ulp) | At |\n| --- | --- | --- |\n";
    let mut missed = Vec::new();
    for function in functions() {
        let (error, operands) = function.sweep(device, points)?;
        let (name, at) = (function.name, function.domain.describe(operands));
        table += &format!("| `{name}` | {error:.2} | {at} |\n");
        missed.extend((error > BOUND).then_some(name));
    }
    assert!(missed.is_empty(), "{missed:?} miss the bound:\n{table}");
    if asked.is_some() {
        println!("{table}");
    }
    Ok(())
}
