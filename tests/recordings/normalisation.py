"""Normalisation layers."""

import torch.nn.functional as F
from _suite import FLOATS, plain, run


def batch_norm(training):
    def normalise(x, weight, bias):
        mean, variance = bias.detach().clone(), weight.detach().abs()
        return F.batch_norm(x, mean, variance, weight, bias, training), mean, variance

    return normalise


run(
    lambda dtype: [plain(dtype, 3, 6, 6), plain(dtype, 6, seed=1), plain(dtype, 6, seed=2)],
    (FLOATS, [lambda x, weight, bias: F.layer_norm(x, (6,), weight, bias)]),
    (FLOATS, [lambda x, weight, _: F.rms_norm(x, (6,), weight)]),
    (FLOATS, [lambda x, weight, bias: F.group_norm(x, 2, weight, bias)]),
    (FLOATS, [batch_norm(training=True), batch_norm(training=False)]),
)
