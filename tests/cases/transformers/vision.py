"""ViT and ResNet, with their losses and gradients."""
# tolerance: rel=1e-3 abs=1e-4
import torch
from _tiny import fails, gradients, make, show
from transformers import AutoModel, AutoModelForImageClassification

torch.manual_seed(0)
pixels, labels = torch.rand(2, 3, 16, 16), torch.tensor([2, 0])
for family, changes in [("vit", {}), ("resnet", dict(downsample_in_bottleneck=True)), ("resnet", dict(layer_type="basic"))]:
    show(family, make(AutoModel, family, **changes)(pixels, output_hidden_states=True))
    model = make(AutoModelForImageClassification, family, num_labels=3, **changes)
    output = model(pixel_values=pixels, labels=labels)
    show(type(model).__name__, output)
    gradients(model, output.loss)

model = make(AutoModel, "vit")
show("larger", model(torch.rand(1, 3, 24, 20), interpolate_pos_encoding=True))
print(fails(model, torch.rand(1, 3, 24, 20)), fails(model, torch.rand(1, 1, 16, 16)))
