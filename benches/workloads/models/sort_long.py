"""Sorts sixteen million floats, and 256 rows of 50,257."""
import torch

device = "cuda" if torch.cuda.is_available() else "cpu"
torch.manual_seed(0)

long, rows = torch.randn(16_777_216).to(device), torch.randn(256, 50257).to(device)


def step():
    return long.sort().values, rows.sort(dim=-1, descending=True).values
