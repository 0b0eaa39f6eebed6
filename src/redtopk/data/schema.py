"""What each column of a table holds, and what it is for."""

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


def by_meaning(schema: Schema) -> dict[str, list[str]]:
    """The columns' names under each role and type, such as `attribute (number)`."""
    found: dict[str, list[str]] = {}
    for name, type, role in sorted(schema, key=lambda column: list(Role).index(column.role)):
        found.setdefault(f"{role} ({type})", []).append(name)
    return found
