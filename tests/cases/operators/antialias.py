"""Antialiased resizing of floats and bytes, and its gradient."""
import torch
import torch.nn.functional as F

torch.manual_seed(0)
images = torch.rand(2, 2, 17, 23)
levels = (images * 256).to(torch.uint8)
for mode in "bilinear", "bicubic":
    for settings in dict(size=(5, 4)), dict(size=(17, 40)), dict(size=(1, 7), align_corners=True), dict(scale_factor=0.37):
        x = images.clone().requires_grad_()
        y = F.interpolate(x, mode=mode, antialias=True, **settings)
        (y * y).sum().backward()
        print(tuple(y.shape), y.grad_fn.name(), y[1, 0, -1, :3].tolist(), y.sum().item(), x.grad[0, 1, 2, -3:].tolist())
        y = F.interpolate(levels, mode=mode, antialias=True, **settings)
        print(y.dtype, y[1, 0, -1, :3].tolist(), y.sum().item())
try:
    F.interpolate(images, 4, antialias=True)
except ValueError:
    print("not for nearest")

# Its neighbours are gathered in several groups.
photo = (torch.arange(3 * 1500 * 1100) % 251).to(torch.uint8).view(1, 3, 1500, 1100)
small = F.interpolate(photo, (9, 100), mode="bicubic", antialias=True)
print(small[0, 1, 4, :5].tolist(), small.sum().item())
