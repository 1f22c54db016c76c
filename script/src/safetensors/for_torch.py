"""`safetensors.torch`."""

from __future__ import annotations

from safetensors import _save, safe_open
from torch import Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def load_file(filename: Any, device: Any = "cpu") -> dict[str, Tensor]:
    return safe_open(filename, "pt", device).get_tensors()


def load(data: bytes) -> dict[str, Tensor]:
    return load_file(data)


def save_file(tensors: dict[str, Tensor], filename: Any, metadata: dict | None = None) -> None:
    _save(tensors, filename, metadata, Tensor)


def save(tensors: dict[str, Tensor], metadata: dict | None = None) -> bytes:
    return _save(tensors, None, metadata, Tensor)


def _twins(state: dict[str, Tensor], preferred: Any = ()) -> dict[str, str]:
    """For each name whose tensor a file need not hold, the name of the one that has its memory."""
    sharers: dict[int, list[str]] = {}
    for name, tensor in state.items():
        if tensor.numel():
            sharers.setdefault(tensor.untyped_storage().data_ptr(), []).append(name)
    twins = {}
    for names in sharers.values():
        whole = [it for it in names if state[it].nbytes == state[it].untyped_storage().nbytes()]
        if whole:
            kept = min([name for name in whole if name in preferred] or whole)
            twins.update({name: kept for name in names if name != kept})
    return twins


def save_model(
    model: Any, filename: Any, metadata: dict | None = None, force_contiguous: bool = True
) -> None:
    state = model.state_dict()
    twins = _twins(state)
    kept = {name: tensor.contiguous() for name, tensor in state.items() if name not in twins}
    save_file(kept, filename, {**twins, **(metadata or {})} or metadata)


def load_model(
    model: Any, filename: Any, strict: bool = True, device: Any = "cpu"
) -> tuple[set[str], list[str]]:
    state = load_file(filename, device)
    twins = _twins(model.state_dict(), state)
    absent, unexpected = model.load_state_dict(state, strict=False)
    missing = {name for name in absent if name not in twins}
    unexpected = [*unexpected, *[name for name in twins if name not in absent]]
    if strict and (missing or unexpected):
        lines = [f"Error(s) in loading state_dict for {type(model).__name__}:"]
        for kind, names in (("Missing", missing), ("Unexpected", unexpected)):
            if names:
                listed = ", ".join([f'"{name}"' for name in sorted(names)])
                lines.append(f"    {kind} key(s) in state_dict: {listed}")
        raise RuntimeError("\n".join(lines))
    return missing, unexpected
