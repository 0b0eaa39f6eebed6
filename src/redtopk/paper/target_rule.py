"""A rule that ends in a value of the target, which the paper's methods take for an item."""

from dataclasses import dataclass

import numpy as np

from ..candidates.counted import Candidates
from ..chance.inference import risk_ratio
from ..results import outcomes
from ..results.digits import Digits
from ..results.finding import Columns, Name
from ..results.patterns import Rule, Split, in_turn
from ..results.result import Result
from ..results.row_test import RowTest


@dataclass(kw_only=True, repr=False, eq=False)
class TargetRule(Rule):
    rows: int  # that meet its conditions
    rate: float
    overall_rate: float
    risk_ratio: float
    risk_ratio_low: float
    risk_ratio_high: float
    cases_covered: float  # as `covered`, among those with its target

    @classmethod
    def _columns(cls, picked: Candidates) -> Columns:
        table, heads = picked.rule_counts, picked.patterns.side(1)
        targets = heads.fold(np.maximum, heads.values)
        covered, tidsets = np.empty(len(picked)), picked.database.tidsets(picked.patterns)
        for target in set(targets.tolist()):
            covered[targets == target] = tidsets.covered(np.flatnonzero(targets == target))
        numbers = {"rows": table.a.astype(int), "rate": table.ab / table.a, "overall_rate": table.b / table.n}
        numbers |= risk_ratio(table.n, table.a, table.b, table.ab, picked.chance.design_effect)
        numbers["cases_covered"] = covered / table.b
        return super()._columns(picked) | {name: values.tolist() for name, values in numbers.items()}

    @classmethod
    def table_columns(cls, result: Result) -> list[str]:
        return list(outcomes.TABLE)

    def headline(self, result: Result) -> str | None:
        targets = (",".join(rule.parts[-1]) for rule in result.findings)
        digits = outcomes.table_digits([rule.numbers() for rule in result.findings], "rate")
        return outcomes.shared_outcome(targets, digits.level(self.overall_rate))

    def _against_chance(self, result: Result, split: Split, expected: float, name: Name) -> str:
        by_chance = expected / split.count
        level = Digits.apart([(self.rate, self.overall_rate), (self.rate, by_chance)], is_share=True).level
        text = f"{self._given(result, split, name)}, {level(self.rate)} had {in_turn(split.then, name)}, "
        text += f"against {level(self.overall_rate)} of all."
        text += outcomes.risk_sentence(self.risk_ratio, self.risk_ratio_low, self.risk_ratio_high)
        return f"{text} {self._by_chance(result, level(by_chance))}" if result.adjusted_for else text

    def row_test(self) -> RowTest:
        return RowTest.of_items(self.lhs)
