"""Windows whose patches outnumber what 32 bits can count. Work that nothing reads is never done."""

import torch
import torch.nn.functional as F


def describe(layer, *shapes):
    operands = [torch.zeros(shape, requires_grad=True) for shape in shapes]
    result = layer(*operands)
    gradients = torch.autograd.grad(result, operands, torch.zeros_like(result))
    print(list(result.shape), [list(gradient.shape) for gradient in gradients])


describe(lambda x, w: F.conv2d(x, w, stride=16), (64, 3, 224, 224), (768, 3, 16, 16))
describe(lambda x, w: F.conv2d(x, w, stride=2, padding=3), (64, 3, 224, 224), (64, 3, 7, 7))
describe(lambda x, w: F.conv_transpose2d(x, w, stride=16), (64, 768, 14, 14), (768, 3, 16, 16))
describe(lambda x, w: F.conv2d(x, w, padding=15, groups=4), (16, 4, 224, 224), (4, 1, 31, 31))
describe(lambda x: F.avg_pool2d(x, 31, 1, 15), (1, 64, 224, 224))
