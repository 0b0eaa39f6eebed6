"""What changed between the sides, as a finding."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

from ...chance.inference import Z_95, holds_alone
from ...counting import Database
from ...counting.sequences import Matching
from ...data.conditions import Condition
from ...data.wording import plural, printable
from ...results.digits import percent
from ...results.finding import Finding, Items, Name, in_braces
from ...results.result import Result
from ...results.row_test import RowTest
from .contrast import Claim

RATE, MIX = "rate", "mix"
NEW, GONE, ROSE, FELL = "new", "gone", "rose", "fell"
_RECOUNTED = ("significance", "count", "share_before", "share_after", "count_before", "count_after")
_RECOUNTED_FOR_GROUPS = ("rate_before", "rate_after", "mean_before", "mean_after", "contribution")


class Units(NamedTuple):
    """How the levels of an outcome and their differences are written: a rate in percent and points."""

    statistic: str  # "rate" or "mean"
    decimals: int

    @classmethod
    def of(cls, is_rate: bool, before: float, after: float, error: float) -> "Units":
        """With enough digits to show the interval of the overall difference."""
        margin = (Z_95 * error or abs(after - before) or 1) * (100 if is_rate else 1)
        decimals = math.ceil(-math.log10(margin / 3)) if math.isfinite(margin) else 0
        return cls("rate" if is_rate else "mean", min(max(decimals, int(is_rate)), 12))

    @property
    def name(self) -> str:
        return " points" if self.statistic == "rate" else ""

    def _digits(self, value: float, sign: str = "") -> str:
        return f"{value * (100 if self.statistic == 'rate' else 1):{sign}z,.{self.decimals}f}"

    def level(self, value: float) -> str:
        if math.isnan(value):
            return "none"
        return f"{self._digits(value)}%" if self.statistic == "rate" else self._digits(value)

    def shows(self, difference: float) -> bool:
        """Whether it is more than 0 in these digits."""
        return self._digits(difference) != self._digits(0)

    def signed(self, difference: float) -> str:
        return self._digits(difference, "+")

    def change(self, difference: float, low: float, high: float) -> str:
        """`up 4.1 points (3.2 to 5.0)`."""
        word, size, low, high = ("up", difference, low, high) if difference >= 0 else ("down", -difference, -high, -low)
        text = f"{word} {self._digits(size)}{self.name} ({self._digits(low)} to {self._digits(high)})"
        return text if low > 0 else f"{text}, which could be chance"


@dataclass(kw_only=True, repr=False, eq=False)
class Change(Finding):
    noun, template, is_in_order = "change", "models/versus/versus.html", True
    subject: ClassVar[str]  # what changed

    claim: Claim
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
        return {"share": f"{percent(numbers['share_before'])} -> {percent(numbers['share_after'])}"}

    def remarks(self) -> list[str]:
        return [f"{self.change}: " + ", ".join(f"{name} {text}" for name, text in self._pairs(self.numbers()).items())]

    def _recounted(self, result: Result, there: dict[str, float]) -> str:
        return ", ".join(f"{name} {text}" for name, text in self.recounted_figures().items()).replace("->", "→")

    def bars(self) -> list[tuple[str, list[tuple[str, float, str]]]]:
        """For the page: each thing that is compared, with a label, a length and a text for each side."""
        return [("share", _bars((self.share_before, self.share_after), percent))]

    def row_test(self) -> RowTest:
        return RowTest.of_items(self.items)

    @classmethod
    def recount(cls, findings: Sequence[Self], result: Result, other: Database) -> None:
        """A change has held if it goes the same way there, by a single one-sided test."""
        from .model import contrast_for

        for here, there in zip(findings, contrast_for(other).findings([f.claim for f in findings], False), strict=True):
            names = (*_RECOUNTED, *_RECOUNTED_FOR_GROUPS)
            here.validation = {name: value for name, value in there.numbers().items() if name in names}
            here.held = holds_alone(there.significance)


def _bars(values: tuple[float, float], spell: Any) -> list[tuple[str, float, str]]:
    lengths = [0 if math.isnan(value) else abs(value) for value in values]
    return [
        (side, length / (max(lengths) or 1), spell(value))
        for side, length, value in zip(("before", "after"), lengths, values, strict=True)
    ]


@dataclass(kw_only=True, repr=False, eq=False)
class GroupChange(Change):
    subject = "group"

    lhs: Items
    conditions: tuple[Condition, ...]
    outcome: str
    units: Units
    contribution: float  # to the overall difference
    # One of these pairs, by the outcome. NaN for a side that has none of the group.
    rate_before: float | None = None
    rate_after: float | None = None
    mean_before: float | None = None
    mean_after: float | None = None

    def _levels(self, numbers: dict[str, float]) -> tuple[float, float]:
        return numbers[f"{self.units.statistic}_before"], numbers[f"{self.units.statistic}_after"]

    def record(self) -> dict[str, Any]:
        conditions = [condition._asdict() for condition in self.conditions]
        return super().record() | {"outcome": self.outcome, "conditions": conditions}

    def cells(self) -> dict[str, Any]:
        return super().cells() | {"outcome": in_braces([self.outcome])}

    @classmethod
    def table_columns(cls, result: Result) -> list[str]:
        return ["change", "share", "rate", "mean", "contribution", "p_chance"]

    def _pairs(self, numbers: dict[str, float]) -> dict[str, str]:
        levels = " -> ".join(map(self.units.level, self._levels(numbers)))
        own = {self.units.statistic: levels, "contribution": self.units.signed(numbers["contribution"])}
        return super()._pairs(numbers) | own

    def sentence(self, result: Result, name: Name = printable) -> str:
        units, shares = self.units, f"{percent(self.share_before)} to {percent(self.share_after)}"
        before, after = map(units.level, self._levels(self.numbers()))
        what = f"{units.statistic} of {name(self.outcome)}"
        part = f"That accounts for {units.signed(self.contribution)}{units.name} of the difference."
        if self.change == MIX:
            level = "higher" if (self.contribution > 0) == (self.share_after > self.share_before) else "lower"
            moved = f"This group went from {shares} of the {result.unit}s"
            return f"{moved}, and has a {level} {what} than the rest. {part}"
        change = units.change(self.difference, self.difference_low, self.difference_high).partition(", which")[0]
        return f"In this group the {what} went from {before} to {after}, {change}, unlike in the rest. {part}"

    def bars(self) -> list[tuple[str, list[tuple[str, float, str]]]]:
        levels = self.units.statistic, _bars(self._levels(self.numbers()), self.units.level)
        return [*super().bars(), levels] if self.change == MIX else [levels]

    @classmethod
    def for_page(cls, result: Result) -> dict[str, Any]:
        from .waterfall import waterfall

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
        before, after = (
            f"{plural(count, result.unit)} ({percent(share)})" if count else "none"
            for count, share in ((self.count_before, self.share_before), (self.count_after, self.share_after))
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
        before, after = percent(self.share_before), percent(self.share_after)
        reached = f"Of the {result.unit}s that reached {first}"
        return f"{reached}, {before} went straight on to {then} before, and {after} after."

    def row_test(self) -> RowTest:
        return RowTest(self.parts, matching=self.matching)
