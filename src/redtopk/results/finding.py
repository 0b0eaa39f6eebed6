"""What every kind of finding has, and what it must be able to say of itself. The outputs know nothing more."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from ..chance.surprise import CHANCE
from ..counting import Database
from ..data.wording import plural, printable
from .predictor import Predictor
from .row_test import RowTest

if TYPE_CHECKING:
    from bitarray import bitarray

    from .result import Result

Items = tuple[Hashable, ...]
Columns = dict[str, list[Any]]  # by field, a value for each finding
Name = Callable[[str], str]  # marks a user's name up for a sentence

# The numbers that a finding may have, in the order of the CSV's columns. docs/results.md says what they mean.
NUMBERS = (
    *("significance", "gain", "count", "customers", "anonymous", "support", "covered", "confidence", "lift"),
    *("leverage", "p_value", "p_adjusted", "expected", "p_chance", "rate", "overall_rate"),
    *("risk_ratio", "risk_ratio_low", "risk_ratio_high", "cases_covered", "value", "excess_value"),
    *("rows", "numerator", "denominator", "rate_low", "rate_high", "expected_rate"),
    *("mean", "mean_low", "mean_high", "overall_mean", "expected_mean", "explained", "core_count", "goes_back_on"),
    *("count_before", "count_after", "share_before", "share_after", "rate_before", "rate_after"),
    *("mean_before", "mean_after", "total_before", "total_after", "reweighted_before"),
    *("difference", "difference_low", "difference_high", "contribution"),
)


# The further attributes that only some kinds of finding have.
OTHER_NAMES = (
    *("lhs", "rhs", "events", "outcome", "conditions", "direction", "given", "change", "versus", "against"),
    *("theme", "theme_count", "theme_shares", "core", "funnel", "step_seconds"),
)


class Neighbour(NamedTuple):
    """An unpicked candidate that a finding stands for."""

    pattern: str
    significance: float
    similarity: float


@dataclass(kw_only=True, repr=False, eq=False)
class Finding(ABC):
    noun: ClassVar[str]
    template: ClassVar[str]  # of the page, from the package's folder
    is_in_order: ClassVar[bool] = False  # whether it is read back with the others, and not picked from anew
    has_factors: ClassVar[bool] = False  # whether its expected count allows for days and places
    meanings: ClassVar[dict[str, str]] = {}  # of the columns that mean something else for it

    rank: int
    pattern: str  # as the text output spells it
    parts: list[list[str]]  # its sides or events, spelled likewise
    items: Items  # distinct, sorted by name
    significance: float
    gain: float
    count: int
    support: float
    covered: float  # the share of transactions in this finding or an earlier one
    find_tids: Callable[[], "bitarray"]
    expected: float | None = None
    p_chance: float | None = None
    customers: int | None = None  # how many known ones
    anonymous: int | None = None  # transactions with no known customer, if any finding has some
    value: float | None = None
    excess_value: float | None = None
    # With an explanation:
    stands_for: int | None = None
    neighbours: tuple[Neighbour, ...] | None = None  # the best few of those
    # With a validation:
    validation: dict[str, float] | None = None
    held: bool | None = None

    @classmethod
    def ranked(cls, rows: Iterable[dict[str, Any]]) -> list[Self]:
        return [cls(rank=rank, **row) for rank, row in enumerate(rows, 1)]

    @cached_property
    def tids(self) -> "bitarray":
        """One bit per transaction, set where it contains the pattern."""
        return self.find_tids()

    @property
    def could_be_chance(self) -> bool:
        return self.p_chance is not None and self.p_chance > CHANCE

    @property
    def is_doubtful(self) -> bool:
        """Whether it could be chance, and has not held on other data."""
        return self.could_be_chance and not self.held

    @property
    def is_rarer(self) -> bool:
        """Whether it claims to be frequent, and is rarer than expected."""
        return False

    # Its record.

    def numbers(self) -> dict[str, Any]:
        return {name: value for name in NUMBERS if (value := getattr(self, name, None)) is not None}

    def record(self) -> dict[str, Any]:
        """What JSON holds of its structure, before its numbers. None is left out."""
        return {}

    def cells(self) -> dict[str, Any]:
        """The same for a spreadsheet, after its numbers. Users' text starts with a brace."""
        return {}

    def lists(self) -> dict[str, list[Any]]:
        """Its items for a data frame, as the user gave them."""
        return {"items": list(self.items)}

    # Its line in a table for people.

    @classmethod
    @abstractmethod
    def table_columns(cls, result: "Result") -> list[str]:
        """The figures to show, in order."""

    def headline(self, result: "Result") -> str | None:
        """The outcome that it shares with all the other findings, which the table then says once."""
        return None

    def figures(self) -> dict[str, Any]:
        return self.numbers()

    def recounted_figures(self) -> dict[str, Any]:
        """The same figures from its validation. A rule's rate is its confidence."""
        assert self.validation
        return {"rate": self.validation.get("confidence", math.nan)} | self.validation

    def details(self) -> list[str]:
        """Lines with what its pattern does not say."""
        return []

    def remarks(self) -> list[str]:
        """Lines without which its pattern and score say nothing, for the text output."""
        return []

    def workings(self) -> list[str]:
        """Further lines for an explanation."""
        return []

    # Its words.

    @abstractmethod
    def sentence(self, result: "Result", name: Name = printable) -> str: ...

    def whose(self, result: "Result") -> str:
        """Its customers in brackets, to follow its count."""
        if self.customers is None:
            return ""
        strangers = f", and {plural(self.anonymous, f'anonymous {result.unit}')}" if self.anonymous else ""
        return f" ({plural(self.customers, 'customer')}{strangers})"

    def validation_sentence(self, result: "Result", name: Name = printable) -> str:
        assert self.validation
        verdict = {True: "It held", False: "It did not hold", None: "Recounted"}[self.held]
        there = {key: value for key, value in self.validation.items() if value is not None and not math.isnan(value)}
        return f"{verdict} in {name(os.path.basename(result.validation_name or ''))}: {self._recounted(result, there)}."

    @abstractmethod
    def _recounted(self, result: "Result", there: dict[str, float]) -> str:
        """The figures of its validation, as the end of a sentence."""

    @classmethod
    def for_page(cls, result: "Result") -> dict[str, Any]:
        """What its template needs beside the result."""
        return {}

    # Other data.

    @abstractmethod
    def row_test(self) -> RowTest:
        """Which new transactions it applies to."""

    @classmethod
    def predictors(cls, findings: Sequence[Self]) -> list[Predictor]:
        """For each outcome that the findings explain together, its model."""
        return []

    @classmethod
    @abstractmethod
    def recount(cls, findings: Sequence[Self], result: "Result", other: Database) -> None:
        """Count the findings in other transactions, and fill in their `validation` and `held`."""


def rows_of(columns: Columns) -> list[dict[str, Any]]:
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def fill_in(findings: Sequence[Finding], columns: Columns) -> None:
    for name, values in columns.items():
        for finding, value in zip(findings, values, strict=True):
            setattr(finding, name, value)


def in_braces(names: Iterable[Any]) -> str:
    """`{a,b}`, which no spreadsheet takes for a formula or a number."""
    return "{" + ",".join(map(str, names)) + "}"
