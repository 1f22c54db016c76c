"""Two steps of each optimiser, since the first starts its state and the second uses it."""

import torch
from _suite import FLOATS, plain, run


def steps(optimiser, **settings):
    def train(start, first, second):
        parameter = start.detach().clone().requires_grad_()
        updates = optimiser([parameter], lr=0.1, **settings)
        for gradient in (first, second):
            parameter.grad = gradient.detach()
            updates.step()
        return parameter.detach()

    return train


def clip(start, first, second):
    start = start.detach().clone()
    start.grad = first.detach().clone()
    return torch.nn.utils.clip_grad_norm_([start], 1.5), start.grad


run(
    lambda dtype: [plain(dtype, 37, seed=seed) for seed in range(3)],
    (FLOATS, [steps(torch.optim.SGD, momentum=0.9, dampening=0.1)]),
    (FLOATS, [steps(torch.optim.SGD, momentum=0.5, weight_decay=0.01, nesterov=True)]),
    (FLOATS, [steps(torch.optim.Adam, eps=1e-3, weight_decay=0.01)]),
    (FLOATS, [steps(torch.optim.AdamW, eps=1e-3), clip]),
)
