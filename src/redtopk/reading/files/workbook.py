"""A sheet of a workbook, as a table of text. It may hold titles, or baskets with no header."""

import io
import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from itertools import chain, islice
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile, is_zipfile

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, CellError, MergedCellsNotSupported, SheetVisibleEnum

from ...data.errors import EmptyInputError, Origin
from ...data.monitor import Monitor
from ...data.wording import option, quote, quote_all, suggest
from ..columns.cells import MISSING
from ..columns.sample import Sample, rows_to_sample
from ..columns.table import Batch, Table, from_texts, to_list
from ..parameters import Name
from .source import Source
from .workbook_limits import check_unpacked, check_xls, check_xlsx


class Sheet(NamedTuple):
    origin: Origin
    head: list[tuple[int, list[str]]]  # the first filled rows, each with its number
    rows: list[list[Any]]
    top: int  # empty rows above those

    def table(self, sample: Sample) -> Table:
        """The rows below the sample's header."""

        def batches(columns: Sequence[int]) -> Iterator[Batch]:
            rows, start = self.rows, max(sample.skip - self.top, 0)
            pasted_header = rows[start - 1] if start and not sample.ends_in_options else None
            kept = [i for i in range(start, len(rows)) if rows[i] != pasted_header]
            yield np.array(kept, int) + self.top + 1, [_array([rows[i][column] for i in kept]) for column in columns]

        return Table("workbook", sample, batches)


def open_sheet(path: str, wanted: Name | None, notes: list[str]) -> Sheet:
    origin = Origin(path, "row")
    try:
        sheet = _sheet(origin, wanted, notes)
    except (CalamineError, BadZipFile, ParseError, LookupError, struct.error, zlib.error) as error:
        raise origin.error(None, f"cannot read it as a workbook ({error})") from None
    (top, left), rows = sheet.start or (0, 0), sheet.to_python(preserve_errors=True)
    with suppress(MergedCellsNotSupported):
        for (first, column), (last, _) in sheet.merged_cell_ranges:
            if first >= top and 0 <= column - left < sheet.width:
                for row in rows[first - top : last - top + 1]:
                    row[column - left] = rows[first - top][column - left]
    if CellError in map(type, chain.from_iterable(rows)):
        line, cell = next((n, cell) for n, row in enumerate(rows, top + 1) for cell in row if type(cell) is CellError)
        notes.append(f"took Excel's errors for empty cells, such as {cell.value} in row {line}")
    texts = ((line, [_text(cell).strip() for cell in row]) for line, row in enumerate(rows, top + 1))
    head = list(islice((row for row in texts if any(row[1])), rows_to_sample(sheet.width)))
    if not head:
        raise EmptyInputError(f"{path}: the sheet is empty")
    return Sheet(origin, head, rows, top)


def as_lines(table: Table) -> Source:
    """A sheet as text, for the readers of baskets and events. Each row is on the line of its number."""
    [(numbers, columns)] = table.batches(range(len(table.sample.names)))
    lines = [""] * numbers.max(initial=0)
    for number, *cells in zip(numbers.tolist(), *map(to_list, columns), strict=True):
        lines[number - 1] = ",".join('"' + str(cell).replace('"', '""') + '"' if cell else "" for cell in cells)
    origin = Origin(table.sample.origin.name, "row")
    return Source([io.StringIO("\n".join(lines))], origin, "utf-8", Monitor(), "encoding")


def _array(cells: list[Any]) -> pa.Array:
    """A column's cells as text, unless they are durations, which keep their unit."""
    others = (_text(cell).strip().lower() for cell in cells if type(cell) is not timedelta)
    if all(text in MISSING for text in others) and timedelta in map(type, cells):
        return pa.array([cell if type(cell) is timedelta else None for cell in cells])
    return from_texts(map(_text, cells))


def _text(cell: Any) -> str:
    kind = type(cell)
    if kind is timedelta:
        return _text(cell.total_seconds())
    if kind is float:  # Excel shows 15 digits, but an id needs them all
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    if kind is date:  # like the other times in its column
        return f"{cell} 00:00:00"
    return "" if kind is CellError else str(cell).lower() if kind is bool else str(cell)


def _checked_archive(file: IO[bytes], origin: Origin) -> ZipFile | None:
    """The workbook's zip archive, or None for an `.xls`, whose sheets are all loaded as soon as it is opened."""
    if file.read(2) != b"PK":
        check_xls(file, origin)
        return None
    if not is_zipfile(file):
        raise origin.error(None, "this zip archive or workbook is cut short or damaged; copy or download it again")
    archive = ZipFile(file)
    if "mimetype" in archive.namelist():
        raise origin.error(None, "OpenDocument files are not read; save it as .xlsx or CSV")
    check_unpacked(archive, origin)
    return archive


def _sheet(origin: Origin, wanted: Name | None, notes: list[str]) -> Any:
    """The sheet of this name, or number from 1; by default the first visible one with anything in it."""
    with open(origin.name, "rb") as file:
        archive = _checked_archive(file, origin)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)  # so that the name's ending does not matter
        names = book.sheet_names
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        chosen = (numbered | {name.casefold(): name for name in names}).get(str(wanted).casefold())
        if wanted is not None and chosen is None:
            raise origin.error(None, f"there is no sheet {quote(wanted)}. {suggest(str(wanted), names, 'sheets')}")
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        for name in [chosen] if chosen else visible or [names[0]]:
            if archive and "xl/workbook.xml" in archive.namelist():
                check_xlsx(archive, names.index(name), origin)
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
            if sheet.height:
                break
    if wanted is None and len(names) > 1:
        notes.append(f"read the sheet {quote(name)} of {quote_all(names)}; {option('sheet')} chooses another")
    return sheet
