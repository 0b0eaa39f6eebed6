"""Which transactions contain which patterns.

Everything downstream asks through these two protocols, so it runs unchanged on baskets, sequences and Spark.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from ..data.csr import CSR
from ..data.patterns import Kind, Patterns
from ..data.vocabulary import Vocabulary

if TYPE_CHECKING:
    from bitarray import bitarray

    from .sales import Sales

EVERYTHING = -1  # in place of a pattern: all transactions


class Tidsets(Protocol):
    """The tidsets of some patterns, which are named by their positions."""

    def overlaps(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        """|T(p) ∩ T(q)| for each p of `these` (rows) and q of `those` (columns), which may hold EVERYTHING."""

    def by_stratum(self, these: np.ndarray) -> np.ndarray:
        """The support count of each pattern (rows) in each stratum (columns)."""

    def covered(self, these: np.ndarray) -> np.ndarray:
        """The size of the union of the first one, two, ... of these tidsets."""


class Database(Protocol):
    vocabulary: Vocabulary
    total: int  # the number of transactions, weights included
    strata: np.ndarray  # the same by stratum
    by_size: bool  # whether the strata go by size
    sequential: bool
    labels: Sequence[Any] | None
    batch: int  # how many overlaps cost about as much as asking for any

    @property
    def sales(self) -> "Sales | None": ...

    @property
    def item_totals(self) -> np.ndarray:
        """By id, an upper bound on each item's support count."""

    def with_empty(self, number: int) -> "Database":
        """The same, and so many transactions with nothing in them."""

    def tidsets(self, patterns: Patterns) -> Tidsets: ...

    def tids(self, pattern: Patterns) -> "bitarray":
        """One bit per transaction, for one pattern."""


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


def count_sides(database: Database, codes: CSR, is_left: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Counts by stratum of the two sides of each row. `is_left` is in line with the codes."""
    counts = count_parts(database, CSR.concatenate([codes.keep(is_left), codes.keep(~is_left)]))
    return counts[: len(codes)], counts[len(codes) :]
