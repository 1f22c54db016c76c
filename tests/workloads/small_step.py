"""A step with state, which returns nested tensors of several types, strides and sizes."""

import torch

torch.manual_seed(0)
x = torch.randn(37, 21)
total = torch.zeros(21)


def step():
    total.add_(x.sum(0))
    scores = x * total
    return scores.T, [scores.mean(), (scores.argmax(1), total > 0)]


if __name__ == "__main__":
    raise SystemExit("a benchmark does not run this block")
