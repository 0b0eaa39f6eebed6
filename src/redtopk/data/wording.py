"""The words of errors and notes. They name options neutrally, and each front end spells them its own way."""

import math
import re
from collections.abc import Collection, Iterable
from typing import Self

CONTROL = "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
# Both spellings of an option, between NULs. Users' text cannot fake one: `quote` spells its NULs out.
_OPTION = re.compile("\0([^\0]*)\0([^\0]*)\0")
# From one `; `, `. ` or `, or ` to the next that is in no option and no quotes.
_CLAUSE = r"""(?s)(?:; |\. |, or |^)(?:\0[^\0]*\0[^\0]*\0|\B'[^'\0]*'\B|(?!; |\. |, or ).)*"""


def printable(text: str) -> str:
    """`text` with line breaks, terminal escapes and direction overrides spelled out."""
    return text if text.isprintable() else re.sub(CONTROL, lambda match: ascii(match[0])[1:-1], text)


def option(name: str) -> str:
    return f"\0{_flag(name)}\0{name}\0"


def setting(**values: object) -> str:
    """Options with their values: `--min-size 1 --rules` to the command, `min_size=1, rules=True` to Python."""
    import shlex

    flags = [
        _flag(name) if value is True else f"{_flag(name)} {shlex.quote(printable(str(value)))}"
        for name, given in values.items()
        for value in (given if isinstance(given, list) else [given])
    ]
    return "\0{}\0{}\0".format(" ".join(flags), ", ".join(f"{name}={value!r}" for name, value in values.items()))


def _flag(name: str) -> str:
    return "-k" if name == "k" else "--" + name.replace("_", "-")


class Message(str):
    """A text as Python spells it. `with_flags` is the command's spelling."""

    with_flags: str
    neutral: str

    def __new__(cls, neutral: str) -> Self:
        message = super().__new__(cls, _OPTION.sub(r"\2", neutral))
        message.with_flags = _OPTION.sub(r"\1", neutral)
        message.neutral = neutral
        return message


def without_advice(neutral: str, flags: Collection[str]) -> str:
    """The text without those of its later clauses that name an option other than these."""

    def is_possible(clause: str) -> bool:
        named = (flag for spelled, _ in _OPTION.findall(clause) for flag in re.findall(r"(?<!\S)--[\w-]+", spelled))
        return all(flag in flags for flag in named)

    cause, *clauses = re.findall(_CLAUSE, neutral)
    return cause + "".join(filter(is_possible, clauses))


def quote(text: object) -> str:
    """Users' text for a message: short, and with control characters spelled out."""
    text = str(text)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def quote_all(texts: Iterable[object], most: int = 12) -> str:
    quoted = list(map(quote, texts))
    return ", ".join(quoted[:most]) + (", ..." if len(quoted) > most else "")


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shortest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` to below `high`, which cuts as `low` does."""
    from decimal import ROUND_CEILING, Decimal

    if not math.isfinite(low + high):
        return low
    if low <= 0 < high:
        return 0.0
    exact = Decimal(repr(low)).normalize()
    for digits in range(1, len(exact.as_tuple().digits)):
        rounded = float(exact.quantize(Decimal(1).scaleb(exact.adjusted() + 1 - digits), ROUND_CEILING))
        if rounded < high:
            return rounded
    return low


def near(name: str, known: Iterable[str], most: int = 1) -> list[str]:
    """The known names that `name` is most likely a misspelling of."""
    from difflib import get_close_matches

    by_folded = {other.casefold(): other for other in known}
    return [by_folded[match] for match in get_close_matches(name.casefold(), by_folded, n=most, cutoff=0.7)]


def suggest(name: str, known: list[str], what: str) -> str:
    """The near ones among the known names, or else the first of them."""
    if close := near(name, known, 3):
        return f"Did you mean {' or '.join(map(quote, close))}?"
    return f"The {what} are {quote_all(known, 20)}"


def cite(named_by: str, given: object) -> str:
    """An option and its value, for a message."""
    return f"{option(named_by)} {quote(given)}"
