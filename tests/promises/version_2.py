"""version_2.lockstep is this script on CUDA, in the second format. Neither file may ever change."""

import torch
import torch.nn.functional as F

layers = torch.nn.Sequential(torch.nn.Conv3d(2, 3, 2), torch.nn.Flatten(), torch.nn.Dropout(0.1))
optimizer = torch.optim.Adam(layers.parameters(), lr=0.1)
for step in range(2):
    scores = layers(torch.randn(4, 2, 3, 3, 3))
    scores[:, 0] = -1e9
    loss = F.cross_entropy(scores, torch.arange(4) + 1)
    loss += torch.outer(scores[0, 1:], scores[1, 1:]).mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(step, f"{loss.exp():.3f}", scores.max(1).indices)

# Too large to be kept whole: one is exact, and one is not.
positions = torch.arange(400_000) * 3
roots = positions.float().sqrt()
