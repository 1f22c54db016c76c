"""Tells which digit a drawing is, by a vote among the handwritten ones that look most like it.

digits.npz is "Optical Recognition of Handwritten Digits" by E. Alpaydin and C. Kaynak (1998,
https://doi.org/10.24432/C50P49), licensed CC BY 4.0.
"""

import numpy as np
import torch
import torch.nn.functional as F


def outline(images):
    """64 numbers for each image, whatever the digit's place, size and slant."""
    side = images.shape[-1]
    ink = F.normalize(images.flatten(1), p=1)
    pixels = torch.arange(side * side)

    def mean(values):
        return (ink * values).sum(1, keepdim=True)

    def nearness(places):
        return (-(((places[..., None] - torch.linspace(-1.6, 1.6, 8)) / 0.4) ** 2)).exp()

    y, x = pixels // side - mean(pixels // side), pixels % side - mean(pixels % side)
    height = mean(y * y) + 1e-3
    x = x - y * mean(x * y) / height
    width = mean(x * x) + 0.03 * height  # A straight 1 has no width of its own.
    grid = (nearness(y / height.sqrt()) * ink[..., None]).mT @ nearness(x / width.sqrt())
    shades = grid.flatten(1).sqrt()
    return F.normalize(shades - shades.mean(1, keepdim=True))


data = np.load("digits.npz")
scans = torch.from_numpy(data["images"]).float()[:, None]
# Enlarging and squaring them makes their broad strokes more like a pen's.
known = outline(F.interpolate(scans, scale_factor=2, mode="bilinear")[:, 0] ** 2)
labels = F.one_hot(torch.from_numpy(data["labels"]).long(), 10).float()


def classify(rgba):
    """The odds of each digit, for a square picture that is transparent but for the drawing."""
    drawing = F.avg_pool2d(rgba[None, :, :, 3].float(), 5)
    likeness = outline(drawing) @ known.T
    return ((50 * likeness).softmax(1) @ labels)[0]
