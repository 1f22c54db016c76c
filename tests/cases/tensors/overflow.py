"""A number that an integer type cannot hold is refused, and not wrapped, when a tensor is made."""
import torch

for number, dtype in [(300, torch.uint8), (-255, torch.uint8), (-256, torch.uint8), (127, torch.int8),
                      (128, torch.int8), (2**31, torch.int32), (2**63 - 1, torch.int64), (1e30, torch.int64),
                      (float("nan"), torch.int64), (1e10, torch.float16)]:
    for make in [lambda: torch.tensor([number], dtype=dtype), lambda: torch.full((1,), number, dtype=dtype)]:
        try:
            print(number, dtype, make().tolist())
        except RuntimeError:
            print(number, dtype, "refused")
