"""The numbers of the picks, by column: in their own transactions, and in others."""

import math
from functools import partial
from typing import Any

import numpy as np

from ..candidates.counted import Candidates
from ..candidates.scoring import Scoring
from ..chance.inference import risk_ratio
from ..chance.steps import as_patterns, weakest_steps
from ..chance.surprise import CHANCE
from ..counting import Database, count_parts
from ..data.errors import InputError
from ..data.patterns import Kind, Patterns
from ..data.wording import option
from ..measures.formulas import MEASURES, excess_value
from .funnels import funnels
from .result import Split

Columns = dict[str, list[Any]]


def statistics(picked: Candidates) -> Columns:
    columns = _counted(picked) | {
        "expected": _defined(picked.chance.expected),
        "p_chance": _defined(picked.chance.p_chance),
    }
    named = [_names(picked.patterns, pick) for pick in range(len(picked))]
    columns |= {name: [row[name] for row in named] for name in named[0]}
    columns["find_tids"] = [partial(_tids, picked.database, picked.patterns, pick) for pick in range(len(picked))]
    covered = picked.database.tidsets(picked.patterns).covered(np.arange(len(picked))) / picked.database.total
    columns["covered"] = covered.tolist()
    columns |= _cores(picked) if picked.patterns.kind is Kind.SEQUENCE else {"split": _splits(picked)}
    if picked.p_values is not None:
        columns["p_value"], columns["p_adjusted"] = picked.p_values.T.tolist()
    if picked.database.sales:
        columns |= {"value": picked.value.tolist(), "excess_value": _defined(excess_value(picked))}
    if picked.database.vocabulary.targets:
        columns |= _risks(picked)
    elif picked.heads and picked.patterns.kind is Kind.SEQUENCE:
        ends = count_parts(picked.database, picked.patterns.last_parts()).sum(axis=1)
        columns["rate"] = [float(steps[-1] / steps[-2]) if len(steps) > 1 else None for steps in funnels(picked)]
        columns["overall_rate"] = (ends / picked.database.total).tolist()
    return columns


def _tids(database: Database, patterns: Patterns, pattern: int) -> Any:
    return database.tids(patterns.take(np.array([pattern])))


def _names(patterns: Patterns, pattern: int) -> dict[str, Any]:
    names = {"pattern": patterns.spell(pattern), "items": patterns.vocabulary.items(patterns.items[pattern].tolist())}
    names["parts"], parts = patterns.spell_parts(patterns.codes[pattern]), patterns.named_parts(pattern)  # type: ignore[assignment]
    if patterns.kind is Kind.RULE:
        return names | {"lhs": parts[0], "rhs": parts[1]}
    return {**names, "events": tuple(parts)} if patterns.kind is Kind.SEQUENCE else names


def _defined(values: np.ndarray) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values.tolist()]


def _counted(picked: Candidates) -> Columns:
    names = ("support", "confidence", "lift", "leverage") if picked.patterns.kind is Kind.RULE else ("support",)
    columns = {"count": picked.counts.tolist()} | {name: MEASURES[name](picked.table).tolist() for name in names}
    if picked.database.has_customers:
        columns["customers"] = picked.chance.customers.tolist()
    return columns


def _splits(picked: Candidates) -> list[Split | None]:
    """Of an itemset, the rarer side is the given one."""
    patterns, splits = picked.patterns, list[Split | None]()
    counts = np.column_stack([side.sum(axis=1) for side in picked.split_chance.split_counts()[:2]]).tolist()
    is_left = patterns.codes.with_values(picked.split_chance.splits.is_left)
    for pick, (left, right) in enumerate(counts):
        sides = [patterns.spell_parts(patterns.codes[pick][is_left[pick] == side]) for side in (True, False)]
        if patterns.kind is Kind.ITEMSET and (right, sides[1]) < (left, sides[0]):
            sides, left = sides[::-1], right
        splits.append(None if math.isnan(picked.chance.expected[pick]) else Split(sides[0], sides[1], left))
    return splits


def _cores(picked: Candidates) -> Columns:
    """The step to which a sequential pattern's `expected` and `p_chance` belong."""
    vocabulary, columns = picked.patterns.vocabulary, Columns(core=[], core_count=[], split=[])
    for (a, b), count, expected, trials, *_ in zip(
        *(values.tolist() for values in picked.step_chance.steps), strict=True
    ):
        numbers = (
            vocabulary.items([a]) + vocabulary.items([b]),
            count,
            Split([vocabulary.spell([a])], [vocabulary.spell([b])], round(trials)),
        )
        for column, value in zip(columns.values(), numbers, strict=True):
            column.append(None if math.isnan(expected) else value)
    return columns


def _risks(rules: Candidates) -> Columns:
    table, targets = rules.rule_counts, rules.patterns.side(1).fold(np.maximum, rules.patterns.side(1).values)
    covered, tidsets = np.empty(len(rules)), rules.database.tidsets(rules.patterns)
    for target in set(targets.tolist()):
        covered[targets == target] = tidsets.covered(np.flatnonzero(targets == target))
    values = [
        table.ab / table.a,
        table.b / table.n,
        *risk_ratio(table.n, table.a, table.b, table.ab, rules.chance.design_effect),
        covered / table.b,
    ]
    names = ("rate", "overall_rate", "risk_ratio", "risk_ratio_low", "risk_ratio_high", "cases_covered")
    return {"rows": table.a.astype(int).tolist()} | {
        name: column.tolist() for name, column in zip(names, values, strict=True)
    }


def validation(picked: Candidates, scoring: Scoring | None, other: Database) -> Columns:
    """A pick has held if it beats chance there as a single test, since these transactions did not choose it."""
    if other.sequential != picked.database.sequential:
        raise InputError(
            f"{option('validate')} needs transactions of the same kind: one input has sequences and the other not"
        )
    other = other.matched(picked.database.matching)
    there = Candidates(picked.patterns.translate(other.vocabulary), other, picked.origin)
    if other.sequential:  # the same step is tested
        cores = as_patterns(picked.database, picked.step_chance.steps.items).translate(other.vocabulary)
        there.step_chance.steps = weakest_steps(other, cores)
    columns = _counted(there) | {"expected": there.chance.expected.tolist()}
    columns |= {"core_count": there.step_chance.steps.counts.tolist()} if other.sequential else {}
    # A score from a file cannot be recounted, nor can one that depends on the other candidates.
    if scoring and not scoring.measure.relative:
        scores = scoring.evaluate(there)
        columns = {
            "significance": (np.nan_to_num(scores, neginf=0) if scoring.allows_for_chance else scores).tolist()
        } | columns
    held, claimed = (there.chance.p_single <= CHANCE).tolist(), (picked.chance.surprise > 0).tolist()
    return {"validation": rows(columns), "held": [h if c else None for h, c in zip(held, claimed, strict=True)]}


def rows(columns: Columns) -> list[dict[str, Any]]:
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
