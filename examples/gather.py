"""Gathering rows, the gradient of that, and a loop that needs no new memory."""

import torch

device = "cuda" if torch.cuda.is_available() else "cpu"
torch.manual_seed(0)

# A gather picks rows by number. Its kernel copies four floats at a time, and checks each index.
table = torch.arange(16.0).view(4, 4).to(device).requires_grad_()
picked = table.index_select(0, torch.tensor([3, 0, 3], device=device))
print(picked.detach())

# Its gradient adds rows back: twice to row 3. The order is fixed, so every run gives the same bits.
picked.sum().backward()
print(table.grad)

# Buffers come from a pool and go back to it. Each step here makes 2 MB of rows and drops the last
# step's, so the pool grows for two steps and then stays level. See the page's memory view, or
# `driver_allocations` in `lockstep run --stats`, which is the same for any number of steps.
words = torch.randn(10_000, 128).to(device)
for step in range(1, 31):
    rows = words[torch.randint(len(words), (4096,))]
    mean_square = rows.square().mean().item()
    if step % 10 == 0:
        print(f"step {step}  {tuple(rows.shape)}  mean square {mean_square:.5f}")
