"""The best run of days, alone or within other conditions. All runs are too many to be conditions of the search."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...chance.regression import Fit
from ...counting.groups import Conjunction
from ...data.calendar import Period
from ...data.conditions import Condition, Operator
from .cuts import PER_CONDITION, Cut
from .limits import Limits
from .study import Definition, Study

MOST_PERIODS = 0.3  # of the picks, so that weather does not fill the list
_LENGTHS = (1, 2, 3, 5, 7, 14, 30, 60, 120, 240)  # in days with rows; the best of these then moves its ends

Score = Callable[..., np.ndarray]  # the surprise of groups, from their sums


class Contender(NamedTuple):
    group: Definition
    surprise: float
    merit: float  # as a search weighs it against other groups


class Narrowing(ABC):
    """Groups around one condition that the search does not have. The others join it one at a time."""

    def __init__(self, study: Study, limits: Limits, exempt: np.ndarray | bool = False) -> None:
        """That condition is not asked of the `exempt` rows."""
        self._study = study
        self._groups = study.groups
        self._limits = limits
        self._exempt = exempt

    @abstractmethod
    def _choose(self, others: Conjunction, vectors: np.ndarray, score: Score) -> tuple[Definition, float] | None:
        """The best such condition among the rows that meet the `others`."""

    def best(self, fit: Fit, surprise: Score, seed: Conjunction, least: float = -math.inf) -> Contender | None:
        """`seed` is the best group without such a condition, and `least` the merit to beat."""

        def score(*sums: np.ndarray) -> np.ndarray:
            return surprise(*sums) / fit.dispersion

        vectors = np.vstack([fit.fixed, fit.varying])
        most = self._limits.sizes.stop - 1
        seed = tuple(item for item in seed if self._limits.allowed[item])
        starts = dict.fromkeys(start for start in ((), seed) if len(start) < most)
        found = filter(None, (self._grown(start, vectors, score, most) for start in starts))
        ranked = sorted(found, key=lambda one: -one.merit)
        return next((one for one in ranked if one.merit > least and self._needs_all(one.group)), None)

    def _needs_all(self, group: Definition) -> bool:
        """Whether no condition is idle. A day's weekday would only change what the day is compared with."""
        conditions, cuts = group.conditions, group.cuts
        parts = (conditions, *(combinations(conditions, len(conditions) - 1) if len(conditions) > 1 else ()))
        own, *wider = (np.count_nonzero(self._study.flags(part, cuts) & ~np.array(self._exempt)) for part in parts)
        return all(own < rows for rows in wider)

    def _grown(self, others: Conjunction, vectors: np.ndarray, score: Score, most: int) -> Contender | None:
        found = self._within(others, vectors, score)
        while found and len(found.group.conditions) < most and found.merit > -found.surprise:
            inside = self._study.flags(found.group.conditions, found.group.cuts)
            inside = inside | (self._exempt & self._groups.flags(others))
            scores = np.where(self._limits.allowed, score(*self._groups.singles(vectors, inside)), 0)
            others = tuple(sorted({*others, int(scores.argmax())}))
            narrower = self._within(others, vectors, score)
            if not narrower or narrower.merit <= found.merit or not self._needs_all(narrower.group):
                break
            found = narrower
        return found

    def _within(self, others: Conjunction, vectors: np.ndarray, score: Score) -> Contender | None:
        chosen = self._choose(others, vectors, score)
        if chosen is None or chosen[1] <= 0:
            return None
        group, surprise = chosen
        return Contender(group, surprise, self._merit(group, surprise))

    def _merit(self, group: Definition, surprise: float) -> float:
        return surprise * PER_CONDITION ** (len(group.conditions) - 1) - self._study.log_possible(group)


class Periods(Narrowing):
    def __init__(self, study: Study, limits: Limits, column: str, exempt: np.ndarray | bool = False) -> None:
        vocabulary = study.groups.vocabulary
        is_own = np.array([vocabulary.columns.get(name) == column for name in vocabulary.names])
        super().__init__(study, limits._replace(allowed=limits.allowed & ~is_own), exempt)
        self._column = column
        scale = study.groups.scales[column]
        days, codes = np.unique(np.nan_to_num(scale.days, nan=np.inf), return_inverse=True)
        self._days = days[np.isfinite(days)].astype(np.int64)
        self._codes = np.where(exempt, len(self._days) + 1, codes[scale.codes])  # after the days, and those with none

    def _choose(self, others: Conjunction, vectors: np.ndarray, score: Score) -> tuple[Definition, float] | None:
        rows = np.flatnonzero(self._groups.flags(others)) if others else slice(None)
        codes = self._codes[rows]
        by_day = np.array([np.bincount(codes, vector[rows], len(self._days) + 2) for vector in vectors])
        exempt = by_day[:, -1:]
        used = np.flatnonzero(by_day[0, : len(self._days)] > 0)
        days, running = self._days[used], np.pad(by_day[:, used].cumsum(axis=1), ((0, 0), (1, 0)))
        if len(days) < 2:
            return None

        def best_of(firsts: np.ndarray, lasts: np.ndarray) -> tuple[int, int, float]:
            surprises = score(*(running[:, lasts + 1] - running[:, firsts] + exempt))
            surprises = np.where(lasts - firsts + 1 < len(days), surprises, 0)
            lengths = days[lasts] - days[firsts] + 1
            best = (surprises - np.log(lengths * (lengths + 1))).argmax()
            return int(firsts[best]), int(lasts[best]), float(surprises[best])

        firsts, lengths = np.nonzero(np.arange(len(days))[:, None] + _LENGTHS <= len(days))
        first, last, surprise = best_of(firsts, firsts + np.take(_LENGTHS, lengths) - 1)
        for _ in range(2):
            first, last, surprise = best_of(np.arange(last + 1), np.full(last + 1, last))
            first, last, surprise = best_of(np.full(len(days) - first, first), np.arange(first, len(days)))
        item = len(self._groups.vocabulary)  # which no condition has
        cut = Cut(Condition(self._column, Operator.EQUAL, str(Period(int(days[first]), int(days[last])))))
        return Definition(0, (*others, item), (), {item: cut}), surprise
