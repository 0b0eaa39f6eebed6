"""Transactions on this machine, indexed by item."""

import numpy as np

from ..patterns import Patterns
from ..ragged import BLOCK, Ragged, ranges, run_starts, stable_order
from ..transactions import Transactions
from . import Tidsets
from .bitsets import BitsetCache, Universe
from .itemsets import ItemsetTidsets

BUDGET = 64 << 20  # bytes of bitsets in one cache


class Index:
    """The `Database` for transactions that fit in memory."""

    batch = 32

    def __init__(self, transactions: Transactions, budget: int = BUDGET) -> None:
        self.transactions = transactions
        self.vocabulary = transactions.vocabulary
        self.labels = transactions.labels
        self.sequential = transactions.events is not None
        self.total = len(transactions) if transactions.weights is None else int(transactions.weights.sum())
        self.universe = Universe(len(transactions), transactions.weights, budget)
        self.postings = Postings(transactions.baskets, len(self.vocabulary), self.universe)
        self.items = BitsetCache(self.universe, len(self.vocabulary) + 1, self.postings.bitsets)

    def tidsets(self, patterns: Patterns) -> Tidsets:
        if self.transactions.events is None:
            return ItemsetTidsets(self.universe, patterns.items, self.items)
        from .sequences import sequence_tidsets

        return sequence_tidsets(self.universe, self.postings, self.transactions.events, patterns)

    def prepare_for_storage(self) -> None:
        """Build the bitsets of the common items, which are the slow ones, and drop what only mining reads."""
        common = np.flatnonzero(self.postings.lengths >= self.universe.words)[: self.universe.capacity]
        for start in range(0, len(common), self.universe.step):
            self.items.take(common[start : start + self.universe.step])
        self.transactions.baskets = Ragged.from_lists([])

    def item_counts(self) -> np.ndarray:
        """How many baskets have each item."""
        return self.postings.weigh(self.transactions.weights)


class Postings:
    """For each item, the baskets that have it, in order. The item one past the last has none."""

    def __init__(self, baskets: Ragged, items: int, universe: Universe) -> None:
        self._universe = universe
        # A counting sort, a block at a time, so that it needs little memory beyond its result.
        blocks = list(baskets.blocks(max(BLOCK, 8 * items)))
        self.lengths = np.zeros(items + 1, np.int64)  # with repeats inside a basket
        for _, block in blocks:
            self.lengths += np.bincount(block.values, minlength=items + 1)
        self._lists = Ragged.from_sizes(np.empty(len(baskets.values), np.min_scalar_type(len(baskets))), self.lengths)
        free = self._lists.offsets[:-1].copy()
        for span, block in blocks:
            counts = np.bincount(block.values, minlength=items + 1)
            owners = np.repeat(np.arange(span.start, span.stop, dtype=self._lists.values.dtype), np.diff(block.offsets))
            self._lists.values[ranges(free, counts)] = owners.take(stable_order(block.values))
            free += counts

    def __getitem__(self, item: int) -> np.ndarray:
        baskets = self._lists[item]
        return baskets[run_starts(baskets)].astype(np.int64)

    def weigh(self, weights: np.ndarray | None) -> np.ndarray:
        """The total weight of each item's baskets, or else their number."""
        totals = np.zeros(len(self._lists), np.int64)
        for span, block in self._lists.blocks():
            counted = run_starts(block.values)
            counted[block.offsets[:-1][block.sizes > 0]] = True
            totals[span] = block.fold(np.add, counted * (1 if weights is None else weights[block.values]))
        return totals[:-1]

    def bitsets(self, items: np.ndarray) -> np.ndarray:
        return np.array([self._universe.bitset(self._lists[item]) for item in items.tolist()])
