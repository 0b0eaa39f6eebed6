"""The picks as one SELECT, which flags a table's rows or an export's orders as `transform` does."""

import re
from collections.abc import Callable
from pathlib import PurePath
from typing import TYPE_CHECKING

from ..counting import items_of
from ..data.conditions import Operator
from ..data.errors import UsageError
from ..data.schema import Role
from ..data.transactions import Provenance
from ..data.wording import option, quote, setting
from ..results.row_test import RowTest
from . import Style
from .sql_cells import Cell
from .sql_text import identifier

if TYPE_CHECKING:
    from .selection import Selection

_MOST_FLAGS = 1000  # PostgreSQL returns at most 1,664 columns, and SQLite 2,000
_INSTEAD = "or save the picks as .json and flag the rows with `redtopk apply`"
# No comment holds the user's text, which a line break would let out of it.
_HEADER = """\
-- A flag for each pick of redtopk: 1 where it applies, or else 0.
-- Cells are read as text, so a column may have any type. LTRIM empties a number that is missing, as NA or ? is.
"""


def render(selection: "Selection", style: Style) -> str:
    refuse_inexpressible(selection.provenance)
    if len(selection) > _MOST_FLAGS:
        raise UsageError(
            f"SQL has a column for each pick, and {len(selection):,} are more than the limit of {_MOST_FLAGS:,}. "
            f"Ask for fewer, or load the picks as a table from {setting(format='csv')}"
        )
    query = _Query(selection)
    is_export = selection.provenance.reading.layout.format == "long"
    return _HEADER + "\n".join(query.of_orders() if is_export else query.of_rows()) + ";\n"


def refuse_inexpressible(provenance: Provenance) -> None:
    """For what is known once the transactions are read, and before the search."""
    options = provenance.reading.as_options()
    layout = options.get("transactions_format")
    if provenance.unit == "sequence":
        raise UsageError(f"SQL cannot follow the order of events. Choose another {option('format')}, {_INSTEAD}")
    if layout not in ("table", "onehot") and not (layout == "long" and "item_column" in options):
        raise UsageError(
            f"SQL needs named columns with one value in each cell, and {provenance.name} is: {provenance.layout}. "
            f"Mine an export with a header and a row per order and item, {_INSTEAD}"
        )
    if provenance.is_in_parts or not provenance.reading.notations:
        raise UsageError(f"SQL needs to know how the cells are written. Run without Spark, {_INSTEAD}")
    if provenance.is_renamed:
        raise UsageError(f"SQL cannot rename items by {option('catalog')}. Join it to the orders first, {_INSTEAD}")


class _Query:
    def __init__(self, selection: "Selection") -> None:
        self._tests: dict[str, RowTest] = selection.marker.marks
        self._options = selection.marker.options
        self._provenance, self._vocabulary = selection.provenance, items_of(selection.data.database)
        stem = PurePath(re.sub(r"\.(gz|bz2|xz|zst)$", "", selection.provenance.name)).stem
        self._from = f"FROM {identifier(stem)} AS t"

    def of_rows(self) -> list[str]:
        return [self._select(["t.*"], self._in_row, lambda name: _flag(self._in_row(name))), self._from]

    def of_orders(self) -> list[str]:
        ids = list(map(self._cell, self._provenance.reading.layout.ids))
        keys = [cell.column for cell in ids]
        kept = [cell.is_filled() for cell in (ids if self._options.count_empty else [*ids, self._item()])]
        if not self._options.count_returns:
            kept += [f"COALESCE({quantity.number()}, 1) > 0" for quantity in self._cells(Role.QUANTITY)]
        return [
            self._select(keys, lambda name: f"{self._order_flag(name)} = 1", self._order_flag),
            self._from,
            "WHERE " + "\n  AND ".join(kept),
            f"GROUP BY {', '.join(keys)}",
        ]

    def _select(self, columns: list[str], predicate: Callable[[str], str], flag: Callable[[str], str]) -> str:
        """`predicate` says whether a transaction has an item, and `flag` says so as 1 or 0."""
        flags = []
        for pattern, test in self._tests.items():
            if 0 < test.needed < len(test.names):
                holds = "\n      + ".join(map(flag, test.names)) + f"\n      >= {test.needed}"
            else:
                holds = "\n      AND ".join(map(predicate, test.names)) or "1 = 1"
            flags.append(f"CASE\n    WHEN {holds}\n    THEN 1 ELSE 0\n  END AS {identifier(pattern)}")
        return "SELECT\n  " + ",\n  ".join([*columns, *flags])

    def _in_row(self, name: str) -> str:
        """Where a row meets a condition, or a one-hot row has an item."""
        if condition := self._vocabulary.conditions.get(name):
            return self._cell(str(condition.column)).meets(condition)
        spelled = self._vocabulary.spelling
        ticks = [cell.is_ticked() for cell in self._cells(Role.ITEM) if spelled(cell.name.strip()) == spelled(name)]
        if not ticks:
            raise UsageError(f"SQL cannot test {quote(name)}, which is no column. Leave it out, {_INSTEAD}")
        return f"({' OR '.join(ticks)})"

    def _order_flag(self, name: str) -> str:
        """Whether an order has an item, or meets a condition. Its own values may stand on just one of its lines."""
        condition = self._vocabulary.conditions.get(name)
        if condition is None:
            return f"MAX({_flag(self._on_line(name))})"
        of_lines = "MIN" if condition.operator is Operator.MISSING else "MAX"
        return f"{of_lines}({_flag(self._in_row(name))})"

    def _on_line(self, name: str) -> str:
        """Where a line of an export has an item. A product that had several names counts under its usual one."""
        item, spelled = self._item(), self._vocabulary.spelling
        has_it = item.is_item([name], self._vocabulary.ignore_case)
        renamings, wanted = self._provenance.renamings, spelled(name)
        gained = [each.product for each in renamings if spelled(each.usual) == wanted]
        lost = [each.product for each in renamings if spelled(each.old) == wanted != spelled(each.usual)]
        for product in self._cells(Role.ITEM_ID):
            if lost:
                has_it += f" AND ({product.is_item(lost)}) IS NOT TRUE"
            if gained:
                has_it += f" OR {product.is_item(gained)}"
            if gained and self._options.count_empty:
                has_it += f" AND {item.is_filled()}"
        return has_it

    def _item(self) -> Cell:
        return self._cell(self._provenance.reading.layout.columns[0])

    def _cells(self, role: Role) -> list[Cell]:
        return [self._cell(field.name) for field in self._provenance.schema if field.role is role]

    def _cell(self, column: str | int) -> Cell:
        """By its name, or its index."""
        schema = self._provenance.schema
        field = schema[column] if isinstance(column, int) else next(f for f in schema if f.name == column)
        return Cell.of(field, self._provenance.reading.notations)


def _flag(predicate: str) -> str:
    return f"CASE WHEN {predicate} THEN 1 ELSE 0 END"
