"""CSV. Every cell with users' text in it starts with `{` or `<`, so no spreadsheet takes it for a formula."""

import csv
import io
from typing import TYPE_CHECKING

from ..vocabulary import printable
from . import Style, fields

if TYPE_CHECKING:
    from ..result import Selection


def render(selection: "Selection", style: Style) -> str:
    rows = [fields.flat(selection, pick, style.explain) for pick in selection]
    if style.tids:
        rows = [row | {"tids": fields.tid_set(selection, pick)} for row, pick in zip(rows, selection, strict=True)]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(rows[0])
    writer.writerows(map(_cell, row.values()) for row in rows)
    return text.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if value != value else repr(value).removesuffix(".0")
    return printable(str(value))
