"""Findings that are patterns of the transactions' items: what they share, and itemsets and rules."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from ..candidates.counted import Candidates
from ..chance.surprise import CHANCE
from ..counting import Database
from ..data.errors import InputError, Origin
from ..data.patterns import Kind, Patterns
from ..data.wording import option, plural, printable
from ..measures.counts import RuleCounts
from ..measures.formulas import MEASURES, excess_value
from .digits import brief, percents, ratio
from .finding import Columns, Finding, Items, Name, fill_in, in_braces, rows_of
from .result import Result
from .row_test import RowTest

_TABLE = (
    *("count", "customers", "anonymous", "rate", "overall_rate", "excess_value", "expected", "p_adjusted"),
    *("confidence", "p_chance", "value", "gain", "support", "lift", "covered", "leverage", "p_value"),
)


class Split(NamedTuple):
    """The two sides that a pattern is tested by, as parts of spelled items. `count` transactions have the first."""

    given: list[list[str]]
    then: list[list[str]]
    count: int  # type: ignore[assignment]


@dataclass(kw_only=True, repr=False, eq=False)
class Pattern(Finding):
    template = "paper/patterns.html"
    kind: ClassVar[Kind]

    split: Split | None  # None for a pattern that cannot be tested
    exceeds_chance: bool  # whether there is anything that could hold on other data

    @classmethod
    def of(cls, picked: Candidates, own: Columns) -> list[Self]:
        """The findings of counted patterns. `own` has what only the method knows, such as their gains."""
        return cls.ranked(rows_of(cls._columns(picked) | own))

    @classmethod
    def _columns(cls, picked: Candidates) -> Columns:
        patterns, database, places = picked.patterns, picked.database, range(len(picked))
        parts = [patterns.spell_parts(patterns.codes[place]) for place in places]
        columns: Columns = cls._counted(picked)
        columns |= {
            "pattern": list(map(patterns.join, parts)),
            "parts": parts,
            "items": [patterns.vocabulary.items(patterns.items[place].tolist()) for place in places],
            "expected": _defined(picked.chance.expected),
            "p_chance": _defined(picked.chance.p_chance),
            "exceeds_chance": (picked.chance.surprise > 0).tolist(),
            "covered": (database.tidsets(patterns).covered(np.arange(len(picked))) / database.total).tolist(),
            "find_tids": [partial(_tids, database, patterns, place) for place in places],
        }
        if database.sales:
            columns |= {"value": picked.value.tolist(), "excess_value": _defined(excess_value(picked))}
        return columns

    @classmethod
    def _counted(cls, picked: Candidates) -> Columns:
        """The numbers that are counted again on other data."""
        columns: Columns = {"count": picked.counts.tolist(), "support": MEASURES["support"](picked.table).tolist()}
        columns |= cls._measures(picked)
        if picked.database.has_customers:
            columns["customers"] = picked.chance.customers.tolist()
            if picked.chance.anonymous.any():
                columns["anonymous"] = picked.chance.anonymous.tolist()
        return columns

    @classmethod
    def _measures(cls, picked: Candidates) -> Columns:
        return {}

    @abstractmethod
    def _named_parts(self) -> Sequence[Items]: ...

    @property
    def is_rarer(self) -> bool:
        return self.expected is not None and self._tested_count < self.expected * (1 - 1e-9)

    @property
    def _tested_count(self) -> int:
        """The count that `expected` is for."""
        return self.count

    @classmethod
    def table_columns(cls, result: Result) -> list[str]:
        """The significance goes first. It appears once, under its own name if it has a column of its own."""
        own = "excess_value" if result.measure == "value" else result.measure
        first = own if result.computed and own in _TABLE else "significance"
        return [first, *(name for name in _TABLE if name != first)]

    def sentence(self, result: Result, name: Name = printable) -> str:
        if self.split and self.expected is not None:
            return self._against_chance(result, self.split, self.expected, name)
        return f"{self.count:,} of the {plural(result.n_transactions, result.unit)} had {in_turn(self.parts, name)}."

    @abstractmethod
    def _against_chance(self, result: Result, split: Split, expected: float, name: Name) -> str:
        """Its sentence, where it could be tested."""

    @classmethod
    def baseline(cls, result: Result, name: Name = printable) -> str:
        """A sentence that says what chance is."""
        among = f"of the same {result.alike(name)}" if result.adjusted_for else "taken all together"
        return f"Chance is what unrelated items would give, in {result.unit}s {among}."

    @property
    def times(self) -> str:
        """Its count over the count that chance would give."""
        times = self.count / self.expected if self.expected else math.inf
        return "over 1,000" if times > 1000 else ratio(times)

    def _recounted(self, result: Result, there: dict[str, float]) -> str:
        return plural(int(there["count"]), result.unit) + where_expected(there)

    def row_test(self) -> RowTest:
        return RowTest.of_items(self.items)

    @classmethod
    def recount(cls, findings: Sequence[Self], result: Result, other: Database) -> None:
        """A pattern has held if it beats chance there as a single test, since those transactions did not choose it."""
        if other.sequential != result.data.database.sequential:
            raise InputError(
                f"{option('validate')} needs transactions of the same kind: one input has sequences and the other not"
            )
        there, columns = cls._count_in(findings, other)
        # A score from a file cannot be recounted, nor can one that depends on the other candidates.
        if result.scoring and not result.scoring.measure.relative:
            scores = result.scoring.evaluate(there)
            scores = np.nan_to_num(scores, neginf=0) if result.allows_for_chance else scores
            columns = {"significance": scores.tolist()} | columns
        for name, values in columns.items():  # what is not there has no confidence or split to divide by
            columns[name] = [0.0 if math.isnan(v) and not n else v for v, n in zip(values, there.counts, strict=True)]
        passes = (there.chance.p_single <= CHANCE).tolist()
        held = [holds if finding.exceeds_chance else None for finding, holds in zip(findings, passes, strict=True)]
        fill_in(findings, {"validation": rows_of(columns), "held": held})

    @classmethod
    def _count_in(cls, findings: Sequence[Self], other: Database) -> tuple[Candidates, Columns]:
        there = cls._as_candidates(findings, other)
        return there, cls._counted(there) | {"expected": there.chance.expected.tolist()}

    @classmethod
    def _as_candidates(cls, findings: Sequence[Self], other: Database) -> Candidates:
        patterns = Patterns.named(cls.kind, other.vocabulary, [finding._named_parts() for finding in findings])
        return Candidates(patterns, other, Origin("picks"))


@dataclass(kw_only=True, repr=False, eq=False)
class Itemset(Pattern):
    noun, kind = "itemset", Kind.ITEMSET
    has_factors = True

    @classmethod
    def _columns(cls, picked: Candidates) -> Columns:
        return super()._columns(picked) | {"split": _splits_of_itemsets(picked)}

    def _named_parts(self) -> Sequence[Items]:
        return [self.items]

    @property
    def _together(self) -> str:
        return "Together"

    def _against_chance(self, result: Result, split: Split, expected: float, name: Name) -> str:
        together = f"{self._together} in {plural(self.count, result.unit)}{self.whose(result)}"
        return f"{together}: {self.times} times as often as chance."


@dataclass(kw_only=True, repr=False, eq=False)
class Rule(Pattern):
    noun, kind = "rule", Kind.RULE
    has_factors = True

    lhs: Items
    rhs: Items
    confidence: float
    lift: float
    leverage: float
    p_value: float | None = None
    p_adjusted: float | None = None

    @classmethod
    def _columns(cls, picked: Candidates) -> Columns:
        lhs, rhs = zip(*map(picked.patterns.named_parts, range(len(picked))), strict=True)
        columns = super()._columns(picked) | {"lhs": list(lhs), "rhs": list(rhs)}
        columns["split"] = _splits_of_rules(picked, columns["parts"])
        if picked.p_values is not None:
            columns["p_value"], columns["p_adjusted"] = picked.p_values.T.tolist()
        return columns

    @classmethod
    def _measures(cls, picked: Candidates) -> Columns:
        return rule_measures(picked.rule_counts)

    def _named_parts(self) -> Sequence[Items]:
        return [self.lhs, self.rhs]

    def record(self) -> dict[str, Any]:
        return {"lhs": self.lhs, "rhs": self.rhs}

    def cells(self) -> dict[str, Any]:
        return {"lhs": in_braces(self.parts[0]), "rhs": in_braces(self.parts[1])}

    def lists(self) -> dict[str, list[Any]]:
        return {"lhs": list(self.lhs), "rhs": list(self.rhs)}

    def _against_chance(self, result: Result, split: Split, expected: float, name: Name) -> str:
        seen, by_chance = percents(self.count / split.count, expected / split.count)
        text = f"{self._given(result, split, name)}, {seen} also had {in_turn(split.then, name)}{self.whose(result)}."
        return f"{text} {self._by_chance(result, by_chance)}"

    def _given(self, result: Result, split: Split, name: Name) -> str:
        return f"Of the {plural(split.count, result.unit)} with {in_turn(split.given, name)}"

    def _by_chance(self, result: Result, share: str) -> str:
        baseline = f"In {result.unit}s of that {result.alike()}" if result.adjusted_for else "With no association"
        return f"{baseline}, {share} would be expected."


def rule_measures(counts: RuleCounts) -> Columns:
    """The measures that every rule is shown with."""
    return {name: MEASURES[name](counts).tolist() for name in ("confidence", "lift", "leverage")}


def in_turn(parts: list[list[str]], name: Name) -> str:
    """`a and b, then c`."""

    def all_of(part: list[str]) -> str:
        *others, last = map(name, part)
        return f"{', '.join(others)} and {last}" if others else last

    return ", then ".join(map(all_of, parts))


def where_expected(there: dict[str, float]) -> str:
    return f", where {brief(there['expected'], 'expected')} would be expected" if "expected" in there else ""


def _tids(database: Database, patterns: Patterns, pattern: int) -> Any:
    return database.tids(patterns.take(np.array([pattern])))


def _defined(values: np.ndarray) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values.tolist()]


def _splits_of_rules(picked: Candidates, parts: list[list[list[str]]]) -> list[Split | None]:
    counts = picked.split_chance.split_counts() if picked.database.blanks else picked.count_sides()
    rules = zip(parts, counts[:, 0].tolist(), picked.chance.expected.tolist(), strict=True)
    return [None if math.isnan(expected) else Split(sides[:1], sides[1:], left) for sides, left, expected in rules]


def _splits_of_itemsets(picked: Candidates) -> list[Split | None]:
    """The rarer side goes first."""
    patterns, chance, splits = picked.patterns, picked.split_chance, list[Split | None]()
    is_left = patterns.codes.with_values(chance.splits.is_left)
    for pick, (left, right) in enumerate(chance.split_counts().tolist()):
        given, then = (patterns.spell_parts(patterns.codes[pick][is_left[pick] == side]) for side in (True, False))
        if math.isnan(chance.expected[pick]):
            splits.append(None)
        elif (right, then) < (left, given):
            splits.append(Split(then, given, right))
        else:
            splits.append(Split(given, then, left))
    return splits
