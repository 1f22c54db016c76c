"""Convolution and pooling."""

import torch.nn.functional as F
from _suite import FLOATS, plain, run, spiked

run(
    lambda dtype: [plain(dtype, 2, 4, 5, 6), plain(dtype, 4, 2, 2, 3, seed=1), plain(dtype, 4)],
    (FLOATS, [lambda x, w, b: F.conv1d(x[:, :2, 0], w[:, :, 0], b, padding=1)]),
    (FLOATS, [lambda x, w, b: F.conv2d(x, w, b, (2, 1), 1, dilation=(1, 2), groups=2)]),
    (FLOATS, [lambda x, w, b: F.conv_transpose2d(x, w, b[:2], 2, 1, output_padding=1)]),
)
run(
    lambda dtype: [spiked(dtype, 4, 5, 6)],
    (FLOATS, [lambda x: F.max_pool2d(x, 3, 2, 1, ceil_mode=True)]),
    (FLOATS, [lambda x: F.avg_pool2d(x, 2, 2, 1, count_include_pad=False)]),
    (FLOATS, [lambda x: F.adaptive_avg_pool2d(x, (2, 4))]),
)
