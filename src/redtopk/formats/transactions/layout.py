"""Decide, once and from its start, how a file or table of transactions is laid out."""

import re
from typing import Any, NamedTuple

from ...errors import UsageError
from ...options import Options
from ..delimited import TextTable, describe, split_line
from ..source import Source
from ..table import Table
from .lookalikes import refuse_lookalikes
from .separator import BLANKS, find_separators

_TITLE_ROWS = 20


class Layout(NamedTuple):
    format: str  # baskets, long, onehot, lists, spmf or cspade
    description: str
    separators: str = BLANKS
    skip: int = 0  # the lines up to here are titles and the header
    table: Table | None = None
    id_column: int | None = None
    item_column: int | None = None


def of_text(source: Source, options: Options) -> Layout:
    wanted, lines = options.transactions_format, [line for _, line in source.head]
    if wanted == "spmf" or (not wanted and _is_spmf(lines)):
        return Layout("spmf", "SPMF")

    separators = options.transactions_separator or find_separators(source)
    separators = BLANKS if separators == " " else separators
    skip = source.head[0][0] if re.match(r'"?sep=.', lines[0]) else 0
    split = ((number, split_line(line, separators)) for number, line in source.head if number > skip)
    numbers, rows = zip(*[(number, row) for number, row in split if any(row)] or [(skip, [""])], strict=True)

    if wanted == "cspade" or (not wanted and not options.weighted and _is_cspade(rows)):
        return Layout("cspade", "cSPADE events", separators, skip)
    if (
        wanted != "baskets"
        and not options.weighted
        and (found := _with_header(source, separators, numbers, rows, options))
    ):
        return found
    if wanted in ("long", "onehot") or options.item_column is not None or options.time_column is not None:
        return of_table(_unfamiliar_table(source, separators, numbers, rows, wanted == "onehot", options), options)
    if not wanted and options.id_column is None:
        refuse_lookalikes(source, separators, numbers, rows, options)
    if options.id_column is not None and not re.fullmatch(r"[1-9]\d*", str(options.id_column)):
        return of_table(_unfamiliar_table(source, separators, numbers, rows, True, options), options)
    label = None if options.id_column is None else int(options.id_column) - 1
    if label is not None and not wanted and len({tuple(row[label : label + 1]) for row in rows}) < len(rows):
        return of_table(_unfamiliar_table(source, separators, numbers, rows, False, options), options)
    return Layout("baskets", f"one basket a line, {describe(separators)}", separators, skip, id_column=label)


def of_table(table: Table, options: Options) -> Layout:
    if options.transactions_format in ("spmf", "cspade"):
        raise UsageError(f"--transactions-format {options.transactions_format} is for text files")
    if not table.sample:
        raise table.origin.error(None, "there are no transactions in it")
    if found := _recognise(table, options, strict=True):
        return found
    raise table.origin.error(
        None,
        f"cannot tell which columns hold the orders and the items. {table.list_columns()}. Name them with "
        "--id-column and --item-column, or give --transactions-format onehot or baskets",
    )


def _recognise(table: Table, options: Options, strict: bool) -> Layout | None:
    """Without `strict`, this may not be the header, so a column that an option names need not be there."""
    from . import columns

    named = (options.id_column, options.item_column, options.time_column)
    if not strict and any(name is not None and table.lookup(name) is None for name in named):
        return None
    wanted = options.transactions_format
    order, item = columns.id_column(table, options), columns.item_column(table, options)
    if strict and len(table.header) == 2 and (wanted == "long" or any(name is not None for name in named[:2])):
        # Of two columns, one holds the ids and the other the items.
        order = order if order is not None else 0 if item is None else 1 - item
        item = 1 - order if item is None else item
    onehot = options.item_column is None and columns.is_onehot(table)
    # A one-hot table may well have an item called "article" or "page".
    items_in_a_column = item is not None and not (onehot and columns.is_binary(table.cells(item)))

    def layout(name: str, words: str, id_column: int | None, item_column: int | None = None) -> Layout:
        used = (("ids", id_column), ("items", item_column))
        where = [f"{role} in column {table.header[i] or i + 1!r}" for role, i in used if i is not None]
        return Layout(name, ", ".join([table.description, words, *where]), BLANKS, 0, table, id_column, item_column)

    if item is not None and table.holds_lists(item):
        label = columns.label_column(table, options)
        return layout("lists", "a list a row", None if label == item else label, item)
    if wanted in (None, "long") and order not in (None, item) and items_in_a_column:
        return layout("long", "a row per order and item", order, item)
    if options.item_column is not None or options.time_column is not None:
        return None
    if (wanted == "onehot" and strict) or (wanted in (None, "onehot") and onehot and not items_in_a_column):
        return layout("onehot", "one-hot", columns.label_column(table, options))
    if (wanted == "baskets" and strict) or (not wanted and columns.has_placeholder_header(table)):
        return layout("baskets", "one basket a row", columns.label_column(table, options))
    return None


def _with_header(
    source: Source, separators: str, numbers: tuple[int, ...], rows: tuple[list[str], ...], options: Options
) -> Layout | None:
    """The layout of a table whose header is one of the first rows. The rows above it are titles."""
    if all(cell.isdigit() for row in rows[:2] for cell in row) and not set(rows[min(1, len(rows) - 1)]) <= {"0", "1"}:
        return None
    for place, header in enumerate(rows[:_TITLE_ROWS]):
        below = [row for row in rows[place + 1 :] if row != header]  # joined files repeat their header
        names = {cell for cell in header if cell and not cell.isdigit()}
        titles = {cell for row in rows[:place] for cell in row if cell and not cell.isdigit()}
        # The words of a header or a title do not come back as items.
        if any((names | titles).intersection(row) for row in below) or (not below and len(rows) > 1):
            continue
        table = TextTable(source, separators, numbers[place], header, below)
        if not (found := _recognise(table, _by_name(options), strict=False)):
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
    from dataclasses import replace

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


def _unfamiliar_table(
    source: Source,
    separators: str,
    numbers: tuple[int, ...],
    rows: tuple[list[str], ...],
    named: bool,
    options: Options,
) -> TextTable:
    """A table that only the options identify. It starts at its first full row, which may be a header."""
    from statistics import mode

    width = mode(sum(map(bool, row)) for row in rows)
    place = next(i for i, row in enumerate(rows) if sum(map(bool, row)) >= width - named)
    first, below = rows[place], rows[place + 1 :]
    given = [str(c) for c in (options.id_column, options.item_column, options.time_column) if c is not None]
    named = named or not all(map(str.isdigit, given))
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
