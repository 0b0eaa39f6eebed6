"""Chance for pairs of items, from the items' counts alone."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..counting import Database
from ..counting.blanks import Blanks
from ..counting.by_stratum import ByStratum
from ..counting.sums import Keyed
from ..data.csr import CSR, batches, run_starts
from .bounds import CountBound
from .factors import factors_of_splits
from .splits import Splits
from .surprise import expected_count, log_tail

_SLICE = 1 << 16  # counts by stratum that are multiplied at once

PairTest = Callable[[np.ndarray, np.ndarray], np.ndarray]


def may_pair(groups: np.ndarray, marks: list[np.ndarray], a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Whether the two are of different groups, and one of them is named by each filter."""
    return np.logical_and.reduce([groups.take(a) != groups.take(b), *(one.take(a) | one.take(b) for one in marks)])


class PairChance(NamedTuple):
    """All that scoring a pair takes, so that it can be done where the pairs are summed."""

    items: np.ndarray
    item_counts: ByStratum
    strata: np.ndarray
    blanks: Blanks | None
    bound: CountBound
    least_count: int
    is_allowed: PairTest

    @classmethod
    def of(
        cls, database: Database, items: np.ndarray, bound: CountBound, least_count: int, is_allowed: PairTest
    ) -> "PairChance":
        return cls(items, database.item_counts, database.strata, database.blanks, bound, least_count, is_allowed)

    def pairs(self, keys: np.ndarray) -> np.ndarray:
        return self.items.take(np.column_stack(np.divmod(keys, len(self.items))))

    def expected(self, pairs: np.ndarray) -> np.ndarray:
        def of(some: np.ndarray) -> np.ndarray:
            if self.blanks:
                return expected_count(*self.blanks.count_sides(CSR.from_matrix(some), np.arange(some.size) % 2 == 0))
            left, right = map(self.item_counts.rows, some.T)
            return np.multiply(left, right, dtype=float) @ (1 / self.strata)

        return np.concatenate([np.zeros(0), *map(of, batches(pairs, max(_SLICE // len(self.strata), 1)))])

    def with_counts_of(self, found: Keyed, least: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The places, items, counts and expected counts of the pairs that reach the `least` count of both items."""
        due = np.flatnonzero(found.sums[:, 0] >= least.min())
        later, earlier = np.divmod(found.keys.take(due), len(self.items))
        counts = found.sums[:, 0].take(due).astype(np.int64)
        is_due = counts >= np.maximum(least.take(later), least.take(earlier))
        due, later, earlier, counts = (values[is_due] for values in (due, later, earlier, counts))
        pairs, starts = self.items.take(np.column_stack([later, earlier])), run_starts(later)
        if not self.blanks and not self.item_counts.is_dense:
            expected = self.item_counts.products(pairs, 1 / self.strata)
        elif self.blanks or np.count_nonzero(starts) * len(self.items) > 8 * len(due):
            expected = self.expected(pairs)
        else:  # most pairs of these later items occur, so one product serves them all
            block = self.item_counts.rows(pairs[starts, 0]) / self.strata @ self.item_counts.rows(self.items).T
            expected = block[np.cumsum(starts) - 1, earlier]
        return due, pairs, counts, expected

    def bounds(self, found: Keyed, bar: float) -> np.ndarray:
        least = np.maximum(self.bound.least_counts(self.items[:, None], bar), self.least_count)
        due, pairs, counts, expected = self.with_counts_of(found, least)
        bounds = np.full(len(found.keys), -np.inf)
        bounds[due] = np.where(
            self.is_allowed(*pairs.T), self.bound.of_itself(pairs, counts[:, None], expected), -np.inf
        )
        return bounds

    def splits(self, database: Database, pairs: np.ndarray, counts: np.ndarray) -> Splits:
        """The one split of each pair. Only for data without empty cells, where the items' counts are known."""
        expected, totals = self.expected(pairs), self.item_counts.totals
        rarer = np.minimum(totals.take(pairs[:, 0]), totals.take(pairs[:, 1]))
        is_left = np.arange(pairs.size) % 2 == 0
        expected = np.minimum(expected * factors_of_splits(database, CSR.from_matrix(pairs), is_left), rarer)
        return Splits(expected, log_tail(counts, expected, rarer), is_left)
