"""Turn a `Selection` into text, tables, files and pages."""

import os
import re
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from ..errors import UsageError, quote

if TYPE_CHECKING:
    from ..result import Selection

# Each is a module with a function `render(selection, style)`.
FORMATS = {"text": "text", "table": "table", "csv": "spreadsheet", "json": "document"}


class Style(NamedTuple):
    tids: bool
    explain: bool
    width: int


def render(selection: "Selection", format: str, *, tids: bool, explain: bool, width: int = 80) -> str:
    if format not in FORMATS:
        raise UsageError(f"--format must be one of {', '.join(FORMATS)}, not {quote(format)}")
    style = Style(tids, explain and selection.comparison is not None, width)
    return import_module(f".{FORMATS[format]}", __name__).render(selection, style)


def format_of(path: str | os.PathLike[str]) -> str:
    extension = re.search(r"\.(csv|json)(\.(gz|bz2|xz|zst))?$", os.fspath(path).lower())
    return extension[1] if extension else "text"


def save(
    selection: "Selection", path: str | os.PathLike[str], format: str | None, *, tids: bool, explain: bool
) -> None:
    from .files import write_file

    format = format or format_of(path)
    text = render(selection, format, tids=tids, explain=explain)
    # Without a byte-order mark, Excel reads any name beyond ASCII in the wrong encoding.
    write_file(
        path, text.encode("utf-8-sig" if format == "csv" and not text.isascii() else "utf-8", "backslashreplace")
    )
