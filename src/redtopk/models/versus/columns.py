"""The columns behind the conditions, as a value for each row, and what their values say of a row's level."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...chance.figure import Figure
from ...chance.sides import Sides
from ...counting.sums import highest
from ...data.csr import scramble
from ...data.transactions import BinRanges
from ..subgroups.study import Study

_ITEMS = 20  # that count as columns, for the side and again for the figure: those that differ most
_PRIOR = 5  # cases that pull each factor towards 1
_SHARED = 0.5  # of each side, at most, has a value that the other side has too, in a column that tells the side


class Values(NamedTuple):
    """One column, or one item."""

    name: str
    codes: np.ndarray  # of each row; 0 for none
    conditions: np.ndarray  # the ids of those that test it

    def by_side(self, each: np.ndarray) -> np.ndarray:
        return np.array([np.bincount(self.codes, weights) for weights in each])


def columns_of(study: Study, sides: Sides, values: np.ndarray) -> list[Values]:
    """A further run of bins on a column, such as a cut that a saved pick names, is no column."""
    index, vocabulary = study.index, study.groups.vocabulary
    items = np.arange(len(vocabulary))
    _, starts, _, _, sizes = index.conditions or BinRanges(vocabulary, items, items + 1)
    edges = np.cumsum([0, *sizes])
    kinds, is_item = vocabulary.grouping[0][:-1], starts >= edges[-1]
    firsts = np.flatnonzero((kinds == items) & ~is_item)
    if is_item.any():
        firsts = np.union1d(firsts, _leading_items(study, is_item, sides, values))
    found = []
    for item in firsts.tolist():
        run = edges.searchsorted(starts[item], "right")
        first, stop = (starts[item], starts[item] + 1) if is_item[item] else edges[run - 1 : run + 1]
        offsets = index.postings.offsets[first : stop + 1]
        codes = np.zeros(len(values), np.min_scalar_type(stop - first))
        codes[index.postings.values[offsets[0] : offsets[-1]]] = np.arange(1, len(offsets)).repeat(np.diff(offsets))
        conditions = np.array([item]) if is_item[item] else np.flatnonzero(kinds == item)
        name = vocabulary.names[item]
        found.append(Values(vocabulary.columns.get(name, name), codes, conditions))
    return found


def _leading_items(study: Study, is_item: np.ndarray, sides: Sides, values: np.ndarray) -> np.ndarray:
    weights = sides.weights
    centred = [weights * (vector - np.average(vector, weights=weights)) for vector in (sides.is_after, values)]
    rows, *sums = study.groups.singles(np.array([weights, *centred]))
    scores = (np.where(is_item, excess**2 / rows.clip(min=1), -np.inf) for excess in sums)
    return np.concatenate([highest(score, _ITEMS) for score in scores])


def tells_side(column: Values, each: np.ndarray) -> bool:
    """As a month does, or a date."""
    sizes = column.by_side(each)
    return bool((sizes @ (sizes.min(axis=0) > 0) <= _SHARED * sizes.sum(axis=1)).all())


def cells_of(columns: Sequence[Values], length: int) -> np.ndarray:
    """Equal for the rows that agree in all these columns."""
    hashes = np.zeros(length, np.uint64)
    for seed, column in enumerate(columns):
        hashes += scramble(np.arange(int(column.codes.max()) + 1), seed).take(column.codes)
    return np.unique(hashes, return_inverse=True)[1]


def levels_of(columns: Sequence[Values], figure: Figure, a: np.ndarray, sides: Sides) -> np.ndarray:
    """The controls: each row's figure as a product of a factor for each of its values, from both sides.

    A value that only one side has gets none, since that would take a change for its level.
    """
    cases, sizes = sides.weights * a, sides.weights * figure.b
    if a.min() < 0 or not cases.any():
        return np.ones(len(a))
    prior = _PRIOR * (1 if figure.are_counts else cases @ (a / figure.b) / cases.sum())
    most = 0.95 if figure.statistic == "rate" else np.inf
    side = sides.is_after.view(np.int8)
    levels = np.full(len(a), cases.sum() / sizes.sum())
    sizes = sizes * (np.bincount(side, cases) / np.bincount(side, sizes * levels))[side]  # less the change for all
    for column in columns:
        is_shared = column.by_side(sides.each).min(axis=0) > 0
        factors = (np.bincount(column.codes, cases) + prior) / (np.bincount(column.codes, sizes * levels) + prior)
        levels = np.minimum(levels * np.where(is_shared, factors, 1)[column.codes], most)
    return levels
