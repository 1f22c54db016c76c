"""Other names for the same things, small queries, and hints that change nothing."""
# tolerance: rel=1e-4 abs=2e-5
import torch
import torch.nn as nn
from _show import show
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.parameter import Parameter
from torch.utils import checkpoint, data


def call(owner, names, *operands):
    show(**{name: getattr(owner, name)(*operands) for name in names.split()})


x, n = torch.tensor([[0.25, -0.5], [0.75, 0.5]]), torch.tensor([[5, 0], [3, 2]])
m, at = torch.tensor([[1, 2], [3, 1]]), torch.tensor([1, 0])
call(torch, "absolute arccos arcsin arcsinh arctan arctanh exp2 neg sinh tan triu diag_embed atleast_1d", x)
call(torch, "arccosh log10 log2 bitwise_not logical_not as_tensor unbind", m)
call(torch, """arctan2 bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift clamp_max clamp_min clip
     floor_divide true_divide multiply subtract ge gt le lt ne greater greater_equal less less_equal not_equal
     logical_and logical_or logical_xor broadcast_tensors""", n, m)
call(torch, "amin cumprod logsumexp full_like", x, 1)
call(torch, "moveaxis movedim swapaxes swapdims select", n, 0, 1)
show(
    joined=torch.concatenate([n, m]), mv=x.mv(x[0]), copied=n.index_copy(0, at, m), filled=n.index_fill(1, at[:1], 7),
    put=n.index_put((at, at), at), views=[n.permute(1, 0), n.broadcast_to(1, 2, 2), n.unflatten(0, (1, 2)), n.unfold(0, 2, 1)],
    like=[n[0].expand_as(m), n.ravel().reshape_as(m), n.new_ones(1), n.new_tensor([2.5]), n.char()],
    norms=[torch.linalg.vector_norm(x, 1), torch.linalg.matrix_norm(x), torch.special.expit(x), torch.relu_(x.clone())],
)
print(n.element_size(), n.itemsize, n.t().is_contiguous(), n.is_sparse, n.ndimension(), n[1].storage_offset())
print(torch.empty_like(n).shape, n.new_empty(3).shape, n[:, torch.newaxis].shape, torch.Size([2]), torch.result_type(n, 1.0))
print([kind([1]).dtype for kind in (
    torch.BoolTensor, torch.ByteTensor, torch.CharTensor, torch.ShortTensor, torch.IntTensor,
    torch.HalfTensor, torch.BFloat16Tensor, torch.DoubleTensor,
)], torch.cfloat is torch.complex64, torch.cdouble, torch.complex128, torch.channels_last)

torch.set_num_threads(torch.get_num_threads())
torch.use_deterministic_algorithms(True)
torch.autograd.set_detect_anomaly(False)
torch.set_default_tensor_type(torch.FloatTensor)
torch.random.manual_seed(5)
print(torch.get_default_dtype(), torch.get_default_device(), torch.get_autocast_dtype("cpu"), torch.initial_seed())
print(torch.rand_like(x[0]), torch.empty(2).exponential_(generator=torch.default_generator), torch.jit.is_scripting())
with sdpa_kernel(SDPBackend.MATH):
    print(torch.compile(torch.clone, disable=True)(at, memory_format=torch.contiguous_format), torch.jit.is_tracing())

w = Parameter(x.clone())
kept = checkpoint.checkpoint(torch.neg, w, use_reentrant=False)
kept.retain_grad()
kept.sum().backward()
print(kept.grad.tolist(), (1 / w).grad_fn.name(), w.clamp(min=0).grad_fn.name(), kept.detach_().requires_grad)
show(
    layers=[layer(x) for layer in (nn.SiLU(), nn.Softmax(1), nn.Softplus(), nn.Dropout2d().eval())],
    losses=[nn.L1Loss()(x, -x), nn.MultiMarginLoss()(x, at)], norm=nn.BatchNorm3d(2)(x.view(2, 2, 1, 1, 1)),
    table=nn.Embedding.from_pretrained(x)(at),
    initial=[fill(torch.empty(2, 2)) for fill in (nn.init.kaiming_uniform_, nn.init.ones_, nn.init.zeros_)],
)

model = nn.Module()
model.add_module("norm", nn.BatchNorm1d(1))
model.register_module("same", model.norm)
model.register_parameter("w", w)
for members in (model.named_buffers(), model.named_children(), model.named_modules()):
    print([name for name, _ in members], end=" ")
print(len(list(model.buffers())), list(model.children()), model.type(torch.float64).norm.running_var)


class Evens(data.Sampler):
    def __iter__(self):
        return iter([0, 2])


class Halving(torch.optim.lr_scheduler.LRScheduler):
    def get_lr(self):
        return [base / 2 ** (self.last_epoch + 1) for base in self.base_lrs]


both = data.ConcatDataset([[{"n": 1}], [{"n": 2}, {"n": 3}]])
print(list(data.DataLoader(both, 2, sampler=Evens())), data.default_collate([0.5]), data.get_worker_info())
print(Halving(torch.optim.SGD([w], lr=1.0)).get_last_lr())

old = x.clone()
print(old.add_(2, x).addcmul_(-1, x, x), torch.where(at[0] > 0), torch.normal(mean=x[0]), x[:0].median())
print(isinstance(x, torch.FloatTensor), isinstance(n, torch.FloatTensor), isinstance(x, torch.autograd.Variable), torch.LongTensor)
print(len(iter(data.DataLoader(both))), torch.optim.SGD(model.named_parameters()).param_groups[0]["param_names"])
for mode, factor in [("nearest", 1.4), ("nearest", 2.4), ("bilinear", 1.4)]:
    print(nn.functional.interpolate(x[None, None], scale_factor=factor, mode=mode)[0, 0, -1])

import copy
from torch.autograd.function import Function
from torch.nn.modules.utils import _pair
from torch.optim.adamw import AdamW
from torch.optim.optimizer import required

row = torch.tensor([[1.0, -2.0, torch.inf, -torch.inf]])
copy.copy(row)[0, 0] = 3
print(row.isposinf(), row.isneginf(), row.hsplit(2), row.vsplit(1), row.layout, row.clone().apply_(abs))
print(row.clone().masked_scatter_(row < 0, torch.arange(3.0)), row.clone().resize_as_(row.T).shape, _pair(2))
print(nn.functional.leaky_relu_(row), nn.functional.relu_(row), row, torch.xpu.is_available())
print(AdamW is torch.optim.AdamW, Function is torch.autograd.Function)
print(torch.optim.Optimizer([{"params": [w], "lr": 1}], {"lr": required}).param_groups[0]["lr"])
print(torch.zeros(1, 2, 3, 4).movedim((0, -1), (2, 0)).shape, isinstance(nn.BatchNorm1d(1), nn.modules.batchnorm._BatchNorm))
spread = torch.tensor([[0.0, 1.0], [1.5, 4.0]])
print(spread.aminmax(), spread.aminmax(dim=0).max, torch.histogram(spread, 2, density=True))

from torch.nn.modules import Linear
from torch.nn.modules.pooling import MaxPool2d

print(Linear is nn.Linear, MaxPool2d is nn.MaxPool2d, [len(it) for it in nn.GRU(1, 1, 2, False).all_weights], (1,) + x.shape)
print(torch.zeros(1, dtype=int).dtype, torch.tensor([1], dtype=float).dtype, n.to(bool).dtype, at.ger(at).shape)
print(torch.backends.cuda.enable_flash_sdp(True))
