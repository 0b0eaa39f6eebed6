"""What a column holds, judged by its first rows. `WholeProfile` judges by all of them, with the same tests."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from ...data.schema import Type
from ...data.vocabulary import name_of
from .cells import FEW_VALUES, MISSING, as_number, is_blank, is_date, is_list, truth
from .names import Hint, proposed

TICKS = ("x", "y", "t", "checked", "selected", "✓", "✔")  # in any letter case
MARKS_BETWEEN_ANSWERS = ",;|"
CODE = r"0\d+$"  # 007 is no number
CLOCK = re.compile(r"\d\d?:\d\d.*")
_SEVERAL_ANSWERS = 1 / 3  # of its values, at least
_OF_ONE_TYPE = 0.9  # of a column's values; the rest may be odd


def shape(text: str) -> str:
    return re.sub(r"\d+", "0", text)


class Profile:
    def __init__(self, name: str, cells: Sequence[Any]) -> None:
        self.name = name
        self.all = cells

    @cached_property
    def type(self) -> Type:
        return type_of(self.filled[:10] if self.are_lists else sorted(self.texts)[:20], len(self.filled))

    def is_named_as(self, *hints: Hint) -> bool:
        return bool(proposed([self.name], *hints))

    @property
    def is_named_as_id(self) -> bool:
        """By a whole word, so that `amount_paid` is not."""
        return self.is_named_as(Hint.KEY, Hint.NUMBER, Hint.JOINED_ID)

    @property
    def are_running(self) -> bool:
        """Whether numbers lie as close together as those of receipts do, and no measurements."""
        low, high = min(self.numbers or [0]), max(self.numbers or [0])
        return self.are_whole and len(self.all) >= 8 and high - low < max(2 * len(self.all), low / 10)

    def is_constant_within(self, ids: Sequence["Profile"]) -> bool:
        """Whether the rows that agree in these columns have one value here, or none."""
        values: dict[tuple[str, ...], str] = {}
        for cell, *keys in zip(self.all, *(column.all for column in ids), strict=True):
            text = "" if is_blank(cell) else str(cell).strip()
            if text.lower() not in MISSING and values.setdefault(tuple(map(str, keys)), text) != text:
                return False
        return True

    @property
    def ticks_per_second(self) -> int | None:
        """The unit of a column of Unix times, which are known by their name and size."""
        return unix_unit(max(self.numbers)) if self.numbers and self.is_named_as(Hint.TIME) else None

    @property
    def are_times(self) -> bool:
        """Whether it has dates, times of day, or both, as text or in Unix time."""
        texts = sorted(self.texts)[:20]
        written = sum(is_date(text) or bool(CLOCK.fullmatch(text)) for text in texts)
        return bool(self.ticks_per_second) or written > _OF_ONE_TYPE * len(texts)

    @cached_property
    def filled(self) -> list[Any]:
        return [cell for cell in self.all if cell is not None and not is_blank(cell)]

    @cached_property
    def texts(self) -> set[str]:
        return set(map(str, self.filled))

    @cached_property
    def numbers(self) -> list[float] | None:
        """The distinct numbers, with 1 and 0 for yes and no, unless there is anything else."""
        if self.are_ticks:
            return [1.0]
        values = []
        for text in self.texts:
            value = as_number(text)
            if value is None:
                value = truth(text)
            if value is not None:
                values.append(float(value))
            elif text.lower() not in MISSING:
                return None
        return values

    @property
    def are_ticks(self) -> bool:
        """Whether some cells have one mark, such as `x`, and the others nothing."""
        texts = {text.strip().lower() for text in self.texts}
        marks = texts - MISSING
        has_gaps = bool(texts & MISSING) or len(self.filled) < len(self.all)
        return len(marks) == 1 and marks.issubset(TICKS) and has_gaps

    @cached_property
    def are_flags(self) -> bool:
        return self.numbers is not None and set(self.numbers) <= {0, 1}

    @property
    def are_whole(self) -> bool:
        return self.numbers is not None and all(value.is_integer() for value in self.numbers)

    @property
    def are_dates(self) -> bool:
        return bool(self.texts) and all(map(is_date, self.texts))

    @cached_property
    def shapes(self) -> set[str]:
        return set(map(shape, self.texts))

    @property
    def are_codes(self) -> bool:
        """Whether the cells are alike but for their digits, as `T1001` and `T1002` are."""
        return len(self.shapes) == 1 < len(self.texts)

    @property
    def are_distinct(self) -> bool:
        return len(self.texts) == len(self.all)

    @cached_property
    def seldom_repeat(self) -> bool:
        """Whether they are fractions that all differ, as fine measurements do."""
        return self.are_distinct and self.numbers is not None and not self.are_whole

    @property
    def are_serial(self) -> bool:
        return self.are_distinct and len(self.shapes) == 1 and "0" in min(self.shapes)

    @property
    def have_digits(self) -> bool:
        return bool(self.texts) and all("0" in text for text in self.shapes)

    @cached_property
    def are_lists(self) -> bool:
        return any(map(is_list, self.filled[:10]))


def type_of(values: Sequence[Any], filled: int) -> Type:
    """A column's type, from its distinct values and the number of its filled cells."""
    if any(map(is_list, values[:10])):
        return Type.LABELS
    texts = [text for text in map(name_of, values) if text.lower() not in MISSING]
    some = sorted(texts)[:: len(texts) // 200 + 1]
    otherwise = Type.TEXT if len(texts) > FEW_VALUES and len(texts) > filled / 2 else Type.LABEL
    if not some or any(re.match(CODE, text) for text in some):
        return otherwise
    if sum(as_number(text) is not None for text in some) / len(some) >= _OF_ONE_TYPE:
        return Type.NUMBER
    if sum(map(is_date, some)) / len(some) >= _OF_ONE_TYPE:
        return Type.DATE
    return Type.LABELS if mark_between_answers(some) else otherwise


def mark_between_answers(texts: list[str]) -> str | None:
    """Answers that follow a mark also come first in other cells. The country in `Lyon, France` never does."""
    for mark in MARKS_BETWEEN_ANSWERS:
        answers = [list(filter(None, map(str.strip, text.split(mark)))) for text in texts]
        firsts, later = {a for row in answers for a in row[:1]}, {a for row in answers for a in row[1:]}
        several = sum(len(row) > 1 for row in answers)
        if later and len(later & firsts) >= len(later) / 2 and several / len(texts) >= _SEVERAL_ANSWERS:
            return mark
    return None


def unix_unit(largest: float) -> int | None:
    """How many of these numbers make a second, if they can be Unix times. A spreadsheet's days and 20240301 cannot."""
    return next((unit for unit in (1, 10**3, 10**6, 10**9) if 1e8 < largest / unit < 7e9), None)
