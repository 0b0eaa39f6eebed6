"""Chance for a difference between two sides of the transactions, such as this month and the rest."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..data.csr import CSR, spans
from ..data.transactions import Clustering
from .clusters import Clusters

_FEWEST_PERIODS = 8  # on each side, for weeks or months to be clusters. With fewer, the change itself passes for noise
_MEMBERS_AT_ONCE = 1 << 20
NEW_SHARE = 0.02  # of its share on one side; what has no more of a share on the other is new, or gone


class Sides:
    def __init__(
        self, is_after: np.ndarray, weights: np.ndarray, clusterings: Sequence[Clustering], copy_effect: float = 1
    ) -> None:
        self.is_after, self.weights = is_after, weights
        self.each = np.array([weights * ~is_after, weights * is_after])  # the weights before, and after
        self.totals = self.each.sum(axis=1)
        kept = [self._with_enough_periods(clustering) for clustering in clusterings if self._has(clustering.codes, 2)]
        self.clusterings = kept
        self.clusters = Clusters(kept, weights, copy_effect)

    @cached_property
    def days(self) -> Clustering | None:
        """Those of the first date, if each side has several."""
        return next((clustering for clustering in self.clusterings if clustering.days is not None), None)

    @cached_property
    def day_counts(self) -> np.ndarray:
        """How many days have rows on each side, or 1 for each if there are no dates."""
        if not self.days:
            return np.ones(2, int)
        return np.array([np.count_nonzero(np.bincount(self.days.codes, own)) for own in self.each])

    def _with_enough_periods(self, clustering: Clustering) -> Clustering:
        coarser = (periods for periods in clustering.coarser if self._has(periods[clustering.codes], _FEWEST_PERIODS))
        return clustering._replace(coarser=tuple(coarser))

    def _has(self, codes: np.ndarray, number: int) -> bool:
        return all(np.count_nonzero(np.bincount(codes, own)) >= number for own in self.each)

    def share_effects(self, members: CSR, with_dates: bool = True) -> np.ndarray:
        """D of the difference in each group's share: how much more unevenly than chance it fills a side's clusters."""
        effects = np.ones(len(members))
        kept = [clustering for clustering in self.clusterings if with_dates or clustering.days is None]
        within = [Clusters(kept, own) for own in self.each]
        for span in spans(members.sizes + 1, _MEMBERS_AT_ONCE) if kept else ():
            some = members.take(np.arange(span.start, span.stop))
            crowding = np.vstack([clusters.crowding(some) for clusters in within])
            effects[span] = 1 + crowding.max(axis=0).clip(min=0)
        return effects.clip(min=self.clusters.least)
