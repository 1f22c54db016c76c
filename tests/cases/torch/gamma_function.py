"""lgamma keeps its relative accuracy on both sides of each change of method."""
# tolerance: rel=2e-6 abs=0

import torch

points = [1e-9, 0.3, 0.499, 0.501, 0.999, 1.0001, 1.499, 1.501, 1.9999, 2.01, 2.499, 2.501, 3, 7.5]
points += [9.499, 9.501, 9.999, 10, 33.3, 1e9, -0.5, -7.25]
print(torch.tensor(points).lgamma().tolist())
x = torch.tensor(points, dtype=torch.float64, requires_grad=True)
y = x.lgamma()
print([f"{it:.12e}".replace(".", "") for it in y.tolist()])
print(torch.autograd.grad(y.sum(), x)[0].tolist())
