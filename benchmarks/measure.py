"""Time and peak memory, each measured in a process of its own."""

import contextlib
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from cssc.cli import SNAKEFILE
from cssc.research.tables import markdown_table
from cssc.support.errors import UserError

_MET, _MISSED = "\0met", "\0missed"


@dataclass(frozen=True)
class Measured:
    seconds: float
    gigabytes: float
    value: Any = None
    largest: float = 0
    """The gigabytes of the largest process, where there are several."""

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


def command(folder: Path, *arguments: object, variables: Mapping[str, str] = {}) -> Measured:
    """Run `python -m ...`, with these variables. The memory is the peak of all processes."""
    start, peak, largest = time.perf_counter(), 0, 0
    line = [sys.executable, "-m", *map(str, arguments)]
    environment = os.environ | dict(variables)
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(line, cwd=folder, env=environment, stdout=log, stderr=log)
        root = psutil.Process(process.pid)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error, subprocess.TimeoutExpired):
                sizes = [
                    member.memory_info().rss for member in (root, *root.children(recursive=True))
                ]
                peak, largest = max(peak, sum(sizes)), max(largest, *sizes)
                process.wait(0.2)
        measured = Measured(time.perf_counter() - start, peak / 1e9, largest=largest / 1e9)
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
        sorted(of_run, key=lambda measured: measured.seconds)[rounds // 2]
        for of_run in zip(*results, strict=True)
    ]


def verdict(met: object) -> str:
    """A cell for `results_table`."""
    return _MET if met else _MISSED


def results_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Without the columns of verdicts. The misses are printed, for the manual's list of them."""
    lines = [list(map(str, row)) for row in (header, *rows)]
    for line in lines:
        if _MISSED in line:
            print(
                "missed:", *(cell for cell in line if "\0" not in cell), sep=" | ", file=sys.stderr
            )
    kept = [column for column in zip(*lines, strict=True) if {_MET, _MISSED}.isdisjoint(column)]
    first, *rest = zip(*kept, strict=True)
    return markdown_table(first, rest)
