"""`torch.nn.utils`: limits on gradients."""

from __future__ import annotations

from torch import _C, Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def clip_grad_norm_(
    parameters: Tensor | Iterable[Tensor],
    max_norm: float,
    norm_type: float | str = 2.0,
    *,
    foreach: bool | None = None,
) -> Tensor:
    parameters = [parameters] if isinstance(parameters, Tensor) else list(parameters)
    return _C.clip_grad_norm(parameters, max_norm, float(norm_type))
