"""Decide, once and from its start, how a text file of transactions is laid out."""

import re
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from ...options import Options
from ..delimited import TextTable, describe, split_line
from ..source import TITLE_ROWS, Source
from .columns import ITEMS
from .layout import Layout, of_table, recognise
from .lookalikes import refuse_lookalikes
from .separator import BLANKS, find_separators


class _Head(NamedTuple):
    """The first rows that are not empty, with their line numbers."""

    source: Source
    separators: str
    numbers: tuple[int, ...]
    rows: tuple[list[str], ...]


def of_text(source: Source, options: Options) -> Layout:
    wanted, lines = options.transactions_format, [line for _, line in source.head]
    if wanted == "spmf" or (not wanted and _is_spmf(lines)):
        return Layout("spmf", "SPMF")

    separators = options.transactions_separator or find_separators(source)
    separators = BLANKS if separators == " " else separators
    skip = source.head[0][0] if re.match(r'"?sep=.', lines[0]) else 0  # Excel's hint
    split = ((number, split_line(line, separators)) for number, line in source.head if number > skip)
    numbers, rows = zip(*[(number, row) for number, row in split if any(row)] or [(skip, [""])], strict=True)
    head = _Head(source, separators, numbers, rows)

    if wanted == "cspade" or (not wanted and not options.weighted and _is_cspade(rows)):
        return Layout("cspade", "cSPADE events", separators, skip)
    if wanted != "baskets" and not options.weighted and (found := _with_header(head, options)):
        return found
    if _options_mean_a_table(rows, options):
        return of_table(_unfamiliar_table(head, options), options)
    if not wanted and options.id_column is None:
        refuse_lookalikes(source, separators, numbers, rows, options)
    label = None if options.id_column is None else int(options.id_column) - 1
    return Layout("baskets", f"one basket a line, {describe(separators)}", separators, skip, id_column=label)


def _options_mean_a_table(rows: tuple[list[str], ...], options: Options) -> bool:
    """They do, unless all they give is the number of a column that labels each line."""
    wanted, label = options.transactions_format, options.id_column
    if wanted in ("long", "onehot") or options.item_column is not None or options.time_column is not None:
        return True
    if label is None or not re.fullmatch(r"[1-9][0-9]*", str(label)):
        return label is not None
    return not wanted and len({tuple(row[int(label) - 1 : int(label)]) for row in rows}) < len(rows)


def _with_header(head: _Head, options: Options) -> Layout | None:
    """The layout of a table whose header is one of the first rows. The rows above it are titles."""
    source, separators, numbers, rows = head
    if all(cell.isdigit() for row in rows[:2] for cell in row) and not set(rows[min(1, len(rows) - 1)]) <= {"0", "1"}:
        return None
    for place, header in enumerate(rows[:TITLE_ROWS]):
        below = [row for row in rows[place + 1 :] if row != header]  # joined files repeat their header
        names = {cell for cell in header if cell and not cell.isdigit()}
        titles = {cell for row in rows[:place] for cell in row if cell and not cell.isdigit()}
        cells = set(chain.from_iterable(below))
        if 2 * len(names & cells) > len(names) or (not below and len(rows) > 1):
            continue
        table = TextTable(source, separators, numbers[place], header, below)
        # The words of a header or a title do not come back as items. Other columns may hold anything.
        recurring = (names | titles) & cells
        if recurring and options.item_column is None and table.find(ITEMS) is None:
            continue
        if not (found := recognise(table, _by_name(options), strict=False)):
            continue
        if recurring and (found.item_column is None or recurring & set(table.cells(found.item_column))):
            continue
        if found.format == "baskets":
            is_alone = rows.count(header) == 1 and (not place or (len(names) > 1 and titles))
            if is_alone and (names or _pads(header, below)):
                words = f"one basket a line below a header, {describe(separators)}"
                return Layout("baskets", words, separators, numbers[place], id_column=found.id_column)
        elif names or not place:
            width = len(table.header)
            fitting = sum(len(row) >= width and not any(row[width:]) for row in below)
            if len(header) > 1 and fitting >= (0.5 if names else 1) * len(below):
                return of_table(table, options)
    return None


def _by_name(options: Options) -> Options:
    """A column number fits any row, so it is no evidence of a header."""
    numbered = [name for name in ("id_column", "item_column", "time_column") if str(getattr(options, name)).isdigit()]
    unset: dict[str, Any] = dict.fromkeys(numbered)
    return replace(options, **unset) if unset else options


def _pads(header: list[str], below: list[list[str]]) -> bool:
    """Whether `0,1,2,3` is the header that pandas writes, and not a basket."""
    return (
        next(filter(None, header)) == "0"
        and all(len(row) == len(header) for row in below)
        and any(not cell.isdigit() for row in below for cell in row)
    )


def _unfamiliar_table(head: _Head, options: Options) -> TextTable:
    """A table that only the options identify. It starts at its first full row, which may be a header."""
    from statistics import mode

    source, separators, numbers, rows = head
    given = [str(c) for c in (options.id_column, options.item_column, options.time_column) if c is not None]
    named = options.transactions_format == "onehot" or not all(map(str.isdigit, given))
    width = mode(sum(map(bool, row)) for row in rows)
    place = next(i for i, row in enumerate(rows) if sum(map(bool, row)) >= width - named)
    first, below = rows[place], rows[place + 1 :]
    recurs = any(a and a == b for row in below for a, b in zip(first, row, strict=False))
    if named or not (recurs or any(re.fullmatch(r"\D?[\d\W]*\d", cell) for cell in first)):
        return TextTable(source, separators, numbers[place], first, below)
    return TextTable(source, separators, numbers[place] - 1, [str(i + 1) for i in range(len(first))], rows[place:])


def _is_spmf(lines: list[str]) -> bool:
    data = [line.split() for line in lines if line[0] not in "@%#"]
    ended = sum(words[-1] in ("-1", "-2") and "-1" in words for words in data)
    return any(line.startswith(("@CONVERTED_FROM", "@ITEM=")) for line in lines) or 2 * ended > len(data)


def _is_cspade(rows: tuple[list[str], ...]) -> bool:
    """`sequence event size items...` on every line, with some sequence of several events."""
    rows = tuple([cell for cell in row if cell] for row in rows)
    sized = all(len(row) > 3 and row[1].isdigit() and row[2] == str(len(row) - 3) for row in rows)
    return sized and len({row[0] for row in rows}) < len(rows) == len({(row[0], row[1]) for row in rows})
