"""The one search: level by level, every pattern whose upper bound reaches a floor."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

import numpy as np

from ...chance.bounds import CountBound
from ...counting.index import Index
from ...data.csr import CSR
from ...data.monitor import Monitor
from ...data.patterns import Kind

_NEAR = 0.25  # of the floor: a last-level pattern that scores less does not even hint at where the floor should be
_PASSED_OVER = 1 / 16  # of a candidate: the cost of a pattern that was counted and not kept
_COUNT = 1 / 4  # of a candidate: the cost of one more count of it, for a split or an overlap
_OCCURRENCES = 64  # cost as much as a candidate


class Level(NamedTuple):
    """Patterns of one size. Those that share a parent, all but their last item, are together and in order."""

    patterns: np.ndarray  # a row of item ids each
    counts: np.ndarray  # by stratum; single items have only their totals, since they may be very many
    parents: np.ndarray  # positions in the level before
    # Where each one's occurrences end, in events or in ordered baskets. An itemset's may be unknown.
    ends: CSR | None = None

    def take(self, rows: np.ndarray) -> "Level":
        ends = None if self.ends is None else self.ends.take(rows)
        return Level(self.patterns.take(rows, axis=0), self.counts.take(rows, axis=0), self.parents.take(rows), ends)


class Space(Protocol):
    """Candidate generation for one kind of pattern."""

    kind: Kind
    index: Index

    def roots(self) -> Level:
        """The single items that patterns start with."""

    def children(self, level: Level, least_counts: np.ndarray, wanted: "Wanted", is_last: bool) -> Iterator[Level]:
        """The patterns one item larger that have their parent's least count and are wanted, a batch at a time."""

    def scores(self, children: Level, level: Level, bound: CountBound) -> np.ndarray:
        """An upper bound on the score of each child itself."""

    def codes(self, patterns: np.ndarray) -> np.ndarray:
        """As `Patterns` holds them."""


Wanted = Callable[[np.ndarray, np.ndarray], np.ndarray]  # of patterns and their counts by stratum


class Contenders(NamedTuple):
    """The candidates of one size."""

    codes: np.ndarray
    counts: np.ndarray
    bounds: np.ndarray

    @classmethod
    def concatenate(cls, parts: list["Contenders"]) -> "Contenders":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def keep(self, wanted: np.ndarray) -> "Contenders":
        return Contenders(self.codes[wanted], self.counts[wanted], self.bounds[wanted])


class Reach(NamedTuple):
    levels: list[Contenders]  # pairs first
    floor: float  # higher than was asked for if even the pairs were too many
    overflow: int | None  # the size at which the patterns passed the limit; the smaller ones are complete
    visited: int


class Search:
    """A pattern of a given size uses up `cost(size)` of the limit."""

    def __init__(
        self,
        space: Space,
        bound: CountBound,
        min_count: int,
        limit: int,
        cost: Callable[[int], int],
        monitor: Monitor,
        k: int = 1,
    ) -> None:
        self.space = space
        self.bound = bound
        self.min_count = min_count
        self._limit = limit
        self._cost = cost
        self._k = k
        self._monitor = monitor
        self._roots = space.roots()
        self.root_bounds = bound.of_items(space.index.item_counts).take(self._roots.patterns[:, 0])

    def run(self, floor: float, max_size: int) -> Reach:
        def wanted(patterns: np.ndarray, counts: np.ndarray) -> np.ndarray:
            return self.bound.of_growth(patterns, counts) >= floor

        viable = (self.root_bounds >= floor) & (self._roots.counts.sum(axis=1) >= self.min_count)
        level, levels, spent, visited = self._roots.take(np.flatnonzero(viable)), list[Contenders](), 0.0, 0
        for size in range(2, max_size + 1):
            if not len(level.patterns):
                break
            is_last, grown, found = size == max_size, list[Level](), list[Contenders]()
            least_counts = np.ceil(self.bound.least_counts(level.patterns, floor)).clip(self.min_count, 2**62)
            for children in self.space.children(level, least_counts.astype(np.int64), wanted, is_last):
                bounds = self.space.scores(children, level, self.bound)
                found.append(Contenders(self.space.codes(children.patterns), children.counts.sum(axis=1), bounds))
                found[-1] = found[-1].keep(bounds >= _NEAR * floor)
                grown += [] if is_last else [children]
                visited += len(bounds)
                spent += self._spending(children, len(found[-1].counts), is_last)
                spent += float(np.count_nonzero(bounds >= floor)) * self.bound.cost(size, self._k) * _COUNT
                self._monitor.progress("Mining", visited)
                if spent > self._limit and max_size > 2:
                    return Reach(levels, floor, size, visited)
                if spent > self._limit:
                    pairs, floor = self._best_that_fit(Contenders.concatenate(found), floor)
                    found, spent = [pairs], len(pairs.counts) * self._cost(2)
            levels += [Contenders.concatenate(found)] if found else []
            if not grown:
                break
            level = _concatenate(grown)
        return Reach(levels, floor, None, visited)

    def _spending(self, children: Level, kept: int, is_last: bool) -> float:
        number, size = children.patterns.shape
        if is_last:
            return kept * self._cost(size) + (size > 2) * _PASSED_OVER * (number - kept)
        needs_ends = self.space.kind is Kind.SEQUENCE  # itemsets can do without, and keep only so many
        occurrences = len(children.ends.values) / _OCCURRENCES if needs_ends and children.ends else 0
        return max(number * max(self._cost(size), children.counts.shape[1] / 32), occurrences)

    def _best_that_fit(self, pairs: Contenders, floor: float) -> tuple[Contenders, float]:
        fitting = self._limit // self._cost(2)
        if len(pairs.bounds) <= fitting:  # it was the cost of counting them that passed the limit
            return pairs, floor
        first_left_out = float(np.partition(-pairs.bounds, fitting)[fitting] * -1)
        return pairs.keep(pairs.bounds > first_left_out), max(floor, float(np.nextafter(first_left_out, np.inf)))


def _concatenate(parts: list[Level]) -> Level:
    patterns, counts, parents = (np.concatenate([part[field] for part in parts]) for field in range(3))
    ends = None if parts[0].ends is None else CSR.concatenate([part.ends for part in parts if part.ends is not None])
    level = Level(patterns, counts, parents, ends)
    return level if (parents[1:] >= parents[:-1]).all() else level.take(parents.argsort(kind="stable"))
