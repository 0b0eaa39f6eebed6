"""A column that says how many like rows each row stands for."""

from dataclasses import replace

import numpy as np

from ...data.notes import Note
from ...data.wording import setting
from ..columns.names import words
from ..columns.rows import Rows
from ..columns.values import numbers
from .baskets import checked_weights

_LIKELY_REPEATS = 1 / 2  # pairs of equal rows that chance would give; with fewer, their absence says nothing
_COUNTS_AMONG_TYPOS = 1 / 2  # of the cells, more are counts; reading the weights then names the line of an odd one
_MOSTLY_ONES = 1 / 2  # the share of the counts that are 1, where a wide table was tallied


def weights(rows: Rows, col: int) -> np.ndarray:
    found = numbers(rows, col)
    if not (is_whole := (found >= 0) & (found == np.floor(found))).all():
        undo = setting(column=f"{rows.sample.titles[col]}=attribute")
        cause = f"the weight in {rows.title(col)} must be a whole number of like rows; if it is no count, give {undo}"
        raise rows.error(~is_whole, cause)
    return checked_weights(found, rows.sample.origin)


def without_unseen(rows: Rows) -> Rows:
    """The rows less those of weight 0, and less the values that only those have."""
    assert rows.weights is not None
    rows = rows.keep(rows.weights > 0)
    return replace(rows, columns={col: rows.distinct(col) for col in rows.columns}, parsed={}, plain_numbers={})


def are_counts(rows: Rows, col: int, notes: list[Note]) -> bool:
    """Whether a table's column that is named as a count is one. A note says how to have it otherwise."""
    counts, name = numbers(rows, col, strict=False), rows.sample.titles[col]
    if np.mean(counts >= 0) <= _COUNTS_AMONG_TYPOS:
        return False
    is_tally, may_be_mass = _is_tally(rows, col, counts), words(name) == "weight"
    if is_tally and not may_be_mass:
        undo = setting(column=f"{name}=attribute")
        notes.append(f"took {rows.title(col)} for how many like rows each stands for; {undo} turns that off")
        return True
    if not (counts % 1 > 0).any() and (is_tally or not may_be_mass):
        fix = setting(column=f"{name}=weight")
        notes.append(f"each row counts once; if {rows.title(col)} says how many like rows it stands for, give {fix}")
    return False


def _is_tally(rows: Rows, col: int, counts: np.ndarray) -> bool:
    """Whether the other columns have each combination once, and that is no accident."""
    others = [column for other, column in rows.columns.items() if other != col and rows.sample.keys[other]]
    if not others or any(len(column.values) >= len(rows) for column in others):
        return False
    combinations, repeats = np.zeros(len(rows), np.int64), len(rows) * (len(rows) - 1) / 2
    for codes, values in others:
        combinations = np.unique(combinations * len(values) + codes, return_inverse=True)[1]
        repeats *= ((np.bincount(codes) / len(rows)) ** 2).sum()
    is_no_accident = repeats >= _LIKELY_REPEATS or np.mean(counts == 1) > _MOSTLY_ONES
    return bool(combinations.max() + 1 == len(rows) and is_no_accident)
