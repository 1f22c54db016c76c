//! `torch.nn.functional`.

use lockstep_core::{
    Attention, ClassLoss, Conv, DType, MarginLoss, Operation, Pool, Reduce, Scalar, Shape, Tensor,
    binding, scaled_dot_product_attention,
};

use super::argument::{Argument, Few, Keyword, arguments, parameter_groups};
use super::call::{Call, bindings};
use super::random::Stream;
use super::reductions::in_type;
use crate::object::{Exception, Result, Value};
use crate::vm::Vm;

bindings! {
    static LAYERS;
    linear(input: Tensor, weight: Tensor, bias: Option<Tensor>) =>
        input.linear(&weight, bias.as_ref());
    embedding(input: Tensor, weight: Tensor, padding_idx: Option<i64>) =>
        weight.embedding(&input, padding_idx);
    one_hot(tensor: Tensor, num_classes: usize) => tensor.one_hot(num_classes);
    pad(input: Tensor, pad: Vec<i64>, mode: Option<String>, value: Scalar = Scalar::Int(0)) =>
        input.pad(&pad_widths(&pad, mode.as_deref())?, value);

    sigmoid(input: Tensor) => input.sigmoid();
    logsigmoid(input: Tensor) => input.log_sigmoid();
    tanh(input: Tensor) => input.tanh();
    relu(input: Tensor, inplace: bool = false) =>
        maybe_in_place("relu", &input, inplace, Tensor::relu);
    silu(input: Tensor, inplace: bool = false) =>
        maybe_in_place("silu", &input, inplace, Tensor::silu);
    elu(input: Tensor, alpha: f64 = 1.0, inplace: bool = false) =>
        maybe_in_place("elu", &input, inplace, |x| x.elu(alpha));
    leaky_relu(input: Tensor, negative_slope: f64 = 0.01, inplace: bool = false) =>
        maybe_in_place("leaky_relu", &input, inplace, |x| x.leaky_relu(negative_slope));
    softplus(input: Tensor, beta: f64 = 1.0, threshold: f64 = 20.0) =>
        input.softplus(beta, threshold);
    gelu(input: Tensor, approximate: Option<String>) => match approximate.as_deref() {
        None | Some("none") => input.gelu(),
        Some("tanh") => input.gelu_tanh(),
        Some(other) => return Err(invalid("approximate", other, "'none' or 'tanh'")),
    };
    softmax(input: Tensor, dim: isize = implicit_axis(&input), dtype: Keyword<DType>) =>
        in_type(input, dtype, |x| x.softmax(dim));
    log_softmax(input: Tensor, dim: isize = implicit_axis(&input), dtype: Keyword<DType>) =>
        in_type(input, dtype, |x| x.log_softmax(dim));
    dropout(vm: Vm, input: Tensor, p: f64 = 0.5, training: bool = true, inplace: bool = false) =>
        maybe_in_place("dropout", &input, inplace && training, |x| match training {
            true => x.dropout(p, &mut Stream::global(&vm).get()),
            false => Ok(x.clone()),
        });
    dropout2d(vm: Vm, input: Tensor, p: f64 = 0.5, training: bool = true, inplace: bool = false) =>
        maybe_in_place("dropout2d", &input, inplace && training, |x| match training {
            true => x.channel_dropout(p, &mut Stream::global(&vm).get()),
            false => Ok(x.clone()),
        });

    rms_norm(
        input: Tensor,
        normalized_shape: Shape,
        weight: Option<Tensor>,
        eps: f64 = epsilon(&input),
    ) => input.rms_norm(&normalized_shape, weight.as_ref(), eps);
    layer_norm(
        input: Tensor,
        normalized_shape: Shape,
        weight: Option<Tensor>,
        bias: Option<Tensor>,
        eps: f64 = 1e-5,
    ) => input.layer_norm(&normalized_shape, weight.as_ref(), bias.as_ref(), eps);
    group_norm(
        input: Tensor,
        num_groups: usize,
        weight: Option<Tensor>,
        bias: Option<Tensor>,
        eps: f64 = 1e-5,
    ) =>
        input.group_norm(num_groups, weight.as_ref(), bias.as_ref(), eps);
    batch_norm(
        input: Tensor,
        running_mean: Option<Tensor>,
        running_var: Option<Tensor>,
        weight: Option<Tensor>,
        bias: Option<Tensor>,
        training: bool = false,
        momentum: f64 = 0.1,
        eps: f64 = 1e-5,
    ) => {
        if running_mean.is_some() != running_var.is_some() {
            return Err(Exception::value_error("give both running statistics, or neither"));
        }
        let running = running_mean.as_ref().zip(running_var.as_ref());
        input.batch_norm(running, weight.as_ref(), bias.as_ref(), training, momentum, eps)
    };

    conv1d(input: Tensor, weight: Tensor, bias: Option<Tensor>, settings: Conv) =>
        input.conv1d(&weight, bias.as_ref(), &settings);
    conv2d(input: Tensor, weight: Tensor, bias: Option<Tensor>, settings: Conv) =>
        input.conv2d(&weight, bias.as_ref(), &settings);
    conv_transpose2d(
        input: Tensor,
        weight: Tensor,
        bias: Option<Tensor>,
        stride: Pair = [1; 2],
        padding: Pair = [0; 2],
        output_padding: Pair = [0; 2],
        groups: usize = 1,
        dilation: Pair = [1; 2],
    ) => {
        let settings = Conv::default().stride(stride).padding(padding).dilation(dilation);
        let settings = settings.output_padding(output_padding).groups(groups);
        input.conv_transpose2d(&weight, bias.as_ref(), &settings)
    };
    max_pool2d(
        input: Tensor,
        kernel_size: Pair,
        stride: Option<Pair>,
        padding: Pair = [0; 2],
        dilation: Pair = [1; 2],
        ceil_mode: bool = false,
    ) => {
        let settings = Pool::default().stride(stride).padding(padding);
        input.max_pool2d(kernel_size, &settings.dilation(dilation).ceil_mode(ceil_mode))
    };
    avg_pool2d(
        input: Tensor,
        kernel_size: Pair,
        stride: Option<Pair>,
        padding: Pair = [0; 2],
        ceil_mode: bool = false,
        count_include_pad: bool = true,
    ) => {
        let settings = Pool::default().stride(stride).padding(padding);
        let settings = settings.ceil_mode(ceil_mode).count_padding(count_include_pad);
        input.avg_pool2d(kernel_size, &settings)
    };
    adaptive_avg_pool2d(input: Tensor, output_size: Pair) => input.adaptive_avg_pool2d(output_size);

    scaled_dot_product_attention(
        vm: Vm,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        attn_mask: Option<Tensor>,
        dropout_p: f64 = 0.0,
        is_causal: bool = false,
        scale: Option<f64>,
    ) => {
        let settings = Attention::default().mask(attn_mask).causal(is_causal).scale(scale);
        let stream = Stream::global(&vm);
        let mut generator = stream.get();
        let dropout = (dropout_p != 0.0).then_some((dropout_p, &mut *generator));
        scaled_dot_product_attention(&query, &key, &value, &settings, dropout)
    };
}

bindings! {
    static LOSSES;
    mse_loss(input: Tensor, target: Tensor, reduction: Reduce) =>
        input.mse_loss(&target, reduction);
    l1_loss(input: Tensor, target: Tensor, reduction: Reduce) => input.l1_loss(&target, reduction);
    smooth_l1_loss(input: Tensor, target: Tensor, reduction: Reduce, beta: Keyword<f64>) =>
        input.smooth_l1_loss(&target, beta.0.unwrap_or(1.0), reduction);
    binary_cross_entropy(input: Tensor, target: Tensor, reduction: Reduce) =>
        input.binary_cross_entropy(&target, reduction);
    binary_cross_entropy_with_logits(
        input: Tensor,
        target: Tensor,
        reduction: Reduce,
        pos_weight: Keyword<Tensor>,
    ) => input.binary_cross_entropy_with_logits(&target, pos_weight.0.as_ref(), reduction);
    kl_div(input: Tensor, target: Tensor, reduction: Keyword<String>) =>
        match reduction.0.as_deref() {
            Some("batchmean") => {
                let batch = input.shape().first().copied().unwrap_or(1);
                input.kl_div(&target, Reduce::Sum)?.div(batch as f64)
            }
            name => input.kl_div(&target, name.map_or(Ok(Reduce::Mean), reduction_named)?),
        };
    nll_loss(input: Tensor, target: Tensor, settings: ClassLoss) =>
        input.nll_loss(&target, settings);
    cross_entropy(
        input: Tensor,
        target: Tensor,
        settings: ClassLoss,
        label_smoothing: Keyword<f64>,
    ) =>
        input.cross_entropy(&target, settings.label_smoothing(label_smoothing.0.unwrap_or(0.0)));
    multi_margin_loss(
        input: Tensor,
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
}

/// A number for height and one for width, which may be given as one.
type Pair = [usize; 2];

arguments! {
    Pair => |call, value| match Few::convert(call, value)?[..] {
        [both] => Ok([both; 2]),
        [height, width] => Ok([height, width]),
        _ => Err(Exception::type_error("expected one number or two")),
    };
}

/// `reduction`, which comes by keyword since deprecated parameters stand before it.
impl Argument for Reduce {
    fn convert(_: &mut Call, value: &Value) -> Result<Self> {
        reduction_named(value.str()?)
    }

    fn read(call: &mut Call, name: &str) -> Result<Option<Self>> {
        Ok(Some(call.keyword_argument(name)?.unwrap_or_default()))
    }
}

parameter_groups! {
    ClassLoss => |call| {
        let weight = call.argument::<Tensor>("weight")?;
        let ignored = call.keyword_argument::<i64>("ignore_index")?.unwrap_or(-100);
        let reduce = call.argument::<Reduce>("reduction")?.unwrap_or_default();
        Self::default().weight(weight).ignore_index(ignored).reduce(reduce)
    };
    Conv => |call| Self::default()
        .stride(call.argument("stride")?.unwrap_or([1; 2]))
        .padding(call.argument("padding")?.unwrap_or([0; 2]))
        .dilation(call.argument("dilation")?.unwrap_or([1; 2]))
        .groups(call.argument::<usize>("groups")?.unwrap_or(1));
}

fn reduction_named(name: &str) -> Result<Reduce> {
    match name {
        "none" => Ok(Reduce::None),
        "mean" => Ok(Reduce::Mean),
        "sum" => Ok(Reduce::Sum),
        other => Err(invalid("reduction", other, "'none', 'mean' or 'sum'")),
    }
}

/// The gap above one in the type that `input` is computed in.
fn epsilon(input: &Tensor) -> f64 {
    match input.dtype() {
        DType::F64 => f64::EPSILON,
        _ => f32::EPSILON.into(),
    }
}

fn invalid(name: &str, given: &str, choices: &str) -> Exception {
    Exception::value_error(format!("{name} must be {choices}, not '{given}'"))
}

/// The axis that a softmax takes when it is told none.
fn implicit_axis(input: &Tensor) -> isize {
    isize::from(!matches!(input.rank(), 0 | 1 | 3))
}

fn pad_widths(widths: &[i64], mode: Option<&str>) -> Result<Vec<(i64, i64)>> {
    match (mode, widths.as_chunks()) {
        (None | Some("constant"), (pairs, [])) => {
            Ok(pairs.iter().map(|&pair| pair.into()).collect())
        }
        (None | Some("constant"), _) => Err(Exception::runtime_error("pad takes widths in pairs")),
        (Some(mode), _) => Err(Exception::not_implemented(format!(
            "pad has no mode '{mode}'"
        ))),
    }
}

fn maybe_in_place(
    name: &'static str,
    input: &Tensor,
    in_place: bool,
    apply: impl FnOnce(&Tensor) -> lockstep_core::Result<Tensor>,
) -> lockstep_core::Result<Tensor> {
    let _op = Operation::enter(name);
    let result = apply(input)?;
    if !in_place {
        return Ok(result);
    }
    binding::assign(input, &result)?;
    Ok(input.clone())
}
