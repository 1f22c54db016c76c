"""A convolutional decoder draws one 256 by 256 picture, in float32."""
import torch
from torch import nn

device = "cuda" if torch.cuda.is_available() else "cpu"
torch.manual_seed(0)


class Residual(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.body = nn.Sequential(*[
            layer for _ in range(2) for layer in (nn.GroupNorm(32, width), nn.SiLU(), nn.Conv2d(width, width, 3, padding=1))
        ])

    def forward(self, x):
        return x + self.body(x)


layers = [nn.Conv2d(4, 512, 3, padding=1)]
for width, narrower in [(512, 256), (256, 128), (128, 64)]:
    layers += [Residual(width), Residual(width), nn.Upsample(scale_factor=2), nn.Conv2d(width, narrower, 3, padding=1)]
model = nn.Sequential(*layers, Residual(64), nn.Conv2d(64, 3, 3, padding=1)).to(device).eval()
latent = torch.randn(1, 4, 32, 32).to(device)


@torch.no_grad()
def step():
    return model(latent)
