"""The target of a table, as a value for each transaction."""

from dataclasses import replace

import numpy as np

from ..data.conditions import Condition, Operator
from ..data.schema import Role, Type
from ..data.transactions import Outcome, Provenance, Transactions
from ..data.wording import option, quote, setting
from ..reading.columns.cells import FEW_VALUES
from ..reading.columns.conditions import evaluate, holds_as_typed
from ..reading.columns.names import Hint
from ..reading.columns.rows import Rows
from ..reading.columns.values import categories, numbers
from ..reading.question import BASKET_VALUE, Needs, TargetColumn
from .binning import has_few_values
from .target_items import add_target_items, heads_of_groups, why_no_items

MAX_VALUES = 1000  # of a column that is a target or is adjusted for


def per_transaction(values: np.ndarray, rows: Rows, col: int, named_by: str, unit: str) -> np.ndarray:
    """A value for each transaction, from one for each row. It must be the same on all the rows of a transaction."""
    if rows.owners is None:
        return values
    firsts = _firsts(values, rows.owners)
    differs = firsts.take(rows.owners) != values
    if differs.any():
        cause = (
            f"{option(named_by)} needs a column that is constant within a {unit}, and {rows.title(col)} changes here"
        )
        if named_by == "target" and values.dtype.kind == "f" and unit == "basket":
            cause += f". For its total in each basket, add {setting(value_column=rows.schema[col].name)}"
        raise rows.error(differs, cause)
    return firsts


def _firsts(values: np.ndarray, owners: np.ndarray) -> np.ndarray:
    firsts = np.zeros(int(owners.max()) + 1, values.dtype)
    firsts[owners[::-1]] = values[::-1]
    return firsts


def is_known(target: TargetColumn, rows: Rows) -> np.ndarray:
    """Which rows have a value for the target."""
    if target.denominator is not None:
        return _has_ratio(rows, target.col, target.denominator)
    if _is_total(target, rows) or rows.columns[target.col].is_ticked():
        return np.ones(len(rows), bool)
    if target.condition:
        return evaluate(target.condition, rows, "target").is_known
    return ~rows.columns[target.col].is_blank()


def _has_ratio(rows: Rows, above: int, below: int) -> np.ndarray:
    """0 of 0 is no value, and neither is an empty cell."""
    numerators, denominators = _finite(rows, above), _finite(rows, below)
    is_known = ~np.isnan(numerators + denominators) & ((numerators != 0) | (denominators != 0))
    if (is_bad := is_known & (denominators <= 0)).any():
        row = is_bad.argmax()
        found = f"{rows.title(above)} is {numerators[row]:g} where {rows.title(below)} is {denominators[row]:g}"
        fix = setting(where=f"{rows.schema[below].name}>0")
        raise rows.error(is_bad, f"{found}, and a denominator must be above 0; correct it, or leave it out with {fix}")
    return is_known


def _finite(rows: Rows, col: int) -> np.ndarray:
    cells = numbers(rows, col)
    if np.isinf(cells).any():
        raise rows.error(np.isinf(cells), f"the value in {rows.title(col)} is infinite")
    return cells


def _is_total(target: TargetColumn, rows: Rows) -> bool:
    return (
        len(target.cols) == 1
        and not target.condition
        and rows.schema[target.col].role in (Role.AMOUNT, Role.UNIT_PRICE)
    )


def of_rows(target: TargetColumn, rows: Rows, needs: Needs) -> Outcome:
    """The target's value in each row: the case that the row is, or its number if the column has many."""
    col, name = target.col, target.name
    if target.denominator is not None:
        return Outcome(name, numbers(rows, col), denominators=numbers(rows, target.denominator))
    if needs.cases:
        flags = [holds_as_typed(case._replace(column=name), rows) for case in needs.cases]
        return Outcome(name, np.select(flags, range(len(flags)), len(flags)), needs.cases)
    if target.condition:
        is_case = evaluate(target.condition, rows, "target").holds
        return Outcome(name, (~is_case).view(np.int8), (target.condition,))
    if rows.columns[col].is_ticked():
        ticks = tuple(Condition(name, Operator.EQUAL, value) for value in categories(rows, col).names)
        return Outcome(name, rows.columns[col].is_blank().view(np.int8), ticks)
    is_id = rows.profiles[col].is_named_as(Hint.KEY, Hint.JOINED_ID) and col not in rows.reading.given_types
    is_number = rows.schema[col].type is Type.NUMBER and not is_id
    if needs.cases == () or (is_number and not has_few_values(rows, col, needs)):
        return Outcome(name, _finite(rows, col))
    codes, values, _ = categories(rows, col)
    if len(values) > MAX_VALUES:
        example = quote(f"{name}={values[0]}")
        cause = f"{target.cite()} has {len(values):,} values; give a condition, such as {example}"
        raise rows.sample.origin.error(None, cause)
    return Outcome(name, codes, tuple(Condition(name, Operator.EQUAL, value) for value in values))


def with_target(
    transactions: Transactions, rows: Rows, target: TargetColumn, needs: Needs, provenance: Provenance
) -> Transactions:
    """The transactions with their target. Of a column's two values, the rarer is the one to explain."""
    outcome = _of_transactions(transactions, rows, target, needs, provenance)
    levels = outcome.values if outcome.denominators is None else outcome.values / outcome.denominators
    if (levels == levels[0]).all() and not needs.schema:
        verdict = "one value"
        if target.condition:
            verdict = "never true" if outcome.values[0] else "always true"
        cause = f"{target.cite()} is {verdict} in these rows, so there is nothing to explain"
        raise rows.sample.origin.error(None, cause)
    if not needs.for_outcome:
        named = needs.conditions_on(rows.schema[target.col])
        heads = {
            head: per_transaction(holds_as_typed(head, rows), rows, target.col, "target", provenance.unit)
            for head in named
        }
        heads = heads_of_groups(outcome, needs.patterns.start(), heads)
        if not outcome.cases and not heads:
            raise rows.sample.origin.error(None, f"{target.cite()} {why_no_items(outcome)}")
        add_target_items(transactions, outcome, heads)
        return transactions
    if (
        not outcome.cases
        and len(target.cols) == 1
        and target.col not in rows.reading.given_types
        and _may_be_classes(outcome.values)
    ):
        fix = setting(column=f"{target.name}=label")
        provenance.notes.append(f"explained the mean of {quote(target.name)}; if its numbers are classes, give {fix}")
    if len(outcome.cases) == 2 and not needs.cases:
        rarer = 1 if np.average(outcome.values, weights=transactions.weights) <= 0.5 else 0
        outcome = Outcome(outcome.column, (outcome.values != rarer).view(np.int8), (outcome.cases[rarer],))
    return replace(transactions, outcome=outcome)


def _may_be_classes(values: np.ndarray) -> bool:
    """Whether they are a few small whole numbers."""
    return bool(values.min() >= -1 and values.max() <= FEW_VALUES + 1 and not (values % 1).any())


def _of_transactions(
    transactions: Transactions, rows: Rows, target: TargetColumn, needs: Needs, provenance: Provenance
) -> Outcome:
    if _is_total(target, rows) and transactions.amounts is not None and not _is_repeated_total(rows, target.col):
        provenance.notes.append(f"the target is each basket's total value, from {rows.title(target.col)}")
        return Outcome(BASKET_VALUE, transactions.baskets.fold(np.add, transactions.amounts))
    outcome = of_rows(target, rows, needs)
    if outcome.denominators is not None:
        return outcome._replace(values=_sums(outcome.values, rows), denominators=_sums(outcome.denominators, rows))
    return outcome._replace(values=per_transaction(outcome.values, rows, target.col, "target", provenance.unit))


def _sums(values: np.ndarray, rows: Rows) -> np.ndarray:
    """Each transaction's sum, unless each of its rows has that already."""
    if rows.owners is None:
        return values
    firsts = _firsts(values, rows.owners)
    return firsts if (firsts[rows.owners] == values).all() else np.bincount(rows.owners, values)


def _is_repeated_total(rows: Rows, col: int) -> bool:
    """Whether each line has the amount of its whole basket."""
    if rows.owners is None or rows.schema[col].role is not Role.AMOUNT or np.bincount(rows.owners).max() < 2:
        return False
    column = rows.columns[col]
    return not rows.by_transaction(column.codes)[1].any() and not column.is_blank().any()
