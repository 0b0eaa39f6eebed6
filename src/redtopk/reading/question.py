"""What is asked of a table: which rows, which outcome, and what to allow for."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from ..data.conditions import Condition, conditions_in
from ..data.errors import UsageError
from ..data.schema import Field, Notation, Schema
from ..data.settings import Settings
from ..data.transactions import Provenance, Transactions
from ..data.wording import option, quote
from .columns.sample import Sample
from .parameters import Name
from .recognition.asked import NeededColumns
from .recognition.roles import Evidence

if TYPE_CHECKING:
    from ..preparing.targets import TableTarget
    from .columns.rows import Rows

BASKET_VALUE = "basket value"  # what the target is called when it is the total of each basket's amounts


class Needs(NamedTuple):
    """What the plan needs of the data, beyond what the options say."""

    evidence: Evidence = str  # the start of the patterns that are to be counted
    for_outcome: bool = False  # whether the outcome model will take it
    # If it will not, what adds the target to the transactions as items, given the start of the patterns:
    add_target_items: "Callable[[Transactions, TableTarget, str], None] | None" = None
    finish: "Callable[[Transactions, Rows, Provenance], Transactions] | None" = None  # a model's own last step
    has_target: bool = False
    named: Evidence = str  # the start of the patterns, and whatever names a condition further down
    # Of another table, whose picks are to be counted in this one:
    schema: Schema = ()
    conditions: Collection[Condition] = ()
    items: Collection[str] = ()
    recipe: Mapping[str, Any] | None = None  # to read this one so too, if it has those columns
    notations: Mapping[str, Notation] | None = None  # to read its cells so too, and to decide nothing from them
    outcome: str = ""
    cases: tuple[Condition, ...] | None = None
    end: str | None = None  # to take a sequence as the basket of its events before this one, or with "" of all

    def describing(self, sample: Sample) -> set[int]:
        """The columns that may give conditions beside the items: any for an outcome, or else those that picks test."""
        if self.for_outcome and not self.schema:
            return set(range(len(sample.titles)))
        tested, text = {condition.column for condition in self.conditions}, self.named() if self.has_target else ""
        return {
            col
            for col, title in enumerate(sample.titles)
            if title in tested or any(title + sign in text for sign in ("<", ">", "=", " is missing"))
        }

    def conditions_on(self, column: Field) -> list[Condition]:
        """The conditions on a column that picks or patterns name, whether or not its own values and cuts give them."""
        of_picks = [condition for condition in self.conditions if condition.column == column.name]
        return list(dict.fromkeys(of_picks + conditions_in(self.named(), column.name, column.type)))


class TargetColumn(NamedTuple):
    """The column that `--target` names, and the condition on it if one is given."""

    col: int
    name: str
    condition: Condition | None = None

    def cite(self) -> str:
        return cite("target", self.condition or self.name)


def cite(named_by: str, given: Condition | str) -> str:
    """An option and its value, for a message."""
    return f"{option(named_by)} {quote(given)}"


def col_of(condition: Condition, sample: Sample) -> int:
    return sample.titles.index(str(condition.column))


def parse_condition(text: str, sample: Sample, named_by: str) -> Condition:
    """An option's condition, with its column under the title that the table gives it."""
    condition = Condition.parse(text, lambda name: sample.lookup(name) is not None)
    if condition is None:
        examples = "Country=France or age>=18"
        raise UsageError(f"{option(named_by)} takes a condition such as {examples}, not {quote(text.strip())}")
    return condition._replace(column=sample.titles[sample.column(str(condition.column), named_by)])


@dataclass(repr=False, eq=False)
class Question(Settings):
    where: tuple[str, ...] = ()
    target: str | None = None
    versus: str | None = None
    adjust: tuple[Name, ...] = ()

    def __post_init__(self) -> None:
        self._make_tuples("where", "adjust")
        if {"size", "none"} <= {*self.adjust}:
            raise UsageError(f"{option('adjust')} takes size or none, not both")

    def adjusts_for_size(self, unit: str) -> bool:
        """Whether chance allows for size: by default it does, except in a table. Naming a column keeps that default."""
        return "size" in self.adjust or (unit != "row" and "none" not in self.adjust)

    @property
    def adjust_columns(self) -> list[Name]:
        return [name for name in dict.fromkeys(self.adjust) if name not in ("size", "none")]

    def filters(self, sample: Sample) -> list[Condition]:
        return [parse_condition(str(text), sample, "where") for text in self.where]

    def outcome(self, sample: Sample) -> TargetColumn | None:
        """The target, if it is a column of the table."""
        if not self.target:
            return None
        text = str(self.target).strip()
        if text in sample.titles or Condition.parse(text) is None:
            col = sample.column(text, "target")
            return TargetColumn(col, sample.titles[col])
        condition = parse_condition(text, sample, "target")
        return TargetColumn(col_of(condition, sample), str(condition.column), condition)

    def is_of_log(self, sample: Sample) -> bool:
        """Whether the target is `event=...` or `duration`, and no column is called so."""
        word = re.match(r"\s*(event|duration)\s*($|[<>=!])", self.target or "", re.IGNORECASE)
        return word is not None and sample.lookup(word[1]) is None

    def strata(self, sample: Sample) -> list[int]:
        return [sample.column(name, "adjust") for name in self.adjust_columns]

    def uses(self, needs: Needs | None = None) -> NeededColumns:
        given = {"where": self.where, "target": self.target, "versus": self.versus, "adjust": self.adjust_columns}
        return NeededColumns(
            [name for name, value in given.items() if value],
            lambda sample: {col_of(condition, sample) for condition in self.filters(sample) + self._sides(sample)},
            lambda sample: set(self.strata(sample)),
            self._target_col,
            (needs or Needs())._replace(has_target=bool(self.target)).describing,
            wants_contexts=not (self.target or self.versus) and not {"size", "none"} & {*self.adjust},
        )

    def _sides(self, sample: Sample) -> list[Condition]:
        return [parse_condition(str(self.versus), sample, "versus")] if self.versus else []

    def _target_col(self, sample: Sample) -> int | None:
        target = None if self.is_of_log(sample) else self.outcome(sample)
        return target.col if target else None
