"""Weights that give the rows before the mix of those after, a column at a time."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...chance.regression import divergence
from ...chance.surprise import CHANCE
from .columns import Values

_MOST_COLUMNS = 8
_PASSES = 3  # over the columns so far, each of which unsettles the others
_MOST_WEIGHT = 20


class MixStep(NamedTuple):
    column: Values
    old: np.ndarray  # the factors on the rows' weights before this step
    alone: np.ndarray  # with its own column's mix
    new: np.ndarray  # and once the earlier columns have theirs again


def reweighted(
    columns: Sequence[Values], first: Sequence[Values], sizes: np.ndarray, cases: np.ndarray
) -> list[MixStep]:
    """The steps for the `first` columns, and then for those whose mix surely moved.

    `sizes` has the denominators of each side, and `cases` the numerators before. The column that moves the figure most
    comes first, so that a column that only goes with it is not blamed.
    """
    steps: list[MixStep] = []
    factors = np.ones(len(cases))
    left = [column for column in columns if not any(column is other for other in first)]
    bar = math.log(max(len(columns), 1) / CHANCE)
    while len(steps) < len(first) + _MOST_COLUMNS:
        each = np.array([sizes[0] * factors, sizes[1]])
        if len(steps) < len(first):
            column = first[len(steps)]
        else:
            left = [column for column in left if _move(column, each) > bar]
            if not left:
                break
            column = left.pop(int(np.argmax([_effect(column, each, cases * factors) for column in left])))
        old = factors
        for other in [*(step.column for step in steps), column] * (_PASSES if steps else 1):
            factors = factors * _factors(other, np.array([sizes[0] * factors, sizes[1]]))
            factors = factors.clip(1 / _MOST_WEIGHT, _MOST_WEIGHT)
        steps.append(MixStep(column, old, old * _factors(column, each), factors))
    return steps


def _effect(column: Values, each: np.ndarray, cases: np.ndarray) -> float:
    """How far the figure before would move with this column's mix."""
    factors = _factors(column, each)
    return float(abs(cases @ factors / (each[0] @ factors) - cases.sum() / each[0].sum()))


def _move(column: Values, each: np.ndarray) -> float:
    """The surprise of its values' split between the sides, less what so many values have by chance."""
    sizes = column.by_side(each)
    sizes = sizes[:, sizes.min(axis=0) > 0]
    expected = np.outer(sizes.sum(axis=1), sizes.sum(axis=0)) / (sizes.sum() or 1)
    return float(divergence(sizes, expected).sum() - sizes.shape[1])


def _factors(column: Values, each: np.ndarray) -> np.ndarray:
    """A value that only one side has keeps its weight."""
    before, after = column.by_side(each)
    is_shared = (before > 0) & (after > 0)
    if not is_shared.any():
        return np.ones(len(column.codes))
    factors = after / before.clip(min=1e-100) * before[is_shared].sum() / after[is_shared].sum()
    return np.where(is_shared, factors, 1)[column.codes]
