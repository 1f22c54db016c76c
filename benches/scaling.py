#!/usr/bin/env python3
"""Run each kind of script at some size and at ten times that, and print what the step costs.

A cost is the process's CPU time or peak memory, less that of the same script at size 1. The size
doubles until the smaller run takes long enough to measure. It needs GNU time.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

Source = Callable[[int], str]


def repeated(piece: str, before: str = "", after: str = "") -> Source:
    """A script that has `piece` n times, each with its number for `#`."""
    return lambda n: before + "".join(piece.replace("#", str(i)) for i in range(n)) + after


def looping(body: str, imports: str = "torch") -> Source:
    return lambda n: f"import {imports}\nn = {n}\n{body}\n"


def saving(imports: str, save: str, load: str) -> Source:
    tensors = "tensors = {str(i): torch.tensor([i]) for i in range(n)}"
    return looping(f"{tensors}\n{save}\n{load}", imports)


PYTHON = {
    "lines": repeated("x = x + #\n", "x = 0\n"),
    "functions": repeated("def f#(x): return x\nf#(1)\n"),
    "classes": repeated("class C#: x = 1\nC#().x\n"),
    "globals": repeated("x# = #\n"),
    "locals": repeated("    x# = #\n", "def f():\n", "f()"),
    "closures": repeated("    x# = lambda: x#\n", "def f():\n", "f()"),
    "comprehensions": repeated("x = [i for i in (#,)]\n"),
    "constants": repeated("'#', #.5, ", "x = [", "]"),
    "branches": repeated("elif x == #: pass\n", "x = -1\nif x == 0: pass\n"),
    "string +=": looping("s = ''\nfor i in range(n): s += 'abcdefgh'", "sys"),
    "set union": looping("s = set()\nfor i in range(n): s |= {i}", "sys"),
    "set of pairs": looping("s = set()\nfor i in range(n): s |= {(i, i)}", "sys"),
    "set of paths": looping("s = {pathlib.Path(str(i)) for i in range(n)}\ns & s", "pathlib"),
    "string join": looping("''.join(f'{i},' for i in range(n)).split(',')", "sys"),
    "string index": looping("s = 'é' * n\nfor i in range(n): s[i]", "sys"),
    "StringIO": looping("f = io.StringIO()\nfor i in range(n): f.write('abcdefgh')", "io"),
    "json": looping("json.loads(json.dumps([{'a': i} for i in range(n)]))", "json"),
    "pickle": looping("pickle.loads(pickle.dumps([{'a': i} for i in range(n)]))", "pickle"),
    "re": looping("re.sub('a', 'b', 'éa ' * n)", "re"),
}

X = "x = torch.ones(4, requires_grad=True)\n"
CHAIN = X + "y = x\nfor i in range(n): y = y.sin() + x\n"
PARTS = X + "parts = [x * i for i in range(n)]\n"
GRADIENT = ".sum().backward()\nx.grad.tolist()"

GRAPHS = {
    "chain": looping(CHAIN + "y.tolist()"),
    "chain, backward": looping(CHAIN + "y" + GRADIENT),
    "chain, no loop": repeated("y = y.sin() + x\n", f"import torch\n{X}y = x\n", "y.tolist()"),
    "wide, no loop": repeated("y# = (x * #).sum()\n", f"import torch\n{X}", "y0.item()"),
    "sum, backward": looping(PARTS + "sum(parts)" + GRADIENT),
    "cat, backward": looping(PARTS + "torch.cat(parts)" + GRADIENT),
    "stack, backward": looping(PARTS + "torch.stack(parts)" + GRADIENT),
    "unbind, backward": looping(
        "x = torch.ones(n, 4, requires_grad=True)\nsum(x.unbind())" + GRADIENT
    ),
    "parameters": looping(
        "ps = [torch.ones(4, requires_grad=True) for i in range(n)]\n"
        "adam = torch.optim.Adam(ps)\n"
        "for p in ps: p.sum().backward()\n"
        "torch.nn.utils.clip_grad_norm_(ps, 1)\n"
        "adam.step()\nps[0].tolist()"
    ),
}

FILES = {
    "pt": saving("torch", "torch.save(tensors, 'f')", "torch.load('f')"),
    "npz": saving("torch, numpy", "numpy.savez('f', **tensors)", "dict(numpy.load('f.npz'))"),
    "safetensors": saving(
        "torch, safetensors.torch as s", "s.save_file(tensors, 'f')", "s.load_file('f')"
    ),
}

RUN = "run script.py --backend cpu"
KERNELS = "kernels script.py --target wgsl"


class Case(NamedTuple):
    source: Source
    # Lockstep's arguments. Only the last command is measured.
    commands: list[str]


CASES = {
    **{name: Case(source, [RUN]) for name, source in (PYTHON | GRAPHS | FILES).items()},
    "t7": Case(FILES["pt"], [RUN, "convert f in.t7", "convert in.t7 out.t7"]),
    **{f"{name}, kernels": Case(source, [KERNELS]) for name, source in GRAPHS.items()},
}


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def run(lockstep: Path, case: Case, n: int) -> Cost:
    source = case.source(n)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "script.py").write_text(source, encoding="utf-8")
        for command in case.commands:
            # A child of our own would count this process's memory as its peak.
            timed = ["time", "--format=%M", "--output=peak", str(lockstep), *command.split()]
            child = subprocess.Popen(timed, cwd=folder, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            if status:
                sys.exit(f"`{command}` failed on this:\n{source[:500]}")
        kibibytes = int(Path(folder, "peak").read_text())
    return Cost(usage.ru_utime + usage.ru_stime, kibibytes / 1024)


def measure(lockstep: Path, case: Case, least_seconds: float) -> tuple[int, Cost, Cost]:
    """A size, what it costs, and what ten times that costs."""
    start = run(lockstep, case, 1)

    def cost(n: int) -> Cost:
        whole = run(lockstep, case, n)
        return Cost(whole.seconds - start.seconds, whole.mebibytes - start.mebibytes)

    n = 500
    while (small := cost(n)).seconds < least_seconds:
        n *= 2
    return n, small, cost(10 * n)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the cases to run; all by default")
    parser.add_argument("--lockstep", type=Path, default="target/release/lockstep")
    parser.add_argument("--seconds", type=float, default=0.05, help="the smaller run's least time")
    options = parser.parse_args()
    print("| Case | n | ms at n | at 10n | Times | MiB at n | at 10n |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    for name in options.names or CASES:
        n, small, large = measure(options.lockstep.resolve(), CASES[name], options.seconds)
        print(
            f"| {name} | {n:,} | {small.seconds * 1e3:.0f} | {large.seconds * 1e3:.0f} "
            f"| {large.seconds / small.seconds:.1f} "
            f"| {small.mebibytes:.1f} | {large.mebibytes:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
