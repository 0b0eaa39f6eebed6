"""The lazy greedy search. It gives the picks of the eager one, which updates every gain in every round."""

from collections.abc import Callable, Iterator

import numpy as np

from .objectives import Objective, Similarity, in_batches, redundancy

TIE = 1e-12  # gains this close to the best, as a share of the largest |S|, are tied
_GROWTH = 8


def tolerance(significance: np.ndarray) -> float:
    return TIE * float(np.abs(significance).max())


class Greedy:
    """Iterate for (candidate, gain), round by round.

    A gain never exceeds S, and a penalty that has missed the latest picks still bounds it from above. So
    candidates are admitted by falling S, and brought up to date only while their bound can win or tie.

    `break_tie` chooses among candidates of equal gain and equal S, which it gets in ascending order.
    `batch` is the least number of similarities worth asking for.
    """

    def __init__(
        self,
        significance: np.ndarray,
        similarity: Similarity,
        objective: Objective,
        break_tie: Callable[[np.ndarray], int] = min,
        batch: int = 64,
    ) -> None:
        self._significance = significance
        self._similarity = similarity
        self._objective = objective
        self._break_tie = break_tie
        self._batch = batch
        self._tolerance = tolerance(significance)
        self._picks: list[int] = []
        # The arrays below are in order of falling S, and only the first `_admitted` places have been looked at.
        self._order = np.argsort(-significance)
        self._sorted = significance[self._order]
        self._penalty = np.zeros(len(significance))
        self._seen = np.zeros(len(significance), np.int32)  # how many picks the penalty includes
        self._admitted = 0

    def __iter__(self) -> Iterator[tuple[int, float]]:
        while len(self._picks) < len(self._order):
            floor = self._settle()
            gains = self._gains(slice(self._admitted))
            tied = np.flatnonzero(gains >= floor)
            tied = tied[self._sorted[tied] == self._sorted[tied[0]]]
            pick = int(self._break_tie(np.sort(self._order[tied])))
            place = tied[self._order[tied] == pick][0]
            self._picks.append(pick)
            self._penalty[place] = np.inf
            yield pick, float(gains[place])

    def _gains(self, places: slice | np.ndarray) -> np.ndarray:
        """Exact where the penalty is up to date, an upper bound elsewhere, and −inf for the picks."""
        return self._objective.gain(self._sorted[places], self._penalty[places], len(self._picks))

    def _settle(self) -> float:
        """Update every candidate that could win or tie this round. Returns the least gain that ties."""
        floor = -np.finfo(float).max
        batch, start = self._batch, 0
        self._admitted = max(self._admitted, min(len(self._picks) + batch, len(self._order)))
        while True:
            places = np.arange(start, self._admitted)
            bounds = self._gains(slice(start, self._admitted))
            while (contends := bounds >= floor).any():
                places, bounds = places[contends], bounds[contends]
                # The highest bounds go first: they raise the floor soonest, and spare the rest.
                now = bounds >= (np.partition(bounds, -batch)[-batch] if len(places) > 2 * batch else floor)
                self._update(places[now])
                floor = max(floor, self._gains(places[now]).max() - self._tolerance)
                bounds[now] = -np.inf
                batch *= _GROWTH
            start = self._admitted
            if start == len(self._order) or self._sorted[start] < floor:
                return floor
            could_tie = len(self._order) - int(np.searchsorted(self._sorted[::-1], floor))
            self._admitted = min(could_tie, start + batch)

    def _update(self, places: np.ndarray) -> None:
        """Fold into these penalties the picks that they have missed."""
        picks = len(self._picks)
        while len(places) and (missed := picks - self._seen[places]).any():
            most = int(missed.max())
            # Candidates that are about equally far behind share a request, which wastes at most half of it.
            now = missed > (most // 2 if len(places) * most > 16 * self._batch else 0)
            those = np.array(self._picks[-most:])
            for some in in_batches(places[now], most):
                new = redundancy(self._significance, self._similarity, self._order[some], those)
                new[np.arange(picks - most, picks) < self._seen[some, None]] = 0
                penalty = self._penalty[some]
                for column in new.T:  # in the order picked, so that sums round as the eager ones do
                    self._objective.fold(penalty, column, out=penalty)
                self._penalty[some], self._seen[some] = penalty, picks
            places = places[~now]
