"""The `Database` for transactions that fit in memory."""

from collections.abc import Callable, Iterable
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..data.patterns import Patterns
from ..data.transactions import Transactions
from .bitsets import BUDGET, Intersections
from .blanks import Blanks
from .contexts import count_lines
from .itemsets import ItemsetTidsets
from .postings import Postings
from .sales import Sales
from .sequences import Matching, matcher_of, sequence_tidsets
from .sums import Keyed, Leaders, Ranker

if TYPE_CHECKING:
    from bitarray import bitarray

_CLASSES = 128


def occupied(totals: np.ndarray) -> np.ndarray:
    """The stratum of each cell. An empty cell shares one, and no others are joined: large baskets must stay apart."""
    return (np.cumsum(totals > 0) - 1).clip(min=0)


def as_bits(flags: np.ndarray) -> "bitarray":
    from bitarray import bitarray

    bits = bitarray(endian="little")
    bits.pack(flags.tobytes())
    return bits


def tidsets_in(index: Postings, matching: Matching, patterns: Patterns) -> Intersections:
    if index.transactions.events is None:
        return ItemsetTidsets(index, patterns.items)
    return sequence_tidsets(index.universe, matcher_of(index, matching), patterns)


class Index(Postings):
    batch = 32
    themes_at_once = 1
    copy_effect: float | None = None

    def __init__(
        self, transactions: Transactions, by_size: bool = True, max_gap: int | None = None, budget: int = BUDGET
    ) -> None:
        super().__init__(transactions)
        self.labels = transactions.labels
        self.sequential = transactions.events is not None
        self.outcome, self.conditions = transactions.outcome, transactions.conditions
        self.by_size, self.contexts = by_size, transactions.contexts
        self.matching, self.has_times = Matching(max_gap), transactions.times is not None
        self.has_customers = transactions.customers is not None
        cells = self.classes() if by_size else np.zeros(len(transactions), np.uint8)
        if transactions.groups is not None:
            cells = cells + transactions.groups * _CLASSES
        strata = occupied(np.bincount(cells, self.weights))
        self.stratify(strata.astype(np.min_scalar_type(strata[-1]))[cells], int(strata[-1]) + 1, budget)
        self.total = int(self.strata.sum())
        self.blanks = Blanks(self) if transactions.blanks else None

    def tidsets(self, patterns: Patterns) -> Intersections:
        return tidsets_in(self, self.matching, patterns)

    def matched(self, matching: Matching) -> "Index":
        other = copy(self)
        other.matching = matching
        return other

    def tids(self, pattern: Patterns) -> "bitarray":
        return as_bits(self.flags(self.tidsets(pattern).bitsets(np.array([0]))))

    @cached_property
    def context_lines(self) -> np.ndarray:
        return count_lines(self)

    @cached_property
    def sales(self) -> Sales | None:
        return None if self.transactions.amounts is None else Sales(self)

    @cached_property
    def item_totals(self) -> np.ndarray:
        return (
            self.postings.sizes if self.weights is None else self.postings.reduce(np.add, self.weights.astype(np.int64))
        )[:-1]

    def with_empty(self, number: int) -> "Index":
        return Index(self.transactions.with_empty(number), self.by_size, self.matching.max_gap)

    def without_size(self) -> "Index":
        return Index(self.transactions, False, self.matching.max_gap)

    def add_up(self, question: Callable[[Postings], list[np.ndarray]]) -> list[np.ndarray]:
        return question(self)

    def leaders(self, question: Callable[[Postings], Iterable[Keyed]], ranker: Ranker) -> Leaders:
        return ranker.rank(question(self))
