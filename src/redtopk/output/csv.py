"""CSV. Every cell with users' text in it starts with `{` or `<`, so no spreadsheet takes it for a formula."""

import csv
import io

from ..data.wording import printable
from ..results.result import Result
from . import Style, fields


def render(result: Result, style: Style) -> str:
    rows = fields.flat(result, style.explain)
    if style.tids:
        rows = [row | {"tids": fields.tid_set(result, pick)} for row, pick in zip(rows, result.findings, strict=True)]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(fields.headings(rows))
    writer.writerows(map(_cell, row.values()) for row in rows)
    return text.getvalue()


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return "" if value != value else repr(value).removesuffix(".0")
    return printable(str(value))
