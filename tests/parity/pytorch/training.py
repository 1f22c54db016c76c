"""`training.lockstep` is real PyTorch's run of this on a card. It sets no seed."""

import random

import torch
import torch.nn.functional as F
from network import Network

device = "cuda" if torch.cuda.is_available() else "cpu"
network = Network().to(device)
optimizer = torch.optim.AdamW(network.parameters(), lr=0.01)
for _ in range(5):
    x = torch.randn(16, 8, device=device) + random.random()
    loss = F.cross_entropy(network(x), x[:, :3].argmax(1))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
print(loss.item())
