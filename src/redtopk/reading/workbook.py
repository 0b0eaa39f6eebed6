"""A sheet of a workbook, as a table of text. It may hold titles, or baskets with no header."""

import io
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import chain, islice
from typing import Any
from xml.etree.ElementTree import ParseError, fromstring
from zipfile import BadZipFile, ZipFile, is_zipfile

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, CellError, MergedCellsNotSupported, SheetVisibleEnum

from ..data.errors import EmptyInputError, Origin
from ..data.monitor import Monitor
from ..data.wording import option, quote, quote_all, suggest
from .delimited import from_texts
from .headers import HeaderSearch, NumberedRows, sample_rows
from .parameters import Name
from .sample import rows_to_sample
from .source import Source
from .table import Batch, Table, to_list

MAX_UNPACKED = 10**9  # bytes
MAX_SPAN = 5_000_000  # cells up to the last row and column, and 50 more for each filled one
MAX_TEXT = 10**8  # bytes of text in a sheet, beyond its own size


def sheet_table(path: str, wanted: Name | None, search: HeaderSearch | None, notes: list[str]) -> Table:
    origin = Origin(path, "row")
    try:
        sheet = _sheet(origin, wanted, notes)
    except (CalamineError, BadZipFile, ParseError, LookupError, zlib.error) as error:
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
    sample = sample_rows(origin, head, search or _first_wide_row(head))

    def batches(columns: Sequence[int]) -> Iterator[Batch]:
        start = max(sample.skip - top, 0)
        kept = [i for i in range(start, len(rows)) if not start or rows[i] != rows[start - 1]]  # pasted headers
        arrays = [from_texts(_text(rows[i][column]) for i in kept) for column in columns]
        yield np.array(kept, int) + top + 1, arrays

    return Table("workbook", sample, batches)


def as_lines(table: Table) -> Source:
    """A sheet as text, for the readers of baskets and events. Each row is on the line of its number."""
    [(numbers, columns)] = table.batches(range(len(table.sample.names)))
    lines = [""] * numbers.max(initial=0)
    for number, *cells in zip(numbers.tolist(), *map(to_list, columns), strict=True):
        lines[number - 1] = ",".join('"' + cell.replace('"', '""') + '"' if cell else "" for cell in cells)
    origin = Origin(table.sample.origin.name, "row")
    return Source([io.StringIO("\n".join(lines))], origin, "utf-8", Monitor(), "encoding")


def _first_wide_row(rows: NumberedRows) -> HeaderSearch:
    widest = max(sum(map(bool, row)) for _, row in rows)
    return HeaderSearch(lambda sample: sum(map(bool, sample.names)) > widest / 2, is_needed=True)


def _text(cell: Any) -> str:
    kind = type(cell)
    if kind is float:  # Excel shows 15 digits, but an id needs them all
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    if kind is date:  # like the other times in its column
        return f"{cell} 00:00:00"
    return "" if kind is CellError else str(cell).lower() if kind is bool else str(cell)


def _sheet(origin: Origin, wanted: Name | None, notes: list[str]) -> Any:
    """The sheet of this name, or number from 1; by default the first visible one with anything in it."""
    with open(origin.name, "rb") as file:
        archive = ZipFile(file) if is_zipfile(file) else None
        if archive and sum(member.file_size for member in archive.filelist) > MAX_UNPACKED:
            raise origin.error(None, f"it unpacks to more than the limit of {MAX_UNPACKED:,} bytes; save it as CSV")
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
                _check_size(archive, names.index(name), origin)
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
            if sheet.height:
                break
    if wanted is None and len(names) > 1:
        notes.append(f"read the sheet {quote(name)} of {quote_all(names)}; {option('sheet')} chooses another")
    return sheet


def _check_size(archive: ZipFile, place: int, origin: Origin) -> None:
    """Calamine holds a full rectangle, with a copy of a shared text in each cell, so a small file can fill memory."""
    members = {name.lower(): name for name in archive.namelist()}
    sheet = fromstring(archive.read("xl/workbook.xml")).findall("{*}sheets/{*}sheet")[place]
    link = next(value for name, value in sheet.items() if name.endswith("}id"))
    target = {r.get("Id"): r.attrib["Target"] for r in fromstring(archive.read("xl/_rels/workbook.xml.rels"))}[link]
    xml = archive.read(members["xl/" + target.lower().lstrip("/").removeprefix("xl/")])
    if columns := re.findall(rb' r="([A-Z]{1,3})\d+"[^>/]*>', xml):
        right = max(set(columns), key=lambda letters: (len(letters), letters))
        width = sum((letter - 64) * 26**power for power, letter in enumerate(right[::-1]))
        height = int(re.findall(rb'(?s)\A.* r="[A-Z]{1,3}(\d+)"[^>/]*>', xml)[0])
        limit = MAX_SPAN + 50 * len(columns)
        if width * height > limit:
            cause = f"the sheet reaches column {right.decode()} and row {height}, past the limit of {limit:,} cells"
            raise origin.error(None, f"{cause}; delete the stray cells there")
    if shared := members.get("xl/sharedstrings.xml"):
        sizes = np.array(list(map(len, re.split(rb"</(?:\w+:)?si>|<si/>", archive.read(shared)))))
        used = np.array(re.findall(rb't="s"[^>]*>\s*<[\w:]+>(\d{1,9})', xml), "S9").astype(int)
        limit = MAX_TEXT + len(xml)
        if sizes.take(used, mode="clip").sum() > limit:
            raise origin.error(None, f"the sheet's text is past the limit of {limit:,} bytes; delete its long texts")
