"""Check where the results will go before the work, and send them there after it."""

import os
import shlex
import sys
from typing import TYPE_CHECKING, Any

from ..errors import RedtopkError, UsageError
from ..report import fields, format_of
from .streams import emit, tell

if TYPE_CHECKING:
    from ..result import Selection


class Outputs:
    """Takes its own options out of `given`, and leaves the library's."""

    def __init__(self, given: dict[str, Any]) -> None:
        self._path = None if (path := given.pop("output", None)) == "-" else path
        self._format = given.pop("format", None)
        self._report = given.pop("report", None)
        self._tids = given.pop("tids", False)
        self._explain = given.get("explain", False)
        if self._tids and given.get("spark"):
            raise UsageError("--tids does not work with --spark: the transactions stay on the cluster")
        if self._report is not None:
            from ..report.page import check_installed

            check_installed()
            given["explain"] = True
        self._check_paths([given[name] for name in ("patterns", "transactions", "validate") if name in given])

    def _check_paths(self, inputs: list[str]) -> None:
        paths = {flag: path for flag, path in (("-o", self._path), ("--report", self._report)) if path is not None}
        if self._report == "-" or len({os.path.realpath(path) for path in paths.values()}) < len(paths):
            raise UsageError("--report needs a file of its own")
        for flag, path in paths.items():
            if any(_overwrites(path, given) for given in inputs):
                raise UsageError(f"{flag} {path} is also an input, and would overwrite it")
            if os.path.isdir(path or "."):
                raise RedtopkError(f"cannot write {path or repr(path)}: it is a folder")
            if not os.path.isdir(os.path.dirname(path) or "."):
                raise RedtopkError(f"cannot write {path}: there is no folder {os.path.dirname(path)}")

    def write(self, selection: "Selection", arguments: list[str]) -> None:
        for note in selection.notes:
            tell(f"note: {note}")
        if self._report is not None:
            selection.save_report(self._report, shlex.join(["redtopk", *arguments]))
        on_terminal = self._path is None and sys.stdout is not None and sys.stdout.isatty()
        format = self._format or ("table" if on_terminal else format_of(self._path or ""))
        if self._explain and format == "csv":
            tell(fields.comparison_sentence(selection))  # it has no place among the rows
        if self._path is None:
            width = (os.get_terminal_size(sys.stdout.fileno()).columns or 80) if on_terminal else 80
            emit(selection.render(format, tids=self._tids, explain=self._explain, width=width))
        else:
            selection.save(self._path, format, tids=self._tids, explain=self._explain)


def _overwrites(output: str, given: str) -> bool:
    if not os.path.isfile(output):
        return False
    if os.path.isdir(given):
        return os.path.realpath(output).startswith(os.path.join(os.path.realpath(given), ""))
    try:
        return os.path.samestat(os.stat(output), os.stat(0 if given == "-" else given))
    except OSError:
        return False
