"""Factorisations and Jacobians. Singular vectors and eigenvectors are known only up to sign."""
# tolerance: rel=1e-4 abs=2e-5
import torch
from _show import refused, sample, show
from torch import linalg
from torch.autograd.functional import jacobian, vjp
from torch.distributions import MultivariateNormal

torch.manual_seed(0)
leaf = sample(2, 2)
a = leaf.detach()
gram = a.T @ a
u, s, v = a.svd()
values, vectors = linalg.eigh(gram - 2)
show(qr=linalg.qr(a), svd=[u.abs(), s, v.abs()], eigh=[values, vectors.abs()], pinv=linalg.pinv(a))
show(rank=linalg.matrix_rank(torch.ones(2, 2)), norm=linalg.matrix_norm(a, "nuc"))
show(values=[linalg.eigvalsh(gram - 2), linalg.svdvals(a)], pinverse=a.pinverse(), fitted=linalg.lstsq(a, gram).solution)
show([leaf], cholesky=linalg.cholesky(leaf.T @ leaf))
normal = MultivariateNormal(a[0], gram)
show(normal=[normal.rsample(), normal.log_prob(a), normal.entropy()])
show(jacobian=jacobian(lambda x, y: x.exp() * y, (a[0], a[1])), vjp=vjp(torch.sin, a[0], a[1]))
refused(lambda: linalg.cholesky(-gram), lambda: linalg.eigh(a[:1]), lambda: linalg.svd(a[0]))
