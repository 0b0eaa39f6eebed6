"""The one table of column names. A name only proposes a role, by its words; the values have the last word."""

import re
from collections.abc import Sequence
from enum import Enum
from functools import lru_cache

_ID = "(id|no|number|nr|num|key|code|ref)"
_THING = "(line ?item|item|product|article)"
_PERSON = "(customer|cust|household|user|member|client|visitor|patient|shopper|buyer)"
_ORDER = ("order", "invoice", "transaction", "basket", "receipt", "bill", "ticket", "cart", "trans", "txn")
_EMAIL = f"({_PERSON} )?e mail( address)?"
_UNITS = r"\(.*?\)|\[.*?\]|\b(in )?(eur|usd|gbp|chf|jpy|inr|cad|aud|pcs)$"

# The stages of an activity in XES's standard lifecycle.
TRANSITIONS = {"schedule", "assign", "reassign", "start", "suspend", "resume", "complete"}
TRANSITIONS |= {"withdraw", "autoskip", "manualskip", "ate_abort", "pi_abort"}


class Hint(Enum):
    """What a name can propose. Each has expressions over a name's words, the likeliest first; a space is optional."""

    ORDER = (*(stem + end for stem in _ORDER for end in (" id", f" {_ID}", "")), f".+ ({'|'.join(_ORDER)}) id", "tid")
    CASE = (f"(case|trace|sequence) {_ID}", "case concept name", "case|sequence|sid")
    SESSION = (f"session {_ID}", "session", "(.+ session|visit) id")
    CUSTOMER = ("user pseudo id", f"{_PERSON} {_ID}|uid", _PERSON, f".+ {_PERSON} id", _EMAIL)
    ITEM_NAME = (f"{_THING} (name|title)", "item", "product", f"({_THING} )?description", "items|products|article")
    ITEM_ID = (f"{_THING} {_ID}", "stock code", f"({_THING} )?sku")
    EVENT = (
        "page",
        "event",
        "(page )?(url|path)",
        "(event|activity|page) name|activity|concept name",
        "action|activity id|event type",
    )
    LIST = ("items", "products", "basket", "itemset", "transaction", "baskets", "transactions", "sequence")
    QUANTITY = (f"(order |{_THING} )?(quantity|qty|units)( sold| ordered| purchased| bought)?",)
    UNIT_PRICE = (
        "(.+ )?(unit price|price each|price per unit)",
        f"({_THING} )?price",
        "(?!.*(compare|total))(.+ )?price",
    )
    AMOUNT = ("(.+ )?(amount|total|sales|revenue|value|spend|total price)",)
    WEIGHT = ("count|weight|frequency|freq|n|times",)
    TIME = ("event (time stamp|time|date time)", "(.+ )?time stamp", "(.+ )?(time|date|start)( time)?")
    END = ("(activity |event )?(end(ed)?|completed?|completion|finish(ed)?|stop)( date)?( time( stamp)?| at)?",)
    UPLOAD = (r".*\b(upload|uploaded|received|sent|server|ingest\w*|load|loaded|inserted|processed|collector)\b.*",)
    LIFECYCLE = ("life cycle( transition)?",)
    ROW = ("id", "index", "unnamed 0")
    KEY = (r"(.+\s)?(id|key|nr)",)  # of anything
    JOINED_ID = (f"({_PERSON}|{_THING}|{'|'.join(_ORDER)}|session|case){_ID}", r"(.+\s)?(uu|gu|[cpstu])id")
    NUMBER = (r"(.+\s)?(no|number)",)  # a key, or a mere count


@lru_cache(maxsize=1 << 16)
def words(name: str) -> str:
    """`Unit Price (EUR)` and `unitPrice` are both `unit price`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|_", " ", name).casefold()
    return " ".join(re.findall(r"\w+", re.sub(_UNITS, "", spaced.replace("#", " no"))))


def proposed(names: Sequence[object], *hints: Hint) -> list[int]:
    """The columns whose names propose one of these, the likeliest first."""
    spelled = [words(str(name)) for name in names]
    expressions = (re.compile(re.sub(r" (?!\?)", " ?", expression)) for hint in hints for expression in hint.value)
    return list(dict.fromkeys(c for test in expressions for c, name in enumerate(spelled) if test.fullmatch(name)))
