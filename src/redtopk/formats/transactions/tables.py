"""Transactions in columns: long form, one-hot, a list a row, or a basket a row."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np

from ...errors import Origin, quote
from ...options import Options
from ...ragged import Ragged, run_starts, stable_order
from ...transactions import Transactions
from ...vocabulary import BLANK, Vocabulary, name_of, plain
from ..cells import Numbering, is_blank, moment, presence
from ..table import Batch, Table, as_list
from .baskets import Collector, as_item
from .layout import Layout

_TOTALS = ("total", "totals", "grand total", "sum", "all")


def from_long(table: Table, layout: Layout, options: Options) -> Transactions:
    columns = [layout.id_column or 0, layout.item_column or 0]
    if options.time_column is not None:
        columns.append(table.column(options.time_column, "--time-column"))
    return group_rows(table.batches(columns), table.origin, len(columns) == 3, options.count_empty)


def group_rows(batches: Iterable[Batch], origin: Origin, timed: bool, keep_empty: bool) -> Transactions:
    """Gather (id, item) rows into baskets, or (id, item, time) rows into sequences, in order of first appearance."""
    ids, items, times = numberings = Numbering(origin), Numbering(origin), Numbering(origin)
    vocabulary = Vocabulary()
    codes: list[list[np.ndarray]] = [[np.zeros(0, np.int32)] for _ in numberings]
    for lines, columns in batches:
        lines, columns = _without_itemless(lines, list(map(as_list, columns)), keep_empty and not timed)
        for numbering, cells, collected in zip(numberings, columns, codes, strict=False):
            collected.append(numbering.codes(cells, lines))

    # Cells that differ only in surrounding space, or as 7 and 7.0 do, are one id or one item.
    orders = Vocabulary()
    owner = np.array(orders.add_items(ids.convert(_as_id)), np.int32)[np.concatenate(codes.pop(0))]
    item = np.array(vocabulary.add_items(items.convert(as_item)), np.int32)[np.concatenate(codes.pop(0))]
    labels = [orders.objects.get(name, name) for name in orders.names]
    if not timed:
        baskets = Ragged.from_pairs(owner, item, len(labels))
        return Transactions(vocabulary, baskets.keep(baskets.values != BLANK).compact(), labels=labels)

    time = _ranks(times)[np.concatenate(codes.pop(0))]
    order = stable_order(time, owner)
    starts = np.flatnonzero(run_starts(owner[order]) | run_starts(time[order]))
    events = np.searchsorted(owner[order][starts], np.arange(len(labels) + 1))
    baskets = Ragged(item[order], np.append(starts, len(order)))
    return Transactions(vocabulary, baskets.compact(), events=events, labels=labels)


def _without_itemless(lines: np.ndarray, columns: list[list[Any]], keep_empty: bool) -> Batch:
    """Drop the rows that have no item. With `keep_empty`, only those that have no id either."""
    ids, items = columns[:2]
    try:
        blank = {cell for cell in set(items) if is_blank(cell)}
    except TypeError:
        return lines, columns  # numbering these cells reports the line
    if not blank:
        return lines, columns
    kept = [i for i, cell in enumerate(items) if cell not in blank or (keep_empty and not is_blank(ids[i]))]
    return lines[kept], [[cells[i] for i in kept] for cells in columns]


def _as_id(cell: Any) -> Any:
    if is_blank(cell):
        raise ValueError("the row has an item but no id; fill the id in on every row, and remove totals")
    return cell


def _ranks(times: Numbering) -> np.ndarray:
    moments = times.convert(moment)
    for (kind, _), cell, line in zip(moments, times, times.lines, strict=True):
        if kind != moments[0][0]:
            raise times.origin.error(line, f"the time {quote(cell)} is {kind}, but the first is {moments[0][0]}")
    rank = {value: place for place, value in enumerate(sorted(set(moments)))}
    return np.array([rank[value] for value in moments], np.int32)


def _rest(table: Table, layout: Layout) -> tuple[list[int], list[int]]:
    """The column of labels, if any, and those that hold the items."""
    labelled = [] if layout.id_column is None else [layout.id_column]
    skipped = {*labelled, *([0] if table.has_index or is_blank(table.header[0]) else [])}
    others = [column for column in range(len(table.header)) if column not in skipped]
    if not others:
        raise table.origin.error(None, f"no column is left for the items. {table.list_columns()}")
    return labelled, others


def from_onehot(table: Table, layout: Layout, options: Options) -> Transactions:
    labelled, others = _rest(table, layout)
    collector = Collector(table.origin, keep_empty=True)
    ids = np.full(len(others), BLANK)
    for lines, columns in table.batches([*others, *labelled]):
        labels = list(map(plain, as_list(columns.pop()))) if labelled else []
        states = _states(columns, lines, table.origin)
        kept = states.max(axis=0) >= (-1 if options.count_empty else 0)
        if labels:
            collector.labels += [label for label, keep in zip(labels, kept.tolist(), strict=True) if keep]
            if str(labels[-1]).lower() in _TOTALS:
                raise table.origin.error(int(lines[-1]), f"{quote(labels[-1])} looks like a row of totals; remove it")
        row, column = np.nonzero(states.T[kept] > 0)
        # A column that is never true is not an item of any transaction.
        for new in np.flatnonzero((states > 0).any(axis=1) & (ids == BLANK)).tolist():
            if not name_of(table.header[others[new]]):
                raise table.origin.error(None, f"column {others[new] + 1} of the one-hot table has no name")
            [ids[new]] = collector.vocabulary.add_items([table.header[others[new]]])
        collector.add_ids(Ragged.from_sizes(ids[column], np.bincount(row, minlength=int(kept.sum()))))
    return collector.finish()


def _state(cell: Any) -> int:
    return -1 if is_blank(cell) else presence(cell)


def _states(columns: list[Any], lines: np.ndarray, origin: Origin) -> np.ndarray:
    """A row per column: 1 where the item is present, 0 where it is not, −1 for an empty cell."""
    states = np.empty((len(columns), len(lines)), np.int8)
    listed = [i for i, cells in enumerate(columns) if not isinstance(cells, np.ndarray)]
    for i in set(range(len(columns))).difference(listed):
        states[i] = columns[i] > 0
    cells = Numbering(origin)
    codes = cells.codes(list(chain.from_iterable(columns[i] for i in listed)), np.tile(lines, len(listed)))
    states[listed] = np.array(cells.convert(_state), np.int8)[codes].reshape(len(listed), len(lines))
    return states


def from_lists(table: Table, layout: Layout, options: Options) -> Transactions:
    """An empty list is a transaction, as it is for Spark. A missing one is not."""
    labelled = [] if layout.id_column is None else [layout.id_column]
    collector = Collector(table.origin, keep_empty=True)
    for lines, (cells, *labels) in table.batches([layout.item_column or 0, *labelled]):
        kept = [i for i, cell in enumerate(cells) if options.count_empty or not is_blank(cell)]
        collector.add_lists(lines[kept], [[] if is_blank(cells[i]) else cells[i] for i in kept])
        collector.labels += [plain(column[i]) for column in labels for i in kept]
    return collector.finish()


def from_padded(table: Table, layout: Layout, options: Options) -> Transactions:
    labelled, others = _rest(table, layout)
    collector = Collector(table.origin, options.count_empty)
    for lines, columns in table.batches([*others, *labelled]):
        collector.labels += map(plain, as_list(columns.pop())) if labelled else []
        collector.add_cells(lines, list(zip(*map(as_list, columns), strict=True)))
    return collector.finish()


READERS = {"long": from_long, "onehot": from_onehot, "lists": from_lists, "baskets": from_padded}
