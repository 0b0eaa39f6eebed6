"""Distinct patterns and their counts. Nothing is counted until someone asks, and then only once."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..chance.pairs import PairChance
from ..chance.patterns import Chance, SplitChance, StepChance
from ..counting import Database, count
from ..counting.by_stratum import CELLS
from ..data.csr import CSR
from ..data.errors import InputError, Origin
from ..data.patterns import Kind, Patterns
from ..measures.counts import ItemsetCounts, RuleCounts


class Candidates:
    # Arrays in line with the patterns, or None while they are not known.
    known_counts: np.ndarray | None = None
    side_counts: np.ndarray | None = None  # of rules: a column for each side
    p_values: np.ndarray | None = None  # of tested rules: raw and adjusted
    bounds: np.ndarray | None = None  # no score is higher
    counted: "Candidates | None" = None  # itemsets whose counts are known, among which may be the rules' sides
    heads = 0  # how many items a pattern may end in, or 0 for any
    tests: int | None = None  # how many rules were tested

    def __init__(
        self, patterns: Patterns, database: Database, origin: Origin, counts: np.ndarray | None = None
    ) -> None:
        self.patterns = patterns
        self.database = database
        self.origin = origin
        self.known_counts = counts

    @classmethod
    def of_pairs(
        cls, chance: PairChance, pairs: np.ndarray, counts: np.ndarray, kind: Kind, database: Database, origin: Origin
    ) -> "Candidates":
        """Itemsets of two items, or rules from the first to the second."""
        codes = pairs + np.array([0, len(database.vocabulary) + 1]) if kind is Kind.RULE else pairs
        made = cls(Patterns(kind, database.vocabulary, CSR.from_matrix(codes)), database, origin, counts)
        if not database.blanks:
            made.split_chance.splits = chance.splits(database, pairs, counts)
        return made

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
        step = max(CELLS // max(len(self.database.strata), 8), 1)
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
        return ItemsetCounts(self.database.total, self.counts, self.patterns.items, self._item_counts)

    def _item_counts(self) -> np.ndarray:
        return np.append(self.database.item_totals, 0)  # the bounds are exact for baskets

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
    def split_chance(self) -> SplitChance:
        return SplitChance(self.database, self.patterns, self.heads, self.counts)

    @cached_property
    def step_chance(self) -> StepChance:
        return StepChance(self.database, self.patterns, self.heads)

    @property
    def chance(self) -> Chance:
        return self.step_chance if self.patterns.kind is Kind.SEQUENCE else self.split_chance

    @cached_property
    def value(self) -> np.ndarray:
        assert self.database.sales
        return self.database.sales.value(self.patterns.items)
