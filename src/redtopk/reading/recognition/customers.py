"""Whether a column says whose each transaction is."""

import numpy as np

from ..columns.cells import FEW_VALUES, truth
from ..columns.rows import Rows
from ..columns.sample import RECURRING, Sample

_CHANGING = 0.1  # of the transactions, at most, have several customers
_LOOKED_AT = 300  # ids, which show whether other columns are constant within them
_FEWEST_IDS = 30
_COMPARED = 10  # other columns, those with the fewest values


def customer_counts(rows: Rows, col: int) -> np.ndarray:
    """Four counts that add up over partitions: customers, those who return, transactions with several, and all."""
    codes, changes = rows.by_transaction(rows.columns[col].known_codes())
    customers = np.count_nonzero(~rows.columns[col].blank_values())
    visits = np.bincount(codes + np.intp(1), rows.weights)[1:]
    return np.array([customers, np.count_nonzero(visits > 1), np.count_nonzero(changes), len(changes)])


def are_customers(sample: Sample, col: int, counts: np.ndarray, has_sessions: bool) -> bool:
    """Names of many, or ids, that stay within a transaction and come back in others."""
    (values, returning, changes, transactions), texts = counts, sample.columns[col].texts
    is_id = any(mark in text for text in texts for mark in "23456789@") or sample.columns[col].is_named_as_id
    if all(truth(text) is not None for text in texts) or (values <= FEW_VALUES and not is_id):
        return False
    return bool(changes / max(transactions, 1) <= _CHANGING and (has_sessions or returning))


def are_unnamed_customers(rows: Rows, col: int, attributes: list[int]) -> bool:
    """Whether whole numbers come back with most labels constant, and not by their size as an age's band is."""
    profile = rows.profiles[col]
    ids = profile.plain_numbers if profile.are_whole and not profile.is_named_as_id else None
    if ids is None or not _FEWEST_IDS <= len(ids) <= RECURRING * len(rows):
        return False
    some = np.flatnonzero(profile.column.codes < _LOOKED_AT)
    some = some[np.argsort(ids[profile.column.codes[some]], kind="stable")]
    is_same_id = np.diff(profile.column.codes[some]) == 0
    others = sorted((rows.columns[other] for other in attributes if other != col), key=lambda c: len(c.values))
    others = [other for other in others if 1 < len(other.values) < len(ids)][:_COMPARED]
    changes = [np.diff(other.codes[some]) != 0 for other in others]
    constant = [(other, change) for other, change in zip(others, changes, strict=True) if not change[is_same_id].any()]
    is_scattered = any(change.sum() > max(2 * len(other.values), FEW_VALUES) for other, change in constant)
    return is_scattered and 2 * len(constant) >= len(others)
