"""Several files that each number their orders anew, as monthly exports may."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from ...data.errors import InputError
from ...data.notes import Note
from ...data.schema import Layout
from ...data.vocabulary import BLANK
from ...data.wording import plural, quote
from ..columns.column import one_each
from ..columns.names import Hint
from ..columns.rows import Rows
from ..columns.sample import Sample
from ..columns.times import instants
from .contexts import MOST_MIXED

_REUSED = 1 / 2  # of the smallest file's ids, at least. Fewer are orders that a file's end has cut in two


def telling_dates(sample: Sample, layout: Layout) -> list[int]:
    """The column of dates that can tell two files' orders apart, if there is a need."""
    dates = (col for col, cells in enumerate(sample.columns) if cells.are_dates)
    return list(islice(dates, 1)) if _may_reuse_ids(sample, layout) else []


def with_orders_apart(rows: Rows, layout: Layout, notes: list[Note]) -> Rows:
    """The rows with an owner for each file and id, if the files have the same ids on other days."""
    if rows.owners is None or not len(rows) or not _may_reuse_ids(rows.sample, layout):
        return rows
    n_ids = int(rows.owners.max()) + 1
    files = np.searchsorted([start for start, _ in rows.sample.origin.parts], rows.lines) - 1
    is_shared = one_each(rows.owners, files, n_ids)[1]
    if not is_shared.any():
        return rows
    pairs, apart = np.unique(files * n_ids + rows.owners, return_inverse=True)
    sizes = np.bincount(pairs // n_ids)
    if is_shared.sum() < _REUSED * sizes[sizes > 0].min():
        return rows
    example = rows.columns[layout.ids[0]]
    first = quote(example.cell(int(example.codes[is_shared[rows.owners].argmax()])))
    found = f"the files share {plural(int(is_shared.sum()), 'id')}, such as {first}"
    days = _days(rows, telling_dates(rows.sample, layout))
    if days is None:
        notes.append(f"{found}, and each is one basket; if they are other orders, give each file ids of its own")
        return rows
    has_a_day = one_each(apart, days, len(pairs))[1].mean() <= MOST_MIXED
    if not has_a_day or one_each(rows.owners, days, n_ids)[1][is_shared].mean() <= MOST_MIXED:
        return rows
    notes.append(f"{found}, on other dates, so their baskets are kept apart; to merge them, join the files")
    return replace(rows, owners=apart)


def _may_reuse_ids(sample: Sample, layout: Layout) -> bool:
    """A customer or a case goes on from file to file, and so does whatever has a sequence of events."""
    if not sample.origin.has_separate_files or layout.format != "long" or layout.time is not None:
        return False
    return not {*layout.ids} & {*sample.proposed(Hint.CUSTOMER, Hint.CASE)}


def _days(rows: Rows, cols: list[int]) -> np.ndarray | None:
    """A code for each row's day, if the dates can be read."""
    for col in cols:
        with suppress(InputError):
            days = instants(rows, col, as_written=True).astype("M8[D]")
            return np.where(np.isnat(days), BLANK, np.unique(days.view(np.int64), return_inverse=True)[1])
    return None
