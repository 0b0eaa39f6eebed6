"""When and where the baskets were bought."""

from enum import Enum, auto
from typing import NamedTuple


class Division(Enum):
    WHOLE = auto()  # all baskets as one value, with which the others are compared
    DAY = auto()
    HOUR = auto()
    PLACE = auto()
    WEEK_AND_PLACE = auto()


class Context(NamedTuple):
    """A way to divide the baskets. The values of all contexts are numbered in one run, and `values` are its own."""

    division: Division
    column: str
    values: slice
