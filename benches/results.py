"""Saved measurements, and which of them count."""

import json
import math
import statistics
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any, Self

from plan import MODES, PYTORCH, Job, can_run

Record = dict[str, Any]
Digest = list[list[float | None]]


def job_of(record: Record) -> Job:
    return Job(**{field.name: record[field.name] for field in fields(Job)})


def distance(ours: Digest, theirs: Digest) -> float:
    """The largest error of a number, as a share of its size plus its tensor's mean magnitude."""
    if list(map(len, ours)) != list(map(len, theirs)):
        return math.inf
    largest = 0.0
    for found, wanted in zip(ours, theirs):
        for got, want in zip(found, wanted):
            if got is None or want is None or not math.isfinite(got - want):
                return math.inf
            if got != want:
                scale = abs(want) + (wanted[0] or 0)
                largest = max(largest, abs(got - want) / scale if scale else math.inf)
    return largest


class Results:
    """Of several records of one job, the last stands."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.records = {job_of(record): record for record in records}

    @classmethod
    def read(cls, files: Iterable[Path]) -> Self:
        records = []
        for file in files:
            for number, line in enumerate(file.read_text().splitlines(), 1):
                try:
                    records.append(json.loads(line))
                    job_of(records[-1])
                except (ValueError, KeyError, TypeError):
                    raise ValueError(f"line {number} of {file} is not a measurement") from None
        return cls(records)

    def problem(self, job: Job) -> str | None:
        """Why a job's record does not count, if it does not."""
        record = self.records[job]
        if "error" in record:
            return "failed"
        if job.engine in PYTORCH:
            return None
        error = self.digest_error(job)
        if error is None:
            return "unchecked"
        return None if error <= record["tolerance"] else "wrong digest"

    def digest_error(self, job: Job) -> float | None:
        """The distance of a job's digest from PyTorch's, if there is one of those."""
        for mode in MODES:
            if reference := self.counted(Job(job.workload, job.size, mode)):
                return distance(self.records[job]["digest"], reference["digest"])
        return None

    def problems(self) -> dict[Job, str]:
        return {job: problem for job in self.records if (problem := self.problem(job))}

    def counted(self, job: Job) -> Record | None:
        return self.records[job] if job in self.records and not self.problem(job) else None

    def repeats(self, workload: str, size: str, engine: str) -> list[Job]:
        wanted = (workload, size, engine, False)
        return [j for j in self.records if (j.workload, j.size, j.engine, j.warm) == wanted]

    def step_us(self, workload: str, size: str, engine: str) -> float | None:
        """The median of the repeats, if all of them count."""
        jobs = self.repeats(workload, size, engine)
        if not jobs or any(map(self.problem, jobs)):
            return None
        return float(statistics.median(self.records[job]["step_us"] for job in jobs))

    def fastest(self, workload: str, size: str, engines: Iterable[str]) -> float | None:
        times = [self.step_us(workload, size, engine) for engine in engines]
        return min(filter(None, times), default=None)

    def has_every_mode(self, workload: str, size: str, peers: Iterable[str]) -> bool:
        return all(self.step_us(workload, size, it) for it in peers if can_run(it, workload))

    def ratio(
        self, workload: str, size: str, engine: str, peers: Iterable[str] = MODES
    ) -> float | None:
        """The best time of the peers over this engine's."""
        return over(self.fastest(workload, size, peers), self.step_us(workload, size, engine))


def over(top: float | None, bottom: float | None) -> float | None:
    return top / bottom if top and bottom else None
