"""Runs `training` or `shapes` for some steps, and prints the memory halfway and at the end."""

import random
import sys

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


work = {"training": training, "shapes": shapes}[sys.argv[1]]
for _ in range(2):
    for _ in range(int(sys.argv[2]) // 2):
        work()
    torch.cuda.synchronize()
    print(resident_bytes(), torch.cuda.max_memory_allocated())
