"""What the user sees while a run lasts."""

import sys
import threading
from collections.abc import Callable
from typing import Any, Self

from ..data.monitor import Monitor
from ..data.transactions import Provenance
from .streams import tell

_PATIENCE = 1.0  # seconds before progress shows


class TerminalMonitor(Monitor):
    """Shows progress on a terminal, once the run has proved to be a long one. Only then is rich imported."""

    def __init__(self, verbose: bool, check: Callable[[Provenance], None] | None = None) -> None:
        self._verbose, self._check = verbose, check
        self._state: tuple[str, int, int | None] = ("Reading", 0, None)
        self._finished = threading.Event()
        self._thread = threading.Thread(target=self._show, daemon=True)

    def __enter__(self) -> Self:
        if sys.stderr is not None and sys.stderr.isatty():
            self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        if self._thread.is_alive():
            self._thread.join()

    def read(self, summary: str) -> None:
        self._state = ("Counting", 0, None)
        if self._verbose:
            tell(summary)

    def loaded(self, provenance: Provenance) -> None:
        if self._check:
            self._check(provenance)

    def progress(self, stage: str, done: int, total: int | None = None) -> None:
        self._state = (stage, done, total)

    def _show(self) -> None:
        if self._finished.wait(_PATIENCE):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

        from ..data.wording import printable

        columns: list[Any] = [TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()]
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as display:
            shown, task = None, None
            while not self._finished.is_set():
                stage, done, total = self._state
                if task is None or shown != (stage, total):
                    if task is not None:
                        display.remove_task(task)
                    shown, task = (stage, total), display.add_task("", total=total)
                amount = f" {done:,}" if done else ""
                if total:
                    amount = f" {done:,} of {total:,}"
                display.update(task, completed=done, description=printable(stage) + amount)
                self._finished.wait(0.1)
