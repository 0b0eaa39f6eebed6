"""Time whole processes, and print Markdown tables."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

HERE = Path(__file__).parent
REDTOPK = Path(sys.executable).with_name("redtopk")
RIVAL = [sys.executable, HERE / "rivals.py"]
PATIENCE = 120  # seconds, after which a program is stopped


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"over {PATIENCE} s" if self.seconds >= PATIENCE else f"{self.seconds:.3g} s, {self.megabytes:,.0f} MB"

    def against(self, other: "Run") -> str:
        return f"{self} ({self.seconds / other.seconds:.1f}x)"

    @property
    def printed(self) -> "Run":
        """For a program that times one part of its work, and prints that last."""
        return self._replace(seconds=float(self.output.split()[-1]))


def run_once(command: Sequence[object]) -> Run:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors)
        (watchdog := threading.Timer(PATIENCE, process.kill)).start()
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        watchdog.cancel()
        output.seek(0)
        errors.seek(0)
        if process.returncode and seconds < PATIENCE:
            raise SystemExit(f"{command} failed:\n{errors.read()[-2000:]}")
        return Run(seconds, usage.ru_maxrss * 1024 / 1e6, output.read())


def race(repeat: int, *commands: Sequence[object], printed: bool = False) -> list[Run]:
    """The median time and the peak memory of each. They take turns, so that a busy moment hits them alike.

    A program that takes over 20 s runs once.
    """
    results: list[list[Run]] = [[] for _ in commands]
    for _ in range(repeat):
        for command, runs in zip(commands, results, strict=True):
            if not runs or runs[0].seconds <= 20:
                runs.append(run_once(command).printed if printed else run_once(command))
    return [Run(median(r.seconds for r in runs), max(r.megabytes for r in runs), runs[0].output) for runs in results]


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("| " + " | ".join(header) + " |\n|" + " --- |" * len(header), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
