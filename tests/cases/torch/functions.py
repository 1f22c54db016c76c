"""Functions of tensors: inverses, products, rearrangements and searches, with their gradients."""
# tolerance: rel=2e-4 abs=1e-4
import math

import torch
from _show import refused, sample, show

torch.manual_seed(0)
x, y, unit = sample(3, 4), sample(3, 4), sample(3, 4, low=-0.99, high=0.99)
show(
    [x, y, unit], atan=x.atan(), asin=unit.asin(), acos=unit.acos(), asinh=x.asinh(), atanh=unit.atanh(),
    acosh=(x + 3.1).acosh(), erfc=x.erfc(), erfinv=unit.erfinv(), atan2=torch.atan2(x, y),
    logit=unit.logit(0.1), xlogy=torch.xlogy(x, y.abs()), logaddexp=torch.logaddexp(x, y),
    hypot=x.hypot(y), frac=x.frac(), degrees=x.rad2deg().deg2rad(), round=x.round(decimals=1),
    addcmul=x.addcmul(y, unit, value=2), addcdiv=torch.addcdiv(x, unit, y + 3),
)
odd = torch.tensor([0.0, -0.0, 1.0, -1.0, math.inf, -math.inf, math.nan])
print(torch.stack([odd.atan(), odd.acos(), odd.erfinv(), odd.atan2(-odd), odd.nan_to_num(2, 3, -3)]))
print(odd[:4].nansum(), odd[2::4].nanmean(), torch.allclose(odd, odd, equal_nan=True))

v, cube, square = sample(4), sample(2, 3, 4), sample(3, 3)
show(
    [x, y, v, cube, square], outer=torch.outer(v, x[0]), addmm=torch.addmm(square, x, y.T, beta=0.5, alpha=2),
    addmv=torch.addmv(square[0], x, v), baddbmm=torch.baddbmm(square, cube, cube.mT),
    einsum=torch.einsum("bik,jk,i->jb", cube, y, square[0]), implicit=torch.einsum("...ji,kj", cube, square),
    diagonal=torch.einsum("ii,i->i", [square, v[:1]]), tensordot=torch.tensordot(cube, x),
    inner=x.inner(y), kron=torch.kron(v[:2], square), cross=torch.linalg.cross(square, square.T),
    trace=square.trace(), diff=x.diff(2), cov=x.corrcoef(), cdist=torch.cdist(x, y), dist=x.dist(y, 1),
    var_mean=torch.var_mean(x, 1), std_mean=torch.std_mean(x, unbiased=False), fro=x.norm("fro"),
    norm=torch.linalg.norm(x, 1), solve=torch.linalg.solve(square, x), det=square.det(),
    median=x.median(1), kth=x.kthvalue(2, 0, True), quantile=x.quantile(torch.tensor([0.25, 0.9]), 1),
    diag=torch.diag(v, 1), masked=x.masked_select(y > 0), along=x.take_along_dim(y.argsort(1)[:1], 1),
)

n = torch.tensor([[3, 1, 3], [0, 1, 7]])
a, b = n
print(torch.hstack([a, b]), torch.vstack([a, n]).shape, torch.dstack([a, b]).shape, torch.column_stack([a, b]).shape)
print(torch.meshgrid(a, b[:2], indexing="xy"), torch.cartesian_prod(a[:2], b[:2]).tolist(), n.rot90().tolist())
print(n.roll((1, 1), (0, 1)).ravel(), n.fliplr().flipud().tolist(), n.diag(), n.take(a), torch.triu_indices(2, 3, 1))
print(torch.broadcast_shapes((2, 1), (3,)), torch.atleast_2d(a).shape, a.repeat_interleave(b % 3), n.count_nonzero())
print(n.unique(return_inverse=True, return_counts=True), n.T.unique(dim=0).tolist(), a.unique_consecutive())
print(torch.where(n > 1), n.nonzero(as_tuple=True)[1], n.argwhere().shape, a.bincount(minlength=5), n.median())
print(torch.bucketize(n, b), torch.searchsorted(b, a, right=True), torch.isin(a, b), torch.logspace(0, 2, 3))
print(n.mode(), n.cummax(1).indices.tolist(), n.cummin(0)[0].tolist(), n.float().histc(3), torch.unravel_index(b, (3, 3)))
print(torch.block_diag(n, a[:1]).tolist(), n[:, :2].matrix_power(3).fill_diagonal_(0).resize_(3), torch.tril_indices(1, 1))
print(torch.autograd.gradcheck(torch.mul, (v[:2].detach().double().requires_grad_(), 3)))
print(torch.finfo(), torch.finfo(torch.bfloat16).min, torch.iinfo(torch.int8), torch.iinfo(torch.long).max)

out, where = torch.empty(0), torch.empty(2, dtype=torch.long)
print(torch.add(odd[:3], 1, out=out) is out, out, torch.max(n * 1.0, 1, out=(out, where))[1] is where, out, where)
print(a.clone().unsqueeze_(0).t_().shape, n.type(), n.type("torch.FloatTensor").dtype, n.new([1]), n.stride(-2))
print(a.data_ptr() == n.data_ptr(), b.data_ptr() - a.data_ptr(), n.nbytes, torch.promote_types(n.dtype, torch.half))
print(torch.normal(out, 2.0), torch.normal(out, out), torch.normal(mean=1.0, std=out), torch.randint_like(a, 5))
state = torch.get_rng_state()
first = torch.empty(3).random_(10)
torch.set_rng_state(state)
print(first, torch.empty(3).random_(0, 10), torch.empty(2).bernoulli_(torch.tensor([0.0, 1.0])))
torch.set_default_dtype(torch.float64)
print(torch.ones(1).dtype, torch.tensor([0.1]).item(), torch.arange(2.0).dtype, torch.nn.Linear(1, 1).bias.dtype)
torch.set_default_dtype(torch.float32)

turns = torch.polar(torch.ones(3, 2), torch.outer(torch.arange(3.0), torch.tensor([1.0, 0.1])))
pairs = torch.view_as_complex(cube.reshape(2, 3, -1, 2))
turned = pairs * turns[:3].view(1, 3, 2)
show([cube], turned=torch.view_as_real(turned).flatten(2), parts=[turned.abs(), (2 * turned.conj() - pairs).imag])
print(turned.shape, turned.dtype, turned.is_complex(), x.is_complex())

torch.testing.assert_close(x, x + 1e-7)
refused(
    lambda: torch.einsum("ij,jk->ik", x, y), lambda: torch.einsum("i->j", v), lambda: torch.einsum("i", x),
    lambda: torch.einsum("i,i", v), lambda: torch.outer(x, v), lambda: torch.add(x, y, out=out),
    lambda: torch.zeros(2, 2).inverse(), lambda: torch.finfo(torch.long), lambda: a.repeat_interleave(b[:2]),
    lambda: torch.addmm(v, x, y.T), lambda: torch.testing.assert_close(x, y), lambda: x.kthvalue(9),
)

tenth = torch.tensor([0.1], dtype=torch.float64)
whole = alias = torch.complex(torch.ones(1), torch.ones(1))
whole *= whole
whole += 3
whole -= 1
show(wide=[torch.bucketize(0.1, tenth), torch.isin(tenth, 0.1)], changed=[alias.real, alias.imag, (torch.ones(1) - whole).real])
refused(
    lambda: torch.testing.assert_close(0.1, 0.100001),
    lambda: torch.testing.assert_close(torch.ones(1).half(), torch.ones(1) + 5e-4, check_dtype=False),
    lambda: torch.ones(2).index_put((torch.tensor([True]),), torch.tensor(0.0)),
)

column = torch.tensor([[0], [2]], dtype=torch.int32)
show(no_axes=[column.any(()), column.all([], True), column.squeeze(())], unravelled=torch.unravel_index(column, (2, 2)))
refused(lambda: torch.unravel_index(column.float(), (2, 2)))
