"""Small models of transformers and timm, at other sizes than they were exported with."""
# tolerance: rel=1e-4 abs=1e-5
from pathlib import Path

import torch

if hasattr(torch, "library"):
    # PyTorch must be told of an operator in Mixtral.
    import transformers.integrations.moe

torch.manual_seed(0)
tokens, pictures = torch.randint(9, (3, 6)), torch.randn(3, 3, 32, 32)
for name, inputs in [
    ("mixtral", [tokens]),
    ("gemma2", [tokens]),
    ("whisper", [torch.randn(3, 4, 10), tokens]),
    ("swin", [pictures]),
    ("convnext", [pictures]),
    ("efficientnet", [pictures]),
]:
    output = torch.export.load(Path(__file__).parent / f"exported/{name}.pt2").module()(*inputs)
    print(name, tuple(output.shape), output.flatten(1)[:, -3:].tolist(), output.std().item())
