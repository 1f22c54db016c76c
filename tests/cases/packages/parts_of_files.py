"""Subscripts of arrays and tensors that are still in their files."""
import os
import tempfile

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

block = np.arange(60).reshape(3, 4, 5) * 1000


class Subscripts:
    def __getitem__(self, index):
        return index


s = Subscripts()
BASIC = [s[1], s[-1, 2], s[1, 2, 3], s[1:], s[:, 1:3], s[..., 2:4], s[::2, :, 1::3], s[:, 2], s[2:1], s[0, ..., 1]]
OTHERS = [
    s[::-1, 1, 4:0:-2], s[[2, 0, 2]], s[[0, 1], :, [4, -1]], s[1, None, [3, 1]], s[()], s[[]],
    s[np.array([[1], [0]]), np.array([3, 2])], s[:, np.array([True, False, False, True])],
    s[block[:, :, 0] % 3 == 0], s[np.int64(1), torch.tensor(2)], s[True],
]

with tempfile.TemporaryDirectory() as folder:
    path = os.path.join(folder, "a.npy")
    for array in block.astype(np.float32), block.astype(np.uint16), block.T.copy().T:
        np.save(path, array)
        for mode in "rc":
            same = [np.array_equal(np.load(path, mmap_mode=mode)[it], array[it]) for it in BASIC + OTHERS]
            print(array.dtype, mode, all(same))
    mapped = np.load(path, mmap_mode="r")
    print(mapped.shape, mapped.dtype, len(mapped), mapped.size, isinstance(mapped, np.ndarray))
    print(mapped[1:][:, ::2][1, 1], [row.sum() for row in mapped], mapped.mean(), torch.tensor(mapped[:1, :1]))
    for attempt in lambda: mapped[3], lambda: mapped[0, 0, 0, 0], lambda: mapped[1:].fill(0):
        try:
            attempt()
        except (IndexError, ValueError) as error:
            print(type(error).__name__)

    private = np.load(path, mmap_mode="c")
    private[1][0, 0] = 7
    torch.from_numpy(private)[0, 0, 1] = 8
    print(private[:2, 0, :2].tolist(), np.load(path)[:2, 0, :2].tolist())

    path = os.path.join(folder, "tokens.bin")
    block.astype(np.uint16).tofile(path)
    tokens = np.memmap(path, dtype=np.uint16, mode="r")
    print(len(tokens), [torch.from_numpy(tokens[i : i + 2].astype(np.int64)) for i in torch.tensor([3, 57])])
    print(np.memmap(path, np.uint16, "r", 4, (2, 3)).tolist(), np.fromfile(path, np.uint16, 2, offset=116))

    path, tensor = os.path.join(folder, "b.safetensors"), torch.tensor(block)
    save_file({"block": tensor, "small": torch.ones(1).half()}, path, {"note": "text"})
    with safe_open(path, "pt") as file:
        part = file.get_slice("block")
        print(file.keys(), file.metadata(), part.get_shape(), part.get_dtype(), file.get_tensor("small"))
        print([torch.equal(part[it], tensor[it]) for it in BASIC])
        try:
            file.get_tensor("absent")
        except SafetensorError:
            print("absent")
    with safe_open(path, "np") as file:
        print(repr(file.get_slice("block")[1:2, 1:2]))
    del mapped, private, tokens, part
