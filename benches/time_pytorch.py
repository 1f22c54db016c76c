#!/usr/bin/env python3
"""Time workloads under real PyTorch, by the method of `lockstep bench --json`.

A workload defines step(). Each file and mode gives a line of JSON:

  step_us        the median over 5 batches of a call's wall time, with the device drained at both
                 ends of a batch
  first_step_ms  the first call, which compiles
  digest         a list for each tensor that the first call returns, then for each of the tenth's:
                 its mean magnitude and up to 16 of its elements

An engine that does the same work prints the same digest. TF32 is off, so float32 means float32,
unless a mode ends in -tf32: convolutions then use it, as they do by default.

--stats adds a line on standard error, as Lockstep's does: the peak device memory of a warm step.
"""

import argparse
import gc
import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import torch

MODES = ("eager", "deterministic", "compile", "graphs")
TF32 = "-tf32"
WORKLOAD = "workload"
# Unloading takes a good part of a second, in which no other workload can be timed.
WORTH_FREEING_BYTES = 2 << 30


def digest(result: Any) -> list[list[float]]:
    if not isinstance(result, torch.Tensor):
        return [numbers for part in result for numbers in digest(part)]
    flat = result.detach().flatten()
    places = sorted({(i * 2654435761) % len(flat) for i in range(15)} | {len(flat) - 1})
    numbers = [flat.abs().mean(dtype=torch.float64).item(), *flat[places].tolist()]
    return [[float(f"{number:.6g}") for number in numbers]]


def drain() -> None:
    if torch.cuda.is_available():
        torch.cuda.synchronize()


def load(path: str) -> Callable[[], Any]:
    """The workload's step. Its module stays in sys.modules, where torch.compile looks for it."""
    module = sys.modules[WORKLOAD] = ModuleType(WORKLOAD)
    exec(compile(Path(path).read_text(), path, "exec"), vars(module))
    step: Callable[[], Any] = module.step
    return step


def unload() -> None:
    """Gives the device back the memory of the last workload, and forgets what was compiled."""
    torch.compiler.reset()
    # Compiled code may still hold the module's variables.
    vars(sys.modules.pop(WORKLOAD, ModuleType(WORKLOAD))).clear()
    gc.collect()
    torch.cuda.empty_cache()


def measure(path: str, mode: str, await_turn: Callable[[], None] = lambda: None) -> dict[str, Any]:
    torch.backends.cudnn.allow_tf32 = mode.endswith(TF32)
    mode = mode.removesuffix(TF32)
    unload()  # The last workload's tensors must not count in this one's peak.
    torch.use_deterministic_algorithms(mode == "deterministic", warn_only=True)
    torch.utils.deterministic.fill_uninitialized_memory = False
    step = load(path)
    compiles = mode in ("compile", "graphs")
    if compiles:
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

    # cuDNN chooses an algorithm by timing it in the first call, so that needs a quiet card too.
    if not compiles:
        await_turn()
    first, result = batch(1)
    numbers = digest(result)
    del result
    numbers += digest(batch(9)[1])
    if compiles:
        await_turn()
    if torch.cuda.is_available():
        torch.cuda.reset_peak_memory_stats()  # A digest takes more than some steps do.
    calls = max(3, min(500, int(0.1 / batch(5)[0])))
    median = statistics.median(batch(calls)[0] for _ in range(5))
    return {
        "step_us": round(median * 1e6, 1),
        "first_step_ms": round(first * 1e3),
        "digest": numbers,
    }


def print_line(path: str, mode: str, result: dict[str, Any]) -> None:
    print(json.dumps({"workload": Path(path).stem, "mode": mode, **result}), flush=True)


def print_stats() -> None:
    peak = torch.cuda.max_memory_allocated() if torch.cuda.is_available() else None
    print(json.dumps({"peak_device_bytes": peak}), file=sys.stderr, flush=True)


def take_turns() -> None:
    """Serves measure.py: reads a mode and a file from each line, and ends at the first failure."""

    def await_turn() -> None:
        drain()
        print("ready", flush=True)
        input()

    device = torch.cuda.get_device_name() if torch.cuda.is_available() else "the CPU"
    while order := sys.stdin.readline():
        mode, path = order.rstrip("\n").split(" ", 1)
        print(f"pytorch: using {device}, PyTorch {torch.__version__}", flush=True)
        print_line(path, mode, measure(path, mode, await_turn))
        # The next turn begins once the stats are printed, and may need the card's memory.
        if torch.cuda.is_available() and torch.cuda.memory_reserved() > WORTH_FREEING_BYTES:
            unload()
        print_stats()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--modes", default="eager", help=f"any of {','.join(MODES)}")
    parser.add_argument("--stats", action="store_true")
    parser.add_argument("--turns", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("files", nargs="*")
    args = parser.parse_args()
    if not args.files and not args.turns:
        parser.error("name a workload's file")
    modes = args.modes.split(",")
    if unknown := [mode for mode in modes if mode.removesuffix(TF32) not in MODES]:
        parser.error(f"unknown mode {unknown[0]!r}")
    torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    if args.turns:
        take_turns()
    for path in args.files:
        for mode in modes:
            try:
                result = measure(path, mode)
            except Exception as error:
                result = {"error": f"{type(error).__name__}: {error}"[:160]}
            print_line(path, mode, result)
            if args.stats:
                print_stats()


if __name__ == "__main__":
    main()
