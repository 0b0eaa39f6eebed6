"""Upper bounds on the score of a pattern, and of all that grow out of it.

Patterns come as a matrix of item ids, with a matrix of their counts by stratum.
"""

import math
from bisect import bisect_left

import numpy as np

from ..counting import Database, count_parts
from ..counting.by_stratum import ByStratum
from ..data.csr import CSR
from ..data.patterns import Kind
from ..data.wording import plural
from ..measures.formulas import Measure
from .surprise import CHANCE, deviance, most_per_transaction, upper_bound

_PEAK = 0.2031878699799799  # the share p at which p · g(p) is highest


class CountBound:
    """From the support count alone. With no ceiling, it only ranks the patterns when there are too many."""

    is_bound = True
    needs_expected = False

    def __init__(self, database: Database, measure: Measure) -> None:
        self._total = database.total
        self._ceiling = measure.ceiling or (lambda count, total: count / total)
        self.is_bound = measure.ceiling is not None
        self.negligible = self._of_count(1)  # a floor below this prunes nothing worth the rounds

    def cost(self, size: int, k: int) -> int:
        """Of scoring a contender exactly and comparing it with k picks, in counts beyond the usual."""
        return 0

    def _of_count(self, count: int) -> float:
        return float(self._ceiling(np.array(count), self._total))

    def of_growth(self, patterns: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return self._ceiling(counts.sum(axis=1), self._total)

    def of_items(self, counts: ByStratum) -> np.ndarray:
        """`of_growth` for every item alone."""
        return self.of_growth(np.arange(len(counts))[:, None], counts.totals[:, None])

    def of_itself(self, patterns: np.ndarray, counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
        """`expected` is that of one of its splits."""
        return self.of_growth(patterns, counts)

    def least_counts(self, patterns: np.ndarray, floor: float) -> np.ndarray:
        """The support count that a larger pattern needs."""
        return np.full(len(patterns), self.count_at(floor))

    def count_at(self, floor: float) -> int:
        return bisect_left(range(self._total + 1), floor, key=self._of_count)

    def spell(self, floor: float) -> str:
        return f"are in at least {plural(self.count_at(floor), 'transaction')}"


def most_by_item(database: Database, items: np.ndarray) -> np.ndarray:
    """g(p) of these items, by stratum."""
    if database.blanks:
        return most_per_transaction(database.blanks.least_shares[items])
    return most_per_transaction(count_parts(database, CSR.from_matrix(items[:, None])) / database.strata)


def _most_of_all(database: Database) -> ByStratum:
    if database.blanks:
        return ByStratum.of_matrix(most_per_transaction(database.blanks.least_shares))
    counts = database.item_counts
    return counts.with_values(most_per_transaction(counts.values / database.strata.take(counts.strata.values)))


class SurpriseBound(CountBound):
    """Σ O · g(p) over the strata, where p is the share of an item that can be alone on a side: the first, or any."""

    needs_expected = True
    _least_effect = 1.0

    def __init__(self, database: Database, kind: Kind, least_effect: float = 1) -> None:
        """`least_effect` is a design effect that every pattern has."""
        most, self._least_effect = _most_of_all(database), least_effect
        self._most = most.with_values(most.values / least_effect)
        self._highest = self._most.strata.fold(np.maximum, self._most.values)
        self._anchors = slice(None if kind is Kind.ITEMSET else 1)
        self._has_all_splits = kind is Kind.ITEMSET
        self.negligible = 0.01

    def cost(self, size: int, k: int) -> int:
        return (2 ** min(size - 1, 16) - 2) * self._has_all_splits + k // 4

    def of_growth(self, patterns: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return upper_bound(counts, map(self._most.rows, patterns[:, self._anchors].T))

    def of_items(self, counts: ByStratum) -> np.ndarray:
        if self._most.strata is counts.strata:
            return counts.strata.fold(np.add, counts.values * self._most.values)
        items = np.arange(len(counts))
        return self.of_growth(items[:, None], counts.rows(items))

    def of_itself(self, patterns: np.ndarray, counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
        return deviance(counts.sum(axis=1), expected) / self._least_effect

    def least_counts(self, patterns: np.ndarray, floor: float) -> np.ndarray:
        return floor / self._highest.take(patterns[:, self._anchors]).min(axis=1).clip(min=1e-200)

    def spell(self, floor: float) -> str:
        return f"could have a surprise of {floor:.4g} or more"


class AnySideBound(SurpriseBound):
    """For rules with several items on the right. A side's share is at least the pattern's own."""

    needs_expected = False

    def __init__(self, database: Database) -> None:
        self._strata, self._has_all_splits = database.strata, False
        self.negligible = 0.01

    def of_growth(self, patterns: np.ndarray, counts: np.ndarray) -> np.ndarray:
        shares = (counts / self._strata).clip(max=_PEAK)
        return (shares * most_per_transaction(shares)) @ self._strata

    def of_items(self, counts: ByStratum) -> np.ndarray:
        totals = self._strata.take(counts.strata.values)
        shares = (counts.values / totals).clip(max=_PEAK)
        return counts.strata.fold(np.add, shares * most_per_transaction(shares) * totals)

    def of_itself(self, patterns: np.ndarray, counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
        return self.of_growth(patterns, counts)

    def least_counts(self, patterns: np.ndarray, floor: float) -> np.ndarray:
        return np.full(len(patterns), floor / math.log(self._strata.max() + 1))


class ValueBound(CountBound):
    """An item's sales in O baskets are at most those in its O best."""

    needs_expected = True

    def __init__(self, database: Database, max_size: int) -> None:
        assert database.sales
        self._sales, self._total, self._max_size = database.sales, database.total, max_size
        # The logarithm of a tail is at least −O · ln(O/E), and any pattern is one of many.
        self._least_evidence = math.log(len(database.vocabulary) / CHANCE)
        self.negligible = self._of_count(self._total) * 1e-4

    def _of_count(self, count: int) -> float:
        return self._max_size * float(self._sales.most_of_any(np.array(count)))

    def _of_sales(self, patterns: np.ndarray, totals: np.ndarray) -> np.ndarray:
        return self._sales.most(patterns, totals[:, None]).sum(axis=1)

    def of_growth(self, patterns: np.ndarray, counts: np.ndarray) -> np.ndarray:
        totals = counts.sum(axis=1)
        return self._of_sales(patterns, totals) + (self._max_size - patterns.shape[1]) * self._sales.most_of_any(totals)

    def of_itself(self, patterns: np.ndarray, counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
        totals = counts.sum(axis=1)
        could_beat_chance = totals * np.log(totals / expected) >= self._least_evidence
        return np.where(could_beat_chance, self._of_sales(patterns, totals) * (1 - expected / totals), -np.inf)

    def spell(self, floor: float) -> str:
        return f"could have an excess value of {floor:,.0f} or more"
