"""Count the items that occur with each pattern, by reading the transactions that contain it."""

from typing import NamedTuple

import numpy as np

from ..counting.index import Index
from ..data.csr import CSR

ENTRIES = 1 << 18  # items read at once
CELLS = 1 << 22  # patterns × items counted at once


class Extensions(NamedTuple):
    """Pairs of a pattern and an item, in that order."""

    parents: np.ndarray
    items: np.ndarray
    counts: np.ndarray  # by stratum
    of_entry: np.ndarray  # the pair that each entry counted towards, or −1


def count_extensions(index: Index, tids: CSR, entries: CSR, items: int, least_counts: np.ndarray) -> Extensions:
    """`tids` has a row per pattern, and `entries` a row of items below `items` for each of its values.

    No item may be there twice for one pattern and transaction.
    """
    per_parent = np.diff(entries.offsets.take(tids.offsets))
    keys = np.repeat(np.arange(len(tids)) * items, per_parent) + entries.values
    cells = keys
    if is_sparse := len(tids) * items > 4 * len(keys):
        # Equal keys meet at the place of one of them, so that the counting takes no pass over all the cells.
        table = np.empty(len(tids) * items, np.int32)
        table[keys] = np.arange(len(keys), dtype=np.int32)
        cells = table.take(keys)
    weights = None if index.weights is None else index.weights.take(tids.values).repeat(entries.sizes)
    totals = np.bincount(cells, weights)
    frequent = np.flatnonzero(totals >= least_counts.min())
    found = keys.take(frequent) if is_sparse else frequent
    order = found.argsort() if is_sparse else np.arange(len(found))
    order = order[totals[frequent[order]] >= least_counts[found[order] // items]]

    slots = np.full(len(totals), -1, np.int32)
    slots[frequent[order]] = np.arange(len(order))
    of_entry, strata = slots.take(cells), len(index.strata)
    # The entries of no pair go to a row of their own, which is quicker than leaving them out.
    places = (of_entry + 1).astype(np.intp) * strata + index.stratum.take(tids.values).repeat(entries.sizes)
    counts = np.bincount(places, weights, (len(order) + 1) * strata)[strata:].reshape(-1, strata)
    return Extensions(*np.divmod(found[order], items), counts.astype(count_type(index)), of_entry)


def count_type(index: Index) -> type:
    return np.int32 if index.total < 2**31 else np.int64


def count_items(index: Index, items: CSR | None = None) -> np.ndarray:
    """By item and stratum: in the baskets, or else in these rows of distinct items, one per transaction."""
    lists = index.postings if items is None else items.transposed(len(index.postings))
    return index.count_tid_lists(lists).astype(count_type(index))
