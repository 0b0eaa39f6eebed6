"""From groups in a study's ids to findings, each with its numbers given those before it."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from ...chance.ratios import Ratio, Shares
from ...chance.regression import Rate
from ...chance.surprise import p_of_group
from ...counting.index import as_bits
from ...data.csr import CSR
from ...measures.counts import RuleCounts
from ...results.finding import in_braces, rows_of
from ...results.patterns import rule_measures
from ..subgroups.naming import names_of
from ..subgroups.study import Definition, Study
from .findings import Group, MeanGroup, RateGroup, RatioGroup


def describe(study: Study, groups: Sequence[Definition]) -> Sequence[Group]:
    fit = study.targets[0].fit
    rows = [row | {"study": study, "definition": own} for row, own in zip(_rows(study, groups), groups, strict=True)]
    if isinstance(fit, Ratio):
        return RatioGroup.ranked(row | {"is_share": isinstance(fit, Shares)} for row in rows)
    return (RateGroup if isinstance(fit, Rate) else MeanGroup).ranked(rows)


def _rows(study: Study, groups: Sequence[Definition]) -> Iterator[dict[str, Any]]:
    index, vocabulary = study.index, study.groups.vocabulary
    covered, reached = np.zeros(len(index.transactions), bool), dict[int, np.ndarray]()
    for group, effect in zip(groups, study.replay(groups), strict=True):
        target, row, inside, size = study.targets[group.target], effect.numbers, effect.inside, len(group.conditions)
        fit, weights = target.fit, target.fit.weights
        row["p_chance"] = p_of_group(effect.evidence, study.log_possible(group) + math.log(len(study.targets)), size)
        if isinstance(fit, Ratio):
            weights = index.transactions.float_weights()
        elif isinstance(fit, Rate):
            inside, cases = inside & fit.y, fit.weights @ fit.y
            reached[group.target] = reached.get(group.target, False) | (inside & effect.is_higher)
            row["cases_covered"] = float(fit.weights @ reached[group.target] / max(cases, 1))
            if effect.is_higher:
                counts = RuleCounts(int(fit.total), *np.array([[row["rows"]], [cases], [row["count"]]]))
                row |= rows_of(rule_measures(counts))[0]
        covered |= inside
        if index.sales and not index.outcome:
            items = CSR.from_lists([[*group.conditions, vocabulary.find(str(target.name))]])
            [value] = index.sales.value(items).tolist()
            row |= {"value": value, "excess_value": value * (1 - row["expected"] / row["count"])}
        yield (
            _names(study, group, target.if_higher if effect.is_higher else target.if_lower)
            | row
            | {
                "outcome": str(target.name),
                "direction": "higher" if effect.is_higher else "lower",
                "significance": effect.surprise,
                "gain": effect.surprise,
                "support": row["count"] / index.total,
                "covered": float(weights @ covered) / index.total,
                "find_tids": partial(as_bits, inside),
            }
        )


def _names(study: Study, group: Definition, head: Any) -> dict[str, Any]:
    names = names_of(study, group)
    names["parts"].append([str(head)])
    return names | {
        "pattern": " => ".join(map(in_braces, names["parts"])),
        "items": tuple(sorted((*names["lhs"], head), key=str)),
        "rhs": (head,),
        "given": study.groups.vocabulary.items(group.given),
    }
