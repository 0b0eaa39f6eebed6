"""The integer counts that every measure is computed from."""

from collections.abc import Callable
from functools import cached_property
from typing import Protocol

import numpy as np

from ..data.csr import CSR


class Baseline(Protocol):
    """What chance would give, and how far the patterns exceed that."""

    @property
    def expected(self) -> np.ndarray: ...
    @property
    def surprise(self) -> np.ndarray: ...
    @property
    def beats_chance(self) -> np.ndarray: ...


class Excess(Protocol):
    """What the measures that allow for chance need. It takes more counting, which is done when it is asked for."""

    @property
    def counts(self) -> np.ndarray: ...
    @property
    def value(self) -> np.ndarray: ...
    @property
    def chance(self) -> Baseline: ...


class RuleCounts:
    """For rules A => B over n transactions: how many have A (`a`), B (`b`) and both (`ab`).

    The fields are floats, whose products cannot overflow. Only D subtracts products, and it is exact.
    """

    def __init__(self, n: int, a: np.ndarray, b: np.ndarray, ab: np.ndarray) -> None:
        self.n = float(n)
        self.a, self.b, self.ab = a.astype(float), b.astype(float), ab.astype(float)

    @cached_property
    def x(self) -> np.ndarray:
        """The counter-examples: A without B."""
        return self.a - self.ab

    @cached_property
    def d(self) -> np.ndarray:
        """D = n·n_ab − n_a·n_b, which is zero at independence."""
        exact = np.int64 if self.n < 2**31 else object
        a, b, ab = (counts.astype(np.int64).astype(exact) for counts in (self.a, self.b, self.ab))
        return (int(self.n) * ab - a * b).astype(float)

    @cached_property
    def z(self) -> np.ndarray:
        """The implication index, negated so that higher is better."""
        return self.d / np.sqrt(self.n * self.a * (self.n - self.b))


class ItemsetCounts:
    """For itemsets over n transactions: how many have each itemset, and how many each single item."""

    def __init__(self, n: int, count: np.ndarray, items: CSR, count_items: Callable[[], np.ndarray]) -> None:
        self.n = float(n)
        self.count = count.astype(float)
        self.items = items
        self._count_items = count_items

    def over_items(self, operation: np.ufunc, scale: float = 1) -> np.ndarray:
        """`operation` over the counts of each itemset's items."""
        return self.items.reduce(operation, self._count_items() / scale)
