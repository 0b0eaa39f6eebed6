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
from ..subgroups.timeline import timeline
from .contrast import Claim, Contrast
from .pictures import Ruler, waterfall
from .words import digits_of, rest_parts, split_parts, up_or_down, with_interval

RATE, MIX, TOTAL = "rate", "mix", "total"
NEW, GONE, ROSE, FELL = "new", "gone", "rose", "fell"
_BY_SIDE = ("share", "count", "rate", "mean", "total")
_RECOUNTED = {"significance", "count", "contribution"}
_RECOUNTED |= {f"{name}_{side}" for name in _BY_SIDE for side in ("before", "after")}


def column_of(statistic: str) -> str:
    """What its columns are called: any ratio is a rate."""
    return "rate" if statistic == "ratio" else statistic


@dataclass(kw_only=True, repr=False, eq=False)
class Change(Finding):
    noun, template, is_in_order = "change", "models/versus/versus.html", True
    subject: ClassVar[str]  # what changed
    meanings: ClassVar[dict[str, str]] = {
        "change": "The kind of change, as tagged above.",
        "share": "The share of each side's {unit}s that have it.",
        "count": "How many {unit}s of each side have it.",
    }

    claim: Claim
    contrast_type: type[Contrast]  # which can count it in other transactions
    change: str
    versus: str  # the condition of the side that is "after"
    against: str | None  # that of the other, unless it is the rest
    sides: tuple[str, str]  # what to call them: before, and after
    share_before: float
    share_after: float
    difference: float  # of a group's rate or mean, or else of the share
    difference_low: float
    difference_high: float

    def record(self) -> dict[str, Any]:
        return {"change": self.change, "versus": self.versus, "against": self.against}

    def cells(self) -> dict[str, Any]:
        against = {"against": in_braces([self.against])} if self.against else {}
        return {"change": self.change, "versus": in_braces([self.versus])} | against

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

    @property
    def short_sides(self) -> Sequence[str]:
        """Their values alone, if both name a value of one column."""
        columns, _, values = zip(*(side.partition("=") for side in self.sides), strict=True)
        return values if columns[0] == columns[1] and all(values) else self.sides

    def compared(self) -> tuple[str, Sequence[float], Sequence[str]]:
        """For the page: what its picture shows, and that on each side as a number and as text."""
        return "share", (self.share_before, self.share_after), percents(self.share_before, self.share_after)

    @classmethod
    def for_page(cls, result: Result) -> dict[str, Any]:
        """The pictures that show the same thing share an axis, with its zero."""
        shown = [finding.compared() for finding in result.findings if isinstance(finding, Change)]
        rulers = {
            what: Ruler([0, *(v for name, values, _ in shown if name == what for v in values)]) for what, _, _ in shown
        }
        return {"rulers": rulers}

    def row_test(self) -> RowTest:
        return RowTest.of_items(self.items)

    @classmethod
    def recount(cls, findings: Sequence[Self], result: Result, other: Database) -> None:
        """A change has held if it goes the same way there, by a single one-sided test."""
        claims = [finding.claim._replace(group=None) for finding in findings]
        recounted = findings[0].contrast_type(other).findings(claims, False) if findings else []
        for here, there in zip(findings, recounted, strict=True):
            here.validation = {name: value for name, value in there.numbers().items() if name in _RECOUNTED}
            here.held = holds_alone(there.significance)


@dataclass(kw_only=True, repr=False, eq=False)
class GroupChange(Change):
    subject = "group"
    meanings: ClassVar[dict[str, str]] = Change.meanings | {
        "share": "Its share of each side: of the {unit}s, of a ratio's denominator, or of a total.",
        "contribution": "Its part of the whole difference between the sides.",
        **{name: f"Its {name} on each side." for name in ("rate", "mean", "total")},
    }

    lhs: Items
    conditions: tuple[Condition, ...]
    outcome: str
    statistic: str
    digits: Digits
    contribution: float  # to the overall difference
    # One of these pairs, by the figure. NaN for a side that has none of the group.
    rate_before: float | None = None
    rate_after: float | None = None
    mean_before: float | None = None
    mean_after: float | None = None
    total_before: float | None = None
    total_after: float | None = None
    reweighted_before: float | None = None  # if the mix moved: its figure before, at the mix after

    def _levels(self, numbers: dict[str, float]) -> tuple[float, float]:
        return numbers[f"{column_of(self.statistic)}_before"], numbers[f"{column_of(self.statistic)}_after"]

    def _level_texts(self, numbers: dict[str, float]) -> list[str]:
        return ["none" if math.isnan(level) else self.digits.level(level) for level in self._levels(numbers)]

    def record(self) -> dict[str, Any]:
        conditions = [condition._asdict() for condition in self.conditions]
        return super().record() | {"outcome": self.outcome, "conditions": conditions}

    def cells(self) -> dict[str, Any]:
        return super().cells() | {"outcome": in_braces([self.outcome])}

    @classmethod
    def table_columns(cls, result: Result) -> list[str]:
        return ["change", "share", "rate", "mean", "total", "contribution", "p_chance"]

    def _pairs(self, numbers: dict[str, float]) -> dict[str, str]:
        levels = {column_of(self.statistic): " -> ".join(self._level_texts(numbers))}
        shares = {} if self.change == TOTAL else super()._pairs(numbers)
        return shares | levels | {"contribution": self.digits.signed(numbers["contribution"])}

    def sentence(self, result: Result, name: Name = printable) -> str:
        digits, (before, after) = self.digits, self._level_texts(self.numbers())
        part = f"That accounts for {digits.signed(self.contribution)}{digits.points} of the difference."
        if self.change == MIX:
            shares = " to ".join(percents(self.share_before, self.share_after))
            column = self.conditions[0].column if self.conditions else None
            which = f"The mix of {name(column)} moved, and this value most: its" if column else "Its"
            return f"{which} share went from {shares}. Its own {self.statistic} went from {before} to {after}. {part}"
        moved = up_or_down(*self._levels(self.numbers()))
        if self.change == TOTAL:
            return f"Its total went from {before} to {after}, {moved}. {part}"
        change = with_interval(digits, self.difference, self.difference_low, self.difference_high)
        if self.change == NEW:
            found = (
                f"Only {name(self.sides[1])} has this. Its {self.statistic} is {after}, against {before} for its like"
            )
            return f"{found} in {name(self.sides[0])}: {change}. {part}"
        sentence = f"Its {self.statistic} went from {before} to {after}, {moved}: {change}."
        if self.reweighted_before is not None and (like := digits.level(self.reweighted_before)) != before:
            sentence += f" At the later mix it was {like} before."
        return f"{sentence} {part}"

    def compared(self) -> tuple[str, Sequence[float], Sequence[str]]:
        if self.change == MIX:
            return super().compared()
        return self.statistic, self._levels(self.numbers()), self._level_texts(self.numbers())

    @classmethod
    def for_page(cls, result: Result) -> dict[str, Any]:
        assert result.summary
        figures = result.summary.record["versus"]
        parts: list[tuple[Any, float]] = [(f, f.contribution) for f in result.findings if isinstance(f, GroupChange)]
        parts += rest_parts(figures, digits_of(figures)) if parts else [("everyone", figures["rest"])]
        splits = {"By group": parts}
        if split := split_parts(figures, digits_of(figures)):
            splits["By volume and price"] = split
        waterfalls = {title: waterfall(figures, figures["names"], own) for title, own in splits.items()}
        by_day = timeline(result.data.database, result.findings, figures["outcome"])
        return super().for_page(result) | {"waterfalls": waterfalls, "timeline": by_day}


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
        return f"It was in {before} of {name(self.sides[0])}, and in {after} of {name(self.sides[1])}."


@dataclass(kw_only=True, repr=False, eq=False)
class StepChange(ShareChange):
    subject = "step"
    meanings: ClassVar[dict[str, str]] = Change.meanings | {
        "share": "Of each side's {unit}s that reach its first event, the share that go straight on to its second."
    }

    events: tuple[Items, ...]
    matching: Matching

    def record(self) -> dict[str, Any]:
        return {"sequence": self.events} | super().record()

    def lists(self) -> dict[str, list[Any]]:
        return {"sequence": list(map(list, self.events))}

    def sentence(self, result: Result, name: Name = printable) -> str:
        first, then = (name(part[0]) for part in self.parts)
        before, after = percents(self.share_before, self.share_after)
        reached = f"Of the {result.unit}s that reached {first}, {before} went straight on"
        return f"{reached} to {then} in {name(self.sides[0])}, and {after} in {name(self.sides[1])}."

    def row_test(self) -> RowTest:
        return RowTest(self.parts, matching=self.matching)
