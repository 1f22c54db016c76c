"""The newer spelling of `weight_norm`, whose parameters have other names in a state."""

from __future__ import annotations

from torch.nn import Module, ModuleDict, utils


def weight_norm(module: Module, name: str = "weight", dim: int | None = 0) -> Module:
    if not hasattr(module, "parametrizations"):
        module.parametrizations = ModuleDict()
    module.parametrizations[name] = Module()
    holder = f"parametrizations.{name}"
    return utils._split_norm(module, name, dim, holder, ["original0", "original1"])
