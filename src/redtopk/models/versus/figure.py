"""Why a figure differs between the sides: lines that changed unlike the rest, and columns whose mix moved."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from heapq import merge
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from ...candidates.filters import Filters
from ...chance.changes import TINY, ChangeFit, Evidence, TotalFit
from ...chance.clusters import Clusters
from ...chance.figure import Figure
from ...chance.ratio_change import RatioFit
from ...chance.sides import NEW_SHARE
from ...chance.surprise import CHANCE, p_of_group
from ...counting import Database
from ...data.conditions import Condition
from ...data.errors import UsageError
from ...data.wording import option, quote
from ...results.finding import in_braces
from ...results.result import Summary
from ..subgroups.limits import MOST_CONDITIONS, Limits
from ..subgroups.naming import names_of
from ..subgroups.study import Definition, Study
from .columns import Values, cells_of, columns_of, levels_of, tells_side
from .contrast import Claim, Contrast, interval
from .findings import MIX, NEW, RATE, TOTAL, GroupChange, column_of
from .lines import Lines, Verdict
from .mix import MixStep, reweighted
from .prices import price_and_volume
from .words import digits_for, in_words

_MOST_TELLING = 100  # conditions of a column that tells the side; with more, they are things such as customers
_FORESIGHT = 3  # lines of a table of sums that are found before any is judged
_FEWEST_BESIDE_OUTLIER = 20
_CELLS_A_LINE = 8  # in a small table of sums, more lines would fit its noise away


class Line(NamedTuple):
    """A group of the search, in the rows that no line above it has."""

    group: Definition
    conditions: tuple[Condition, ...]
    inside: np.ndarray
    compared: np.ndarray  # the same, or for a one-sided line with the rows before that meet its other conditions
    named: set[str]  # the columns of which it names a value or a period

    @property
    def is_new(self) -> bool:
        return self.compared is not self.inside


class FigureContrast(Contrast):
    finding_type = GroupChange

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        outcome, sides = database.outcome, self.sides
        assert outcome
        if len(outcome.cases) > 1:
            cause = f"{option('versus')} needs a target that is yes or no, or a number; name one value"
            raise UsageError(f"{cause}, such as {quote(outcome.cases[0])}")
        self._outcome = str(outcome.cases[0]) if outcome.cases else outcome.column
        self._study = Study(database, [])
        self._study.clusters = Clusters((), sides.weights)  # a line that only they explain is listed, and marked
        self._vocabulary = self._study.groups.vocabulary
        figure = Figure.of(outcome)
        self._sizes = sides.each * figure.b
        columns = columns_of(self._study, sides, figure.a)
        is_telling = [tells_side(column, sides.each) for column in columns]
        self._telling = list(compress(columns, is_telling))
        self._columns = [column for column, tells in zip(columns, is_telling, strict=True) if not tells]
        controls = [column for column in self._columns if column.name not in self._study.groups.dates]
        if self.index.by_size:
            controls.append(Values("", self.index.stratum, np.zeros(0, np.intp)))
        cells = cells_of(controls, len(figure.a)) if figure.are_sums or outcome.is_total else None
        self._most_fitted = math.inf if cells is None else max(2, (cells.max() + 1) // _CELLS_A_LINE)
        self._steps: list[MixStep] = []
        self._change: ChangeFit
        if cells is not None and outcome.is_total:
            self._change = TotalFit(figure.a, sides, cells)
        else:
            tamed = figure.tamed(sides)
            adjusted = [column for column in controls if column.name in self.side.adjusted]
            self._steps = reweighted(controls, adjusted, self._sizes, sides.each[0] * tamed)
            levels = levels_of(controls, figure, tamed, sides)
            self._change = RatioFit(figure, tamed, sides, self._reweighting, levels, cells)

    @property
    def _reweighting(self) -> np.ndarray:
        return self._steps[-1].new if self._steps else np.ones(len(self.sides.weights))

    @property
    def possible(self) -> int:
        return len(self._vocabulary) * (len(self._vocabulary) + 1) // 2

    def search(self, filters: Filters, k: int) -> list[Claim]:
        limits = Limits.of(filters, self._vocabulary, None, self.index.total, is_higher_only=False)
        limits = limits._replace(sizes=range(1, min(filters.max_size or MOST_CONDITIONS, MOST_CONDITIONS) + 1))
        excluded = ~limits.allowed
        for column in self._telling:
            limits.allowed[self._mere_sides(column)] = False
        split_dates = [column.name for column in self._telling if column.name in self._study.groups.dates]
        groups = Lines(self._study, self._change, limits, split_dates).find(k, self._judge)
        while groups and self._most_fitted < math.inf and not all(are_sure := self._beat_rows(groups)):
            groups = groups[: are_sure.index(False)]
        lines = [self._claim(line) for line in self._lines(groups)]
        mixes = [claim for step in self._steps if (claim := self._mix_claim(step, excluded))]
        mixes.sort(key=lambda claim: -claim.surprise)
        return [claim._replace(surprise=0) for claim in merge(lines, mixes, key=lambda claim: -claim.surprise)][:k]

    def _mere_sides(self, column: Values) -> np.ndarray:
        """Of a column that tells the side, the conditions that only choose a part of one. A date gives periods."""
        conditions = column.conditions
        if isinstance(self._change, TotalFit):  # such a month's total went from nothing
            return conditions if len(conditions) <= _MOST_TELLING else conditions[:0]
        if column.name in self._study.groups.dates:
            return conditions
        before, after = self._study.groups.singles(self._sizes / self._sizes.sum(axis=1, keepdims=True))[:, conditions]
        is_cut = [self._vocabulary.condition(item).operator.is_order for item in conditions]
        return conditions[is_cut & (before > NEW_SHARE * after)]

    def _lines(self, groups: Sequence[Definition]) -> list[Line]:
        """This also estimates the noise that they leave."""
        study, change = self._study, self._change
        numbers, lines = np.zeros(len(change.y), np.intp), list[Line]()
        for group in groups:
            is_left = numbers == 0
            compared = inside = is_left & study.flags(group.conditions, group.cuts)
            shared = tuple(item for item in group.conditions if not self._is_new(study.flags((item,), group.cuts)))
            if len(shared) < len(group.conditions):
                compared = inside | (is_left & ~self.sides.is_after & study.flags(shared, group.cuts))
            lines.append(Line(group, study.conditions_of(group), inside, compared, study.named(group)))
            numbers[inside] = len(lines)
        change.estimate_noise(np.where(numbers > self._most_fitted, 0, numbers))
        return lines

    def _is_new(self, flags: np.ndarray) -> bool:
        if isinstance(self._change, TotalFit):
            return False
        before, after = self._sizes @ flags / self._sizes.sum(axis=1)
        return after > 0 and before <= NEW_SHARE * after

    def _evidence(self, lines: Sequence[Line], first: int = 0) -> Iterator[Evidence]:
        """Of each line from the `first` on, against the rows that were left."""
        is_left = self.sides.weights > 0
        for number, line in enumerate(lines):
            if number >= first:
                self._change.among(is_left)
                yield self._change.evidence(line.inside, line.compared, line.named)
            is_left = is_left & ~line.inside

    def _p_chance(self, line: Line, surprise: float) -> float:
        possible = sum(math.log(cut.tried) for cut in line.group.cuts.values())
        if isinstance(self._change, TotalFit):  # by its share of the amounts, or thousands of products would hide it
            share = max(self._amounts @ line.inside, TINY)
            possible += len(line.conditions) * math.log(max(self._conditions_met, 1)) - math.log(share)
        else:
            possible += self._study.log_possible(line.group)
        return p_of_group(surprise, possible, len(line.conditions))

    @cached_property
    def _amounts(self) -> np.ndarray:
        """Each row's share of all the amounts, whatever their signs."""
        amounts = self.sides.weights * abs(self._change.y)
        return amounts / max(amounts.sum(), TINY)

    @cached_property
    def _conditions_met(self) -> float:
        """By a row, on average."""
        return float(self._study.groups.singles(self._amounts[None]).sum())

    def _beat_rows(self, groups: Sequence[Definition]) -> list[bool]:
        lines = self._lines(groups)
        pairs = zip(lines, self._evidence(lines), strict=True)
        return [self._p_chance(line, evidence.of_rows) <= CHANCE for line, evidence in pairs]

    def _judge(self, groups: Sequence[Definition]) -> Verdict:
        lines = self._lines(groups)
        [evidence] = self._evidence(lines, first=len(lines) - 1)
        passed = sum(self._p_chance(lines[-1], surprise) <= CHANCE for surprise in evidence)
        # In a table of sums, a line that is yet to be found passes for noise.
        is_early = self._most_fitted < math.inf and len(groups) < min(self._most_fitted, _FORESIGHT)
        return Verdict(max(passed, is_early))

    def _claim(self, line: Line) -> Claim:
        """Its surprise is for now its size, by which lines and mixes are listed."""
        contribution = self._contribution(line)
        change = TOTAL if isinstance(self._change, TotalFit) else NEW if line.is_new else RATE
        return Claim(change, tuple(map(str, line.conditions)), contribution > 0, abs(contribution), group=line.group)

    def _contribution(self, line: Line) -> float:
        before, after = self.sides.each
        figure = self._change.figure
        moved = figure(after * line.inside) - figure(before * self._reweighting * line.compared)
        if isinstance(self._change, TotalFit):
            return moved
        return float(np.nan_to_num(moved * self._share_after(line)))

    def _moved_by(self, step: MixStep) -> float:
        before = self.sides.each[0]
        return self._change.figure(before * step.new) - self._change.figure(before * step.old)

    def _mix_surprise(self, step: MixStep) -> float:
        assert isinstance(self._change, RatioFit)
        before = self.sides.each[0]
        return self._change.mix_surprise(step.column.codes, before * step.old, before * step.alone)

    def _mix_p_chance(self, surprise: float) -> float:
        return p_of_group(surprise, math.log(max(len(self._columns), 1)), 1)

    def _mix_claim(self, step: MixStep, excluded: np.ndarray) -> Claim | None:
        """It names the value that moved most, and of two the one that grew."""
        conditions = step.column.conditions[~excluded[step.column.conditions]]
        is_sure = self._mix_p_chance(self._mix_surprise(step)) <= CHANCE or step.column.name in self.side.adjusted
        if not len(conditions) or not is_sure:
            return None
        before, after = self._sizes[0] * step.old, self._sizes[1]
        [moves] = self._study.groups.singles((after / after.sum() - before / before.sum())[None])
        item = int(conditions[(abs(moves) + 1e-6 * moves)[conditions].argmax()])
        moved = self._moved_by(step)
        return Claim(MIX, (self._vocabulary.names[item],), moved > 0, abs(moved), group=Definition(0, (item,)))

    def measure(self, claims: Sequence[Claim]) -> list[dict[str, Any]]:
        groups = [
            claim.group or Definition(0, tuple(sorted(map(self._vocabulary.find, claim.names)))) for claim in claims
        ]
        self._listed = self._lines([group for group, claim in zip(groups, claims, strict=True) if claim.change != MIX])
        self._change.among(self.sides.weights > 0)
        self._overall = self._change.difference(self.sides.weights > 0)
        self._digits = digits_for(self._change.statistic, *self._overall)
        lines = iter(zip(self._listed, list(self._evidence(self._listed)), strict=True))
        rows = []
        for claim, group in zip(claims, groups, strict=True):
            if claim.change == MIX:
                inside = self._study.flags(group.conditions, {})
                line = Line(group, (), inside, inside, set())
                step = next((step for step in self._steps if group.conditions[0] in step.column.conditions), None)
                contribution, surprise = (self._moved_by(step), self._mix_surprise(step)) if step else (0.0, 0.0)
            else:
                line, evidence = next(lines)
                contribution, surprise = self._contribution(line), evidence.of_clusters
            if (contribution > 0) != claim.is_up and abs(contribution) > self._margin(line):
                surprise = 0.0
            p = self._mix_p_chance(surprise) if claim.change == MIX else self._p_chance(line, surprise)
            rows.append(
                self._row(claim, line) | {"significance": surprise, "p_chance": p, "contribution": contribution}
            )
        return rows

    def _margin(self, line: Line) -> float:
        """Of its contribution. A line that stood still while the others moved has no direction."""
        if isinstance(self._change, TotalFit):
            return 0
        return np.nan_to_num(self._change.difference(line.compared, line.named).margin) * self._share_after(line)

    def _share_after(self, line: Line) -> float:
        return float(self._sizes[1] @ line.inside / self._sizes[1].sum())

    def _row(self, claim: Claim, line: Line) -> dict[str, Any]:
        change = self._change
        before, after, margin = change.difference(line.compared, line.named)
        is_known = min(line.group.conditions) >= 0
        row: dict[str, Any] = {"lhs": claim.names, "parts": [list(claim.names)], "conditions": ()}
        if is_known:
            row = names_of(self._study, line.group)
        row |= {"pattern": in_braces(row["parts"][0]), "items": row["lhs"]}
        sizes = abs(change.y) * self.sides.each if isinstance(change, TotalFit) else self._sizes
        row["share_before"], row["share_after"] = (sizes @ line.inside / sizes.sum(axis=1).clip(min=TINY)).tolist()
        name = column_of(change.statistic)
        row |= {f"{name}_before": before, f"{name}_after": after} | interval(before, after, margin)
        if self._steps and claim.change != MIX:
            row["reweighted_before"] = change.figure(self.sides.each[0] * self._reweighting * line.compared)
        return row | {
            "outcome": self._outcome,
            "statistic": change.statistic,
            "inside": line.inside,
            "digits": self._digits,
        }

    def summary(self, findings: Sequence[GroupChange], unit: str) -> Summary:
        change, sides, (before, after, margin) = self._change, self.sides, self._overall
        rest = ~np.any([sides.weights == 0, *(line.inside for line in self._listed)], axis=0)
        then, now = (change.figure(own * rest) for own in sides.each)
        remainder = after - before - sum(finding.contribution for finding in findings)
        figures: dict[str, Any] = {
            "outcome": self._outcome,
            "statistic": change.statistic,
            "before": before,
            "after": after,
        }
        figures |= interval(before, after, margin)
        figures |= {"relative": after / before - 1 if before > 0 and after >= 0 else math.nan}
        own = self._contribution(Line(Definition(0, ()), (), rest, rest, set()))
        figures |= {"rest": remainder, "rest_before": then, "rest_after": now, "rest_mix": remainder - own}
        if self._steps:
            figures["at_same_mix"] = after - change.figure(sides.each[0] * self._reweighting)
            figures["rest_reweighted_before"] = change.figure(sides.each[0] * self._reweighting * rest)
        if len(self.side.others) > 1:
            figures["others"] = {name: change.figure(sides.each[0] * flags) for name, flags in self.side.others.items()}
        if self.index.outcome and self.index.outcome.denominators is not None:
            figures |= zip(("denominator_before", "denominator_after"), self._sizes.sum(axis=1).tolist(), strict=True)
        if isinstance(change, TotalFit) and sides.days:
            figures |= zip(("days_before", "days_after"), sides.day_counts.tolist(), strict=True)
        if self.side.items is not None and self.side.quantities is not None:
            figures["split"] = price_and_volume(self.side.items, self.side.quantities, change.y, sides.each)
        return in_words(self._record(**figures)["versus"], findings, self.side, unit)

    def notes(self) -> list[str]:
        """A word on one row that moves a mean by as much as all the noise of the others."""
        if self._change.statistic != "mean" or not self.index.outcome:
            return []
        values, weights = self.index.outcome.values, self.sides.weights
        squares = weights * (values - np.average(values, weights=weights)) ** 2
        row = int(np.where(weights == 1, squares, 0).argmax())
        if squares[row] <= squares.sum() / 2 or self.sides.totals.min() < _FEWEST_BESIDE_OUTLIER:
            return []
        before, after = (self._change.figure(own * (np.arange(len(own)) != row)) for own in self.sides.each)
        side, level = self.side.names[int(self.sides.is_after[row])], digits_for("mean", before, after, 0).level
        without = f"without it, the mean goes from {level(before)} to {level(after)}"
        return [
            f"one row of {side} has {quote(self._outcome)} at {values[row]:,.15g}, far beyond all others; {without}"
        ]
