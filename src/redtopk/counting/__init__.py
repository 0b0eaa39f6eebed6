"""Which transactions contain which patterns.

Everything downstream asks through these two protocols, so it runs unchanged on baskets, sequences and Spark.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from ..data.contexts import Context
from ..data.csr import CSR
from ..data.patterns import Kind, Patterns
from ..data.transactions import BinRanges, Outcome
from ..data.vocabulary import Vocabulary
from .bitsets import EVERYTHING
from .blanks import Blanks
from .by_stratum import CELLS, ByStratum
from .postings import Postings
from .sales import Sales
from .sequences import Matching
from .sums import Keyed, Leaders, Ranker

if TYPE_CHECKING:
    from bitarray import bitarray


class Tidsets(Protocol):
    """The tidsets of some patterns, which are named by their positions."""

    def overlaps(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        """|T(p) ∩ T(q)| for each p of `these` (rows) and q of `those` (columns), which may hold EVERYTHING."""

    def by_stratum(self, these: np.ndarray) -> np.ndarray:
        """The support count of each pattern (rows) in each stratum (columns)."""

    def by_customer(self, these: np.ndarray) -> np.ndarray:
        """For each pattern: Σ o, Σ o², the customers, the known ones among them, and the count of the strangers.

        o is a customer's count, and each stranger is a customer.
        """

    def of_light_buyers(self, these: np.ndarray, most: np.ndarray) -> np.ndarray:
        """For each pattern, of the customers whose o is no more than its `most`: Σ o in each stratum, and then Σ o²."""

    def covered(self, these: np.ndarray) -> np.ndarray:
        """The size of the union of the first one, two, ... of these tidsets."""


class Database(Protocol):
    vocabulary: Vocabulary
    total: int  # the number of transactions, weights included
    strata: np.ndarray  # the same by stratum
    by_size: bool  # whether the strata go by size
    sequential: bool
    matching: Matching
    has_times: bool  # of a known unit
    labels: Sequence[Any] | None
    batch: int  # how many overlaps cost about as much as asking for any
    themes_at_once: int  # how many themes cost about as much to grow together as one
    has_customers: bool  # whether someone has several transactions
    contexts: Sequence[Context]  # the days and places, if there are any

    copy_effect: float | None  # kept here by `chance/copies.py`, once it is known
    outcome: Outcome | None
    conditions: BinRanges | None

    @property
    def blanks(self) -> Blanks | None: ...

    @property
    def item_counts(self) -> ByStratum:
        """The support count of each item in each stratum."""

    @property
    def context_lines(self) -> np.ndarray:
        """For each value of the contexts (rows) and class of baskets (columns), all the items of its baskets."""

    @property
    def sales(self) -> Sales | None: ...

    @property
    def item_totals(self) -> np.ndarray:
        """By id, an upper bound on each item's support count."""

    def with_empty(self, number: int) -> "Database":
        """These transactions, and so many transactions with nothing in them."""

    def matched(self, matching: Matching) -> "Database":
        """The same sequences, in which patterns are matched another way."""

    def without_size(self) -> "Database":
        """The same transactions, with strata that do not go by size."""

    def add_up(self, question: Callable[[Postings], list[np.ndarray]]) -> list[np.ndarray]:
        """The sums of the answers for all parts of the transactions. No customer is in two parts."""

    def leaders(self, question: Callable[[Postings], Iterable[Keyed]], ranker: Ranker) -> Leaders:
        """The best of the parts' answers by key, once they are added up. A part gives each key once."""

    def tidsets(self, patterns: Patterns) -> Tidsets: ...

    def tids(self, pattern: Patterns) -> "bitarray":
        """One bit per transaction, for one pattern."""


def items_of(database: Database) -> Vocabulary:
    """The items, or the conditions on a table, of which findings are made."""
    return database.conditions.vocabulary if database.conditions else database.vocabulary


def kind_counted(database: Database) -> Kind:
    return Kind.SEQUENCE if database.sequential else Kind.ITEMSET


def count(database: Database, patterns: Patterns) -> np.ndarray:
    """|T(p)| of every pattern."""
    return database.tidsets(patterns).overlaps(np.arange(len(patterns)), np.array([EVERYTHING]))[:, 0]


def count_parts(database: Database, codes: CSR) -> np.ndarray:
    """Counts by stratum of itemsets, or of sequential patterns if the database has sequences.

    Patterns share their parts, so each distinct one is counted once. The empty one is in every transaction.
    """
    first = codes.first_equal()
    wanted = (first == np.arange(len(first))) & (codes.sizes > 0)
    parts = Patterns(kind_counted(database), database.vocabulary, codes.take(np.flatnonzero(wanted)))
    counted = [database.tidsets(parts).by_stratum(np.arange(len(parts)))] if len(parts) else []
    return np.vstack([database.strata, *counted]).take((np.cumsum(wanted) * wanted).take(first), axis=0)


class SplitCounts(NamedTuple):
    """Counts by stratum for some splits."""

    span: slice  # which splits they are
    left: np.ndarray
    right: np.ndarray
    totals: np.ndarray  # the transactions in which the two could meet


def count_sides(database: Database, codes: CSR, is_left: np.ndarray) -> Iterator[SplitCounts]:
    """The two sides of each row, so few rows at a time that they take little memory.

    `is_left` is in line with the codes.
    """
    for span, some in codes.blocks(CELLS // len(database.strata) or 1):
        marks = is_left[codes.offsets[span.start] : codes.offsets[span.stop]]
        if database.blanks:
            yield SplitCounts(span, *database.blanks.count_sides(some, marks))
        else:
            left, right = np.split(count_parts(database, CSR.concatenate([some.keep(marks), some.keep(~marks)])), 2)
            yield SplitCounts(span, left, right, np.broadcast_to(database.strata, left.shape))
