"""Rules for a yes-or-no outcome, by each tool: `learner(table, y, is_train, k)`. Each imports only what it needs."""

import operator
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

Test = tuple[Any, str, Any]  # column, operator, value
OPERATORS = {"=": operator.eq, "<=": operator.le, ">": operator.gt, "is missing": lambda cells, _: cells.isna()}


class Rule(NamedTuple):
    holds: np.ndarray  # in each row of the table, held out or not
    conditions: int


def _rule(table: pd.DataFrame, tests: Iterable[Test]) -> Rule:
    """Two bounds on the same side of a column count as one condition."""
    tests = list(tests)
    holds = reduce(operator.and_, (OPERATORS[sign](table[column], value) for column, sign, value in tests))
    return Rule(holds.to_numpy(bool), len({test[:2] for test in tests}))


def _numbers(table: pd.DataFrame) -> pd.DataFrame:
    """One-hot text, and for a missing number the median and a flag. The columns are numbered."""
    numbers = table.select_dtypes("number")
    words = pd.get_dummies(table.drop(columns=numbers.columns), dummy_na=True)
    both = pd.concat([numbers.fillna(numbers.median()), numbers.isna(), words], axis=1)
    return pd.DataFrame(both.loc[:, both.any().to_numpy()].to_numpy(float))


def ours(table: pd.DataFrame, y: np.ndarray, is_train: np.ndarray, k: int, method: str | None = None) -> list[Rule]:
    import redtopk

    def parsed(item: str) -> Test:
        column, sign, text = re.split("(<=|>|=)", item, maxsplit=1)
        return column, sign, float(text) if table[column].dtype.kind in "if" else text

    def typed(column: str, sign: str, value: Any) -> Test:
        return parsed(f"{column}={value}") if sign == "=" else (column, sign, value)

    rules = []
    train = table.assign(outcome=np.where(y, "yes", "no"))[is_train]
    for pick in redtopk.mine(train, k=k, method=method, target="outcome=yes"):
        tests = [typed(*test) for test in pick.conditions] if pick.conditions else map(parsed, pick.lhs)
        rules.append(_rule(table, tests))
        assert rules[-1].holds[is_train].sum() == pick.rows, f"{pick.pattern} was misread"
    return rules


def pysubgroup(table: pd.DataFrame, y: np.ndarray, is_train: np.ndarray, k: int) -> list[Rule]:
    import pysubgroup as ps

    table = table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), object))
    train = table.assign(outcome=y)[is_train]
    selectors, target = ps.create_selectors(train, ignore=["outcome"]), ps.BinaryTarget("outcome", True)
    found = ps.BeamSearch().execute(ps.SubgroupDiscoveryTask(train, target, selectors, ps.WRAccQF(), k, depth=3))
    return [Rule(group.covers(table), len(group.selectors)) for _, group in found.to_descriptions()]


def _splits(node: Any, split: Callable[[Any], tuple | None], path: tuple[Test, ...] = ()) -> Iterator[list[Test]]:
    """A rule for each split: the path to its left side. A regression on these can fit every leaf."""
    if parts := split(node):
        column, threshold, left, right = parts
        yield [*path, (column, "<=", threshold)]
        yield from _splits(left, split, (*path, (column, "<=", threshold)))
        yield from _splits(right, split, (*path, (column, ">", threshold)))


def tree(table: pd.DataFrame, y: np.ndarray, is_train: np.ndarray, k: int) -> list[Rule]:
    from sklearn.tree import DecisionTreeClassifier

    table = _numbers(table)
    fit = DecisionTreeClassifier(max_leaf_nodes=k + 1, random_state=0).fit(table[is_train], y[is_train]).tree_
    nodes = list(zip(fit.feature, fit.threshold, fit.children_left, fit.children_right, strict=True))
    return [_rule(table, tests) for tests in _splits(0, lambda i: nodes[i] if fit.children_left[i] >= 0 else None)]


def figs(table: pd.DataFrame, y: np.ndarray, is_train: np.ndarray, k: int) -> list[Rule]:
    from imodels import FIGSClassifier

    def split(node: Any) -> tuple | None:
        return node.left and (node.feature, node.threshold, node.left, node.right)

    table = _numbers(table)
    fit = FIGSClassifier(max_rules=k, random_state=0).fit(table[is_train].to_numpy(), y[is_train].astype(int))
    return [_rule(table, tests) for root in fit.trees_ for tests in _splits(root, split)]


def rulefit(table: pd.DataFrame, y: np.ndarray, is_train: np.ndarray, k: int, most: int | None = None) -> list[Rule]:
    """The lasso keeps up to `most` rules, or else k. They are ranked by Friedman and Popescu's importance."""
    from imodels import RuleFitClassifier

    table = _numbers(table)
    fit = RuleFitClassifier(max_rules=most or k, include_linear=False, cv=False, random_state=0)
    with warnings.catch_warnings(action="ignore"):  # scikit-learn deprecates how imodels asks for a lasso
        fit.fit(table[is_train].to_numpy(), y[is_train].astype(int))
    ranked = sorted(fit.rules_without_feature_names_, key=lambda r: -(r.args[0] ** 2) * r.support * (1 - r.support))
    return [
        _rule(table, ((int(name.removeprefix("X_")), sign, float(value)) for name, sign, value in rule.terms))
        for rule in ranked[:k]
    ]


# These rank their rules, so the first five of ten are their five. The others are fitted for each k.
RANKED = {
    "redtopk": ours,
    "`-m mms`": partial(ours, method="mms"),
    "pysubgroup": pysubgroup,
    "RuleFit, best of 30": partial(rulefit, most=30),
}
LEARNERS = RANKED | {"RuleFit, k rules": rulefit, "FIGS": figs, "Tree": tree}
