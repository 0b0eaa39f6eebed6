"""Sums by key, of which only the best few are kept: there can be far too many to hold."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ..data.csr import run_starts

_SPARSEST = 6  # possible cells for each one given, up to which a table of all is quicker than sorting


class Keyed(NamedTuple):
    keys: np.ndarray
    sums: np.ndarray  # a row for each


class Leaders(NamedTuple):
    keys: np.ndarray
    sums: np.ndarray
    scores: np.ndarray
    bar: float  # no key that was left out scores more

    @classmethod
    def merge(cls, parts: list["Leaders"], most: int) -> "Leaders":
        keys = np.concatenate([part.keys for part in parts])
        sums = np.concatenate([part.sums for part in parts])
        scores = np.concatenate([part.scores for part in parts])
        bar = max(part.bar for part in parts)
        if len(scores) > most:
            bar = max(bar, float(np.partition(scores, -most - 1)[-most - 1]))
        kept = scores > bar
        return cls(keys[kept], sums[kept], scores[kept], bar)


class Ranker(NamedTuple):
    score: Callable[[Keyed, float], np.ndarray]  # may give −inf for whatever cannot pass the bar, its second argument
    most: int
    width: int = 1  # of the sums

    def rank(self, batches: Iterable[Keyed]) -> Leaders:
        parts = [Leaders(np.zeros(0, np.int64), np.zeros((0, self.width)), np.zeros(0), -np.inf)]
        for keys, sums in batches:
            bar = parts[0].bar
            scores = self.score(Keyed(keys, sums), bar)
            kept = np.flatnonzero(scores > bar)
            parts.append(Leaders(keys[kept], sums[kept], scores[kept], bar))
            if sum(len(part.keys) for part in parts) > 2 * self.most:
                parts = [Leaders.merge(parts, self.most)]
        return Leaders.merge(parts, self.most)


def by_first_sum(found: Keyed, bar: float) -> np.ndarray:
    return found.sums[:, 0].astype(float)


def tally(cells: np.ndarray, length: int, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The cells below `length` that occur, and their totals."""
    if length <= _SPARSEST * len(cells):
        totals = np.bincount(cells, weights)
        found = np.flatnonzero(totals != 0)
        return found, totals.take(found)
    if weights is not None:
        found, places = np.unique(cells, return_inverse=True)
        return found, np.bincount(places, weights, len(found))
    cells = np.sort(cells.astype(np.uint32) if length < 2**32 else cells)
    starts = np.flatnonzero(run_starts(cells))
    return cells.take(starts).astype(np.int64), np.diff(starts, append=len(cells))


def tally_each(cells: np.ndarray, length: int, *weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `tally`, with a column of totals for each of the weights. A cell occurs if its first total is not 0."""
    if length <= _SPARSEST * len(cells):
        found = np.arange(length)
    else:
        found, cells = np.unique(cells, return_inverse=True)
    totals = [np.bincount(cells, each, len(found)) for each in weights]
    kept = np.flatnonzero(totals[0] != 0)
    return found.take(kept), np.column_stack([total.take(kept) for total in totals])


def one_of_each(cells: np.ndarray, length: int) -> np.ndarray:
    """One place for each cell below `length` that occurs."""
    if length > _SPARSEST * len(cells):
        return np.unique(cells, return_index=True)[1]
    places = np.full(length, -1)
    places[cells] = np.arange(len(cells))
    return places[places >= 0]


def highest(scores: np.ndarray, number: int) -> np.ndarray:
    """The places of so many of the highest scores above −inf, the best first."""
    places = np.argpartition(-scores, number)[:number] if number < len(scores) else np.arange(len(scores))
    places = places[scores[places] > -np.inf]
    return places[np.argsort(-scores[places], kind="stable")]
