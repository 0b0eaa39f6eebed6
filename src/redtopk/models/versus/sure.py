"""The outcome model's search and loop, for as long as a pick beats chance."""

from itertools import islice, permutations
from typing import NamedTuple

import numpy as np

from ...chance.regression import Fit, LevelFit, Terms
from ...chance.sides import Sides, Slope
from ...chance.surprise import CHANCE, p_of_group
from ...counting.groups import Conjunction
from ...selection.conditional import conditional
from ..subgroups.limits import Limits
from ..subgroups.search import Subgroups
from ..subgroups.study import Study


class Sure(NamedTuple):
    group: Conjunction
    surprise: float
    p_chance: float


class _Search(Subgroups):
    """The same search, with the design effects that fit a comparison."""

    sides: Sides

    def design_effects(self, groups: list[Conjunction]) -> np.ndarray:
        if not self.sides.clusters:
            return np.full(len(groups), self.sides.clusters.least)
        if isinstance(self.fit, Slope):
            return np.array([self.fit.design_effect(self._groups.flags(group)) for group in groups])
        if self.fit.y is self.sides.after:
            return self.sides.share_effects(self._groups.members(groups))
        return super().design_effects(groups)


class SureGroups:
    def __init__(self, study: Study, fit: Fit, limits: Limits, sides: Sides, terms: Terms) -> None:
        self._study, self._fit, self._limits = study, fit, limits
        self._search, self._first_terms = _Search(study, fit, limits), terms
        self._search.sides = sides

    def first(self, number: int, start: Sure | None = None) -> list[Sure]:
        """At most so many, each sure given those before it."""
        self._terms, self._taken, found = self._first_terms, set[bytes](), []
        if start:
            self.explain(start)
            found.append(start)
        return found + list(islice(conditional(self), number - len(found)))

    def fewest(self, number: int) -> list[Sure]:
        """As `first`. But if a pick only corrects a wider one, a narrower one may stand for both."""
        found = self.first(number)
        rows = [self._study.groups.flags(sure.group) for sure in found]
        wide = [found[a] for a, b in permutations(range(len(found)), 2) if a < b and not (rows[b] & ~rows[a]).any()]
        narrower = self._narrower(wide[0].group) if wide else None
        return min(found, self.first(number, narrower), key=len) if narrower else found

    def _narrower(self, group: Conjunction) -> Sure | None:
        """The best group with one more condition, before any pick."""
        fit, among = self._fit, np.flatnonzero(self._limits.allowed)
        if len(group) + 1 not in self._limits.sizes:
            return None
        fit.refit(self._first_terms)
        _, sums = next(self._study.groups.extend([group], among, np.vstack([fit.fixed, fit.varying])))
        is_narrower = sums[0, 0] < fit.weights @ self._study.groups.flags(group) - 0.5
        is_narrower &= self._limits.are_borne_out(fit, *sums[:, 0])
        group = tuple(sorted({*group, int(among[np.where(is_narrower, fit.surprise(*sums[:, 0]), 0).argmax()])}))
        surprise = fit.surprise(*fit.sums(self._study.groups.flags(group))) * self._search.discounts([group])[0]
        return self._if_sure(group, float(surprise)) if is_narrower.any() else None

    def best(self) -> Sure | None:
        self._fit.refit(self._terms)
        found = self._search.best(self._taken)
        return self._if_sure(found.group, found.surprise) if found else None

    def explain(self, lead: Sure) -> None:
        self._terms = self._terms.with_pick(self._study.groups.flags(lead.group))
        self._taken.add(self._study.groups.bitsets([lead.group]).tobytes())

    def _if_sure(self, group: Conjunction, surprise: float) -> Sure | None:
        groups, evidence = self._study.groups, surprise
        if isinstance(self._fit, LevelFit):
            inside = groups.flags(group)
            alone = float(self._fit.surprise(*self._fit.sums(inside)))
            evidence *= self._fit.test(inside, groups.flags(()), alone)[1] / alone
        p = p_of_group(evidence, len(groups.vocabulary), len(group))
        return Sure(group, surprise, p) if p <= CHANCE else None
