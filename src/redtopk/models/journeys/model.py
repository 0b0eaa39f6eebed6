"""Sequences. A finding is a core step and the steps that continue it, and it explains those."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...candidates.counted import Candidates
from ...candidates.problem import Problem
from ...candidates.refining import LazyScores
from ...candidates.shortfalls import filtered_out, single_items
from ...chance.steps import Steps, as_patterns, score_steps
from ...chance.surprise import CHANCE
from ...counting import count
from ...counting.sequences import Matching
from ...counting.steps import count_steps
from ...counting.sums import Keyed, Ranker, highest
from ...data.errors import NoCandidatesError
from ...data.wording import setting
from ...results.explain import Explanation, explain_owned
from ...results.funnels import funnel_columns
from ...results.result import Result
from ...selection.greedy import MARGIN, TIE
from .. import SHARE_OF_CORE, Conditional
from .findings import Journey

SHARE_KEPT = 0.5  # of the core's sequences, which must take the whole journey
_MOST_WEAK = 10_000  # steps that cannot beat chance. Where nothing does, each of them has to be scored

Events = tuple[int, ...]


class Route(NamedTuple):
    """A journey while it grows, in item ids."""

    items: Events
    support_count: int
    used: list[int]  # the places of its steps, the core first


class Journeys(Conditional[Route]):
    largest_min_size = math.inf

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        filters = problem.filters
        self._vocabulary = problem.database.vocabulary
        self._least_count = max(filters.least_count(problem.database.total), 2)
        self._ends, self._included = (filters.marks(name, self._vocabulary) for name in ("rhs", "include"))
        self._beats_chance = math.log(max(len(self._vocabulary), 1) ** 2 / CHANCE)
        self._count_steps(Matching(problem.max_gap, allows_reloads=True))

    def _count_steps(self, matching: Matching) -> None:
        database = self._database = self.problem.database.matched(matching)
        allowed = ~self.problem.filters.marks("exclude", self._vocabulary)
        allowed &= database.item_counts.totals >= self._least_count
        ranker = Ranker(partial(_bound, self._least_count), self.problem.max_candidates, width=2)
        keys, sums, bounds, self._bar = database.leaders(
            partial(count_steps, matching=matching, allowed=allowed), ranker
        )
        weak = np.sort(bounds[bounds < self._beats_chance])
        self._floor = weak[-_MOST_WEAK] if len(weak) > _MOST_WEAK else -np.inf
        keys, sums, bounds = (values[bounds >= self._floor] for values in (keys, sums, bounds))
        items, counts = np.column_stack(np.divmod(keys, len(allowed))), sums[:, 0].round().astype(np.int64)
        self._steps = Steps.unscored(items, counts)
        self._lazy = LazyScores(bounds, self._exact)
        self._is_left = self._vocabulary.may_meet(items[:, 0], items[:, 1], False)
        self._may_be_core = np.full(len(keys), (self.problem.filters.max_size or 2) > 1)
        self._may_be_core &= self._ends[items[:, 1]] | ~self._ends.any()
        self._may_be_core &= self._included[items].any(axis=1) | ~self._included.any()
        self._taken_by: dict[Events, int] = {}  # how many sequences take a journey

    def _exact(self, places: np.ndarray) -> np.ndarray:
        """The surprise of these steps. One that is one customer's is no candidate."""
        scored = score_steps(self._database, self._steps.items[places])
        self._steps.put(places, scored)
        return np.where(scored.customers > 1, scored.surprise, -np.inf)

    def _best_core(self) -> int | None:
        scores = self._lazy.settle_leaders(self._is_left & self._may_be_core, self._database.batch)
        top = scores.max(initial=0)
        return self._in_order(np.flatnonzero(scores >= top * (1 - TIE)))[0] if top > 0 else None

    def _in_order(self, places: np.ndarray) -> list[int]:
        """These steps, sorted by surprise, then by count and by name."""
        ranks, scores = self._vocabulary.ranks[self._steps.items[places]], self._lazy.scores[places].astype(np.float32)
        return places[np.lexsort((*ranks.T[::-1], -self._steps.counts[places], -scores))].tolist()

    def best(self) -> Route | None:
        while (core := self._best_core()) is not None:
            journey = self._grow(core)
            if len(journey.items) >= (self.problem.filters.min_size or 2):
                return journey
            self._may_be_core[core] = False
        return None

    def explain(self, lead: Route) -> None:
        self._is_left[lead.used] = False

    def _seed(self, core: int) -> Route:
        return Route(tuple(self._steps.items[core].tolist()), int(self._steps.counts[core]), [core])

    def _grow(self, core: int) -> Route:
        journey = self._seed(core)
        while longer := self._longer(journey):
            journey = longer
        return journey

    def _longer(self, journey: Route) -> Route | None:
        """Its best continuation that enough sequences take. Where a question is dear, all are counted at once."""
        longer = dict(self._continuations(journey))
        for items, step in longer.items():
            if items not in self._taken_by:
                self._count_journeys(list(longer) if self._database.themes_at_once > 1 else [items])
            if self._taken_by[items] >= self._enough(journey.used[0]):
                return Route(items, self._taken_by[items], [*journey.used, step])
        return None

    def _enough(self, core: int) -> float:
        return max(SHARE_KEPT * self._steps.counts[core], self._least_count)

    def _continuations(self, journey: Route) -> Iterator[tuple[Events, int]]:
        """The journey with each unused step at either end that is surprising enough, the best first."""
        items, core, (a, b) = journey.items, journey.used[0], self._steps.items.T
        if len(items) == self.problem.filters.max_size:
            return
        least = max(self._beats_chance, SHARE_OF_CORE * self._lazy.scores[core])
        places = np.flatnonzero(((a == items[-1]) & ~self._ends.any()) | (b == items[0]))
        places = places[self._is_left[places] & (self._steps.counts[places] >= self._enough(core))]
        self._lazy.settle(places[self._lazy.scores[places] > least])
        groups = self._vocabulary.grouping[0]
        for place in self._in_order(places[self._lazy.scores[places] > least]):
            before, after = self._steps.items[place].tolist()
            new = before if after == items[0] else after
            if groups[new] not in groups[list(items)]:
                yield (new, *items) if after == items[0] else (*items, new), place

    def _count_journeys(self, journeys: list[Events]) -> None:
        """Count these. Where a question is dear, also count ahead for the cores that are likely to follow."""
        likely = self._lazy.among(self._is_left & self._may_be_core & self._lazy.is_exact)
        for core in highest(likely, self._database.themes_at_once - 1).tolist():
            journeys += [items for items, _ in self._continuations(self._seed(core))]
        journeys = [items for items in dict.fromkeys(journeys) if items not in self._taken_by]
        counts = count(self._database, as_patterns(self._database, list(map(list, journeys))))
        self._taken_by |= zip(journeys, counts.tolist(), strict=True)

    def _candidates(self, journeys: list[Route]) -> Candidates:
        patterns = as_patterns(self._database, [list(journey.items) for journey in journeys])
        counts = np.array([journey.support_count for journey in journeys])
        candidates = Candidates(patterns, self._database, self.problem.origin, counts)
        candidates.heads = int(self._ends.sum())
        candidates.step_chance.steps = self._steps.take(np.array([journey.used[0] for journey in journeys]))
        return candidates

    def result(self, leads: list[Route]) -> Result:
        picked = self._candidates(leads)
        gains, items = picked.chance.surprise.tolist(), len(self._vocabulary)
        ranks = {step: rank for rank, journey in enumerate(leads, 1) for step in pairwise(journey.items)}
        goes_back_on = [
            min((ranks[b, a] for a, b in pairwise(journey.items) if ranks.get((b, a), rank) < rank), default=None)
            for rank, journey in enumerate(leads, 1)
        ]
        own = funnel_columns(picked) | {"significance": gains, "gain": gains, "goes_back_on": goes_back_on}
        own["forward_shares"] = self._forward_shares(leads)
        least = min(gains) * (1 - MARGIN)
        needed = least if len(leads) == self.asked else 0
        if self._floor >= needed:
            self.notes.append(f"of the steps that cannot beat chance, only the likeliest {_MOST_WEAK:,} were searched")
        elif self._bar >= needed:
            self.notes.append(
                f"the picks are exact among the steps that could have a surprise above {self._bar:.4g}. "
                f"The rest were not searched: they are more than {setting(max_candidates=self.problem.max_candidates)}"
            )
        n_candidates = int(np.count_nonzero(self._lazy.bounds >= least))
        return self._result_of(Journey.of(picked, own), items * (items - 1), n_candidates)

    def _forward_shares(self, leads: list[Route]) -> list[tuple[float, ...]]:
        """For each step a > b: the sequences with a anywhere before b, over those plus the ones with b before a."""
        steps = [step for journey in leads for step in pairwise(journey.items)]
        database = self.problem.database.matched(Matching(max_gap=None))
        both_ways = as_patterns(database, [way for a, b in steps for way in ([a, b], [b, a])])
        forth, back = count(database, both_ways).reshape(-1, 2).T
        shares = dict(zip(steps, (forth / (forth + back)).tolist(), strict=True))
        return [tuple(shares[step] for step in pairwise(journey.items)) for journey in leads]

    def explanation(self, leads: list[Route], result: Result) -> Explanation:
        """A pick stands for its other steps, of those that score as much as the last pick."""
        least = min(finding.gain for finding in result.findings) * (1 - MARGIN)
        self._lazy.settle(np.flatnonzero(self._lazy.bounds >= least))
        owner_of = {step: pick for pick, journey in enumerate(leads) for step in journey.used}
        cores = [journey.used[0] for journey in leads]
        others = np.setdiff1d(np.flatnonzero(self._lazy.scores >= least), cores).tolist()
        rivals = self._candidates([*leads, *map(self._seed, others)])
        owners = np.array([owner_of.get(step, -1) for step in (*cores, *others)])
        return explain_owned(
            rivals, self._lazy.scores[cores + others], np.arange(len(cores)), owners, self.problem.monitor
        )

    def nothing_found(self) -> NoCandidatesError:
        database, scoring, filters = self.problem.database, self.problem.scoring, self.problem.filters
        cause = "no step that two sequences take is more frequent than in another order, and has a direction"
        advice = f"For the commonest patterns, try {setting(measure='support')}"
        return single_items(database) or filtered_out(filters, scoring) or NoCandidatesError(f"{cause}. {advice}")


def _bound(least_count: int, found: Keyed, bar: float) -> np.ndarray:
    """O · ln(O/E), with E summed over the sequences that may take the step. The others can only lower the surprise."""
    counts, expected = found.sums.T
    with np.errstate(all="ignore"):
        return np.where((counts >= least_count) & (counts > expected), counts * np.log(counts / expected), -np.inf)
