"""The most surprising group of one to three conditions: all singles and pairs, and a third for the best pairs."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...candidates.filters import Filters
from ...candidates.refining import LazyScores
from ...chance.regression import Fit
from ...chance.surprise import design_effect
from ...counting.groups import Conjunction, Groups, Sums
from ...counting.sums import highest
from ...selection.greedy import TIE

BEAM = 200  # pairs that get a third condition
PER_CONDITION = 0.9  # so a further condition must add a tenth to the surprise
MOST_CONDITIONS = 3
_KEPT = 2000  # groups of each size whose customers may be counted
_ROUGH = 1.002  # sums in float32 only shortlist, within this
_NEGLIGIBLE = 1e-6  # of a surprise


class Limits(NamedTuple):
    """Which groups may be picked."""

    allowed: np.ndarray  # by condition
    marks: list[np.ndarray]  # a group needs a condition from each
    is_higher_only: bool
    most_conditions: int
    least_count: int
    has_customers: bool

    @classmethod
    def of(
        cls, filters: Filters, groups: Groups, head: int | None, total: int, is_higher_only: bool, has_customers: bool
    ) -> "Limits":
        """The limits that the filters set. `head` is the outcome, if that is an item."""
        exclude, include, lhs = (filters.marks(name, groups.vocabulary)[:-1] for name in ("exclude", "include", "lhs"))
        allowed, marks = ~exclude, [include, lhs]
        if head is not None:
            kinds = groups.vocabulary.grouping[0][:-1]
            allowed &= (kinds != kinds[head]) & allowed[head]
            marks = [lhs] if include[head] else marks
        most, least = min((filters.max_size or math.inf) - 1, MOST_CONDITIONS), max(filters.least_count(total), 2)
        return cls(allowed, [named for named in marks if named.any()], is_higher_only, int(most), least, has_customers)


class Subgroup(NamedTuple):
    group: Conjunction
    surprise: float  # over the design effect
    is_higher: bool
    merit: float


class Shortlist(NamedTuple):
    groups: np.ndarray  # a row each, in ascending order after padding with −1
    surprises: np.ndarray

    @classmethod
    def best_of(cls, parts: list["Shortlist"], number: int) -> "Shortlist":
        groups, surprises = (np.concatenate(field) for field in zip(*parts, strict=True))
        best = highest(surprises, number)
        return cls(groups[best], surprises[best])

    def group(self, place: int) -> Conjunction:
        return tuple(condition for condition in self.groups[place].tolist() if condition >= 0)


_NONE = Shortlist(np.zeros((0, MOST_CONDITIONS), np.intp), np.zeros(0))


class Subgroups:
    """The search for one outcome. It keeps the sums that do not change between rounds."""

    def __init__(self, groups: Groups, fit: Fit, limits: Limits) -> None:
        self._groups, self.fit, self._limits = groups, fit, limits
        self._fixed_singles = groups.singles(fit.fixed)
        self._fixed_pairs: np.ndarray | None = None
        self._fixed_triples: dict[Conjunction, np.ndarray] = {}
        self._effects: dict[Conjunction, float] = {}
        self._log_possible = np.log(
            [max(math.comb(len(limits.allowed), size), 1) for size in range(MOST_CONDITIONS + 1)]
        )
        self.shortlist = _NONE  # of the latest round

    def best(self, taken: set[bytes]) -> Subgroup | None:
        """The best of the groups whose rows are not `taken` already."""
        limits, fit, among = self._limits, self.fit, np.flatnonzero(self._limits.allowed)
        if not len(among) or limits.most_conditions < 1:
            return None
        sums = np.vstack([self._fixed_singles, self._groups.singles(fit.varying)])[:, None, among]
        lists = [self._score(np.zeros((1, 0), np.intp), among, iter([(slice(0, 1), sums)]))[0]]
        if not self._groups.is_dense:  # most items are too rare to be in a group that beats the best single one
            single = self._settle(lists[0], taken)
            bounds = PER_CONDITION * fit.bound(*self._groups.singles(fit.bounding())) - self._log_possible[2]
            among = among[(bounds[among] >= (single.merit if single else -np.inf)) & (sums[0, 0] > 1)]
        if limits.most_conditions > 1 and len(among) > 1:
            pairs, beam = self._score(among[:, None], among, self._pairs(among))
            lists.append(pairs)
            if limits.most_conditions > 2 and len(beam.groups):
                lists.append(self._score(beam.groups[:, 1:], among, self._triples(beam.groups[:, 1:], among))[0])
        self.shortlist = Shortlist.best_of(lists, MOST_CONDITIONS * _KEPT)
        return self._settle(self.shortlist, taken)

    def _pairs(self, among: np.ndarray) -> Sums:
        groups, fit = self._groups, self.fit
        if not groups.is_dense:
            yield from groups.extend(list(zip(among.tolist())), among, np.vstack([fit.fixed, fit.varying]))
            return
        if self._fixed_pairs is None:
            self._fixed_pairs = groups.all_pairs(fit.fixed)
        sums, step = [*self._fixed_pairs, *groups.all_pairs(fit.varying)], (1 << 15) // len(among) + 1
        for span in (slice(first, first + step) for first in range(0, len(among), step)):
            yield span, np.array([of_vector[np.ix_(among[span], among)] for of_vector in sums])

    def _triples(self, pairs: np.ndarray, among: np.ndarray) -> Sums:
        groups, fit, parents, known = self._groups, self.fit, list(map(tuple, pairs.tolist())), self._fixed_triples
        if not groups.is_dense:
            yield from groups.extend(parents, among, np.vstack([fit.fixed, fit.varying]))
            return
        if new := [parent for parent in parents if parent not in known]:
            known |= zip(new, next(groups.extend(new, among, fit.fixed))[1].transpose(1, 0, 2), strict=True)
        span, varying = next(groups.extend(parents, among, fit.varying))
        yield span, np.vstack([np.stack([known[parent] for parent in parents], axis=1), varying])

    def _score(self, parents: np.ndarray, among: np.ndarray, batches: Sums) -> tuple[Shortlist, Shortlist]:
        """Each parent with one more condition: the best that may be picked, and the best to extend."""
        limits, fit, picks, beam = self._limits, self.fit, [_NONE], [_NONE]
        for span, all_sums in batches:
            some = parents[span]
            is_due = all_sums[0] > 1.5
            for conditions in some.T[:, :, None]:
                is_due &= conditions < among if len(some.T) == 1 else conditions != among
                if self._groups.vocabulary.groups:
                    is_due &= self._groups.vocabulary.may_meet(conditions, among, True)
            has = [named[some].any(axis=1)[:, None] | named[among] for named in limits.marks]
            rows, added = np.nonzero(is_due & np.logical_and.reduce(has) if has else is_due)
            sums = all_sums[:, rows, added]
            surprises = np.where((fit.excess(*sums) > 0) | (not limits.is_higher_only), fit.surprise(*sums), -np.inf)
            for found, scores, number in (
                (picks, np.where(self._is_fit(*sums), surprises, -np.inf), _KEPT),
                (beam, surprises, BEAM),
            ):
                best = highest(scores, number)
                padding = np.full((len(best), MOST_CONDITIONS - 1 - len(some.T)), -1)
                found.append(
                    Shortlist(np.sort(np.column_stack([padding, some[rows[best]], among[added[best]]])), scores[best])
                )
        return Shortlist.best_of(picks, _KEPT), Shortlist.best_of(beam, BEAM)

    def _is_fit(self, *sums: np.ndarray) -> np.ndarray:
        return (2 * sums[0] < self.fit.total + 0.5) & (self.fit.agreeing(*sums) > self._limits.least_count - 0.5)

    def _merit(self, surprises: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        return surprises * PER_CONDITION ** (sizes - 1) - self._log_possible[sizes]

    def _settle(self, shortlist: Shortlist, taken: set[bytes]) -> Subgroup | None:
        """Count the leaders exactly. A tie goes to fewer conditions, the higher group, and the earlier columns."""
        found: list[Subgroup] = []
        for group, at_most in self._leaders(shortlist):
            if found and at_most < max(other.merit for other in found):
                break
            sums, effect = self.fit.sums(self._groups.flags(group)), self.effect(group)
            surprise = float(self.fit.surprise(*sums)) / effect
            if surprise > _NEGLIGIBLE and self._is_fit(*sums) and self._groups.bitsets([group]).tobytes() not in taken:
                merit = float(self._merit(np.array(surprise), np.array(len(group))))
                found.append(Subgroup(group, surprise, bool(self.fit.excess(*sums) > 0), merit))
        best = max((other.merit for other in found), default=0)
        tied = (other for other in found if other.merit >= best - 1000 * TIE * max(abs(best), 1))
        return min(tied, key=lambda other: (len(other.group), not other.is_higher, other.group), default=None)

    def _leaders(self, shortlist: Shortlist) -> Iterator[tuple[Conjunction, float]]:
        """The groups by falling upper bounds on their merit. Customers only lower it, and are counted in batches."""
        sizes, surprises = (shortlist.groups >= 0).sum(axis=1), shortlist.surprises * _ROUGH
        merits = np.where(surprises > _NEGLIGIBLE, self._merit(surprises + 1e-3, sizes), -np.inf)

        def with_customers(places: np.ndarray) -> np.ndarray:
            effects = self.effects(list(map(shortlist.group, places)))
            divided = self._merit(surprises[places] / effects + 1e-3, sizes[places])
            return np.where(np.isfinite(effects), divided, -np.inf)

        lazy, is_left = LazyScores(merits, with_customers), np.ones(len(merits), bool)
        lazy.is_exact[:] = not self._limits.has_customers
        while (merits := lazy.settle_leaders(is_left, 64)).max(initial=-np.inf) > -np.inf:
            place = int(merits.argmax())
            yield shortlist.group(place), float(merits[place])
            is_left[place] = False

    def effect(self, group: Conjunction) -> float:
        return float(self.effects([group])[0])

    def effects(self, groups: list[Conjunction]) -> np.ndarray:
        """The design effects, and infinity for a group that is one customer's."""
        if not self._limits.has_customers:
            return np.ones(len(groups))
        if new := [group for group in groups if group not in self._effects]:
            sums = self._groups.tidsets(new).by_customer(np.arange(len(new)))
            self._effects |= zip(new, np.where(sums[:, 2] > 1, design_effect(sums), np.inf).tolist(), strict=True)
        return np.array([self._effects[group] for group in groups])
