"""How an input is read: its layout, and what each column holds, is for, and how it is written."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple


class Type(StrEnum):
    NUMBER = "number"
    DATE = "date"
    LABEL = "label"
    LABELS = "several labels"
    TEXT = "free text"


class Role(StrEnum):
    ID = "id"
    ITEM = "item"
    ITEM_ID = "item id"
    CUSTOMER = "customer"
    TIME = "time"
    QUANTITY = "quantity"
    WEIGHT = "weight"
    UNIT_PRICE = "unit price"
    AMOUNT = "amount"
    ATTRIBUTE = "attribute"
    LEFT_OUT = "left out"


class DateOrder(StrEnum):
    DAY_FIRST = "day first"
    MONTH_FIRST = "month first"


class Field(NamedTuple):
    name: str
    type: Type
    role: Role


Schema = tuple[Field, ...]  # in the table's order


@dataclass(repr=False, eq=False)
class Notation:
    """How a column's cells are written."""

    type: Type
    decimal_comma: bool | None = None  # None if no cell showed the mark
    date_order: str | None = None  # "dmy", "mdy" or "ymd"; None for real dates, and those that start with a full year
    unit: str | None = None  # "seconds", for durations and for times that count from no date
    not_missing: list[str] = field(default_factory=list)  # spellings of a missing value, such as NA, that are values
    aliases: dict[str, str] = field(default_factory=dict)  # by spelling, the label; by product id, its usual name
    mark: str | None = None  # between the labels or the items of one cell
    is_exact: bool = False  # whether each value stays as it is, and no spellings are merged but the `aliases`
    is_yes_no: bool = False  # whether 1, yes and True are one value, and 0, no and False the other
    shapes: list[str] = field(default_factory=list)  # of dates, and of numbers that are not plain: `$0,000.00`
    has_text: bool = False  # among numbers, such as `10+` or `inf`


LINE = ""  # in place of a column's name, for the notation of text with a basket on each line


def by_meaning(schema: Schema) -> dict[str, list[str]]:
    """The columns' names under each role and type, such as `attribute (number)`."""
    found: dict[str, list[str]] = {}
    for name, type, role in sorted(schema, key=lambda column: list(Role).index(column.role)):
        found.setdefault(f"{role} ({type})", []).append(name)
    return found


@dataclass(repr=False, eq=False)
class Layout:
    """How the rows and columns of an input hold its transactions. A column is its index, from 0."""

    format: str
    ids: tuple[int, ...] = ()  # the columns of the order ids, or of the labels of the rows
    columns: tuple[int, ...] = ()  # those that hold the items
    mark: str = ""  # between the items in one cell
    padding: frozenset[str] = frozenset()  # what fills up short rows
    time: int | None = None  # the column that orders a log
    end: int | None = None  # that of the times until which a case lasts, if its duration may be asked for
    lifecycle: int | None = None  # the one that tells an activity's completion from its start
    is_by_session: bool = False  # whether a log's ids are a user and a session


@dataclass(repr=False, eq=False)
class Reading:
    """All that was said or guessed of an input. Saved picks hold it, so that new rows are read alike, however few."""

    layout: Layout = field(default_factory=lambda: Layout(""))
    header: Sequence[object] | None = None  # as it is written
    schema: Schema = ()
    notations: Mapping[str, Notation] = field(default_factory=dict)  # by name, of the columns that are read
    given_roles: Collection[int] = ()  # the columns whose role was said, and not guessed
    given_types: Collection[int] = ()
    constant: Collection[int] = ()  # those that the options need to be the same on all the rows of a transaction
    contexts: Sequence[int] = ()  # those that may be days or places

    def having(self, *roles: Role) -> int | None:
        """The column with one of these roles."""
        return next((col for col, column in enumerate(self.schema) if column.role in roles), None)

    def with_role(self, names: Collection[str], role: Role) -> "Reading":
        return replace(self, schema=tuple(c._replace(role=role) if c.name in names else c for c in self.schema))

    def as_options(self) -> dict[str, Any]:
        """The options that choose its layout, if it has columns."""
        layout = self.layout
        if not layout.format or not self.schema:
            return {}
        options: dict[str, Any] = {"transactions_format": layout.format}
        if layout.format in ("long", "lists") and self.header and layout.columns:
            options["item_column"] = self._name(layout.columns[0])
        if layout.format == "long":
            options["id_column"] = tuple(map(self._name, layout.ids))
            options["time_column"] = None if layout.time is None else self._name(layout.time)
        return options

    def _name(self, col: int) -> str | int:
        name = self.schema[col].name
        return name if self.header and self.header[col] == name else col + 1
