"""What was paid for the items of a pattern, in the baskets that contain it."""

from functools import cached_property

import numpy as np

from ..data.csr import CSR, batches, ranges, run_starts, stable_order
from .postings import Postings

_AT_ONCE = 256  # itemsets whose tid-lists are held together


class Sales:
    def __init__(self, index: Postings) -> None:
        self._index = index
        baskets, amounts = index.transactions.baskets, index.transactions.amounts
        assert amounts is not None
        order = stable_order(baskets.values)
        starts = np.flatnonzero(run_starts(baskets.values[order]) | run_starts(baskets.owners()[order]))
        self._amounts = index.postings.with_values(np.add.reduceat(amounts[order], starts))  # as the tid-lists

    def value(self, itemsets: CSR) -> np.ndarray:
        postings, values = self._index.postings, np.zeros(len(itemsets))
        for some in batches(np.arange(len(itemsets)), _AT_ONCE):
            for places, matrix in itemsets.by_size(some):
                lists = self._index.tid_lists(matrix)
                for row, place in enumerate(some[places].tolist()):
                    items = sorted(matrix[row].tolist())
                    values[place] = sum(self._amounts[i][postings[i].searchsorted(lists[row])].sum() for i in items)
        return values

    def most(self, items: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """An upper bound on each item's sales in so many baskets."""
        starts, sizes = self._amounts.offsets.take(items), self._amounts.sizes.take(items)
        return self._running.take(starts + np.minimum(counts, sizes)) - self._running.take(starts) + self._rounding

    def most_of_any(self, counts: np.ndarray) -> np.ndarray:
        return self._best.take(counts, mode="clip")

    @cached_property
    def _running(self) -> np.ndarray:
        """The running total of each item's amounts, the largest first."""
        amounts = self._amounts.values.clip(min=0)
        order = np.argsort(-amounts)
        return np.append(0, amounts[order[stable_order(self._amounts.owners()[order])]].cumsum())

    @cached_property
    def _rounding(self) -> float:
        return 1e-12 * float(self._running[-1])

    @cached_property
    def _best(self) -> np.ndarray:
        sizes = self._amounts.sizes
        best, counts = np.zeros(sizes.max() + 1), ranges(np.ones_like(sizes), sizes)
        np.maximum.at(best, counts, self.most(self._amounts.owners(), counts))
        return np.maximum.accumulate(best)
