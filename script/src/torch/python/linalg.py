"""Norms, and small systems of equations."""

from __future__ import annotations

import torch
from torch import Tensor, _factor
from torch._factor import cholesky, eigh, eigvalsh, matrix_rank, pinv, qr, svd, svdvals  # noqa: F401
from torch._tensor import return_type as _return_type
from torch.amp import in_full_precision as _in_full_precision

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

matmul, matrix_power = torch.matmul, torch.matrix_power
_LSTSQ = _return_type("linalg_lstsq", "solution", "residuals", "rank", "singular_values")
_SLOGDET = _return_type("linalg_slogdet", "sign", "logabsdet")


def cross(input: Tensor, other: Tensor, *, dim: int = -1) -> Tensor:
    return input.cross(other, dim)


def vector_norm(
    x: Tensor, ord: float = 2, dim: Any = None, keepdim: bool = False, *, dtype: Any = None
) -> Tensor:
    return x.norm(ord, dim, keepdim, dtype=dtype)


def matrix_norm(
    input: Tensor, ord: Any = "fro", dim: Any = (-2, -1), keepdim: bool = False
) -> Tensor:
    if ord == "fro":
        return input.norm(2, dim, keepdim)
    if ord in (2, -2, "nuc"):
        values = svdvals(input.movedim(dim, (-2, -1)))
        found = values.sum(-1) if ord == "nuc" else values[..., 0 if ord == 2 else -1]
        return found[..., None, None].movedim((-2, -1), dim) if keepdim else found
    if ord not in (1, -1, torch.inf, -torch.inf):
        raise RuntimeError(f"there is no matrix norm {ord!r}")
    summed, chosen = dim if abs(ord) == 1 else dim[::-1]
    sums = input.abs().sum(summed, keepdim=True)
    extreme = sums.amax(chosen, keepdim=True) if ord > 0 else sums.amin(chosen, keepdim=True)
    return extreme if keepdim else extreme.squeeze(dim)


def norm(input: Tensor, ord: Any = None, dim: Any = None, keepdim: bool = False) -> Tensor:
    axes = range(input.ndim) if dim is None else [dim] if isinstance(dim, int) else dim
    if ord is None or len(axes) == 1:
        return input.norm(2 if ord is None else ord, dim, keepdim)
    if len(axes) != 2:
        raise RuntimeError("with an ord, norm is over one axis or two")
    return matrix_norm(input, ord, tuple(axes), keepdim)


def _eliminate(matrix: Tensor, right: Tensor) -> tuple[Tensor, Tensor]:
    """Gauss-Jordan elimination with row exchanges: the solution, and the signed pivots."""
    _factor.expect_matrices(matrix, square=True)
    size = matrix.size(-1)
    batch = torch.broadcast_shapes(matrix.shape[:-2], right.shape[:-2])
    rows = torch.cat([x.expand(*batch, -1, -1) for x in (matrix, right)], -1)
    numbers, pivots = torch.arange(size)[:, None], [rows.new_ones(*batch, 1, 1)]
    for at in range(size):
        best = rows[..., at:, at : at + 1].abs().argmax(-2, keepdim=True) + at
        leading = rows.take_along_dim(best, -2)
        rows = torch.where(numbers == best, rows[..., at : at + 1, :], rows)
        pivot = leading[..., at : at + 1]
        pivots.append(torch.where(best == at, pivot, -pivot))
        leading = leading / pivot.masked_fill(pivot == 0, 1)
        column = rows[..., at : at + 1]
        # Saved for the gradient, a view would keep every step's whole matrix alive.
        column = column.clone() if column.requires_grad and size > 16 else column
        rows = torch.where(numbers == at, leading, rows - column * leading)
    return rows[..., size:], torch.cat(pivots, -1)[..., 0, :]


def det(A: Tensor) -> Tensor:
    return _eliminate(A, A[..., :0])[1].prod(-1)


def slogdet(A: Tensor) -> Any:
    pivots = _eliminate(A, A[..., :0])[1]
    return _SLOGDET(pivots.detach().sign().prod(-1), pivots.abs().log().sum(-1))


@_in_full_precision
def solve(A: Tensor, B: Tensor) -> Tensor:
    is_vector = B.ndim == 1 or B.shape == A.shape[:-1]
    solution, pivots = _eliminate(A, B[..., None] if is_vector else B)
    if (pivots == 0).any():
        raise RuntimeError("the matrix is singular")
    return solution[..., 0].contiguous() if is_vector else _factor.by_columns(solution)


def inv(A: Tensor) -> Tensor:
    return solve(A, torch.eye(A.size(-1), dtype=A.dtype, device=A.device).expand(A.shape))


@_in_full_precision
def solve_triangular(
    A: Tensor, B: Tensor, *, upper: bool, left: bool = True, unitriangular: bool = False
) -> Tensor:
    gap = int(unitriangular)
    A = A.triu(gap) if upper else A.tril(-gap)
    A = A + gap * torch.eye(A.size(-1), dtype=A.dtype)
    return _eliminate(A, B)[0] if left else _eliminate(A.mT, B.mT)[0].mT


@_in_full_precision
def lstsq(A: Tensor, B: Tensor, rcond: float | None = None) -> Any:
    """As PyTorch's default on the CPU, it gives no residuals and no singular values."""
    is_vector = B.ndim == 1 or B.shape == A.shape[:-1]
    solution = pinv(A, rtol=rcond) @ (B[..., None] if is_vector else B)
    rank, nothing = matrix_rank(A, rtol=rcond), A.new_empty(0)
    return _LSTSQ(solution[..., 0] if is_vector else solution, nothing, rank, nothing)
