"""Count the items that occur with each pattern, by reading the transactions that contain it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...counting.index import Index
from ...data.csr import CSR, run_starts, spans

ENTRIES = 1 << 18  # items read at once
FEW_STRATA = 32  # with more, fewer patterns are counted at once, since each has a count in every stratum


class Extensions(NamedTuple):
    """Pairs of a pattern and an item, in that order."""

    parents: np.ndarray
    items: np.ndarray
    counts: np.ndarray  # by stratum
    entries: np.ndarray  # the positions of those that counted towards some pair
    pairs: np.ndarray  # and towards which

    def occurrences(self, kept: np.ndarray) -> CSR:
        """The entries of each pair that is kept."""
        alive = np.flatnonzero(kept.take(self.pairs))
        pairs = (np.cumsum(kept, dtype=np.int32) - 1).take(self.pairs.take(alive))
        return CSR.from_pairs(pairs, self.entries.take(alive), int(kept.sum()))


def spans_to_read(index: Index, entries: np.ndarray, least_counts: np.ndarray) -> Iterator[slice]:
    """Runs of patterns whose entries, and whose extensions' counts by stratum, take little memory."""
    most_extensions = entries / least_counts
    return spans(np.maximum(entries, most_extensions * len(index.strata) / FEW_STRATA), ENTRIES)


def count_extensions(
    index: Index, tids: CSR, entries: CSR, least_by_parent: np.ndarray, least_by_item: np.ndarray
) -> Extensions:
    """`tids` has a row per pattern, and `entries` a row of items for each of its values. A pair needs both counts.

    No item may be there twice for one pattern and transaction.
    """
    items, strata = len(least_by_item), len(index.strata)
    keys = np.repeat(np.arange(len(tids)) * items, np.diff(entries.offsets.take(tids.offsets)))
    keys += entries.values
    cells, found = (keys, None) if len(tids) * items <= 4 * len(keys) else _renumbered(keys)
    weights = None if index.weights is None else index.weights.take(tids.values).repeat(entries.sizes)
    totals = np.bincount(cells, weights)
    frequent = np.flatnonzero(totals >= least_by_parent.min())
    parents, last = np.divmod(frequent if found is None else found.take(frequent), items)
    is_enough = totals.take(frequent) >= np.maximum(least_by_parent.take(parents), least_by_item.take(last))
    frequent = frequent[is_enough]

    slots = np.full(len(totals), -1, np.int32)
    slots[frequent] = np.arange(len(frequent))
    slots = slots.take(cells)
    alive = np.flatnonzero(slots >= 0)
    pairs, stratum = slots.take(alive), index.stratum.take(tids.values).repeat(entries.sizes).take(alive)
    weights = None if weights is None else weights.take(alive)
    counts = np.bincount(pairs * np.int64(strata) + stratum, weights, len(frequent) * strata).reshape(-1, strata)
    return Extensions(parents[is_enough], last[is_enough], counts.astype(count_type(index)), alive, pairs)


def _renumbered(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rank of each key among the distinct ones, and those. A sort with the positions packed in beats argsort."""
    bits = len(keys).bit_length()
    packed = np.sort(keys << bits | np.arange(len(keys)))
    in_order = packed >> bits
    is_new, ranks = run_starts(in_order), np.empty(len(keys), np.intp)
    ranks[packed & (1 << bits) - 1] = np.cumsum(is_new) - 1
    return ranks, in_order[is_new]


def count_type(index: Index) -> type:
    return np.int32 if index.total < 2**31 else np.int64
