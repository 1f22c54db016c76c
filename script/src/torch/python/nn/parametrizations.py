"""The newer `weight_norm`, whose weight is computed whenever it is read."""

from __future__ import annotations

from torch import Tensor
from torch.nn import Module, ModuleDict, Parameter, utils

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class ParametrizationList(Module):
    """A weight's lengths and its direction."""

    def __init__(self, weight: Tensor, dim: int | None) -> None:
        super().__init__()
        self._dim = dim
        self.original0 = Parameter(utils._norm_except(weight.data, dim), weight.requires_grad)
        self.original1 = Parameter(weight.data, weight.requires_grad)

    def forward(self) -> Tensor:
        return utils._rescaled(self.original0, self.original1, self._dim)

    def right_inverse(self, weight: Tensor) -> None:
        self.original0.data = utils._norm_except(weight.data, self._dim)
        self.original1.data = weight


class _Parametrized:
    """Stands in a layer's class for an attribute that some of its instances compute. The others
    have one of their own, which comes first."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, module: Any, kind: type) -> Tensor:
        computed = getattr(module, "parametrizations", ())
        if self._name not in computed:
            raise AttributeError(f"'{kind.__name__}' object has no attribute '{self._name}'")
        return module.parametrizations[self._name]()


def weight_norm(module: Module, name: str = "weight", dim: int | None = 0) -> Module:
    parts = ParametrizationList(module.get_parameter(name), dim)
    delattr(module, name)
    if not hasattr(module, "parametrizations"):
        module.parametrizations = ModuleDict()
    module.parametrizations[name] = parts
    setattr(type(module), name, _Parametrized(name))
    return module
