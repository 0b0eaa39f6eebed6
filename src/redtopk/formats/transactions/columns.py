"""What the columns of a transaction table are, from its header and first rows."""

import re
from typing import Any

from ...options import Options
from ..cells import is_blank, is_number, is_truth_word, number
from ..table import Table, key


def _with_suffixes(stems: str) -> list[str]:
    return [stem + suffix for stem in stems.split() for suffix in ("id", "no", "number", "nr", "num", "")]


# Each list is in order of preference, as `key` spells the names.
ORDER_IDS = [*_with_suffixes("order invoice transaction basket receipt bill ticket cart trans txn session"), "tid"]
SEQUENCE_IDS = [*_with_suffixes("sequence customer user member client visitor patient"), "sid"]
ITEMS = [
    *(stem + "name" for stem in ("item", "product", "article")),
    *("item", "product", "itemdescription", "productdescription", "description", "items", "products", "article"),
    *(stem + suffix for stem in ("item", "product", "article") for suffix in ("id", "code", "no", "number")),
    *("stockcode", "sku", "page", "event"),
]
_LABELS = [*ORDER_IDS, "id", "index", "unnamed0", *SEQUENCE_IDS]
_PLACEHOLDER = r"(item|product|article|col|column|field|var|v|x|c)?\d+|items?|products?|baskets?|transactions?"


def id_column(table: Table, options: Options) -> int | None:
    """The column of a long table that says which order, or which sequence, a row belongs to."""
    if options.id_column is not None:
        return table.column(options.id_column, "--id-column")
    # A customer is a sequence, but not a basket: without times, that would merge all their orders.
    return table.find([*(SEQUENCE_IDS if options.time_column is not None else ()), *ORDER_IDS, "id"])


def item_column(table: Table, options: Options) -> int | None:
    if options.item_column is not None:
        return table.column(options.item_column, "--item-column")
    lists = [column for column in range(len(table.header)) if table.holds_lists(column)]
    named = table.find(ITEMS)
    return (
        lists[0] if len(lists) == 1 or (lists and named not in lists and "sequence" in table.keys[lists[0]]) else named
    )


def label_column(table: Table, options: Options) -> int | None:
    """The column that labels the rows of a table with a row per transaction."""
    if options.id_column is not None:
        return table.column(options.id_column, "--id-column")
    named = [column for column in map(table.find, ([name] for name in _LABELS)) if column is not None]
    if labels := [column for column in named if not is_binary(table.cells(column))]:
        return labels[0]
    unnamed = (c for c, name in enumerate(table.header) if is_blank(name) and not all(map(is_blank, table.cells(c))))
    if (index := 0 if table.has_index else next(unnamed, None)) is not None:
        return index
    first = table.cells(0)
    if has_placeholder_header(table):
        return None if re.fullmatch(_PLACEHOLDER, table.keys[0]) and table.header[0] != "Item(s)" else 0
    # Under any other name, an index gives itself away: no column of quantities is without repeats for long.
    distinct = len(set(map(str, first))) == len(first) and not is_binary(first)
    return 0 if distinct and (len(first) >= 8 or not all(map(is_number, first))) else None


def has_placeholder_header(table: Table) -> bool:
    """Whether the columns are only numbered, `item1, item2, ...`, perhaps after one for ids."""
    keys = [name for name in table.keys if name]
    numbered = keys[1:] if len(keys) > 2 or (keys and keys[0] in _LABELS and len(keys) > 1) else keys
    if not numbered or not all(re.fullmatch(_PLACEHOLDER, name) for name in numbered):
        return False
    if len(keys) == 2 and len(numbered) == 1 and len(set(map(str, table.cells(0)))) < len(table.sample):
        return False  # `customer, item` with a customer on several rows is long form
    numbers = [int(digits[0][:9]) for name in numbered if (digits := re.search(r"\d+", name))]
    in_order = not numbers or (numbers[0] <= 2 and numbers == list(range(numbers[0], numbers[0] + len(numbers))))
    stem, *others = {re.sub(r"\d", "", name) for name in numbered}
    if not in_order or others:
        return False
    # Items may be called item1 and item2 themselves.
    return not stem or not any(re.fullmatch(rf"{stem}\d+", key(cell)) for row in table.sample for cell in row)


def is_onehot(table: Table) -> bool:
    """Whether the cells below the header are flags or quantities, and could not be numbered items."""
    rows = [row[1:] if len(row) > 2 else row for row in table.sample[:50]]  # the first column may be an index
    cells = [cell for row in rows for cell in row[:200] if not is_blank(cell)]
    flags = [cell for cell in cells if is_truth_word(cell) or is_number(cell, decimal_comma=True)]
    if not cells or len(flags) < 0.9 * len(cells) or len(table.header) < 2:
        return False
    if any(is_truth_word(name) for name in table.header):
        return False
    words = [cell for cell in table.sample[0] if not (is_blank(cell) or is_truth_word(cell) or is_number(cell, True))]
    if len(words) > sum(not is_blank(name) for name in table.header):
        return False  # this is a title, and the header is below it
    if any(map(is_truth_word, flags)):
        return True
    if all(is_number(name) or is_blank(name) for name in table.header):
        return is_binary(flags) and len(table.header) > 2 and not is_binary(table.header)
    return is_binary(flags) or 3 * sum(map(_cannot_be_a_basket, rows)) >= len(rows)


def is_binary(cells: list[Any]) -> bool:
    return all(is_blank(c) or is_truth_word(c) or (is_number(c, True) and number(c, True) in (0, 1)) for c in cells)


def _cannot_be_a_basket(row: Any) -> bool:
    """A basket has no repeats, no zero quantities, and no gap before its last item."""
    filled = [str(cell) for cell in row if not is_blank(cell)]
    return len(set(filled)) < len(filled) or any(map(is_blank, row[: len(filled)])) or bool({"0", "0.0"} & {*filled})
