"""Image processors, and the pipeline that classifies pictures."""
# tolerance: rel=1e-4 abs=5e-5
import json
import shutil
import tempfile

import numpy as np
import torch
from _tiny import digest, make
from PIL import Image
from transformers import AutoImageProcessor, AutoModelForImageClassification, ConvNextImageProcessor, ViTImageProcessor, pipeline

pixels = np.random.default_rng(0).integers(0, 256, (37, 52, 3), dtype=np.uint8)
image = Image.fromarray(pixels)

for processor in [
    ViTImageProcessor(size=16),
    ViTImageProcessor(size={"height": 40, "width": 21}, resample=3, image_mean=[0.4, 0.5, 0.6], image_std=0.25),
    ViTImageProcessor(size={"shortest_edge": 20}, do_center_crop=True, crop_size=17, do_normalize=False),
    ConvNextImageProcessor(size=20),
    ConvNextImageProcessor(size={"shortest_edge": 23}, crop_pct=0.9, resample=2),
]:
    print(processor.size["shortest_edge"] if "shortest_edge" in processor.size else processor.size["width"], digest(processor(image, return_tensors="pt").pixel_values))

processor = ViTImageProcessor(size=16)
planes = torch.from_numpy(pixels).permute(2, 0, 1)
print(digest(processor([image, pixels, planes], return_tensors="pt")["pixel_values"]), digest(processor(image)["pixel_values"][0]))
print(digest(processor(planes / 255, do_rescale=False, return_tensors="pt").pixel_values), processor(image.convert("L"), do_convert_rgb=True, return_tensors="np").pixel_values.shape)

folder = tempfile.mkdtemp()
make(AutoModelForImageClassification, "resnet", id2label=dict(enumerate("abcdefg"))).save_pretrained(folder)
with open(f"{folder}/preprocessor_config.json", "w") as file:
    json.dump({"feature_extractor_type": "ConvNextFeatureExtractor", "size": 24, "resample": 3}, file)
AutoImageProcessor.from_pretrained(folder).save_pretrained(folder)
image.convert("LA").save(f"{folder}/picture.png")
classify = pipeline("image-classification", model=folder)
print(type(classify.image_processor).__name__, classify(image), classify([f"{folder}/picture.png", image], top_k=1, batch_size=2))
shutil.rmtree(folder)
