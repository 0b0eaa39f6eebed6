"""Read transactions in any layout."""

from typing import Any

from ...options import Options
from ...transactions import Transactions
from ..opening import opened
from ..source import Source
from ..table import Table
from . import baskets, layout
from .lookalikes import refuse_unsplit_baskets
from .text_layout import of_text


def read_transactions(value: Any, options: Options, name: str = "transactions") -> tuple[Transactions, str]:
    """The transactions, which may be none, and a few words on how they were laid out."""
    with opened(value, name, options.encoding, "--encoding", options.monitor) as given:
        if not isinstance(given, Source | Table):
            options.refuse(["weighted", "id_column", "item_column", "time_column"], "does not apply to Python lists")
            return baskets.from_objects(given, name), "Python lists"
        found = of_text(given, options) if isinstance(given, Source) else layout.of_table(given, options)
        transactions = read_layout(given, found, options)
        if not options.transactions_format:
            refuse_unsplit_baskets(transactions, given.origin)
        return transactions, found.description


def read_layout(given: Any, found: layout.Layout, options: Options) -> Transactions:
    why = f"does not apply to transactions read as: {found.description}"
    if found.format != "long":
        options.refuse(["time_column"], why)
    if found.format == "baskets" and not found.table:
        return baskets.from_text(given, found, options)

    from . import sequences, tables

    options.refuse(["weighted"], why)
    if found.table:
        return tables.READERS[found.format](found.table, found, options)
    read = sequences.from_spmf if found.format == "spmf" else sequences.from_cspade
    return read(given, found, options)
