"""version_1.lockstep is this script on CUDA, in the first format. Neither file may ever change."""

import sys
import time

import torch
import torch.nn.functional as F

torch.manual_seed(int(sys.argv[1]))
started = time.time()

table = torch.randn(50, 8, requires_grad=True)
weight = torch.randn(4, 8, requires_grad=True)
tokens = torch.randint(50, (16,))
optimizer = torch.optim.Adam([table, weight], lr=0.1)
for _ in range(2):
    hidden = F.layer_norm(F.embedding(tokens, table), (8,))
    loss = F.cross_entropy(F.linear(hidden, weight), tokens % 4)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(loss.item())

# Too large to be kept whole: one is exact, and one is not.
positions = torch.arange(400_000) * 3
print(positions.float().sqrt().mean().item(), time.time() - started)
