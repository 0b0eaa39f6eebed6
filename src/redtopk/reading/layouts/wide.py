"""A row per transaction: one-hot, a list in one cell, or a cell per item."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data.csr import CSR
from ...data.schema import Layout
from ...data.transactions import Provenance, Transactions
from ...data.vocabulary import BLANK, Vocabulary, name_of
from ...data.wording import quote, setting
from ..columns.cells import convert, literal, number, truth
from ..columns.column import Column, Labels
from ..columns.profile import TICKS
from ..columns.rows import Rows
from ..columns.table import Batch, Table, from_numpy, from_objects, one_array, to_list, to_numpy
from ..parameters import TransactionOptions

_TOTALS = ("total", "totals", "grand total", "sum", "all")


class Wide:
    """Reads the baskets, and beside them some other columns as `rows`."""

    def __init__(self, table: Table, layout: Layout, others: list[int]) -> None:
        self._layout, self._reader = layout, _Reader(table, layout)
        dense = [column for column in layout.columns if column not in table.sparse or layout.format != "onehot"]
        batches, filled = [], [np.zeros(0, bool)]

        def read() -> Iterator[Batch]:
            for lines, arrays in table.batches([*dense, *others]):
                baskets, is_filled = READERS[layout.format](self._reader, lines, dict(zip(dense, arrays, strict=False)))
                batches.append(baskets.compact())
                filled.append(is_filled)
                yield lines, arrays[len(dense) :]

        self.rows = Rows.collect(table.sample, others, read())
        self._baskets, self._is_filled = CSR.concatenate(batches), np.concatenate(filled)
        if sparse := sorted({*layout.columns} - {*dense}):
            self._baskets = self._baskets.beside(self._reader.sparse(sparse, len(self.rows)))
            self._is_filled[:] = True

    def assemble(self, rows: Rows, options: TransactionOptions, provenance: Provenance) -> tuple[Transactions, Rows]:
        layout, baskets, vocabulary = self._layout, self._baskets, self._reader.vocabulary
        kept = self.rows.lines.searchsorted(rows.lines)
        is_filled = self._is_filled[kept] | options.count_empty
        if layout.format == "onehot" and any(rows.sample.columns[column].are_ticks for column in layout.columns):
            for column in layout.ids:  # someone who ticked nothing
                is_filled |= ~rows.columns[column].is_blank()
        provenance.blank += int((~is_filled).sum())
        rows, kept = rows.keep(is_filled), kept[is_filled]
        if self._reader.events is None:
            transactions = Transactions(vocabulary, baskets if len(kept) == len(baskets) else baskets.take(kept))
        else:
            events = CSR.from_sizes(np.arange(len(baskets)), np.concatenate(self._reader.events)).take(kept)
            transactions = Transactions(vocabulary, baskets.take(events.values), events.offsets)
        if layout.ids and len(rows):
            transactions.labels = Labels([rows.columns[column] for column in layout.ids])
            last, line = transactions.labels[-1], int(rows.lines[-1])
            if layout.format == "onehot" and str(last).lower() in _TOTALS:
                raise rows.sample.origin.error(line, f"{quote(last)} looks like a row of totals; remove it")
        is_guessed = layout.mark and len(layout.ids) == 1 and not options.transactions_format
        if is_guessed and len(rows.distinct(layout.ids[0]).values) < len(rows):
            raise rows.sample.origin.error(
                None,
                f"the cells look like baskets, but their ids repeat; give {setting(transactions_format='lists')} "
                f"for a basket in each cell, or {setting(transactions_format='long')} for an item in each",
            )
        return transactions.without_unused(), rows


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
        inner = lists.flatten()
        if hasattr(inner, "value_lengths"):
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
        positions = np.full(len(cells), len(cells))
        positions[filled] = filled
        lists = pc.split_pattern(pa.concat_arrays([bare, pa.nulls(1, bare.type)]), self._layout.mark)
        return lists.take(from_numpy(positions))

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
        positions, rows = np.divmod(np.flatnonzero(states > 0), len(lines))
        baskets = CSR.from_pairs(rows, self._ids_of(np.array(list(cells), int).take(positions)), len(lines))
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
        ids = self._ids.take(columns)
        if ids.min(initial=0) == BLANK:
            raise self._origin.error(None, f"column {columns[ids.argmin()] + 1} of the one-hot table has no name")
        return ids

    def _state(self, cell: Any) -> int:
        if not (cell or "").strip():
            return -1
        try:
            flag = cell.strip().lower() in TICKS or truth(cell)
            return int(number(cell, decimal_comma=True) > 0 if flag is None else flag)
        except ValueError:
            return 2


READERS: dict[str, Callable[..., tuple[CSR, np.ndarray]]] = {
    "onehot": _Reader.onehot,
    "lists": _Reader.lists,
    "baskets": _Reader.padded,
}
