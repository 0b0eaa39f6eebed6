"""A row per transaction: one-hot, a list in one cell, or a cell per item."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data.csr import CSR
from ...data.transactions import Provenance, Transactions
from ...data.vocabulary import BLANK, Vocabulary, name_of
from ...data.wording import option, quote, setting
from ..cells import convert, literal, number, truth
from ..columns import Column, Labels, Rows
from ..parameters import TransactionOptions
from ..table import Batch, Table, from_numpy, from_objects, one_array, to_list, to_numpy
from .annotations import Annotations
from .baskets import checked_weights
from .recognition import Layout

_TOTALS = ("total", "totals", "grand total", "sum", "all")
_COUNTS = ("count", "weight", "frequency", "freq", "n", "times")


def from_rows(table: Table, layout: Layout, options: TransactionOptions, provenance: Provenance) -> Transactions:
    sample, annotations = table.sample, Annotations(table.sample, options, provenance)
    counts = [c for c in sample.find(_COUNTS) if sample.columns[c].are_whole][:1] if layout.format == "lists" else []
    if options.weighted and not counts:
        raise sample.origin.error(
            None, f"{option('weighted')} needs a column named count or weight, beside the baskets"
        )
    if counts and not options.weighted:
        name = quote(sample.name(counts[0]))
        provenance.notes.append(
            f"each row counts once; if {name} says how often its basket occurs, give {setting(weighted=True)}"
        )
    extra = list(dict.fromkeys([*layout.ids, *annotations.columns, *counts * options.weighted]))
    reader, batches, filled = _Reader(table, layout), [], [np.zeros(0, bool)]
    dense = [column for column in layout.columns if column not in table.sparse or layout.format != "onehot"]

    def extras() -> Iterator[Batch]:
        for lines, arrays in table.batches([*dense, *extra]):
            baskets, is_filled = READERS[layout.format](reader, lines, dict(zip(dense, arrays, strict=False)))
            batches.append(baskets.compact())
            filled.append(is_filled)
            yield lines, arrays[len(dense) :]

    rows = Rows.collect(sample, extra, extras())
    baskets, vocabulary = CSR.concatenate(batches), reader.vocabulary
    is_filled = np.concatenate(filled) | options.count_empty
    if sparse := [column for column in layout.columns if column not in dense]:
        baskets, is_filled = baskets.beside(reader.sparse(sparse, len(rows))), is_filled | True
    provenance.blank += int((~is_filled).sum())
    is_kept = is_filled & annotations.kept(rows)
    kept = np.flatnonzero(is_kept)
    if reader.events is None:
        transactions = Transactions(vocabulary, baskets if len(kept) == len(rows) else baskets.take(kept))
    else:
        events = CSR.from_sizes(np.arange(len(baskets)), np.concatenate(reader.events)).take(kept)
        transactions = Transactions(vocabulary, baskets.take(events.values), events.offsets)
    rows = rows.keep(is_kept)
    if layout.ids and len(rows):
        transactions = replace(transactions, labels=Labels([rows.columns[column] for column in layout.ids]))
        if layout.format == "onehot" and str(last := transactions.labels[-1]).lower() in _TOTALS:  # type: ignore[index]
            raise sample.origin.error(int(rows.lines[-1]), f"{quote(last)} looks like a row of totals; remove it")
    if (
        layout.mark
        and len(layout.ids) == 1
        and not options.transactions_format
        and len(rows.distinct(layout.ids[0]).values) < len(rows)
    ):
        raise sample.origin.error(
            None,
            f"the cells look like baskets, but their ids repeat; give {setting(transactions_format='lists')} "
            f"for a basket in each cell, or {setting(transactions_format='long')} for an item in each",
        )
    if options.weighted:
        weights = rows.numbers(counts[0])
        if not (is_whole := (weights >= 0) & (weights == np.floor(weights))).all():
            raise rows.error(~is_whole, f"the weight in {quote(sample.name(counts[0]))} must be a whole number")
        transactions = replace(transactions, weights=checked_weights(weights, sample.origin))
    return annotations.apply(transactions.without_unused(), rows) if len(rows) else transactions


class _Reader:
    """Each method gives the baskets of a batch, and whether each row has anything in it."""

    def __init__(self, table: Table, layout: Layout) -> None:
        self.vocabulary = Vocabulary()
        self.events: list[np.ndarray] | None = None  # of each row, if the lists are sequences
        self._table = table
        self._layout = layout
        self._origin = table.sample.origin
        if layout.format == "onehot":
            self._ids = np.full(len(table.sample.names), BLANK)
            self._ids[list(layout.columns)] = self.vocabulary.add_items(table.sample.names[c] for c in layout.columns)

    def _items(self, cells: pa.Array, line: int) -> np.ndarray:
        if pa.types.is_nested(cells.type) or pa.types.is_boolean(cells.type):
            raise self._origin.error(line, f"expected items, not {quote(to_list(cells[:1])[0])}")
        column = Column.encode(one_array(cells))
        names = [None if name_of(cell) in self._layout.padding else cell for cell in column.cells()]
        return np.array(self.vocabulary.add_items(names), np.int32).take(column.codes)

    def padded(self, lines: np.ndarray, cells: dict[int, pa.Array]) -> tuple[CSR, np.ndarray]:
        baskets = CSR.from_matrix(np.column_stack([self._items(column, int(lines[0])) for column in cells.values()]))
        baskets = baskets.keep(baskets.values != BLANK)
        return baskets, baskets.sizes > 0

    def lists(self, lines: np.ndarray, cells: dict[int, pa.Array]) -> tuple[CSR, np.ndarray]:
        """An empty list is a transaction, as it is for Spark. A missing one is not."""
        [lists] = cells.values()
        if not pa.types.is_nested(lists.type):
            lists = self._parse(lists.cast(pa.string()), lines)
        if not hasattr(lists, "value_lengths"):
            raise self._origin.error(int(lines[0]), f"expected a list of items, not {quote(to_list(lists[:1])[0])}")
        is_filled = to_numpy(lists.is_valid()) > 0
        if hasattr(inner := lists.flatten(), "value_lengths"):
            self.events = [*(self.events or []), to_numpy(lists.value_lengths())]
            lists = inner
        baskets = CSR.from_sizes(self._items(lists.flatten(), int(lines[0])), to_numpy(lists.value_lengths()))
        return baskets.keep(baskets.values != BLANK), is_filled

    def _parse(self, cells: pa.Array, lines: np.ndarray) -> pa.Array:
        if not self._layout.mark:
            return from_objects(
                convert(to_list(cells), lambda c: literal(c) if c and c.strip() else None, lines, self._origin)
            )
        bare = pc.replace_substring_regex(cells, r"^\s*(?:\{(.*)\}|\[(.*)\])\s*$", r"\1\2")
        filled = np.flatnonzero(to_numpy(pc.binary_length(pc.utf8_trim_whitespace(cells))))
        places = np.full(len(cells), len(cells))
        places[filled] = filled
        lists = pc.split_pattern(pa.concat_arrays([bare, pa.nulls(1, bare.type)]), self._layout.mark)
        return lists.take(from_numpy(places))

    def onehot(self, lines: np.ndarray, cells: dict[int, pa.Array]) -> tuple[CSR, np.ndarray]:
        states = np.zeros((len(cells), len(lines)), np.int8)  # 1 for present, 0 for absent, −1 for an empty cell
        arrays, texts = list(cells.values()), []
        for row, array in enumerate(arrays):
            if pa.types.is_boolean(array.type) or pa.types.is_integer(array.type) or pa.types.is_floating(array.type):
                states[row] = to_numpy(array) > 0
                if array.null_count:
                    states[row] -= to_numpy(array.is_null()).astype(np.int8)
            elif pa.types.is_nested(array.type):
                raise self._not_a_flag(array, 0, lines)
            else:
                texts.append(row)
        if texts:
            codes, values = Column.encode(pa.concat_arrays([arrays[row].cast(pa.string()) for row in texts]))
            known = np.array(list(map(self._state, to_list(values))), np.int8)
            states[texts] = known.take(codes).reshape(len(texts), -1)
            if known.max(initial=0) > 1:
                line, row = np.argwhere(states.T > 1)[0]
                raise self._not_a_flag(arrays[row], line, lines)
        places, rows = np.divmod(np.flatnonzero(states > 0), len(lines))
        baskets = CSR.from_pairs(rows, self._ids_of(np.array(list(cells), int).take(places)), len(lines))
        return baskets, states.max(axis=0, initial=-1) >= 0

    def _not_a_flag(self, cells: pa.Array, row: int, lines: np.ndarray) -> Exception:
        cell = quote(to_list(cells[row : row + 1])[0])
        return self._origin.error(int(lines[row]), f"{cell} in a one-hot table, which takes true, false or numbers")

    def sparse(self, columns: list[int], length: int) -> CSR:
        """The columns that pandas stores as their true cells."""
        arrays = [self._table.sparse[column] for column in columns]
        rows = [array.sp_index.to_int_index().indices[array.sp_values > 0] for array in arrays]
        return CSR.from_pairs(np.concatenate(rows), self._ids_of(np.repeat(columns, list(map(len, rows)))), length)

    def _ids_of(self, columns: np.ndarray) -> np.ndarray:
        if (ids := self._ids.take(columns)).min(initial=0) == BLANK:
            raise self._origin.error(None, f"column {columns[ids.argmin()] + 1} of the one-hot table has no name")
        return ids

    def _state(self, cell: Any) -> int:
        if not (cell or "").strip():
            return -1
        try:
            return int(flag if (flag := truth(cell)) is not None else number(cell, decimal_comma=True) > 0)
        except ValueError:
            return 2


READERS: dict[str, Callable[..., tuple[CSR, np.ndarray]]] = {
    "onehot": _Reader.onehot,
    "lists": _Reader.lists,
    "baskets": _Reader.padded,
}
