"""A first tour. This is plain PyTorch: the same file runs under Python, on CUDA and in a tab."""

import torch

device = "cuda" if torch.cuda.is_available() else "cpu"
torch.manual_seed(0)

# Operations only describe work. It runs when a result is read, and here as one fused kernel.
x = torch.tensor([-2.0, -1.0, 0.0, 1.0, 2.0], device=device)
print((x * x + 1).sqrt() - x)

# Gradients are described in the same way, so they fuse too. This one is 3x² - 2.
x.requires_grad_()
(x * x * x - 2 * x).sum().backward()
print(x.grad)

# A seed gives PyTorch's own random numbers. Find the line that these points lie near.
xs = torch.randn(256).to(device)
ys = 3 * xs - 1 + 0.1 * torch.randn(256).to(device)
slope = torch.zeros((), device=device, requires_grad=True)
offset = torch.zeros((), device=device, requires_grad=True)
optimizer = torch.optim.SGD([slope, offset], lr=0.25)

# The first step compiles its kernels, and the others replay them.
for step in range(1, 9):
    loss = (slope * xs + offset - ys).square().mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(f"step {step}  loss {loss.item():.6f}")
print(f"y = {slope.item():.4f} x {offset.item():+.4f}")
