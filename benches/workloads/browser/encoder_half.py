"""A six-layer encoder with DistilBERT's shapes embeds 32 texts of 256 tokens, in float16."""
import torch
import torch.nn.functional as F
from torch import nn

device = "cuda" if torch.cuda.is_available() else "cpu"
torch.manual_seed(0)

WIDTH, HEADS, LAYERS = 768, 12, 6


class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.q, self.k, self.v, self.merge = [nn.Linear(WIDTH, WIDTH) for _ in range(4)]
        self.mlp = nn.Sequential(nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH))
        self.after_attention, self.after_mlp = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)

    def forward(self, x):
        q, k, v = [part(x).unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in (self.q, self.k, self.v)]
        y = F.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2)
        x = self.after_attention(x + self.merge(y))
        return self.after_mlp(x + self.mlp(x))


model = nn.Sequential(*[Layer() for _ in range(LAYERS)]).to(device).half().eval()
tokens = torch.randn(32, 256, WIDTH).to(device).half()


@torch.no_grad()
def step():
    return model(tokens)
