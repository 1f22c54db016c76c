"""Convolutions along one to three axes, and their transposes."""

from __future__ import annotations

import torch.nn.functional as F
from torch import Tensor
from torch.nn.modules.linear import _Affine, _parameter
from torch.nn.modules.module import _settings, _unusual
from torch.nn.modules.utils import _per_axis

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _ConvNd(_Affine):
    _axes, transposed = 0, False

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        if padding_mode not in ("zeros", "reflect", "replicate", "circular"):
            raise ValueError(f"there is no padding_mode '{padding_mode}'")
        if groups <= 0 or in_channels % groups or out_channels % groups:
            raise ValueError("groups must be positive, and divide in_channels and out_channels")
        self.in_channels, self.out_channels, self.groups = in_channels, out_channels, groups
        self.kernel_size, self.stride = self._per_axis(kernel_size), self._per_axis(stride)
        self.padding = padding if isinstance(padding, str) else self._per_axis(padding)
        self.dilation, self.output_padding = self._per_axis(dilation), self._per_axis(0)
        self.padding_mode = padding_mode
        if isinstance(padding, str) and padding != "valid":
            if padding != "same" or self.stride != self._per_axis(1):
                raise ValueError("padding must be numbers, 'valid' or, with a stride of 1, 'same'")
        rows, columns = (out_channels, in_channels)[:: -1 if self.transposed else 1]
        self.weight = _parameter((rows, columns // groups, *self.kernel_size), device, dtype)
        self.register_parameter("bias", _parameter(out_channels, device, dtype, bias))
        self.reset_parameters()

    def _per_axis(self, value: Any) -> tuple[int, ...]:
        return _per_axis(value, self._axes)

    def _widths(self) -> list[int]:
        """The padding as `F.pad` takes it."""
        if self.padding == "same":
            totals = [gap * (taps - 1) for gap, taps in zip(self.dilation, self.kernel_size)]
        else:
            totals = [] if isinstance(self.padding, str) else [2 * side for side in self.padding]
        return [width for total in totals[::-1] for width in (total // 2, total - total // 2)]

    def forward(self, input: Tensor) -> Tensor:
        return self._conv_forward(input, self.weight, self.bias)

    def _conv_forward(self, input: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        padding: Any = self.padding
        if self.padding_mode != "zeros":
            input, padding = F.pad(input, self._widths(), self.padding_mode), 0
        convolve = (F.conv1d, F.conv2d, F.conv3d)[self._axes - 1]
        return convolve(input, weight, bias, self.stride, padding, self.dilation, self.groups)

    def extra_repr(self) -> str:
        zeros, ones = self._per_axis(0), self._per_axis(1)
        usual = {"padding": zeros, "dilation": ones, "output_padding": zeros, "groups": 1}
        parts = [
            f"{self.in_channels}, {self.out_channels}",
            _settings(self, "kernel_size", "stride"),
        ]
        parts += _unusual(self, usual) + ["bias=False"] * (self.bias is None)
        return ", ".join(parts + _unusual(self, {"padding_mode": "zeros"}))


class Conv1d(_ConvNd):
    _axes = 1


class Conv2d(_ConvNd):
    _axes = 2


class Conv3d(_ConvNd):
    _axes = 3


class _ConvTransposeNd(_ConvNd):
    transposed = True

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        output_padding: Any = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: Any = 1,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        if padding_mode != "zeros" or isinstance(padding, str):
            raise ValueError("a transposed convolution is padded only with a number of zeros")
        window = kernel_size, stride, padding, dilation
        super().__init__(in_channels, out_channels, *window, groups, bias, "zeros", device, dtype)
        self.output_padding = self._per_axis(output_padding)

    def forward(self, input: Tensor, output_size: Any = None) -> Tensor:
        extra: Any = self.output_padding
        if output_size is not None:
            sizes = output_size[-self._axes :], input.shape[-self._axes :], self.kernel_size
            extra = [
                wanted - (size - 1) * step + 2 * padding - gap * (taps - 1) - 1
                for wanted, size, taps, step, padding, gap in zip(
                    *sizes, self.stride, self.padding, self.dilation
                )
            ]
        convolve = (F.conv_transpose1d, F.conv_transpose2d, F.conv_transpose3d)[self._axes - 1]
        settings = self.stride, self.padding, extra, self.groups, self.dilation
        return convolve(input, self.weight, self.bias, *settings)


class ConvTranspose1d(_ConvTransposeNd):
    _axes = 1


class ConvTranspose2d(_ConvTransposeNd):
    _axes = 2


class ConvTranspose3d(_ConvTransposeNd):
    _axes = 3
