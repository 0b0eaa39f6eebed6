"""Moulton's design effect of a group, where transactions share a customer, an id or a period.

D = 1 + ρ · (Σ over clusters (Σx)² / Σx² − 1). x is being in the group, less its mean, and ρ is the share of the
residuals' variance that lies between the clusters. Of several ways to cluster, the greatest D counts.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..counting.sums import tally
from ..data.csr import CSR
from ..data.transactions import Clustering
from .inference import Noise

_TINY = 1e-9


class _Level(NamedTuple):
    """One way to cluster. A date has four."""

    column: str | None
    of_finest: np.ndarray  # its cluster for each code of its clustering
    sizes: np.ndarray
    has_days: bool = False


class _Shares(NamedTuple):
    """How many transactions some groups have in each cluster where they have any."""

    groups: np.ndarray
    clusters: np.ndarray
    counts: np.ndarray


class Clusters:
    def __init__(self, clusterings: Sequence[Clustering], weights: np.ndarray, least: float = 1) -> None:
        """No D is below `least`."""
        self.least = least
        self._clusterings, self._weights, self._total = clusterings, weights, float(weights.sum())
        self._levels: list[list[_Level]] = []
        for clustering in clusterings:
            sizes = np.bincount(clustering.codes, weights)
            mappings = (np.arange(len(sizes)), *clustering.coarser)
            finest, *coarser = (_Level(clustering.column, m, np.bincount(m, sizes)) for m in mappings)
            self._levels.append([finest._replace(has_days=clustering.days is not None), *coarser])

    def __bool__(self) -> bool:
        return bool(self._clusterings)

    def design_effects(
        self, members: CSR, residuals: np.ndarray, named: Sequence[Collection[str]], hidden: float = 0
    ) -> np.ndarray:
        """D of each group, with ρ from the residuals once that group is fitted.

        `named` has the columns of which each group names a value. Their clusters are its subject, and do not count.
        `hidden` is the sum of squares within the transactions, if each is the mean of several units.
        """
        residuals = self._centred(residuals)
        rows, excess = (members.reduce(np.add, vector) for vector in (self._weights, self._weights * residuals))
        share = rows / self._total
        slope = excess / np.maximum(rows * (1 - share), _TINY)
        left = self._weights @ residuals**2 + hidden - slope * excess
        effects = np.full(len(members), self.least, float)
        for (level, shares), sums in zip(self._shares(members), self._sums(residuals), strict=True):
            means = sums / level.sizes.clip(min=_TINY)
            with_means = np.bincount(shares.groups, shares.counts * means[shares.clusters], len(members))
            squares = shares.counts**2 / level.sizes.clip(min=_TINY)[shares.clusters]
            between_groups = np.bincount(shares.groups, squares, len(members)) - rows * share
            between = sums @ means - 2 * slope * with_means + slope**2 * between_groups
            effect = 1 + self._correlation(level, between, left) * self._crowding(level, shares, rows)
            counts = np.array([level.column not in columns for columns in named])
            effects = np.where(counts, np.maximum(effects, effect), effects)
        return effects

    def floor(self, residuals: np.ndarray, hidden: float) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
        """A lower bound on D, from a group's rows and its sum of residuals. Groups must be made of whole clusters.

        Fitting such a group leaves the squares within the clusters as they are, which gives ρ. It is least crowded
        if it and the rest both have the smallest clusters.
        """
        [[level]], residuals = self._levels, self._centred(residuals)
        [sums], sizes = self._sums(residuals), np.sort(level.sizes)
        between, total = sums**2 @ (1 / level.sizes.clip(min=_TINY)), self._weights @ residuals**2 + hidden
        reached, squares = np.append(0, np.cumsum(sizes)), np.append(0, np.cumsum(sizes**2))

        def at_least(rows: np.ndarray, excess: np.ndarray) -> np.ndarray:
            share = rows / self._total
            spread = np.maximum(rows * (1 - share), _TINY)
            inside, outside = (np.interp(some, reached, squares) for some in (rows, self._total - rows))
            crowding = ((1 - share) ** 2 * inside + share**2 * outside) / spread - 1
            fitted = excess**2 / spread
            return 1 + self._correlation(level, between - fitted, total - fitted) * crowding.clip(min=0)

        return at_least

    def noise(self, x: np.ndarray, residuals: np.ndarray, variance: float, named: Collection[str] = ()) -> Noise:
        """Of Σ x · residual, which has this `variance` among independent rows. `x` is already fitted in the residuals.

        A cluster may also have a shock of its own within a group alone, so the sandwich estimate counts too.
        """
        worst = Noise(self.least)
        if not self or variance <= 0:
            return worst
        levels = (level for levels in self._levels for level in levels)
        sums = zip(self._sums(x), self._sums(x**2), self._sums(x * residuals), strict=True)
        for level, rho, (of_x, squares, together) in zip(levels, self.correlations(residuals), sums, strict=True):
            count = squares.sum() ** 2 / max(squares @ squares, 1e-300)  # of equal clusters that would weigh as much
            stretch = persistence(together[squares > 0]) if level.has_days else 1
            sandwich = together @ together / variance * stretch * count / max(count - 2, 1)
            effect = float(max(sandwich, 1 + rho * (of_x @ of_x / max(squares.sum(), 1e-300) - 1)))
            if effect > worst.effect and level.column not in named:
                worst = Noise(effect, max(count / stretch - 2, 1) * (effect / (effect - 1)) ** 2)
        return worst

    def correlations(self, residuals: np.ndarray, hidden: float = 0) -> np.ndarray:
        """ρ of each way to cluster, before any further group is fitted."""
        residuals = self._centred(residuals)
        levels, total = (level for levels in self._levels for level in levels), self._weights @ residuals**2 + hidden
        return np.array(
            [
                self._correlation(level, sums**2 @ (1 / level.sizes.clip(min=_TINY)), total)
                for level, sums in zip(levels, self._sums(residuals), strict=True)
            ]
        )

    def crowding(self, members: CSR) -> np.ndarray:
        """What ρ is multiplied by, for each way to cluster (rows) and each group (columns)."""
        rows = members.reduce(np.add, self._weights)
        return np.array([self._crowding(level, shares, rows) for level, shares in self._shares(members)])

    @property
    def usual_crowding(self) -> np.ndarray:
        """The same for a group that is made of whole clusters."""
        return np.array([level.sizes @ level.sizes / self._total - 1 for levels in self._levels for level in levels])

    def _centred(self, residuals: np.ndarray) -> np.ndarray:
        return residuals - self._weights @ residuals / self._total

    def _sums(self, residuals: np.ndarray) -> Iterator[np.ndarray]:
        for clustering, levels in zip(self._clusterings, self._levels, strict=True):
            sums = np.bincount(clustering.codes, self._weights * residuals)
            yield from (np.bincount(level.of_finest, sums) for level in levels)

    def _shares(self, members: CSR) -> Iterator[tuple[_Level, _Shares]]:
        owners, weights = members.owners().astype(np.int64), self._weights.take(members.values)
        for clustering, levels in zip(self._clusterings, self._levels, strict=True):
            finest = _Shares(owners, clustering.codes.take(members.values), weights)
            for level in levels:
                width = len(level.sizes)
                cells = finest.groups * width + level.of_finest.take(finest.clusters)
                cells, counts = tally(cells, len(members) * width, finest.counts)
                shares = _Shares(*np.divmod(cells, width), counts)
                yield level, shares
                if level is levels[0]:
                    finest = shares

    def _crowding(self, level: _Level, shares: _Shares, rows: np.ndarray) -> np.ndarray:
        """Σ (Σx)² / Σx² − 1."""
        share = rows / self._total
        terms = shares.counts * (shares.counts - 2 * share[shares.groups] * level.sizes[shares.clusters])
        squares = np.bincount(shares.groups, terms, len(rows)) + share**2 * (level.sizes @ level.sizes)
        return squares / np.maximum(rows * (1 - share), _TINY) - 1

    def _correlation(self, level: _Level, between: np.ndarray, total: np.ndarray) -> np.ndarray:
        """ρ, from the sums of squares between the clusters and in all."""
        within = (total - between) / max(self._total - np.count_nonzero(level.sizes), 1)
        return (1 - within / np.maximum(total / (self._total - 1), _TINY)).clip(0, 1)


def persistence(by_day: np.ndarray) -> float:
    """How much more a sum of days varies if each is like the one before, as with weather."""
    if len(by_day) < 8 or not by_day.any():
        return 1
    rho = by_day[1:] @ by_day[:-1] / (by_day @ by_day)
    rho = min(rho + 2 * (1 + 3 * rho) / len(by_day), 0.9)  # fitting two sides' means takes so much away
    return float((1 + rho) / (1 - rho)) if rho > len(by_day) ** -0.5 else 1
