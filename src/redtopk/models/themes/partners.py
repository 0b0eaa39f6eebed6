"""Each item's best partners by surprise, of those that beat chance among its possible partners."""

import math
from functools import partial

import numpy as np

from ...candidates.counted import Candidates
from ...candidates.filters import are_confident
from ...candidates.problem import Problem
from ...candidates.refining import LazyScores
from ...candidates.shortfalls import filtered_out, single_items
from ...chance.pairs import PairChance, may_pair
from ...chance.surprise import CHANCE, log_tail
from ...counting.pairs import count_pairs
from ...counting.sums import Keyed, Ranker
from ...data.csr import run_starts
from ...data.errors import NoCandidatesError, UsageError
from ...data.patterns import Kind
from ...data.wording import option, plural, setting
from ...results.result import Result
from .. import Model
from .findings import Partner


class Partners(Model[int]):
    method, how = "per-item", "for each item"

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        database, filters = problem.database, problem.filters
        if database.sequential:
            layout = problem.data.provenance.layout
            raise UsageError(f"{option('per_item')} needs baskets, and these transactions are: {layout}")
        self.asked, self._number = None, problem.ranking.per_item or 1
        vocabulary, self._totals = database.vocabulary, database.item_counts.sum(axis=1)
        self._marks = {name: filters.marks(name, vocabulary) for name in ("include", "lhs", "rhs")}
        self._possible = int(self._marks["rhs"].sum()) or max(len(vocabulary) - 1, 1)
        least = max(filters.least_count(database.total), 2)
        items = np.flatnonzero(~filters.marks("exclude", vocabulary) & (self._totals >= least))
        bound = problem.scoring.bound(database, Kind.ITEMSET, Kind.ITEMSET, 2)
        is_pair = partial(may_pair, vocabulary.grouping[0], [marks for marks in self._marks.values() if marks.any()])
        items = items[np.argsort(-self._totals[items], kind="stable")]
        self._chance = PairChance.of(database, items, bound, least, is_pair)
        self._list_all()

    def _rules(self, pairs: np.ndarray, counts: np.ndarray) -> Candidates:
        rules = Candidates.of_pairs(self._chance, pairs, counts, Kind.RULE, self.problem.database, self.problem.origin)
        rules.split_chance.possible, rules.side_counts = self._possible, self._totals[pairs]
        return rules

    def _wanted(self, pairs: np.ndarray, counts: np.ndarray) -> np.ndarray:
        left, right = (self._marks[name] for name in ("lhs", "rhs"))
        is_wanted = (left[pairs[:, 0]] | ~left.any()) & (right[pairs[:, 1]] | ~right.any())
        if (confidence := self.problem.filters.share("min_confidence")) is not None and len(pairs):
            is_wanted &= are_confident(counts, self._totals[pairs[:, 0]], confidence)
        return is_wanted

    def _exact(self, places: np.ndarray) -> np.ndarray:
        chance = self._rules(self._pairs[places], self._counts[places]).chance
        return np.where(chance.is_shared & chance.beats_chance, chance.surprise, -np.inf)

    def _best_of_each(self) -> np.ndarray:
        """The places of the rules to list, in order."""
        database, ranks = self.problem.database, self.problem.database.vocabulary.ranks
        pairs, scores, is_exact = self._pairs, self._lazy.scores, self._lazy.is_exact
        batch = 2 * self._number if database.has_customers else self._number
        left, listed = np.arange(len(pairs)), [np.zeros(0, np.intp)]
        while len(left):
            # Falling scores have rising bits, so one key sorts by item and score. It ties what agrees to seven digits.
            keys = (ranks[pairs[left, 0]] << 32) - scores[left].astype(np.float32).view(np.int32)
            left = left[np.lexsort((ranks[pairs[left, 1]], keys))]
            starts = run_starts(pairs[left, 0])
            lists = np.cumsum(starts) - 1
            place = np.arange(len(left)) - np.flatnonzero(starts)[lists]
            is_open = (np.bincount(lists, (place < self._number) & ~is_exact[left]) > 0)[lists]
            listed.append(left[~is_open & (place < self._number)])
            self._lazy.settle(left[is_open & (place < batch)])
            left, batch = left[is_open & (scores[left] > 0)], batch * 2 * database.themes_at_once
        best = np.concatenate(listed)
        return best[np.argsort(ranks[pairs[best, 0]], kind="stable")]

    def _list_all(self) -> None:
        problem, chance = self.problem, self._chance
        ranker = Ranker(partial(_bounds, chance, math.log(2 * self._possible / CHANCE)), problem.max_candidates)
        found = problem.database.leaders(partial(count_pairs, items=chance.items, start=0), ranker)
        pairs, counts = chance.pairs(found.keys), np.tile(found.sums[:, 0].astype(np.int64), 2)
        pairs = np.concatenate([pairs, pairs[:, ::-1]])
        is_wanted = self._wanted(pairs, counts)
        self._pairs, self._counts, self._bar = pairs[is_wanted], counts[is_wanted], found.bar
        self._lazy = LazyScores(np.tile(found.scores, 2)[is_wanted], self._exact)
        self._listed = iter(self._best_of_each().tolist())

    def best(self) -> int | None:
        return next(self._listed, None)

    def explain(self, lead: int) -> None:
        """A partner explains no other."""

    def result(self, leads: list[int]) -> Result:
        pairs, items = self._pairs[leads], len(self.problem.database.vocabulary)
        listed, asked = len(np.unique(pairs[:, 0])), int(self._marks["lhs"].sum()) or items
        if listed < asked:
            verb = "has" if listed == 1 else "have"
            self.notes.append(f"{listed:,} of {plural(asked, 'item')} {verb} a partner that beats chance")
        if self._bar > 0:
            self.notes.append(
                f"the lists are exact down to a surprise of {self._bar:.4g}. The weaker pairs are more than "
                f"{setting(max_candidates=self.problem.max_candidates)} allows"
            )
        scores = self._lazy.scores[leads].tolist()
        findings = Partner.of(self._rules(pairs, self._counts[leads]), {"significance": scores, "gain": scores})
        return self._result_of(findings, items * (items - 1), len(self._pairs))

    def nothing_found(self) -> NoCandidatesError:
        problem, error = self.problem, NoCandidatesError("no item has a partner that beats chance")
        return single_items(problem.database) or filtered_out(problem.filters, problem.scoring) or error


def _bounds(chance: PairChance, evidence: float, found: Keyed, bar: float) -> np.ndarray:
    """Each pair's surprise before customers are allowed for, if its tail is small enough to beat chance."""
    bounds = chance.bounds(found, bar)
    # The tail's exponent exceeds the surprise by less than the count.
    due = np.flatnonzero(bounds + found.sums[:, 0] >= evidence)
    pairs, counts, passing = chance.pairs(found.keys[due]), found.sums[due, 0], np.full(len(bounds), -np.inf)
    trials = counts if chance.gaps else chance.item_counts.sum(axis=1)[pairs].min(axis=1)  # fewer only loosen it
    due = due[-log_tail(counts, chance.expected(pairs), trials) >= evidence * (1 - 1e-9)]
    passing[due] = bounds[due]
    return passing
