"""Rows below a header that still describe the columns: a survey's questions, codes or options, or Orange's types."""

from bisect import bisect
from collections.abc import Iterable
from itertools import groupby, takewhile

from ...data.errors import Origin
from ..columns.cells import FEW_VALUES, MISSING, as_number, is_date
from ..columns.profile import Profile, shape
from ..columns.sample import Sample
from ..files.source import Source

_MOST = 2  # such rows
_ENOUGH = 3  # evidence, of which a cell gives 2 at most: one odd cell is a typing error


def subheaders(origin: Origin, header: list[str], below: list[list[str]]) -> list[list[str]]:
    """The first rows, as long as they have no cell like those of its column."""
    rows = list(takewhile(lambda row: len(row) == len(header), below[:_MOST]))
    if not rows or len(below) <= _MOST or sum(map(bool, header)) < 2:
        return []
    columns, found = Sample(origin, header, below[_MOST:]).columns, list[list[str]]()
    for row in rows:
        if any(map(_fits, row, columns)) or _is_ticked(row, columns):
            break
        oddness = sum(_oddness(cell, column, row) for cell, column in zip(row, columns, strict=True))
        if found:
            describes = (oddness > 0 or not all(row)) and not any(map(_is_data, row))  # Orange flags only some columns
        else:
            describes = oddness >= _ENOUGH if all(header[1:]) else _has_options(header, row, columns, oddness)
        if not describes:
            break
        found.append(row)
        if are_options(row, columns):  # the next row has them too, as answers
            break
    return found


def refuse_stacked_tables(source: Source, rows: Iterable[tuple[int, list[str]]]) -> None:
    """Refuse different headers between comments, each above numbers. Joined files have the same header."""
    comments = sorted({*source.start.numbers.tolist()} - {*source.start.without_comments().numbers.tolist()})
    headers = set()
    for _, section in groupby(rows, lambda row: bisect(comments, row[0])):
        (line, header), *below = section
        are_names = len(header) > 1 and not any(_is_data(name) or name.lower() in MISSING for name in header)
        if are_names and below and all(len(row) == len(header) and _is_data(row[-1]) for _, row in below):
            headers.add(tuple(header))
        if len(headers) > 1:
            raise source.origin.error(line, "a second table starts here, below a line of '#'; keep one table a file")


def are_options(row: list[str], columns: list[Profile]) -> bool:
    """Whether each cell comes back in its column, as an option does where it was chosen."""
    return all(cell in column.texts for cell, column in zip(row, columns, strict=False) if cell)


def with_options(header: list[str], options: list[str]) -> list[str]:
    """A question that spans several columns names each of them, together with its option."""
    questions: list[str] = []
    for name in header:
        questions.append(name or "".join(questions[-1:]))
    spans = [not name or not following for name, following in zip(header, [*header[1:], "end"], strict=True)]
    return [
        f"{question}: {option}" if question and option and is_spanned else name
        for name, question, option, is_spanned in zip(header, questions, options, spans, strict=True)
    ]


def _is_data(cell: str) -> bool:
    return as_number(cell) is not None or is_date(cell)


def _fits(cell: str, column: Profile) -> bool:
    """An option does come back in its column, but as the only value there, among empty cells."""
    is_option = len(column.texts) == 1 and len(column.filled) < len(column.all)
    is_alike = shape(cell) in column.shapes or (_is_data(cell) and any(map(_is_data, column.texts)))
    return is_alike and not is_option


def _is_ticked(row: list[str], columns: list[Profile]) -> bool:
    """Whether the row has one mark throughout, which comes back below. Options would differ from each other."""
    marks = set(filter(None, row))
    return len(marks) == 1 and any(marks.intersection(column.texts) for column in columns)


def _oddness(cell: str, column: Profile, row: list[str]) -> int:
    """2 for a word above numbers or dates, or a longer one above a few labels. 1 for any other above a few labels."""
    if cell.lower() in MISSING or not column.texts:
        return 0
    if _is_data(cell):  # it may be an option, but not if it is a tick like others in its row
        return int(column.texts == {cell} and row.count(cell) == 1)
    if all(map(_is_data, column.texts)):
        return 2
    if len(column.texts) > min(FEW_VALUES, len(column.filled) / 2):
        return 0
    return 2 if len(cell) > 2 * max(map(len, column.texts)) else 1


def _has_options(header: list[str], row: list[str], columns: list[Profile], oddness: int) -> bool:
    """Whether the row fills the header's gaps: with options, or beside an empty cell that every other row fills."""
    gaps = [col for col, name in enumerate(header) if col and not name]
    named = (column for name, cell, column in zip(header, row, columns, strict=True) if name and not cell)
    if not gaps or not all(row[gap] for gap in gaps):
        return False
    come_back = any(columns[gap].texts == {row[gap]} for gap in gaps)  # the names below a title do not
    return (come_back and oddness >= _ENOUGH) or any(len(c.filled) == len(c.all) for c in named)
