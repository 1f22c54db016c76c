"""torchvision's data sets, transforms and grids, and what pyplot works out. Recording it needs both."""
import os
import pickle
import struct
import tempfile

import matplotlib
import numpy as np
import torch
import torchvision.transforms.functional as TF
from torchvision import datasets, transforms
from torchvision.transforms import v2
from torchvision.utils import make_grid, save_image

matplotlib.use("Agg")
import matplotlib.pyplot as plt

pixels = (np.arange(12).reshape(2, 2, 3) * 20).astype(np.uint8)
steps = [transforms.ToTensor(), transforms.Normalize((0.5, 0.4, 0.3), (0.5,))]
pipeline = transforms.Compose([*steps, transforms.Lambda(lambda image: image + torch.ones(1))])
print(pipeline, pipeline(pixels), steps[1](steps[0](pixels)), steps[0](np.ones((1, 2))))
images = torch.arange(6.0).view(3, 1, 1, 2)
print(make_grid(images, nrow=2, padding=1, normalize=True, pad_value=0.5)[2], make_grid(images[0]))


def limits(plot):
    print([float(limit) for limit in (*plot.get_xlim(), *plot.get_ylim())])


figure, grid = plt.subplots(2, 3, sharex="col")
(first, second, _), below = grid
lines = first.plot(torch.tensor([[1.0, 2], [3, 5]]), "--", [4], [0], "ro")
below[0].scatter([9], [2], c=[0.5])
counts, edges, _ = second.hist([1, 2, 2, 4], bins=3)
grid[1, 1].bar([1, 2], [-1, 3])
grid[0][2].imshow(pixels)
below[2].semilogy([0, 1], [1, 100])
print(grid.shape, len(lines), lines[1].get_ydata(), counts, edges)
for plot in grid.flat[0], below[0], second, grid[1, 1]:
    limits(plot)
print([float(limit) for limit in grid[0, 2].get_ylim() + below[2].get_ylim()])

plt.figure()
plt.subplot(121).barh(["a", "b"], [1, 2])
plt.xlim(right=5)
limits(plt.gca())
print(plt.subplot(1, 2, 1) is plt.gcf().axes[0], plt.get_fignums())
plt.close(figure)
print(plt.get_fignums(), plt.figure().number)

plt.close("all")
plt.switch_backend("Agg")
plt.style.use("default")
plt.rc("font", size=8)
plt.rcParams["figure.figsize"] = 2, 2
plot = plt.axes()
(line,) = plt.plot([1, 4], [1, 9], label="rise")
plt.scatter([5], [2])
plt.fill_between([1, 2], [3, 10])
plt.axhline(12)
plt.axvline(2)
plt.text(1, 1, "here")
plt.annotate("there", (2, 2))
plt.title("top"), plt.xlabel("x"), plt.ylabel("y"), plt.suptitle("all"), plt.legend(), plt.grid()
print(plot.get_title(), plot.get_legend_handles_labels()[1], [float(it) for it in plt.axis()], isinstance(plot, plt.Axes))
plt.xticks([0, 6]), plt.yticks([0, 20], ["low", "high"])
limits(plot)
for twin in plt.twinx(), plt.twiny():
    twin.plot([0, 30], [0, 30])
    limits(twin)
plt.sca(plot)
for draw in plt.loglog, plt.semilogx, plt.semilogy, plt.bar, plt.barh:
    plt.clf()
    draw([1, 10], [2, 4])
    limits(plt.gca())
plt.clf()
plt.xscale("linear"), plt.yscale("linear")
print(plt.hist([1, 2, 2], 2)[0], [float(it) for it in plt.ylim(0, 3)], [round(float(it), 2) for it in plt.get_cmap("gray")(1.0)])
plt.cla()
plt.colorbar(plt.imshow(pixels[0]))
plt.autoscale(), plt.box(True), plt.locator_params(nbins=3), plt.margins(0), plt.minorticks_on(), plt.setp(line, alpha=1)
plt.subplots_adjust(top=0.9), plt.tick_params(length=1), plt.ticklabel_format(style="plain"), plt.tight_layout()
plt.matshow(pixels[0])
limits(plt.gca())

figure = plt.figure()
figure.set_size_inches(3, 2)
left, right = figure.subplots(1, 2)
figure.colorbar(left.matshow(pixels[0]))
left.set_xticks([0, 1]), left.set_xticklabels("ab"), left.set_yticks([0]), left.set_yticklabels(["c"]), left.invert_yaxis()
limits(left)
right.loglog([1, 10], [1, 10], label="log"), right.semilogx([2], [2]), right.set_xscale("linear"), right.set_yscale("linear")
right.set_xlim(0, 2), right.set_ylim(1, 3), right.invert_xaxis(), right.set(title="set"), right.set_aspect("equal")
right.fill_between([0, 1], [2, 2]), right.axhline(2), right.axvline(1), right.grid(), right.legend(), right.set_xlabel("x"), right.set_ylabel("y")
right.text(0, 0, "corner", transform=right.transAxes), right.text(1, 2, "data", transform=right.transData), right.annotate("a", (1, 2))
right.get_xaxis().set_visible(False), right.get_yaxis().set_visible(False), figure.suptitle("all"), figure.tight_layout()
print([float(it) for it in right.axis()], right.get_title(), isinstance(figure, plt.Figure), callable(figure.show))

with tempfile.TemporaryDirectory() as root:

    def png_size(save):
        save(os.path.join(root, "saved.png"))
        with open(os.path.join(root, "saved.png"), "rb") as file:
            return struct.unpack(">2I", file.read()[16:24])

    def write(path, contents):
        os.makedirs(os.path.dirname(os.path.join(root, path)), exist_ok=True)
        with open(os.path.join(root, path), "wb") as file:
            file.write(contents)

    print(png_size(figure.savefig), png_size(lambda path: plt.savefig(path, dpi=20)), png_size(lambda path: save_image(images, path)))
    for kind in datasets.MNIST, datasets.FashionMNIST:
        for part in "train", "t10k":
            write(f"{kind.__name__}/raw/{part}-images-idx3-ubyte", struct.pack(">4I", 2051, 1, 3, 4) + pixels.tobytes())
            write(f"{kind.__name__}/raw/{part}-labels-idx1-ubyte", struct.pack(">2IB", 2049, 1, 9))
        image, label = kind(root, transform=transforms.Resize((2, 6)))[0]
        print(np.array(image), image.size, image.mode, kind.classes[label])

    class Unchecked(datasets.CIFAR10):
        _check_integrity = _load_meta = lambda self: True

    # As Python 2 pickled a dictionary.
    rows = pickle.dumps((np.arange(3072) % 251).astype(np.uint8)[None], 2)[2:-1]
    write("cifar-10-batches-py/test_batch", b"\x80\x02}(U\x04data" + rows + b"U\x06labels]K\x03au.")
    torch.manual_seed(1)
    steps = [transforms.RandomCrop(30, 2), transforms.RandomHorizontalFlip(0.9), transforms.CenterCrop((1, 3))]
    small = Unchecked(root, False, transforms.Compose([*steps, transforms.ToTensor()]))
    print(small[0], small.data.shape, steps, transforms.Resize(2))

image = TF.to_tensor(pixels[..., :1].reshape(2, 2))
print(TF.hflip(image), TF.pad(image, (1, 0), padding_mode="edge"), TF.crop(image, 1, -1, 1, 2), TF.center_crop(image, [1, 3]))
print(TF.resize(image, [1, 3]), TF.normalize(image, [0.5], [2]))
steps = [v2.ToImage(), v2.Resize(2), v2.CenterCrop(1), v2.ToDtype(torch.float32, scale=True), v2.Normalize([0.5], [2]), v2.Lambda(abs)]
print(v2.Compose(steps)(pixels).tolist(), v2.ToTensor()(pixels).shape, grid.T[2][1] is grid.reshape(-1)[5])

right.set_title("gone"), right.set_axis_off(), right.cla(), left.clear(), figure.clf(), figure.clear()
print(right.get_title(), figure.add_subplot(2, 1, 1) is figure.gca(), len(figure.axes), figure.gca().twinx().twiny() in figure.axes)
plt.close("all")
plt.ion()
print(plt.isinteractive())
plt.ioff(), plt.pause(0.001), plt.show()
print(plt.isinteractive(), callable(plt.draw))
