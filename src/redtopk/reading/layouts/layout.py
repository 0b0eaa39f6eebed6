"""How the rows and columns of an input hold its transactions."""

from enum import IntEnum
from typing import NamedTuple


class Strength(IntEnum):
    ASKED = 0  # the layout can be read if the options ask for it
    POSSIBLE = 1  # offered when nothing is evident
    SUSPECT = 2  # too likely to pass over for a later rule, and too doubtful to take
    EVIDENT = 3


class Layout(NamedTuple):
    format: str
    strength: Strength
    ids: tuple[int, ...] = ()  # the columns of the order ids, or of the labels of the rows
    columns: tuple[int, ...] = ()  # those that hold the items
    mark: str = ""  # between the items in one cell
    padding: frozenset[str] = frozenset()  # what fills up short rows
    doubt: str = ""  # why it is suspect
    time: int | None = None  # the column that orders a log
    end: int | None = None  # that of the times until which a case lasts, if its duration may be asked for
    lifecycle: int | None = None  # the one that tells an activity's completion from its start


WORDS = {
    "cspade": "a sequence id and an event id before each basket",
    "lists": "a basket in one cell",
    "long": "a row per order and item",
    "onehot": "one-hot",
    "weighted": "baskets that end in a weight",
    "table": "a table of attributes",
    "baskets": "one basket a row",
}
