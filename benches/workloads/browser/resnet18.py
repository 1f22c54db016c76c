"""ResNet-18 classifies one image, in float32."""
import torch
from torch import nn

device = "cuda" if torch.cuda.is_available() else "cpu"
torch.manual_seed(0)


def unit(inputs, outputs, size, stride=1):
    conv = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    # With the default weights the signal fades, and the result is little more than the last bias.
    nn.init.kaiming_normal_(conv.weight)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs))


class BasicBlock(nn.Module):
    def __init__(self, inputs, outputs, stride):
        super().__init__()
        self.body = nn.Sequential(unit(inputs, outputs, 3, stride), nn.ReLU(), unit(outputs, outputs, 3))
        self.skip = nn.Identity() if stride == 1 else unit(inputs, outputs, 1, stride)

    def forward(self, x):
        return (self.body(x) + self.skip(x)).relu()


WIDTH = 64
layers, channels = [unit(3, WIDTH, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1)], WIDTH
for stage in range(4):
    outputs = WIDTH << stage
    layers += [BasicBlock(channels, outputs, 2 if stage else 1), BasicBlock(outputs, outputs, 1)]
    channels = outputs
model = nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(channels, 1000)).to(device).eval()
image = torch.randn(1, 3, 224, 224).to(device)


@torch.no_grad()
def step():
    return model(image)
