"""Distinct patterns and their counts. Nothing is counted until someone asks, and then only once."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..counting import Database, count, count_parts, count_sides
from ..data.csr import CSR
from ..data.errors import InputError, Origin
from ..data.patterns import Kind, Patterns
from ..measures import surprise
from ..measures.counts import ItemsetCounts, RuleCounts
from ..measures.inference import p_values
from .order import Steps, weakest_steps
from .splits import Splits, worst_splits

_CELLS = 1 << 21  # counts by stratum in one slice


class Candidates:
    # Arrays in line with the patterns, or None while they are not known.
    known_counts: np.ndarray | None = None
    side_counts: np.ndarray | None = None  # of rules: a column for each side
    p_values: np.ndarray | None = None  # of tested rules: raw and adjusted
    bounds: np.ndarray | None = None  # no score is higher
    counted: "Candidates | None" = None  # itemsets whose counts are known, among which may be the rules' sides
    heads = 0  # how many items a pattern may end in, or 0 for any
    possible = 0  # how many rules each is the best of, or 0 for all of its form
    tests: int | None = None  # how many rules were tested

    def __init__(
        self, patterns: Patterns, database: Database, origin: Origin, counts: np.ndarray | None = None
    ) -> None:
        self.patterns = patterns
        self.database = database
        self.origin = origin
        self.known_counts = counts

    def __len__(self) -> int:
        return len(self.patterns)

    def take(self, which: np.ndarray) -> "Candidates":
        taken = Candidates(self.patterns.take(which), self.database, self.origin)
        taken.counted, taken.heads, taken.tests = self.counted, self.heads, self.tests
        for name in ("known_counts", "side_counts", "p_values", "bounds"):
            if (values := getattr(self, name)) is not None:
                setattr(taken, name, values[which])
        return taken

    def keep(self, wanted: np.ndarray) -> "Candidates":
        return self if wanted.all() else self.take(np.flatnonzero(wanted))

    def slices(self) -> Iterator["Candidates"]:
        """So few at a time that their counts by stratum take little memory."""
        step = max(_CELLS // max(len(self.database.strata), 8), 1)
        return (self.take(np.arange(start, min(start + step, len(self)))) for start in range(0, len(self), step))

    def error(self, candidate: int, cause: str) -> InputError:
        lines = self.patterns.lines
        return self.origin.error(None if lines is None else int(lines[candidate]), cause)

    @property
    def counts(self) -> np.ndarray:
        if self.known_counts is None:
            is_rule = self.patterns.kind is Kind.RULE
            self.known_counts = (
                self._count(self.patterns.items.as_sets()) if is_rule else count(self.database, self.patterns)
            )
        return self.known_counts

    def count_sides(self) -> np.ndarray:
        if self.side_counts is None:
            sides = CSR.concatenate([self.patterns.side(0), self.patterns.side(1)])
            self.side_counts = self._count(sides).reshape(2, -1).T
        return self.side_counts

    @property
    def rule_counts(self) -> RuleCounts:
        left, right = self.count_sides().T
        return RuleCounts(self.database.total, left, right, self.counts)

    @property
    def table(self) -> RuleCounts | ItemsetCounts:
        """What the classic measures are computed from."""
        if self.patterns.kind is Kind.RULE:
            return self.rule_counts
        return ItemsetCounts(
            self.database.total, self.counts, self.patterns.items, lambda: self.item_counts().sum(axis=1)
        )

    def item_counts(self) -> np.ndarray:
        """By id and stratum, for the items of these patterns."""
        used = np.flatnonzero(self.patterns.items.histogram(self.patterns.stride))
        counts = np.zeros((self.patterns.stride, len(self.database.strata)), np.int64)
        counts[used] = count_parts(self.database, CSR.from_matrix(used[:, None]))
        return counts

    def _count(self, itemsets: CSR) -> np.ndarray:
        """Rules share itemsets and sides. Each distinct one is counted once."""
        known = self.counted if self.counted and len(self.counted) < 8 * len(itemsets) else None
        counts = np.concatenate([known.counts if known else np.zeros(0, np.int64), np.full(len(itemsets), -1)])
        rows = CSR.concatenate([known.patterns.codes, itemsets]) if known else itemsets
        first = rows.first_equal()
        new = np.flatnonzero((first == np.arange(len(first))) & (counts < 0))
        counts[new] = count(self.database, Patterns(Kind.ITEMSET, self.patterns.vocabulary, rows.take(new)))
        return counts[first[len(first) - len(itemsets) :]]

    @cached_property
    def splits(self) -> Splits:
        """The least surprising split of each, and the largest tail of any."""
        return worst_splits(self.database, self.patterns, self.counts)

    def split_counts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """By stratum, of the two sides of each one's least surprising split."""
        return count_sides(self.database, self.patterns.whole, self.splits.is_left)

    @cached_property
    def steps(self) -> Steps:
        """The least surprising step of each sequential pattern."""
        return weakest_steps(self.database, self.patterns)

    @property
    def _tested(self) -> Splits | Steps:
        return self.steps if self.patterns.kind is Kind.SEQUENCE else self.splits

    @property
    def expected(self) -> np.ndarray:
        """NaN for a pattern with no split or step."""
        return self._tested.expected

    @property
    def surprise(self) -> np.ndarray:
        if isinstance(tested := self._tested, Steps):
            return tested.surprise
        return surprise.deviance(self.counts, tested.expected) / self.design_effect

    @property
    def p_chance(self) -> np.ndarray:
        if isinstance(tested := self._tested, Steps):
            items, tail = len(self.database.vocabulary), np.where(np.isnan(tested.expected), np.nan, -tested.surprise)
            return surprise.p_chance(tail, math.log((self.heads or items) * max(items - 1, 1)), 2)
        return surprise.p_chance(tested.log_tail / self.design_effect, self.log_possible(), self.patterns.codes.sizes)

    @property
    def p_single(self) -> np.ndarray:
        """Of a one-sided test of each on its own."""
        if isinstance(tested := self._tested, Steps):
            return tested.p_single
        left, right, totals = self.split_counts()
        return p_values(totals, left, right, self.counts) ** (1 / self.design_effect)

    @cached_property
    def by_customer(self) -> np.ndarray:
        return self.database.tidsets(self.patterns).by_customer(np.arange(len(self)))

    @property
    def is_shared(self) -> np.ndarray:
        """Whether each is more than one customer's."""
        return self.by_customer[:, 2] > 1 if self.database.has_customers else np.ones(len(self), bool)

    @property
    def design_effect(self) -> np.ndarray:
        return surprise.design_effect(self.by_customer) if self.database.has_customers else np.ones(len(self))

    @cached_property
    def value(self) -> np.ndarray:
        assert self.database.sales
        return self.database.sales.value(self.patterns.items)

    def log_possible(self) -> np.ndarray:
        """The logarithm of the number of itemsets or rules of each one's size and form."""
        if self.possible:
            return np.full(len(self), math.log(self.possible))
        patterns, items = self.patterns, len(self.database.vocabulary)
        sizes, heads = patterns.codes.sizes, self.heads or items
        if patterns.kind is Kind.ITEMSET:
            return surprise.log_comb(items, sizes)
        right = patterns.side(1).sizes
        sides = [math.comb(items, size) - math.comb(items - heads, size) for size in range(right.max() + 1)]
        with_a_head = np.array([math.log(max(number, 1)) for number in sides]).take(right)
        return with_a_head + surprise.log_comb(items - right, sizes - right)
