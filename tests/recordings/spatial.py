"""Convolution and pooling over 1 and 3 axes, patches, grid sampling and scatter reductions."""

import torch
import torch.nn.functional as F
from _suite import FLOATS, NUMBERS, plain, run, spiked

run(
    lambda dtype: [
        plain(dtype, 2, 2, 3, 4, 4),
        plain(dtype, 2, 2, 2, 2, 3, seed=1),
        plain(dtype, 2),
    ],
    (FLOATS, [lambda x, w, b: F.conv3d(x, w, b, (2, 1, 1), 1, dilation=(1, 2, 1))]),
    (FLOATS, [lambda x, w, b: F.conv_transpose3d(x, w, b, (2, 1, 1), 1, (1, 0, 0))]),
    (FLOATS, [lambda x, w, b: F.conv_transpose1d(x[:, :, 0, 0], w[:, :, 0, 0], b, 2, 1)]),
)
run(
    lambda dtype: [spiked(dtype, 4, 3, 4, 4)],
    (FLOATS, [lambda x: F.max_pool3d(x, 3, 2, 1, ceil_mode=True)]),
    (FLOATS, [lambda x: F.avg_pool3d(x, 2, 2, 1, count_include_pad=False)]),
    (FLOATS, [lambda x: F.adaptive_avg_pool3d(x, (1, 2, 3))]),
    (FLOATS, [lambda x: F.max_unpool2d(*F.max_pool2d(x, 2, return_indices=True), 2)]),
    (FLOATS, [lambda x: F.fold(F.unfold(x, 2, 1, 1, 2), 4, 2, 1, 1, 2)]),
    (FLOATS, [lambda x: F.pixel_shuffle(F.pixel_unshuffle(x, 2).flip(1), 2)]),
)
run(
    lambda dtype: [
        plain(dtype, 2, 3, 4, 5),
        plain(dtype, 2, 3, 3, 2, seed=2),
        plain(dtype, 2, 2, 3),
    ],
    (FLOATS, [lambda x, grid, theta: F.grid_sample(x, grid, "bilinear", "zeros", False)]),
    (FLOATS, [lambda x, grid, theta: F.affine_grid(theta, (2, 1, 3, 4), False)]),
    (FLOATS, [lambda x, grid, theta: F.local_response_norm(x, 2, 0.5)]),
)

PLACES = torch.tensor([3, 0, 3, 3, 1, 0])
run(
    lambda dtype: [plain(dtype, 4), plain(dtype, 6, seed=3)],
    (NUMBERS, [lambda x, y: x.scatter_reduce(0, PLACES, y, "mean", include_self=False)]),
    (NUMBERS, [lambda x, y: x.scatter_reduce(0, PLACES, y, "amax")]),
    (NUMBERS, [lambda x, y: torch.searchsorted(x.detach().sort()[0], y.detach())]),
)
