"""Tensors as Python values, and the many ways of spelling one call."""
import numpy as np
import torch

x = torch.tensor([[3, 9, 4], [8, 1, 7]])
one = x[1, 1]
print(["a", "b"][one], "abc"[one:], "%d" % one, f"{one:03d}", {one: 5}[one], 9 in x, bool(one))
print(torch.tensor([one, 2.5, x[0, :1]]), torch.tensor([range(2), (5, 6)]), x[:, one:].shape)
first, second = x
print(first, [a + b for a, b in zip(first, second)], x.shape[1:], x.size(-1), x.size().numel())
print(x.max(1), x.max(dim=0, keepdim=True).indices, x.max(), torch.min(first, second))
print(x.topk(2).values, x.sort(descending=True)[1], x.sum(axis=1, keepdims=True), x.sum((0, 1)))
print(x.float().var(False), x.float().std(1, correction=0), x.mean(dtype=torch.float32))
print(x.view(3, 2).shape, x.view((-1,)).shape, torch.zeros([2, 1]).shape, torch.ones(size=(2,)).shape)
print(torch.Tensor(2, 3).shape, torch.Tensor([2, 3]), torch.LongTensor([1.5]), x.type(torch.FloatTensor))
print(torch.arange(3), torch.arange(1, 2, 0.5), torch.arange(end=2), torch.full((2,), True))
print(x[None, ..., [2, 0]], x[x > 5], x[[0, 1], [1, 2]], (x > 7).nonzero())
print(2 - first, 2**first, 7 // first, -first, ~first, first.add(second, alpha=2), x == None)
print(first.add(1, alpha=2), first.float().sub(0.5, alpha=3))
x[x > 7] = torch.tensor([-1, -2])
print(x, x.clamp_(max=4) is x, x.to("cpu") is x, x.contiguous() is x, x.where(x > 0, 0))
print(x.dtype is torch.long, x.to(first.double()).dtype, x.device, repr(torch.device("cuda", 0)))
torch.manual_seed(1)
print(torch.randint(5, (3,)), torch.randint(2, 5, size=(3,)), torch.multinomial(torch.ones(6), 2))

for mistake in [
    lambda: torch.tensor([[1], [2, 3]]),
    lambda: torch.tensor([1, [2]]),
    lambda: torch.zeros(-1),
    lambda: x.sum(dims=1),
    lambda: x.sum(0, dim=1),
    lambda: x.t(1),
    lambda: torch.arange(),
    lambda: x.item(),
    lambda: x[2],
    lambda: x + "1",
    lambda: f"{first:.1f}",
    lambda: x.mm(first),
]:
    try:
        print(mistake())
    except (IndexError, RuntimeError, TypeError, ValueError):
        print("refused", end=" ")
print()

array = np.array([[0.1, 2], [3, 4]])
shared = torch.from_numpy(array)
array[0, 1] = 7
shared[1] *= 2
print(shared, array.tolist(), array.astype(np.int8).dtype, shared.numpy().shape, array[1, 0] + 1)
print(torch.FloatTensor([array[0], array[1]]))
torch.set_printoptions(precision=2, sci_mode=False)
print(torch.tensor([1e-6, 1234.5]))
