//! The layers of `torch.nn.functional`, but for those in [`super::images`] and [`super::pooling`].

use lockstep_core::{
    Attention, Axes, Cell, DType, Operation, Shape, Tensor, Tf32, binding,
    scaled_dot_product_attention,
};
use lockstep_python::Exception;

use super::argument::{Keyword, Unsupported, invalid};
use super::autocast::{FullOnCuda, Low, LowOnCuda};
use super::call::bindings;
use super::generator::DefaultStream;
use super::output::{Either, Later};
use super::reductions::in_type;

bindings! {
    static LAYERS;
    linear(input: Low, weight: Low, bias: Option<Low>) => input.linear(&weight, bias.as_deref());
    embedding(
        input: Tensor,
        weight: Tensor,
        padding_idx: Option<i64>,
        max_norm: Option<f64>,
        norm_type: f64 = 2.0,
        scale_grad_by_freq: bool = false,
        _sparse: Unsupported,
    ) => {
        if let Some(limit) = max_norm {
            binding::embedding_renorm(&weight, &input, limit, norm_type)?;
        }
        match scale_grad_by_freq {
            true => binding::embedding_by_frequency(&weight, &input, padding_idx),
            false => weight.embedding(&input, padding_idx),
        }
    };
    one_hot(tensor: Tensor, num_classes: isize = -1) => match usize::try_from(num_classes) {
        Ok(classes) => Either::Left(tensor.one_hot(classes)),
        Err(_) => Either::Right(Later(async move {
            let last = tensor.max(..)?.item::<i64>().await?;
            tensor.one_hot(usize::try_from(last).map_or(0, |last| last.saturating_add(1)))
        })),
    };
    normalize(input: FullOnCuda, p: f64 = 2.0, dim: Axes = Axes::from(1), eps: f64 = 1e-12) =>
        binding::strided_like(input.normalize(p, dim, eps)?, &[input.0]);
    local_response_norm(
        input: FullOnCuda,
        size: usize,
        alpha: f64 = 1e-4,
        beta: f64 = 0.75,
        k: f64 = 1.0,
    ) => binding::strided_like(input.local_response_norm(size, alpha, beta, k)?, &[input.0]);

    logsigmoid(input: Tensor) => input.log_sigmoid();
    softmax(input: FullOnCuda, dim: isize = implicit_axis(&input), dtype: Keyword<DType>) =>
        in_type(input.0, dtype, |x| x.softmax(dim));
    log_softmax(input: FullOnCuda, dim: isize = implicit_axis(&input), dtype: Keyword<DType>) =>
        in_type(input.0, dtype, |x| x.log_softmax(dim));

    layer_norm(
        input: FullOnCuda,
        normalized_shape: Shape,
        weight: Option<Tensor>,
        bias: Option<Tensor>,
        eps: f64 = 1e-5,
    ) => input.layer_norm(&normalized_shape, weight.as_ref(), bias.as_ref(), eps);

    scaled_dot_product_attention(
        query: Low,
        key: Low,
        value: Low,
        attn_mask: Option<Tensor>,
        dropout_p: f64 = 0.0,
        is_causal: bool = false,
        scale: Option<f64>,
        enable_gqa: bool = false,
        stream: DefaultStream,
    ) => {
        let _op = Operation::enter("scaled_dot_product_attention");
        let settings = Attention::default().mask(attn_mask).causal(is_causal).scale(scale);
        let settings = settings.grouped_heads(enable_gqa);
        let mut generator = stream.0.get();
        let dropout = (dropout_p != 0.0).then_some((dropout_p, &mut *generator));
        let mixed = scaled_dot_product_attention(&query, &key, &value, &settings, dropout)?;
        // PyTorch's fused kernels, which take heads of one size, follow the query.
        match matches!(query.strides(), [_, _, _, 1]) {
            true => binding::strided_like(mixed, &[query.0]),
            false => mixed,
        }
    };
}

bindings! {
    static ACTIVATIONS: Elementwise;
    sigmoid(input: Tensor) => input.sigmoid();
    tanh(input: Tensor) => input.tanh();
    relu(input: Tensor, inplace: bool = false) =>
        maybe_in_place("relu", &input, inplace, Tensor::relu);
    silu(input: Tensor, inplace: bool = false) =>
        maybe_in_place("silu", &input, inplace, Tensor::silu);
    elu(input: Tensor, alpha: f64 = 1.0, inplace: bool = false) =>
        maybe_in_place("elu", &input, inplace, |x| x.elu(alpha));
    leaky_relu(input: Tensor, negative_slope: f64 = 0.01, inplace: bool = false) =>
        maybe_in_place("leaky_relu", &input, inplace, |x| x.leaky_relu(negative_slope));
    selu(input: Tensor, inplace: bool = false) =>
        maybe_in_place("selu", &input, inplace, binding::selu);
    celu(input: Tensor, alpha: f64 = 1.0, inplace: bool = false) =>
        maybe_in_place("celu", &input, inplace, |x| binding::celu(x, alpha));
    mish(input: Tensor, inplace: bool = false) =>
        maybe_in_place("mish", &input, inplace, Tensor::mish);
    hardsigmoid(input: Tensor, inplace: bool = false) =>
        maybe_in_place("hardsigmoid", &input, inplace, Tensor::hard_sigmoid);
    hardswish(input: Tensor, inplace: bool = false) =>
        maybe_in_place("hardswish", &input, inplace, Tensor::hard_swish);
    hardtanh(input: Tensor, min_val: f64 = -1.0, max_val: f64 = 1.0, inplace: bool = false) =>
        maybe_in_place("hardtanh", &input, inplace, |x| binding::hardtanh(x, min_val, max_val));
    relu6(input: Tensor, inplace: bool = false) =>
        maybe_in_place("relu6", &input, inplace, |x| binding::hardtanh(x, 0.0, 6.0));
    threshold(input: Tensor, threshold: f64, value: f64, inplace: bool = false) =>
        maybe_in_place("threshold", &input, inplace, |x| {
            Ok(binding::named(x.masked_fill(&x.le(threshold)?, value)?, "ThresholdBackward0"))
        });
    prelu(input: Low, weight: Low) => binding::prelu(&input, &weight);
    glu(input: Tensor, dim: isize = -1) => binding::glu(&input, dim);
    softsign(input: Tensor) => binding::softsign(&input);
    softshrink(input: Tensor, lambd: f64 = 0.5) => binding::softshrink(&input, lambd);
    softplus(input: FullOnCuda, beta: f64 = 1.0, threshold: f64 = 20.0) =>
        input.softplus(beta, threshold);
    gelu(input: Tensor, approximate: Option<String>) => match approximate.as_deref() {
        None | Some("none") => input.gelu(),
        Some("tanh") => input.gelu_tanh(),
        Some(other) => return Err(invalid("approximate", other, "'none' or 'tanh'")),
    };
    dropout(
        input: Tensor,
        p: f64 = 0.5,
        training: bool = true,
        inplace: bool = false,
        stream: DefaultStream,
    ) =>
        maybe_in_place("dropout", &input, inplace && training, |x| match training {
            true => x.dropout(p, &mut stream.0.get()),
            false => Ok(x.clone()),
        });
    dropout2d(
        input: Tensor,
        p: f64 = 0.5,
        training: bool = true,
        inplace: bool = false,
        stream: DefaultStream,
    ) =>
        maybe_in_place("dropout2d", &input, inplace && training, |x| match training {
            true => x.channel_dropout(p, &mut stream.0.get()),
            false => Ok(x.clone()),
        });
}

bindings! {
    static CHANNEL_NORMS: Image;
    rms_norm(
        input: Tensor,
        normalized_shape: Shape,
        weight: Option<Tensor>,
        eps: f64 = epsilon(&input),
    ) => input.rms_norm(&normalized_shape, weight.as_ref(), eps);
    group_norm(
        input: FullOnCuda,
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
        if training && input.rank() >= 2 && input.numel() == input.shape()[1] && input.numel() > 0 {
            let problem = "expected more than 1 value per channel when training, got input size";
            return Err(Exception::value_error(format!("{problem} {}", input.shape())));
        }
        let running = running_mean.as_ref().zip(running_var.as_ref());
        input.batch_norm(running, weight.as_ref(), bias.as_ref(), training, momentum, eps)
    };
}

bindings! {
    static INTERNAL;
    recurrent_sweep(
        gates: Low,
        mode: String,
        first: Vec<Tensor>,
        weight: Low,
        bias: Option<Low>,
        reverse: bool,
    ) => {
        let cell = match &*mode {
            "LSTM" => Cell::Lstm,
            "GRU" => Cell::Gru,
            "RNN_RELU" => Cell::Relu,
            _ => Cell::Tanh,
        };
        gates.recurrent_sweep(cell, &first, &weight, bias.as_deref(), reverse)
    };
    allow_tf32(matmul: bool, convolution: bool) => Tf32 { matmul, convolution }.set();
    lstm_step(gates: Low, hidden: Low, cell: Tensor, weight: Low, bias: Option<Low>) =>
        gates.lstm_step((&hidden, &cell), &weight, bias.as_deref());
    gru_step(gates: Low, hidden: LowOnCuda, weight: Low, bias: Option<Low>) =>
        gates.gru_step(&hidden, &weight, bias.as_deref());
}

/// The gap above one in the type that `input` is computed in.
fn epsilon(input: &Tensor) -> f64 {
    match input.dtype() {
        DType::F64 => f64::EPSILON,
        _ => f32::EPSILON.into(),
    }
}

/// The axis that a softmax takes when it is told none.
fn implicit_axis(input: &Tensor) -> isize {
    isize::from(!matches!(input.rank(), 0 | 1 | 3))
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
