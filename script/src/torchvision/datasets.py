"""`torchvision.datasets`: MNIST and its like, and CIFAR-10. The files must be there already."""

from __future__ import annotations

import math
import os

import numpy as np
import torch
from torch import _files
from torch.utils.data import Dataset
from torchvision.transforms.functional import Image

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def _read_idx(path: str, rank: int) -> np.ndarray:
    contents = _files.unzipped(np._files.read(path), path)
    start = 4 + 4 * rank
    if len(contents) < start or list(contents[:4]) != [0, 0, 8, rank]:
        raise ValueError(f"{path} is not an idx file of bytes with {rank} axes")
    shape = [int(contents[at : at + 4].hex(), 16) for at in range(4, start, 4)]
    if math.prod(map(float, shape)) != len(contents) - start:
        raise ValueError(
            f"{path} is truncated or damaged: it has {len(contents) - start} bytes "
            f"for the shape {shape}"
        )
    return np.frombuffer(contents, np.uint8, offset=start).reshape(shape)


class _Pictures(Dataset):
    """A subclass sets `classes`, `data` and `targets`."""

    def __init__(
        self,
        root: Any,
        train: bool = True,
        transform: Callable | None = None,
        target_transform: Callable | None = None,
        download: bool = False,
    ) -> None:
        self.root, self.train = os.path.expanduser(root), train
        self.transform, self.target_transform = transform, target_transform
        self._load()

    @property
    def class_to_idx(self) -> dict[str, int]:
        return {name: label for label, name in enumerate(self.classes)}

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, index: int) -> tuple[Any, Any]:
        image, label = Image(np.asarray(self.data[index])), int(self.targets[index])
        return (
            image if self.transform is None else self.transform(image),
            label if self.target_transform is None else self.target_transform(label),
        )

    def __repr__(self) -> str:
        lines = [f"Number of datapoints: {len(self)}", f"Root location: {self.root}"]
        lines.append(f"Split: {'Train' if self.train else 'Test'}")
        return "\n    ".join([f"Dataset {type(self).__name__}", *lines])


class MNIST(_Pictures):
    mirrors = ["https://ossci-datasets.s3.amazonaws.com/mnist/"]
    classes = [
        f"{digit} - {name}"
        for digit, name in enumerate("zero one two three four five six seven eight nine".split())
    ]

    def _load(self) -> None:
        part = "train" if self.train else "t10k"
        images, labels = self._find([f"{part}-images-idx3-ubyte", f"{part}-labels-idx1-ubyte"])
        self.data = torch.from_numpy(_read_idx(images, 3))
        self.targets = torch.from_numpy(_read_idx(labels, 1).astype(int))
        if len(self.data) != len(self.targets):
            raise ValueError(f"{images} and {labels} do not have one label for each image")

    def _find(self, names: list[str]) -> list[str]:
        folders = [self.raw_folder, os.path.dirname(self.raw_folder), self.root]
        for folder in folders:
            paths = [os.path.join(folder, name) for name in names]
            paths = [path if os.path.isfile(path) else path + ".gz" for path in paths]
            if all(map(os.path.isfile, paths)):
                return paths
        raise RuntimeError(
            f"Dataset not found, and a script cannot download here. Put {names[0]}.gz and "
            f"{names[1]}.gz, from {self.mirrors[0]}, in {self.raw_folder}"
        )

    @property
    def raw_folder(self) -> str:
        return os.path.join(self.root, type(self).__name__, "raw")

    train_data = test_data = property(lambda self: self.data)
    train_labels = test_labels = property(lambda self: self.targets)


class FashionMNIST(MNIST):
    mirrors = ["http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/"]
    classes = [*"T-shirt/top Trouser Pullover Dress Coat Sandal Shirt Sneaker Bag".split()]
    classes += ["Ankle boot"]


class CIFAR10(_Pictures):
    url = "https://www.cs.toronto.edu/~kriz/cifar-10-python.tar.gz"
    base_folder = "cifar-10-batches-py"
    classes = "airplane automobile bird cat deer dog frog horse ship truck".split()

    def _load(self) -> None:
        import pickle

        names = [f"data_batch_{n}" for n in range(1, 6)] if self.train else ["test_batch"]
        planes, self.targets = [], []
        for name in names:
            path = os.path.join(self.root, self.base_folder, name)
            if not os.path.isfile(path):
                raise RuntimeError(
                    f"Dataset not found, and a script cannot download here. Unpack {self.url} "
                    f"in {self.root}, so that there is {path}"
                )
            # Python 2 wrote these, so their keys are bytes.
            batch = pickle.loads(np._files.read(path), encoding="bytes")
            planes.append(batch[b"data"].reshape(len(batch[b"labels"]), 3, 32, 32))
            self.targets += batch[b"labels"]
        self.data = np.concatenate(planes).transpose(0, 2, 3, 1)
