"""Chance for a difference between two sides of the transactions, such as this month and the rest."""

from collections.abc import Sequence

import numpy as np

from ..data.csr import CSR, spans
from ..data.transactions import Clustering
from .clusters import Clusters
from .regression import Fit, Terms

FEWEST = 20  # rows of a group on each side, for its rate to be compared
_FEWEST_PERIODS = 8  # on each side, for weeks or months to be clusters. With fewer, the change itself passes for noise
_MEMBERS_AT_ONCE = 1 << 20
_TINY = 1e-300


class Sides:
    def __init__(
        self, is_after: np.ndarray, weights: np.ndarray, clusterings: Sequence[Clustering], copy_effect: float = 1
    ) -> None:
        self.is_after, self.weights = is_after, weights
        self.after = is_after.astype(float)
        self.each = np.array([weights * ~is_after, weights * is_after])  # the weights before, and after
        self.totals = self.each.sum(axis=1)
        kept = [self._with_enough_periods(clustering) for clustering in clusterings if self._has(clustering.codes, 2)]
        self.clusters = Clusters(kept, weights, copy_effect)
        self._clusters_within = [Clusters(kept, own) for own in self.each]

    def _with_enough_periods(self, clustering: Clustering) -> Clustering:
        coarser = (periods for periods in clustering.coarser if self._has(periods[clustering.codes], _FEWEST_PERIODS))
        return clustering._replace(coarser=tuple(coarser))

    def _has(self, codes: np.ndarray, number: int) -> bool:
        return all(np.count_nonzero(np.bincount(codes, own)) >= number for own in self.each)

    def share_effects(self, members: CSR) -> np.ndarray:
        """D of the difference in each group's share: how much more unevenly than chance it fills a side's clusters."""
        effects = np.ones(len(members))
        for span in spans(members.sizes + 1, _MEMBERS_AT_ONCE) if self.clusters else ():
            some = members.take(np.arange(span.start, span.stop))
            crowding = np.vstack([clusters.crowding(some) for clusters in self._clusters_within])
            effects[span] = 1 + crowding.max(axis=0).clip(min=0)
        return effects.clip(min=self.clusters.least)

    def standard_error(self, x: np.ndarray, residuals: np.ndarray) -> float:
        """Of the weight of a regressor, from what is left of it and of the outcome once all else is fitted."""
        information = self.weights @ x**2
        if information < 1e-9:
            return np.inf
        variance = self.weights @ (x * residuals) ** 2 * self.clusters.design_effect(x, residuals)
        return float(np.sqrt(variance) / information)

    def means(self, y: np.ndarray, inside: np.ndarray) -> tuple[float, float, float]:
        """The mean before and after among some transactions, and the standard error of the difference."""
        rows = self.each @ inside
        with np.errstate(all="ignore"):
            before, after = self.each @ (inside * y) / rows
        if not rows.all():
            return float(before), float(after), np.nan
        x = inside * (self.is_after - rows[1] / rows.sum())
        return float(before), float(after), self.standard_error(x, y - np.where(self.is_after, after, before))


def divergence(counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Σ O · ln(O/E) over the rows, for counts that are split between the sides."""
    return (counts * np.log(counts.clip(min=_TINY) / expected.clip(min=_TINY))).sum(axis=0)


class Slope(Fit):
    """The outcome against the side, with the controls taken out of both, and a further slope for each pick.

    Its terms are the side, then so many controls, and then the picks.
    """

    def __init__(self, y: np.ndarray, sides: Sides, controls: int) -> None:
        super().__init__(y, sides.weights)
        self._sides, self._controls = sides, controls
        self.fixed = np.array([sides.weights, sides.each[1]])

    def _fit(self, terms: Terms) -> None:
        levels = terms._replace(picks=terms.picks[:, 1:])
        self._moved = self._sides.after - levels.least_squares(self._sides.after, self.weights)[0]
        moved = np.zeros((len(terms.stratum), 1))
        moved[terms.cells, 0] = self._moved
        slopes = np.hstack([levels.picks, moved, moved * levels.picks[:, self._controls :]])
        self.fitted = terms._replace(picks=slopes).least_squares(self.y, self.weights)[0]
        self.residuals = self.y - self.fitted
        if np.abs(self.residuals).max() <= 1e-9 * np.abs(self.y).max():  # rounding errors would pass for a finding
            self.residuals = np.zeros(len(self.y))
        products = self.residuals * self._moved
        self.varying = self.weights * np.array([products, products**2, self._moved**2, self.residuals**2])
        _, self._squares, self._information, self.loss = self.varying.sum(axis=1)

    def surprise(self, *sums: np.ndarray) -> np.ndarray:
        """z² / 2 of the group's own slope, with the greater of the pooled variance and the rows' own."""
        rows, _, total, squares, information, spread = sums
        own = np.maximum(squares, information * spread / np.maximum(rows, 1))
        share = np.minimum(information / max(self._information, _TINY), 0.5)
        variance = (1 - share) ** 2 * own + share**2 * np.maximum(self._squares - squares, 0)
        return np.where(self._is_on_both_sides(*sums) & (variance > 0), total**2 / np.maximum(2 * variance, _TINY), 0)

    def _is_on_both_sides(self, *sums: np.ndarray) -> np.ndarray:
        return np.minimum(sums[1], sums[0] - sums[1]) > FEWEST - 0.5

    def design_effect(self, inside: np.ndarray) -> float:
        share = self.varying[2] @ inside / max(self._information, _TINY)
        x = (inside - share) * self._moved
        slope = self.weights @ (x * self.residuals) / max(self.weights @ x**2, _TINY)
        return self._sides.clusters.design_effect(x, self.residuals - slope * x)

    def excess(self, *sums: np.ndarray) -> np.ndarray:
        return sums[2]

    def agreeing(self, *sums: np.ndarray) -> np.ndarray:
        return sums[0]

    def bounding(self) -> np.ndarray:
        return self.fixed

    def bound(self, *sums: np.ndarray) -> np.ndarray:
        """Twice its rows, by the Cauchy-Schwarz inequality."""
        return np.where(self._is_on_both_sides(*sums), 2 * sums[0], -np.inf)
