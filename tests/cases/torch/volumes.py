"""Convolution, pooling and grid sampling over three axes."""
# tolerance: rel=2e-4 abs=1e-4
import torch
import torch.nn.functional as F
from _show import refused, sample, show
from torch import nn

torch.manual_seed(0)
volumes, weight, theta = sample(2, 2, 3, 4, 3), sample(2, 1, 2, 3, 2), sample(2, 3, 4)
grow = nn.ConvTranspose3d(2, 1, (2, 3, 1), 2, (0, 1, 0))
print(grow, grow(volumes).grad_fn.name(), F.max_pool3d(volumes, 2).grad_fn.name())
show([volumes, grow.weight], grown=grow(volumes, (7, 8, 5)))
show([volumes, weight], same=F.conv3d(volumes, weight, padding="same", groups=2))
grid = F.affine_grid(theta / 2, (2, 2, 2, 2, 3), align_corners=False)
show([volumes, theta], sampled=F.grid_sample(volumes, grid, align_corners=False))
with torch.no_grad():
    show(pooled=F.max_pool3d(volumes[0], 2, 1, return_indices=True), single=F.conv_transpose3d(volumes[0], weight))
refused(
    lambda: F.conv3d(volumes, weight[0]), lambda: F.conv3d(volumes, weight, stride=(1, 1), groups=2),
    lambda: F.max_pool3d(volumes[0, 0], 2), lambda: F.affine_grid(theta, (2, 2, 2, 2), align_corners=False),
)
