"""Two things that sell in the same weeks, hours or shops meet more often than their counts say.

Strata for all of those would be so small that they absorb real findings. So the expected count is multiplied by a
factor: how much more often the two sides are in different baskets of one day or place than in any two baskets.
"""

from functools import partial

import numpy as np

from ..counting import Database
from ..counting.contexts import count_sides_and_wholes
from ..data.contexts import Division
from ..data.csr import CSR, batches

_CELLS = 1 << 23  # counts by value in one answer
_SLICE = 1 << 17  # of those, multiplied at once
_STANDARD_ERRORS = 2  # are taken off, so that noise alone gives no factor


def factors_of_splits(database: Database, items: CSR, is_left: np.ndarray) -> np.ndarray:
    """The factor for the two sides of each row. `is_left` is in line with the items."""
    if not database.contexts or not len(items):
        return np.ones(len(items))
    lines = database.context_lines.sum(axis=1)
    sides = CSR.concatenate([items.keep(is_left), items.keep(~is_left)])
    distinct, places = np.unique(sides.first_equal(), return_inverse=True)
    if len(distinct) * len(lines) > _CELLS and len(items) > 1:
        halves, marks = np.array_split(np.arange(len(items)), 2), items.with_values(is_left)
        return np.concatenate([factors_of_splits(database, items.take(h), marks.take(h).values) for h in halves])
    question = partial(count_sides_and_wholes, sides=sides.take(distinct), wholes=items, lines=lines)
    by_value, together = database.add_up(question)
    left, right = places.reshape(2, -1)
    slices = batches(np.arange(len(items)), _SLICE // len(lines) + 1)
    return np.concatenate([factors(database, by_value[left[s]], by_value[right[s]], together[s]) for s in slices])


def factors(database: Database, left: np.ndarray, right: np.ndarray, together: np.ndarray) -> np.ndarray:
    """From the sides' counts by value and class, and the sums over the lines of the baskets that have both."""
    lines, meetings = database.context_lines.sum(axis=1).clip(min=1), np.multiply(left, right, dtype=float)
    weights = np.column_stack([1 / lines, 1 / lines**2])
    sums = np.stack([meetings[:, context.values] @ weights[context.values] for context in database.contexts], axis=1)
    apart, variance = (sums - together).clip(min=0).T
    anywhere = apart[0].clip(min=1 / lines[0])
    ratios = (apart - _STANDARD_ERRORS * np.sqrt(variance)) / anywhere
    for context, own in zip(database.contexts, ratios, strict=True):
        if database.by_size and (is_raised := own > 1).any():
            sides = (np.broadcast_to(side, meetings.shape)[is_raised] for side in (left, right))
            own[is_raised] *= _share_within_classes(database.context_lines, context.values, *sides).clip(max=1)

    def greatest(axis: Division) -> np.ndarray:
        return ratios[[context.division is axis for context in database.contexts]].max(axis=0, initial=1)

    # A promotion in one shop's one week hardly shows in the day's factor, or in the shop's.
    return greatest(Division.HOUR) * np.maximum(
        greatest(Division.DAY) * greatest(Division.PLACE), greatest(Division.WEEK_AND_PLACE)
    )


def _share_within_classes(lines: np.ndarray, values: slice, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """How much of a factor is left within the classes of baskets, which are the strata.

    A bundle that sells well in one week changes the sizes of that week's baskets. The strata then stand for the week in
    part, and the whole factor would allow for it twice.
    """
    own, by_value = lines[values], lines[values].sum(axis=1, keepdims=True)
    table = np.hstack([own, by_value])  # each class, and then all as one
    a, b = (side[:, values] / by_value.T.clip(min=1) for side in (left, right))
    factor = table.sum(axis=0) * (a * b @ table) / ((a @ table) * (b @ table)).clip(min=1e-300)
    baskets = own.sum(axis=0).clip(min=1) / 2 ** (np.arange(own.shape[1]) // 2 / 2)  # two classes a half octave
    expected = left[:, len(lines) :] / baskets * right[:, len(lines) :]
    return (expected * factor[:, :-1]).sum(axis=1) / (expected.sum(axis=1) * factor[:, -1]).clip(min=1e-300)
