"""Recognise a column per item, or per attribute."""

from math import fsum

from ....data.wording import quote
from ...columns.cells import as_number, truth
from ...columns.profile import Profile
from ...columns.sample import FEW_ROWS, Sample, key
from ...files.quoting import NONE
from ..guess import Guess, Strength
from ..headers import has_repeats, is_numbered
from ..roles import SampledTable, label_columns

_SMALL = 20  # no larger quantity of one item is in most baskets
_FLAGS_PER_ATTRIBUTE = 4  # at least, in a one-hot table
_COLUMNS_WITH_ZEROS, _ZEROS = 0.8, 1 / 3  # the least shares of the columns and of the cells, among quantities
_FLAGS_AMONG_TYPOS = 0.8  # of a column's cells, at least


def onehot(table: SampledTable) -> Guess | None:
    sample = table.sample
    labels = label_columns(sample, table.roles)
    # A one-hot table may have a column to filter or stratify by. Among few flags, that column makes it a table.
    tested = [c for c in table.roles.tested if not sample.columns[c].are_flags]
    others = tuple(column for column in table.others(labels) if column not in tested)
    if not sample.header or not others:
        return None
    if len(sample.names) < 2 or len(others) < _FLAGS_PER_ATTRIBUTE * len(tested):
        return Guess("onehot", labels, others, strength=Strength.ASKED)
    columns = [sample.columns[column] for column in others[:1000]]
    if all(cells.are_flags or _are_flags_with_typos(cells) for cells in columns):
        return Guess("onehot", labels, others, strength=Strength.EVIDENT)
    if flags := _flags_beside_their_names(sample, others):
        doubt = "each row has its items twice, as names and as flags"
        return Guess("onehot", labels, flags, strength=Strength.SUSPECT, doubt=doubt)
    if any(cells.numbers is None for cells in columns) or is_numbered(sample.names[len(labels) :]):
        return Guess("onehot", labels, others, strength=Strength.ASKED)

    first, *rest = columns
    if not labels and len(rest) > 9 and first.are_distinct and first.are_whole and all(c.are_flags for c in rest):
        doubt = f"column {quote(sample.name(others[0]))} may be an index or a measurement"
        return Guess("onehot", others[:1], others[1:], strength=Strength.SUSPECT, doubt=doubt)
    strength = _as_quantities(columns) if sample.is_header_sure else Strength.POSSIBLE
    doubt = "its numbers are mostly zero, but not whole and small"
    return Guess("onehot", labels, others, strength=strength, doubt=doubt)


def _flags_beside_their_names(sample: Sample, columns: tuple[int, ...]) -> tuple[int, ...]:
    """The columns of flags, if the others only spell out which of them are set."""
    flags = {c for c in columns if sample.columns[c].are_flags}
    for row in range(len(sample.rows)):
        cells = {c: str(sample.columns[c].all[row] or "") for c in columns}
        named = {key(cell) for c, cell in cells.items() if cell and c not in flags}
        if named != {sample.keys[c] for c in flags if truth(cells[c]) or as_number(cells[c])}:
            return ()
    return tuple(sorted(flags))


def _bought(cells: Profile) -> list[float]:
    if cells.seldom_repeat:  # each cell has been parsed already
        return list(filter(None, cells.numbers or ()))
    return [number for cell in cells.filled if (number := as_number(str(cell)) or truth(cell))]


def _is_odd(quantity: float) -> bool:
    return quantity > _SMALL or quantity % 1 != 0


def _is_measurement(cells: Profile) -> bool:
    """Whether the column is never zero, or in most rows large or not whole, unlike the quantities of an item."""
    if cells.are_flags:
        return False
    bought, rows = _bought(cells), len(cells.all)
    return rows > FEW_ROWS and (len(bought) == rows or sum(map(_is_odd, bought)) > rows / 2)


def _as_quantities(columns: list[Profile]) -> Strength:
    """How likely these are quantities bought, which are whole, small and mostly zero, in nearly every column."""
    zeros = [1 - len(_bought(cells)) / len(cells.all) for cells in columns]
    amounts = [cells for cells in columns if not cells.are_flags]
    is_sparse = sum(map(bool, zeros)) / len(zeros) >= _COLUMNS_WITH_ZEROS and fsum(zeros) / len(zeros) >= _ZEROS
    if not is_sparse or any(map(_is_measurement, amounts)):
        return Strength.POSSIBLE if any(zeros) else Strength.ASKED
    are_small = not any(_is_odd(number) for cells in amounts for number in cells.numbers or ())
    are_bulk_orders = len(amounts) > min(4, len(columns) / 2) and all(cells.are_whole for cells in amounts)
    return Strength.EVIDENT if are_small or are_bulk_orders else Strength.SUSPECT


def _are_flags_with_typos(cells: Profile) -> bool:
    """Whether nearly all cells are flags. Reading the column as one-hot then names the line of the odd one."""
    flags = sum(truth(cell) is not None or as_number(str(cell)) in (0, 1) for cell in cells.filled)
    return not cells.numbers and len(cells.all) > 4 and flags >= _FLAGS_AMONG_TYPOS * len(cells.filled)


def attributes(table: SampledTable) -> Guess | None:
    sample = table.sample
    labels = label_columns(sample, table.roles, by_numbers=False)  # distinct numbers may be measurements
    if table.roles.has_weights:
        labels = table.roles.ids or sample.index
    others = table.others(labels)
    if not sample.is_even or not others or sample.separators == NONE:
        return None
    if not sample.header:
        repeats = len(sample.rows) > 4 and sample.separators[0] != " " and has_repeats(sample.rows)
        is_all_flags = len(sample.rows) > 2 and all(cells.are_flags for cells in sample.columns)
        strength = Strength.SUSPECT if len(others) > 2 and (repeats or is_all_flags) else Strength.ASKED
        doubt = "every row is equally wide, and values repeat within rows, as in a table that needs a header"
        return Guess("table", labels, others, strength=strength, doubt=doubt)
    columns = [sample.columns[column] for column in (*others, *table.roles.tested)]
    may_be_ids_and_items = all(cells.are_whole for cells in sample.columns)
    has_flags_and_measurement = sum(cells.are_flags for cells in columns) > 1 and any(map(_is_measurement, columns))
    is_mixed = len(sample.names) > 1 and (has_flags_and_measurement or not may_be_ids_and_items)
    is_evident = sample.is_attributes or (sample.is_header_sure and is_mixed)
    return Guess("table", labels, others, strength=Strength.EVIDENT if is_evident else Strength.POSSIBLE)
