"""The rows of a table, by a reading."""

from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np

from ...data.schema import Layout, Reading, Role
from ...data.transactions import Provenance, Transactions
from ..columns.column import Column, one_each
from ..columns.rows import Rows
from ..columns.table import Table
from ..columns.values import without_missing
from ..parameters import TransactionOptions
from .long import from_long
from .wide import Wide

Assemble = Callable[[Rows, TransactionOptions, Provenance], tuple[Transactions, Rows]]


def load(table: Table, layout: Layout, cols: Collection[int], tested: Collection[int]) -> tuple[Rows, Assemble | None]:
    """The cells of these columns, and what makes transactions of some of the rows. A table of attributes has none."""
    if layout.format in ("long", "table"):
        unmerged = {layout.time} - {*layout.ids, *layout.columns, *tested}
        return Rows.read(table, cols, unmerged), from_long if layout.format == "long" else None
    wide = Wide(table, layout, [col for col in cols if col not in layout.columns or col in tested])
    return wide.rows, wide.assemble


def read(cells: Rows, reading: Reading) -> Rows:
    """The rows with nulls for missing values, and with their orders, whose own values are on all their rows."""
    titles = cells.sample.titles
    columns = {col: without_missing(column, reading.notations[titles[col]]) for col, column in cells.columns.items()}
    owners = _owners(columns, reading.layout) if reading.layout.format == "long" else None
    for col, column in columns.items():
        is_attribute = reading.schema[col].role is Role.ATTRIBUTE
        if owners is not None and is_attribute and (col in reading.constant or _is_once_each(column, owners)):
            columns[col] = _filled_in(column, owners)
    return replace(cells, columns=columns, reading=reading, owners=owners).profiled()


def _owners(columns: dict[int, Column], layout: Layout) -> np.ndarray:
    ids = layout.ids
    if layout.is_by_session:
        columns[ids[0]] = _filled_in(columns[ids[0]], columns[ids[1]].known_codes())  # the user, until sign-in
    owners = columns[ids[0]].codes
    for col in ids[1:]:
        pairs = owners * np.int64(len(columns[col].values)) + columns[col].codes
        owners = np.unique(pairs, return_inverse=True)[1]
    return owners


def _is_once_each(column: Column, owners: np.ndarray) -> bool:
    """Whether most transactions have it on one row, and none on more."""
    filled = np.bincount(owners[~column.is_blank()])
    return bool(filled.max(initial=0) == 1 and filled.sum() >= np.count_nonzero(np.bincount(owners)) / 2)


def _filled_in(column: Column, owners: np.ndarray) -> Column:
    """An empty cell takes the value of its owner's other rows, if they agree."""
    blank = column.is_blank()
    if not blank.any():
        return column
    values, has_others = one_each(owners, column.known_codes(), int(owners.max()) + 2)
    shared = np.where(has_others, -1, values)[owners]
    return Column(np.where(blank & (shared >= 0), shared, column.codes), column.values)
