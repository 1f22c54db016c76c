# tolerance: rel=1e-2 abs=2e-3
"""Half-precision heads whose size is no multiple of 8, over sequences long enough to be padded."""

import torch
import torch.nn.functional as F

device = "cuda" if torch.cuda.is_available() else "cpu"
torch.manual_seed(0)
query, key, value = (
    torch.randn(1, heads, 130, size).half().to(device).requires_grad_()
    for heads, size in [(2, 13), (1, 13), (1, 6)]
)
result = F.scaled_dot_product_attention(query, key, value, is_causal=True, enable_gqa=True)
result.float().square().sum().backward()
for tensor in (result, query.grad, key.grad, value.grad):
    print(list(tensor.shape), tensor.is_contiguous(), tensor[0, 0, 7, -4:].tolist())
