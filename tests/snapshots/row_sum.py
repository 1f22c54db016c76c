import torch

x = torch.randn(50, 128, dtype=torch.bfloat16)
print(x.square().sum(1))
