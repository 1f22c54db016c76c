import torch.nn.functional as F
from torch import nn


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.features = nn.Sequential(nn.Linear(8, 32), nn.LayerNorm(32), nn.Dropout(0.2))
        self.head = nn.Linear(32, 3)

    def forward(self, x):
        hidden = F.gelu(self.features(x))
        return self.head(hidden * 0.5)
