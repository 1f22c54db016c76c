"""Positions of maxima, putting windows back, sampling at points, and reductions into places."""
# tolerance: rel=2e-4 abs=1e-4
import math

import torch
import torch.nn.functional as F
from _show import refused, sample, show
from torch import distributions, linalg, nn, special

torch.manual_seed(0)
image = sample(1, 2, 4, 3)
line = image.detach()[0, :, :, 0]
pooled, places = nn.MaxPool2d(2, padding=1, return_indices=True)(image)
unpool = nn.MaxUnpool2d(2, padding=1)
show([image], unpooled=[places, unpool(pooled, places, image.shape)])
with torch.no_grad():
    show(
        dilated=F.max_pool2d(image, 2, (2, 1), 0, (2, 1), True, True)[1], adaptive=F.adaptive_max_pool2d(image, (3, 2), True)[1],
        lines=[nn.MaxUnpool1d(2)(*F.max_pool1d(line, 2, return_indices=True)), F.adaptive_max_pool1d(line, 3, True)[1]],
        same=[F.max_unpool2d(pooled, places, 2, None, 1, (4, 3)), F.max_unpool1d(*F.max_pool1d(line, 2, return_indices=True), 2)],
        pads=[layer(image[0]) for layer in (nn.ZeroPad1d(1), nn.CircularPad1d(1), nn.CircularPad2d(1))],
        shrunk=[layer(line) for layer in (nn.Hardshrink(1.0), nn.Softshrink(1.0))], kept=nn.Dropout3d().eval()(image),
    )
fold = nn.Fold((2, 3), 2, padding=(0, 1))
columns = sample(1, 4, 4)
show([columns], folded=fold(columns), plain=F.fold(columns[0].detach(), (2, 3), 2, 1, (0, 1)))
print(unpool, fold, nn.Hardshrink(), nn.AdaptiveMaxPool2d(1, True))

theta = sample(1, 2, 3)
grid = F.affine_grid(theta, (1, 2, 2, 2), align_corners=False)
show([image, theta], sampled=F.grid_sample(image, grid, align_corners=False))
with torch.no_grad():
    show(reflected=F.grid_sample(image, grid, "nearest", "reflection", True), border=F.grid_sample(image, grid, "nearest", "border", False))

base, source, index = sample(3), torch.tensor([3.0, -3.0, 3.0, 1.0], requires_grad=True), torch.tensor([0, 2, 0, 0])
show([base, source], mean=base.scatter_reduce(0, index, source, "mean"), amax=base.scatter_reduce(0, index, source, "amax", include_self=False))
print(index[:3].clone().scatter_reduce_(0, index, index - 1, "amin"), index.scatter_reduce(0, index, index + 1, "sum", include_self=False))

x = torch.tensor([0.01, 1.0, 4.5, 300.0, -2.3], requires_grad=True)
show([x], lgamma=x.lgamma())
x, odd = x.detach(), torch.tensor([0.0, math.nan, -1.0, 2.0, math.inf])
print(odd.lgamma(), special.gammaln(odd), special.digamma(odd), x.digamma())
show(
    extremes=[x.fmax(odd)[:4], x.fmin(odd)], step=x.trunc().heaviside(x), sinc=x.trunc().sinc()[:2], running=x.logcumsumexp(0),
    area=[torch.trapezoid(x, x), torch.trapz(x, dx=2)], middle=x.quantile(0.6, interpolation="midpoint"), same=x.diff(0, append=x),
)

a, b = torch.tensor([[2.0, 1.0], [0.5, -1.0]]), torch.tensor([[1.0], [3.0]])
show(
    slogdet=[linalg.slogdet(a), a.slogdet(), (a @ a).logdet()], power=linalg.matrix_power(a, 2),
    triangles=[linalg.solve_triangular(a, b, upper=False), torch.triangular_solve(b, a, transpose=True, unitriangular=True)],
)

wait = distributions.Exponential(a[0])
both = distributions.Independent(distributions.Normal(a[0], 1.0), 1)
pick = distributions.OneHotCategorical(a[0])
show(
    wait=[wait.log_prob(wait.rsample()), wait.entropy()], pick=pick.log_prob(pick.sample()),
    both=[both.log_prob(both.sample()), both.entropy(), distributions.kl_divergence(both, both)],
)
print(both, both.event_shape, pick.event_shape, distributions.Distribution(torch.Size([2]), validate_args=False).batch_shape)
refused(lambda: fold(columns[..., 1:]), lambda: unpool(pooled, places[..., 1:]), lambda: F.grid_sample(image, grid[0], align_corners=True))
show(strideless=[F.max_pool2d(image, 2, []), F.avg_pool2d(image, 2, ())])
