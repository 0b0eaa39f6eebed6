"""A sequential pattern as a finding. It is tested by one of its steps, its core."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, Self

from ..candidates.counted import Candidates
from ..chance.steps import weakest_steps
from ..counting import Database, count_parts
from ..counting.sequences import Matching
from ..data.patterns import Kind, Patterns
from ..data.wording import plural, printable
from .digits import brief, duration, percent, percents
from .finding import Columns, Items, Name, in_braces
from .funnels import funnels
from .patterns import Pattern, Split, in_turn, where_expected
from .result import Result
from .row_test import RowTest


@dataclass(kw_only=True, repr=False, eq=False)
class SequentialPattern(Pattern):
    noun, kind = "sequential pattern", Kind.SEQUENCE

    events: tuple[Items, ...]
    matching: Matching  # how it was counted
    core: Items | None
    core_count: int | None
    funnel: tuple[int, ...] | None = None  # how many sequences reach each step
    step_seconds: tuple[float, ...] | None = None  # the median, to each but the first
    # Where its end was asked for: the share that reach it from the step before, and of all.
    rate: float | None = None
    overall_rate: float | None = None

    @classmethod
    def _columns(cls, picked: Candidates) -> Columns:
        patterns, database = picked.patterns, picked.database
        columns = super()._columns(picked) | _cores(picked) | {"matching": [database.matching] * len(picked)}
        columns["events"] = [tuple(patterns.named_parts(place)) for place in range(len(picked))]
        if picked.heads:
            columns["rate"] = [float(steps[-1] / steps[-2]) if len(steps) > 1 else None for steps in funnels(picked)]
            ends = count_parts(database, patterns.last_parts()).sum(axis=1)
            columns["overall_rate"] = (ends / database.total).tolist()
        return columns

    def _named_parts(self) -> Sequence[Items]:
        return self.events

    @property
    def _tested_count(self) -> int:
        return self.core_count or 0

    @property
    def _is_more_than_core(self) -> bool:
        return len(self.items) > 2 or self.core_count != self.count

    def _gap(self) -> dict[str, Any]:
        """What it takes to count a mined journey again."""
        if not self.matching.allows_reloads:
            return {}
        return {"max_gap": "any" if self.matching.max_gap is None else self.matching.max_gap}

    def record(self) -> dict[str, Any]:
        steps = {"funnel": self.funnel, "step_seconds": self.step_seconds}
        return {"sequence": self.events, "core": self.core} | steps | self._gap()

    def cells(self) -> dict[str, Any]:
        core = self.core and "<" + ",".join(in_braces([item]) for item in self.core) + ">"
        steps = {"funnel": self.funnel, "step_seconds": self.step_seconds}
        known = {name: in_braces(values) for name, values in steps.items() if values is not None}
        return {"core": core} | self._gap() | known

    def lists(self) -> dict[str, list[Any]]:
        return {"sequence": list(map(list, self.events))}

    def details(self) -> list[str]:
        if not (self.core and self._is_more_than_core):
            return []
        counts = f"{self.core_count:,} against {brief(self.expected or 0, 'expected')}"
        return [f"tested by {self.core[0]} > {self.core[1]}: {counts}"]

    def workings(self) -> list[str]:
        if not self.funnel:
            return []
        times = ["", *(f" after {duration(seconds)}" for seconds in self.step_seconds or ())]
        steps = zip_longest(self.parts, self.funnel, times, fillvalue="")
        return ["funnel: " + " > ".join(f"{', '.join(part)} {count:,}{time}" for part, count, time in steps)]

    def _against_chance(self, result: Result, split: Split, expected: float, name: Name) -> str:
        took = plural(self.count, result.unit) + self.whose(result)
        text = f"{self._share_of_funnel(result, name)}In all, {took} took this route"
        if self._is_more_than_core:
            step = f"from {in_turn(split.given, name)} to {in_turn(split.then, name)}"
            text += f". The tested step, {step}, is in {self._tested_count:,}"
        text += f", where {brief(expected, 'expected')} would be expected with their events shuffled."
        if self.rate is not None and self.overall_rate is not None:
            reached, overall = percents(self.rate, self.overall_rate)
            text += f" Of those on the step before, {reached} reached its end; of all, {overall}."
        return text

    def _share_of_funnel(self, result: Result, name: Name) -> str:
        """A sentence to start with: how many took all of it, of those that began it. Empty without a funnel."""
        if not (self.funnel and self.count and len(self.parts) > 1):
            return ""
        gap = self.matching.max_gap
        way = "went straight on" if gap == 0 else "went on"
        between = f", with at most {plural(gap, 'event')} between steps" if gap else ""
        began = f"{plural(self.funnel[0], result.unit)} that reached {in_turn(self.parts[:1], name)}"
        return (
            f"{percent(self.count / self.funnel[0])} of the {began} {way} to {in_turn(self.parts[1:], name)}{between}. "
        )

    @classmethod
    def baseline(cls, result: Result, name: Name = printable) -> str:
        return (
            f"Chance is the same events in another order, within each {result.unit}. "
            "A step must also go mostly this way, and not just because one event was popular earlier. "
            "It must stand out from the steps like it, too."
        )

    def _recounted(self, result: Result, there: dict[str, float]) -> str:
        return f"{plural(int(there['core_count']), result.unit)} took the tested step{where_expected(there)}"

    def row_test(self) -> RowTest:
        return RowTest([list(map(str, event)) for event in self.events], matching=self.matching)

    @classmethod
    def _count_in(cls, findings: Sequence[Self], other: Database) -> tuple[Candidates, Columns]:
        """Each is tested by the same step there."""
        other = other.matched(findings[0].matching)
        there = cls._as_candidates(findings, other)
        cores = [[[item] for item in finding.core or finding.items[:1]] for finding in findings]
        steps = there.step_chance.steps = weakest_steps(other, Patterns.named(cls.kind, other.vocabulary, cores))
        return there, cls._counted(there) | {"expected": steps.expected.tolist(), "core_count": steps.counts.tolist()}


def _cores(picked: Candidates) -> Columns:
    """The step to which each pattern's `expected` and `p_chance` belong."""
    vocabulary, steps = picked.patterns.vocabulary, picked.step_chance.steps
    columns: Columns = {name: [None] * len(picked) for name in ("core", "core_count", "split")}
    for place, (a, b) in enumerate(steps.items.tolist()):
        if not math.isnan(steps.expected[place]):
            columns["core"][place] = vocabulary.items([a]) + vocabulary.items([b])
            columns["core_count"][place] = int(steps.counts[place])
            sides = [vocabulary.spell([a])], [vocabulary.spell([b])]
            columns["split"][place] = Split(*sides, round(float(steps.trials[place])))
    return columns
