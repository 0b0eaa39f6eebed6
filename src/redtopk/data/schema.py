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
    UNIT_PRICE = "unit price"
    AMOUNT = "amount"
    ATTRIBUTE = "attribute"
    LEFT_OUT = "left out"


class Field(NamedTuple):
    name: str
    type: Type
    role: Role

    def __str__(self) -> str:
        return f"{self.name}: {self.type}, {self.role}"


Schema = tuple[Field, ...]  # in the table's order
