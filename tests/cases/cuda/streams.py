"""Streams, events and memory counts, with the waits that PyTorch needs."""
import torch

main, side = torch.cuda.current_stream(), torch.cuda.Stream()
print(main == torch.cuda.default_stream(), side == main, side.device)
x = torch.arange(6.0, device="cuda")

side.wait_stream(main)
with torch.cuda.stream(side):
    squares = x * x
    print(torch.cuda.current_stream() == side)
    with torch.cuda.stream(None):
        print(torch.cuda.current_stream() == side)
x.record_stream(side)
done = side.record_event()
main.wait_event(done)
print(torch.cuda.current_stream() == main, (squares + x).tolist())

try:
    with side:
        raise KeyError
except KeyError:
    print(torch.cuda.current_stream() == main)

start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
start.record()
torch.cuda.set_stream(side)
start.wait()
total = squares.sum()
end.record()
torch.cuda.set_stream(main)
end.synchronize()
side.synchronize()
print(total.item(), start.elapsed_time(end) >= 0, end.query(), side.query())

large = torch.arange(1e6, device="cuda").sin()
torch.cuda.synchronize()
del large
torch.cuda.reset_peak_memory_stats()
print(torch.cuda.max_memory_allocated() == torch.cuda.memory_allocated() < 1e6)
