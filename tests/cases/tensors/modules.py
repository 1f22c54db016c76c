"""Modules register what is assigned to them, and print, save and convert it."""
import copy

import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super(Net, self).__init__()
        self.parts = nn.ModuleDict(dict(table=nn.Embedding(5, 3, padding_idx=0), drop=nn.Dropout(0.0)))
        self.blocks = nn.ModuleList(nn.Linear(3, 3) for _ in range(2))
        self.scale = nn.Parameter(torch.ones(3))
        self.head = nn.Sequential(nn.LayerNorm(3), nn.ReLU(inplace=True), nn.Linear(3, 5, bias=False))
        self.head[-1].weight = self.parts.table.weight
        self.register_buffer("offset", torch.arange(3.0))
        self.register_buffer("scratch", torch.arange(2), persistent=False)

    def forward(self, tokens):
        x = self.parts["drop"](self.parts.table(tokens))
        for block in self.blocks:
            x = block(x)
        return self.head(x * self.scale + self.offset)


torch.manual_seed(3)
net = Net()
print(net)
print([name for name, _ in net.named_parameters()])
print(list(net.state_dict()))
print(next(net.parameters()))
visited = []
net.apply(lambda module: visited.append(type(module).__name__))
print(visited)
tokens = torch.tensor([0, 4, 2])
print(net(tokens))

twin = Net()
print(twin.load_state_dict(net.state_dict()), torch.equal(twin(tokens), net(tokens)))
print(twin.load_state_dict({"other": torch.ones(1)}, strict=False).unexpected_keys)
try:
    twin.load_state_dict({"scale": torch.ones(4)}, strict=False)
except RuntimeError:
    print("a wrong shape is refused")

twin = copy.deepcopy(net)
twin.scale.data.zero_()
print(net.scale.tolist(), next(twin.parameters()).tolist(), twin.head[2].weight is twin.parts.table.weight)

scale = net.scale
print(net.double() is net, net.scale is scale, scale.dtype, net.offset.dtype, net.scratch.dtype)
print(net.eval().parts.drop.training, hasattr(net, "absent"), hasattr(torch, "absent"))

image = nn.Sequential(
    nn.Conv2d(1, 2, 3, padding=1), nn.BatchNorm2d(2), nn.GELU(), nn.MaxPool2d(2), nn.Flatten()
)
nn.init.xavier_uniform_(image[0].weight, gain=nn.init.calculate_gain("tanh"))
print(image, image[:2], sep="\n")
print(image(torch.randn(2, 1, 4, 2)).tolist())
print(nn.init.kaiming_normal_(torch.empty(2, 3), mode="fan_out").tolist())
