"""Operators whose inner terms outnumber their operands, at sizes where those are never stored."""
# tolerance: rel=2e-4 abs=1e-4

import math

import torch
import torch.nn.functional as F

torch.manual_seed(0)


def digest(x):
    """Changes if an element does, or if two trade places."""
    flat = x.detach().flatten().float()
    ramp = (torch.arange(len(flat)) % 101).float()
    return [round(it.item(), 5) for it in (flat.abs().mean(), (flat.abs() * ramp).mean(), flat[-1])]


def show(label, function, *operands):
    leaves = [x.clone().requires_grad_(x.is_floating_point()) for x in operands]
    result = function(*leaves)
    if result.requires_grad:
        result.backward(torch.rand(result.shape).to(result.dtype))
    parts = [result] + [x.grad for x in leaves if x.grad is not None]
    print(label, list(result.shape), [digest(x) for x in parts])


a, b = torch.randn(2, 130, 90), torch.randn(200, 90)
for p in (0, 0.5, 1, 2, 3, math.inf):
    show(f"cdist {p}", lambda a, b: torch.cdist(a, b, p), a, b)
direct = "donot_use_mm_for_euclid_dist"
show("cdist, directly", lambda a, b: torch.cdist(a, b, compute_mode=direct), a, b)
show("cdist to itself", lambda b: torch.cdist(b, b, compute_mode=direct), b)
show("by hand", lambda a, b: (a[..., None, :] - b).abs().amax((0, 3)), a, b)
for shapes in [((0, 3), (40, 3)), ((40, 0), (2, 0)), ((2, 0), (2, 0))]:
    print([torch.cdist(*map(torch.ones, shapes), p).sum().item() for p in (1, 2, math.inf)])

sought, known = torch.randint(-900, 900, (40, 50)), torch.randint(-500, 500, (300,))
show("isin", torch.isin, sought, known)
show("isin, inverted", lambda x, y: torch.isin(x / 2, y, invert=True), sought, known)
odd = torch.tensor([math.nan, math.inf, -0.0, 1.0] * 20)
print(torch.isin(odd, torch.cat([odd[:2].repeat(30), torch.zeros(3)]))[:4].tolist())

show("integer product", torch.matmul, torch.randint(-9, 9, (150, 210)), torch.randint(9, (210, 170)))
shared, thin = torch.randn(20, 30), torch.randn(3, 4, 30, 2)
show("shared left factor", torch.matmul, shared, thin)
show("shared right factor", lambda x, w: x.mT @ w.mT[None], thin, shared)
images, weight = torch.randn(2, 4, 90, 70), torch.randn(6, 2, 11, 9) / 10
show("conv2d", lambda x, w: F.conv2d(x, w, padding=5, groups=2), images, weight)
show("conv1d", F.conv1d, torch.randn(1, 1, 9000), torch.randn(2, 1, 700) / 10)
show("avg_pool2d", lambda x: F.avg_pool2d(x, 13, 1, 6), images)
show("max_pool2d", lambda x: F.max_pool2d(x, 13, 1, 6), images)

points, nearest = torch.randn(1200, 3), torch.randint(1200, (1200, 5, 1)).expand(-1, -1, 3)
show("gather", lambda x: x.expand(1200, -1, -1).gather(1, nearest), points)

q, k, v = torch.randn(2, 2, 700, 8), torch.randn(2, 2, 900, 8), torch.randn(2, 2, 900, 8)
mask = torch.rand(700, 900) > 0.3
show("attention", lambda *qkv: F.scaled_dot_product_attention(*qkv, mask), q, k, v)
show("causal", lambda *qkv: F.scaled_dot_product_attention(*qkv, is_causal=True), q, k, v)
