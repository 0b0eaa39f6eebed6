"""The paper's equations: redundancy, the gain of a candidate, and the value of a finished selection."""

from collections.abc import Callable, Iterator
from typing import Protocol

import numpy as np

# J(p, q) for each candidate p of the first array (rows) and q of the second (columns).
Similarity = Callable[[np.ndarray, np.ndarray], np.ndarray]
# R(p, q) of one member p of a selection with some others q, all by their positions in the selection.
Edges = Callable[[int, np.ndarray], np.ndarray]

PAIRS = 1 << 18  # the most similarities asked for at once


def redundancy(significance: np.ndarray, similarity: Similarity, these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """R(p, q) = J(p, q) · max(0, min(S(p), S(q)))."""
    return similarity(these, those) * np.minimum(significance.take(these)[:, None], significance[those]).clip(min=0)


def in_batches(these: np.ndarray, columns: int) -> Iterator[np.ndarray]:
    """`these` in pieces that make at most PAIRS pairs with `columns` others."""
    rows = max(PAIRS // columns, 1)
    return (these[start : start + rows] for start in range(0, len(these), rows))


class Objective(Protocol):
    # Folds one more R(p, q) into p's penalty. It never lowers it, so a stale penalty bounds the gain from above.
    fold: np.ufunc

    def gain(self, significance: np.ndarray, penalty: np.ndarray, picks: int) -> np.ndarray: ...

    def total_redundancy(self, edges: Edges, k: int) -> float: ...


class MaximalAverageSignificance:
    fold: np.ufunc = np.add

    def gain(self, significance: np.ndarray, penalty: np.ndarray, picks: int) -> np.ndarray:
        """S(p) − the mean of R(p, q) over the picks q."""
        return significance - penalty / max(picks, 1)

    def total_redundancy(self, edges: Edges, k: int) -> float:
        """ΣR over all pairs, divided by k − 1."""
        return sum(float(edges(p, np.arange(p)).sum()) for p in range(1, k)) / max(k - 1, 1)


class MaximalMarginalSignificance:
    fold: np.ufunc = np.maximum

    def gain(self, significance: np.ndarray, penalty: np.ndarray, picks: int) -> np.ndarray:
        """S(p) − the largest R(p, q) over the picks q."""
        return significance - penalty

    def total_redundancy(self, edges: Edges, k: int) -> float:
        """The weight of the maximum spanning tree of R, by Prim's algorithm."""
        weight, newest = 0.0, 0
        outside, heaviest = np.arange(1, k), np.zeros(k - 1)
        while len(outside):
            heaviest = np.maximum(heaviest, edges(newest, outside))
            best = int(heaviest.argmax())
            weight, newest = weight + float(heaviest[best]), int(outside[best])
            outside, heaviest = np.delete(outside, best), np.delete(heaviest, best)
        return weight


OBJECTIVES: dict[str, Objective] = {"mas": MaximalAverageSignificance(), "mms": MaximalMarginalSignificance()}


def value(objective: Objective, significance: np.ndarray, similarity: Similarity, picks: np.ndarray) -> float:
    """ΣS − the total redundancy."""
    # A small selection is asked about once. A large one goes a row at a time, and holds no k-by-k matrix.
    matrix = redundancy(significance, similarity, picks, picks) if len(picks) <= 128 else None

    def edges(p: int, others: np.ndarray) -> np.ndarray:
        if matrix is not None:
            return matrix[p, others]
        return redundancy(significance, similarity, picks[others], picks[p : p + 1])[:, 0]

    return float(significance[picks].sum()) - objective.total_redundancy(edges, len(picks))
