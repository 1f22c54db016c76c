"""Matrix products and attention."""

import torch
import torch.nn.functional as F
from _suite import FLOATS, NUMBERS, plain, run, spiked

MASK = torch.tensor([[True, False, True, True, False]] * 4 + [[False] * 5])

run(
    lambda dtype: [plain(dtype, 2, 5, 5), plain(dtype, 2, 5, 5, seed=1), plain(dtype, 5, seed=2)],
    (NUMBERS, [lambda a, b, v: torch.bmm(a, b), lambda a, b, v: torch.mm(a[0], b[1])]),
    (NUMBERS, [lambda a, b, v: torch.mv(a[0], v), lambda a, b, v: torch.dot(v, v)]),
    (NUMBERS, [lambda a, b, v: F.linear(a[0], b[1], v)]),
    (FLOATS, [lambda a, b, v: F.scaled_dot_product_attention(a, b, a, is_causal=True)]),
    ([torch.float32], [lambda a, b, v: F.scaled_dot_product_attention(a, b, a, MASK, scale=0.3)]),
)
# Past one tile on every axis, and a multiple of none.
run(
    lambda dtype: [spiked(dtype, 67, 37), plain(dtype, 37, 70, seed=1)],
    ([torch.float16, torch.float32], [torch.matmul]),
)
