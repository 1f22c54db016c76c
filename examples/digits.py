"""Trains a classifier of handwritten digits. It also runs under PyTorch.

digits.npz holds 1,797 images of 8 x 8 pixels, in 17 shades, from "Optical
Recognition of Handwritten Digits" by E. Alpaydin and C. Kaynak (1998,
https://doi.org/10.24432/C50P49), licensed CC BY 4.0. It is scikit-learn's
`load_digits()`, saved as uint8 by `numpy.savez_compressed`.
"""

# tolerance: rel=5e-3 abs=5e-5
import os

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

try:
    import matplotlib.pyplot as plt
except ImportError:  # Under Python it is optional.
    plt = None

SHADES, PIXELS, DEPTH, WIDTH = 17, 64, 4, 96
EPOCHS, BATCH, HELD_OUT = 20, 96, 357


class Classifier(nn.Module):
    def __init__(self):
        super().__init__()
        self.shade = nn.Embedding(SHADES, DEPTH)
        # Neighbouring shades start with neighbouring vectors.
        ramp = torch.linspace(-1, 1, SHADES)
        self.shade.weight.data = ramp[:, None].repeat(1, DEPTH)
        self.mix = nn.Linear(PIXELS * DEPTH, WIDTH, bias=False)
        self.norm = nn.BatchNorm1d(WIDTH)
        self.transform = nn.Linear(WIDTH, WIDTH)
        self.gate = nn.Linear(WIDTH, WIDTH)
        self.score = nn.Linear(WIDTH, 10)

    def forward(self, images):
        # Gathers one row of the table for each pixel.
        x = self.shade(images).flatten(1)
        x = F.gelu(self.norm(self.mix(x)))
        # A highway: the gate chooses, feature by feature, between x and a
        # transform of it.
        changed = torch.tanh(self.transform(x))
        x = torch.lerp(x, changed, torch.sigmoid(self.gate(x)))
        return self.score(x)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.manual_seed(0)

data = np.load(os.path.join(os.path.dirname(__file__), "digits.npz"))
images = torch.from_numpy(data["images"]).to(device).long()
labels = torch.from_numpy(data["labels"]).to(device).long()
order = torch.randperm(len(images))
test, train = order[:HELD_OUT], order[HELD_OUT:]

model = Classifier().to(device)
optimizer = torch.optim.Adam(model.parameters(), lr=2e-3)
losses = []
for epoch in range(1, EPOCHS + 1):
    batches = train[torch.randperm(len(train))].split(BATCH)
    total = 0
    for batch in batches:
        # The squared hinge loss: the right digit's score should beat each other
        # by a margin.
        scores = model(images[batch])
        loss = F.multi_margin_loss(scores, labels[batch], p=2, margin=2.0)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        total += loss.detach()
    losses.append(total.item() / len(batches))
    print(f"epoch {epoch} loss {losses[-1]:.5f}")
    if plt:
        plt.clf()
        plt.semilogy(range(1, epoch + 1), losses, ".-")
        plt.xlim(0, EPOCHS + 1)
        plt.xlabel("epoch")
        plt.ylabel("loss")
        plt.pause(0.001)

model.eval()
with torch.no_grad():
    right = model(images[test]).argmax(1) == labels[test]
print(f"accuracy {right.float().mean().item():.4f}")
