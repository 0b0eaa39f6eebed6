"""What the columns of a table are for, from their names and from the options."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ...data.schema import Notation, Role, Type
from ..columns.cells import is_blank, is_literal
from ..columns.names import Hint, words
from ..columns.profile import Profile
from ..columns.sample import Sample
from ..question import PatternText
from .headers import is_numbered

ITEM_HINTS = (Hint.ITEM_NAME, Hint.ITEM_ID, Hint.EVENT)
_LABEL_HINTS = (Hint.ORDER, Hint.SESSION, Hint.ROW, Hint.CASE, Hint.CUSTOMER)
_BETTER_KNOWN = 10  # times as much of a column must be in the patterns to overrule the name of another


class Roles(NamedTuple):
    """What the options, the container or an earlier reading say of the columns."""

    ids: tuple[int, ...] = ()
    item: int | None = None
    reserved: frozenset[int] = frozenset()  # the columns that the options give another use
    tested: frozenset[int] = frozenset()  # those that choose rows, strata or the target
    time: int | None = None
    customer: int | None = None
    wants_table: bool = False  # a target or an ignored column settles a doubt
    describing: frozenset[int] = frozenset()  # those that are conditions, if they are constant within a transaction
    wants_contexts: bool = False  # whether the baskets' days and places are to be read
    has_weights: bool = False  # or denominators. Then a value in one row is no id
    is_total: bool = False  # whether the rows' values are added up, so that each line of an order is a row
    said_roles: Mapping[int, Role] = {}  # outright, so that no guess changes them
    said_types: Mapping[int, Type] = {}
    date_orders: Mapping[int, str] = {}  # as a notation has them
    notations: Mapping[str, Notation] = {}  # by name, of the columns whose notation is known
    declared: frozenset[int] = frozenset()  # those whose labels the container lists, so that each stays as it is


class SampledTable(NamedTuple):
    """What a rule has to judge by."""

    sample: Sample
    roles: Roles
    patterns: PatternText

    def others(self, labels: tuple[int, ...]) -> tuple[int, ...]:
        """The columns that are left for items."""
        sample = self.sample
        empty = [c for c, name in enumerate(sample.names) if name == "" and not sample.columns[c].filled]
        taken = {*labels, *self.roles.reserved, *sample.index, *empty, *unnamed_index(sample)}
        return tuple(column for column in range(len(sample.names)) if column not in taken)


def has_usual_names(sample: Sample) -> bool:
    """Whether a header names a column of items and one of ids, or only a column of baskets."""
    items, ids = (
        [column for column in named if sample.names[column] not in sample.columns[column].texts]
        for named in (sample.proposed(*ITEM_HINTS, Hint.LIST), sample.proposed(*_LABEL_HINTS) + sample.find(["count"]))
    )
    if not items or not sample.is_even:
        return False
    if len(sample.names) == 1:
        return bool(sample.proposed(Hint.LIST))
    cells = {cell for row in sample.rows for cell in row}
    has_number_for_name = any(name.isdigit() and name in cells for name in sample.names)
    return bool({*ids} - {items[0]}) and sample.names[ids[0]] not in cells and not has_number_for_name


def holds_lists(cells: Profile) -> bool:
    first = cells.filled[:10]
    return cells.are_lists or sum(map(is_literal, first)) > len(first) / 2


def filled_columns(sample: Sample, roles: Roles, *hints: Hint) -> list[int]:
    return [c for c in sample.proposed(*hints) if c not in (roles.item, roles.time) and sample.columns[c].filled]


def case_columns(sample: Sample, roles: Roles) -> list[int]:
    """The columns of case ids. A bare `case` needs digits, since it may as well be mild or severe."""
    named = filled_columns(sample, roles, Hint.CASE)
    return [c for c in named if sample.columns[c].have_digits or words(sample.titles[c]) != "case"]


def sequence_ids(sample: Sample, roles: Roles) -> tuple[int, ...]:
    """The columns that can say which sequence an event is in: its case or its user, and its session."""
    users = filled_columns(sample, roles, Hint.CUSTOMER) if roles.customer is None else [roles.customer]
    return (*(case_columns(sample, roles) or users)[:1], *filled_columns(sample, roles, Hint.SESSION)[:1])


def order_ids(sample: Sample, roles: Roles) -> tuple[int, ...]:
    """The columns that say which order, or which sequence, a row belongs to."""
    if roles.ids:
        return roles.ids
    if roles.time is not None and (ids := sequence_ids(sample, roles)):
        return ids
    # A customer is no basket: that would merge all their orders.
    named = filled_columns(sample, roles, Hint.ORDER, Hint.SESSION) + [
        c for c in sample.find(["id"]) if c != roles.item
    ]
    named = [column for column in named if column != roles.customer]
    if named and len(sample.columns[named[0]].filled) < len(sample.rows):
        twins = [twin for column in named for twin in _spelled_out(sample, column)]
        named = twins + named
    return tuple(named[:1])


def _spelled_out(sample: Sample, ids: int) -> list[int]:
    """If only an order's first line has its id, the columns that have a code for it on every line."""
    firsts = [row for row, cell in enumerate(sample.columns[ids].all) if not is_blank(cell)]
    shared = sample.proposed(Hint.CUSTOMER, Hint.QUANTITY, Hint.UNIT_PRICE, Hint.AMOUNT, *ITEM_HINTS)
    return [
        column
        for column, cells in enumerate(sample.columns)
        if column not in shared and cells.are_codes and not cells.are_dates and len(cells.filled) == len(cells.all)
        if len(cells.texts) == len(firsts) == len({str(cells.all[row]) for row in firsts})
    ]


def item_column(sample: Sample, roles: Roles, ids: tuple[int, ...], patterns: PatternText) -> int | None:
    """The column of the items: by its name, unless the patterns name the values of another and not of that one."""
    if roles.item is not None:
        return roles.item
    is_log = roles.time is not None or bool({*ids} & {*sample.proposed(Hint.CASE)})
    named = sample.proposed(Hint.EVENT, *ITEM_HINTS) if is_log else sample.proposed(*ITEM_HINTS)
    named = [c for c in named if c not in (*ids, *roles.reserved)]
    has_lines = bool(ids) and sample.combinations(*ids) < len(sample.rows)  # then an empty column makes it no table
    empty = [c for c in named if has_lines and not sample.columns[c].filled]
    named = [c for c in named if not sample.columns[c].are_flags] or empty
    named = without_line_ids(sample, named)
    text = re.sub(r"(?m)^# .*", "", patterns.start()) if named and len(sample.names) > 2 else ""  # less its comments
    if not text:
        return next(iter(named), None)
    known = set(re.findall(r"[\w.]+", text))

    def share(column: int) -> float:
        values = sample.columns[column].texts
        return sum(v in known or (not v.isalnum() and v in text) for v in values) / max(len(values), 1)

    others = [c for c, cells in enumerate(sample.columns) if c not in (*ids, *roles.tested) and cells.numbers is None]
    best = max([*named, *others], key=share)
    return best if share(best) > _BETTER_KNOWN * share(named[0]) else named[0]


def without_line_ids(sample: Sample, cols: list[int]) -> list[int]:
    """Beside an item id that recurs, one that never does numbers the lines."""
    item_ids = [col for col in sample.proposed(Hint.ITEM_ID) if col in cols]
    recurs = any(1 < len(sample.columns[col].texts) < len(sample.columns[col].filled) for col in item_ids)
    return [col for col in cols if not (recurs and col in item_ids and sample.columns[col].are_distinct)]


def unnamed_index(sample: Sample) -> tuple[int, ...]:
    """The first column, if it is an index as pandas and R write it. Words that repeat are an attribute."""
    first = sample.columns[0]
    return (0,) if sample.names[0] == "" and (first.are_distinct or first.have_digits) else ()


def label_columns(sample: Sample, roles: Roles, by_numbers: bool = True) -> tuple[int, ...]:
    """The columns that label the rows of a table with a row per transaction."""
    if roles.ids or sample.index or not sample.header:
        return roles.ids or sample.index

    def can_label(column: int) -> bool:
        cells = sample.columns[column]
        return cells.are_distinct and not cells.are_flags and not holds_lists(cells) and column not in roles.reserved

    if named := (*filter(can_label, sample.proposed(*_LABEL_HINTS, Hint.KEY)), *unnamed_index(sample)):
        return named[:1]
    if len(sample.names) < 3 or is_numbered(sample.names):
        return ()
    if is_numbered(sample.names[1:]):
        return () if sample.names[0] == "Item(s)" else (0,)
    if can_label(0) and sample.columns[0].numbers is None:
        return (0,)
    return tuple(c for c, cells in enumerate(sample.columns) if by_numbers and can_label(c) and cells.are_running)[:1]
