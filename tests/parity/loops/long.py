"""Trains for as many steps as its argument says."""

import sys

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(0)
teacher = torch.randn(12, 4)
network = nn.Sequential(nn.Linear(12, 32), nn.ReLU(), nn.Linear(32, 4))
optimizer = torch.optim.Adam(network.parameters(), lr=0.001)
for _ in range(int(sys.argv[1])):
    x = torch.randn(32, 12)
    loss = F.cross_entropy(network(x), (x @ teacher).argmax(1))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
print(loss.item())
