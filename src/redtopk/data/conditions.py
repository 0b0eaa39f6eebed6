"""A condition on a row or a basket: what it tests, how it is spelled, and how it is read from text."""

import operator
import re
from collections.abc import Callable
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from .calendar import PERIOD, WEEKDAYS, Period, Weekdays
from .schema import Type

_SIGN = r"!=|<=|>=|==|[=<>]"
_DATE_OR_NUMBER = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?|[-+]?\d*\.?\d+(?:[eE][-+]?\d+)?"


class Operator(StrEnum):
    EQUAL = "="
    UNEQUAL = "!="
    BELOW = "<"
    AT_MOST = "<="
    ABOVE = ">"
    AT_LEAST = ">="
    HAS = "has"  # a basket has this item, or a cell has this among its several labels
    MISSING = "is missing"
    HIGHER = "higher"  # than the column's mean
    LOWER = "lower"

    def __repr__(self) -> str:
        return repr(self.value)  # users see it in `pick.conditions`, and compare it with plain text

    @property
    def is_order(self) -> bool:
        """Whether it compares a number or a date with a limit."""
        return self in (Operator.BELOW, Operator.AT_MOST, Operator.ABOVE, Operator.AT_LEAST)


_COMPARISONS = {
    Operator.EQUAL: operator.eq,
    Operator.UNEQUAL: operator.ne,
    Operator.BELOW: operator.lt,
    Operator.AT_MOST: operator.le,
    Operator.ABOVE: operator.gt,
    Operator.AT_LEAST: operator.ge,
}
_OPPOSITES = {
    Operator.EQUAL: Operator.UNEQUAL,
    Operator.BELOW: Operator.AT_LEAST,
    Operator.AT_MOST: Operator.ABOVE,
    Operator.HIGHER: Operator.LOWER,
}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}
_SPELLINGS = {
    Operator.HAS: "=",
    Operator.MISSING: " is missing",
    Operator.HIGHER: " higher",
    Operator.LOWER: " lower",
}


class Condition(NamedTuple):
    """A test of a column, such as `sex=F`, `age>14` or `age is missing`. With no column, an item of a basket.

    A cut of numbers has a number as its value, and a cut of dates has ISO text. A value that was typed stays as it
    was typed, since only its column can tell what `1,250` means.
    """

    column: str | None
    operator: Operator
    value: Any = None

    def __str__(self) -> str:
        if self.column is None:
            return self.text
        return self.column + _SPELLINGS.get(self.operator, self.operator) + self.text

    @property
    def text(self) -> str:
        """The value as it is spelled."""
        return "" if self.value is None else str(self.value)

    @property
    def period(self) -> Period | None:
        """The days that it names, if its column has dates."""
        return Period.parse(self.text)

    @property
    def weekdays(self) -> Weekdays | None:
        """Likewise."""
        return None if self.operator.is_order else Weekdays.parse(self.text)

    def opposite(self) -> "Condition":
        return self._replace(operator=_OPPOSITES[self.operator])

    def compare(self, cells: np.ndarray, value: Any) -> np.ndarray:
        """Where it holds among `cells`. `value` is its own, in the cells' unit."""
        return _COMPARISONS[self.operator](cells, value)

    @classmethod
    def parse(cls, text: str, is_column: Callable[[str], bool] = bool) -> "Condition | None":
        """`COLUMN=VALUE` and its kin as a user types them, or None if the text has no operator.

        A column's name may itself hold an operator, so the first split that names a column counts.
        """
        splits = []
        for sign in re.finditer(_SIGN, text):
            column, value = text[: sign.start()].strip(), text[sign.end() :].strip()
            splits.append(cls(column, Operator(sign[0].replace("==", "=")), _unquoted(value)))
        named = [split for split in splits if is_column(str(split.column))]
        return next(iter(named or splits), None)


def _unquoted(value: str) -> str:
    return re.sub(r"""^(['"])(.*)\1$""", r"\2", value)


def may_name_tests(patterns: str) -> bool:
    """A quick look for what `conditions_in` finds."""
    text = patterns.replace("=> ", "").replace(" <- ", "")
    return any(sign in text for sign in ("<", ">", "!=", "..", Operator.MISSING, Operator.HIGHER, Operator.LOWER))


def conditions_in(patterns: str, column: str, kind: Type) -> list[Condition]:
    """The conditions on a column that the text of a pattern file names, except its plain values."""
    text, name = _unescaped(patterns), re.escape(column)
    if column not in text:
        return []
    start = rf"{name}(?<![^\s{{\[,;'\"<]{name})"  # with the name first, the search is quick
    found = []
    if kind in (Type.NUMBER, Type.DATE):
        for sign, limit in _each(rf"{start}(<=|>=|<|>)({_DATE_OR_NUMBER})", text):
            found.append(Condition(column, Operator(sign), limit))
        ranges = text if f"<{column}<=" in text else ""  # such as `14<age<=38`
        for low in _each(rf"({_DATE_OR_NUMBER})<{name}<=", ranges):
            found.append(Condition(column, Operator.ABOVE, low))
    for period in _each(rf"{start}=({PERIOD}|{WEEKDAYS})(?![\w:.-]| \d)", text) if kind is Type.DATE else ():
        found.append(Condition(column, Operator.EQUAL, period))
    words = [Operator.MISSING, Operator.HIGHER, Operator.LOWER] if kind is Type.NUMBER else [Operator.MISSING]
    for word in _each(rf"{start} ({'|'.join(words)})\b", text):
        found.append(Condition(column, Operator(word)))
    for value in _each(rf"{start}!=(.*?)(?:\}}|['\"]\])", text):
        found.append(Condition(column, Operator.UNEQUAL, value))
    return found


def heads_in(patterns: str, column: str) -> list[Condition]:
    """The values of a column that the rules of a pattern file end in, as typed: `churn=yes`, or `age=` for none."""
    if column not in _unescaped(patterns):
        return []
    values = re.findall(rf"=> \{{{re.escape(column)}=([^,}}]*)\}}", _unescaped(patterns))
    return [Condition(column, Operator.EQUAL, value) for value in dict.fromkeys(values)]


def _each(expression: str, text: str) -> list[Any]:
    return list(dict.fromkeys(re.findall(expression, text)))


@lru_cache(maxsize=1)
def _unescaped(text: str) -> str:
    """The text, and again without the escapes of CSV and of Python's strings if it has any."""
    plain = re.sub(r"""\\([\\'"])""", r"\1", text).replace('""', '"')
    return text if plain == text else f"{text}\n{plain}"
