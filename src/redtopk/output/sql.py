"""The picks as one SELECT, which flags a table's rows or an export's orders as `transform` does."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import PurePath
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

from sqlglot import exp
from sqlglot.expressions import Expr

from ..counting import items_of
from ..data.conditions import Operator
from ..data.errors import UsageError
from ..data.schema import Notation, Role
from ..data.transactions import Provenance
from ..data.wording import option, quote, setting
from ..results.predictor import Predictor, column_names
from ..results.row_test import RowTest
from . import Style
from .sql_cells import Cell
from .sql_dialects import DIALECTS, STANDARD, Dialect
from .sql_syntax import fails, flag, sql, total, written

if TYPE_CHECKING:
    from .selection import Selection

_MOST_FLAGS = 1000  # PostgreSQL returns at most 1,664 columns, and SQLite 2,000
_SIGNIFICANT_BYTES = 63  # of a name in PostgreSQL, which drops the rest
_INSTEAD = "or save the picks as .json and flag the rows with `redtopk apply`"
# No comment holds the user's text, which a line break would let out of it.
_HEADER = "-- A flag for each pick of redtopk: 1 where it applies, or else 0. A column may be typed, or text.\n"
_OF_GROUPS = "-- A group is higher or lower than the others lead to expect, and need not be high. Rank by predicted.\n"
_LINKS = {"logit": "1 / (1 + EXP(-:score))", "log": "EXP(:score)", "identity": "(:score)"}


def render(selection: "Selection", style: Style) -> str:
    if style.dialect is not None and style.dialect not in DIALECTS:
        raise UsageError(f"{option('dialect')} must be one of {', '.join(DIALECTS)}, not {quote(style.dialect)}")
    refuse_inexpressible(selection.provenance)
    if len(selection) > _MOST_FLAGS:
        raise UsageError(
            f"SQL has a column for each pick, and {len(selection):,} are more than the limit of {_MOST_FLAGS:,}. "
            f"Ask for fewer, or load the picks as a table from {setting(format='csv')}"
        )
    dialect = DIALECTS[style.dialect] if style.dialect else STANDARD
    header = _HEADER + _OF_GROUPS if selection.marker.predictors else _HEADER
    return header + written(_Query(selection, dialect).select(), dialect) + ";\n"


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
    def __init__(self, selection: "Selection", dialect: Dialect) -> None:
        self._tests: dict[str, RowTest] = selection.marker.marks
        self._predictors: list[Predictor] = selection.marker.predictors
        self._options, self._dialect = selection.marker.options, dialect
        self._provenance, self._vocabulary = selection.provenance, items_of(selection.data.database)
        self._labels: Any = selection.data.database.labels
        self._cell = cache(self._new_cell)
        layout = self._provenance.reading.layout
        self._is_export = layout.format == "long"
        self._own = [
            f.name for col, f in enumerate(self._provenance.schema) if col in layout.ids or not self._is_export
        ]
        self._taken = set(map(_as_compared, self._own))
        self._names = {pattern: self._new_name(pattern, f"pick_{n}") for n, pattern in enumerate(self._tests, 1)}

    def select(self) -> exp.Select:
        stem = PurePath(re.sub(r"\.(gz|bz2|xz|zst)$", "", self._provenance.name)).stem
        flags = self._of_orders() if self._is_export else self._of_rows()
        flags = flags.from_(exp.table_(exp.to_identifier(stem, quoted=True), alias="t"), copy=False)
        if not self._predictors:
            return flags
        columns = []
        for predictor, names in zip(self._predictors, column_names(self._predictors, self._own), strict=True):
            columns.append(self._predicted(predictor).as_(self._new_name(names[0])))
            columns.append(self._reason(predictor).as_(self._new_name(names[1])))
        return exp.select("f.*", *columns).from_(flags.subquery("f", copy=False), copy=False)

    def _new_name(self, name: str, prefix: str = "") -> exp.Identifier:
        """The name, if the engine takes it and tells it from the others. Or else the prefix and the name's words."""
        longest = self._dialect.longest_name
        is_too_long = longest is not None and len(name.encode(errors="replace")) > longest
        if is_too_long or re.search(self._dialect.not_in_names, name, re.ASCII) or _as_compared(name) in self._taken:
            words = "_".join(re.findall(r"\w+", f"{prefix} {name}", re.ASCII))[: _SIGNIFICANT_BYTES - 5]
            numbered = (words, *(f"{words}_{n}" for n in range(2, len(self._taken) + 2)))
            name = next(each for each in numbered if _as_compared(each) not in self._taken)
        self._taken.add(_as_compared(name))
        return exp.to_identifier(name, quoted=True)

    def _predicted(self, predictor: Predictor) -> Expr:
        terms = [sql(":weight * :flag", weight=w, flag=self._flagged(p)) for p, w in predictor.weights.items()]
        score = sql("CAST(:intercept + :terms AS DOUBLE)", intercept=predictor.intercept, terms=total(terms))
        return sql(_LINKS[predictor.link], score=score)

    def _reason(self, predictor: Predictor) -> Expr:
        cases = [sql("IF(:flag = 1, :pick)", flag=self._flagged(pick), pick=pick) for pick in predictor.raising]
        return exp.Case(ifs=cases) if cases else sql("CAST(NULL AS TEXT)")

    def _flagged(self, pattern: str) -> Expr:
        return exp.column(self._names[pattern], "f")

    def _of_rows(self) -> exp.Select:
        return exp.select("t.*", *self._flags(self._in_row, lambda name: flag(self._in_row(name))), copy=False)

    def _of_orders(self) -> exp.Select:
        """The ids `1` and `1 ` are one order, and MIN keeps their type. PostgreSQL has no MIN of UUIDs."""
        ids = list(map(self._cell, self._provenance.reading.layout.ids))
        keys = [cell.text for cell in ids]
        shown = [sql("MIN(:id)", id=cell.column).as_(cell.name, quoted=True) for cell in ids]
        if re.search(r"(?i)[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}", str(self._labels[0])):
            keys = shown = [cell.column for cell in ids]
        kept = [cell.is_filled() for cell in (ids if self._options.count_empty else [*ids, self._item()])]
        if not self._options.count_returns:
            kept += [sql("COALESCE(:count, 1) > 0", count=cell.number()) for cell in self._cells(Role.QUANTITY)]
        flags = self._flags(lambda name: self._order_flag(name).eq(1), self._order_flag)
        return exp.select(*shown, *flags, copy=False).where(*kept, copy=False).group_by(*keys)

    def _flags(self, predicate: Callable[[str], Expr], as_number: Callable[[str], Expr]) -> list[Expr]:
        """`predicate` says whether a transaction has an item, and `as_number` says so as 1 or 0."""
        flags = []
        for pattern, test in self._tests.items():
            if 0 < test.needed < len(test.names):
                holds = sql(":count >= :needed", count=total(map(as_number, test.names)), needed=test.needed)
            else:
                holds = exp.and_(*map(predicate, test.names), copy=False) if test.names else sql("1 = 1")
            flags.append(flag(holds).as_(self._names[pattern], copy=False))
        return flags

    def _in_row(self, name: str) -> Expr:
        """Where a row meets a condition, or a one-hot row has an item."""
        if condition := self._vocabulary.conditions.get(name):
            return self._cell(str(condition.column)).meets(condition)
        spelled = self._vocabulary.spelling
        items = [field.name for field in self._provenance.schema if field.role is Role.ITEM]
        ticks = [self._cell(item).is_ticked() for item in items if spelled(item.strip()) == spelled(name)]
        if not ticks:
            raise UsageError(f"SQL cannot test {quote(name)}, which is no column. Leave it out, {_INSTEAD}")
        return exp.or_(*ticks)

    def _order_flag(self, name: str) -> Expr:
        """Whether an order has an item, or meets a condition. Its own values may stand on just one of its lines."""
        condition = self._vocabulary.conditions.get(name)
        if condition is None:
            return exp.Max(this=flag(self._on_line(name)))
        of_lines = exp.Min if condition.operator is Operator.MISSING else exp.Max
        return of_lines(this=flag(self._in_row(name)))

    def _on_line(self, name: str) -> Expr:
        """Where a line of an export has an item. A product that had several names counts under its usual one."""
        item, spelled = self._item(), self._vocabulary.spelling
        has_it = item.is_item([name], self._vocabulary.ignore_case)
        renamings, wanted = self._provenance.renamings, spelled(name)
        gained = [each.product for each in renamings if spelled(each.usual) == wanted]
        lost = [each.product for each in renamings if spelled(each.old) == wanted != spelled(each.usual)]
        for product in self._cells(Role.ITEM_ID):
            if lost:
                has_it = exp.and_(has_it, fails(product.is_item(lost)))
            if gained:
                has_it = exp.or_(has_it, product.is_item(gained))
            if gained and self._options.count_empty:
                has_it = exp.and_(has_it, item.is_filled())
        return has_it

    def _item(self) -> Cell:
        return self._cell(self._provenance.reading.layout.columns[0])

    def _cells(self, role: Role) -> list[Cell]:
        return [self._cell(field.name) for field in self._provenance.schema if field.role is role]

    def _new_cell(self, column: str | int) -> Cell:
        """By its name, or its index."""
        schema = self._provenance.schema
        name, kind, role = schema[column] if isinstance(column, int) else next(f for f in schema if f.name == column)
        if twins := [field.name for field in schema if field.name != name and field.name.lower() == name.lower()]:
            raise UsageError(f"SQL takes {quote(name)} and {quote(twins[0])} for one column. Rename one, {_INSTEAD}")
        conditions = self._vocabulary.conditions.values()
        labels = [each.text for each in conditions if each.column == name and each.operator is Operator.EQUAL]
        notation = self._provenance.reading.notations.get(name) or Notation(kind)
        return Cell(name, notation, self._vocabulary.names if role is Role.ITEM else labels, self._dialect)


def _as_compared(name: str) -> str:
    """Equal for the names of two columns if any engine would confuse them."""
    kept = name.encode(errors="replace")[:_SIGNIFICANT_BYTES].decode(errors="ignore")
    return re.sub("[\u0300-\u036f]", "", normalize("NFD", kept.casefold()))
