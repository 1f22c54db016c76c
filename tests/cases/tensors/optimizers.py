"""Optimisers follow PyTorch's steps, with groups, a changing rate, clipping and a data loader."""
import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset, TensorDataset

torch.manual_seed(5)
x, y = torch.randn(10, 3), torch.randn(10, 1)
for make in [
    lambda groups: torch.optim.SGD(groups, lr=0.1),
    lambda groups: torch.optim.SGD(groups, lr=0.1, momentum=0.9, nesterov=True, weight_decay=0.1),
    lambda groups: torch.optim.Adam(groups, betas=(0.8, 0.9), weight_decay=0.1),
    lambda groups: torch.optim.AdamW(groups, lr=0.05, fused=False),
]:
    model = nn.Linear(3, 1)
    optimizer = make([{"params": [model.weight]}, {"params": model.bias, "lr": 0.01}])
    for inputs, targets in DataLoader(TensorDataset(x, y), batch_size=4, shuffle=True):
        optimizer.zero_grad(set_to_none=False)
        nn.MSELoss()(model(inputs), targets).backward()
        norm = nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.param_groups[0]["lr"] *= 0.5
    print(model.weight.tolist(), model.bias.tolist(), norm.item())
print(optimizer.state[model.bias]["exp_avg"].tolist())


class Squares(Dataset):
    def __len__(self):
        return 5

    def __getitem__(self, index):
        return torch.tensor([index, index**2]), index / 2


loader = DataLoader(Squares(), 2, drop_last=True)
print(len(loader), list(loader), torch.rand(1).item())

for order in (0, float("-inf"), -1, float("inf")):
    weights = [torch.ones(3, requires_grad=True), torch.ones(2, requires_grad=True)]
    print(nn.utils.clip_grad_norm_(weights, 0.25, order))
    weights[0].grad, weights[1].grad = torch.tensor([1.0, 2.0, 3.0]), torch.tensor([4.0, 0.5])
    print(nn.utils.clip_grad_norm_(weights, 0.25, order), weights[0].grad)
