"""What `select` and `mine` return: findings that can show and save themselves."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, overload

from ..data.errors import UsageError
from ..results.pick import Pick
from ..results.result import Result
from . import Style, format_of, render

Path = str | os.PathLike[str]


@dataclass(kw_only=True, repr=False, eq=False)
class Selection(Result, Sequence[Pick]):
    frame_library: str | None
    picked_rows: Any  # of the user's data frame of patterns
    make_marker: Callable[[], Any]

    @cached_property
    def picks(self) -> tuple[Pick, ...]:
        return tuple(map(Pick, self.findings))

    def __getattr__(self, name: str) -> Any:
        """The further keys of a summary."""
        summary = vars(self).get("summary")
        if summary and name in summary.record:
            return summary.record[name]
        raise AttributeError(f"'Selection' object has no attribute {name!r}")

    def __len__(self) -> int:
        return len(self.findings)

    @overload
    def __getitem__(self, index: int) -> Pick: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Pick]: ...
    def __getitem__(self, index: int | slice) -> Pick | Sequence[Pick]:
        return self.picks[index]

    @cached_property
    def marker(self) -> Any:
        return self.make_marker()

    def transform(self, data: Any, predict: bool = False) -> Any:
        """A data frame with a row per transaction of `data`, and a True/False column per pick.

        A group marks all that meet its conditions, and a theme those with two or more of its items.
        With `predict`, groups also give each row's `predicted` rate or mean, and the `reason` that raises it most.
        """
        return self.marker(data, predict)

    def render(
        self,
        format: str = "text",
        *,
        tids: bool = False,
        explain: bool = True,
        width: int = 80,
        dialect: str | None = None,
    ) -> str:
        """As "text", "table", "csv", "json", "html" or "sql". `explain=False` leaves out any explanation."""
        if format == "xlsx":
            raise UsageError("a workbook is no text; save it to a file")
        return render(self, format, Style(tids, explain, width, dialect=dialect))

    def save(
        self,
        path: Path,
        format: str | None = None,
        *,
        tids: bool = False,
        explain: bool = True,
        dialect: str | None = None,
    ) -> None:
        """Write the file atomically. Unless `format` is given, its extension decides."""
        self.write(path, format, Style(tids, explain, dialect=dialect))

    def save_report(self, path: Path, command: str | None = None, title: str | None = None) -> None:
        """Write one self-contained HTML page. It says more if the selection was made with `explain=True`."""
        self.write(path, "html", Style(title=title, command=command))

    def write(self, path: Path, format: str | None, style: Style) -> None:
        from .files import write_file, write_for_excel

        format = format_of(path, format)
        content = render(self, format, style)
        data = content if isinstance(content, bytes) else content.encode("utf-8", "backslashreplace")
        if format == "csv":
            write_for_excel(path, [data])
        else:
            write_file(path, data)

    def to_frame(self, library: str | None = None) -> Any:
        """A "pandas" or "polars" data frame. Patterns from a frame keep their own columns and index."""
        from .frame import to_frame

        return to_frame(self, library, self.frame_library, self.picked_rows)

    def __repr__(self) -> str:
        return (self.render("table") + "".join(f"Note: {note}\n" for note in self.notes)).rstrip("\n")

    def _repr_html_(self) -> str:
        from .notebook import to_html

        return to_html(self)
