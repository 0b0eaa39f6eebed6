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
from ..subgroups.periods import MOST_PERIODS, Contender, Narrowing, Periods, Score
from ..subgroups.search import Subgroup, Subgroups
from ..subgroups.study import Definition, Study

_MINOR = 0.1  # of the first line's surprise, below which the list ends
_MOST_DOUBTFUL = 3  # lines of a rate or a mean. Where days or customers vary, there is no end of them
_MUCH = 0.3  # of the rise of a group
_A_LITTLE = 0.2  # of its relative move


class Verdict(IntEnum):
    NOISE = 0  # of single rows
    DOUBTFUL = 1  # days or customers vary as much
    SURE = 2


class _Search(Subgroups):
    def _may_be_picked(self, size: int, last: np.ndarray, *sums: np.ndarray) -> np.ndarray:
        """A line may hold most of the rows."""
        return self._limits.are_borne_out(self.fit, *sums) & (size in self._limits.sizes)

    def merit(self, surprises: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """A condition may shut out however few rows, if they surely did not move. Widening drops the others."""
        return surprises - self._log_possible[sizes]


class _NewValues(Narrowing):
    """A value that only the side after has, such as a new version."""

    def __init__(self, study: Study, limits: Limits, is_new: np.ndarray, is_before: np.ndarray) -> None:
        super().__init__(study, limits._replace(allowed=limits.allowed & ~is_new), is_before)
        self._is_new = is_new & limits.allowed

    def _choose(self, others: Conjunction, vectors: np.ndarray, score: Score) -> tuple[Definition, float] | None:
        inside = self._groups.flags(others)
        before, after = (
            vectors @ (inside & self._exempt),
            self._groups.singles(vectors, inside & ~np.array(self._exempt)),
        )
        scores = np.where(self._is_new, score(*(after + before[:, None])), 0)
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
            sums = np.vstack([study.groups.singles(vectors) for vectors in (change.fixed, change.varying)])
            is_new = change.is_new(sums) & (sums[5] > 0) & (sums[5] < (1 - NEW_SHARE) * change.everyone[5])
            if is_new.any():
                self._narrowings.append((_NewValues(study, limits, is_new, is_before), change.surprise_if_new))
            self._narrowings += [(Periods(study, limits, c, is_before), change.surprise_if_new) for c in split_dates]
            others = [name for name in study.groups.dates if name not in split_dates]
            self._narrowings += [(Periods(study, limits, column), change.surprise) for column in others]

    def find(self, k: int, judge: Callable[[list[Definition]], Verdict]) -> list[Definition]:
        """`judge` tests the last of some lines."""
        change = self._change
        numbers = np.zeros(len(change.y), np.intp)  # of each row's line
        found: list[Definition] = []
        deviances: list[float] = []
        doubtful = 0
        while len(found) < k:
            change.among((numbers == 0) & (change.weights > 0))
            change.estimate_noise(numbers)
            are_periods = list(map(self._study.names_period, found))
            contenders = self._contenders(numbers, allows_periods=sum(are_periods) < math.ceil(MOST_PERIODS * k))
            dispersion, ranked = change.dispersion, []
            for group, surprise, merit in contenders:
                verdict = judge([*found, group])
                # A storm must not make minor what lasts.
                lasts = verdict is Verdict.SURE and not self._study.names_period(group)
                first = next((own for own, skip in zip(deviances, are_periods, strict=True) if not (lasts and skip)), 0)
                if verdict and surprise * dispersion >= _MINOR * first:
                    ranked.append((verdict, merit, surprise * dispersion, group))
            if not ranked:
                break
            verdict, _, deviance, group = max(ranked, key=lambda entry: entry[:2])
            doubtful += verdict is Verdict.DOUBTFUL and isinstance(change, RatioFit)
            if doubtful > _MOST_DOUBTFUL:
                break
            found.append(group)
            deviances.append(deviance)
            numbers[(numbers == 0) & self._study.flags(group.conditions, group.cuts)] = len(found)
        return found

    def _contenders(self, numbers: np.ndarray, allows_periods: bool) -> list[Contender]:
        """The best plain group, and the best around a new value or a period."""
        change = self._change
        leader = self._leader()
        if leader:  # a great change passes for noise until it is fitted, and then its finer parts would not pay
            dispersion = change.dispersion
            inside = (numbers == 0) & self._study.flags(leader.group.conditions, leader.group.cuts)
            change.estimate_noise(np.where(inside, numbers.max() + 1, numbers))
            if change.dispersion < dispersion / 2:
                leader = self._leader()
            else:
                change.dispersion = dispersion
        seed = leader.group.conditions if leader else ()
        allowed = ((own, score) for own, score in self._narrowings if allows_periods or not isinstance(own, Periods))
        return list(filter(None, [leader, *(narrowing.best(change, score, seed) for narrowing, score in allowed)]))

    def _leader(self) -> Contender | None:
        found = []
        for scale in self._change.scales:
            self._change.scale = scale
            found.append(self._plain())
        return max(filter(None, found), key=lambda one: one.merit, default=None)

    def _plain(self) -> Contender | None:
        best = self._search.best(set())
        if best is None:
            return None
        group = self._widened(best.group)
        sums = self._change.sums(self._study.groups.flags(group))
        surprise = self._change.surprise_on_all_scales(sums) / self._change.dispersion
        merit = float(self._search.merit(np.array(surprise), np.array(len(group))))
        widened = Subgroup(group, surprise, bool(self._change.excess(*sums) > 0), merit)
        return Contender(self._search.define(0, widened), surprise, merit)

    def _widened(self, group: Conjunction) -> Conjunction:
        """Drop a condition while the rows that it shuts out moved alike."""
        change, flags = self._change, self._study.groups.flags
        while len(group) > 1:
            own = np.array(change.sums(flags(group)))
            around = {kept: np.array(change.sums(flags(kept))) for kept in combinations(group, len(group) - 1)}
            wider = [kept for kept, sums in around.items() if self._moved_alike(own, sums - own)]
            if not wider:
                break
            group = max(wider, key=lambda kept: change.surprise_on_all_scales(around[kept]))
        return group

    def _moved_alike(self, own: np.ndarray, beside: np.ndarray) -> bool:
        """Whether the rows beside a group moved much as it did, or a little and surely. Both have their sums."""
        change = self._change
        rest = change.everyone - own - beside

        def share_of(move: Callable[[np.ndarray], np.ndarray]) -> float:
            return float((move(beside) - move(rest)) / ((move(own) - move(rest)) or math.inf))

        bar = math.log(len(self._limits.allowed) / CHANCE) * change.dispersion
        is_sure = change.deviances(beside, beside + rest).max() > bar
        return share_of(change.rise) >= _MUCH or (is_sure and share_of(change.move) >= _A_LITTLE)
