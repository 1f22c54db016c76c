"""A fluid picture: ripples pass through two gaps in a wall, and interfere."""

import math

import matplotlib.pyplot as plt
import torch
import torch.nn.functional as F

ROWS, COLUMNS, BEACH = 144, 216, 20
FRAMES, STEPS, PERIOD = 12, 25, 18

device = "cuda" if torch.cuda.is_available() else "cpu"

# The tank: a paddle on the left, then a wall, and all round a beach that soaks
# up the waves.
y = (torch.arange(ROWS, device=device) - (ROWS - 1) / 2).abs()[:, None]
x = torch.arange(COLUMNS, device=device)
paddle = (x == BEACH + 4).float()
wall = ((x - 56).abs() <= 1) & ((y - 18).abs() > 3)
to_edge = torch.minimum(ROWS / 2 - y, torch.minimum(x, COLUMNS - 1 - x))
sand = (1 - to_edge / BEACH).clamp(min=0)
kept = torch.where(wall, 0.0, 1 - 0.25 * sand.square())

height = torch.zeros(ROWS, COLUMNS, device=device)
speed = torch.zeros(ROWS, COLUMNS, device=device)

for frame in range(FRAMES):
    for step in range(frame * STEPS, (frame + 1) * STEPS):
        # The wave equation: each point is pulled towards its four neighbours.
        h = F.pad(height, (1, 1, 1, 1))
        pull = h[:-2, 1:-1] + h[2:, 1:-1] + h[1:-1, :-2] + h[1:-1, 2:]
        push = paddle * math.cos(2 * math.pi * step / PERIOD)
        speed = (speed + 0.4 * (pull - 4 * height) + push) * kept
        height = height + speed

    picture = height.masked_fill(wall, -1).cpu()
    plt.clf()
    plt.imshow(picture, cmap="Blues_r", vmin=-1, vmax=1)
    plt.axis("off")
    plt.pause(0.001)

print(f"mean square height {height.square().mean().item():.5f}")
