"""A MobileNet of depthwise and pointwise convolutions classifies 32 images, in float32."""
import torch
from torch import nn

device = "cuda" if torch.cuda.is_available() else "cpu"
torch.manual_seed(0)


def unit(inputs, outputs, size, stride=1, groups=1):
    conv = nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups, bias=False)
    # With the default weights the signal fades, and the result is little more than the last bias.
    nn.init.kaiming_normal_(conv.weight)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU6())


WIDTH = 32
layers, channels = [unit(3, WIDTH, 3, 2)], WIDTH
for stage, count in enumerate([1, 2, 2, 6, 2]):
    outputs = 2 * WIDTH << stage
    for n in range(count):
        stride = 2 if stage and n == 0 else 1
        layers += [unit(channels, channels, 3, stride, groups=channels), unit(channels, outputs, 1)]
        channels = outputs
model = nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(channels, 1000)).to(device).eval()
images = torch.randn(32, 3, 224, 224).to(device)


@torch.no_grad()
def step():
    return model(images)
