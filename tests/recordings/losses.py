"""Losses, with certain and impossible targets, ignored rows and class weights."""

import torch
import torch.nn.functional as F
from _suite import FLOATS, LOCKSTEP, plain, run, scrambled, tensor

CLASSES = torch.tensor([0, 4, 2, 2, 1, 3, 0])
MARGIN_TYPES = FLOATS if LOCKSTEP else [torch.float32, torch.float64]


def operands(dtype):
    chances = [0.0, 0.1, 0.25, 0.5, 0.8, 1.0]
    p, q = [tensor(scrambled(chances, 35, seed), dtype, 7, 5) for seed in (1, 2)]
    return plain(dtype, 7, 5), p, q


def weights(x):
    return tensor([1.0, 0.5, 2.0, 0.0, 1.5], x.dtype)


LOSSES = [
    lambda x, p, q: F.mse_loss(x, p),
    lambda x, p, q: F.l1_loss(x, p, reduction="sum"),
    lambda x, p, q: F.smooth_l1_loss(x, p, reduction="none", beta=0.5),
    lambda x, p, q: F.kl_div(x, p, reduction="none"),
    lambda x, p, q: F.binary_cross_entropy(p, q, reduction="none"),
    lambda x, p, q: F.binary_cross_entropy_with_logits(x, p, pos_weight=weights(x)),
    lambda x, p, q: F.nll_loss(x, CLASSES, weights(x), ignore_index=2),
    lambda x, p, q: F.cross_entropy(x, CLASSES, ignore_index=2, label_smoothing=0.1),
    lambda x, p, q: F.cross_entropy(x, p, weights(x), reduction="none"),
]
MARGINS = [
    lambda x, p, q: F.multi_margin_loss(x, CLASSES, reduction="none"),
    lambda x, p, q: F.multi_margin_loss(x, CLASSES, p=2, margin=0.6, weight=weights(x)),
]
run(operands, (FLOATS, LOSSES), (MARGIN_TYPES, MARGINS))
