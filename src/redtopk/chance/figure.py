"""A rate, a mean or a ratio, as a numerator and a denominator for each row."""

from typing import NamedTuple

import numpy as np

from ..data.transactions import Outcome
from .sides import Sides

_EXTREME = 5  # rows at each end, which the search clips


class Figure(NamedTuple):
    a: np.ndarray
    b: np.ndarray
    statistic: str
    are_sums: bool  # whether a row stands for many
    are_counts: bool  # whether `a` counts events, whose noise is then known

    @classmethod
    def of(cls, outcome: Outcome, case: int = 0) -> "Figure":
        if outcome.cases:
            return cls((outcome.values == case).astype(float), np.ones(len(outcome.values)), "rate", False, True)
        a, b = outcome.values.astype(float), outcome.denominators
        if b is None:
            return cls(a, np.ones(len(a)), "mean", False, False)
        are_counts = bool(a.min() >= 0 and not (a % 1).any() and a.sum() <= b.sum())
        is_share = are_counts and (a <= b).all() and not (b % 1).any()
        return cls(a, b, "rate" if is_share else "ratio", True, are_counts)

    def tamed(self, sides: Sides) -> np.ndarray:
        """The numerators with the few most extreme of each side clipped, so that one row hides no finding."""
        a = self.a.copy()
        for own in sides.each > 0 if self.statistic == "mean" else ():
            number = min(_EXTREME, int(own.sum()) // 100, int(np.count_nonzero(a[own])) // 20)
            low, high = np.partition(a[own], [number, -1 - number])[[number, -1 - number]]
            a[own] = a[own].clip(low, high)
        return a
