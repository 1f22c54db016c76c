import torch

table = torch.randn(1000, 64)
rows = torch.tensor([7, 0, 7, 999])
print(table.index_select(0, rows))
