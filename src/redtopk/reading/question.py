"""What is asked of a table: which rows, which outcome, and what to allow for."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from ..data.conditions import Condition, conditions_in
from ..data.errors import UsageError
from ..data.schema import Field, Schema
from ..data.settings import Settings
from ..data.wording import cite, option, quote
from .columns.sample import Sample, col_of
from .parameters import Name, TransactionOptions

BASKET_VALUE = "basket value"  # what the target is called when it is the total of each basket's amounts


class PatternText:
    """The text of a miner's patterns, in which items and conditions are named. A run that mines has none."""

    def start(self) -> str:
        return ""

    def conditions(self) -> str:
        """The start, and every later stretch that may name a cut or another test that is no plain value."""
        return ""


class Needs(NamedTuple):
    """What the plan needs of the data, beyond what the options say."""

    for_outcome: bool = False  # whether the outcome model will take it
    patterns: PatternText = PatternText()
    # Of another table, whose picks are to be counted in this one:
    schema: Schema = ()
    conditions: Collection[Condition] = ()
    outcome: str = ""
    cases: tuple[Condition, ...] | None = None

    def conditions_on(self, column: Field) -> list[Condition]:
        """The conditions on a column that picks or patterns name, whether or not its own values and cuts give them."""
        of_picks = [condition for condition in self.conditions if condition.column == column.name]
        return list(dict.fromkeys(of_picks + conditions_in(self.patterns.conditions(), column.name, column.type)))


class TargetColumn(NamedTuple):
    """The column that `--target` names, and the condition on it if one is given."""

    col: int
    name: str
    condition: Condition | None = None
    denominator: int | None = None  # the column by whose sum that of `col` is divided

    @property
    def cols(self) -> list[int]:
        return [self.col] if self.denominator is None else [self.col, self.denominator]

    def cite(self) -> str:
        return cite("target", self.condition or self.name)


def parse_condition(text: str, sample: Sample, named_by: str) -> Condition:
    """An option's condition, with its column under the title that the table gives it."""
    condition = Condition.parse(text, lambda name: sample.lookup(name) is not None)
    if condition is None:
        examples = "Country=France or age>=18"
        raise UsageError(f"{option(named_by)} takes a condition such as {examples}, not {quote(text.strip())}")
    return condition._replace(column=sample.titles[sample.column(str(condition.column), named_by)])


def _ratio(text: str, sample: Sample) -> TargetColumn:
    """`orders/visits`. A name may itself hold a slash, so the first split that names two columns counts."""
    splits = [(text[: slash.start()].strip(), text[slash.end() :].strip()) for slash in re.finditer("/", text)]
    names = next((split for split in splits if None not in map(sample.lookup, split)), splits[0])
    above, below = (sample.column(name, "target") for name in names)
    return TargetColumn(above, f"{sample.titles[above]}/{sample.titles[below]}", denominator=below)


@dataclass(repr=False, eq=False)
class Question(Settings):
    where: tuple[str, ...] = ()
    target: str | None = None
    versus: str | None = None
    against: str | None = None
    adjust: tuple[Name, ...] = ()

    def __post_init__(self) -> None:
        self._make_tuples("where", "adjust")
        if {"size", "none"} <= {*self.adjust}:
            raise UsageError(f"{option('adjust')} takes size or none, not both")
        if not self.versus:
            self.refuse(["against"], f"is the other side of {option('versus')}, and needs it")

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
            if sample.lookup(text) is None and "/" in text:
                return _ratio(text, sample)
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

    @property
    def column_options(self) -> list[str]:
        """The options that were given and may name a column."""
        given = {"where": self.where, "target": self.target, "versus": self.versus, "adjust": self.adjust_columns}
        return [name for name, value in given.items() if value]

    @property
    def wants_contexts(self) -> bool:
        """Whether the baskets' days and places are allowed for."""
        return not (self.target or self.versus) and not {"size", "none"} & {*self.adjust}

    def tested_columns(self, sample: Sample) -> set[int]:
        """Those that choose the rows or their side."""
        return {col_of(condition, sample) for condition in self.filters(sample) + self.sides(sample)}

    def sides(self, sample: Sample) -> list[Condition]:
        """That of `versus`, and that of `against` if it is given."""
        given = filter(self.given, ("versus", "against"))
        return [parse_condition(str(getattr(self, name)), sample, name) for name in given]

    def asks_for_total(self, options: TransactionOptions) -> bool:
        return bool(self.versus) and not self.target and options.value_column is not None

    def target_columns(self, sample: Sample) -> list[int]:
        target = None if self.is_of_log(sample) else self.outcome(sample)
        return target.cols if target else []

    def describing_columns(self, sample: Sample, needs: Needs) -> set[int]:
        """Those that may give conditions beside the items: any for an outcome, or else those that picks test."""
        if needs.for_outcome and not needs.schema:
            return set(range(len(sample.titles)))
        tested = {condition.column for condition in needs.conditions}
        text = needs.patterns.conditions() if self.target else ""
        return {
            col
            for col, title in enumerate(sample.titles)
            if title in tested or any(title + sign in text for sign in ("<", ">", "=", " is missing"))
        }
