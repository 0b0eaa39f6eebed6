"""A sheet of a workbook, as a table of text. It may hold titles, or baskets with no header."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from ..data.errors import EmptyInputError, InputError, Origin
from ..data.wording import option, quote, quote_all, suggest
from .headers import sample_rows
from .parameters import Name
from .sample import Sample, rows_to_sample
from .table import Batch, Table

FindHeader = Callable[[Origin, list[tuple[int, list[str]]]], Sample]


def sheet_table(path: str, wanted: Name | None, find_header: FindHeader | None, notes: list[str]) -> Table:
    origin, rows = Origin(path, "row"), _rows(path, wanted, notes)
    texts = ((number, [_text(cell).strip() for cell in row]) for number, row in enumerate(rows, 1))
    head = list(islice((row for row in texts if any(row[1])), rows_to_sample(len(rows[0]) if rows else 0)))
    if not head:
        raise EmptyInputError(f"{path}: the sheet is empty")
    sample = (find_header or _first_wide_row)(origin, head)

    def batches(columns: Sequence[int]) -> Iterator[Batch]:
        body = rows[sample.skip :]
        arrays = [pa.array([_text(row[column]) for row in body], pa.string()) for column in columns]
        yield np.arange(sample.skip, len(rows)) + 1, arrays

    return Table("workbook", sample, batches)


def _first_wide_row(origin: Origin, rows: list[tuple[int, list[str]]]) -> Sample:
    widest = max(sum(map(bool, row)) for _, row in rows)
    return sample_rows(origin, rows, lambda sample: 2 * sum(map(bool, sample.names)) > widest, wants=True)


def _text(cell: Any) -> str:
    """Excel shows 15 digits of a number."""
    return f"{cell:.15g}" if type(cell) is float else str(cell).lower() if type(cell) is bool else str(cell)


def _rows(path: str, wanted: Name | None, notes: list[str]) -> list[list[Any]]:
    """Of the sheet with this name, or number from 1; by default the first visible one with anything in it."""
    try:
        with open(path, "rb") as file:
            book = CalamineWorkbook.from_filelike(file)  # so that the name's ending does not matter
        names = book.sheet_names
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        chosen = (numbered | {name.casefold(): name for name in names}).get(str(wanted).casefold())
        if wanted is not None and chosen is None:
            raise InputError(f"{path}: there is no sheet {quote(wanted)}. {suggest(str(wanted), names, 'sheets')}")
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        for name in [chosen] if chosen else visible or names:
            if (sheet := book.get_sheet_by_name(name, load_merged_cells=False)).height:
                break
    except CalamineError as error:
        raise InputError(f"{path}: cannot read it as a workbook ({error})") from None
    if wanted is None and len(names) > 1:
        notes.append(f"read the sheet {quote(name)} of {quote_all(names)}; {option('sheet')} chooses another")
    return sheet.to_python(skip_empty_area=False)
