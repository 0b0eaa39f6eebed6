"""The paper's greedy selection, and a lazy one that gives the same picks from far fewer similarities."""

from collections.abc import Callable, Iterator

import numpy as np

from .objectives import PAIRS, Objective, Similarity, in_batches, redundancy

TIE = 1e-12  # two gains are tied when they differ by at most this share of the larger |S| of their candidates
MARGIN = 1e-9  # wider than a tie, and than the rounding of any bound
_GROWTH = 32  # of the batches within a round: the first few settle most rounds, and many small ones are slow
_MOST_AHEAD = 32  # picks in one request
# Where rounds update this share of the candidates anyway, an eager pass is quicker. Now and then, bounds are retried.
_FUTILE, _RETRY = 0.8, 10

# Chooses among candidates of equal gain and equal S, which it gets in ascending order.
TieBreak = Callable[[np.ndarray], int]


def greedy(
    significance: np.ndarray, similarity: Similarity, objective: Objective, break_tie: TieBreak = min
) -> Iterator[tuple[int, float]]:
    """Each round's pick and its gain: take the highest gain, then charge the rest their redundancy with it."""
    left, penalty = np.arange(len(significance)), np.zeros(len(significance))
    for picks in range(len(significance)):
        gains = objective.gain(significance[left], penalty, picks)
        best = _winner(left, significance[left], gains, break_tie)
        yield int(left[best]), float(gains[best])
        pick, left, penalty = left[best : best + 1], np.delete(left, best), np.delete(penalty, best)
        if len(left):
            penalty = objective.fold(penalty, redundancy(significance, similarity, left, pick)[:, 0])


def _winner(candidates: np.ndarray, significance: np.ndarray, gains: np.ndarray, break_tie: TieBreak) -> int:
    """The place of the highest gain. A tie goes to the higher S."""
    if len(candidates) == 1:
        return 0
    scale = np.maximum(np.abs(significance), np.abs(significance[gains == gains.max()]).max())
    tied = np.flatnonzero(gains >= gains.max() - TIE * scale)
    tied = tied[significance[tied] == significance[tied].max()]
    return int(tied[candidates[tied] == break_tie(np.sort(candidates[tied]))][0])


def cutoff(values: np.ndarray, about: int) -> float:
    """A value that about this many reach, judged from a sample; −inf if that is most of them."""
    if len(values) <= 2 * about:
        return -np.inf
    stride = max(about // 16, len(values) >> 14, 1)
    return float(np.sort(values[::stride])[-max(about // stride, 1)])


class LazyGreedy:
    """`greedy` with an upper bound in place of each gain.

    A gain never exceeds S, and a penalty that has missed the latest picks still bounds it from above. So candidates
    are admitted by falling S, and brought up to date only while their bound can win or tie.
    About `batch` of the most significant are kept up to date throughout: they are the likely picks.
    With `looks_ahead`, one request serves several rounds. That pays where there are many.
    """

    def __init__(
        self,
        significance: np.ndarray,
        similarity: Similarity,
        objective: Objective,
        break_tie: TieBreak = min,
        batch: int = 64,
        looks_ahead: bool = False,
    ) -> None:
        self._significance = significance
        self._similarity = similarity
        self._objective = objective
        self._break_tie = break_tie
        self._batch = batch
        self._looks_ahead = looks_ahead
        self._slack = TIE * float(np.abs(significance).max())  # no tie is wider
        self._picks: list[int] = []
        # The candidates admitted so far: all whose S is at least the bar. The arrays line up.
        self._bar = np.inf
        self._admitted = np.zeros(0, np.intp)
        self._scores = np.zeros(0)
        self._penalty = np.zeros(0)
        self._seen = np.zeros(0, np.int32)  # how many picks the penalty includes
        self._ahead: dict[int, np.ndarray] = {}  # by a pick that may come, its redundancy with the likely ones
        self._asked_at = 0  # how many picks there were at the last request for those

    def __iter__(self) -> Iterator[tuple[int, float]]:
        likely = self._admit(self._batch)
        likely = likely[np.argsort(-self._scores[likely], kind="stable")]  # so that Spark can count ahead
        futile = 0  # rounds in a row in which the bounds spared next to nothing
        while len(self._picks) < len(self._significance):
            is_eager = futile >= 2 and futile % _RETRY > 0
            due = np.flatnonzero(self._penalty < np.inf) if is_eager else likely[self._penalty[likely] < np.inf]
            if self._looks_ahead and self._picks and len(due) and not is_eager:
                self._update_ahead(due)
            leaders = self._leaders(due)
            updated = np.count_nonzero(self._seen == len(self._picks))
            futile = futile + 1 if self._picks and updated > _FUTILE * len(self._significance) else 0
            gains = self._bounds(leaders)
            best = _winner(self._admitted[leaders], self._scores[leaders], gains, self._break_tie)
            self._picks.append(int(self._admitted[leaders[best]]))
            self._penalty[leaders[best]] = np.inf
            yield self._picks[-1], float(gains[best])

    def _bounds(self, places: np.ndarray) -> np.ndarray:
        """The gain where the penalty is up to date, an upper bound elsewhere, and −inf for the picks."""
        return self._objective.gain(self._scores.take(places), self._penalty.take(places), len(self._picks))

    def _leaders(self, likely: np.ndarray) -> np.ndarray:
        """Update every candidate that could win or tie this round, and return the places of those that still can."""
        floor, batch = -np.finfo(float).max, self._batch  # the least gain that can tie with the best so far
        due, leaders = likely, np.arange(len(self._admitted))
        while True:
            self._update(due)
            floor = max(floor, self._bounds(due).max(initial=-np.inf) - self._slack)
            # A bound only falls, and the floor only rises, so what has dropped out stays out.
            bounds = self._bounds(leaders)
            leaders, bounds = leaders[bounds >= floor], bounds[bounds >= floor]
            is_due = self._seen.take(leaders) < len(self._picks)
            due, bounds = leaders[is_due], bounds[is_due]
            if len(due):  # the highest bounds go first: they raise the floor soonest, and spare the rest
                batch = min(batch * _GROWTH, len(self._admitted))
                due = due[bounds >= cutoff(bounds, batch)]
            elif self._bar > floor:
                new = self._admit(4 * len(self._admitted))
                due = new[self._scores[new] >= floor]
                leaders = np.concatenate([leaders, due])
            else:
                return leaders

    def _admit(self, about: int) -> np.ndarray:
        """Lower the bar far enough to let in about this many more, and return their places."""
        waiting = self._significance < self._bar
        self._bar = cutoff(self._significance[waiting], about)
        new = np.flatnonzero(waiting & (self._significance >= self._bar))
        self._admitted = np.concatenate([self._admitted, new])
        self._scores = np.concatenate([self._scores, self._significance[new]])
        self._penalty = np.concatenate([self._penalty, np.zeros(len(new))])
        self._seen = np.concatenate([self._seen, np.zeros(len(new), np.int32)])
        return np.arange(len(self._admitted) - len(new), len(self._admitted))

    def _update_ahead(self, likely: np.ndarray) -> None:
        """Fold the latest pick into the penalties of the likely ones."""
        pick, picks = self._picks[-1], len(self._picks)
        if pick not in self._ahead:
            self._ask_ahead(likely)
        due = likely[self._seen.take(likely) == picks - 1]
        self._penalty[due] = self._objective.fold(self._penalty.take(due), self._ahead.pop(pick).take(due))
        self._seen[due] = picks

    def _ask_ahead(self, likely: np.ndarray) -> None:
        """Ask about the latest pick and the highest gains at once: twice as many as the last request foresaw."""
        served, self._asked_at = len(self._picks) - self._asked_at, len(self._picks)
        depth = min(2 * served, _MOST_AHEAD, PAIRS // len(likely) + 1)
        coming = self._admitted[likely[np.argsort(-self._bounds(likely))[: 2 * _MOST_AHEAD]]].tolist()
        self._ahead = {other: self._ahead[other] for other in coming if other in self._ahead}
        asked = [self._picks[-1], *(other for other in coming if other not in self._ahead)][:depth]
        rows = np.zeros((len(asked), likely.max() + 1))
        rows[:, likely] = redundancy(self._significance, self._similarity, self._admitted[likely], np.array(asked)).T
        self._ahead |= zip(asked, rows, strict=True)

    def _update(self, places: np.ndarray) -> None:
        """Fold into these penalties the picks that they have missed."""
        picks = len(self._picks)
        while len(places):
            missed = picks - self._seen.take(places)
            if not missed.any():
                break
            most = int(missed.max())
            # A request asks all its candidates about all its picks. A large one takes only those that are far behind.
            is_small = len(places) * most <= 16 * self._batch
            now = missed > (0 if is_small else most // 2)
            latest = np.array(self._picks[-most:])
            for some in in_batches(places[now], most):
                new = redundancy(self._significance, self._similarity, self._admitted.take(some), latest)
                if most > 1:
                    new[np.arange(picks - most, picks) < self._seen[some, None]] = 0
                penalty = self._penalty.take(some)
                for column in new.T:  # in the order picked, so that sums round as in `greedy`
                    self._objective.fold(penalty, column, out=penalty)
                self._penalty[some], self._seen[some] = penalty, picks
            places = places[~now]
