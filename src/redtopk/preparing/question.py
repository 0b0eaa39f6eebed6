"""What is asked of a table: which rows, which outcome, and what to allow for."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..data.errors import UsageError
from ..data.schema import Schema
from ..data.settings import Settings
from ..data.vocabulary import Condition
from ..data.wording import option, quote
from ..reading.layouts import NeededColumns
from ..reading.layouts.roles import Evidence
from ..reading.parameters import Name
from ..reading.sample import Sample

OPERATOR = r"!=|<=|>=|==|[=<>]"


def unquoted(value: str) -> str:
    return re.sub(r"""^(['"])(.*)\1$""", r"\2", value)


class Wishes(NamedTuple):
    """What later stages need of a table's items."""

    evidence: Evidence = str  # the start of the patterns that are to be counted
    for_outcome: bool = False  # whether the outcome model will take it
    has_target: bool = False
    # Of another table, whose picks are to be counted in this one:
    schema: Schema = ()
    conditions: Collection[Condition] = ()
    recipe: Mapping[str, Any] | None = None  # to read this one so too, if it has those columns
    outcome: str = ""
    cases: tuple[Condition, ...] | None = None


class Test(NamedTuple):
    """`COLUMN=VALUE` or its kin, as typed."""

    column: int
    operator: str  # empty for a bare column name
    value: str
    named_by: str

    @classmethod
    def parse(cls, text: str, sample: Sample, named_by: str) -> "Test":
        """A column's name may itself hold an operator, so the first split that names a column counts."""
        text = str(text).strip()
        splits = [(text[: m.start()].strip(), m[0], text[m.end() :].strip()) for m in re.finditer(OPERATOR, text)]
        if named_by == "target" and (text in sample.titles or not splits):
            return cls(sample.column(text, named_by), "", "", named_by)
        if not splits:
            examples = "Country=France or age>=18"
            raise UsageError(f"{option(named_by)} takes a condition such as {examples}, not {quote(text)}")
        name, sign, value = next((split for split in splits if sample.lookup(split[0]) is not None), splits[0])
        return cls(sample.column(name, named_by), sign.replace("==", "="), unquoted(value), named_by)

    def spell(self, sample: Sample) -> str:
        return f"{sample.titles[self.column]}{self.operator}{self.value}"

    def cite(self, sample: Sample) -> str:
        return f"{option(self.named_by)} {quote(self.spell(sample))}"


@dataclass(repr=False, eq=False)
class Question(Settings):
    where: tuple[str, ...] = ()
    target: str | None = None
    adjust: tuple[Name, ...] = ()

    def __post_init__(self) -> None:
        self._make_tuples("where", "adjust")
        if {"size", "none"} <= {*self.adjust}:
            raise UsageError(f"{option('adjust')} takes size or none, not both")

    def adjusts_for_size(self, unit: str) -> bool:
        """By default, yes, except for the rows of a table. A column adds to that default."""
        return "size" in self.adjust or (unit != "row" and "none" not in self.adjust)

    @property
    def adjust_columns(self) -> list[Name]:
        return [name for name in dict.fromkeys(self.adjust) if name not in ("size", "none")]

    def filters(self, sample: Sample) -> list[Test]:
        return [Test.parse(text, sample, "where") for text in self.where]

    def outcome(self, sample: Sample) -> Test | None:
        return Test.parse(self.target, sample, "target") if self.target else None

    def is_of_log(self, sample: Sample) -> bool:
        """Whether the target is `event=...` or `duration`, and no column is called so."""
        word = re.match(r"\s*(event|duration)\s*($|[<>=!])", self.target or "", re.IGNORECASE)
        return word is not None and sample.lookup(word[1]) is None

    def strata(self, sample: Sample) -> list[int]:
        return [sample.column(name, "adjust") for name in self.adjust_columns]

    def uses(self) -> NeededColumns:
        given = {"where": self.where, "target": self.target, "adjust": self.adjust_columns}
        return NeededColumns(
            [name for name, value in given.items() if value],
            lambda sample: {test.column for test in self.filters(sample)},
            lambda sample: set(self.strata(sample)),
            lambda sample: None if self.is_of_log(sample) or not (test := self.outcome(sample)) else test.column,
        )
