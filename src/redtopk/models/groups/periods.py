"""Runs of days in which an outcome is higher or lower."""

import math
from collections.abc import Iterator

import numpy as np

from ...chance.inference import Noise
from ...chance.regression import LevelFit
from ...chance.surprise import CHANCE
from ...data.calendar import spell_day
from ...data.conditions import Condition, Operator
from ..subgroups.cuts import Cut
from ..subgroups.limits import Limits
from ..subgroups.periods import Contender, Periods
from ..subgroups.search import Subgroup
from ..subgroups.study import Definition, Study

_MOST_ROWS = 0.8  # a longer period would only say that the first and last days differ
_SURE = math.log(8 / CHANCE)  # the merit at which a group of any size is sure


class OutcomePeriods(Periods):
    def __init__(self, study: Study, limits: Limits, column: str, fit: LevelFit) -> None:
        super().__init__(study, limits, column)
        self._fit = fit

    def leader(self, plain: Subgroup | None) -> Contender | None:
        """It must beat the best `plain` group, and be sure, since some run of days always stands out a little.

        A period is not judged by its own date's clusters. An open cut is, and takes its place if it is very sure.
        """
        seed, least = (plain.group, max(plain.merit, _SURE)) if plain else ((), _SURE)
        found = self.best(self._fit, self._surprise, seed, least)
        if not found or len(found.group.conditions) not in self._limits.sizes:
            return None
        period = self._judged(found)
        cuts = [self._judged(cut) for cut in self._open_cuts(found) if cut.merit >= found.merit]
        lasting = next((cut for cut in cuts if cut.merit > 2 * _SURE), period)
        return lasting._replace(merit=period.merit) if period.merit > _SURE else None

    def _judged(self, found: Contender) -> Contender:
        """As its `p_chance` will be, so that a few outliers make no period."""
        fit, inside = self._fit, self._study.flags(found.group.conditions, found.group.cuts)
        _, evidence = fit.test(inside, np.ones_like(inside), found.surprise * fit.dispersion)
        surprise = evidence / self._study.design_effect(found.group, inside, fit)
        return Contender(found.group, surprise, self._merit(found.group, surprise))

    def _open_cuts(self, found: Contender) -> Iterator[Contender]:
        """The same group, with its period running on to the last day, or back to the first."""
        [(item, cut)] = found.group.cuts.items()
        period = cut.condition.period
        assert period
        is_by_day = self._groups.scales[self._column].unit == "M8[D]"
        eve = int(self._days[max(self._days.searchsorted(period.first) - 1, 0)])
        for operator, day in ((Operator.ABOVE, eve), (Operator.AT_MOST, period.last)) if is_by_day else ():
            group = found.group._replace(cuts={item: Cut(Condition(self._column, operator, spell_day(day)), day)})
            sums = self._fit.sums(self._study.flags(group.conditions, group.cuts))
            surprise = float(self._surprise(*sums)) / self._fit.dispersion
            yield Contender(group, surprise, self._merit(group, surprise))

    def _surprise(self, *sums: np.ndarray) -> np.ndarray:
        fit, limits = self._fit, self._limits
        is_fit = limits.are_borne_out(fit, *sums) & ((fit.excess(*sums) > 0) | (not limits.is_higher_only))
        return np.where(is_fit & (sums[0] <= _MOST_ROWS * fit.total), fit.surprise(*sums), 0)

    def _needs_all(self, group: Definition) -> bool:
        """Each other condition must beat all clusters, or whatever sets some days apart would share in their luck."""
        flags, fit = self._study.flags, self._fit
        inside, bar = flags(group.conditions, group.cuts), math.log(len(self._limits.allowed) / CHANCE)
        for item in group.conditions[:-1]:
            outer = flags(tuple(other for other in group.conditions if other != item), group.cuts)
            surprise = float(fit.surprise_within(fit.sums(inside), fit.sums(outer))) / fit.dispersion
            if surprise <= bar or self._noise(inside, outer).discounted(surprise) <= bar:
                return False
        return True

    def _noise(self, inside: np.ndarray, outer: np.ndarray) -> Noise:
        """Of the difference between a group and the rest of a wider one."""
        weights, parts = self._fit.weights, outer.astype(np.intp) + inside
        means = np.bincount(parts, weights * self._fit.residuals) / np.bincount(parts, weights).clip(min=1)
        residuals, x = self._fit.residuals - means[parts], self._fit.contrast(inside, outer)
        return self._study.clusters.noise(x, residuals, float(weights @ (x * residuals) ** 2))
