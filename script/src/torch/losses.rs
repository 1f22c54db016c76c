//! The losses of `torch.nn.functional`.

use lockstep_core::{ClassLoss, MarginLoss, Operation, Reduce, Tensor, binding};
use lockstep_python::{Exception, Result, Value};

use super::argument::{invalid, parameter_groups};
use super::autocast::Full;
use super::call::{Call, bindings};

bindings! {
    static DISTANCES: Elementwise;
    mse_loss(input: Full, target: Full, reduction: Reduce) => input.mse_loss(&target, reduction);
    l1_loss(input: Full, target: Full, reduction: Reduce) => input.l1_loss(&target, reduction);
    smooth_l1_loss(input: Full, target: Full, reduction: Reduce, beta: f64 = 1.0) =>
        input.smooth_l1_loss(&target, beta, reduction);
    huber_loss(input: Full, target: Full, reduction: Option<String>, delta: f64 = 1.0) =>
        binding::huber_loss(&input, &target, delta, named(reduction.as_deref())?);
    binary_cross_entropy(input: Full, target: Full, weight: Option<Full>, reduction: Reduce) =>
        weighted("binary_cross_entropy", [&input, &target], weight, reduction, |reduce| {
            input.binary_cross_entropy(&target, reduce)
        });
}

bindings! {
    static FUNCTIONS;
    binary_cross_entropy_with_logits(
        input: Full,
        target: Full,
        weight: Option<Full>,
        reduction: Reduce,
        pos_weight: Option<Full>,
    ) => weighted("binary_cross_entropy_with_logits", [&input, &target], weight, reduction, |reduce| {
        input.binary_cross_entropy_with_logits(&target, pos_weight.as_deref(), reduce)
    });
    soft_margin_loss(input: Full, target: Full, reduction: Reduce) =>
        binding::soft_margin_loss(&input, &target, reduction);
    kl_div(input: Full, target: Full, reduction: ReductionName, log_target: bool = false) => {
        let divergence = if log_target { binding::kl_div_of_logs } else { Tensor::kl_div };
        match reduction.0.as_deref() {
            Some("batchmean") => {
                let batch = input.shape().first().copied().unwrap_or(1);
                divergence(&input, &target, Reduce::Sum)?.div(batch as f64)
            }
            name => divergence(&input, &target, named(name)?),
        }
    };
    gaussian_nll_loss(
        input: Full,
        target: Full,
        var: Full,
        full: bool = false,
        eps: f64 = 1e-6,
        reduction: Option<String>,
    ) => {
        let reduce = named(reduction.as_deref())?;
        binding::gaussian_nll_loss([&input, &var], &target, (full, eps), reduce)
    };

    nll_loss(input: Full, target: Tensor, settings: ClassLoss) => input.nll_loss(&target, settings);
    cross_entropy(input: Full, target: Full, settings: ClassLoss, label_smoothing: f64 = 0.0) =>
        input.cross_entropy(&target, settings.label_smoothing(label_smoothing));
    multi_margin_loss(
        input: Full,
        target: Tensor,
        p: i64 = 1,
        margin: f64 = 1.0,
        weight: Option<Tensor>,
        reduction: Reduce,
    ) => {
        if p != 1 && p != 2 {
            return Err(invalid("p", &p.to_string(), "1 or 2"));
        }
        let settings = MarginLoss::default().reduce(reduction).weight(weight);
        input.multi_margin_loss(&target, settings.margin(margin).squared(p == 2))
    };

    margin_ranking_loss(
        input1: Full,
        input2: Full,
        target: Tensor,
        margin: f64 = 0.0,
        reduction: Reduce,
    ) => binding::margin_ranking_loss([&input1, &input2], &target, margin, reduction);
    hinge_embedding_loss(input: Full, target: Tensor, margin: f64 = 1.0, reduction: Reduce) =>
        binding::hinge_embedding_loss(&input, &target, margin, reduction);
    cosine_embedding_loss(
        input1: Full,
        input2: Full,
        target: Tensor,
        margin: f64 = 0.0,
        reduction: Reduce,
    ) => binding::cosine_embedding_loss([&input1, &input2], &target, margin, reduction);
    triplet_margin_loss(
        anchor: Full,
        positive: Full,
        negative: Full,
        margin: f64 = 1.0,
        p: f64 = 2.0,
        eps: f64 = 1e-6,
        swap: bool = false,
        reduction: Reduce,
    ) => {
        let triplet = [&*anchor, &positive, &negative];
        binding::triplet_margin_loss(triplet, (margin, swap), (p, eps), reduction)
    };
}

/// The parameter `reduction`, or what the older `size_average` and `reduce` before it stand for.
struct ReductionName(Option<String>);

impl ReductionName {
    fn after(call: &mut Call, size_average: Option<bool>) -> Result<Self> {
        let (reduce, name) = (call.argument("reduce")?, call.argument("reduction")?);
        Ok(Self(match (size_average, reduce) {
            (None, None) => name,
            (_, Some(false)) => Some("none".into()),
            (Some(false), _) => Some("sum".into()),
            _ => None,
        }))
    }

    fn whole(call: &mut Call) -> Result<Self> {
        let size_average = call.argument("size_average")?;
        Self::after(call, size_average)
    }
}

parameter_groups! {
    ReductionName => |call| ReductionName::whole(call)?;
    Reduce => |call| named(ReductionName::whole(call)?.0.as_deref())?;
    ClassLoss => |call| {
        let weight = call.argument::<Tensor>("weight")?;
        let size_average = call.argument("size_average")?;
        let ignored = call.argument::<i64>("ignore_index")?.unwrap_or(-100);
        let reduce = named(ReductionName::after(call, size_average)?.0.as_deref())?;
        Self::default().weight(weight).ignore_index(ignored).reduce(reduce)
    };
}

fn named(reduction: Option<&str>) -> Result<Reduce> {
    match reduction {
        Some("none") => Ok(Reduce::None),
        Some("mean") | None => Ok(Reduce::Mean),
        Some("sum") => Ok(Reduce::Sum),
        Some(other) => Err(invalid("reduction", other, "'none', 'mean' or 'sum'")),
    }
}

/// Scales each element's `loss` by its `weight` before they are combined.
fn weighted(
    name: &'static str,
    [input, target]: [&Tensor; 2],
    weight: Option<Full>,
    reduce: Reduce,
    loss: impl FnOnce(Reduce) -> lockstep_core::Result<Tensor>,
) -> Result<Tensor> {
    let _op = Operation::enter(name);
    let (wanted, given) = (input.shape(), target.shape());
    if given != wanted {
        let problem = format!("{name}: the target's size, {given}, must be the input's, {wanted}");
        return Err(Exception::value_error(problem));
    }
    let Some(weight) = weight else {
        return Ok(loss(reduce)?);
    };
    let losses = loss(Reduce::None)?;
    let weighted = reduce.apply(&losses.mul(weight.expand(losses.shape())?)?)?;
    Ok(match losses.grad_fn() {
        Some(step) => binding::named(weighted, step.name().to_owned()),
        None => weighted,
    })
}
