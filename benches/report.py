#!/usr/bin/env python3
"""Prints the Markdown tables of docs/performance.md from the results that compare.py saved.

Where a measurement was made more than once, the last one stands.
"""

import argparse
import statistics
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import targets
from plan import BACKENDS, MODELS, MODES, PEER_WORKLOADS, PEERS, TRAINING, Job
from results import Results, over

TITLES = {"tfjs": "TensorFlow.js", "jax-js": "jax-js"} | {name: f"`{name}`" for name in BACKENDS}
OTHER_SIZES = ("half", "double", "odd")


def table(header: Sequence[str], rows: Iterable[Sequence[str]], words: int = 1) -> str:
    """The first `words` columns are text. It is empty if no row has anything after those."""
    kept = [row for row in rows if any(row[words:])]
    rule = ["---"] * words + ["---:"] * (len(header) - words)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *kept]) if kept else ""


def figure(value: float | None, spec: str, misses: bool = False) -> str:
    return "" if value is None else f"**{value:{spec}}** ✗" if misses else f"{value:{spec}}"


def at_least(value: float | None, least: float | None, spec: str = ".2f") -> str:
    return figure(value, spec, value is not None and least is not None and value < least)


def at_most(value: float | None, most: float | None, spec: str = ".2f") -> str:
    return figure(value, spec, value is not None and most is not None and value > most)


def geometric_mean(ratios: list[float | None]) -> str:
    """Empty unless every row has a ratio, since a mean of the rest would mislead."""
    known = [ratio for ratio in ratios if ratio]
    return f"{statistics.geometric_mean(known):.2f}" if known and known == ratios else ""


class Report:
    def __init__(self, results: Results) -> None:
        self.results = results
        jobs = results.records
        self.workloads = sorted({job.workload for job in jobs} - set(MODELS))
        self.backends = [name for name in BACKENDS if any(job.engine == name for job in jobs)]
        sizes = {job.size for job in jobs}
        self.size = "tiny" if "tiny" in sizes and "full" not in sizes else "full"
        self.other_sizes = [size for size in OTHER_SIZES if size in sizes]

    def time(self, workload: str, engine: str, most: float | None = None) -> str:
        """A step's microseconds, or why there are none."""
        step = self.results.step_us(workload, self.size, engine)
        spec = ",.1f" if step and step < 100 else ",.0f"
        return at_most(step, most, spec) or self.excuse(workload, self.size, engine)

    def excuse(self, workload: str, size: str, engine: str) -> str:
        problems = map(self.results.problem, self.results.repeats(workload, size, engine))
        return next(filter(None, problems), "")

    def ratio(self, workload: str, size: str, engine: str, least: float | None) -> str:
        cell = at_least(self.results.ratio(workload, size, engine), least)
        return cell + " †" * bool(cell and not self.results.has_every_mode(workload, size))

    def mean(self, size: str, engine: str) -> str:
        return geometric_mean([self.results.ratio(name, size, engine) for name in self.workloads])

    def devices(self) -> str:
        named: dict[str, dict[str, None]] = {}
        for job, record in self.results.records.items():
            if "device" in record:
                engine = "PyTorch" if job.engine in MODES else TITLES[job.engine]
                named.setdefault(engine, {})[record["device"]] = None
        return "\n".join(f"- {engine}: {'; '.join(names)}" for engine, names in named.items())

    def steps(self) -> str:
        header = ["Workload", "Eager", "Compiled", "Graphs", "Target"]
        header += [title for name in self.backends for title in (TITLES[name], "Ratio")]
        rows = []
        for workload in self.workloads:
            target = targets.RATIOS[workload]
            theirs = [self.time(workload, mode) for mode in MODES]
            ours = []
            for name in self.backends:
                ratio = self.ratio(workload, self.size, name, target if name == "cuda" else None)
                ours += [self.time(workload, name), ratio]
            if any(theirs + ours):
                rows.append([workload, *theirs, f"{target:.2f}", *ours])
        means = [cell for name in self.backends for cell in ("", self.mean(self.size, name))]
        return table(header, [*rows, ["Geometric mean", "", "", "", "", *means]])

    def tokens(self) -> str:
        def rate(model: str, engine: str) -> str:
            step = self.results.step_us(model, self.size, engine)
            return figure(over(1e6, step), ",.0f") or self.excuse(model, self.size, engine)

        engines = ["eager", *self.backends]
        rows = ([model, *(rate(model, engine) for engine in engines)] for model in MODELS)
        return table(["Model", "PyTorch eager", *map(TITLES.__getitem__, self.backends)], rows)

    def peers(self) -> str:
        if not any(job.engine in PEERS for job in self.results.records):
            return ""
        ours = [name for name in self.backends if name != "cuda"]
        header = ["Workload", *(TITLES[name] for name in PEERS)]
        header += [title for name in ours for title in (TITLES[name], "Ratio")]
        rows = []
        for workload in PEER_WORKLOADS:
            row = [workload, *(self.time(workload, name) for name in PEERS)]
            faster = self.results.fastest(workload, self.size, PEERS)
            for name in ours:
                ratio = over(faster, self.results.step_us(workload, self.size, name))
                row += [self.time(workload, name), at_least(ratio, targets.OVER_PEERS)]
            rows.append(row)
        return table(header, rows)

    def webgpu_targets(self) -> str:
        ours = [name for name in self.backends if name != "cuda"]
        rows = []
        for workload, rule, allowed, engines in targets.on_webgpu(self.results, self.size):
            cells = [self.time(workload, name, allowed) * (name in engines) for name in ours]
            if any(cells):
                rows.append([workload, rule, figure(allowed, ",.0f") or "unknown", *cells])
        return table(["Workload", "Target", "Allows", *map(TITLES.__getitem__, ours)], rows, 2)

    def first_steps(self) -> str:
        def seconds(job: Job) -> str:
            record = self.results.counted(job)
            most = targets.first_step_seconds(job) if job.engine == "cuda" else None
            return at_most(record["first_step_ms"] / 1e3, most) if record else ""

        header = ["Workload", "`torch.compile`"]
        header += [
            f"{TITLES[name]} {cache}" for name in self.backends for cache in ("cold", "warm")
        ]
        runs = [("compile", False)]
        runs += [(name, warm) for name in self.backends for warm in (False, True)]
        rows = (
            [workload, *(seconds(Job(workload, self.size, name, warm=warm)) for name, warm in runs)]
            for workload in TRAINING
        )
        return table(header, rows)

    def memory(self) -> str:
        def mebibytes(workload: str, engine: str) -> float | None:
            record = self.results.counted(Job(workload, self.size, engine))
            return over(record["peak_device_bytes"], 1 << 20) if record else None

        header = ["Workload", "PyTorch eager"]
        header += [title for name in self.backends for title in (TITLES[name], "Ratio")]
        rows = []
        for workload in self.workloads:
            eager = mebibytes(workload, "eager")
            row = [workload, figure(eager, ",.0f")]
            for name in self.backends:
                peak = mebibytes(workload, name)
                most = targets.MEMORY if name == "cuda" else None
                row += [figure(peak, ",.0f"), at_most(over(peak, eager), most)]
            rows.append(row)
        return table(header, rows)

    def sizes(self) -> str:
        measured = {(job.engine, job.size) for job in self.results.records}
        columns = [(name, size) for name in self.backends for size in self.other_sizes]
        columns = [column for column in columns if column in measured]
        rows = []
        for workload in self.workloads:
            least = targets.RATIOS[workload] * targets.KEPT_AT_OTHER_SIZES
            cells = [
                self.ratio(workload, size, name, least if name == "cuda" else None)
                or self.excuse(workload, size, name)
                for name, size in columns
            ]
            rows.append([workload, *cells])
        rows.append(["Geometric mean", *(self.mean(size, name) for name, size in columns)])
        return table(["Workload", *(f"{TITLES[name]} {size}" for name, size in columns)], rows)

    def problems(self) -> str:
        lines = []
        for job, problem in self.results.problems().items():
            why = self.results.records[job].get("error", problem).partition("\n")[0]
            lines.append(f"- {job}: {why}")
        return "\n".join(lines)


def render(results: Results) -> str:
    report = Report(results)
    cold = " and ".join(f"{most:g} s" for most in targets.COLD_FIRST_STEP_SECONDS.values())
    sections = [
        ("Devices", "", report.devices()),
        (
            "Steps",
            "Microseconds. A ratio is PyTorch's best time over ours. The target is for `cuda`.",
            report.steps(),
        ),
        (
            "Tokens a second",
            "Greedy decoding at the model's shapes, in float32, with a key-value cache.",
            report.tokens(),
        ),
        (
            "Peers in Chromium",
            "Microseconds. A ratio is the faster peer's time over ours.",
            report.peers(),
        ),
        ("Targets on WebGPU", "Microseconds.", report.webgpu_targets()),
        (
            "First steps",
            f"Seconds. The targets on `cuda` are {cold} with empty kernel caches, and "
            f"{targets.WARM_FIRST_STEP_SECONDS:g} s with warm ones. `torch.compile` has an empty "
            "cache, and shares the host with other workloads that are loading.",
            report.first_steps(),
        ),
        (
            "Peak device memory",
            f"MiB. A ratio is ours over PyTorch's. The target on `cuda` is {targets.MEMORY}.",
            report.memory(),
        ),
        (
            "Other sizes",
            "PyTorch's best time over ours, with the main dimension halved or doubled, and with "
            f"odd dimensions. `cuda` must keep {targets.KEPT_AT_OTHER_SIZES:.0%} of its target.",
            report.sizes(),
        ),
        ("Measurements that do not count", "", report.problems()),
    ]
    parts = [part for title, note, body in sections if body for part in (f"## {title}", note, body)]
    text = "\n\n".join(filter(None, parts))
    marks = {"✗": "misses its target", "†": "lacks a time for one of PyTorch's modes"}
    key = [f"A figure with {mark} {meaning}." for mark, meaning in marks.items() if mark in text]
    return "\n\n".join(filter(None, [text, " ".join(key)]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path)
    try:
        results = Results.read(parser.parse_args().results)
    except (OSError, ValueError) as error:
        sys.exit(f"report.py: {error}")
    print(render(results))
    return 1 if results.problems() else 0


if __name__ == "__main__":
    sys.exit(main())
