"""An Excel workbook. Text is written as text, so that no name is taken for a formula."""

import io
import math
from collections.abc import Collection
from typing import Any

import xlsxwriter

from ..data.errors import RedtopkError
from ..data.wording import printable
from ..results.digits import SHARES
from ..results.result import Result
from . import Style, fields, sentences

_MAX_ROWS, _MAX_TEXT = 1_048_576, 32_767  # Excel's


def render(result: Result, style: Style) -> bytes:
    rows = [
        row | {"finding": pick.sentence(result)}
        for row, pick in zip(fields.flat(result, style.explain), result.findings, strict=True)
    ]
    summary = [result.summary.headline, *result.summary.closing] if result.summary else []
    summary += fields.opening(result, with_flags=True)
    about = [style.title, *summary, fields.tally(result), sentences.source(result), *result.notes, style.command]
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        are_shares = all(pick.figures().get("is_share", True) for pick in result.findings)
        _add_sheet(book, "picks", rows, [name for name in SHARES if are_shares or "rate" not in name])
        if style.tids:
            tids = [
                {"rank": pick.rank, "id": fields.spell_id(tid)}
                for pick in result.findings
                for tid in result.transaction_ids(pick)
            ]
            _add_sheet(book, "tids", tids)
        _add_sheet(book, "about", [{"about": getattr(line, "with_flags", line)} for line in about if line])
        if result.schema:
            _add_sheet(book, "columns", [column._asdict() for column in result.schema])
    return content.getvalue()


def _add_sheet(book: Any, name: str, rows: list[dict[str, Any]], shares: Collection[str] = ()) -> None:
    if len(rows) >= _MAX_ROWS or any(len(printable(str(cell))) > _MAX_TEXT for row in rows for cell in row.values()):
        raise RedtopkError(
            f"the {name} pass Excel's limits of {_MAX_ROWS:,} rows and {_MAX_TEXT:,} characters a cell; write CSV"
        )
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True, "bottom": 1})
    for column, heading in enumerate(fields.headings(rows)):
        cells = [row[heading] for row in rows]
        texts = [cell for cell in cells if isinstance(cell, str)]
        sheet.set_column(column, column, min(max(len(heading) + 4, 10, *(len(text) + 2 for text in texts)), 100))
        sheet.write_string(0, column, heading, bold)
        format = book.add_format({"num_format": _number_format(heading.removeprefix("validation_"), cells, shares)})
        for row, cell in enumerate(cells, 1):
            if isinstance(cell, bool):
                sheet.write_boolean(row, column, cell)
            elif isinstance(cell, str) or cell in (math.inf, -math.inf):
                sheet.write_string(row, column, printable(str(cell)))
            elif cell is not None and not math.isnan(cell):
                sheet.write_number(row, column, cell, format)
    sheet.freeze_panes(1, 0)


def _number_format(name: str, cells: list[Any], shares: Collection[str]) -> str:
    if name in shares:
        return "0.00%"
    if name.startswith("p_"):
        return "0.0E+00"
    largest = max((abs(cell) for cell in cells if isinstance(cell, float) and math.isfinite(cell)), default=None)
    return "#,##0" if largest is None else "#,##0.00" if largest >= 1 else "0.0000" if largest >= 0.01 else "0.00E+00"
