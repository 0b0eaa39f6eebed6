"""Turn findings into text, tables, files and pages."""

import os
import re
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from ..data.errors import UsageError
from ..data.wording import option, quote, setting

if TYPE_CHECKING:
    from ..results.result import Result

# Each is a module with a function `render(result, style)`.
FORMATS = {"text": "text", "table": "terminal", "csv": "csv", "json": "json", "xlsx": "xlsx", "html": "page"}
FORMATS |= {"sql": "sql"}
_BY_EXTENSION = {"csv": "csv", "json": "json", "xlsx": "xlsx", "html": "html", "htm": "html", "sql": "sql"}
_NOT_WRITTEN = r"xls[mb]?|ods|parquet|feather|arrow|jsonl|xml|yaml|pdf|docx?|pptx|png|jpg|svg|zip"


class Style(NamedTuple):
    tids: bool = False
    explain: bool = True
    width: int = 80
    title: str | None = None
    command: str | None = None
    folds: bool = False  # whether the picks with a p_chance of 1 share one line
    with_flags: bool = False  # whether options are spelled as the command's
    dialect: str | None = None  # of SQL


def render(result: "Result", format: str, style: Style) -> Any:
    """Text, or the bytes of a workbook."""
    if format not in FORMATS:
        raise UsageError(f"{option('format')} must be one of {', '.join(FORMATS)}, not {quote(format)}")
    check_dialect(format, style)
    style = style._replace(explain=style.explain and result.comparison is not None)
    return import_module(f".{FORMATS[format]}", __name__).render(result, style)


def check_dialect(format: str, style: Style) -> None:
    if style.dialect is not None and format != "sql":
        raise UsageError(f"{option('dialect')} is for SQL: write to a .sql file, or give {setting(format='sql')}")


def format_of(path: str | os.PathLike[str], given: str | None) -> str:
    """A file's name must not promise another format than the file has."""
    match = re.search(r"\.(\w+?)(\.(gz|bz2|xz|zst))?$", os.fspath(path).lower())
    extension = match[1] if match else ""
    if re.fullmatch(_NOT_WRITTEN, extension):
        raise UsageError(
            f"cannot write {os.fspath(path)}: redtopk writes .csv, .json, .xlsx, .html, .sql and text, not .{extension}"
        )
    if given and _BY_EXTENSION.get(extension, given) != given:
        raise UsageError(f"{os.fspath(path)} is named as .{extension}, but would hold {setting(format=given)}")
    return given or _BY_EXTENSION.get(extension, "text")
