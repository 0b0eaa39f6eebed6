"""Scores that start as upper bounds, and are made exact only where they could lead."""

from collections.abc import Callable

import numpy as np

from ..counting.sums import highest
from ..selection.greedy import MARGIN


class LazyScores:
    def __init__(self, bounds: np.ndarray, exact: Callable[[np.ndarray], np.ndarray]) -> None:
        """`exact` scores the candidates at some places, with −inf for what turns out to be no candidate."""
        self._exact = exact
        self.bounds = bounds
        self.scores = bounds.copy()
        self.is_exact = np.zeros(len(bounds), bool)

    def extend(self, bounds: np.ndarray) -> None:
        self.bounds, self.scores = np.append(self.bounds, bounds), np.append(self.scores, bounds)
        self.is_exact = np.append(self.is_exact, np.zeros(len(bounds), bool))

    def settle(self, places: np.ndarray) -> None:
        """Make these scores exact."""
        places = places[~self.is_exact[places]]
        if len(places):
            self.scores[places], self.is_exact[places] = self._exact(places), True

    def among(self, is_left: np.ndarray) -> np.ndarray:
        """The scores, with −inf for the candidates that are not left."""
        return np.where(is_left, self.scores, -np.inf)

    def tighten(self, is_left: np.ndarray, batch: int) -> bool:
        """Settle a batch of the highest bounds, if one of them could win or tie. Says whether one could."""
        scores = self.among(is_left)
        if self.is_exact[scores >= floor_to_lead(scores)].all():
            return False
        self.settle(highest(self.among(is_left & ~self.is_exact), batch))
        return True

    def settle_leaders(self, is_left: np.ndarray, batch: int) -> np.ndarray:
        """The scores of those that are left, exact for all that win or tie."""
        while self.tighten(is_left, batch):
            batch *= 2
        return self.among(is_left)


def floor_to_lead(scores: np.ndarray) -> float:
    """The least score that could tie with the highest. It is finite."""
    top = float(scores.max(initial=-np.inf))
    return max(top - MARGIN * abs(top), -np.finfo(float).max)
