"""The patterns that may be picked, and what is known about them."""

import numpy as np

from ..counting import Database, count
from ..errors import InputError, Origin
from ..measures.counts import ItemsetCounts, RuleCounts
from ..patterns import Kind, Patterns
from ..ragged import Ragged, distinct


class Candidates:
    """Distinct patterns. Nothing is counted until someone asks, and then only once."""

    def __init__(
        self, patterns: Patterns, database: Database, origin: Origin, counts: np.ndarray | None = None
    ) -> None:
        self.patterns = patterns
        self.database = database
        self.origin = origin
        self.known_counts = counts
        self.side_counts: np.ndarray | None = None  # of rules: a column for each side
        self.p_values: np.ndarray | None = None  # of tested rules: raw and adjusted
        self.tests: int | None = None

    def __len__(self) -> int:
        return len(self.patterns)

    def take(self, which: np.ndarray) -> "Candidates":
        taken = Candidates(self.patterns.take(which), self.database, self.origin)
        taken.tests = self.tests
        for name in ("known_counts", "side_counts", "p_values"):
            if (values := getattr(self, name)) is not None:
                setattr(taken, name, values[which])
        return taken

    def keep(self, wanted: np.ndarray) -> "Candidates":
        return self if wanted.all() else self.take(np.flatnonzero(wanted))

    def error(self, candidate: int, cause: str) -> InputError:
        lines = self.patterns.lines
        return self.origin.error(None if lines is None else int(lines[candidate]), cause)

    @property
    def counts(self) -> np.ndarray:
        if self.known_counts is None:
            if self.patterns.kind is Kind.RULE:
                self.known_counts = self._count_once(self.patterns.items.as_sets())
            else:
                self.known_counts = count(self.database, self.patterns)
        return self.known_counts

    @property
    def rule_counts(self) -> RuleCounts:
        if self.side_counts is None:
            sides = Ragged.concatenate([self.patterns.side(0), self.patterns.side(1)])
            self.side_counts = self._count_once(sides).reshape(2, -1).T
        return RuleCounts(self.database.total, self.side_counts[:, 0], self.side_counts[:, 1], self.counts)

    @property
    def table(self) -> RuleCounts | ItemsetCounts:
        """What the measures are computed from."""
        if self.patterns.kind is Kind.RULE:
            return self.rule_counts
        return ItemsetCounts(self.database.total, self.counts, self.patterns.items, self._count_items)

    def _count_items(self) -> np.ndarray:
        used = distinct(self.patterns.items.values)
        counts = np.zeros(self.patterns.stride, np.int64)
        counts[used] = self._count_once(Ragged.from_matrix(used[:, None]))
        return counts

    def _count_once(self, itemsets: Ragged) -> np.ndarray:
        """Rules share itemsets and sides. Each distinct one is counted once."""
        first = itemsets.first_equal()
        originals = np.flatnonzero(first == np.arange(len(first)))
        counts = np.empty(len(first), np.int64)
        counts[originals] = count(
            self.database, Patterns(Kind.ITEMSET, self.patterns.vocabulary, itemsets.take(originals))
        )
        return counts[first]
