"""Check where the results will go before the work, and send them there after it."""

import os
import sys
from typing import Any

from ..data.errors import UsageError
from ..data.transactions import Provenance
from ..data.wording import Message, printable
from ..output import Style, check_dialect, fields, format_of, render
from ..output.files import check_writable
from ..output.selection import Selection
from ..reading.files.source import each_given
from ..results.notes import brief_notes
from .streams import emit, tell


class Outputs:
    """Where a run's results go, and in which format. It takes those options out of `given`, leaving the library's."""

    def __init__(self, given: dict[str, Any]) -> None:
        path = given.pop("output", None)
        self._path = None if path == "-" else path
        self._report = given.pop("report", None)
        self._on_terminal = self._path is None and sys.stdout is not None and sys.stdout.isatty()
        default_format = "table" if self._on_terminal else None
        self._format = format_of(self._path or "", given.pop("format", None) or default_format)
        self._style = Style(given.pop("tids", False), given.get("explain", False), title=given.pop("title", None))
        self._folds = not {"k", "include", "lhs", "per_item"} & given.keys()  # or those picks were asked for
        self._is_verbose = given.get("verbose", False)
        self._style = self._style._replace(dialect=given.pop("dialect", None))
        check_dialect(self._format, self._style)
        if self._style.tids and given.get("spark"):
            raise UsageError("--tids does not work with --spark: the transactions stay on the cluster")
        if self._style.tids and self._format == "sql":
            raise UsageError("--tids does not work with SQL: the query itself finds the transactions")
        if self._format == "xlsx" and self._path is None:
            raise UsageError("a workbook needs a file: give -o picks.xlsx")
        if self._report is not None or self._format == "html":
            format_of(self._report or "", "html")
            given["explain"] = True
        elif self._style.title is not None and self._format != "xlsx":
            raise UsageError("--title is for a page or a workbook: give -o picks.html, -o picks.xlsx or --report")
        inputs = [given[name] for name in ("patterns", "transactions", "validate", "catalog") if name in given]
        self._check_paths(list(map(os.fspath, each_given(inputs))))

    def _check_paths(self, inputs: list[str]) -> None:
        paths = {flag: path for flag, path in (("-o", self._path), ("--report", self._report)) if path is not None}
        if self._report == "-" or len({os.path.realpath(path) for path in paths.values()}) < len(paths):
            raise UsageError("--report needs a file of its own")
        for flag, path in paths.items():
            check_output(flag, path, inputs)

    def check(self, provenance: Provenance) -> None:
        """Refuse a format that cannot hold the picks of such transactions."""
        if self._format == "sql":
            from ..output.sql import refuse_inexpressible

            refuse_inexpressible(provenance)

    def write(self, selection: Selection, arguments: list[str]) -> None:
        for note in selection.notes if self._is_verbose else brief_notes(selection):
            tell(f"note: {note.with_flags if isinstance(note, Message) else note}")
        if self._path is not None or self._format not in ("table", "text"):  # those two show it themselves
            for rule in fields.set_aside(selection, with_flags=True):
                tell(f"note: {rule}")
        explain = self._style.explain or self._format == "html"
        style = self._style._replace(explain=explain, folds=self._folds, with_flags=True)
        if self._report is not None or self._format in ("html", "xlsx"):
            import shlex

            style = style._replace(command=shlex.join(["redtopk", *arguments]))
        if self._report is not None:
            selection.write(self._report, "html", style._replace(tids=False))
        if self._format in ("csv", "sql"):  # these have no place in them
            for line in [selection.summary.headline] if selection.summary else fields.waits(selection):
                tell(printable(line))
            if style.explain and selection.comparison:
                tell(fields.comparison_sentence(selection))
        if self._path is not None:
            selection.write(self._path, self._format, style)
            return
        width = (os.get_terminal_size(sys.stdout.fileno()).columns or 80) if self._on_terminal else 80
        emit(render(selection, self._format, style._replace(width=width)))
        if self._on_terminal and selection.is_repetitive:
            tell("these picks repeat the staples, the file's ranking, or each other; --measure surprise may say more")


def check_output(flag: str, path: str, inputs: list[str]) -> None:
    if any(_overwrites(path, given) for given in inputs):
        raise UsageError(f"{flag} {path} is also an input, and would overwrite it")
    check_writable(path)


def _overwrites(output: str, given: str) -> bool:
    if not os.path.isfile(output):
        return False
    if os.path.isdir(given):
        return os.path.realpath(output).startswith(os.path.join(os.path.realpath(given), ""))
    try:
        return os.path.samestat(os.stat(output), os.stat(0 if given == "-" else given))
    except OSError:
        return False
