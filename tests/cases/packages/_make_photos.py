"""Writes the files in photos/ with Pillow. Run it from the repository's root."""
import numpy as np
from PIL import Image

FOLDER = "tests/cases/packages/photos/"
y, x = np.mgrid[:19, :26]
colours = np.stack([x * 9, 250 - y * 12, 128 + 90 * np.sin((x + y) / 5), (x * 23 + y * 7) % 256], -1).astype(np.uint8)
clear = Image.fromarray(colours)
photo, grey = clear.convert("RGB"), clear.convert("L")
few = photo.quantize(13)
exif = Image.Exif()
exif[0x0112], exif[0x010F], exif[0x011A] = 6, "Maker", 72.5
exif.get_ifd(0x8769)[0x8827] = 400

for name, image, options in [
    ("full.jpg", photo, dict(quality=95, subsampling=0)),
    ("turned.jpg", photo, dict(exif=exif)),
    ("progressive.jpg", photo, dict(progressive=True, subsampling=1)),
    ("grey.jpg", grey, {}),
    ("print.jpg", photo.convert("CMYK"), dict(quality=95)),
    ("colour.png", photo, dict(exif=exif)),
    ("clear.png", clear, {}),
    ("grey_clear.png", clear.convert("LA"), {}),
    ("keyed.png", photo, dict(transparency=photo.getpixel((1, 1)))),
    ("palette.png", few, dict(transparency=bytes([255, 0, 100]))),
    ("bits.png", grey.convert("1"), {}),
    ("depth.png", Image.fromarray((x * 2000 + y).astype(np.uint16)), {}),
    ("palette.gif", few, dict(transparency=2)),
    ("colour.bmp", photo, {}),
    ("palette.bmp", few, {}),
    ("grey.bmp", grey, {}),
    ("colour.ppm", photo, {}),
    ("clear.webp", clear, dict(lossless=True, exact=True, exif=exif)),
    ("lossy.webp", photo, {}),
]:
    image.save(FOLDER + name, **options)
