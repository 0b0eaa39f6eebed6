"""The search for lines. A row belongs to the first line that it meets."""

import math
from collections.abc import Callable, Collection
from enum import IntEnum
from itertools import combinations

import numpy as np

from ...chance.changes import ChangeFit
from ...chance.ratio_change import RatioFit
from ...chance.sides import NEW_SHARE
from ...chance.surprise import CHANCE
from ...counting.groups import Conjunction
from ..subgroups.limits import Limits
from ..subgroups.periods import MOST_PERIODS, Contender, Narrowing, Periods, Score, named_period
from ..subgroups.search import Subgroups
from ..subgroups.study import Definition, Study

_MINOR = 0.2  # of the first line's surprise, below which the list ends
_ALIKE = 0.3  # of a group's move: what lies beside it, and moved so far, is a part of it


class Verdict(IntEnum):
    NOISE = 0  # of single rows
    DOUBTFUL = 1  # days or customers vary as much
    SURE = 2


class _Search(Subgroups):
    def _may_be_picked(self, size: int, last: np.ndarray, *sums: np.ndarray) -> np.ndarray:
        """A line may hold most of the rows."""
        return self._limits.are_borne_out(self.fit, *sums) & (size in self._limits.sizes)


class _NewValues(Narrowing):
    """A value that only the side after has, such as a new version."""

    def __init__(self, study: Study, limits: Limits, is_new: np.ndarray, is_before: np.ndarray) -> None:
        super().__init__(study, limits._replace(allowed=limits.allowed & ~is_new), is_before)
        self._is_new = is_new & limits.allowed

    def _choose(self, others: Conjunction, vectors: np.ndarray, score: Score) -> tuple[Definition, float] | None:
        before = (vectors * self._exempt).sum(axis=1, keepdims=True)
        scores = np.where(self._is_new, score(*(self._groups.singles(vectors * ~np.array(self._exempt)) + before)), 0)
        return Definition(0, tuple(sorted({*others, int(scores.argmax())}))), float(scores.max())


class Lines:
    def __init__(self, study: Study, change: ChangeFit, limits: Limits, split_dates: Collection[str]) -> None:
        """The `split_dates` tell the side, so a period of theirs is on one side only."""
        self._study = study
        self._change = change
        self._search = _Search(study, change, limits)
        self._limits = limits
        self._narrowings: list[tuple[Narrowing, Score]] = []
        if isinstance(change, RatioFit):
            change.among(change.weights > 0)
            is_before = ~change.sides.is_after
            sums = study.groups.singles(np.vstack([change.fixed, change.varying]))
            is_new = change.is_new(sums) & (sums[5] > 0) & (sums[5] < (1 - NEW_SHARE) * change.everyone[5])
            if is_new.any():
                self._narrowings.append((_NewValues(study, limits, is_new, is_before), change.surprise_if_new))
            self._narrowings += [(Periods(study, limits, c, is_before), change.surprise_if_new) for c in split_dates]
            others = [name for name, scale in study.groups.scales.items() if scale.unit and name not in split_dates]
            self._narrowings += [(Periods(study, limits, column), change.surprise) for column in others]

    def find(self, k: int, judge: Callable[[list[Definition]], Verdict]) -> list[Definition]:
        """`judge` tests the last of some lines."""
        change = self._change
        numbers = np.zeros(len(change.y), np.intp)  # of each row's line
        found: list[Definition] = []
        deviances: list[float] = []
        while len(found) < k:
            change.among((numbers == 0) & (change.weights > 0))
            change.estimate_noise(numbers)
            are_periods = list(map(self._is_period, found))
            contenders = self._contenders(numbers, allows_periods=sum(are_periods) < math.ceil(MOST_PERIODS * k))
            dispersion, ranked = change.dispersion, []
            for group, surprise, merit in contenders:
                verdict = judge([*found, group])
                # A storm must not make minor what lasts.
                lasts = verdict is Verdict.SURE and not self._is_period(group)
                first = next((own for own, skip in zip(deviances, are_periods, strict=True) if not (lasts and skip)), 0)
                if verdict and surprise * dispersion >= _MINOR * first:
                    ranked.append((verdict, merit, surprise * dispersion, group))
            if not ranked:
                break
            *_, deviance, group = max(ranked, key=lambda entry: entry[:2])
            found.append(group)
            deviances.append(deviance)
            numbers[(numbers == 0) & self._study.flags(group.conditions, group.cuts)] = len(found)
        return found

    def _is_period(self, group: Definition) -> bool:
        return any(named_period(self._study.groups, cut.condition) for cut in group.cuts.values())

    def _contenders(self, numbers: np.ndarray, allows_periods: bool) -> list[Contender]:
        """The best plain group on each scale, and the best around a new value or a period."""
        change = self._change
        found = self._leaders()
        if found:  # a great change passes for noise until it is fitted, and then its finer parts would not pay
            dispersion, (group, _, _) = change.dispersion, found[0]
            inside = (numbers == 0) & self._study.flags(group.conditions, group.cuts)
            change.estimate_noise(np.where(inside, numbers.max() + 1, numbers))
            if change.dispersion < dispersion / 2:
                found = self._leaders()
            else:
                change.dispersion = dispersion
        seed = found[0].group.conditions if found else ()
        allowed = ((own, score) for own, score in self._narrowings if allows_periods or not isinstance(own, Periods))
        return found + list(filter(None, (narrowing.best(change, score, seed) for narrowing, score in allowed)))

    def _leaders(self) -> list[Contender]:
        found = []
        for scale in self._change.scales:
            self._change.scale = scale
            found.append(self._plain())
        return sorted(filter(None, found), key=lambda one: -one.merit)

    def _plain(self) -> Contender | None:
        best = self._search.best(set())
        if best is None:
            return None
        group = self._widened(best.group)
        sums = self._change.sums(self._study.groups.flags(group))
        best = best._replace(group=group, is_higher=bool(self._change.excess(*sums) > 0))
        return Contender(self._search.define(0, best), best.surprise, best.merit)

    def _widened(self, group: Conjunction) -> Conjunction:
        """Drop a condition while the rows that it shuts out moved the same way, surely and by much."""
        change, flags = self._change, self._study.groups.flags
        bar = math.log(len(self._limits.allowed) / CHANCE) * change.dispersion
        while len(group) > 1:
            own, wider = np.array(change.sums(flags(group))), []
            for kept in combinations(group, len(group) - 1):
                around = np.array(change.sums(flags(kept)))
                beside, rest = around - own, change.everyone - around
                own_move, its_move = (change.move(sums) - change.move(rest) for sums in (own, beside))
                if change.deviance(beside, beside + rest) > bar and its_move * own_move >= _ALIKE * own_move**2:
                    wider.append((float(change.deviance(around, change.everyone)), kept))
            if not wider:
                break
            _, group = max(wider)
        return group
