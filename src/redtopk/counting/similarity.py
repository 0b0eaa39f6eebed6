"""The Jaccard similarity of patterns: of their tidsets, or of their items."""

import numpy as np

from ..data.csr import CSR
from . import Tidsets
from .bitsets import EVERYTHING


def _jaccard(both: np.ndarray, these: np.ndarray, those: np.ndarray) -> np.ndarray:
    either = np.subtract(these[:, None], both, dtype=float)
    either += those
    return np.divide(both, np.maximum(either, 1, out=either), out=either)


class TidsetSimilarity:
    def __init__(self, tidsets: Tidsets, patterns: int, counts: np.ndarray | None) -> None:
        self._tidsets = tidsets
        self.counts = np.full(patterns, -1) if counts is None else counts  # −1 until known

    def __call__(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        counts, uncounted = self.counts.take(these), those[self.counts[those] < 0]
        if len(uncounted) or counts.min() < 0:
            # Counts ride along with the overlaps: each tidset is built once, and Spark runs one job.
            asked = np.concatenate([these, uncounted])
            answer = self._tidsets.overlaps(asked, np.append(those, EVERYTHING))
            self.counts[asked], both, counts = answer[:, -1], answer[: len(these), :-1], answer[: len(these), -1]
        else:
            both = self._tidsets.overlaps(these, those)
        return _jaccard(both, counts, self.counts[those])


class ItemSimilarity:
    def __init__(self, items: CSR) -> None:
        self._items = items.as_sets()
        self._range = int(items.values.max()) + 1

    def __call__(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        rows = self._items.take(these)
        both = np.empty((len(these), len(those)), np.int64)
        member = np.zeros(self._range, np.int64)
        for column, pattern in enumerate(those.tolist()):
            member[self._items[pattern]] = 1
            both[:, column] = rows.reduce(np.add, member)
            member[self._items[pattern]] = 0
        return _jaccard(both, rows.sizes, self._items.sizes[those])
