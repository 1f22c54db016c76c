//! Samplers. Each takes its `generator` last, once the device of its result is known.

use std::cell::RefCell;

use lockstep_core::binding::{Constraint, Validator};
use lockstep_core::{DType, Generator, Operation, Shape, Tensor, binding, no_grad};
use lockstep_python::{Exception, Result, Value, Vm};

use super::argument::{Argument, Other, Spread, parameter_groups};
use super::call::{Call, bindings};
use super::create::Options;
use super::generator::Stream;
use super::layout::Layout;
use super::output::Either;
use super::tensor::TensorObject;

bindings! {
    static FUNCTIONS;
    rand(size: Spread<usize>, with: Options, generator: Stream) =>
        with.make(with.float, |dtype, on| Tensor::rand(&size[..], dtype, on, &mut generator.get()));
    randn(size: Spread<usize>, with: Options, generator: Stream) =>
        with.make(with.float, |dtype, on| {
            Tensor::randn(&size[..], dtype, on, &mut generator.get())
        });
    rand_like(input: Tensor, with: Like, generator: Stream) =>
        with.fill("rand", &input, |it| it.uniform_(0.0, 1.0, &mut generator.get()));
    randn_like(input: Tensor, with: Like, generator: Stream) =>
        with.fill("randn", &input, |it| it.normal_(0.0, 1.0, &mut generator.get()));
    randint_like(input: Tensor, bounds: Bounds, with: Like, generator: Stream) =>
        with.fill("randint", &input, |it| {
            binding::random_(it, Some(bounds.0), &mut generator.get())
        });
    randint(bounds: Bounds, size: Shape, with: Options, generator: Stream) =>
        with.make(DType::I64, |dtype, on| {
            Tensor::randint(bounds.0, size, dtype, on, &mut generator.get())
        });
    randperm(n: usize, with: Options, generator: Stream) =>
        with.make(DType::I64, |dtype, on| {
            Tensor::randperm(n, on, &mut generator.get())?.to_dtype(dtype)
        });
    normal(
        mean: Moment = Either::Left(0.0),
        std: Moment = Either::Left(1.0),
        size: Option<Shape>,
        with: Options,
        generator: Stream,
    ) =>
        match (mean, std, size) {
            (Either::Left(mean), Either::Left(std), Some(size)) => with.make(with.float, |dtype, on| {
                Tensor::zeros(size, dtype, on)?.normal_(mean, std, &mut generator.get()).cloned()
            })?,
            (mean, std, None) => normal(mean, std, &mut generator.get())?,
            _ => return Err(Exception::type_error("normal() takes a size only with two numbers")),
        };
}

bindings! {
    static SHARED;
    bernoulli(input: Tensor, p: Option<f64>, generator: Stream) => match p {
        Some(p) => {
            let _op = Operation::enter("bernoulli");
            let result = Tensor::zeros(input.shape(), input.dtype(), input.device())?;
            binding::bernoulli_(&result, &p.into(), &mut generator.get()).cloned()
        }
        None => input.bernoulli(&mut generator.get()),
    };
    multinomial(input: Tensor, num_samples: usize, replacement: bool = false, generator: Stream) =>
        input.multinomial(num_samples, replacement, &mut generator.get());
}

bindings! {
    static METHODS;
    uniform_(input: Tensor, from: f64 = 0.0, to: f64 = 1.0, generator: Stream) =>
        input.uniform_(from, to, &mut generator.get());
    normal_(input: Tensor, mean: f64 = 0.0, std: f64 = 1.0, generator: Stream) =>
        input.normal_(mean, std, &mut generator.get());
    bernoulli_(input: Tensor, p: Other = 0.5.into(), generator: Stream) =>
        binding::bernoulli_(&input, &p, &mut generator.get());
    random_(input: Tensor, from: Option<i64>, to: Option<i64>, generator: Stream) => {
        let range = match (from, to) {
            (Some(from), Some(to)) => Some(from..to),
            _ => from.or(to).map(|to| 0..to),
        };
        binding::random_(&input, range, &mut generator.get())
    };
    exponential_(input: Tensor, lambd: f64 = 1.0, generator: Stream) =>
        input.exponential_(lambd, &mut generator.get());
}

bindings! {
    static INTERNAL;
    validate(
        vm: Vm,
        value: Tensor,
        problem: String,
        low: Other,
        high: Other,
        is_open: bool,
        is_whole: bool,
    ) => {
        let constraint = Constraint { low, high, is_open, is_whole };
        vm.state::<RefCell<Validator>>().borrow_mut().check(&value, &constraint, &problem)
    };
    orthogonal_(tensor: Tensor, gain: f64, generator: Stream) =>
        tensor.init_orthogonal_(gain, &mut generator.get());
    trunc_normal_(tensor: Tensor, mean: f64, std: f64, a: f64, b: f64, generator: Stream) =>
        tensor.init_truncated_normal_((mean, std), a..=b, &mut generator.get());
}

/// The keywords of a `*_like` sampler. Its result's strides decide the order of the draws, so the
/// result has to have them before it is filled.
struct Like(Options, Layout);

parameter_groups! {
    Like => |call| {
        call.layout = Layout::Preserved;
        let options = call.argument("options")?.ok_or_else(|| call.missing("options"))?;
        Self(options, std::mem::replace(&mut call.layout, Layout::Plain))
    };
}

impl Like {
    fn fill(
        &self,
        name: &'static str,
        input: &Tensor,
        draw: impl FnOnce(&Tensor) -> lockstep_core::Result<&Tensor>,
    ) -> Result<Tensor> {
        let _op = Operation::enter(name);
        self.0.make(input.dtype(), |dtype, device| {
            let blank = Tensor::zeros(input.shape(), dtype, device)?;
            let blank = match self.1 {
                Layout::Plain => blank,
                Layout::ChannelsLast(rank) => binding::with_channels_last(blank, rank)?,
                _ => binding::strided_like(blank, std::slice::from_ref(input)),
            };
            draw(&blank).cloned()
        })
    }
}

/// A mean or a standard deviation.
type Moment = Either<f64, Tensor>;

impl Argument for Moment {
    fn convert(call: &mut Call, value: &Value) -> Result<Self> {
        match value.payload::<TensorObject>() {
            Some(_) => Tensor::convert(call, value).map(Self::Right),
            None => f64::convert(call, value).map(Self::Left),
        }
    }
}

/// A sample of the shape of the tensors among `mean` and `std`. No gradient passes through it.
fn normal(mean: Moment, std: Moment, generator: &mut Generator) -> Result<Tensor> {
    let _op = Operation::enter("normal");
    let mut noise = |like: Tensor, std| like.zeros_like()?.normal_(0.0, std, generator).cloned();
    let sample = no_grad(|| match (mean, std) {
        (Either::Left(_), Either::Left(_)) => None,
        (Either::Right(mean), Either::Left(std)) => Some(noise(mean.clone(), std) + mean),
        (Either::Left(mean), Either::Right(std)) => {
            Some((noise(std.clone(), 1.0) * std).and_then(|spread| spread.add(mean)))
        }
        (Either::Right(mean), Either::Right(std)) => {
            Some(mean.add(&std).and_then(|like| noise(like, 1.0)) * std + mean)
        }
    });
    Ok(sample.ok_or_else(|| Exception::type_error("normal() of two numbers needs a size"))??)
}

/// `randint`'s `low` and `high`, of which the first may be left out.
struct Bounds(std::ops::Range<i64>);

parameter_groups! {
    Bounds => |call| {
        let first = call.argument("low")?;
        let second = match call.peek().and_then(|next| next.with_items(|_| ())) {
            Some(()) => call.keyword_argument("high")?,
            None => call.argument("high")?,
        };
        match (first, second) {
            (Some(low), Some(high)) => Self(low..high),
            (Some(high), None) | (None, Some(high)) => Self(0..high),
            (None, None) => return Err(call.missing("high")),
        }
    };
}
