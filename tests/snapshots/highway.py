import torch

a, b, gate = [torch.randn(300, 40) for _ in range(3)]
print(torch.lerp(a, b, gate.sigmoid()))
