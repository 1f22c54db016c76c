"""The ways in which scripts switch, steer and extend autograd."""
import torch

w = torch.tensor([1.0, -2.0], requires_grad=True)
same = w
loss = 0
for k in range(1, 3):
    loss += (w * k).pow(2).sum()
print(loss, w.grad)
loss.backward()
with torch.no_grad():
    w -= 0.1 * w.grad
print(w, w is same, w.is_leaf)
w.grad.data.zero_()
w.data += 1
pending = (w * 3).sum()
w.data = torch.tensor([5.0, 6.0])
pending.backward()
print(w, w.grad)
try:
    w.add_(1)
except RuntimeError:
    print("a leaf cannot change while recording")


@torch.no_grad()
def doubled(x):
    return x * 2


@torch.no_grad
def multiples(x):
    yield x * 2


print(doubled(w).requires_grad, doubled.__name__, torch.is_grad_enabled())
for item in multiples(w):
    print(item.requires_grad, torch.is_grad_enabled())
with torch.set_grad_enabled(False):
    with torch.enable_grad():
        print((w * 2).grad_fn.name())
    print((w * 2).grad_fn)

scores = w * 1
scores.masked_fill_(torch.tensor([True, False]), 0)
print(torch.autograd.grad(scores.sum(), w))


class Cube(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, factor):
        ctx.save_for_backward(x)
        ctx.factor = factor
        return factor * x**3

    @staticmethod
    def backward(ctx, grad):
        (x,) = ctx.saved_tensors
        print("in backward", grad.tolist())
        return grad * ctx.factor * 3 * x**2, None


w.grad = None
y = Cube.apply(Cube.apply(w / 10, 2.0), 1.0)
y.backward(torch.tensor([1.0, 2.0]))
print(y, w.grad)
