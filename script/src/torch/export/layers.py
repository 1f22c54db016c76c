"""ATen's operators for layers and losses, in terms of `torch.nn.functional`."""

from __future__ import annotations

import torch
import torch.nn.functional as F
from torch import Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_REDUCTIONS = "none", "mean", "sum"


def _convolution(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: list,
    padding: list,
    dilation: list,
    transposed: bool,
    output_padding: list,
    groups: int,
) -> Tensor:
    if transposed:
        spread = (F.conv_transpose1d, F.conv_transpose2d, F.conv_transpose3d)[weight.ndim - 3]
        return spread(x, weight, bias, stride, padding, output_padding, groups, dilation)
    convolve = (F.conv1d, F.conv2d, F.conv3d)[weight.ndim - 3]
    return convolve(x, weight, bias, stride, padding, dilation, groups)


def _normalizing(normalize: Callable) -> Callable:
    """ATen has the weights before the running statistics, and may end with a flag for cuDNN."""
    return lambda x, weight, bias, mean, variance, *settings: normalize(
        x, mean, variance, weight, bias, *settings[:3]
    )


_batch_norm = _normalizing(F.batch_norm)


def _batch_norm_functional(
    x: Tensor, weight: Any, bias: Any, mean: Tensor, variance: Tensor, *settings: Any
) -> tuple:
    """It also gives the batch's mean and inverse deviation, and the new running statistics."""
    mean, variance = mean.clone(), variance.clone()
    normal, (training, _, eps) = _batch_norm(x, weight, bias, mean, variance, *settings), settings
    if not training:
        return normal, mean[:0], mean[:0], mean, variance
    spread, centre = torch.var_mean(x.detach(), [0, *range(2, x.ndim)], correction=0)
    return normal, centre, (spread + eps).rsqrt(), mean, variance


def _batch_norm_legit(x: Tensor, weight: Any, bias: Any, *rest: Any) -> Tensor:
    """One overload has no running statistics."""
    return _batch_norm(x, weight, bias, *[None] * (5 - len(rest)), *rest)


def _layer_norm(
    x: Tensor, shape: list, weight: Any = None, bias: Any = None, eps: float = 1e-5, cudnn: Any = 0
) -> Tensor:
    return F.layer_norm(x, shape, weight, bias, eps)


def _group_norm(
    x: Tensor, groups: int, weight: Any = None, bias: Any = None, eps: float = 1e-5, cudnn: Any = 0
) -> Tensor:
    return F.group_norm(x, groups, weight, bias, eps)


def _weight_norm(direction: Tensor, length: Tensor, dim: int = 0) -> Tensor:
    others = [axis for axis in range(direction.ndim) if axis != dim]
    return direction * (length / torch.linalg.vector_norm(direction, 2, others, True))


def _embedding(weight: Tensor, indices: Tensor, padding_idx: int = -1, *more: Any) -> Tensor:
    return F.embedding(indices, weight, None if padding_idx < 0 else padding_idx, None, 2.0, *more)


def _embedding_bag(
    weight: Tensor,
    indices: Tensor,
    offsets: Tensor,
    scale_grad_by_freq: bool = False,
    mode: int = 0,
    sparse: bool = False,
    per_sample_weights: Any = None,
    include_last_offset: bool = False,
    padding_idx: Any = None,
) -> Tensor:
    return F.embedding_bag(
        indices,
        weight,
        offsets,
        scale_grad_by_freq=scale_grad_by_freq,
        mode=("sum", "mean", "max")[mode],
        per_sample_weights=per_sample_weights,
        include_last_offset=include_last_offset,
        padding_idx=None if padding_idx == -1 else padding_idx,
    )


def _cpu_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    **more: Any,
) -> Tensor:
    return F.scaled_dot_product_attention(
        query, key, value, dropout_p=dropout_p, is_causal=is_causal, enable_gqa=True, **more
    )


def _elu(x: Tensor, alpha: float = 1, scale: float = 1, input_scale: float = 1) -> Tensor:
    if scale == input_scale == 1:
        return F.elu(x, alpha)
    return torch.where(x > 0, x, F.elu(x * input_scale, alpha)) * scale


def _pooling(pool: Callable, **options: Any) -> Callable:
    """ATen's empty stride stands for the kernel's size."""
    return lambda x, kernel_size, stride=None, *rest, **more: pool(
        x, kernel_size, stride or None, *rest, **more, **options
    )


def _max_unpool(x: Tensor, indices: Tensor, size: list) -> Tensor:
    planes = x.new_zeros(*x.shape[:-2], size[0] * size[1])
    return planes.scatter(-1, indices.flatten(-2), x.flatten(-2)).unflatten(-1, size)


def _resizing(mode: str, antialias: bool = False) -> Callable:
    """One overload ends with a list of factors, and the other with a factor for each axis."""

    def resize(x: Tensor, size: Any, *rest: Any) -> Tensor:
        align_corners, factors = (None, rest) if "nearest" in mode else (rest[0], rest[1:])
        if factors and isinstance(factors[0], list):
            factors = tuple(factors[0])
        if factors and None not in factors:
            resized = F.interpolate(x, None, factors, mode, align_corners, antialias=antialias)
            if size is not None and list(resized.shape[2:]) != size:
                raise NotImplementedError(f"the factors {factors} do not give the size {size}")
            return resized
        return F.interpolate(x, size, None, mode, align_corners, antialias=antialias)

    return resize


def _grid_sampler(x: Tensor, grid: Tensor, mode: int, padding: int, align_corners: bool) -> Tensor:
    modes, borders = ("bilinear", "nearest", "bicubic"), ("zeros", "border", "reflection")
    return F.grid_sample(x, grid, modes[mode], borders[padding], align_corners)


class _Recurrent(torch.nn.RNNBase):
    """A layer that has a graph's weights in place of its own."""

    def __init__(self, weights: list[Tensor], *settings: Any) -> None:
        self._given = iter(weights)
        super().__init__(*settings)

    def _add_weights(self, suffix: str, inputs: int, projected: int, *place: Any) -> None:
        names = ["weight_ih", "weight_hh"] + ["bias_ih", "bias_hh"] * self.bias
        for name in names + ["weight_hr"] * bool(projected):
            self.__dict__[name + suffix] = next(self._given)

    def reset_parameters(self) -> None:
        pass


def _recurrent(mode: str) -> Callable:
    def run(x: Tensor, state: Any, weights: list[Tensor], *settings: Any) -> list[Tensor]:
        has_biases, count, dropout, training, bidirectional, batch_first = settings
        hidden, *cell = state if mode == "LSTM" else [state]
        width, size = hidden.size(-1), (cell or [hidden])[0].size(-1)
        shape = x.size(-1), size, count, has_biases, batch_first, dropout, bidirectional
        layer = _Recurrent(weights, mode, *shape, 0 if width == size else width)
        output, state = layer.train(training)(x, state)
        return [output, *state] if cell else [output, state]

    return run


def _cell(mode: str) -> Callable:
    def run(
        x: Tensor, state: Any, w_ih: Tensor, w_hh: Tensor, b_ih: Any = None, b_hh: Any = None
    ) -> Any:
        gates = F.linear(x, w_ih, b_ih)
        if mode == "LSTM":
            return torch._C.lstm_step(gates, *state, w_hh, b_hh)
        if mode == "GRU":
            return torch._C.gru_step(gates, state, w_hh, b_hh)
        total = gates + F.linear(state, w_hh, b_hh)
        return total.tanh() if mode == "RNN_TANH" else total.relu()

    return run


def _loss(loss: Callable, *names: str) -> Callable:
    """`names` are those of the arguments after the first two."""

    def run(x: Tensor, target: Tensor, *rest: Any, **options: Any) -> Tensor:
        options.update(zip(names, rest))
        return loss(x, target, **options | {"reduction": _REDUCTIONS[options.get("reduction", 1)]})

    return run


_CLASSES = "weight", "reduction", "ignore_index", "label_smoothing"

OPERATORS: dict[str, Callable] = {
    "_native_batch_norm_legit_functional": _batch_norm_functional,
    "_upsample_bicubic2d_aa": _resizing("bicubic", True),
    "_upsample_bilinear2d_aa": _resizing("bilinear", True),
    "_weight_norm": _weight_norm,
    "adaptive_max_pool1d": lambda x, size: F.adaptive_max_pool1d(x, size, True),
    "adaptive_max_pool2d": lambda x, size: F.adaptive_max_pool2d(x, size, True),
    "affine_grid_generator": F.affine_grid,
    "batch_norm": _batch_norm,
    "binary_cross_entropy": _loss(F.binary_cross_entropy, "weight", "reduction"),
    "binary_cross_entropy_with_logits": _loss(
        F.binary_cross_entropy_with_logits, "weight", "pos_weight", "reduction"
    ),
    "col2im": F.fold,
    "convolution": _convolution,
    "cosine_embedding_loss": _loss(F.cosine_embedding_loss, "target", "margin", "reduction"),
    "cross_entropy_loss": _loss(F.cross_entropy, *_CLASSES),
    "dropout": F.dropout,
    "elu": _elu,
    "embedding": _embedding,
    "feature_dropout": lambda x, p, training: (
        x * F.dropout(x.new_ones(*x.shape[:2], *[1] * (x.ndim - 2)), p, training)
    ),
    "grid_sampler": _grid_sampler,
    "grid_sampler_2d": _grid_sampler,
    "grid_sampler_3d": _grid_sampler,
    "group_norm": _group_norm,
    "hinge_embedding_loss": _loss(F.hinge_embedding_loss, "margin", "reduction"),
    "huber_loss": _loss(F.huber_loss, "reduction", "delta"),
    "im2col": F.unfold,
    "instance_norm": _normalizing(F.instance_norm),
    "kl_div": _loss(F.kl_div, "reduction"),
    "l1_loss": _loss(F.l1_loss, "reduction"),
    "layer_norm": _layer_norm,
    "log_sigmoid": F.logsigmoid,
    "margin_ranking_loss": _loss(F.margin_ranking_loss, "target", "margin", "reduction"),
    "max_unpool2d": _max_unpool,
    "mse_loss": _loss(F.mse_loss, "reduction"),
    "nll_loss": _loss(F.nll_loss, *_CLASSES),
    "nll_loss_nd": _loss(F.nll_loss, *_CLASSES),
    "smooth_l1_loss": _loss(F.smooth_l1_loss, "reduction", "beta"),
    "soft_margin_loss": _loss(F.soft_margin_loss, "reduction"),
    "upsample_bicubic2d": _resizing("bicubic"),
}
for _mode in "GRU", "LSTM", "RNN_RELU", "RNN_TANH":
    OPERATORS[f"{_mode.lower()}.input"] = _recurrent(_mode)
    OPERATORS[f"{_mode.lower()}_cell"] = _cell(_mode)
for _axes, _mode in ("1d", "linear"), ("2d", "bilinear"), ("3d", "trilinear"):
    OPERATORS |= {
        f"_upsample_nearest_exact{_axes}": _resizing("nearest-exact"),
        f"avg_pool{_axes}": _pooling(getattr(F, f"avg_pool{_axes}")),
        f"max_pool{_axes}": _pooling(getattr(F, f"max_pool{_axes}")),
        f"max_pool{_axes}_with_indices": _pooling(
            getattr(F, f"max_pool{_axes}"), return_indices=True
        ),
        f"reflection_pad{_axes}": lambda x, padding: F.pad(x, padding, "reflect"),
        f"replication_pad{_axes}": lambda x, padding: F.pad(x, padding, "replicate"),
        f"upsample_{_mode}{_axes}": _resizing(_mode),
        f"upsample_nearest{_axes}": _resizing("nearest"),
    }

# Operators with several results, for when only the first is read.
FIRST_RESULTS: dict[str, Callable] = {
    "_embedding_bag": _embedding_bag,
    "_native_batch_norm_legit": _batch_norm_legit,
    "_native_batch_norm_legit_no_training": lambda x, *rest: _batch_norm(
        x, *rest[:4], False, *rest[4:]
    ),
    "_scaled_dot_product_flash_attention_for_cpu": _cpu_attention,
    "_weight_norm_interface": _weight_norm,
    "adaptive_max_pool1d": F.adaptive_max_pool1d,
    "adaptive_max_pool2d": F.adaptive_max_pool2d,
    "embedding_bag": _embedding_bag,
    "max_pool2d_with_indices": OPERATORS["max_pool2d"],
    "max_pool3d_with_indices": OPERATORS["max_pool3d"],
    "native_batch_norm": _batch_norm,
    "native_dropout": lambda x, p, training: F.dropout(x, p, training is not False),
    "native_group_norm": lambda x, weight, bias, batch, channels, area, groups, eps: F.group_norm(
        x, groups, weight, bias, eps
    ),
    "native_layer_norm": F.layer_norm,
}
