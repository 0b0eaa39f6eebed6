"""Recognise a row per order and item, or per case and event."""

from itertools import groupby

from ....data.wording import quote
from ...columns.cells import FEW_VALUES
from ...columns.names import Hint
from ...columns.profile import shape
from ...columns.sample import Sample
from ..events import lifecycle_column, log_time
from ..guess import Guess, Strength
from ..roles import SampledTable, item_column, order_ids

_DISTINCT_IDS = 0.8  # of the rows, at most: orders have several lines
_DISTINCT_LINES = 0.95  # of the rows, at least: an order seldom has an item twice


def long(table: SampledTable) -> Guess | None:
    sample, time = table.sample, log_time(table.sample, table.roles)
    roles = table.roles._replace(time=time)
    ids = order_ids(sample, roles)
    item = item_column(sample, roles, ids, table.patterns)
    rest = [column for column in table.others(ids) if column not in (item, time)]
    if len(rest) == 1:  # the one column that is left takes the one role that is open
        if not ids and roles.item is not None:
            ids = (rest[0],)
        elif ids and item is None and (time is not None or (roles.ids and not sample.columns[ids[0]].are_distinct)):
            item = rest[0]
    if not ids or item is None or not sample.is_even:
        return None
    is_unasked = not roles.ids and roles.item is None
    is_survey = is_unasked and sample.keys[ids[0]] == "id" and len(rest) > 2 and sample.columns[ids[0]].are_distinct
    strength = Strength.POSSIBLE if is_survey and time is None else Strength.EVIDENT
    lifecycle = None if time is None else lifecycle_column(sample, roles, item)
    return Guess("long", ids, (item,), strength=strength, time=time, lifecycle=lifecycle)


def unnamed_long(table: SampledTable) -> Guess | None:
    """Ids that repeat, in a column that no known name marks as the order's."""
    sample, roles = table.sample, table.roles
    if len(sample.names) < 2 or not sample.is_even or sample.is_attributes:
        return None
    item = item_column(sample, roles, roles.ids, table.patterns)
    ids, is_suspect = _given_ids(table) or _ids_by_name(table, item) or _ids_by_place(sample, item)
    rest = [c for c, name in enumerate(sample.names) if c not in (*ids, *sample.index) and name != ""]
    if not rest:
        return None
    if is_suspect:
        strength = Strength.SUSPECT
    elif sample.header and all(cells.are_whole for cells in sample.columns):
        strength = Strength.POSSIBLE
    else:
        strength = Strength.ASKED
    item = _likeliest_item(table, rest) if item is None else item
    doubt = f"column {quote(sample.name(ids[0]))} may hold order ids"
    return Guess("long", ids, (item,), strength=strength, doubt=doubt, time=roles.time)


_Ids = tuple[tuple[int, ...], bool]  # the columns, and whether they are suspected of holding order ids


def _given_ids(table: SampledTable) -> _Ids | None:
    ids = table.roles.ids
    return (ids, table.sample.combinations(*ids) < len(table.sample.rows)) if ids else None


def _named_as_ids(table: SampledTable) -> list[int]:
    return sorted({*table.sample.proposed(Hint.CUSTOMER, Hint.KEY, Hint.NUMBER)} - {table.roles.customer})


def _line_ids(sample: Sample) -> list[int]:
    return [c for c in sample.proposed(Hint.ITEM_ID) if sample.columns[c].are_distinct]


def _ids_by_name(table: SampledTable, item: int | None) -> _Ids | None:
    """A column that is named as a customer, a key or a number. One whose values repeat comes first."""
    sample, columns = table.sample, table.sample.columns
    people, keys = sample.proposed(Hint.CUSTOMER), sample.proposed(Hint.KEY)
    named = [c for c in _named_as_ids(table) if c != item and c not in _line_ids(sample)]
    repeating = [c for c in named if len(columns[c].texts) / len(sample.rows) <= _DISTINCT_IDS]
    repeating = [c for c in repeating if not columns[c].are_flags]
    if item is None:  # a name alone makes no ids of an attribute
        found = [c for c in repeating if (c in people and c in keys) or _groups_items(sample, c)]
    else:
        found = repeating or named
    if not found:
        return None
    if found[0] in people and table.roles.time is None:  # a basket is one day's
        dates = [c for c, cells in enumerate(columns) if cells.are_dates]
        return (found[0], *dates[:1]), True
    return (found[0],), True


def _ids_by_place(sample: Sample, item: int | None) -> _Ids:
    """The first column that has a name and no items."""
    others = [column for column in range(len(sample.names)) if column != item]
    lines = _line_ids(sample)
    first = next((column for column in others if sample.names[column] != "" and column not in lines), others[-1])
    return (first,), _are_order_ids(sample, first) or (item is not None and len(sample.names) == 2)


def _likeliest_item(table: SampledTable, columns: list[int]) -> int:
    """Text before numbers and dates, then a name such as `sku_id`, then the most values."""
    named = _named_as_ids(table)

    def merit(column: int) -> tuple[bool, bool, int]:
        cells = table.sample.columns[column]
        return cells.numbers is None and not cells.are_dates, column in named, len(cells.texts)

    return max(columns, key=merit)


def _groups_items(sample: Sample, ids: int) -> bool:
    """Whether another column could hold the items: it seldom has a value twice under one id."""
    others = {c: cells for c, cells in enumerate(sample.columns) if c != ids}
    items = [c for c, cells in others.items() if cells.numbers is None]
    items = items or [c for c, cells in others.items() if cells.are_whole and not cells.are_flags]
    items = [c for c in items if not others[c].are_distinct or len(others) < 4]  # in a wide table, those label the rows
    return len(others) == 1 or any(sample.combinations(ids, c) + 1 >= _DISTINCT_LINES * len(sample.rows) for c in items)


def _are_order_ids(sample: Sample, column: int) -> bool:
    """Whether the cells have digits, repeat, and are unlike the items beside them."""
    cells, ids = sample.columns[column], list(map(str, sample.columns[column].all))
    others = {text for other in sample.columns if other is not cells for text in other.texts}
    if len(ids) < 3 or cells.are_distinct or not cells.have_digits or len(cells.filled) < len(ids):
        return False
    in_runs = len(list(groupby(ids))) == len(cells.texts) > 1
    is_apart = not others & cells.texts
    if len(sample.names) > 2:
        is_attribute = len(cells.texts) <= 2 + len(ids) // 50  # it has few values
        return in_runs and not is_attribute and (_groups_items(sample, column) if sample.header else is_apart)
    if cells.shapes == set(map(shape, others)):  # only their order tells ids from items
        has_no_pair_twice = sample.combinations(0, 1) == len(ids) > 7
        return in_runs and cells.are_whole and (bool(sample.header) or has_no_pair_twice)
    return is_apart and (in_runs or not sample.header or len(cells.texts) > FEW_VALUES)
