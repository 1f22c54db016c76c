"""seedless.lockstep is this script on the CPU, from the first release, whose recordings have no
seed. Neither file may ever change."""

import random
import time

import numpy as np
import torch
import torch.nn.functional as F
from torch.distributions import Categorical, Normal

layer = torch.nn.Linear(6, 4)
scores = F.dropout(layer(torch.randn(5, 6)) + torch.rand(4, generator=torch.Generator()))
scores = scores * random.random() + random.Random().random()
scores = scores * np.random.rand() + torch.from_numpy(np.random.RandomState().rand(4)).float()
choice, noise = Categorical(logits=scores), Normal(scores, scores.exp())
loss = choice.log_prob(choice.sample()).sum() + noise.log_prob(noise.sample()).sum()
loss.backward()
print((layer.weight.grad * (time.time() % 1)).sum().item())

table = (scores.detach() * 2).numpy()
table[1, ::2] = 0
print(table[::-1], table[:, [2, 0]], (torch.from_numpy(table) + 1).sum())
