"""Lower a floor on the score until nothing below it could win or tie any round of the selection."""

import math
from typing import NamedTuple

import numpy as np

from ...candidates.counted import Candidates
from ...candidates.filters import narrow
from ...data.csr import CSR
from ...data.errors import NoCandidatesError
from ...data.patterns import Patterns
from ...selection.greedy import MARGIN
from ..choice import Choice, choose
from . import shortfalls
from .search import Contenders
from .task import Task

# The floor falls by at most this factor at a time, since patterns multiply as it falls; faster while they are few.
_STEP, _FAST_STEP, _FEW = 0.6, 0.3, 500


class Mined(NamedTuple):
    choice: Choice
    notes: list[str]
    visited: int
    max_size: int | None = None  # up to which all were searched, if the limit left out some that might have mattered
    min_count: int | None = None  # down to which the larger ones were, where the bound is one on the count


def descend(task: Task) -> Mined:
    """Search down to a floor, and select. A gain never exceeds the score, so the least gain is the floor required."""
    descent = _Descent(task)
    floor = descent.first_floor()
    while True:
        descent.search_down_to(floor)
        choice = descent.select()
        if choice is None:
            floor = descent.next_floor()
            continue
        to_pick = max(choice.contending(task.ranking.k), 0.0) if descent.floor else 0.0
        to_explain = min(to_pick, _floor_to_explain(task, choice))
        if descent.floor > to_explain and descent.can_go_lower:
            floor = max(to_explain, descent.next_floor())
        elif descent.could_fit_at(to_pick):  # the floor had fallen further than it needed to
            floor, descent.size = to_pick, task.max_size
        else:
            return descent.finish(choice, to_pick, to_explain)


def _floor_to_explain(task: Task, choice: Choice) -> float:
    ceiling = task.scoring.measure.ceiling
    if not (task.similar and ceiling):
        return math.inf
    least = math.ceil(choice.rivals.candidates.counts[choice.rivals.picks].min() * task.similar)
    return float(ceiling(np.array(least), task.index.total))


class _Descent:
    """What has been searched so far. Once the patterns pass the limit, only the shorter ones go on down."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self.search = task.search()
        self.size = task.max_size  # the largest that is still searched
        self._exact_from = math.inf  # the lowest floor at which all sizes fitted the limit
        self._overflowed = -math.inf  # the highest at which they did not
        self._levels: list[Contenders] = []
        self._notes: list[str] = []
        self._visited = [0]  # by round

    def first_floor(self) -> float:
        filters = self._task.filters
        if filters.fdr is None and self.search.bound.is_bound:
            return _STEP * float(np.sort(self.search.root_bounds)[-2:].min(initial=np.inf))
        if filters.min_support is None and filters.min_count is None:
            raise shortfalls.needs_threshold(self._task)
        return 0.0  # a test ranks all the rules, and a measure with no bound needs them all too

    def next_floor(self) -> float:
        before, now = self._visited[-2:]
        is_far = not any(len(level.counts) for level in self._levels)
        return self.floor * (_FAST_STEP if now < max(_FEW, 1.5 * before) or is_far or self.size == 2 else _STEP)

    def search_down_to(self, floor: float) -> None:
        self.floor = floor if self.search.bound.negligible <= floor < math.inf else 0.0
        self._reach = self.search.run(self.floor, self.size)
        if overflow := self._reach.overflow:
            self._overflowed, self.size = max(self._overflowed, self.floor), max(overflow - 1, 2)
            if overflow == 2:
                self._reach = self.search.run(self.floor, self.size)
        if self.size == self._task.max_size:
            self._exact_from = self._reach.floor
        self._levels = self._reach.levels + [level for level in self._levels if level.codes.shape[1] > self.size]
        self._visited.append(self._reach.visited)

    @property
    def _pairs_overflow(self) -> bool:
        return self._reach.floor > self.floor

    @property
    def can_go_lower(self) -> bool:
        return self.floor > 0 and not self._pairs_overflow

    def could_fit_at(self, floor: float) -> bool:
        return self._overflowed < floor * (1 - MARGIN) and floor < self._exact_from and self.size < self._task.max_size

    def select(self) -> Choice | None:
        """None if there is nothing to pick yet. Where the floor can go no lower, that is an error."""
        task = self._task
        try:
            if any(len(level.counts) for level in self._levels):
                return self._choose()
            if not self.can_go_lower:
                raise shortfalls.nothing_found(task, self.search)
        except NoCandidatesError:
            if not self.can_go_lower and self._exact_from > 0:
                raise shortfalls.nothing_fits(task, self.search, self.size, self._reach.floor) from None
            if not self.can_go_lower:
                raise
        return None

    def _choose(self) -> Choice:
        task, levels, notes = self._task, self._levels, self._notes
        notes.clear()
        codes = CSR.concatenate([CSR.from_matrix(level.codes) for level in levels])
        patterns = Patterns(self.search.space.kind, task.index.vocabulary, codes.compact())
        candidates = Candidates(patterns, task.index, task.origin, np.concatenate([level.counts for level in levels]))
        if self.search.bound.needs_expected:
            candidates.bounds = np.concatenate([level.bounds for level in levels])
        candidates = narrow(candidates, task.filters, notes, max_conditions=task.max_conditions)
        return choose(candidates, task.scoring, task.ranking, task.monitor, notes)

    def finish(self, choice: Choice, to_pick: float, to_explain: float) -> Mined:
        task, bound, visited, notes = self._task, self.search.bound, self._reach.visited, self._notes
        if self._exact_from <= to_pick:
            if self._exact_from > to_explain:
                notes.append(f"the explanation counts only the patterns that {bound.spell(self._exact_from)}")
            return Mined(choice, notes, visited)
        pairs_from = self._reach.floor if self._pairs_overflow else None
        notes.append(shortfalls.what_was_searched(task, self.search, self.size, pairs_from, self._exact_from))
        min_count = (
            None if task.scoring.allows_for_chance or self._exact_from == math.inf else bound.count_at(self._exact_from)
        )
        return Mined(choice, notes, visited, self.size - self._pairs_overflow, min_count)
