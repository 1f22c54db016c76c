"""Resized bytes are torchvision's to the level, and pictures share memory where torchvision's do."""
import os
import struct
import tempfile

import numpy as np
import torch
import torchvision.transforms.functional as TF
from torchvision import datasets, transforms
from torchvision.transforms import v2

pixels = np.random.RandomState(0).randint(256, size=(28, 24), dtype=np.uint8)
with tempfile.TemporaryDirectory() as root:
    os.makedirs(f"{root}/MNIST/raw")
    for part in "train", "t10k":
        with open(f"{root}/MNIST/raw/{part}-images-idx3-ubyte", "wb") as file:
            file.write(struct.pack(">4I", 2051, 1, 28, 24) + pixels.tobytes())
        with open(f"{root}/MNIST/raw/{part}-labels-idx1-ubyte", "wb") as file:
            file.write(struct.pack(">2IB", 2049, 1, 9))
    picture = datasets.MNIST(root)[0][0]


def digest(image):
    return sum([level * (1 + place % 13) for place, level in enumerate(np.array(image).ravel().tolist())])


planes = torch.tensor(pixels)[None]
for size in (14, 12), (32, 32), (28, 7), (9, 61), 5, (56, 48):
    print(digest(transforms.Resize(size)(picture)), [digest(v2.Resize(size, antialias=smooth)(planes)) for smooth in (True, False)])
    print([TF.resize(planes / 255, size, antialias=smooth)[0, -2:, 1] for smooth in (True, False)])
print([digest(TF.resize(planes, size, antialias=False)) for size in ((14, 12), (56, 48), (7, 6))])
holed = torch.ones(1, 8, 8)
holed[0, 0, 0] = torch.nan
print(TF.resize(holed, 4).isnan().sum())

for convert in TF.to_tensor, v2.ToImage(), transforms.Compose([transforms.ToTensor()]):
    for array in np.zeros((2, 2), np.float32), np.zeros((2, 2, 3)), np.zeros((2, 2), np.uint8), np.zeros((3, 2, 2)).transpose(1, 2, 0):
        tensor = convert(array).add_(1)
        print(int(array.sum()), tensor.stride()[1:], end=" ")
    print()
print(v2.ToImage()(torch.ones(2, 2)).shape)
