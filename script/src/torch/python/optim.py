"""Optimisers. The hints `foreach` and `fused` are accepted, since every step is fused anyway."""

from __future__ import annotations

import torch
from torch import _C, Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any


class _States(dict):
    """Each parameter's state, which starts empty."""

    def __missing__(self, parameter: Tensor) -> dict:
        return self.setdefault(parameter, {})


class Optimizer:
    def __init__(self, params: Iterable, defaults: dict[str, Any]) -> None:
        if isinstance(params, Tensor):
            raise TypeError("params must be an iterable of tensors or of dicts, not a tensor")
        self.defaults, self.state, self.param_groups = defaults, _States(), []
        groups = list(params)
        if not groups:
            raise ValueError("optimizer got an empty parameter list")
        for group in groups if isinstance(groups[0], dict) else [{"params": groups}]:
            self.add_param_group(group)

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        given = param_group["params"]
        parameters = [given] if isinstance(given, Tensor) else list(given)
        known = {id(parameter) for group in self.param_groups for parameter in group["params"]}
        for parameter in parameters:
            if not isinstance(parameter, Tensor):
                raise TypeError(f"only tensors can be optimized, not {type(parameter).__name__}")
            if not parameter.is_leaf:
                raise ValueError("can't optimize a non-leaf Tensor")
            if id(parameter) in known:
                raise ValueError("some parameters appear in more than one parameter group")
        param_group["params"] = parameters
        for name, value in self.defaults.items():
            param_group.setdefault(name, value)
        self.param_groups.append(param_group)

    def zero_grad(self, set_to_none: bool = True) -> None:
        for group in self.param_groups:
            _C.zero_grad(group["params"], set_to_none)

    def step(self, closure: Callable[[], Tensor] | None = None) -> Tensor | None:
        loss = None if closure is None else torch.enable_grad(closure)()
        for group in self.param_groups:
            self._update(group)
        _C.flush()
        return loss

    def _update(self, group: dict[str, Any]) -> None:
        raise NotImplementedError(f"{type(self).__name__} must define step")


def _not_negative(**settings: float) -> dict[str, Any]:
    for name, value in settings.items():
        if not value >= 0:
            raise ValueError(f"Invalid {name}: {value}")
    return settings


class SGD(Optimizer):
    def __init__(
        self,
        params: Iterable,
        lr: float = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        *,
        foreach: bool | None = None,
        fused: bool | None = None,
    ) -> None:
        if nesterov and (momentum <= 0 or dampening != 0):
            raise ValueError("Nesterov momentum requires a momentum and zero dampening")
        rates = _not_negative(lr=lr, momentum=momentum, weight_decay=weight_decay)
        super().__init__(params, {**rates, "dampening": dampening, "nesterov": nesterov})

    def _update(self, group: dict[str, Any]) -> None:
        rates = group["lr"], group["momentum"], group["dampening"], group["weight_decay"]
        _C.sgd_step(group["params"], self.state, *rates, group["nesterov"])


class Adam(Optimizer):
    _decoupled = False

    def __init__(
        self,
        params: Iterable,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        *,
        foreach: bool | None = None,
        fused: bool | None = None,
    ) -> None:
        if not all([0 <= beta < 1 for beta in betas]):
            raise ValueError(f"Invalid betas: {betas}")
        rates = _not_negative(lr=lr, eps=eps, weight_decay=weight_decay)
        super().__init__(params, {**rates, "betas": betas})

    def _update(self, group: dict[str, Any]) -> None:
        rates = group["lr"], group["betas"], group["eps"], group["weight_decay"]
        _C.adam_step(group["params"], self.state, *rates, self._decoupled)


class AdamW(Adam):
    _decoupled = True

    def __init__(
        self,
        params: Iterable,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 1e-2,
        *,
        foreach: bool | None = None,
        fused: bool | None = None,
    ) -> None:
        super().__init__(params, lr, betas, eps, weight_decay)
