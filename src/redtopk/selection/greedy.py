"""The lazy greedy search. It gives the picks of the eager one, which updates every gain in every round."""

from collections.abc import Callable, Iterator

import numpy as np

from .objectives import Objective, Similarity, in_batches, redundancy

TIE = 1e-12  # gains this close to the best, as a share of the largest |S|, are tied
_GROWTH = 32


def tolerance(significance: np.ndarray) -> float:
    return TIE * float(np.abs(significance).max())


def _cutoff(values: np.ndarray, about: int) -> float:
    """A value that about this many reach, judged from a sample; −inf if that is most of them."""
    if len(values) <= 2 * about:
        return -np.inf
    stride = max(about // 16, len(values) >> 14, 1)
    return float(np.sort(values[::stride])[-max(about // stride, 1)])


def _highest(values: np.ndarray, about: int) -> np.ndarray:
    return values >= _cutoff(values, about)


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
        # The candidates admitted so far: all whose S is at least the bar. The arrays line up.
        self._bar = np.inf
        self._admitted = np.zeros(0, np.intp)
        self._own = np.zeros(0)  # their S
        self._penalty = np.zeros(0)
        self._seen = np.zeros(0, np.int32)  # how many picks the penalty includes

    def __iter__(self) -> Iterator[tuple[int, float]]:
        while len(self._picks) < len(self._significance):
            tied = self._settle()
            tied = tied[self._own[tied] == self._own[tied].max()]
            pick = int(self._break_tie(self._admitted[tied]))
            place = tied[self._admitted[tied] == pick]
            gain = float(self._gains(place)[0])
            self._picks.append(pick)
            self._penalty[place] = np.inf
            yield pick, gain

    def _gains(self, places: slice | np.ndarray) -> np.ndarray:
        """Exact where the penalty is up to date, an upper bound elsewhere, and −inf for the picks."""
        return self._objective.gain(self._own[places], self._penalty[places], len(self._picks))

    def _settle(self) -> np.ndarray:
        """Update every candidate that could win or tie this round, and return the places of those that tie."""
        floor = -np.finfo(float).max  # the least gain that ties with the best so far
        batch, start, leaders = self._batch, 0, []
        while True:
            bounds = self._gains(slice(start, None))
            while len(contenders := np.flatnonzero(bounds >= floor)):
                # The highest bounds go first: they raise the floor soonest, and spare the rest.
                now = contenders if len(contenders) <= 2 * batch else contenders[_highest(bounds[contenders], batch)]
                self._update(start + now)
                gains = self._gains(start + now)
                floor = max(floor, gains.max() - self._tolerance)
                leaders.append(start + now[gains >= floor])
                bounds[now] = -np.inf
                batch = min(batch * _GROWTH, len(self._significance))
            if self._bar <= floor:
                places = np.sort(np.concatenate(leaders))
                return places[self._gains(places) >= floor]
            start = len(self._admitted)
            self._admit(max(4 * start, self._batch))

    def _admit(self, about: int) -> None:
        """Lower the bar far enough to let in about this many more."""
        waiting = self._significance < self._bar
        self._bar = _cutoff(self._significance[waiting], about)
        new = np.flatnonzero(waiting & (self._significance >= self._bar))
        self._admitted = np.concatenate([self._admitted, new])
        self._own = np.concatenate([self._own, self._significance[new]])
        self._penalty = np.concatenate([self._penalty, np.zeros(len(new))])
        self._seen = np.concatenate([self._seen, np.zeros(len(new), np.int32)])

    def _update(self, places: np.ndarray) -> None:
        """Fold into these penalties the picks that they have missed."""
        picks = len(self._picks)
        while len(places) and (missed := picks - self._seen[places]).any():
            most = int(missed.max())
            # Candidates that are about equally far behind share a request, which wastes at most half of it.
            now = missed > (most // 2 if len(places) * most > 16 * self._batch else 0)
            those = np.array(self._picks[-most:])
            for some in in_batches(places[now], most):
                new = redundancy(self._significance, self._similarity, self._admitted[some], those)
                new[np.arange(picks - most, picks) < self._seen[some, None]] = 0
                penalty = self._penalty[some]
                for column in new.T:  # in the order picked, so that sums round as the eager ones do
                    self._objective.fold(penalty, column, out=penalty)
                self._penalty[some], self._seen[some] = penalty, picks
            places = places[~now]
