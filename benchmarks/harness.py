"""Time whole processes, and print Markdown tables."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from statistics import median
from typing import NamedTuple


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.megabytes:,.0f} MB"


def run_once(command: Sequence[object]) -> Run:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise SystemExit(f"{command} failed:\n{errors.read()[-2000:]}")
        return Run(seconds, usage.ru_maxrss * 1024 / 1e6, output.read())


def race(repeat: int, *commands: Sequence[object]) -> list[Run]:
    """The median time and the peak memory of each. They take turns, so that a busy moment hits them alike."""
    rounds = [[run_once(command) for command in commands] for _ in range(repeat)]
    return [
        Run(median(run.seconds for run in runs), max(run.megabytes for run in runs), runs[0].output)
        for runs in zip(*rounds, strict=True)
    ]


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("| " + " | ".join(header) + " |\n|" + " --- |" * len(header), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
