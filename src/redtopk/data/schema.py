"""What each column of a table holds, and what it is for."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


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


class Field(NamedTuple):
    name: str
    type: Type
    role: Role


Schema = tuple[Field, ...]  # in the table's order


@dataclass
class Notation:
    """How a column's cells were read. Reading fills it in, and new rows then follow it, however few they are."""

    type: Type
    decimal_comma: bool | None = None  # None if no cell showed the mark
    date_order: str | None = None  # "dmy", "mdy" or "ymd"; None for real dates, and those that start with a full year
    unit: str | None = None  # "seconds", for durations and for times that count from no date
    not_missing: list[str] = field(default_factory=list)  # spellings of a missing value, such as NA, that are values
    aliases: dict[str, str] = field(default_factory=dict)  # by spelling, the label; by product id, its usual name
    mark: str | None = None  # between the labels or the items of one cell
    is_exact: bool = False  # whether labels that differ only in letter case, or as 1 and 1.0 do, are two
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


@dataclass(frozen=True)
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
