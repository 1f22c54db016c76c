"""The comparison that tests written with PyTorch use."""

from __future__ import annotations

import torch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The relative and the absolute tolerance of each float type.
_TOLERANCES = {
    torch.float16: (1e-3, 1e-5),
    torch.bfloat16: (1.6e-2, 1e-5),
    torch.float32: (1.3e-6, 1e-5),
    torch.float64: (1e-7, 1e-7),
}


def _as_tensor(value: Any) -> torch.Tensor:
    return torch.as_tensor(value, torch.float64 if type(value) is float else None)


def assert_close(
    actual: Any,
    expected: Any,
    *,
    rtol: float | None = None,
    atol: float | None = None,
    equal_nan: bool = False,
    check_dtype: bool = True,
    msg: str | None = None,
) -> None:
    if (rtol is None) != (atol is None):
        raise ValueError("give both rtol and atol, or neither")
    actual, expected = _as_tensor(actual), _as_tensor(expected)
    for name in ("shape", "dtype") if check_dtype else ("shape",):
        own, other = getattr(actual, name), getattr(expected, name)
        if own != other:
            raise AssertionError(msg or f"The values for '{name}' do not match: {own} != {other}.")
    dtype = torch.result_type(actual, expected)
    loosest = max([_TOLERANCES.get(x.dtype, (0, 0)) for x in (actual, expected)])
    within = loosest if rtol is None else (rtol, atol)
    wrong = int((~actual.to(dtype).isclose(expected.to(dtype), *within, equal_nan)).sum())
    if wrong:
        worst = (actual.double() - expected.double()).abs().max().item()
        problem = f"{wrong} of {actual.numel()} elements differ, by up to {worst}"
        raise AssertionError(msg or f"Tensor-likes are not close! {problem}")
