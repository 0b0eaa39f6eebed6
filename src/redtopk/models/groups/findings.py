"""A group as a finding: with a rate of yes or no, or with the mean of a number."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from ...chance.inference import holds_alone
from ...chance.regression import Terms
from ...counting import Database
from ...data.conditions import Condition
from ...data.wording import plural, printable
from ...results import outcomes
from ...results.digits import Digits, amount, decimals_for
from ...results.finding import Finding, Items, Name, in_braces
from ...results.patterns import where_expected
from ...results.predictor import Predictor
from ...results.result import Result
from ...results.row_test import RowTest
from ..subgroups.study import Definition, Study
from ..subgroups.timeline import timeline

_RECOUNTED = ("rows", "count", "customers", "expected", "rate", "expected_rate", "mean", "expected_mean")


class Estimate(NamedTuple):
    """A group's rate or mean, its interval, and what it is compared with."""

    seen: float
    low: float
    high: float
    overall: float
    expected: float


@dataclass(kw_only=True, repr=False, eq=False)
class Group(Finding):
    noun, template = "group", "models/groups/groups.html"
    has_factors = is_in_order = True
    statistic: ClassVar[str]  # "rate" or "mean"

    is_share: bool = False  # whether its levels are written in percent
    study: Study
    definition: Definition
    lhs: Items
    rhs: Items
    outcome: str  # `Churn=Yes`, or a column of numbers
    conditions: tuple[Condition, ...]
    given: Items  # the conditions within which it is tested, if a filter asked for the others
    direction: str  # "higher" or "lower" than expected
    rows: int
    explained: float  # the share of the outcome, by the groups so far

    @property
    @abstractmethod
    def estimate(self) -> Estimate: ...

    def level(self, value: float) -> str:
        """A value of its outcome, in the digits that show its interval and how it differs from the expected."""
        seen, low, high, _, expected = self.estimate
        least = decimals_for(seen, 2) if self.statistic == "rate" and not self.is_share else 0
        return Digits.apart([(seen, expected), (low, high)], self.is_share, least).level(value)

    @property
    def seen_direction(self) -> str:
        """Its direction, unless it was saved and goes the other way in these transactions."""
        if self.significance:
            return self.direction
        return "higher" if self.estimate.seen > self.estimate.expected else "lower"

    @property
    def is_rarer(self) -> bool:
        return self.seen_direction != self.direction

    @property
    def yet(self) -> str:
        """Where it lies, if that is on the other side of the overall level than of the expected one."""
        seen, _, _, overall, _ = self.estimate
        if seen == overall or (seen > overall) == (self.seen_direction == "higher"):
            return ""
        return f"yet {'above' if seen > overall else 'below'} the overall {self.level(overall)}"

    def details(self) -> list[str]:
        return [f"{self.seen_direction} than expected, {self.yet}"] if self.yet else []

    def remarks(self) -> list[str]:
        return self.details()

    def record(self) -> dict[str, Any]:
        record = {"lhs": self.lhs, "rhs": self.rhs, "outcome": self.outcome, "direction": self.direction}
        conditions = [condition._asdict() for condition in self.conditions]
        return record | {"conditions": conditions, "given": self.given or None}

    def cells(self) -> dict[str, Any]:
        sides = {"lhs": in_braces(self.parts[0]), "rhs": in_braces(self.parts[1])}
        given = {"given": in_braces(self.given)} if self.given else {}
        return sides | {"outcome": in_braces([self.outcome]), "direction": self.direction} | given

    def lists(self) -> dict[str, list[Any]]:
        return {"lhs": list(self.lhs), "rhs": list(self.rhs)}

    @classmethod
    def table_columns(cls, result: Result) -> list[str]:
        return list(outcomes.TABLE)

    def figures(self) -> dict[str, Any]:
        return self.numbers() | {"direction": self.direction, "is_share": self.is_share}

    def headline(self, result: Result) -> str | None:
        groups = [group for group in result.findings if isinstance(group, Group)]
        digits = outcomes.table_digits([group.figures() for group in groups], self.statistic)
        overall = digits.level(self.estimate.overall)
        return outcomes.shared_outcome(
            (group.outcome for group in groups), overall if self.statistic == "rate" else f"mean {overall}"
        )

    def _seen(self) -> str:
        """Its rate or mean, with the interval."""
        seen, low, high = map(self.level, self.estimate[:3])
        return f"{seen} ({low} to {high})" if math.isfinite(self.estimate.low) else seen

    def _against_expected(self, result: Result) -> str:
        sources = []
        if self.rank > 1:
            sources.append("the findings before it")
        if self.given:
            sources.append("its other conditions")
        if result.adjusted_for:
            sources.append(f"their {result.alike()}")
        if not sources:
            return ""
        expected, yet = self.level(self.estimate.expected), f", {self.yet}" if self.yet else ""
        return f" That is {self.seen_direction} than the {expected} expected from {' and '.join(sources)}{yet}."

    @property
    def is_sure_despite_interval(self) -> bool:
        """Whether it beats chance though its interval includes the expected value, which needs a word."""
        return not self.could_be_chance and self.estimate.low <= self.estimate.expected <= self.estimate.high

    def _recounted(self, result: Result, there: dict[str, float]) -> str:
        if self.statistic not in there:
            return plural(int(there["count"]), result.unit) + where_expected(there)
        pair = there[self.statistic], there[f"expected_{self.statistic}"]
        seen, expected = map(Digits.apart([pair], self.is_share).level, pair)
        return f"a {self.statistic} of {seen}, where {expected} would be expected"

    @classmethod
    def for_page(cls, result: Result) -> dict[str, Any]:
        first = next(group for group in result.findings if isinstance(group, Group))
        return {"axis": Axis, "timeline": timeline(result.data.database, result.findings, first.outcome)}

    def row_test(self) -> RowTest:
        return RowTest.of_items(self.lhs)

    @classmethod
    def predictors(cls, findings: Sequence[Self]) -> list[Predictor]:
        """A regression on the flags alone, since new rows need not have what was adjusted for."""
        study, found = findings[0].study, []
        for target in dict.fromkeys(group.definition.target for group in findings):
            own = [group for group in findings if study.model_of(group.definition.target) == study.model_of(target)]
            terms, fit = Terms.of(np.zeros(len(study.index.transactions), np.intp)), study.targets[target].fit
            for group in own:
                terms = terms.with_pick(study.flags(group.definition.conditions, group.definition.cuts))
            intercept, by_pick = fit.coefficients(terms)
            weights = dict(zip((group.pattern for group in own), by_pick.tolist(), strict=True))
            found.append(Predictor(str(study.targets[target].name), fit.link, intercept, weights))
        return found

    @classmethod
    def recount(cls, findings: Sequence[Self], result: Result, other: Database) -> None:
        """A group has held if it goes the same way there, given those before it, by a single one-sided test."""
        study = Study(other, list(dict.fromkeys(group.outcome for group in findings)))
        definitions = [study.define(group.outcome, group.lhs, group.given) for group in findings]
        for group, effect in zip(findings, study.replay(definitions), strict=True):
            numbers = {name: effect.numbers[name] for name in _RECOUNTED if name in effect.numbers}
            group.validation = {"significance": effect.surprise} | numbers
            group.held = effect.is_higher == (group.direction == "higher") and holds_alone(effect.evidence)
            if not effect.inside.any() and group.study.names_period(group.definition):
                group.held = None  # other days say nothing of it


@dataclass(kw_only=True, repr=False, eq=False)
class _WithRate(Group):
    statistic = "rate"

    rate: float
    rate_low: float
    rate_high: float
    expected_rate: float
    overall_rate: float

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.rate, self.rate_low, self.rate_high, self.overall_rate, self.expected_rate)


@dataclass(kw_only=True, repr=False, eq=False)
class RateGroup(_WithRate):
    is_share: bool = True
    risk_ratio: float
    risk_ratio_low: float
    risk_ratio_high: float
    cases_covered: float  # as `covered`, among those with its target
    # Of a higher group, which is a rule for the outcome:
    confidence: float | None = None
    lift: float | None = None
    leverage: float | None = None

    def sentence(self, result: Result, name: Name = printable) -> str:
        return (
            f"Of the {plural(self.rows, result.unit)} in this group{self.whose(result)}, {self._seen()} "
            f"had {name(self.outcome)}, against {self.level(self.overall_rate)} of all.{self._against_expected(result)}"
        ) + outcomes.risk_sentence(self.risk_ratio, self.risk_ratio_low, self.risk_ratio_high)


@dataclass(kw_only=True, repr=False, eq=False)
class RatioGroup(_WithRate):
    meanings: ClassVar[dict[str, str]] = {
        "rate": "The sum of its numerators over that of its denominators.",
        "overall_rate": "The same for all {unit}s.",
    }

    numerator: float
    denominator: float
    # Unless its ratio or that of the rest is negative:
    risk_ratio: float | None = None
    risk_ratio_low: float | None = None
    risk_ratio_high: float | None = None

    def sentence(self, result: Result, name: Name = printable) -> str:
        above, below = (amount(total).removesuffix(".00") for total in (self.numerator, self.denominator))
        columns = self.outcome.split("/")
        if len(columns) == 2:  # else a column has a slash in its name
            above, below = f"{above} {name(columns[0].strip())}", f"{below} {name(columns[1].strip())}"
        return (
            f"The {plural(self.rows, result.unit)} in this group{self.whose(result)} had {above} in {below}: a rate "
            f"of {self._seen()}, against {self.level(self.overall_rate)} in all.{self._against_expected(result)}"
        ) + outcomes.risk_sentence(self.risk_ratio or 0, self.risk_ratio_low or 0, self.risk_ratio_high or 0)


@dataclass(kw_only=True, repr=False, eq=False)
class MeanGroup(Group):
    statistic = "mean"

    mean: float
    mean_low: float
    mean_high: float
    expected_mean: float
    overall_mean: float

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.mean, self.mean_low, self.mean_high, self.overall_mean, self.expected_mean)

    def sentence(self, result: Result, name: Name = printable) -> str:
        return (
            f"The {plural(self.rows, result.unit)} in this group{self.whose(result)} had a mean {name(self.outcome)} "
            f"of {self._seen()}, against {self.level(self.overall_mean)} in all.{self._against_expected(result)}"
        )


class Axis:
    """One scale for all the groups. It spans their values, and ends on round numbers."""

    def __init__(self, groups: Sequence[Group]) -> None:
        values = [value for group in groups for value in group.estimate if math.isfinite(value)]
        step = 10 ** math.floor(math.log10(max(values) - min(values) or 1))
        self.low = math.floor(round(min(values) / step, 6)) * step
        self.high = max(math.ceil(round(max(values) / step, 6)) * step, self.low + step)
        is_share = groups[0].is_share
        digits = Digits(decimals_for(100 * step if is_share else step, 1), is_share)
        self.ends = digits.level(self.low), digits.level(self.high)

    def place(self, value: float) -> float:
        """Where a value lies, in percent of the width."""
        return round(100 * (value - self.low) / (self.high - self.low), 1) if math.isfinite(value) else 0
