"""With no target: the items of baskets, or the steps of a log, whose share differs between the sides."""

import math
from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, zip_longest
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ...candidates.filters import Filters
from ...chance.inference import Z_95
from ...chance.regression import divergence
from ...chance.sides import NEW_SHARE
from ...chance.steps import as_patterns
from ...chance.surprise import CHANCE, p_chance
from ...counting import Database
from ...counting.sequences import Matching
from ...counting.steps import count_steps
from ...data.csr import CSR
from ...data.wording import plural
from ...results.finding import in_braces
from ...results.result import Summary
from .contrast import Claim, Contrast, interval
from .findings import FELL, GONE, NEW, ROSE, ItemChange, ShareChange, StepChange

_AT_ONCE = 256  # things whose transactions are listed together


class Counts(NamedTuple):
    """Of some items or steps. The arrays by side have a row for before, and one for after."""

    counts: np.ndarray  # by side
    bases: np.ndarray  # by side: the transactions that their shares are of
    surprise: np.ndarray
    effects: np.ndarray

    @property
    def shares(self) -> np.ndarray:
        return self.counts / self.bases.clip(min=1)


class ShareContrast(Contrast):
    """Things come as a matrix of item ids, with a row each."""

    changes: ClassVar[tuple[str, ...]]
    _tally: Counter[str] | None = None  # of all that beat chance

    @abstractmethod
    def _candidates(self, allowed: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def _members(self, things: np.ndarray) -> CSR: ...

    @abstractmethod
    def _bases(self, things: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def _surprise(self, members: CSR, counts: np.ndarray, bases: np.ndarray) -> np.ndarray:
        """Before clusters are allowed for."""

    def _p_chance(self, surprise: np.ndarray) -> np.ndarray:
        return p_chance(-surprise, math.log(self.possible), 2)

    def _count(self, things: np.ndarray, only_sure: bool) -> Counts:
        parts = []
        for some in np.array_split(things, len(things) // _AT_ONCE + 1):
            members, bases = self._members(some), self._bases(some)
            counts = np.array([members.reduce(np.add, own) for own in self.sides.each])
            surprise, effects = self._surprise(members, counts, bases), np.ones(len(some))
            is_due = self._p_chance(surprise) <= (CHANCE if only_sure else 1)
            shares = counts / bases.clip(min=1)
            is_new = shares.min(axis=0) <= NEW_SHARE * shares.max(axis=0)  # its days are then the finding
            for with_dates in (False, True):
                due = np.flatnonzero(is_due & (is_new != with_dates))
                effects[due] = self.sides.share_effects(members.take(due), with_dates)
            parts.append((counts, bases, surprise / effects, effects))
        return Counts(*(np.concatenate(field, axis=-1) for field in zip(*parts, strict=True)))

    def search(self, filters: Filters, k: int) -> list[Claim]:
        vocabulary = self.index.vocabulary
        things = self._candidates(~filters.marks("exclude", vocabulary))
        found, by_change = self._count(things, only_sure=True), {change: list[Claim]() for change in self.changes}
        p, shares = self._p_chance(found.surprise), found.shares
        sure = np.flatnonzero((p <= CHANCE) & (found.counts.sum(axis=0) >= filters.least_count(self.index.total)))
        for place in sure[np.lexsort((*vocabulary.ranks[things[sure]].T[::-1], -found.surprise[sure]))].tolist():
            (before, after), names = shares[:, place], tuple(vocabulary.names[item] for item in things[place])
            change = ROSE if after > before else FELL
            if NEW in self.changes and not (before and after):
                change = NEW if after else GONE
            by_change[change].append(
                Claim(change, names, bool(after > before), float(found.surprise[place]), float(p[place]))
            )
        self._tally = Counter({change: len(claims) for change, claims in by_change.items()})
        in_turns = chain.from_iterable(zip_longest(*by_change.values()))
        return sorted([claim for claim in in_turns if claim][:k], key=lambda claim: self.changes.index(claim.change))

    def measure(self, claims: Sequence[Claim]) -> list[dict[str, Any]]:
        if not claims:
            return []
        vocabulary = self.index.vocabulary
        things = np.array([list(map(vocabulary.id_of, claim.names)) for claim in claims])
        found, members, rows = self._count(things, only_sure=False), self._members(things), []
        errors = np.sqrt((found.shares * (1 - found.shares) / found.bases.clip(min=1)).sum(axis=0) * found.effects)
        for place, claim in enumerate(claims):
            before, after = found.shares[:, place].tolist()
            surprise = float(found.surprise[place]) if (after > before) == claim.is_up else 0.0
            inside = np.zeros(len(self.sides.weights), bool)
            inside[members[place]] = True
            items = [vocabulary.objects.get(name, name) for name in claim.names]
            row = self._names(claim, items) | {"parts": [[name] for name in claim.names], "inside": inside}
            row |= {"items": tuple(sorted(items, key=str)), "share_before": before, "share_after": after}
            row |= zip(("count_before", "count_after"), found.counts[:, place].astype(int).tolist(), strict=True)
            row |= {"significance": surprise, "p_chance": float(self._p_chance(np.array(surprise)))}
            rows.append(row | interval(before, after, Z_95 * float(errors[place])))
        return rows

    @abstractmethod
    def _names(self, claim: Claim, items: list[Any]) -> dict[str, Any]: ...

    def summary(self, findings: Sequence[ShareChange], unit: str) -> Summary:
        (before, after), noun = self.side.names, self.finding_type.subject
        sizes = [plural(size, unit) for size in self.sides.totals.astype(int).tolist()]
        sides = f"From {before} ({sizes[0]}) to {after} ({sizes[1]})"
        if self._tally is None:
            return Summary(f"{plural(len(findings), noun)} from {before} to {after}", f"{sides}.", [], self._record())
        total = self._tally.total()
        title = f"{plural(total, noun)} changed" if total else f"No {noun} differs beyond chance"
        counts = ", ".join(f"{number:,} {change}" for change, number in self._tally.items())
        headline = f"{title}: {counts}. {sides}." if total else f"{title}. {sides}."
        if len(findings) < total:
            headline += f" These are the first {len(findings):,} of {total:,}, by kind."
        return Summary(title, headline, [], self._record(changes=dict(self._tally)))


class ItemContrast(ShareContrast):
    finding_type, changes = ItemChange, (NEW, GONE, ROSE, FELL)

    @property
    def possible(self) -> int:
        return len(self.index.vocabulary)

    def _candidates(self, allowed: np.ndarray) -> np.ndarray:
        return np.flatnonzero(allowed[:-1])[:, None]

    def _members(self, things: np.ndarray) -> CSR:
        return self.index.postings.take(things[:, 0])

    def _bases(self, things: np.ndarray) -> np.ndarray:
        return self.sides.totals[:, None].repeat(len(things), axis=1)

    @cached_property
    def _expected(self) -> np.ndarray:
        """For each basket, its weight by side if it were split as the baskets of its stratum are."""
        stratum = self.index.stratum
        shares = np.array([np.bincount(stratum, own) for own in self.sides.each]) / self.index.strata.clip(min=1)
        return shares[:, stratum] * self.sides.weights

    def _surprise(self, members: CSR, counts: np.ndarray, bases: np.ndarray) -> np.ndarray:
        """O · KL of the item's split against that of baskets of the same sizes, if its share moved that way too."""
        expected = np.array([members.reduce(np.add, own) for own in self._expected])
        agrees = (counts[1] > expected[1]) == (counts[1] / bases[1] > counts[0] / bases[0])
        return np.where(agrees, divergence(counts, expected).sum(axis=0), 0)

    def _names(self, claim: Claim, items: list[Any]) -> dict[str, Any]:
        return {"pattern": in_braces(claim.names)}


class StepContrast(ShareContrast):
    finding_type, changes = StepChange, (ROSE, FELL)

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.index = self.index.matched(Matching(0, allows_reloads=True))

    @property
    def possible(self) -> int:
        return max(len(self.index.vocabulary) * (len(self.index.vocabulary) - 1), 1)

    def _candidates(self, allowed: np.ndarray) -> np.ndarray:
        found = [keys[sums[:, 0] > 1] for keys, sums in count_steps(self.index, self.index.matching, allowed)]
        return np.column_stack(np.divmod(np.concatenate([np.zeros(0, np.int64), *found]), len(allowed)))

    def _members(self, things: np.ndarray) -> CSR:
        if not len(things):
            return CSR.from_lists([])
        return self.index.tids_of(self.index.tidsets(as_patterns(self.index, things)).bitsets(np.arange(len(things))))

    def _bases(self, things: np.ndarray) -> np.ndarray:
        firsts, places = np.unique(things[:, 0], return_inverse=True)
        reaching = self._members(firsts[:, None])
        return np.array([reaching.reduce(np.add, own)[places] for own in self.sides.each])

    def _surprise(self, members: CSR, counts: np.ndarray, bases: np.ndarray) -> np.ndarray:
        """Of the sequences that reach its first event: how those that take it are split, and how the others are."""
        split = bases / bases.sum(axis=0).clip(min=1)
        taking, others = (divergence(some, split * some.sum(axis=0)).sum(axis=0) for some in (counts, bases - counts))
        return taking + others

    def _names(self, claim: Claim, items: list[Any]) -> dict[str, Any]:
        pattern = "<" + ",".join(in_braces([name]) for name in claim.names) + ">"
        return {"pattern": pattern, "events": tuple((item,) for item in items), "matching": self.index.matching}
