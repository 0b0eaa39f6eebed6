"""Each item's best partners by surprise, of those that beat chance among its possible partners."""

import math
from functools import partial

import numpy as np

from ...candidates.counted import Candidates
from ...candidates.filters import are_confident
from ...candidates.problem import Problem
from ...candidates.ranking import PER_ITEM
from ...candidates.shortfalls import filtered_out, single_items
from ...chance.pairs import PairChance, may_pair
from ...chance.surprise import CHANCE, log_tail
from ...counting.pairs import count_pairs
from ...counting.sums import Keyed, Ranker
from ...data.csr import run_starts
from ...data.errors import NoCandidatesError
from ...data.patterns import Kind
from ...data.wording import plural, setting
from ...results.accounts import Account
from ...results.statistics import statistics, validation


class Partners:
    def __init__(self, problem: Problem, number: int) -> None:
        database, filters, self._problem, self._number = problem.database, problem.filters, problem, number
        vocabulary, self._totals = database.vocabulary, database.item_counts.sum(axis=1)
        self._marks = {name: filters.marks(name, vocabulary) for name in ("include", "lhs", "rhs")}
        self._possible = int(self._marks["rhs"].sum()) or max(len(vocabulary) - 1, 1)
        least = max(filters.least_count(database.total), 2)
        items = np.flatnonzero(~filters.marks("exclude", vocabulary) & (self._totals >= least))
        bound = problem.scoring.bound(database, Kind.ITEMSET, Kind.ITEMSET, 2)
        is_pair = partial(may_pair, vocabulary.grouping[0], [marks for marks in self._marks.values() if marks.any()])
        items = items[np.argsort(-self._totals[items], kind="stable")]
        self._chance = PairChance(items, database.item_counts, database.strata, database.gaps, bound, least, is_pair)

    def _rules(self, pairs: np.ndarray, counts: np.ndarray) -> Candidates:
        rules = Candidates.of_pairs(
            self._chance, pairs, counts, Kind.RULE, self._problem.database, self._problem.origin
        )
        rules.split_chance.possible, rules.side_counts = self._possible, self._totals[pairs]
        return rules

    def _wanted(self, pairs: np.ndarray, counts: np.ndarray) -> np.ndarray:
        left, right = (self._marks[name] for name in ("lhs", "rhs"))
        is_wanted = (left[pairs[:, 0]] | ~left.any()) & (right[pairs[:, 1]] | ~right.any())
        if (confidence := self._problem.filters.share("min_confidence")) is not None and len(pairs):
            is_wanted &= are_confident(counts, self._totals[pairs[:, 0]], confidence)
        return is_wanted

    def _best(self, pairs: np.ndarray, counts: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """The places of the rules to list, in order. `scores` are bounds, and become exact for the leaders."""
        database, ranks = self._problem.database, self._problem.database.vocabulary.ranks
        is_exact, batch = np.zeros(len(pairs), bool), self._number * (1 + database.has_customers)
        left, listed = np.arange(len(pairs)), [np.zeros(0, np.intp)]
        while len(left):
            # Falling scores have rising bits, so one key sorts by item and score. It ties what agrees to seven digits.
            keys = (ranks[pairs[left, 0]] << 32) - scores[left].astype(np.float32).view(np.int32)
            left = left[np.lexsort((ranks[pairs[left, 1]], keys))]
            lists = np.cumsum(starts := run_starts(pairs[left, 0])) - 1
            place = np.arange(len(left)) - np.flatnonzero(starts)[lists]
            is_open = (np.bincount(lists, (place < self._number) & ~is_exact[left]) > 0)[lists]
            listed.append(left[~is_open & (place < self._number)])
            if len(due := left[is_open & (place < batch) & ~is_exact[left]]):
                some, is_exact[due] = self._rules(pairs[due], counts[due]), True
                scores[due] = np.where(some.chance.is_shared & some.chance.beats_chance, some.chance.surprise, -np.inf)
            left, batch = left[is_open & (scores[left] > 0)], batch * 2 * database.themes_at_once
        best = np.concatenate(listed)
        return best[np.argsort(ranks[pairs[best, 0]], kind="stable")]

    def account(self) -> Account:
        problem, chance = self._problem, self._chance
        ranker = Ranker(partial(_bounds, chance, math.log(2 * self._possible / CHANCE)), problem.max_candidates)
        keys, sums, bounds, bar = problem.database.leaders(partial(count_pairs, items=chance.items, start=0), ranker)
        pairs, counts = chance.pairs(keys), np.tile(sums[:, 0].astype(np.int64), 2)
        is_wanted = self._wanted(pairs := np.concatenate([pairs, pairs[:, ::-1]]), counts)
        pairs, counts, scores = pairs[is_wanted], counts[is_wanted], np.tile(bounds, 2)[is_wanted]
        if not len(best := self._best(pairs, counts, scores)):
            error = NoCandidatesError("no item has a partner that beats chance")
            raise single_items(problem.database) or filtered_out(problem.filters, problem.scoring) or error
        picked, items = self._rules(pairs[best], counts[best]), len(problem.database.vocabulary)
        listed, asked = len(np.unique(pairs[best, 0])), int(self._marks["lhs"].sum()) or items
        verb = "has" if listed == 1 else "have"
        notes = [f"{listed:,} of {plural(asked, 'item')} {verb} a partner that beats chance"] * (listed < asked)
        notes += [
            f"the lists are exact down to a surprise of {bar:.4g}. The weaker pairs are more than "
            f"{setting(max_candidates=problem.max_candidates)} allows"
        ] * (bar > 0)
        return Account(
            kind=Kind.RULE,
            picked=picked,
            columns=statistics(picked) | dict.fromkeys(("significance", "gain"), scores[best].tolist()),
            method=PER_ITEM,
            measure="surprise",
            objective=float(scores[best].sum()),
            n_patterns=items * (items - 1),
            n_candidates=len(pairs),
            notes=notes,
            validate=partial(validation, picked, problem.scoring),
            explain=lambda: ({}, None),
        )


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
