"""Counts by day and place. Each adds up over parts of the baskets."""

import numpy as np

from ..data.csr import CSR
from .postings import Postings

_CLASSES = 48  # of baskets, of which the last has all the larger baskets too


def _values_and_classes(index: Postings, width: int) -> np.ndarray:
    """The contexts' rows, and one more with each basket's class, numbered from `width`."""
    assert index.transactions.context_values is not None
    classes = index.classes().clip(max=_CLASSES - 1).astype(np.min_scalar_type(width + _CLASSES))
    return np.vstack([index.transactions.context_values, classes + width])


def count_lines(index: Postings) -> np.ndarray:
    """For each value of the contexts (rows) and class (columns), all the items of its baskets."""
    if index.transactions.context_values is None:
        return np.zeros((0, _CLASSES))
    width = index.transactions.contexts[-1].values.stop
    *values, classes = index.remember(_values_and_classes, width)
    sizes = index.baskets.sizes * (1 if index.weights is None else index.weights)
    cells = (row * np.intp(_CLASSES) + (classes - width) for row in values)
    return np.sum([np.bincount(row, sizes, width * _CLASSES) for row in cells], axis=0).reshape(width, _CLASSES)


def count_by_value(index: Postings, lists: CSR, width: int) -> np.ndarray:
    """The count of each tid-list (rows) in each value, and then in each class (columns)."""
    values, counts = index.remember(_values_and_classes, width), np.zeros((len(lists), width + _CLASSES), np.int32)
    for place, row in enumerate(counts):
        tids = lists[place]
        weights = None if index.weights is None else np.tile(index.weights.take(tids), len(values))
        row[:] = np.bincount(values.take(tids, axis=1).ravel(), weights, len(row))
    return counts


def sum_over_lines(index: Postings, lists: CSR, lines: np.ndarray) -> np.ndarray:
    """By tid-list and context: Σ 1/L and Σ 1/L² over its baskets, where L is the `lines` of a basket's value."""
    values, owners = index.transactions.context_values, lists.owners()
    assert values is not None
    weights = 1 if index.weights is None else index.weights.take(lists.values)
    sums = np.zeros((len(lists), len(values), 2))
    for context, row in enumerate(values):
        own = lines.take(row.take(lists.values))
        sums[:, context, 0] = np.bincount(owners, weights / own, len(lists))
        sums[:, context, 1] = np.bincount(owners, weights / own**2, len(lists))
    return sums


def count_sides_and_wholes(index: Postings, sides: CSR, wholes: CSR, lines: np.ndarray) -> list[np.ndarray]:
    """Some itemsets by value, and the sums over the lines of some others."""
    assert index.transactions.context_values is not None
    by_value = np.zeros((len(sides), len(lines) + _CLASSES), np.int32)
    for places, itemsets in index.in_batches(sides):
        by_value[places] = count_by_value(index, index.tid_lists(itemsets), len(lines))
    sums = np.zeros((len(wholes), len(index.transactions.context_values), 2))
    for places, itemsets in index.in_batches(wholes):
        sums[places] = sum_over_lines(index, index.tid_lists(itemsets), lines)
    return [by_value, sums]


def count_joiners(index: Postings, inside: np.ndarray, items: np.ndarray, lines: np.ndarray) -> list[np.ndarray]:
    """By value, the bitset `inside` and then each item; and the sums over the lines of the baskets with both."""
    own = index.postings.take(items)
    by_value = [count_by_value(index, lists, len(lines)) for lists in (index.tids_of(inside[None]), own)]
    return [np.vstack(by_value), sum_over_lines(index, own.keep(index.flags(inside).take(own.values)), lines)]
