"""Which measurements a run makes, and in what rounds.

Most of the time goes on drawing inputs and compiling, so the jobs of a round do that together.
Then all of them wait, and each is timed in its turn, on a quiet card and a quiet host.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product, zip_longest

MODES = ("eager", "compile", "graphs")
BACKENDS = ("cuda", "webgpu", "browser")
PEERS = ("tfjs", "jax-js")
ENGINES = MODES + BACKENDS + PEERS

PEER_WORKLOADS = ("matmul_f32", "gather_wide", "log_softmax", "conv2d", "attention")
# These compile for longest, and their first steps are reported.
TRAINING = ("train_tagger", "train_transformer")
# These are timed only when named, and reported apart as tokens a second, with no target.
MODELS = ("distilgpt2",)
# Their shapes change at every step, so torch.compile never settles.
EAGER_ONLY = ("decode", *MODELS)


@dataclass(frozen=True)
class Job:
    """One measurement."""

    workload: str
    size: str
    engine: str
    repeat: int = 0
    # Whether it starts with the kernel caches that the same job has filled.
    warm: bool = False

    def __str__(self) -> str:
        return f"{self.workload} ({self.size}) on {self.engine}" + ", warm" * self.warm

    @property
    def is_headline(self) -> bool:
        """Whether the tables of first steps and of memory can use it."""
        return self.size in ("full", "tiny") and self.repeat == 0

    @property
    def times_first_step(self) -> bool:
        return self.is_headline and self.workload in TRAINING and self.engine in BACKENDS

    @property
    def compiles_for_long(self) -> bool:
        return self.workload in TRAINING and self.engine in MODES[1:]

    @property
    def shares_a_process(self) -> bool:
        """PyTorch is slow to start, but only a fresh one shows a workload's own peak memory."""
        return self.engine in MODES and not (self.engine == "eager" and self.is_headline)


def can_run(engine: str, workload: str) -> bool:
    if engine in PEERS:
        return workload in PEER_WORKLOADS
    return not (engine in MODES[1:] and workload in EAGER_ONLY)


def jobs_for(
    workloads: Sequence[str], sizes: Sequence[str], engines: Sequence[str], repeats: int
) -> list[Job]:
    jobs = (Job(*choice) for choice in product(workloads, sizes, engines, range(repeats)))
    return [job for job in jobs if can_run(job.engine, job.workload)]


def in_rounds(jobs: list[Job], width: int) -> list[list[Job]]:
    """A round has up to `width` jobs for PyTorch's shared processes, and twice as many others.

    It lasts as long as its slowest job, so like goes with like.
    """
    shared = [job for job in jobs if job.shares_a_process]
    shared.sort(key=lambda job: (not job.compiles_for_long, job.engine == "eager"))
    others = [job for job in jobs if not job.shares_a_process]
    others.sort(key=lambda job: not job.times_first_step)
    pairs = zip_longest(chunks(shared, width), chunks(others, 2 * width))
    rounds = [(first or []) + (second or []) for first, second in pairs]

    if warm := [replace(job, warm=True) for job in jobs if job.times_first_step]:
        if any(job.times_first_step for job in rounds[-1]):
            rounds.append([])
        rounds[-1] += warm
    return rounds


def chunks(jobs: list[Job], length: int) -> list[list[Job]]:
    return [jobs[start : start + length] for start in range(0, len(jobs), length)]
