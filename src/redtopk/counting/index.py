"""Transactions on this machine, indexed by item."""

import numpy as np

from ..patterns import Patterns
from ..ragged import Ragged, run_starts
from ..transactions import Transactions
from . import Tidsets
from .bitsets import BitsetCache, Universe
from .itemsets import ItemsetTidsets

BUDGET = 64 << 20  # bytes of bitsets in one cache


class Index:
    """The `Database` for transactions that fit in memory."""

    batch = 64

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
    """For each item, the baskets that have it. The item one past the last has none."""

    def __init__(self, baskets: Ragged, items: int, universe: Universe) -> None:
        self._universe = universe
        self._stride = len(baskets)
        # One array of sorted (item, basket) keys, filled in blocks and sorted in place, needs no other memory.
        dtype = np.uint32 if (items + 1) * len(baskets) < 2**32 else np.int64
        keys = baskets.with_values(np.empty(len(baskets.values), dtype))
        for (span, block), (_, target) in zip(baskets.blocks(), keys.blocks(), strict=True):
            np.multiply(block.values, dtype(self._stride), out=target.values, casting="unsafe")
            target.values += np.repeat(np.arange(span.start, span.stop, dtype=dtype), block.sizes)
        keys.values.sort()
        self._keys = Ragged(keys.values, np.searchsorted(keys.values, np.arange(items + 2, dtype=dtype) * len(baskets)))
        self.lengths = self._keys.sizes[:-1]  # with repeats inside a basket

    def __getitem__(self, item: int) -> np.ndarray:
        keys = self._keys[item]
        return keys[run_starts(keys)].astype(np.int64) - item * self._stride

    def weigh(self, weights: np.ndarray | None) -> np.ndarray:
        """The total weight of each item's baskets, or else their number."""
        totals = np.zeros(len(self._keys), np.int64)
        for span, block in self._keys.blocks():
            counted = run_starts(block.values)
            running = np.append(
                0, np.cumsum(counted if weights is None else counted * weights[block.values % self._stride])
            )
            totals[span] = np.diff(running[block.offsets])
        return totals[:-1]

    def bitsets(self, items: np.ndarray) -> np.ndarray:
        return np.array([self._universe.bitset(self[item]) for item in items.tolist()])
