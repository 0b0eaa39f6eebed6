"""Days, weeks and the periods that a condition can name. A day is its number from 1970-01-01."""

import re
from datetime import date
from typing import NamedTuple

import numpy as np

_MONDAY = 4  # the first one
PERIOD = r"\d{4}(?:-\d\d-\d\d(?:\.\.\d{4}-\d\d-\d\d)?|-\d\d|-[Qq]\d|-[Ww]\d\d)?"
_DAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
WEEKDAYS = r"[A-Z][a-z]{2}(?:\.\.[A-Z][a-z]{2})?"
_MONTHS = {"year": 12, "quarter": 3, "month": 1}


def week_of(days: np.ndarray) -> np.ndarray:
    """The number of each day's week, which starts on Monday."""
    return (days - _MONDAY) // 7


def weekday_of(days: np.ndarray) -> np.ndarray:
    """From 0 for Monday."""
    return (days - _MONDAY) % 7


def _day(text: str) -> int:
    return int(np.datetime64(text, "D").view(np.int64))


def spell_day(day: int) -> str:
    return str(np.datetime64(day, "D"))


class Period(NamedTuple):
    """Whole days, from the first to the last."""

    first: int
    last: int
    unit: str = "days"  # or week, month, quarter or year

    @classmethod
    def parse(cls, text: str) -> "Period | None":
        """`2024`, `2024-Q2`, `2024-04`, `2024-W14`, `2024-04-10` or `2024-04-10..2024-04-13`."""
        if not re.fullmatch(PERIOD, text):
            return None
        year, part = int(text[:4]), text[5:].upper()
        try:
            if len(part) > 3:
                first, last = _day(text[:10]), _day(text[-10:])
                return cls(first, last) if first <= last else None
            if part.startswith("W"):
                monday = _day(date.fromisocalendar(year, int(part[1:]), 1).isoformat())
                return cls(monday, monday + 6, "week")
            unit = "quarter" if part.startswith("Q") else "month" if part else "year"
            month = (int(part.removeprefix("Q") or 1) - 1) * _MONTHS[unit] + 1
            return cls._from(np.datetime64(f"{year:04}-{month:02}"), unit)
        except ValueError:
            return None

    @classmethod
    def _from(cls, month: np.datetime64, unit: str) -> "Period":
        return cls(_day(str(month)), _day(str(month + _MONTHS[unit])) - 1, unit)

    @property
    def length(self) -> int:
        return self.last - self.first + 1

    def before(self) -> "Period":
        """The period of the same kind, or as many days, that ends where this one starts."""
        if self.unit in _MONTHS:
            return self._from(np.datetime64(self.first, "D").astype("M8[M]") - _MONTHS[self.unit], self.unit)
        return Period(self.first - self.length, self.first - 1, self.unit)

    def has(self, days: np.ndarray) -> np.ndarray:
        return (days >= self.first) & (days <= self.last)

    def __str__(self) -> str:
        first = spell_day(self.first)
        if self.unit == "days":
            return first if self.length == 1 else f"{first}..{spell_day(self.last)}"
        if self.unit == "week":
            return date.fromisoformat(first).strftime("%G-W%V")
        if self.unit == "quarter":
            return f"{first[:4]}-Q{(int(first[5:7]) + 2) // 3}"
        return first[:4] if self.unit == "year" else first[:7]


class Weekdays(NamedTuple):
    """The same days of every week, from the first to the last. Monday is 0."""

    first: int
    last: int

    @classmethod
    def parse(cls, text: str) -> "Weekdays | None":
        """`Sat`, `Saturday` or `Fri..Mon`."""
        numbers = {name[:length].lower(): day for day, name in enumerate(_DAY_NAMES) for length in (3, None)}
        ends = text.lower().split("..", 1)
        return cls(numbers[ends[0]], numbers[ends[-1]]) if all(end in numbers for end in ends) else None

    def has(self, days: np.ndarray) -> np.ndarray:
        return (weekday_of(days) - self.first) % 7 <= (self.last - self.first) % 7

    def __str__(self) -> str:
        return "..".join(_DAY_NAMES[day][:3] for day in dict.fromkeys(self))
