"""The most surprising group of one to three conditions: all singles and pairs, and a third for the best pairs.

Large data gets a narrower beam, and many conditions are screened before they are paired.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...candidates.refining import LazyScores
from ...chance.regression import Fit, LevelFit
from ...counting.groups import Conjunction, Sums
from ...counting.sums import highest
from ...data.conditions import Operator
from ...data.threads import in_threads
from ...selection.greedy import TIE
from . import screening
from .cuts import PER_CONDITION, Cut, sharpened
from .limits import MOST_CONDITIONS, Limits, without_opposite
from .study import MEMBERS_AT_ONCE, Definition, Study

BEAM = 200  # pairs that get a third condition
_ALL_PAIRS = 1 << 20  # the square of the conditions up to which all are paired, however few the rows
_PAIRS_PER_ROW = 20  # or so many for each row: scoring them then takes less time than summing them
_KEPT = 2000  # groups of each size that are shortlisted
_KEPT_IF_DEAR = 200  # where each then has its clusters counted, or is tested given its other conditions
_ROUGH = 1.002  # sums in float32 only shortlist, within this
_NEGLIGIBLE = 1e-6  # of a surprise


class Subgroup(NamedTuple):
    group: Conjunction
    surprise: float  # over the design effect
    is_higher: bool
    merit: float


class Shortlist(NamedTuple):
    groups: np.ndarray  # a row each, in ascending order after padding with −1
    surprises: np.ndarray  # before clusters are allowed for
    promise: np.ndarray  # a guess at what they will be after
    at_most: np.ndarray  # and a bound on it

    @classmethod
    def best_of(cls, parts: Sequence["Shortlist"], number: int) -> "Shortlist":
        whole = cls(*(np.concatenate(field) for field in zip(*parts, strict=True)))
        best = highest(whole.promise, number)
        return cls(*(field[best] for field in whole))

    def group(self, place: int) -> Conjunction:
        return tuple(condition for condition in self.groups[place].tolist() if condition >= 0)


_NONE = Shortlist(np.zeros((0, MOST_CONDITIONS), np.intp), np.zeros(0), np.zeros(0), np.zeros(0))


def _batches(parents: int, conditions: int) -> Iterator[slice]:
    """Runs of parents whose sums stay in the cache."""
    step = (1 << 16) // conditions + 1
    return (slice(first, first + step) for first in range(0, parents, step))


def _in_batches(squares: list[np.ndarray], among: np.ndarray) -> Sums:
    """These rows and columns of each vector's square of sums."""
    for span in _batches(len(among), len(among)):
        yield span, np.array([square[among[span]].take(among, axis=1) for square in squares])


class Subgroups:
    """The search for one outcome. It keeps the sums that do not change between rounds."""

    def __init__(self, study: Study, fit: Fit, limits: Limits) -> None:
        self._study, self._groups, self.fit, self._limits = study, study.groups, fit, limits
        self._fixed_singles = study.groups.singles(fit.fixed)
        self._fixed_pairs: np.ndarray | None = None
        self._fixed_halves: np.ndarray | None = None
        self._fixed_extended: dict[Conjunction, np.ndarray] = {}
        self._columns = study.groups.vocabulary.grouping[0]
        self._may_hold_most = without_opposite(study.groups.vocabulary)
        self._kept = _KEPT_IF_DEAR if study.clusters or limits.marks else _KEPT
        self._log_possible = np.log(
            [max(math.comb(len(limits.allowed), size), 1) for size in range(MOST_CONDITIONS + 1)]
        )
        self.shortlist = _NONE  # of the latest round

    def best(self, taken: set[bytes], is_spent: bool = False) -> Subgroup | None:
        """The best of the groups whose rows are not `taken` already.

        Once the search `is_spent`, as it found only chance, a single condition is good enough for large data.
        """
        sizes, fit, among = self._limits.sizes, self.fit, np.flatnonzero(self._limits.allowed)
        if not len(among) or sizes.stop <= 1:
            return None
        self._inflation = self._inflation_per_row()
        whole = self._study.whole_clusters if isinstance(fit, LevelFit) else None
        self._floor = whole.floor(fit.residuals, fit.hidden_squares) if whole else None
        sums = np.vstack([self._fixed_singles, self._groups.singles(fit.varying)])
        self._alone = self._promise(fit.surprise(*sums), np.zeros((len(sums[0]), 0), np.intp), slice(None), sums[0])
        lists = [self._score(np.zeros((1, 0), np.intp), among, iter([(slice(0, 1), sums[:, None, among])]))[0]]
        if is_spent and self._is_narrow(among) and (single := self._settle(lists[0], taken)):
            return single
        if not self._groups.is_dense:  # most items are too rare to be in a group that beats the best single one
            single = self._settle(lists[0], taken)
            bounds = PER_CONDITION * fit.bound(*self._groups.singles(fit.bounding())) - self._log_possible[2]
            among = among[(bounds[among] >= (single.merit if single else -np.inf)) & (sums[0, among] > 1)]
        if sizes.stop > 2 and len(among) > 1:
            is_narrow = self._is_narrow(among)
            pairs, beams = zip(*(self._score(*some, is_narrow) for some in self._pairs(among)), strict=True)
            lists += pairs
            beam = Shortlist.best_of(beams, BEAM).groups[:, 1:]
            if sizes.stop > 3 and len(beam):
                beam = screening.narrowed(beam, self._columns) if is_narrow else beam
                lists.append(self._score(beam, among, self._extended(beam, among))[0])
        self.shortlist = Shortlist.best_of(lists, MOST_CONDITIONS * self._kept)
        return self._settle(self.shortlist, taken)

    def _is_narrow(self, among: np.ndarray) -> bool:
        """Whether the rows or these conditions are too many for the full search."""
        return self._groups.is_large or self._are_many(among)

    def _are_many(self, among: np.ndarray) -> bool:
        """Whether there are too many conditions to pair them all."""
        if self._groups.is_dense:
            return len(self._limits.allowed) ** 2 > max(_ALL_PAIRS, _PAIRS_PER_ROW * len(self.fit.y))
        return self._groups.is_large or len(among) ** 2 > _ALL_PAIRS

    def _inflation_per_row(self) -> np.ndarray | None:
        """By condition, what each row of a group with it adds to the group's D, roughly. None if D stays near 1.

        Without this guess, the groups of a few stormy days would crowd every true one off the shortlist.
        """
        clusters = self._study.clusters
        correlations = clusters.correlations(self.fit.residuals, self.fit.hidden_squares)
        if not (correlations * clusters.usual_crowding > 1).any():
            return None
        return (correlations[:, None] * self._study.crowding).max(axis=0, initial=0) / self._fixed_singles[0].clip(1)

    def _promise(self, surprises: np.ndarray, parents: np.ndarray, added: Any, rows: np.ndarray) -> np.ndarray:
        """A guess at the surprises once clusters are allowed for, given each group's conditions and rows."""
        if self._inflation is None:
            return surprises
        of_parents = self._inflation.take(parents).max(axis=1, initial=0)
        return surprises / (1 + np.maximum(of_parents, self._inflation[added]) * rows)

    def _pairs(self, among: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, Sums]]:
        """The first conditions, the second ones, and the sums of their pairs."""
        groups, fit = self._groups, self.fit
        if self._are_many(among):
            asked = sum(np.where(named[among], fit.total, 0) for named in self._limits.marks)
            leaders = among[screening.leaders(self._alone[among] + asked, self._columns[among]), None]
            yield leaders, among, self._extended(leaders, among)
            halves = np.flatnonzero(self._limits.allowed)
            halves = halves[screening.halves(self._fixed_singles[0, halves] / fit.total, self._columns[halves])]
            if len(halves) > 1:
                if self._fixed_halves is None:
                    self._fixed_halves = groups.pairs_of(halves, fit.fixed)
                sums = [*self._fixed_halves, *groups.pairs_of(halves, fit.varying)]
                yield halves[:, None], halves, _in_batches(sums, np.arange(len(halves)))
        elif groups.is_dense:
            if self._fixed_pairs is None:
                self._fixed_pairs = groups.all_pairs(fit.fixed)
            yield among[:, None], among, _in_batches([*self._fixed_pairs, *groups.all_pairs(fit.varying)], among)
        else:
            yield among[:, None], among, self._extended(among[:, None], among)

    def _extended(self, parents: np.ndarray, among: np.ndarray) -> Sums:
        groups, fit, known = self._groups, self.fit, self._fixed_extended
        keys = list(map(tuple, parents.tolist()))
        if not groups.is_dense:
            yield from groups.extend(keys, among, np.vstack([fit.fixed, fit.varying]))
            return
        new, old = ([key for key in keys if (key in known) == is_known] for is_known in (False, True))
        sums: dict[Conjunction, np.ndarray] = {}
        if new:
            both = next(groups.extend(new, among, np.vstack([fit.fixed, fit.varying])))[1].transpose(1, 0, 2)
            sums |= zip(new, both, strict=True)
            known |= zip(new, both[:, : len(fit.fixed)].copy(), strict=True)
        if old:
            varying = next(groups.extend(old, among, fit.varying))[1].transpose(1, 0, 2)
            sums |= {key: np.vstack([known[key], own]) for key, own in zip(old, varying, strict=True)}
        for span in _batches(len(keys), len(among)):
            yield span, np.stack([sums[key] for key in keys[span]], axis=1)

    def _score(
        self, parents: np.ndarray, among: np.ndarray, batches: Sums, is_narrow: bool = False
    ) -> tuple[Shortlist, Shortlist]:
        """Each parent with one more condition: the best that may be picked, and the best to extend."""
        is_parent = np.isin(among, parents)

        def score(batch: tuple[slice, np.ndarray]) -> tuple[Shortlist, Shortlist]:
            span, sums = batch
            rows, added = np.nonzero(self._are_due(parents[span], among, is_parent) & (sums[0] > 1.5))
            return self._shortlists(parents[span][rows], among[added], sums[:, rows, added], is_narrow)

        picks, beam = zip((_NONE, _NONE), *(in_threads if is_narrow else map)(score, batches), strict=True)
        return Shortlist.best_of(picks, self._kept), Shortlist.best_of(beam, BEAM)

    def _are_due(self, parents: np.ndarray, among: np.ndarray, is_parent: np.ndarray) -> np.ndarray:
        """Whether each parent makes a new group with each condition. Two parents are paired once."""
        is_due, vocabulary = np.ones((len(parents), len(among)), bool), self._groups.vocabulary
        for conditions in parents.T[:, :, None]:
            is_due &= (conditions < among) | ~is_parent if len(parents.T) == 1 else conditions != among
            if vocabulary.groups:
                is_due &= vocabulary.may_meet(conditions, among, True)
        for named in self._limits.marks:
            is_due &= named[parents].any(axis=1)[:, None] | named[among]
        return is_due

    def _shortlists(
        self, parents: np.ndarray, added: np.ndarray, sums: np.ndarray, is_narrow: bool
    ) -> tuple[Shortlist, Shortlist]:
        """Of the groups that are each a parent with an added condition: the best to pick, and the best to extend."""
        limits, fit = self._limits, self.fit
        surprises = fit.surprise(*sums)
        if limits.is_higher_only:
            surprises = np.where(fit.excess(*sums) > 0, surprises, -np.inf)
        promise = to_extend = self._promise(surprises, parents, added, sums[0])
        if is_narrow and not limits.marks and limits.sizes.start < 3:  # the beam has no room for an idle condition
            alone = np.maximum(self._alone.take(parents[:, 0]), self._alone.take(added))
            to_extend = np.where(promise > alone, promise, -np.inf)

        def best_of(scores: np.ndarray, number: int) -> Shortlist:
            best = highest(scores, number)
            padding = np.full((len(best), MOST_CONDITIONS - 1 - len(parents.T)), -1)
            groups = np.sort(np.column_stack([padding, parents[best], added[best]]))
            least = self._floor(sums[0, best], fit.excess(*sums[:, best])) if self._floor else 1
            return Shortlist(groups, surprises[best], scores[best], surprises[best] / least / fit.dispersion)

        to_pick = np.where(self._may_be_picked(len(parents.T) + 1, added, *sums), promise, -np.inf)
        return best_of(to_pick, self._kept), best_of(to_extend, BEAM)

    def _may_be_picked(self, size: int, last: np.ndarray, *sums: np.ndarray) -> np.ndarray:
        """For groups of this size, given the last condition and the sums of each."""
        fits = 2 * sums[0] < self.fit.total + 0.5
        if size == 1:
            fits |= self._may_hold_most[last] & (sums[0] < self.fit.total - 0.5)
        return fits & self._limits.are_borne_out(self.fit, *sums) & (size in self._limits.sizes)

    def merit(self, surprises: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        return surprises * PER_CONDITION ** (sizes - 1) - self._log_possible[sizes]

    def _settle(self, shortlist: Shortlist, taken: set[bytes]) -> Subgroup | None:
        """Count the leaders exactly. A tie goes to fewer conditions, the higher group, and the earlier columns."""
        found: list[Subgroup] = []
        for group, at_most, kept in self._leaders(shortlist):
            if found and at_most < max(other.merit for other in found):
                break
            sums = self.fit.sums(self._groups.flags(group))
            surprise = float(self.fit.surprise(*sums)) * kept
            is_new = self._groups.bitsets([group]).tobytes() not in taken
            if surprise > _NEGLIGIBLE and is_new and self._may_be_picked(len(group), np.array(group[-1]), *sums):
                merit = float(self.merit(np.array(surprise), np.array(len(group))))
                found.append(Subgroup(group, surprise, bool(self.fit.excess(*sums) > 0), merit))
        best = max((other.merit for other in found), default=0)
        tied = (other for other in found if other.merit >= best - 1000 * TIE * max(abs(best), 1))
        return min(tied, key=lambda other: (len(other.group), not other.is_higher, other.group), default=None)

    def _leaders(self, shortlist: Shortlist) -> Iterator[tuple[Conjunction, float, float]]:
        """The groups by falling upper bounds on their merit, each with that and the share of its surprise it keeps."""
        sizes, surprises = (shortlist.groups >= 0).sum(axis=1), shortlist.surprises * _ROUGH
        merits = np.where(surprises > _NEGLIGIBLE, self.merit(shortlist.at_most * _ROUGH + 1e-3, sizes), -np.inf)
        kept = np.ones(len(merits))

        def discounted(places: np.ndarray) -> np.ndarray:
            kept[places] = self.discounts(list(map(shortlist.group, places)))
            merits = self.merit(surprises[places] * kept[places] + 1e-3, sizes[places])
            return np.where(kept[places] > 0, merits, -np.inf)

        lazy, is_left = LazyScores(merits, discounted), np.ones(len(merits), bool)
        while (merits := lazy.settle_leaders(is_left, 4)).max(initial=-np.inf) > -np.inf:
            place = int(merits.argmax())
            yield shortlist.group(place), float(merits[place]), float(kept[place])
            is_left[place] = False

    def design_effects(self, groups: list[Conjunction]) -> np.ndarray:
        return self._study.design_effects([Definition(0, group) for group in groups], self.fit)

    def discounts(self, groups: list[Conjunction]) -> np.ndarray:
        """The share of its surprise that each group keeps, given its clusters and its unasked conditions."""
        kept, step = np.ones(len(groups)), 4 * MEMBERS_AT_ONCE // len(self.fit.y) + 1
        for first in range(0, len(groups), step):
            kept[first : first + step] /= self.design_effects(groups[first : first + step])
        if groups and self._study.index.has_customers:
            tidsets = self._groups.tidsets(groups)
            small = np.flatnonzero(tidsets.by_stratum(np.arange(len(groups))).sum(axis=1) <= self._study.most_of_one)
            kept[small[tidsets.by_customer(small)[:, 2] <= 1]] = 0
        for place, group in enumerate(groups):
            if given := self._limits.given(group):
                assert isinstance(self.fit, LevelFit)
                sums, outer = (self.fit.sums(self._groups.flags(conditions)) for conditions in (group, given))
                within, alone = self.fit.surprise_within(sums, outer), self.fit.surprise(*sums)
                kept[place] *= min(within / max(alone, _NEGLIGIBLE), 1)
        return kept

    def define(self, target: int, found: Subgroup) -> Definition:
        """The group as it is shown: with sharp cuts, unless it is tested given some of its conditions."""
        group, fit, cuts = found.group, self.fit, dict[int, Cut]()
        given, effect = self._limits.given(group), float(self.design_effects([group])[0])

        def score(*sums: np.ndarray) -> np.ndarray:
            is_fit = self._limits.are_borne_out(fit, *sums) & ((fit.excess(*sums) > 0) == found.is_higher)
            return np.where(is_fit & (sums[0] < fit.total - 0.5), fit.surprise(*sums), 0)

        for item in () if self._limits.marks else group:
            condition = self._groups.vocabulary.condition(item)
            scale = self._groups.scales.get(str(condition.column))
            if scale and condition.operator in (Operator.AT_MOST, Operator.ABOVE):
                others = self._study.flags(tuple(other for other in group if other != item), cuts)
                cut = sharpened(condition, scale, others, fit, score, effect)
                known = self._groups.vocabulary.find(str(cut.condition))
                if known != item and (known < 0 or self._limits.allowed[known]):
                    cuts[item] = cut
        return Definition(target, group, given, cuts)
