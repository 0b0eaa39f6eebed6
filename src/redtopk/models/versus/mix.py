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
    new: np.ndarray


def reweighted(columns: Sequence[Values], first: Sequence[Values], sizes: np.ndarray) -> list[MixStep]:
    """The steps for the `first` columns, and then for those whose mix surely moved. `sizes` has a row for each side."""
    steps: list[MixStep] = []
    factors = np.ones(sizes.shape[1])
    left = [column for column in columns if not any(column is other for other in first)]
    while len(steps) < len(first) + _MOST_COLUMNS:
        if len(steps) < len(first):
            column = first[len(steps)]
        else:
            bar = math.log(max(len(columns), 1) / CHANCE)
            moves = [_move(column, np.array([sizes[0] * factors, sizes[1]])) - bar for column in left]
            if max(moves, default=0) <= 0:
                break
            column = left[int(np.argmax(moves))]
            left = [other for other, move in zip(left, moves, strict=True) if move > 0 and other is not column]
        old = factors
        for other in [*(step.column for step in steps), column] * (_PASSES if steps else 1):
            factors = (factors * _factors(other, np.array([sizes[0] * factors, sizes[1]]))).clip(
                1 / _MOST_WEIGHT, _MOST_WEIGHT
            )
        steps.append(MixStep(column, old, factors))
    return steps


def _move(column: Values, each: np.ndarray) -> float:
    """The surprise of its values' split between the sides, less what so many values have by chance."""
    sizes = column.by_side(each)
    sizes = sizes[:, sizes.min(axis=0) > 0]
    return float(
        divergence(sizes, np.outer(sizes.sum(axis=1), sizes.sum(axis=0)) / (sizes.sum() or 1)).sum() - sizes.shape[1]
    )


def _factors(column: Values, each: np.ndarray) -> np.ndarray:
    """A value that only one side has keeps its weight."""
    before, after = column.by_side(each)
    is_shared = (before > 0) & (after > 0)
    if not is_shared.any():
        return np.ones(len(column.codes))
    factors = after / before.clip(min=1e-100) * before[is_shared].sum() / after[is_shared].sum()
    return np.where(is_shared, factors, 1)[column.codes]
