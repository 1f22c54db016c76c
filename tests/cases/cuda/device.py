"""What scripts ask of the card, as far as the answers are the same on every one."""
import torch
from torch import accelerator, cuda

print(cuda.is_available(), cuda.is_bf16_supported(), cuda.device_count() >= 1)
cuda.set_device(0)
print(cuda.current_device(), type(cuda.get_device_name(0)), cuda.get_device_capability() >= (8, 0))
print(accelerator.is_available(), accelerator.current_accelerator().type)
print(accelerator.current_device_index(), accelerator.device_count() == cuda.device_count())
cuda.manual_seed(1)
cuda.manual_seed_all(1)

x = torch.arange(4.0).cuda()
print(x.is_cuda, x.device, (x + 1).device, x.cpu().device, torch.nn.Linear(1, 1).cuda().weight.device)
print(x.cpu().pin_memory().to("cuda", non_blocking=True).tolist())
for kind in [cuda.BoolTensor, cuda.ByteTensor, cuda.CharTensor, cuda.ShortTensor, cuda.IntTensor,
             cuda.LongTensor, cuda.HalfTensor, cuda.BFloat16Tensor, cuda.FloatTensor, cuda.DoubleTensor]:
    made = kind([1, 0])
    print(made.dtype, made.device, made.tolist())
accelerator.synchronize()
cuda.empty_cache()
print(cuda.memory_allocated() <= cuda.memory_reserved() <= cuda.max_memory_reserved())

try:
    print(torch.arange(1 << 46, device="cuda").cumsum(0)[-1].item())
except cuda.OutOfMemoryError as error:
    print("out of memory", isinstance(error, RuntimeError))

weight = torch.eye(2, device="cuda", requires_grad=True)
optimizer, scaler = torch.optim.SGD([weight], lr=0.5), cuda.amp.GradScaler(init_scale=4.0)
with cuda.amp.autocast():
    product = x.view(2, 2) @ weight
    loss = product.sum()
scaler.scale(loss).backward()
scaler.step(optimizer)
scaler.update()
print(product.dtype, loss.dtype, weight.tolist(), scaler.get_scale())
