"""How rows are declared and timed."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class Result:
    """`figure` is what the `target`, if there is one, is an upper limit for."""

    work: str
    ours: str
    beside: str
    figure: float
    target: float | None = None
    unit: str = "×"
    is_published: bool = False

    @property
    def is_missed(self) -> bool:
        return self.target is not None and self.figure > self.target

    def published(self) -> "Result":
        """Marks it for the manual's table, for which it is measured in every run."""
        return replace(self, is_published=True)


@dataclass(frozen=True)
class Run:
    """One command's milliseconds: in all, and on a processor."""

    elapsed: float
    busy: float


Row = Callable[[Path], Iterator[Result]]
ROWS: list[Row] = []


def row(function: Row) -> Row:
    """Adds a function that takes an empty folder and yields results."""
    ROWS.append(function)
    return function


def median_times(*commands: Sequence[str], runs: int = 200) -> list[float]:
    """Milliseconds from spawn to exit."""
    return [statistics.median(run.elapsed for run in each) for each in take_turns(commands, runs)]


def processor_times(*commands: Sequence[str], runs: int) -> list[float]:
    """The median milliseconds on a processor, which leave out every wait."""
    return [statistics.median(run.busy for run in each) for each in take_turns(commands, runs)]


def take_turns(commands: Sequence[Sequence[str]], runs: int) -> list[list[Run]]:
    """Load hits all the commands alike. Each first runs twice to warm up."""
    results: list[list[Run]] = [[] for _ in commands]
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    environment = {"PATH": "/usr/bin:/bin", "HOME": "/nonexistent"}
    for _ in range(runs + 2):
        for command, samples in zip(commands, results, strict=True):
            start = time.perf_counter()
            child = os.posix_spawnp(command[0], list(command), environment, file_actions=quiet)
            _, status, usage = os.wait4(child, 0)
            elapsed = time.perf_counter() - start
            if status != 0:
                raise RuntimeError(f"failed: {' '.join(command)}")
            samples.append(Run(elapsed * 1000, (usage.ru_utime + usage.ru_stime) * 1000))
    return [samples[2:] for samples in results]


def peak_megabytes(command: Sequence[str]) -> float:
    run = subprocess.run(["time", "-f", "%M", *command], capture_output=True, check=True)
    return int(run.stderr.split()[-1]) * 1024 / 1e6


def timed(work: str, ours: float, other: str, theirs: float, target: float | None = None) -> Result:
    return Result(work, f"{ours:.1f} ms", f"{other}: {theirs:.1f} ms", ours / theirs, target)


def latency(work: str, times: list[float], target: float) -> Result:
    """The median of `times`, in milliseconds, with the time that 95% of them keep."""
    median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    return Result(work, f"{median:.1f} ms; 95% within {slow:.1f} ms", "", median, target, "ms")
