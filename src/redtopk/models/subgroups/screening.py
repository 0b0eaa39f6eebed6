"""Which groups get a further condition, where there are too many to try them all."""

import numpy as np

from ...counting.sums import highest
from ...data.csr import places_within, run_starts

_PAIRS = 1 << 18  # that a round scores, if not all
_FEWEST_LEADERS = 24
_PER_COLUMN = 6  # leaders; else the cuts of one column, or its many labels, would be all
_NARROW_BEAM = 8
_PER_TWO_COLUMNS = 2  # pairs in a narrow beam


def leaders(surprises: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The places of the conditions to pair with every other: the most surprising alone."""
    best = highest(surprises, len(surprises))
    return best[_ranks(columns[best]) < _PER_COLUMN][: max(_PAIRS // len(surprises), _FEWEST_LEADERS)]


def halves(shares: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The places of the conditions to pair with each other: of each column, the one nearest to half of the rows.

    They show two columns that matter only together. One that is far from half would show by itself.
    """
    nearest = np.argsort(np.abs(shares - 0.5), kind="stable")
    return np.sort(nearest[(_ranks(columns[nearest]) == 0) & (np.abs(shares[nearest] - 0.5) < 0.4)])


def narrowed(pairs: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The first few of these pairs, from many columns. `columns` is by condition."""
    first, second = np.sort(columns[pairs]).T
    return pairs[_ranks(first * len(columns) + second) < _PER_TWO_COLUMNS][:_NARROW_BEAM]


def _ranks(keys: np.ndarray) -> np.ndarray:
    """How many equal keys come before each."""
    order, ranks = np.argsort(keys, kind="stable"), np.empty(len(keys), np.intp)
    ranks[order] = places_within(np.diff(np.flatnonzero(run_starts(keys[order])), append=len(keys)))
    return ranks
