"""A figure on two sides, and the surprise of a group that did not change as the other rows did."""

import math
from abc import abstractmethod
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from .clusters import persistence
from .inference import Noise
from .regression import Fit, Sums, Terms
from .sides import Sides

_LAGGARD = 0.5  # of its surprise counts, for a group that moved less than the others
_SLIGHT = 1e-3  # of all the amounts; a total with less is listed only if it is sure
TINY = 1e-100


class Difference(NamedTuple):
    before: float
    after: float
    margin: float  # of after less before, at 95%


class Evidence(NamedTuple):
    """A line's surprise against the noise of single rows, and against that of days and customers too."""

    of_rows: float
    of_clusters: float


class ChangeFit(Fit):
    """The rows that no line has yet, against one change for all of them. A search finds the group that differs most."""

    statistic: str  # "rate" for a share, "ratio", "mean" or "total"
    scales: Sequence[int] = (0,)  # on which "one change for all" can be meant
    scale = 0  # that of the search
    vectors: np.ndarray  # what `varying` is before any line

    def __init__(self, values: np.ndarray, sides: Sides) -> None:
        super().__init__(values, sides.weights)
        self.sides = sides
        self.residuals = values
        self.is_left = np.zeros(0, bool)

    def among(self, is_left: np.ndarray) -> None:
        if np.array_equal(is_left, self.is_left):
            return
        self.is_left = is_left
        self.varying = self.vectors if is_left.all() else self.vectors * is_left
        self.everyone = np.append(self.total, self.varying.sum(axis=1))

    @abstractmethod
    def deviances(self, sums: Sums, everyone: Sums) -> np.ndarray:
        """By scale, half the deviance of a group and of the others among `everyone`, against one change for all."""

    @abstractmethod
    def move(self, sums: Sums) -> np.ndarray:
        """How far some rows moved, whatever their size and level."""

    def rise(self, sums: Sums) -> np.ndarray:
        """The same in the figure's own units. A rate's is a share of the room that it has."""
        return self.move(sums)

    @abstractmethod
    def figure(self, weights: np.ndarray) -> float: ...

    @abstractmethod
    def estimate_noise(self, lines: np.ndarray) -> None:
        """Set the dispersion, given each row's line. Everyone else is in line 0."""

    @abstractmethod
    def evidence(self, inside: np.ndarray, compared: np.ndarray, named: Collection[str]) -> Evidence:
        """`compared` is `inside`, with the rows before that a one-sided line is compared with.

        The clusters of the columns that are `named` are the line's subject, and do not count.
        """

    @abstractmethod
    def difference(self, inside: np.ndarray, named: Collection[str] = ()) -> Difference: ...

    def others(self, sums: Sums, everyone: Sums | None = None) -> list[Any]:
        return [whole - own for whole, own in zip(self.everyone if everyone is None else everyone, sums, strict=True)]

    def surprise(self, *sums: np.ndarray) -> np.ndarray:
        return self._naming_what_moved(self.deviances(sums, self.everyone)[self.scale], sums, self.others(sums))

    def surprise_on_all_scales(self, sums: Sums) -> float:
        """Their mean, by which the leaders of different scales are compared."""
        return float(self._naming_what_moved(self.deviances(sums, self.everyone).mean(), sums, self.others(sums)))

    def _naming_what_moved(self, deviance: np.ndarray, sums: Sums, others: Sums) -> np.ndarray:
        """So "phones fell" beats "desktops did not", and the one country where a test failed is still named."""
        return deviance * np.where(abs(self.move(sums)) >= abs(self.move(others)), 1, _LAGGARD)

    def excess(self, *sums: np.ndarray) -> np.ndarray:
        return self.move(sums) - self.move(self.others(sums))

    def agreeing(self, *sums: np.ndarray) -> np.ndarray:
        return sums[0]

    def bounding(self) -> np.ndarray:
        return self.fixed

    def bound(self, *sums: np.ndarray) -> np.ndarray:
        return np.full(len(sums[0]), np.inf)

    def _fit(self, terms: Terms) -> None:
        """Lines do not overlap, so `among` takes the place of terms."""


class TotalFit(ChangeFit):
    """With dates, no change means the same total on each day that has rows."""

    statistic = "total"

    def __init__(self, values: np.ndarray, sides: Sides, cells: np.ndarray) -> None:
        """Rows of one cell agree in all their labels."""
        super().__init__(values, sides)
        self._cells = cells
        self.fixed = 2 * sides.weights[None]  # so that one row can be a group
        self.vectors = np.vstack([sides.each * abs(values), sides.each * values])

    def deviances(self, sums: Sums, everyone: Sums) -> np.ndarray:
        """χ² / 2, which returns and losses leave defined. Sizes are the sums of amounts without their signs."""
        size, whole = sums[1] + sums[2], max(everyone[1] + everyone[2], TINY)
        later, share = everyone[2] / whole, size / whole
        excess = (sums[4] - share * everyone[4]) * (1 - later) - (sums[3] - share * everyone[3]) * later
        variance = size * (1 - share) * later * (1 - later)
        return np.where(variance > 1e-6 * whole, excess**2 / np.maximum(2 * variance, TINY), 0)[None]

    def move(self, sums: Sums) -> np.ndarray:
        then, now = self.sides.day_counts
        return (sums[4] / now - sums[3] / then) / np.maximum(sums[1] / then + sums[2] / now, TINY)

    def figure(self, weights: np.ndarray) -> float:
        return float(weights @ self.y)

    def estimate_noise(self, lines: np.ndarray) -> None:
        sizes = self.weights * abs(self.y) * (lines == 0)
        later = sizes @ self.sides.is_after / max(sizes.sum(), TINY)
        scores = self.y * (self.sides.is_after - later) * (lines == 0)
        dispersion = self._of_rows(scores) / max(sizes.sum() * later * (1 - later), TINY)
        self.dispersion = max(dispersion, 1e-6 * self.weights @ abs(self.y), TINY)

    def _of_rows(self, scores: np.ndarray) -> float:
        """The variance of their sum. In a table of sums, pairing the cells takes their sizes out of it."""
        by_cell = np.bincount(self._cells, self.weights * scores)
        return float(min(self.weights @ scores**2, by_cell @ by_cell))

    def _noise(self, scores: np.ndarray, named: Collection[str]) -> Noise:
        """The variance of their sum, by days if there are any, and at least by any other clusters."""
        sides, days = self.sides, self.sides.days
        noise = Noise(max(self._of_rows(scores), TINY))
        if days:
            keys = 2 * days.codes + sides.is_after
            rows = np.bincount(keys, self.weights)[keys].clip(min=1)
            scores = scores - (sides.each @ scores / sides.day_counts)[sides.is_after.view(np.int8)] / rows
            by_day = np.bincount(days.codes, self.weights * scores)
            count = np.count_nonzero(np.bincount(days.codes, self.weights))
            variance = by_day @ by_day * count / max(count - 2, 1)
            noise = Noise(max(variance * persistence(by_day), TINY), count / persistence(by_day) - 2)
        others = (clusters for clusters in sides.clusterings if clusters.days is None and clusters.column not in named)
        variances = (np.square(np.bincount(clusters.codes, self.weights * scores)).sum() for clusters in others)
        return noise._replace(effect=float(max([noise.effect, *variances])))

    def evidence(self, inside: np.ndarray, compared: np.ndarray, named: Collection[str]) -> Evidence:
        sums, whole = self.sums(inside), max(self.everyone[1] + self.everyone[2], TINY)
        share, later = (sums[1] + sums[2]) / whole, self.everyone[2] / whole
        scores = self.y * self.is_left * (inside - share) * (self.sides.is_after - later)
        surprise = self._noise(scores, named).discounted((self.weights @ scores) ** 2 / 2)
        is_slight = sums[1] + sums[2] < _SLIGHT * (self.weights @ abs(self.y))
        return Evidence(surprise if is_slight else math.inf, surprise)  # what was booked is no sample

    def difference(self, inside: np.ndarray, named: Collection[str] = ()) -> Difference:
        before, after = (self.figure(own * inside) for own in self.sides.each)
        noise = self._noise(self.y * inside * np.where(self.sides.is_after, 1, -1), named)
        return Difference(before, after, noise.margin(1))
