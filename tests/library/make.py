"""Writes pytorch.safetensors, which `mod.rs` holds Rust's layers and optimisers to.

Run it from the repository's root, with a Python that has torch and safetensors.
"""

import torch
from safetensors.torch import save_file
from torch import nn, optim

torch.manual_seed(0)
model = nn.ModuleDict(
    {
        "words": nn.Embedding(7, 8),
        "norms": nn.ModuleList([nn.LayerNorm(8), nn.RMSNorm(8, 1e-5)]),
        "attention": nn.MultiheadAttention(8, 2, batch_first=True),
        "filter": nn.Conv1d(8, 4, 3, padding=1, groups=2),
        "batch": nn.BatchNorm1d(4),
        "group": nn.GroupNorm(2, 4),
        "head": nn.Linear(3, 2, bias=False),
    }
)
saved = {f"first.{name}": tensor.clone() for name, tensor in model.state_dict().items()}


def forward():
    x = model.words(torch.tensor([[1, 5, 2], [6, 0, 3]]))
    x = x + model.attention(model.norms[0](x), *[model.norms[1](x[:, 1:])] * 2)[0]
    return model.head(model.group(model.batch(model.filter(x.mT)).tanh()))


optimizer = optim.SGD(model.parameters(), 0.1)
for _ in range(2):
    optimizer.zero_grad()
    forward().sin().mean().backward()
    optimizer.step()
saved |= {f"trained.{name}": tensor for name, tensor in model.state_dict().items()}
model.eval()
saved["output"] = forward().detach()

for name, make in {
    "adadelta": optim.Adadelta,
    "adagrad": lambda x: optim.Adagrad(x, lr_decay=0.1),
    "adamax": lambda x: optim.Adamax(x, weight_decay=0.5),
    "amsgrad": lambda x: optim.AdamW(x, 0.5, (0.5, 0.5), amsgrad=True),
    "nadam": optim.NAdam,
    "radam": optim.RAdam,
    "rmsprop": lambda x: optim.RMSprop(x, momentum=0.5, centered=True),
}.items():
    start = torch.tensor([0.01, -0.2, 0.3])
    x = start.clone().requires_grad_()
    optimizer = make([x])
    for _ in range(8):
        optimizer.zero_grad()
        (x - 1).square().sum().backward()
        optimizer.step()
    saved[name] = x.detach() - start
save_file(saved, "tests/library/pytorch.safetensors")
