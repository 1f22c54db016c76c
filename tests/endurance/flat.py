"""Runs `training` or `shapes` for some steps, and prints the memory halfway and at the end."""

import random
import sys
import time

import torch
import torch.nn.functional as F
from torch import nn

model = nn.Sequential(nn.Embedding(50, 16), nn.BatchNorm1d(16), nn.ReLU(), nn.Linear(16, 4))
optimizer = torch.optim.Adam(model.parameters())
random.seed(0)


def training():
    tokens = torch.randint(50, (32,))
    loss = F.cross_entropy(model(tokens), tokens % 4)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    return loss


def shapes():
    rows, columns = (int(2 ** random.uniform(3, 9)) for _ in range(2))
    x = torch.rand(rows, columns, requires_grad=True)
    (x.softmax(1) * x).sum().backward()
    return x.grad.sum().item()


def resident_bytes():
    with open("/proc/self/statm") as status:
        return int(status.read().split()[1]) * 4096


def stall(size):
    """Queues work that keeps the device busy and needs little memory."""
    return torch.rand(256).expand(size, 256, 256).sin().sum()


def seconds_stalled(size):
    began = time.perf_counter()
    stall(size).item()
    return time.perf_counter() - began


def fill_the_queue():
    """A driver keeps memory for the most steps that were ever in flight at once. That bound is
    reached only while the device lags, as it may at any time if it is shared, so reach it now."""
    size = 1
    # The first of the two may compile.
    while min(seconds_stalled(size), seconds_stalled(size)) < 0.02:
        size *= 2
    # The driver's command buffers take turns, and need this many rounds for all to be full-grown.
    for _ in range(500):
        stalled = stall(size)
        for _ in range(60):
            training()
        stalled.item()
    torch.cuda.reset_peak_memory_stats()


work = {"training": training, "shapes": shapes}[sys.argv[1]]
if work is training:
    fill_the_queue()
for _ in range(2):
    for _ in range(int(sys.argv[2]) // 2):
        work()
    torch.cuda.synchronize()
    print(resident_bytes(), torch.cuda.max_memory_allocated())
