"""What libraries do to modules: hooks, lazy sizes, surgery, and overriding PyTorch's own methods."""
# tolerance: rel=2e-4 abs=1e-4
import torch
from _show import refused, sample, show
from torch import autograd, compiler, jit, nn
from torch.nn.utils import parametrizations, rnn
from torch.utils.checkpoint import checkpoint_sequential

torch.manual_seed(0)
x = sample(2, 2)
model = nn.Sequential(nn.Linear(2, 2), nn.Tanh(), nn.Linear(2, 2))


def report(module, grad_input, grad_output):
    show(**{type(module).__name__: [grad_input, grad_output]})


handles = [
    model[0].register_full_backward_hook(report), model[1].register_backward_hook(lambda _, given, __: (given[0] * 2,)),
    model[2].register_full_backward_pre_hook(lambda _, given: (-given[0],)), model[2].register_full_backward_hook(report),
]
for given in (x, x.detach()):
    autograd.backward(model(given).sum())
for handle in handles:
    handle.remove()
checkpoint_sequential(model, 2, x, use_reentrant=False).sum().backward()
show(grad=x.grad, norm=nn.utils.clip_grad_norm(model.parameters(), 1.0))

model._modules["1"] = nn.ReLU()
model[0]._parameters["bias"] = None
del model._modules["2"]
print(getattr(model, "1"), model[0].bias, len(model), model.cpu().share_memory()[0].extra_repr())


class Renaming(nn.Module):
    def __init__(self):
        super().__init__()
        self._hooks, self._register, self._settings = [], None, {}
        self.norm = nn.BatchNorm1d(2)
        self.register_buffer("new", torch.zeros(1))
        self.register_forward_hook(lambda *_: "hooked")

    def forward(self):
        return "plain"

    def state_dict(self, *args, **kwargs):
        state = super().state_dict(*args, **kwargs)
        state[kwargs.get("prefix", "") + "old"] = state.pop(kwargs.get("prefix", "") + "new") + 1
        return state

    def _load_from_state_dict(self, state, prefix, *rest):
        state[prefix + "new"] = state.pop(prefix + "old")
        super()._load_from_state_dict(state, prefix, *rest)


outer = nn.ModuleList([Renaming()]) + [nn.Identity()]
state = {key: value for key, value in outer.state_dict().items() if "batches" not in key}
print(list(state), outer.load_state_dict(state), outer.get_buffer("0.new"), outer[0](), outer[0].forward())
print(outer.load_state_dict({"0.old": x[0, :1], "0.norm.scale": x, "0.new.x": x, "2": x}, strict=False))
refused(lambda: outer.load_state_dict({**state, "0.old": x}), lambda: outer.load_state_dict({**state, "0.old": 1}))

lazy = nn.Sequential(
    nn.LazyConv2d(2, 1), nn.LazyBatchNorm2d(), nn.Flatten(2), nn.LazyConv1d(2, 1), nn.LazyBatchNorm1d(), nn.LazyLinear(1)
).eval()
first = next(lazy.parameters())
print(lazy[5])
show(lazy=lazy(x.detach()[None, None]), first=first)
loaded = nn.LazyLinear(1)
print(lazy, loaded.load_state_dict(lazy[5].state_dict()), loaded.weight.shape, first.requires_grad)
normed = parametrizations.weight_norm(nn.Linear(2, 2))
show(normed=normed(x), **normed.state_dict())


class Doubling(nn.TransformerDecoderLayer):
    def _ff_block(self, x):
        return 2 * super()._ff_block(x)


encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(2, 1, 2, 0.0, norm_first=True), 1, enable_nested_tensor=False)
with autograd.no_grad():
    show(decoded=nn.TransformerDecoder(Doubling(2, 1, 2, 0.0, norm_first=True), 1)(x, encoder(x)))
print(isinstance(nn.GRU(1, 1), nn.RNNBase), rnn.PackedSequence(x, torch.tensor([2])).sorted_indices)


class Labelled(autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return "label", x * 2

    @staticmethod
    @autograd.function.once_differentiable
    def backward(ctx, nothing, grad):
        return grad * (3 if nothing is None else 0)


with autograd.set_grad_enabled(False), autograd.enable_grad(), autograd.detect_anomaly():
    label, doubled = Labelled.apply(x)
    print(label, autograd.grad(doubled.sum(), [x, sample(1)], materialize_grads=True))


@compiler.disable
@jit.ignore
@jit.export
def hinted():
    return jit.annotate(list, []), compiler.is_compiling()


compiler.reset()
print(hinted(), compiler.allow_in_graph(abs)(-1), jit.script(nn.ReLU())(x).shape, isinstance(model, jit.ScriptModule))
print(callable(jit.unused(hinted)), callable(jit.script_method))

layers = nn.Sequential(nn.ReLU(), nn.Tanh())
print(layers._modules.popitem(), len(layers), layers._modules.clear(), len(layers))
print(torch.utils.checkpoint.checkpoint(dict, use_reentrant=False, preserve_rng_state=False))
