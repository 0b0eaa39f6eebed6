"""What changed between the sides, as a finding."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from ...chance.inference import holds_alone
from ...counting import Database
from ...counting.sequences import Matching
from ...data.conditions import Condition
from ...data.wording import plural, printable
from ...results.digits import Digits, percents
from ...results.finding import Finding, Items, Name, in_braces
from ...results.result import Result
from ...results.row_test import RowTest
from .contrast import Claim, Contrast
from .waterfall import waterfall

RATE, MIX = "rate", "mix"
NEW, GONE, ROSE, FELL = "new", "gone", "rose", "fell"
_RECOUNTED = ("significance", "count", "share_before", "share_after", "count_before", "count_after")
_RECOUNTED_FOR_GROUPS = ("rate_before", "rate_after", "mean_before", "mean_after", "contribution")


def statistic_of(digits: Digits) -> str:
    return "rate" if digits.is_share else "mean"


def up_or_down(digits: Digits, difference: float, low: float, high: float) -> str:
    """`up 4.1 points (3.2 to 5.0)`."""
    word, size, low, high = ("up", difference, low, high) if difference >= 0 else ("down", -difference, -high, -low)
    return f"{word} {digits.difference(size)}{digits.points} ({digits.difference(low)} to {digits.difference(high)})"


@dataclass(kw_only=True, repr=False, eq=False)
class Change(Finding):
    noun, template, is_in_order = "change", "models/versus/versus.html", True
    subject: ClassVar[str]  # what changed

    claim: Claim
    contrast_type: type[Contrast]  # which can count it in other transactions
    change: str
    versus: str  # the condition of the side that is "after"
    share_before: float
    share_after: float
    difference: float  # of a group's rate or mean, or else of the share
    difference_low: float
    difference_high: float

    def record(self) -> dict[str, Any]:
        return {"change": self.change, "versus": self.versus}

    def cells(self) -> dict[str, Any]:
        return {"change": self.change, "versus": in_braces([self.versus])}

    def figures(self) -> dict[str, Any]:
        return {"change": self.change, "p_chance": self.p_chance} | self._pairs(self.numbers())

    def recounted_figures(self) -> dict[str, Any]:
        return self._pairs(self.validation or {})

    def _pairs(self, numbers: dict[str, float]) -> dict[str, str]:
        return {"share": " -> ".join(percents(numbers["share_before"], numbers["share_after"]))}

    def remarks(self) -> list[str]:
        return [f"{self.change}: " + ", ".join(f"{name} {text}" for name, text in self._pairs(self.numbers()).items())]

    def _recounted(self, result: Result, there: dict[str, float]) -> str:
        return ", ".join(f"{name} {text}" for name, text in self.recounted_figures().items()).replace("->", "→")

    def bars(self) -> list[tuple[str, list[tuple[str, float, str]]]]:
        """For the page: each thing that is compared, with a label, a length and a text for each side."""
        shares = self.share_before, self.share_after
        return [("share", _bars(shares, percents(*shares)))]

    def row_test(self) -> RowTest:
        return RowTest.of_items(self.items)

    @classmethod
    def recount(cls, findings: Sequence[Self], result: Result, other: Database) -> None:
        """A change has held if it goes the same way there, by a single one-sided test."""
        recounted = findings[0].contrast_type(other).findings([f.claim for f in findings], False) if findings else []
        for here, there in zip(findings, recounted, strict=True):
            names = (*_RECOUNTED, *_RECOUNTED_FOR_GROUPS)
            here.validation = {name: value for name, value in there.numbers().items() if name in names}
            here.held = holds_alone(there.significance)


def _bars(values: tuple[float, float], texts: Sequence[str]) -> list[tuple[str, float, str]]:
    lengths = [0 if math.isnan(value) else abs(value) for value in values]
    return [
        (side, length / (max(lengths) or 1), text)
        for side, length, text in zip(("before", "after"), lengths, texts, strict=True)
    ]


@dataclass(kw_only=True, repr=False, eq=False)
class GroupChange(Change):
    subject = "group"

    lhs: Items
    conditions: tuple[Condition, ...]
    outcome: str
    digits: Digits
    contribution: float  # to the overall difference
    # One of these pairs, by the outcome. NaN for a side that has none of the group.
    rate_before: float | None = None
    rate_after: float | None = None
    mean_before: float | None = None
    mean_after: float | None = None

    @property
    def _statistic(self) -> str:
        return statistic_of(self.digits)

    def _level_texts(self, numbers: dict[str, float]) -> list[str]:
        return ["none" if math.isnan(level) else self.digits.level(level) for level in self._levels(numbers)]

    def _levels(self, numbers: dict[str, float]) -> tuple[float, float]:
        return numbers[f"{self._statistic}_before"], numbers[f"{self._statistic}_after"]

    def record(self) -> dict[str, Any]:
        conditions = [condition._asdict() for condition in self.conditions]
        return super().record() | {"outcome": self.outcome, "conditions": conditions}

    def cells(self) -> dict[str, Any]:
        return super().cells() | {"outcome": in_braces([self.outcome])}

    @classmethod
    def table_columns(cls, result: Result) -> list[str]:
        return ["change", "share", "rate", "mean", "contribution", "p_chance"]

    def _pairs(self, numbers: dict[str, float]) -> dict[str, str]:
        levels = " -> ".join(self._level_texts(numbers))
        own = {self._statistic: levels, "contribution": self.digits.signed(numbers["contribution"])}
        return super()._pairs(numbers) | own

    def sentence(self, result: Result, name: Name = printable) -> str:
        digits, shares = self.digits, " to ".join(percents(self.share_before, self.share_after))
        before, after = self._level_texts(self.numbers())
        what = f"{self._statistic} of {name(self.outcome)}"
        part = f"That accounts for {digits.signed(self.contribution)}{digits.points} of the difference."
        if self.change == MIX:
            level = "higher" if (self.contribution > 0) == (self.share_after > self.share_before) else "lower"
            moved = f"This group went from {shares} of the {result.unit}s"
            return f"{moved}, and has a {level} {what} than the rest. {part}"
        change = up_or_down(digits, self.difference, self.difference_low, self.difference_high)
        return f"In this group the {what} went from {before} to {after}, {change}, unlike in the rest. {part}"

    def bars(self) -> list[tuple[str, list[tuple[str, float, str]]]]:
        levels = self._statistic, _bars(self._levels(self.numbers()), self._level_texts(self.numbers()))
        return [*super().bars(), levels] if self.change == MIX else [levels]

    @classmethod
    def for_page(cls, result: Result) -> dict[str, Any]:
        return {"waterfall": waterfall(result)}


@dataclass(kw_only=True, repr=False, eq=False)
class ShareChange(Change):
    count_before: int
    count_after: int

    @classmethod
    def table_columns(cls, result: Result) -> list[str]:
        return ["change", "count", "share", "p_chance"]

    def _pairs(self, numbers: dict[str, float]) -> dict[str, str]:
        return {"count": f"{numbers['count_before']:,} -> {numbers['count_after']:,}"} | super()._pairs(numbers)


class ItemChange(ShareChange):
    subject = "item"

    def sentence(self, result: Result, name: Name = printable) -> str:
        counts, shares = (self.count_before, self.count_after), percents(self.share_before, self.share_after)
        before, after = (
            f"{plural(count, result.unit)} ({share})" if count else "none"
            for count, share in zip(counts, shares, strict=True)
        )
        return f"It was in {before} before, and in {after} after."


@dataclass(kw_only=True, repr=False, eq=False)
class StepChange(ShareChange):
    subject = "step"

    events: tuple[Items, ...]
    matching: Matching

    def record(self) -> dict[str, Any]:
        return {"sequence": self.events} | super().record()

    def lists(self) -> dict[str, list[Any]]:
        return {"sequence": list(map(list, self.events))}

    def sentence(self, result: Result, name: Name = printable) -> str:
        first, then = (name(part[0]) for part in self.parts)
        before, after = percents(self.share_before, self.share_after)
        reached = f"Of the {result.unit}s that reached {first}"
        return f"{reached}, {before} went straight on to {then} before, and {after} after."

    def row_test(self) -> RowTest:
        return RowTest(self.parts, matching=self.matching)
