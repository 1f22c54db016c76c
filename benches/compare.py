"""Times workloads under PyTorch and Lockstep, one after the other, and prints a Markdown table.

A row whose digests disagree did not do the same work: it is marked, and the exit status is 1.
"""

import argparse
import json
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

Line = dict[str, Any]


def lines_of(command: list[str]) -> list[Line]:
    """The JSON lines of a benchmark command that carry a time."""
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout
    print(output, end="", file=sys.stderr, flush=True)
    lines = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    return [line for line in lines if "step_us" in line]


def same_work(ours: Line, theirs: Line, tolerance: float) -> bool:
    """Each number must be within `tolerance` of its size plus its tensor's mean magnitude."""
    if list(map(len, ours["digest"])) != list(map(len, theirs["digest"])):
        return False
    return all(
        got is not None and abs(got - want) <= tolerance * (abs(want) + wanted[0])
        for found, wanted in zip(ours["digest"], theirs["digest"], strict=True)
        for got, want in zip(found, wanted, strict=True)
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lockstep", default="target/release/lockstep", help="the command")
    parser.add_argument("--backends", default="cuda,webgpu")
    parser.add_argument("--modes", default="eager,compile,graphs", help="PyTorch's")
    parser.add_argument(
        "--eager-only", default="decode", help="workloads that torch.compile never settles on"
    )
    parser.add_argument("files", nargs="+", type=Path)
    args = parser.parse_args()
    backends = args.backends.split(",")

    timer = [sys.executable, str(Path(__file__).with_name("time_pytorch.py")), "--modes"]
    eager = [str(file) for file in args.files if file.stem in args.eager_only.split(",")]
    others = [str(file) for file in args.files if str(file) not in eager]
    peers = lines_of([*timer, args.modes, *others]) if others else []
    peers += lines_of([*timer, "eager", *eager]) if eager else []
    ours = {
        (line["workload"], backend): line
        for backend in backends
        for line in lines_of([args.lockstep, "bench", "--json", "--backend", backend, *args.files])
    }

    header = ["Workload", "PyTorch eager", "PyTorch best"]
    header += [title for backend in backends for title in (f"`{backend}`", "Ratio")]
    print("|", " | ".join(header), "|\n| --- |" + " ---: |" * (len(header) - 1))
    ratios: dict[str, list[float]] = {backend: [] for backend in backends}
    for file in args.files:
        modes = {line["mode"]: line for line in peers if line["workload"] == file.stem}
        if "eager" not in modes:
            print(f"| {file.stem} | failed |")
            continue
        best = min(line["step_us"] for line in modes.values())
        tolerance = 1e-2 if ".half()" in file.read_text() else 1e-3
        cells = [file.stem, f"{modes['eager']['step_us']:,.0f}", f"{best:,.0f}"]
        for backend in backends:
            line = ours.get((file.stem, backend))
            if line is None or not same_work(line, modes["eager"], tolerance):
                cells += ["failed" if line is None else "wrong digest", ""]
                continue
            ratios[backend].append(best / line["step_us"])
            cells += [f"{line['step_us']:,.0f}", f"{ratios[backend][-1]:.2f}"]
        print("|", " | ".join(cells), "|")

    if any(len(found) < len(args.files) for found in ratios.values()):
        return 1
    means = [f" | {statistics.geometric_mean(found):.2f} |" for found in ratios.values()]
    print("| Geometric mean | | |" + "".join(means))
    return 0


if __name__ == "__main__":
    sys.exit(main())
