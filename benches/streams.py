"""Times two chains of small products on one stream, and then on a stream each.

    lockstep run benches/streams.py

Neither chain fills a large GPU, so two streams that overlap take less time than one.
"""

from __future__ import annotations

import statistics
import time

import torch

SIDE, ROWS, LINKS, ROUNDS = 2048, 16, 200, 20

weights = [torch.randn(SIDE, SIDE, device="cuda") / SIDE**0.5 for _ in range(2)]
starts = [torch.randn(ROWS, SIDE, device="cuda") for _ in range(2)]


def seconds(streams: list[torch.cuda.Stream]) -> float:
    torch.cuda.synchronize()
    began = time.perf_counter()
    for _ in range(ROUNDS):
        ends = []
        for stream, weight, x in zip(streams, weights, starts, strict=True):
            with torch.cuda.stream(stream):
                for _ in range(LINKS):
                    x = torch.tanh(x @ weight)
            ends.append(x)
    torch.cuda.synchronize()
    return (time.perf_counter() - began) / ROUNDS


first, second = torch.cuda.Stream(), torch.cuda.Stream()
times = [(seconds([first, first]), seconds([first, second])) for _ in range(6)]
one, two = (statistics.median(column) for column in zip(*times[1:], strict=True))
print(f"one stream {one * 1e6:.0f} us, two streams {two * 1e6:.0f} us, ratio {one / two:.2f}")
