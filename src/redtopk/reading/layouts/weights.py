"""A column that says how many like rows each row stands for."""

from dataclasses import replace

import numpy as np

from ...data.wording import setting
from ..columns.rows import Rows
from ..columns.values import numbers
from .baskets import checked_weights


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
    return replace(rows, columns={col: rows.distinct(col) for col in rows.columns})
