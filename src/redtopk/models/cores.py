"""The best pairs of items, found lazily: items are let in by their bounds, and customers counted for the leaders."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ..candidates.bounds import CountBound
from ..candidates.choice import MARGIN
from ..candidates.counted import Candidates
from ..candidates.problem import Problem
from ..candidates.splits import Splits
from ..counting.gaps import Gaps
from ..counting.pairs import count_pairs
from ..counting.sums import Keyed, Ranker, highest
from ..data.csr import CSR, run_starts
from ..data.patterns import Kind, Patterns
from ..data.wording import setting
from ..measures.surprise import expected_count, log_tail
from ..selection.greedy import TIE

_WORK = 300  # pairs that may be read for each item of a basket, and for each candidate of the limit
_SLICE = 1 << 16  # counts by stratum that are multiplied at once

PairTest = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Core(NamedTuple):
    items: tuple[int, int]  # by name
    support_count: int
    score: float
    surprise: float


class _Chance(NamedTuple):
    """All that scoring a pair takes, so that it can be done where the pairs are summed."""

    items: np.ndarray
    item_counts: np.ndarray
    strata: np.ndarray
    gaps: Gaps | None
    bound: CountBound
    least_count: int
    is_allowed: PairTest

    def pairs(self, keys: np.ndarray) -> np.ndarray:
        return self.items.take(np.column_stack(np.divmod(keys, len(self.items))))

    def expected(self, pairs: np.ndarray) -> np.ndarray:
        def of(some: np.ndarray) -> np.ndarray:
            if self.gaps:
                return expected_count(*self.gaps.count_sides(CSR.from_matrix(some), np.arange(some.size) % 2 == 0))
            left, right = (self.item_counts.take(side, axis=0) for side in some.T)
            return np.multiply(left, right, dtype=float) @ (1 / self.strata)

        step = max(_SLICE // len(self.strata), 1)
        return np.concatenate([np.zeros(0), *(of(pairs[first : first + step]) for first in range(0, len(pairs), step))])

    def bounds(self, found: Keyed, bar: float) -> np.ndarray:
        least = np.maximum(self.bound.least_counts(self.items[:, None], bar), self.least_count)
        due = np.flatnonzero(found.sums[:, 0] >= least.min())
        later, earlier = np.divmod(found.keys.take(due), len(self.items))
        counts = found.sums[:, 0].take(due).astype(np.int64)
        is_due = counts >= np.maximum(least.take(later), least.take(earlier))
        due, later, earlier, counts = (values[is_due] for values in (due, later, earlier, counts))
        pairs, starts = self.items.take(np.column_stack([later, earlier])), run_starts(later)
        if self.gaps or np.count_nonzero(starts) * len(self.items) > 8 * len(due):
            expected = self.expected(pairs)
        else:  # most pairs of these later items occur, so one product serves them all
            block = self.item_counts[pairs[starts, 0]] / self.strata @ self.item_counts[self.items].T
            expected = block[np.cumsum(starts) - 1, earlier]
        bounds = np.full(len(found.keys), -np.inf)
        bounds[due] = np.where(
            self.is_allowed(*pairs.T), self.bound.of_itself(pairs, counts[:, None], expected), -np.inf
        )
        return bounds


class Cores:
    """A pair has two `allowed` items, of which one is `required` if any is, and passes `is_allowed`."""

    def __init__(self, problem: Problem, allowed: np.ndarray, required: np.ndarray, is_allowed: PairTest) -> None:
        database = self._database = problem.database
        self._problem, self._counts = problem, database.item_counts
        self._bound = problem.scoring.bound(database, Kind.ITEMSET, Kind.ITEMSET, 2)
        least = max(problem.filters.least_count(database.total), 2)
        items = np.flatnonzero(allowed & (self._counts.sum(axis=1) >= least))
        self._chance = _Chance(items, self._counts, database.strata, database.gaps, self._bound, least, is_allowed)

        bounds = self._bound.of_growth(items[:, None], self._counts[items])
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
        counts, database = self._counts[self._items].astype(float), self._database
        by_reading = counts.cumsum(axis=0) ** 2 @ (0.5 / database.strata)
        by_bits = np.arange(len(counts)) ** 2 * (database.total / 1024 + 1)
        allowance = _WORK * (self._problem.max_candidates + counts.sum())
        return max(int(np.count_nonzero(np.minimum(by_reading, by_bits) <= allowance)), min(len(counts), 2))

    def _start_over(self) -> None:
        self._done, self._bar = self._first, -np.inf
        self.pairs, self.counts = np.zeros((0, 2), np.intp), np.zeros(0, np.int64)
        self.bounds = np.zeros(0)  # before customers are allowed for
        self.scores = np.zeros(0)  # the same until they are exact
        self._surprise = np.zeros(0)  # NaN until then
        self._is_left = np.zeros(0, bool)

    def drop(self, is_explained: PairTest) -> None:
        self._explained.append(is_explained)
        self._is_left &= ~is_explained(*self.pairs.T)

    def best(self, number: int = 1) -> list[Core]:
        """The best pair that is left, and then some that are likely to follow."""
        batch = max(self._database.batch, 2 * number)
        while True:
            scores = np.where(self._is_left, self.scores, -np.inf)
            top = float(scores.max(initial=-np.inf))
            floor = max(top - MARGIN * abs(top), -np.finfo(float).max)
            if self._done < self._last and self._item_bounds[self._done] >= floor:
                self._let_in(scores)
            elif self._bar >= floor and self._most < self._problem.max_candidates:
                self._most *= 8
                self._start_over()
            elif np.isnan(self._surprise[scores >= floor]).any():
                self.settle(highest(np.where(np.isnan(self._surprise), scores, -np.inf), batch))
                batch *= 2
            elif top == -np.inf:
                return []
            else:
                tied = np.flatnonzero(scores >= top - TIE * abs(top))
                first = tied[np.lexsort(self._database.vocabulary.ranks[self.pairs[tied]].T[::-1])[0]]
                if number == 1:
                    return [self._core(first)]
                scores[np.isnan(self._surprise)] = scores[first] = -np.inf
                return [self._core(place) for place in (first, *highest(scores, number - 1))]

    def _core(self, place: int) -> Core:
        a, b = self.pairs[place].tolist()
        return Core((a, b), int(self.counts[place]), float(self.scores[place]), float(self._surprise[place]))

    def _let_in(self, scores: np.ndarray) -> None:
        """Count the pairs of more items: up to three times as many, and no more than the picks are likely to need."""
        wanted = 2 * max(self._problem.ranking.k - len(self._explained), 1)
        likely = scores[leading[-1]] if len(leading := highest(scores, wanted)) == wanted else -np.inf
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
        self.bounds, self.scores = np.append(self.bounds, found.scores), np.append(self.scores, found.scores)
        self._surprise = np.append(self._surprise, np.full(len(pairs), np.nan))
        self._done, self._bar = stop, max(self._bar, found.bar)
        self._problem.monitor.progress("Counting pairs", stop, len(self._items))

    def settle(self, places: np.ndarray) -> None:
        """Make these scores exact. A pair that is one customer's is no candidate."""
        if len(places := places[np.isnan(self._surprise[places])]):
            # There are twice as many rules as pairs, so a pair can beat chance where its rules do not.
            some = self.candidates(self.pairs[places], self.counts[places], self._problem.kind)
            self._surprise[places] = some.surprise
            is_shared = some.by_customer[:, 2] > 1 if self._database.has_customers else True
            self.scores[places] = np.where(is_shared, self._problem.scoring.evaluate(some), -np.inf)

    def candidates(self, pairs: np.ndarray, counts: np.ndarray, kind: Kind = Kind.ITEMSET) -> Candidates:
        patterns = Patterns(kind, self._database.vocabulary, CSR.from_matrix(pairs))
        if kind is Kind.RULE:
            patterns = Patterns(kind, patterns.vocabulary, CSR.from_matrix(pairs + np.array([0, patterns.stride])))
        candidates = Candidates(patterns, self._database, self._problem.origin, counts)
        if not self._database.gaps:  # the items' counts are known, so nothing need be counted
            expected, rarer = self._chance.expected(pairs), self._counts[pairs].sum(axis=2).min(axis=1)
            candidates.splits = Splits(expected, log_tail(counts, expected, rarer), np.arange(pairs.size) % 2 == 0)
        return candidates

    def what_was_searched(self, least_score: float) -> list[str]:
        """A note, if the limit left out pairs that might have scored as much."""
        if (reached := max(self._item_bounds[self._done], self._bar)) < max(least_score, -np.finfo(float).max):
            return []
        return [
            f"the picks are exact among the pairs that {self._bound.spell(reached)}. The rest were not searched: "
            f"they are more than {setting(max_candidates=self._problem.max_candidates)} allows"
        ]
