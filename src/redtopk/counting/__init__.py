"""Which transactions contain which patterns.

Everything downstream asks through these two protocols, so it runs unchanged on baskets, sequences and Spark.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from ..patterns import Patterns
from ..vocabulary import Vocabulary

if TYPE_CHECKING:
    from bitarray import bitarray

EVERYTHING = -1  # in place of a pattern: all transactions


class Tidsets(Protocol):
    """The tidsets of some patterns, which are named by their positions."""

    def overlaps(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        """|T(p) ∩ T(q)| for each p of `these` (rows) and q of `those` (columns), which may hold EVERYTHING."""

    def covered(self, these: np.ndarray) -> np.ndarray:
        """The size of the union of the first one, two, ... of these tidsets."""

    def tids(self, pattern: int) -> "bitarray":
        """One bit per transaction."""


class Database(Protocol):
    vocabulary: Vocabulary
    total: int  # the number of transactions, weights included
    sequential: bool
    labels: Sequence[Any] | None
    batch: int  # how many overlaps cost about as much as asking for any

    def tidsets(self, patterns: Patterns) -> Tidsets: ...


def count(database: Database, patterns: Patterns) -> np.ndarray:
    """|T(p)| of every pattern."""
    return database.tidsets(patterns).overlaps(np.arange(len(patterns)), np.array([EVERYTHING]))[:, 0]
