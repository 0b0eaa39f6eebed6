"""A layout that a rule proposes, and how sure the rule is."""

from dataclasses import dataclass
from enum import IntEnum

from ...data.schema import Layout


class Strength(IntEnum):
    ASKED = 0  # the layout can be read if the options ask for it
    POSSIBLE = 1  # offered when nothing is evident
    SUSPECT = 2  # too likely to pass over for a later rule, and too doubtful to take
    EVIDENT = 3


@dataclass(kw_only=True, repr=False, eq=False)
class Guess(Layout):
    strength: Strength
    doubt: str = ""  # why it is suspect


WORDS = {
    "cspade": "a sequence id and an event id before each basket",
    "lists": "a basket in one cell",
    "long": "a row per order and item",
    "onehot": "one-hot",
    "weighted": "baskets that end in a weight",
    "table": "a table of attributes",
    "baskets": "one basket a row",
}
