"""A table's empty cells. Columns are compared on the rows in which all of them are filled."""

from functools import cached_property
from itertools import combinations

import numpy as np

from ..data.csr import CSR
from .bitsets import BitsetCache, Intersections
from .postings import Postings

_TRIED = 4  # of the columns with most blanks, in every combination


class Blanks:
    def __init__(self, index: Postings) -> None:
        self._index = index
        places = {column: place for place, column in enumerate(index.transactions.blanks)}
        columns = map(index.vocabulary.columns.get, [*index.vocabulary.names, ""])
        # By id, the place of its column among those with blanks, or else the number of those.
        self.column_of = np.array([places.get(column or "", len(places)) for column in columns])
        self._filled = np.vstack([index.filled, index.universe.bitset(index.positions)])
        self.totals = index.universe.count_by_stratum(self._filled)
        self._cache = BitsetCache(index.universe, len(self.column_of) + len(self._filled), self._build)

    def _build(self, terms: np.ndarray) -> np.ndarray:
        """The bitsets of terms, which are numbered as the items and then the filled rows of each column."""
        bitsets = self._filled.take(terms - len(self.column_of), axis=0, mode="clip")
        is_item = terms < len(self.column_of)
        if is_item.any():
            bitsets[is_item] = self._index.item_bitsets.take(terms[is_item])
        return bitsets

    def _count(self, terms: CSR) -> np.ndarray:
        terms = terms.as_sets()
        distinct, places = np.unique(terms.first_equal(), return_inverse=True)
        return Intersections(self._index.universe, terms, self._cache).by_stratum(distinct).take(places, axis=0)

    def count(self, items: CSR, filled: CSR) -> np.ndarray:
        """By stratum, the rows that have the items, and any value in the columns of the `filled` ones."""
        return self._count(items.beside(filled.with_values(len(self.column_of) + self.column_of.take(filled.values))))

    def count_sides(self, items: CSR, is_left: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        neither = np.zeros_like(is_left)
        left, right, total = (self.count(items.keep(side), items) for side in (is_left, ~is_left, neither))
        return left, right, total.clip(min=1)

    @cached_property
    def least_shares(self) -> np.ndarray:
        """By id and stratum: no comparison of columns gives an item that occurs a smaller share of the rows.

        The few emptiest columns are tried in and out. The others count as in for the item, and out for the rows.
        """
        items, emptiest = len(self.column_of), len(self.column_of) + np.argsort(self.totals[:-1].sum(axis=1))
        shares, everything = np.ones((items, self.totals.shape[1])), items + len(self.totals) - 1
        for size in range(_TRIED + 1):
            for columns in combinations(emptiest[:_TRIED].tolist(), size):
                filled = np.tile([*columns, *emptiest[_TRIED:], everything], (items, 1))
                counts = self._count(CSR.from_matrix(np.column_stack([np.arange(items), filled])))
                rows = self._count(CSR.from_lists([[*columns, everything]]))
                shares = np.minimum(shares, counts.clip(min=1) / rows.clip(min=1))
        return shares
