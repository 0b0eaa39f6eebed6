"""One basket a line, a row or a Python list."""

import re
from array import array
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from ...errors import Origin, quote
from ...options import Options
from ...ragged import Ragged
from ...transactions import Transactions
from ...vocabulary import BLANK, Vocabulary, plain
from .. import delimited
from ..cells import Numbering, convert, is_blank, is_list, numbered_batches
from ..source import Source
from ..tokens import Meanings, Tokenizer
from .layout import Layout

MAX_WEIGHT = 10**15  # of all transactions together: counts must be exact as floats


class Collector:
    """Gathers baskets a batch at a time."""

    def __init__(self, origin: Origin, keep_empty: bool) -> None:
        self.origin = origin
        self.vocabulary = Vocabulary()
        self.labels: list[Any] = []
        self.weights: list[int] = []
        self._keep_empty = keep_empty
        self._batches: list[Ragged] = []
        self._event_counts: list[int] = []
        self._nested: bool | None = None
        self._cells = Numbering(origin)
        self._ids = array("i")  # by cell; NumPy reads it without a copy

    def add_ids(self, baskets: Ragged) -> None:
        self._batches.append(baskets.keep(baskets.values != BLANK).compact())

    def add_cells(self, lines: np.ndarray, rows: Sequence[Iterable[Any]]) -> None:
        sized = [row if isinstance(row, list) else list(row) for row in rows]
        sizes = list(map(len, sized))
        codes = self._cells.codes(list(chain.from_iterable(sized)), np.repeat(lines, sizes))
        self._ids.extend(self.vocabulary.add_items(self._cells.convert(as_item, len(self._ids))))
        self.add_ids(Ragged.from_sizes(np.asarray(self._ids).take(codes), sizes))

    def add_lists(self, lines: np.ndarray, rows: Sequence[Any]) -> None:
        """Baskets, or sequences of them: the first row with anything in it decides."""
        rows = convert(rows, _as_collection, lines.tolist(), self.origin)
        if self._nested is None:
            self._nested = next((is_list(next(iter(row))) for row in rows if len(row)), None)
        self._event_counts += [len(row) if self._nested is not False else 0 for row in rows]
        if self._nested:
            lines = np.repeat(lines, list(map(len, rows)))
            rows = convert(chain.from_iterable(rows), _as_collection, lines.tolist(), self.origin)
        self.add_cells(lines, rows)

    def finish(self) -> Transactions:
        baskets = Ragged.concatenate(self._batches)
        self._batches = []
        labels, weights = self.labels or None, np.array(self.weights) if self.weights else None
        if sum(self.weights) > MAX_WEIGHT:
            raise self.origin.error(None, f"the weights add up to more than the limit of {MAX_WEIGHT:,}")
        if self._nested:
            events = np.cumsum([0, *self._event_counts])
            # Batches of only empty rows, read before the first event, were taken for empty baskets.
            baskets = Ragged(baskets.values, baskets.offsets[len(baskets) - events[-1] :])
            return Transactions(self.vocabulary, baskets, events=events, labels=labels)
        if not self._keep_empty and not (filled := np.diff(baskets.offsets) > 0).all():
            baskets = Ragged(baskets.values, baskets.offsets[np.append(True, filled)])
            labels = labels and [label for label, keep in zip(labels, filled.tolist(), strict=True) if keep]
            weights = None if weights is None else weights[filled]
        return Transactions(self.vocabulary, baskets, weights=weights, labels=labels)


def as_item(cell: Any) -> Any:
    if isinstance(cell, bool | np.bool_):
        raise ValueError(f"{cell} is not an item; give a one-hot table as a data frame, with the items as its columns")
    if is_list(cell):
        raise ValueError(f"expected a single item, not {quote(cell)}")
    return cell


def _as_collection(row: Any) -> Any:
    if isinstance(row, str | bytes) or not hasattr(row, "__iter__"):
        raise ValueError(f"expected a list of items, not {quote(row)}")
    return row.tolist() if hasattr(row, "tolist") else row if isinstance(row, list) else list(row)


def from_objects(given: Iterable[Any], name: str) -> Transactions:
    """An empty list is a transaction, so that tids are positions in the caller's list."""
    collector = Collector(Origin(name, "position"), keep_empty=True)
    if isinstance(given, Mapping):
        collector.labels, given = list(given), given.values()
    for lines, batch in numbered_batches(given):
        collector.add_lists(lines, batch)
    return collector.finish()


def from_text(source: Source, layout: Layout, options: Options) -> Transactions:
    collector = Collector(source.origin, options.count_empty)
    tokenizer = Tokenizer(layout.separators)
    ids = Meanings(tokenizer, collector.vocabulary.add)
    blocks = source.blocks(layout.skip)
    for block in blocks:
        if '"' not in block.text and not options.weighted and layout.id_column is None:
            words = tokenizer.split(block.text)
            collector.add_ids(words.with_values(ids(words.values)))
            continue
        for lines, rows in delimited.rows(chain([block], blocks), layout.separators, source.origin):
            if options.weighted:
                collector.weights += convert(rows, _pop_weight, lines.tolist(), source.origin)
            if (column := layout.id_column) is not None:
                collector.labels += [plain(row.pop(column)) if column < len(row) else None for row in rows]
            collector.add_cells(lines, rows)
    return collector.finish()


def _pop_weight(row: list[str]) -> int:
    while row and is_blank(row[-1]):
        row.pop()
    if not row:
        return 1
    if weight := re.fullmatch(r"[(\[]?([0-9]{1,16})(\.0*)?[)\]]?", row[-1].strip()):
        row.pop()
        return int(weight[1])
    raise ValueError(f"with --weighted, a line ends in a whole number, not {quote(row[-1])}")
