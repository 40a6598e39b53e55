"""Time and peak memory, each measured in a process of its own."""

import contextlib
import multiprocessing
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from cssc.cli import SNAKEFILE
from cssc.errors import UserError


@dataclass(frozen=True)
class Measured:
    seconds: float
    gigabytes: float
    value: Any = None

    def __str__(self) -> str:
        accuracy = f", accuracy {self.value:.3f}" if isinstance(self.value, float) else ""
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB{accuracy}"


def timed(work: Callable[[], Any]) -> Measured:
    """The memory is the whole process's peak, with its input and its libraries. Linux only."""
    start = time.perf_counter()
    value = work()
    seconds = time.perf_counter() - start
    kilobytes = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    return Measured(seconds, int(kilobytes) * 1024 / 1e9, value)


def isolated(function: Callable[..., Measured], *arguments: Any) -> Measured:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        measured = pool.submit(function, *arguments).result()
    print(f"{function.__name__}: {measured}", file=sys.stderr)
    return measured


def command(folder: Path, *arguments: object) -> Measured:
    """Run `python -m ...`. The memory is the peak of the sum over all its processes."""
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", *map(str, arguments)], cwd=folder, stdout=log, stderr=log
        )
        root = psutil.Process(process.pid)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error, subprocess.TimeoutExpired):
                peak = max(
                    peak, sum(p.memory_info().rss for p in (root, *root.children(recursive=True)))
                )
                process.wait(0.2)
        measured = Measured(time.perf_counter() - start, peak / 1e9)
        if process.returncode:
            log.seek(0)
            raise UserError(f"{arguments[0]} failed:\n{log.read()[-2000:]}")
    print(f"{arguments[0]}: {measured}", file=sys.stderr)
    return measured


def snakemake(folder: Path, cores: int, *arguments: object) -> Measured:
    return command(folder, "snakemake", "--snakefile", SNAKEFILE, "--cores", cores, *arguments)


def in_turns(rounds: int, *runs: Callable[[], Measured]) -> list[Measured]:
    """Each one's median run. They take turns, so that a slow minute slows them all."""
    results = [[run() for run in runs] for _ in range(rounds)]
    return [
        sorted(own, key=lambda measured: measured.seconds)[rounds // 2]
        for own in zip(*results, strict=True)
    ]


def verdict(met: object) -> str:
    return "met" if met else "**missed**"
