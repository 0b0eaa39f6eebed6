"""One ordered table of rules from a sample to a layout. Every layout needs evidence, and none is the fallback."""

import re
from collections import Counter
from enum import IntEnum
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from ...data.errors import InputError
from ...data.wording import option, quote, quote_all, setting
from ..cells import FEW_VALUES, as_number, is_filler, truth
from ..headers import has_repeats, is_numbered
from ..names import Hint
from ..parameters import TransactionOptions
from ..sample import Cells, Sample, key, shape
from ..separators import MARKS, NONE, words_are_items
from .roles import (
    ITEM_HINTS,
    Evidence,
    Roles,
    holds_lists,
    item_column,
    label_columns,
    log_time,
    order_ids,
    unnamed_index,
)

_SMALL = 20  # no larger quantity of one item is in most baskets
_FEW_ROWS = 9  # in no more, columns look regular by chance
_NUMERAL, _SENTENCE = r"[-+]?[\d.]+", r"[A-Z]\S*( \S+){1,3}"
_CAPTION = r"(?i)^```|:$|: |\b(baskets?|items|transactions|orders|export(ed)?|report|data)\b"


class Strength(IntEnum):
    ASKED = 0  # the layout can be read if the options ask for it
    POSSIBLE = 1  # offered when nothing is evident
    SUSPECT = 2  # too likely to pass over for a later rule, and too doubtful to take
    EVIDENT = 3


class Layout(NamedTuple):
    format: str
    strength: Strength
    ids: tuple[int, ...] = ()  # the columns of the order ids, or of the labels of the rows
    columns: tuple[int, ...] = ()  # those that hold the items
    mark: str = ""  # between the items in one cell
    padding: frozenset[str] = frozenset()  # what fills up short rows
    doubt: str = ""  # why it is suspect
    time: int | None = None  # the column that orders a log


class SampledTable(NamedTuple):
    sample: Sample
    roles: Roles
    evidence: Evidence

    def others(self, labels: tuple[int, ...]) -> tuple[int, ...]:
        """The columns that are left for items."""
        sample = self.sample
        empty = [c for c, name in enumerate(sample.names) if name == "" and not sample.columns[c].filled]
        taken = {*labels, *self.roles.aside, *sample.index, *empty, *unnamed_index(sample)}
        return tuple(column for column in range(len(sample.names)) if column not in taken)


WORDS = {
    "cspade": "a sequence id and an event id before each basket",
    "lists": "a basket in one cell",
    "long": "a row per order and item",
    "onehot": "one-hot",
    "weighted": "baskets that end in a weight",
    "table": "a table of attributes",
    "baskets": "one basket a row",
}


def recognise(sample: Sample, options: TransactionOptions, roles: Roles, evidence: Evidence) -> Layout:
    table = SampledTable(sample, roles, evidence)
    wanted = "baskets" if options.weighted and not sample.header else options.transactions_format
    found = [layout for rule in _RULES if (layout := rule(table)) and wanted in (None, layout.format)]
    if not wanted and (roles.item is not None or roles.time is not None):
        found = [layout for layout in found if layout.format in ("lists", "long")]
    elif not wanted and roles.wants_table:
        found = [layout._replace(strength=Strength.EVIDENT) if layout.format == "table" else layout for layout in found]
        found = [layout for layout in found if layout.strength is Strength.EVIDENT]
    strong = next((layout for layout in found if layout.strength >= Strength.SUSPECT), None)
    if strong and strong.strength is Strength.EVIDENT:
        return strong
    if wanted and found:
        return strong or found[0]
    raise _question(sample, [layout for layout in found if layout.strength], strong, wanted)


def _question(sample: Sample, layouts: list[Layout], suspect: Layout | None, wanted: str | None) -> InputError:
    offers = [f"{WORDS[layout.format]} ({_offer(sample, layout)})" for layout in layouts]
    times = [c for c, cells in enumerate(sample.columns) if cells.are_dates] + sample.proposed(Hint.TIME)
    if times and sample.proposed(Hint.CUSTOMER) and sample.proposed(*ITEM_HINTS):
        offers.insert(0, f"a log of events ({setting(time_column=sample.name(times[0]))})")
    offers = list(dict.fromkeys(offers)) or [f"{WORDS['long']} ({option('id_column')}, {option('item_column')})"]
    cause = f"cannot read it as {wanted}" if wanted else "cannot tell how it is laid out"
    cause = (suspect and suspect.doubt) or cause
    columns = f" The columns are {quote_all(sample.names)}." if sample.header else ""
    line = (sample.skip if sample.header else next(iter(sample.lines), 0)) or None
    return sample.origin.error(line, f"{cause}.{columns} It can be read as {', or as '.join(offers)}")


def _offer(sample: Sample, layout: Layout) -> str:
    if layout.format == "weighted":
        return setting(weighted=True)
    if layout.format == "long":
        ids = list(map(sample.name, layout.ids))
        return setting(id_column=ids if len(ids) > 1 else ids[0], item_column=sample.name(layout.columns[0]))
    return setting(transactions_format=layout.format)


def _cspade(table: SampledTable) -> Layout | None:
    """`sequence event size items...` on every line, with some sequence of several events."""
    if not table.sample.separators:
        return None
    rows = table.sample.filled_rows
    numbered = all(len(row) > 2 and row[1].isdigit() for row in rows) and not table.roles.ids
    if numbered and not table.sample.header and len({r[0] for r in rows}) < len(rows) == len({(*r[:2],) for r in rows}):
        if all(row[2] == str(len(row) - 3) != "0" for row in rows):
            return Layout("cspade", Strength.EVIDENT)
        if len(rows) > 2 and all(row[0].isdigit() and not row[2].isdigit() for row in rows):
            return Layout("cspade", Strength.SUSPECT, doubt="every line starts with two numbers")
    return Layout("cspade", Strength.ASKED)


def _lists(table: SampledTable) -> Layout | None:
    """A column of lists, as Parquet has them or Python prints them."""
    sample, roles = table.sample, table.roles
    free = table.others(roles.ids) if roles.item is None else (roles.item,)
    named = [column for column in sample.proposed(Hint.LIST, *ITEM_HINTS) if column in free]
    listed = [column for column in (*named, *free) if holds_lists(sample.columns[column])]
    if roles.time is not None or not free or not sample.is_even:
        return None
    if not listed:
        return _packed(table, free)
    layout = Layout("lists", Strength.EVIDENT, label_columns(sample, roles), (listed[0],))
    if listed[0] in named or not (long := _long(table)) or long.columns == layout.columns:
        return layout
    if sample.combinations(*long.ids) < len(sample.rows):  # the lists describe an order's lines, as tags do
        return layout._replace(strength=Strength.ASKED)
    doubt = f"the items may be in {quote(sample.name(listed[0]))} or in {quote(sample.name(long.columns[0]))}"
    return layout._replace(strength=Strength.SUSPECT, doubt=doubt)


def _packed(table: SampledTable, free: tuple[int, ...]) -> Layout:
    """A column of text with a mark between the items: by its name, or the only text beside an id or a count."""
    sample, roles = table.sample, table.roles
    named = [column for column in sample.proposed(Hint.LIST) if column in free]
    column = named[0] if named else item_column(sample, roles, (), str)
    needs_id = column is None and len(sample.names) == 3  # or else the other two are attributes
    if column is None:
        worded = [c for c in free if sample.columns[c].numbers is None and not sample.columns[c].are_serial]
        if len(worded) != 1 or len(sample.names) > 3:
            return Layout("lists", Strength.ASKED, (), (free[-1],), ",")
        column = worded[0]
    ids = (
        order_ids(sample, roles)
        or label_columns(sample, roles)
        or range(min(column, not needs_id or not sample.header))
    )
    ids = tuple(c for c in ids if c != column)
    mark, is_packed = packing(sample.columns[column].texts, bool(named))
    is_packed &= sample.combinations(*ids) == len(sample.rows) if ids else not needs_id
    if not sample.header and len(sample.names) > 1:  # the other cells may be items
        is_packed &= mark in sample.separators and all(sample.columns[c].are_serial for c in ids)
    return Layout("lists", Strength.EVIDENT if is_packed else Strength.ASKED, ids, (column,), mark)


def packing(cells: set[str], named_so: bool = False) -> tuple[str, bool]:
    """What stands between the items if these cells are baskets, and whether they are: their pieces recur."""
    mark = max(MARKS, key=lambda mark: sum(mark in cell for cell in cells))
    mark = mark if 10 * sum(mark in cell for cell in cells) >= len(cells) else " "
    baskets = [set(filter(None, map(str.strip, cell.strip("{}[]").split(mark)))) for cell in cells]
    pieces = Counter(piece for basket in baskets for piece in basket)
    recur = len(pieces) < 0.8 * pieces.total() or (named_so and mark != " " and 2 * pieces.total() > 3 * len(cells))
    if mark == " ":
        return mark, recur and (
            words_are_items(list(cells)) or all(map(str.isdigit, pieces)) or (named_so and len(cells) < 10)
        )
    return mark, recur and 4 * sum(len(basket) > 1 for basket in baskets) > len(cells)


def _long(table: SampledTable) -> Layout | None:
    sample, time = table.sample, log_time(table.sample, table.roles)
    roles = table.roles._replace(time=time)
    ids = order_ids(sample, roles)
    item = item_column(sample, roles, ids, table.evidence)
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
    return Layout("long", Strength.POSSIBLE if is_survey else Strength.EVIDENT, ids, (item,), time=time)


def _onehot(table: SampledTable) -> Layout | None:
    sample = table.sample
    labels = label_columns(sample, table.roles)
    # A one-hot table may have a column to filter or stratify by. Among few flags, that column makes it a table.
    attributes = [c for c in table.roles.tested if not sample.columns[c].are_flags]
    others = tuple(column for column in table.others(labels) if column not in attributes)
    if not sample.header or not others:
        return None
    if len(sample.names) < 2 or len(others) < 4 * len(attributes):
        return Layout("onehot", Strength.ASKED, labels, others)
    columns = [sample.columns[column] for column in others[:1000]]
    if all(cells.are_flags or _are_flags_with_typos(cells) for cells in columns):
        return Layout("onehot", Strength.EVIDENT, labels, others)
    if any(cells.numbers is None for cells in columns) or is_numbered(sample.names[len(labels) :]):
        return Layout("onehot", Strength.ASKED, labels, others)

    first, *rest = columns
    if not labels and len(rest) > 9 and first.are_distinct and first.are_whole and all(c.are_flags for c in rest):
        doubt = f"column {quote(sample.name(others[0]))} may be an index or a measurement"
        return Layout("onehot", Strength.SUSPECT, others[:1], others[1:], doubt=doubt)
    strength = _as_quantities(columns) if sample.is_header_sure else Strength.POSSIBLE
    return Layout("onehot", strength, labels, others, doubt="its numbers are mostly zero, but not whole and small")


def _bought(cells: Cells) -> list[float]:
    return [number for cell in cells.filled if (number := as_number(str(cell)) or truth(cell))]


def _is_odd(quantity: float) -> bool:
    return quantity > _SMALL or quantity % 1 != 0


def _is_measurement(cells: Cells) -> bool:
    """Unlike the quantities of an item, it is never zero, or in most rows it is large or not whole."""
    if cells.are_flags:
        return False
    bought, rows = _bought(cells), len(cells.all)
    return rows > _FEW_ROWS and (len(bought) == rows or 2 * sum(map(_is_odd, bought)) > rows)


def _as_quantities(columns: list[Cells]) -> Strength:
    """Quantities bought are whole, small and mostly zero, in nearly every column."""
    zeros = [1 - len(_bought(cells)) / len(cells.all) for cells in columns]
    amounts = [cells for cells in columns if not cells.are_flags]
    is_sparse = fmean(map(bool, zeros)) >= 0.8 and fmean(zeros) >= 1 / 3
    if not is_sparse or any(map(_is_measurement, amounts)):
        return Strength.POSSIBLE if any(zeros) else Strength.ASKED
    are_small = not any(_is_odd(number) for cells in amounts for number in cells.numbers or ())
    are_bulk_orders = len(amounts) > min(4, len(columns) / 2) and all(cells.are_whole for cells in amounts)
    return Strength.EVIDENT if are_small or are_bulk_orders else Strength.SUSPECT


def _are_flags_with_typos(cells: Cells) -> bool:
    """Reading such a column as one-hot names the line of the odd cell."""
    flags = sum(truth(cell) is not None or as_number(str(cell)) in (0, 1) for cell in cells.filled)
    return not cells.numbers and len(cells.all) > 4 and flags >= 0.8 * len(cells.filled)


def _padded(table: SampledTable) -> Layout | None:
    """Baskets under a header that only numbers the columns."""
    sample = table.sample
    labels = label_columns(sample, table.roles)
    others = table.others(labels)
    names = [sample.names[column] for column in others]
    if not sample.header or not (is_numbered(names) or (names[:1] == ["Item(s)"] and is_numbered(names[1:]))):
        return Layout("baskets", Strength.POSSIBLE, labels, others) if sample.header and not sample.separators else None
    columns = [sample.columns[column] for column in others]
    rows = [[cell for c, cell in enumerate(row) if c not in labels] for row in sample.rows]
    has_gaps = any(len(cells.filled) < len(rows) for cells in columns)
    padding = frozenset() if has_gaps else _padding([list(map(str, row)) for row in rows])

    texts = [cells.texts for cells in columns]
    is_named_so = key(names[-1]).startswith(("item", "product", "article"))
    is_measured = any(cells.numbers and not cells.are_whole for cells in columns)
    is_full = len(rows) > _FEW_ROWS and len(columns) > 2 and not has_gaps and not padding
    shares_no_value = sum(map(len, texts)) == len(set().union(*texts))
    is_table = not is_named_so and (is_measured or (is_full and shares_no_value) or has_repeats(rows))
    return Layout("baskets", Strength.POSSIBLE if is_table else Strength.EVIDENT, labels, others, padding=padding)


def _padding(rows: list[list[str]]) -> frozenset[str]:
    """`NA`, `0` and their like, if they never start a row and no item ever follows them."""
    fillers = {cell for row in rows for cell in row if is_filler(cell)}

    def pads(filler: str) -> bool:
        return all(row[0] != filler and {*row[row.index(filler) :]} <= fillers for row in rows if filler in row)

    return frozenset(filter(pads, fillers))


def _unnamed_long(table: SampledTable) -> Layout | None:
    """Ids that repeat, in a column that no known name marks as the order's."""
    sample, roles = table.sample, table.roles
    if len(sample.names) < 2 or not sample.is_even or sample.is_attributes:
        return None
    item, columns = item_column(sample, roles, roles.ids, table.evidence), sample.columns
    others = [column for column in range(len(columns)) if column != item]
    people, keys = sample.proposed(Hint.CUSTOMER), sample.proposed(Hint.KEY)
    named = sorted({*people, *keys, *sample.proposed(Hint.NUMBER)} - {item, roles.customer})
    repeating = [c for c in named if 5 * len(columns[c].texts) <= 4 * len(sample.rows) and not columns[c].are_flags]
    if item is None:  # a name alone makes no ids of an attribute
        repeating = [c for c in repeating if (c in people and c in keys) or _groups_items(sample, c)]
    if roles.ids:
        ids, is_suspect = roles.ids, sample.combinations(*roles.ids) < len(sample.rows)
    elif repeating or (named and item is not None):
        ids, is_suspect = ((repeating or named)[0],), True
        if ids[0] in people and roles.time is None:  # a basket is one day's
            ids += tuple(c for c, cells in enumerate(columns) if cells.are_dates)[:1]
    else:
        first = next((column for column in others if sample.names[column] != ""), others[-1])
        ids, is_suspect = (first,), _are_order_ids(sample, first) or (item is not None and len(columns) == 2)
    rest = [c for c in range(len(columns)) if c not in (*ids, *sample.index) and sample.names[c] != ""]
    if not rest:
        return None

    def merit(column: int) -> tuple[bool, bool, int]:
        cells = sample.columns[column]
        return cells.numbers is None and not cells.are_dates, column in named, len(cells.texts)

    item = max(rest, key=merit) if item is None else item
    doubt = f"column {quote(sample.name(ids[0]))} may hold order ids"
    otherwise = Strength.POSSIBLE if sample.header and all(c.are_whole for c in sample.columns) else Strength.ASKED
    return Layout("long", Strength.SUSPECT if is_suspect else otherwise, ids, (item,), doubt=doubt, time=roles.time)


def _groups_items(sample: Sample, ids: int) -> bool:
    """Whether another column could hold the items: it seldom has a value twice under one id."""
    others = {c: cells for c, cells in enumerate(sample.columns) if c != ids}
    items = [c for c, cells in others.items() if cells.numbers is None]
    items = items or [c for c, cells in others.items() if cells.are_whole and not cells.are_flags]
    items = [c for c in items if not others[c].are_distinct or len(others) < 4]  # in a wide table, those label the rows
    return len(others) == 1 or any(sample.combinations(ids, c) + 1 >= 0.95 * len(sample.rows) for c in items)


def _are_order_ids(sample: Sample, column: int) -> bool:
    """Whether the cells have digits, repeat, and are unlike the items beside them."""
    cells, ids = sample.columns[column], list(map(str, sample.columns[column].all))
    others = {text for other in sample.columns if other is not cells for text in other.texts}
    if len(ids) < 3 or cells.are_distinct or not cells.have_digits or len(cells.filled) < len(ids):
        return False
    in_runs, is_apart = len(list(groupby(ids))) == len(cells.texts) > 1, not others & cells.texts
    if len(sample.names) > 2:
        is_attribute = len(cells.texts) <= 2 + len(ids) // 50  # it has few values
        return in_runs and not is_attribute and (_groups_items(sample, column) if sample.header else is_apart)
    if cells.shapes == set(map(shape, others)):  # only their order tells ids from items
        has_no_pair_twice = sample.combinations(0, 1) == len(ids) > 7
        return in_runs and cells.are_whole and (bool(sample.header) or has_no_pair_twice)
    return is_apart and (in_runs or not sample.header or len(cells.texts) > FEW_VALUES)


def _weighted(table: SampledTable) -> Layout | None:
    if table.sample.header or len(rows := table.sample.filled_rows) < 2:
        return None
    bracketed = all(re.fullmatch(r"\(\d+\)|\[\d+\]|\{\d+\}", row[-1]) for row in rows)
    if bracketed or (
        len(rows) > 2 and all(len(r) > 1 and r[-1].isdigit() and not any(map(str.isdigit, r[:-1])) for r in rows)
    ):
        return Layout("weighted", Strength.SUSPECT, doubt="every line ends in a number, which looks like a weight")
    return None


def _table(table: SampledTable) -> Layout | None:
    sample = table.sample
    labels = label_columns(sample, table.roles, by_numbers=False)  # distinct numbers may be measurements
    others = table.others(labels)
    if not sample.is_even or not others or sample.separators == NONE:
        return None
    if not sample.header:
        repeats = len(sample.rows) > 4 and sample.separators[0] != " " and has_repeats(sample.rows)
        is_all_flags = len(sample.rows) > 2 and all(cells.are_flags for cells in sample.columns)
        strength = Strength.SUSPECT if len(others) > 2 and (repeats or is_all_flags) else Strength.ASKED
        doubt = "every row is equally wide, and values repeat within rows, as in a table that needs a header"
        return Layout("table", strength, labels, others, doubt=doubt)
    columns = [sample.columns[column] for column in (*others, *table.roles.tested)]
    may_be_ids_and_items = all(cells.are_whole for cells in sample.columns)
    has_flags_and_measurement = sum(cells.are_flags for cells in columns) > 1 and any(map(_is_measurement, columns))
    is_mixed = len(sample.names) > 1 and (has_flags_and_measurement or not may_be_ids_and_items)
    is_evident = sample.is_attributes or (sample.is_header_sure and is_mixed)
    return Layout("table", Strength.EVIDENT if is_evident else Strength.POSSIBLE, labels, others)


def _baskets(table: SampledTable) -> Layout | None:
    sample = table.sample
    if not sample.separators or (sample.header and is_numbered(sample.names[len(sample.names) > 2 :])):
        return None
    if sample.header:
        return Layout("baskets", Strength.ASKED if sample.is_header_sure else Strength.POSSIBLE)
    labels = table.roles.ids
    if not labels and len(sample.rows) >= 8 and (first := sample.columns[0]).are_serial:
        numbers = [int(re.findall(r"\d+", cell)[-1][:18]) for cell in first.all]
        rest = {shape(cell) for row in sample.rows for cell in row[1:]}
        is_counting = numbers == list(range(numbers[0], numbers[0] + len(numbers)))
        labels = (0,) if is_counting and rest and not first.shapes & rest else ()
    if not labels and (title := _title(sample)):
        doubt = f"{quote(title)} looks like a title or a header; if so, delete the line, or start it with '# '"
        return Layout("baskets", Strength.SUSPECT, doubt=doubt)
    return Layout("baskets", Strength.EVIDENT, labels)


def _title(sample: Sample) -> str | None:
    """The first line, if it is unlike the baskets below it."""
    rows = sample.filled_rows
    if len(rows) < 3:
        return None
    gaps = [i for i in range(1, len(rows)) if sample.lines[i] > sample.lines[i - 1] + 1]
    holes = [i for i, row in enumerate(sample.rows) if not all(row[: sum(map(bool, row))])]
    is_set_off = len(gaps) == 1 and gaps[0] <= 5 and len(rows) > 2 * gaps[0]  # by the only blank line
    height, title = gaps[0] if is_set_off else 1, " ".join(rows[0])
    words = {cell for row in rows[:height] for cell in row if not re.fullmatch(_NUMERAL, cell)}
    cells = [cell for row in rows[height:] for cell in row]
    if not words or words & set(cells):
        return None
    is_above_numbers = all(re.fullmatch(_NUMERAL, cell) for cell in cells)
    is_sentence = re.fullmatch(_SENTENCE, sample.separators[0].join(rows[0])) and not any(c[0].isupper() for c in cells)
    stands_out = is_set_off or holes == [0] or re.search(_CAPTION, title) or is_sentence
    items_recur = len(set(cells)) < 0.8 * len(cells)
    return title if is_above_numbers or (stands_out and items_recur) else None


_RULES = (_cspade, _lists, _long, _onehot, _padded, _unnamed_long, _weighted, _table, _baskets)
