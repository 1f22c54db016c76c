#!/usr/bin/env python3
"""Time workloads under real PyTorch, by the method of `lockstep bench --json`.

A workload defines step(). Each file and mode gives a line of JSON:

  step_us        the median over 5 batches of a call's wall time, with the device drained at both
                 ends of a batch
  first_step_ms  the first call, which compiles
  digest         a list for each tensor that the first call returns, then for each of the tenth's:
                 its mean magnitude and up to 16 of its elements

An engine that does the same work prints the same digest. TF32 is off, so float32 means float32.
"""

import argparse
import json
import runpy
import statistics
import time
from pathlib import Path
from typing import Any

import torch

MODES = ("eager", "deterministic", "compile", "graphs")


def digest(result: Any) -> list[list[float]]:
    if not isinstance(result, torch.Tensor):
        return [numbers for part in result for numbers in digest(part)]
    flat = result.detach().flatten()
    places = sorted({(i * 2654435761) % len(flat) for i in range(15)} | {len(flat) - 1})
    numbers = [flat.double().abs().mean().item(), *flat[places].tolist()]
    return [[float(f"{number:.6g}") for number in numbers]]


def drain() -> None:
    if torch.cuda.is_available():
        torch.cuda.synchronize()


def measure(path: str, mode: str) -> dict[str, Any]:
    torch.compiler.reset()
    torch.use_deterministic_algorithms(mode == "deterministic", warn_only=True)
    torch.utils.deterministic.fill_uninitialized_memory = False
    step = runpy.run_path(path)["step"]
    if mode in ("compile", "graphs"):
        step = torch.compile(step, mode="reduce-overhead" if mode == "graphs" else None)

    def batch(calls: int) -> tuple[float, Any]:
        drain()
        start = time.perf_counter()
        for _ in range(calls):
            if mode == "graphs":
                torch.compiler.cudagraph_mark_step_begin()
            result = None  # Free the last outputs first, as a caller's loop would.
            result = step()
        drain()
        return (time.perf_counter() - start) / calls, result

    first, result = batch(1)
    numbers = digest(result)
    del result
    numbers += digest(batch(9)[1])
    calls = max(3, min(500, int(0.1 / batch(5)[0])))
    median = statistics.median(batch(calls)[0] for _ in range(5))
    return {
        "step_us": round(median * 1e6, 1),
        "first_step_ms": round(first * 1e3),
        "digest": numbers,
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--modes", default="eager", help=f"any of {','.join(MODES)}")
    parser.add_argument("files", nargs="+")
    args = parser.parse_args()
    modes = args.modes.split(",")
    if unknown := [mode for mode in modes if mode not in MODES]:
        parser.error(f"unknown mode {unknown[0]!r}")
    torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    for path in args.files:
        for mode in modes:
            try:
                result = measure(path, mode)
            except Exception as error:
                result = {"error": f"{type(error).__name__}: {error}"[:160]}
            print(json.dumps({"workload": Path(path).stem, "mode": mode, **result}), flush=True)


if __name__ == "__main__":
    main()
