"""The time and memory of whole processes. POSIX only."""

import contextlib
import os
import pty
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import psutil


class Job(NamedTuple):
    argv: list[str | Path]
    user: Path  # HOME
    cwd: Path | None = None  # the user's folder, if none is given
    on_terminal: bool = False
    prepare: Callable[[], object] = lambda: None

    def start(self, **streams: int) -> subprocess.Popen[bytes]:
        environment = {"HOME": str(self.user), "PATH": "/usr/bin:/bin", "TERM": "xterm-256color", "LANG": "C.UTF-8"}
        return subprocess.Popen(
            self.argv, cwd=self.cwd or self.user, env=environment, stderr=subprocess.DEVNULL, **streams
        )


class Cost(NamedTuple):
    milliseconds: float
    ratio: float  # to the last job of the same round


def in_turn(jobs: list[Job], rounds: int) -> list[Cost]:
    """The median of each job. Taking turns spreads any disturbance over all of them; the first round warms up."""
    samples = [[_milliseconds(job) for job in jobs] for _ in range(rounds + 1)][1:]
    costs = [[Cost(sample, sample / turn[-1]) for sample in turn] for turn in samples]
    return list(map(median, zip(*costs, strict=True)))


def median(costs: list[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def peak_megabytes(job: Job) -> float:
    """Sampled, because the kernel's own peak is that of one process, and a large run has workers."""
    peak = 0.0
    with job.start(stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, megabytes(process.pid))
            time.sleep(0.001)
    _require_success(job, process.returncode)
    return peak


def megabytes(pid: int) -> float:
    """Of a process and its children together. Pages that they share count once for each."""
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        return sum(one.memory_info().rss for one in (process, *process.children(recursive=True))) / 1024**2
    return 0


def _milliseconds(job: Job) -> float:
    job.prepare()
    reader, writer = pty.openpty() if job.on_terminal else os.pipe()
    started = time.perf_counter()
    process = job.start(stdout=writer)
    os.close(writer)
    with open(reader, "rb", buffering=0) as output, contextlib.suppress(OSError):  # a terminal ends with an error
        while output.read(1 << 16):
            pass
    _require_success(job, process.wait())
    return (time.perf_counter() - started) * 1000


def _require_success(job: Job, code: int) -> None:
    if code not in (0, 1):
        raise SystemExit(f"{job.argv} exited {code}")
