"""The best pairs of items, found lazily: items are let in by their bounds, and customers counted for the leaders."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ...candidates.counted import Candidates
from ...candidates.problem import Problem
from ...candidates.refining import LazyScores, floor_to_lead
from ...chance.pairs import PairChance, PairTest
from ...counting.pairs import count_pairs
from ...counting.sums import Ranker, highest
from ...data.patterns import Kind
from ...data.wording import setting
from ...selection.greedy import TIE

_WORK = 300  # pairs that may be read for each item of a basket, and for each candidate of the limit


class Core(NamedTuple):
    items: tuple[int, int]  # by name
    support_count: int
    score: float
    surprise: float


class Cores:
    """A pair has two `allowed` items, of which one is `required` if any is, and passes `is_allowed`."""

    def __init__(self, problem: Problem, allowed: np.ndarray, required: np.ndarray, is_allowed: PairTest) -> None:
        database = self._database = problem.database
        self._problem, self._counts = problem, database.item_counts
        self._bound = problem.scoring.bound(database, Kind.ITEMSET, Kind.ITEMSET, 2)
        least = max(problem.filters.least_count(database.total), 2)
        items = np.flatnonzero(allowed & (self._counts.totals >= least))
        self._chance = PairChance.of(database, items, self._bound, least, is_allowed)

        bounds = self._bound.of_items(self._counts)[items]
        items, bounds = items[bounds > 0], bounds[bounds > 0]
        # A pair is counted with its later item, so the required ones go last, and are all there is to count.
        order = np.lexsort((-bounds, required[items]))
        self._items, self._first = items[order], int((~required[items]).sum() if required.any() else 0)
        self._item_bounds = np.append(bounds[order], -np.inf)
        self._last = len(items) if required.any() else self._affordable()
        self._most = 1 << 12
        self._explained: list[PairTest] = []
        self._start_over()

    def _affordable(self) -> int:
        """How many items' pairs can be counted within the limit, by reading baskets or by their bits."""
        counts, database = self._counts.take(self._items), self._database
        by_reading = counts.running_squares(0.5 / database.strata)
        by_bits = np.arange(len(counts)) ** 2 * (database.total / 1024 + 1)
        allowance = _WORK * (self._problem.max_candidates + int(counts.values.sum()))
        return max(int(np.count_nonzero(np.minimum(by_reading, by_bits) <= allowance)), min(len(counts), 2))

    def _start_over(self) -> None:
        self._done, self._bar = self._first, -np.inf
        self.pairs, self.counts = np.zeros((0, 2), np.intp), np.zeros(0, np.int64)
        self.lazy = LazyScores(np.zeros(0), self._exact)
        self._surprise = np.zeros(0)  # known where the score is exact
        self._is_left = np.zeros(0, bool)

    def drop(self, is_explained: PairTest) -> None:
        self._explained.append(is_explained)
        self._is_left &= ~is_explained(*self.pairs.T)

    def best(self, number: int = 1) -> list[Core]:
        """The best pair that is left, and then some that are likely to follow."""
        batch = max(self._database.batch, 2 * number)
        while True:
            scores = self.lazy.among(self._is_left)
            top, floor = float(scores.max(initial=-np.inf)), floor_to_lead(scores)
            if self._done < self._last and self._item_bounds[self._done] >= floor:
                self._let_in(scores)
            elif self._bar >= floor and self._most < self._problem.max_candidates:
                self._most *= 8
                self._start_over()
            elif self.lazy.tighten(self._is_left, batch):
                batch *= 2
            elif top == -np.inf:
                return []
            else:
                tied = np.flatnonzero(scores >= top - TIE * abs(top))
                first = tied[np.lexsort(self._database.vocabulary.ranks[self.pairs[tied]].T[::-1])[0]]
                if number == 1:
                    return [self._core(first)]
                scores[~self.lazy.is_exact] = scores[first] = -np.inf
                return [self._core(place) for place in (first, *highest(scores, number - 1))]

    def _core(self, place: int) -> Core:
        a, b = self.pairs[place].tolist()
        return Core((a, b), int(self.counts[place]), float(self.lazy.scores[place]), float(self._surprise[place]))

    def _let_in(self, scores: np.ndarray) -> None:
        """Count the pairs of more items: up to three times as many, and no more than the picks are likely to need."""
        wanted = 2 * max(self._problem.ranking.k - len(self._explained), 1)
        leading = highest(scores, wanted)
        likely = scores[leading[-1]] if len(leading) == wanted else -np.inf
        counted = self._done - self._first
        enough = max(int(np.count_nonzero(self._item_bounds[self._done :] >= likely)), counted // 4, 1)
        stop = min(self._done + min(enough, max(2 * counted, 8 * self._database.batch)), self._last)
        chance = self._chance._replace(items=self._items[:stop])
        question = partial(count_pairs, items=chance.items, start=self._done)
        found = self._database.leaders(question, Ranker(chance.bounds, self._most))

        pairs, ranks = chance.pairs(found.keys), self._database.vocabulary.ranks
        pairs = np.where((ranks[pairs[:, 0]] < ranks[pairs[:, 1]])[:, None], pairs, pairs[:, ::-1])
        is_left = np.ones(len(pairs), bool)
        for is_explained in self._explained:
            is_left &= ~is_explained(*pairs.T)
        self.pairs, self._is_left = np.concatenate([self.pairs, pairs]), np.append(self._is_left, is_left)
        self.counts = np.append(self.counts, found.sums[:, 0].astype(np.int64))
        self.lazy.extend(found.scores)
        self._surprise = np.append(self._surprise, np.full(len(pairs), np.nan))
        self._done, self._bar = stop, max(self._bar, found.bar)
        self._problem.monitor.progress("Counting pairs", stop, len(self._items))

    def _exact(self, places: np.ndarray) -> np.ndarray:
        """The scores once customers are allowed for. A pair that is one customer's is no candidate."""
        # There are twice as many rules as pairs, so a pair can beat chance where its rules do not.
        some = self.candidates(self.pairs[places], self.counts[places], self._problem.kind)
        self._surprise[places] = some.chance.surprise
        return np.where(some.chance.is_shared, self._problem.scoring.evaluate(some), -np.inf)

    def candidates(self, pairs: np.ndarray, counts: np.ndarray, kind: Kind = Kind.ITEMSET) -> Candidates:
        return Candidates.of_pairs(self._chance, pairs, counts, kind, self._database, self._problem.origin)

    def what_was_searched(self, least_score: float) -> list[str]:
        """A note, if the limit left out pairs that might have scored as much."""
        reached = max(self._item_bounds[self._done], self._bar)
        if reached < max(least_score, -np.finfo(float).max):
            return []
        return [
            f"the picks are exact among the pairs that {self._bound.spell(reached)}. The rest were not searched: "
            f"they are more than {setting(max_candidates=self._problem.max_candidates)} allows"
        ]
