"""Whether a line's value is a unit price or an amount, as its quantity shows."""

from collections import Counter

import numpy as np

from ...data.csr import median
from ...data.schema import Role
from ..columns.cells import as_number
from ..columns.rows import Rows
from ..columns.sample import Sample
from ..columns.values import numbers

# Values tell a price from an amount if more than this share of the lines fits one, and so many times the other's.
_TELLING_LINES, _CLEAR_LEAD = 1 / 3, 4
_USUAL_QUANTITY = 50  # at most, on half of the lines


def shown_by_quantity(rows: Rows, col: int, quantity_place: int, roles: list[Role]) -> Role | None:
    """A unit price if an item's value stays when its quantity grows, and an amount if it grows too."""
    if not {Role.ITEM, Role.ITEM_ID} & {*roles}:  # an option gave the items' column another role
        return None
    items = rows.columns[roles.index(Role.ITEM_ID if Role.ITEM_ID in roles else Role.ITEM)].codes
    values, quantities = (numbers(rows, column, strict=False) for column in (col, quantity_place))
    sold = (values > 0) & (quantities > 0) & np.isfinite(values + quantities)
    if sold.any() and not np.ptp(values[sold]):  # one price throughout, so all items are alike
        items = np.zeros_like(items)
    value, quantity = (_less_mean(np.log(column[sold]), items[sold]) for column in (values, quantities))
    slopes = value[abs(quantity) > 0.1] / quantity[abs(quantity) > 0.1]
    stays, grows = (np.count_nonzero(abs(slopes - slope) < 0.25) for slope in (0, 1))
    fewer, more = sorted((stays, grows))
    if more > _CLEAR_LEAD * fewer and more / len(slopes) > _TELLING_LINES:
        return Role.UNIT_PRICE if stays > grows else Role.AMOUNT
    return None


def _less_mean(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return values - (np.bincount(groups, values) / np.bincount(groups).clip(min=1))[groups]


def may_be_quantities(sample: Sample, ids: tuple[int, ...], col: int, value: int) -> bool:
    """Whether the first rows have small whole numbers that differ within an order.

    If they count its lines, that is so only beside a `value` that never changes, as no amount would.
    """
    cells = sample.columns[col]
    if not ids or not cells.are_whole or cells.are_flags:
        return False
    if sample.combinations(*ids, col) == sample.combinations(*ids):
        return False
    found = [as_number(cell) or 0 for cell in cells.all]
    lines = Counter[str]()
    offsets = set()
    for row, number in enumerate(found):
        order = str([sample.columns[column].all[row] for column in ids])
        lines[order] += 1
        offsets.add(number - lines[order])
    return (len(offsets) > 1 or len(sample.columns[value].texts) == 1) and 0 < median(
        np.array(found)
    ) <= _USUAL_QUANTITY
