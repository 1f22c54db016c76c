"""Writes what real PyTorch gives for each case in this folder to pytorch.tsv.

A case is a line of a `cases!` table that starts with a Python expression in quotes. Run this after
adding one. The inputs, the upstream gradient and the digest mirror those in oracle.rs.
"""

import math
import re
from pathlib import Path
from typing import Any

import torch

HERE = Path(__file__).parent
WHOLE = 12


def wave(seed: int, *shape: int) -> torch.Tensor:
    positions = torch.arange(math.prod(shape), dtype=torch.float64)
    return (2 * torch.sin(positions * positions * 0.37 + positions + seed)).view(shape)


def inputs() -> dict[str, torch.Tensor]:
    real = {
        "a": wave(1, 2, 3),
        "b": wave(2, 2, 3),
        "p": wave(3, 2, 3) / 5 + 0.5,
        "v": wave(4, 3),
        "w": wave(5, 3) + 3,
        "s": wave(6),
        "m": wave(7, 3, 4),
        "cube": wave(8, 2, 3, 4),
        "image": wave(9, 2, 2, 4, 5),
        "kernel": wave(10, 2, 2, 2, 3),
        "odd": torch.tensor([-math.inf, -100, 0, 0, 1, 1, math.inf, math.nan]).double(),
    }
    whole = {"i": [2, 0, 2], "k": [2, 0], "n": [7, -7, 0, 2**40 + 5], "d": [2, 2, -3, -1000003]}
    return {name: value.clone().requires_grad_() for name, value in real.items()} | {
        name: torch.tensor(value) for name, value in whole.items()
    }


def digest(tensor: torch.Tensor) -> str:
    numbers = tensor.detach().double().flatten().tolist()
    if len(numbers) > WHOLE:
        total = sum(number * (at % 7 + 1 + at / 64) for at, number in enumerate(numbers))
        numbers = [*numbers[:3], total]
    return " ".join(f"{number:.15g}" if number % 1 == 0 else f"{number:.9g}" for number in numbers)


def after(tensor: torch.Tensor, code: str, names: dict[str, Any]) -> torch.Tensor:
    """A copy of `tensor`, after the statements `code` have changed it as `x`."""
    copy = tensor.clone()
    exec(code, names | {"x": copy})
    return copy


def descend(optimizer: torch.optim.Optimizer, limit: float) -> torch.Tensor:
    """The twin of `descend` in layers.rs."""
    [x] = optimizer.param_groups[0]["params"]
    for _ in range(3):
        (x**3).sum().backward()
        torch.nn.utils.clip_grad_norm_([x], limit)
        optimizer.step()
        optimizer.zero_grad()
    return x.detach()


def record(expression: str) -> str:
    tensors = inputs()
    names: dict[str, Any] = {
        "torch": torch,
        "F": torch.nn.functional,
        "descend": descend,
        **tensors,
    }
    names["after"] = lambda tensor, code: after(tensor, code, names)
    torch.manual_seed(7)
    result = eval(expression, names)
    fields = [expression, f"{str(result.dtype)[6:]} {list(result.shape)}", digest(result)]
    if result.requires_grad:
        fields.append(f"<{type(result.grad_fn).__name__}>")
        result.backward(wave(0, *result.shape).add(0.5).to(result.dtype))
    grads = {name: tensor.grad for name, tensor in tensors.items()}
    fields += [f"{name} {digest(grad)}" for name, grad in grads.items() if grad is not None]
    return "\t".join(fields) + "\n"


def main() -> None:
    sources = [path.read_text() for path in sorted(HERE.glob("*.rs"))]
    expressions = re.findall(r'^ +"(.+)" =>', "\n".join(sources), re.MULTILINE)
    (HERE / "pytorch.tsv").write_text("".join(map(record, expressions)))


if __name__ == "__main__":
    main()
