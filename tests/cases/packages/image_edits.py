"""Resized, cropped and converted images have Pillow's very pixels, and transforms take them."""
import numpy as np
import torch
import torchvision.transforms.functional as TF
from PIL import Image, ImageOps
from torchvision import transforms
from torchvision.transforms import v2

random = np.random.RandomState(0)
clear = Image.fromarray(random.randint(256, size=(37, 52, 4), dtype=np.uint8))
photo, grey = clear.convert("RGB"), clear.convert("L")
heights = Image.fromarray(random.rand(9, 11) * 300 - 20)
counts = Image.fromarray(random.randint(-999, 999, size=(9, 11), dtype=np.int32))
depths = Image.fromarray(random.randint(20000, 40000, size=(9, 11), dtype=np.uint16))
mask = Image.fromarray(np.array(grey) > 100)


def digest(image):
    levels = np.array(image).ravel().astype(int)
    return int((levels * (1 + np.arange(levels.size) % 13)).sum())


def show(*images):
    print(*[f"{image.mode} {image.width}x{image.height} {digest(image)}" for image in images], sep=", ")


for resample in Image.NEAREST, Image.BOX, Image.BILINEAR, Image.HAMMING, Image.BICUBIC, Image.Resampling.LANCZOS:
    show(*[photo.resize(size, resample) for size in ((13, 9), (26, 37), (120, 75), (1, 1), (39, 74))])
    show(*[image.resize((17, 6), resample) for image in (clear, clear.convert("LA"), heights, counts, depths, mask)])
    show(photo.resize((9, 7), resample, (3.3, 1.7, 48, 30.1)), photo.resize((5, 6), resample, (9, 8, 50, 35), 1.5))
show(photo.resize((20, 20)), grey.resize((2, 400), Image.LANCZOS).resize((5, 30)))
for size in (30, 30), (8, 100), (50, 5), (90, 90):
    small = photo.copy()
    small.thumbnail(size)
    show(small)

methods = Image.FLIP_LEFT_RIGHT, Image.FLIP_TOP_BOTTOM, Image.ROTATE_90, Image.ROTATE_180, Image.ROTATE_270, Image.TRANSPOSE, Image.TRANSVERSE
show(*map(photo.transpose, methods), photo.transpose(Image.Transpose.ROTATE_90), photo.rotate(-90, expand=True), photo.rotate(180))
show(*map(photo.crop, [(2, 3, 20, 10), (-4, -2, 60, 9), (1.5, 2.5, 7.5, 9.4), (60, 60, 62, 63), (-9, -9, -2, -2)]))
for image in clear, photo, grey, mask, counts:
    show(*map(image.convert, ["L", "LA", "RGB", "RGBA", "I", "F"]))
show(heights.convert("L"), heights.convert("I"), photo.convert("1", dither=Image.Dither.NONE), grey.convert("P"))
show(*clear.split(), clear.getchannel("A"), Image.merge("RGB", photo.split()[::-1]), Image.frombytes("RGB", (2, 3), photo.tobytes()))
show(*[Image.new(mode, (3, 2), colour) for mode in ("RGB", "RGBA", "L") for colour in (0, 200, "white", "#3a7", "orange")])
print(clear.getbands(), clear.getpixel((3, -1)), grey.load()[4, 5], mask.getpixel((0, 0)), photo == photo.copy(), photo == grey, isinstance(photo, Image.Image))

canvas = Image.new("RGB", (40, 40), (1, 2, 3))
before = canvas.copy()
canvas.paste(grey, (-20, 30))
canvas.paste(clear, (5, -9), clear)
canvas.paste("red", (0, 0, 4, 3))
canvas.putpixel((1, 2), (9, 8, 7))
labels = Image.fromarray(np.array(grey) % 3)
labels.putpalette([0, 0, 0, 255, 0, 0, 0, 99, 200])
show(canvas, before, labels.resize((9, 9)), labels.convert("RGB"))
show(ImageOps.grayscale(photo), ImageOps.mirror(photo), ImageOps.flip(photo), ImageOps.invert(photo), ImageOps.expand(photo, (1, 2), "blue"))
for size in (20, 20), (70, 11):
    show(ImageOps.contain(photo, size), ImageOps.pad(photo, size, color="gray"), ImageOps.fit(photo, size, centering=(0.2, 0.9)))

planes = TF.pil_to_tensor(photo)
torch.manual_seed(0)
for step in [
    transforms.Resize(20, transforms.InterpolationMode.BICUBIC),
    transforms.Resize(20, Image.NEAREST, max_size=25),
    transforms.Pad((1, 2), 7),
    transforms.Grayscale(3),
    transforms.RandomVerticalFlip(1),
    transforms.CenterCrop(45),
]:
    print(step, digest(step(photo)), step(planes / 255)[:, 3, 4])
for scale in (0.08, 1), (0.08, 1), (3, 4):
    show(transforms.RandomResizedCrop(8, scale)(photo))
show(TF.resized_crop(photo, 1, 2, 30, 20, [5, 6], TF.InterpolationMode.LANCZOS), TF.vflip(mask), TF.rgb_to_grayscale(photo))
show(transforms.ToPILImage()(planes), v2.ToPILImage()(planes[:1] / 256), TF.to_pil_image(np.array(clear)))
print([digest(v2.Resize(size, v2.InterpolationMode.BICUBIC)(v2.PILToTensor()(photo))) for size in (9, (50, 20))])
print([(TF.to_tensor(it).dtype, TF.to_tensor(it).sum()) for it in (clear, mask, heights, counts)])
print(transforms.ConvertImageDtype(torch.float32)(transforms.PILToTensor()(grey))[0, 0, :3], digest(TF.convert_image_dtype(planes / 256, torch.uint8)))
print(np.mgrid[:2, 1:4].tolist(), np.mgrid[0:1:0.5], [it.shape for it in np.ogrid[:2, :3]])
