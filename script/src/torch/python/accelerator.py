"""The same one device as `torch.cuda`."""

import torch
from torch.cuda import current_device as current_device_index
from torch.cuda import device_count, is_available, synchronize

__all__ = [
    "current_accelerator",
    "current_device_index",
    "device_count",
    "is_available",
    "synchronize",
]


def current_accelerator(check_available: bool = False) -> torch.device:
    return torch.device("cuda")
