"""What the columns of a table are for, from their names and from the options."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ..cells import is_literal
from ..headers import is_numbered
from ..parameters import TransactionOptions
from ..sample import Cells, Sample
from .conditions import Condition


def _with_suffixes(stems: str) -> list[str]:
    return [stem + suffix for stem in stems.split() for suffix in ("id", "no", "number", "nr", "num", "")]


# Each list is in order of preference, as `key` spells the names.
ORDER_IDS = [*_with_suffixes("order invoice transaction basket receipt bill ticket cart trans txn session"), "tid"]
PERSON_IDS = [*_with_suffixes("sequence customer user member client visitor patient"), "sid"]
ITEM_NAMES = [
    *(stem + "name" for stem in ("item", "product", "article")),
    *("item", "product", "itemdescription", "productdescription", "description", "items", "products", "article"),
]
ITEM_IDS = [stem + suffix for stem in ("item", "product", "article") for suffix in ("id", "code", "no", "number")]
ITEM_IDS += ["stockcode", "sku"]
_EVENTS = ["page", "event", "url", "pageurl", "pagepath", "path", "eventname", "activity", "action"]
ITEMS = [*ITEM_NAMES, *ITEM_IDS, *_EVENTS]
LISTS = ["items", "products", "basket", "itemset", "transaction", "baskets", "transactions", "sequence"]
QUANTITIES = [stem + name for stem in ("", "order", "item", "lineitem") for name in ("quantity", "qty")] + ["units"]
UNIT_PRICES = [stem + "price" for stem in ("unit", "", "item", "product", "lineitem")] + ["priceeach", "priceperunit"]
_LABELS = [*ORDER_IDS, "id", "index", "unnamed0", *PERSON_IDS]

Evidence = Callable[[], str]  # text in which items are named, such as the start of the patterns


class Roles(NamedTuple):
    """Places in the table."""

    ids: tuple[int, ...] = ()
    item: int | None = None
    aside: frozenset[int] = frozenset()  # the columns that the options give another use
    tested: frozenset[int] = frozenset()  # those that choose rows, strata or the target
    time: int | None = None
    customer: int | None = None
    wants_table: bool = False  # a target or an ignored column settles a doubt

    @classmethod
    def given(cls, sample: Sample, options: TransactionOptions) -> "Roles":
        ids = tuple(sample.column(name, "id_column") for name in options.id_column)
        item = None if options.item_column is None else sample.column(options.item_column, "item_column")
        aside = {*sample.aside, *(sample.column(name, "ignore_column") for name in options.ignore_column)}
        tested = {Condition.parse(options.target, sample, "target").column} if options.target else set()
        tested |= {sample.column(options.adjust_column, "adjust")} if options.adjust_column is not None else set()
        filtered = {Condition.parse(text, sample, "where").column for text in options.where}
        time = None if options.time_column is None else sample.column(options.time_column, "time_column")
        wants_table = bool(options.target or options.ignore_column)
        return cls(
            ids, item, frozenset(aside | tested), frozenset((tested | filtered) - aside), time, None, wants_table
        )


def has_usual_names(sample: Sample) -> bool:
    """Whether a header names a column of items and one of ids, or only a column of baskets."""
    items, ids = (
        [column for column in sample.find(names) if sample.names[column] not in sample.columns[column].texts]
        for names in ([*ITEMS, *LISTS], [*ORDER_IDS, *PERSON_IDS, "id", "count"])
    )
    if not items or not sample.is_even:
        return False
    if len(sample.names) == 1:
        return sample.keys[0] in LISTS
    cells = {cell for row in sample.rows for cell in row}
    has_number_for_name = any(name.isdigit() and name in cells for name in sample.names)
    return bool({*ids} - {items[0]}) and sample.names[ids[0]] not in cells and not has_number_for_name


def holds_lists(cells: Cells) -> bool:
    first = cells.filled[:10]
    return cells.are_lists or 2 * sum(map(is_literal, first)) > len(first)


def is_id_name(name: object) -> bool:
    return bool(re.search(r"(?i:(^|[\W_])(id|nr|no|number|key))$|[a-z](Id|ID|No|Nr|Number)$", str(name)))


def order_ids(sample: Sample, roles: Roles) -> tuple[int, ...]:
    """The columns that say which order, or which sequence, a row belongs to."""
    orders = [column for column in sample.find([*ORDER_IDS, "id"]) if column != roles.item]
    if roles.ids or roles.time is None:
        return roles.ids or tuple(orders[:1])  # a customer is no basket: that would merge all their orders
    sessions = [column for column in orders if sample.keys[column].startswith("session")]
    return tuple(sample.find(PERSON_IDS)[:1] + sessions[:1] or orders[:1])


def item_column(sample: Sample, roles: Roles, ids: tuple[int, ...], evidence: Evidence) -> int | None:
    """By its name, unless the patterns name the values of another column and not of that one."""
    if roles.item is not None:
        return roles.item
    named = [c for c in sample.find(ITEMS) if c not in (*ids, *roles.aside) and not sample.columns[c].are_flags]
    if not named or len(sample.names) < 3 or not (text := evidence()):
        return next(iter(named), None)
    words = set(re.findall(r"[\w.]+", text))

    def share(column: int) -> float:
        values = sample.columns[column].texts
        return sum(v in words or (not v.isalnum() and v in text) for v in values) / max(len(values), 1)

    others = [c for c, cells in enumerate(sample.columns) if c not in ids and cells.numbers is None]
    best = max([*named, *others], key=share)
    return best if share(best) > 10 * share(named[0]) else named[0]


def label_columns(sample: Sample, roles: Roles) -> tuple[int, ...]:
    """The columns that label the rows of a table with a row per transaction."""
    if roles.ids or sample.index or not sample.header:
        return roles.ids or sample.index
    named = [c for c in sample.find(_LABELS) if not sample.columns[c].are_flags and not holds_lists(sample.columns[c])]
    named = [c for c in named if sample.columns[c].are_distinct and c not in roles.aside]
    unnamed = [c for c, name in enumerate(sample.names) if name == "" and sample.columns[c].filled]
    if named or unnamed:
        return ((named + unnamed)[0],)
    first = sample.columns[0]
    if len(sample.names) > 2 and is_numbered(sample.names[1:]) and not is_numbered(sample.names):
        return () if sample.names[0] == "Item(s)" else (0,)
    # Under any other name, an index gives itself away: no column of flags or quantities is without repeats for long.
    is_index = first.are_distinct and not first.are_flags and not is_numbered(sample.names) and 0 not in roles.aside
    return (0,) if is_index and (len(first.all) >= 8 or first.numbers is None) and len(sample.names) > 2 else ()


def is_label(sample: Sample, column: int) -> bool:
    """Whether a column's numbers are names, and not amounts."""
    name = sample.keys[column]
    return (
        is_id_name(sample.names[column]) or name in _LABELS or name.endswith(("store", "shop", "month", "code", "zip"))
    )
