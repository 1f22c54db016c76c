"""A move between the CPU and the GPU is a copy, and autocast has its own types there."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(0)
model = nn.Linear(2, 1).cuda()
best = {name: tensor.cpu() for name, tensor in model.state_dict().items()}
before = {name: tensor.tolist() for name, tensor in best.items()}
model(torch.ones(2, device="cuda")).backward()
torch.optim.SGD(model.parameters(), 1.0).step()
print("the best weights stay", before == {name: tensor.tolist() for name, tensor in best.items()})
print("gradients are there too", model.weight.grad.is_cuda)

for text in """
    x.cuda() x.to('cuda') x.to(there) x.type_as(there) torch.as_tensor(x,device='cuda') x.cpu()
    x.cuda().cpu() x.pin_memory() x.type(torch.cuda.FloatTensor) torch.from_numpy(x.numpy()).cuda()
    torch.as_tensor(x.numpy(),device='cuda') torch.cuda.FloatTensor(x.numpy())
""".split():
    x, there = torch.zeros(2), torch.zeros(1, device="cuda")
    moved = eval(text)
    moved += 1
    print(text, x.tolist(), moved.is_cuda)
print(there.cuda() is there, torch.as_tensor(there).is_cuda, torch.tensor(np.ones(1)).is_cuda)

leaf = torch.ones(2, requires_grad=True)
(leaf.cuda() * 3).sum().backward()
print(leaf.grad.tolist(), leaf.grad.is_cuda, leaf.cuda().grad_fn.name())

low = torch.full((1, 2, 2, 2), 0.5, device="cuda", dtype=torch.float16)
with torch.autocast("cuda"):
    for text in """
        low.acos() low.asin() low.cosh() low.erfinv() low.expm1() low.log2() low.log10() low.log1p()
        low.reciprocal() low.rsqrt() low.sinh() low.tan() low.pow(2) low**2 2**low low.square()
        low.sqrt() low.sin() low.prod() low.cumprod(0) low.logsumexp(0) low.mean() low.sigmoid()
        F.softplus(low) F.cosine_similarity(low,low) F.interpolate(low,scale_factor=2) F.gelu(low)
        F.avg_pool2d(low,2) F.pad(low,(1,1,1,1),'reflect') F.normalize(low) low.dist(low) low.std()
    """.split():
        print(text, eval(text).dtype)
