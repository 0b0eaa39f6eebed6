"""How transactions are laid out, and how that is told from a table's columns."""

from typing import NamedTuple

from ...errors import UsageError
from ...options import Options
from ..table import Table
from . import columns
from .separator import BLANKS


class Layout(NamedTuple):
    format: str  # baskets, long, onehot, lists, spmf or cspade
    description: str
    separators: str = BLANKS
    skip: int = 0  # the lines up to here are titles and the header
    table: Table | None = None
    id_column: int | None = None
    item_column: int | None = None


def of_table(table: Table, options: Options) -> Layout:
    if options.transactions_format in ("spmf", "cspade"):
        raise UsageError(f"--transactions-format {options.transactions_format} is for text files")
    if not table.sample:
        raise table.origin.error(None, "there are no transactions in it")
    if found := recognise(table, options, strict=True):
        return found
    raise table.origin.error(
        None,
        f"cannot tell which columns hold the orders and the items. {table.list_columns()}. Name them with "
        "--id-column and --item-column, or give --transactions-format onehot or baskets",
    )


def recognise(table: Table, options: Options, strict: bool) -> Layout | None:
    """Without `strict`, this may not be the header, so a column that an option names need not be there."""
    named = (options.id_column, options.item_column, options.time_column)
    if not strict and any(name is not None and table.lookup(name) is None for name in named):
        return None
    wanted = options.transactions_format
    order, item = columns.id_column(table, options), columns.item_column(table, options)
    if strict and len(table.header) == 2 and (wanted == "long" or any(name is not None for name in named[:2])):
        # Of two columns, one holds the ids and the other the items.
        order = order if order is not None else 0 if item is None else 1 - item
        item = 1 - order if item is None else item
    onehot = options.item_column is None and columns.is_onehot(table)
    # A one-hot table may well have an item called "article" or "page".
    items_in_a_column = item is not None and not (onehot and columns.is_binary(table.cells(item)))

    def layout(name: str, words: str, id_column: int | None, item_column: int | None = None) -> Layout:
        used = (("ids", id_column), ("items", item_column))
        where = [f"{role} in column {table.header[i] or i + 1!r}" for role, i in used if i is not None]
        return Layout(name, ", ".join([table.description, words, *where]), BLANKS, 0, table, id_column, item_column)

    if item is not None and table.holds_lists(item):
        label = columns.label_column(table, options)
        return layout("lists", "a list a row", None if label == item else label, item)
    if wanted in (None, "long") and order not in (None, item) and items_in_a_column:
        return layout("long", "a row per order and item", order, item)
    if options.item_column is not None or options.time_column is not None:
        return None
    if (wanted == "onehot" and strict) or (wanted in (None, "onehot") and onehot and not items_in_a_column):
        return layout("onehot", "one-hot", columns.label_column(table, options))
    if (wanted == "baskets" and strict) or (not wanted and columns.has_placeholder_header(table)):
        return layout("baskets", "one basket a row", columns.label_column(table, options))
    return None
