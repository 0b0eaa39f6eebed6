"""The target: a vector for the outcome model, or items for the rules of the paper's methods to end in."""

from dataclasses import replace

import numpy as np

from ..data.conditions import Condition, Operator
from ..data.csr import CSR, distinct, run_starts
from ..data.schema import Role, Type
from ..data.transactions import Outcome, Provenance, Transactions
from ..data.vocabulary import BLANK
from ..data.wording import option, quote, setting
from ..reading.cells import FEW_VALUES
from ..reading.columns import Rows
from ..reading.values import categories, numbers
from .conditions import evaluate, holds
from .question import Needs, TargetColumn

_TOTAL = "basket value"
MAX_VALUES = 1000  # of a column that is a target or is adjusted for
_LEAK = 0.01  # a column that leaves no more than this share of the errors of a blind guess gives the target away


def per_transaction(values: np.ndarray, rows: Rows, place: int, named_by: str, unit: str) -> np.ndarray:
    if rows.owners is None:
        return values
    firsts = _firsts(values, rows.owners)
    if (differs := firsts.take(rows.owners) != values).any():
        cause = (
            f"{option(named_by)} needs a column that is constant within a {unit}, and {rows.title(place)} changes here"
        )
        if named_by == "target" and values.dtype.kind == "f" and unit == "basket":
            cause += f". For its total in each basket, add {setting(value_column=rows.schema[place].name)}"
        raise rows.error(differs, cause)
    return firsts


def _firsts(values: np.ndarray, owners: np.ndarray) -> np.ndarray:
    firsts = np.zeros(int(owners.max()) + 1, values.dtype)
    firsts[owners[::-1]] = values[::-1]
    return firsts


def is_known(target: TargetColumn, rows: Rows) -> np.ndarray:
    if _is_total(target, rows):
        return np.ones(len(rows), bool)
    return (
        evaluate(target.condition, rows, "target").is_known
        if target.condition
        else ~rows.columns[target.place].is_blank()
    )


def _is_total(target: TargetColumn, rows: Rows) -> bool:
    return not target.condition and rows.schema[target.place].role in (Role.AMOUNT, Role.UNIT_PRICE)


def of_rows(target: TargetColumn, rows: Rows, needs: Needs) -> Outcome:
    """A bare column of numbers is a number. Of two values, the outcome model takes the rarer."""
    (name, kind, _), place = rows.schema[target.place], target.place
    if needs.cases:
        flags = [holds(case._replace(column=name), rows) for case in needs.cases]
        return Outcome(name, np.select(flags, range(len(flags)), len(flags)), needs.cases)
    if target.condition:
        is_case = evaluate(target.condition, rows, "target").holds
        return Outcome(name, (~is_case).view(np.int8), (target.condition,))
    is_many = kind is Type.NUMBER and np.count_nonzero(rows.columns[place].used()) > 100
    codes, values = (None, []) if is_many else categories(rows, place)[:2]
    if (
        codes is None
        or needs.cases == ()
        or (kind is Type.NUMBER and len(values) > (2 if needs.for_outcome else FEW_VALUES))
    ):
        if np.isinf(found := numbers(rows, place)).any():
            raise rows.error(np.isinf(found), f"the value in {rows.title(place)} is infinite")
        return Outcome(name, found)
    if len(values) > MAX_VALUES:
        example = quote(f"{name}={values[0]}")
        cause = f"{target.cite()} has {len(values):,} values; give a condition, such as {example}"
        raise rows.sample.origin.error(None, cause)
    return Outcome(name, codes, tuple(Condition(name, Operator.EQUAL, value) for value in values))


def with_target(
    transactions: Transactions, rows: Rows, target: TargetColumn, needs: Needs, provenance: Provenance
) -> Transactions:
    outcome = _of_transactions(transactions, rows, target, needs, provenance)
    if (outcome.values == outcome.values[0]).all() and not needs.schema:
        verdict = "one value" if not target.condition else "never true" if outcome.values[0] else "always true"
        cause = f"{target.cite()} is {verdict} in these rows, so there is nothing to explain"
        raise rows.sample.origin.error(None, cause)
    if not needs.for_outcome:
        _add_heads(transactions, outcome, rows, target, needs, provenance.unit)
        return transactions
    if len(outcome.cases) == 2 and not needs.cases:
        rarer = int(2 * np.average(outcome.values, weights=transactions.weights) <= 1)
        outcome = Outcome(outcome.column, (outcome.values != rarer).view(np.int8), (outcome.cases[rarer],))
    return replace(transactions, outcome=outcome)


def _of_transactions(
    transactions: Transactions, rows: Rows, target: TargetColumn, needs: Needs, provenance: Provenance
) -> Outcome:
    if _is_total(target, rows) and transactions.amounts is not None and not _is_repeated_total(rows, target.place):
        provenance.notes.append(f"the target is each basket's total value, from {rows.title(target.place)}")
        return Outcome(_TOTAL, transactions.baskets.fold(np.add, transactions.amounts))
    outcome = of_rows(target, rows, needs)
    return outcome._replace(values=per_transaction(outcome.values, rows, target.place, "target", provenance.unit))


def _is_repeated_total(rows: Rows, place: int) -> bool:
    """Whether each line has the amount of its whole basket."""
    if rows.owners is None or rows.schema[place].role is not Role.AMOUNT or np.bincount(rows.owners).max() < 2:
        return False
    column = rows.columns[place]
    return bool((_firsts(column.codes, rows.owners)[rows.owners] == column.codes).all() and not column.is_blank().any())


def _add_heads(
    transactions: Transactions, outcome: Outcome, rows: Rows, target: TargetColumn, needs: Needs, unit: str
) -> None:
    """The items that rules can end in: the target's cases, and other tests of its column that patterns name."""
    others = _other_heads(outcome, rows, target, needs, unit)
    if not outcome.cases and not others:
        example = quote(f"{outcome.column}>={np.median(outcome.values):g}")
        advice = f"; for rules give a condition, such as {example}" * (outcome.column != _TOTAL)
        cause = f"{target.cite()} is a number, which only {setting(method='conditional')} explains"
        raise rows.sample.origin.error(None, cause + advice)
    vocabulary = transactions.vocabulary
    vocabulary.targets = list(map(str, [*outcome.cases, *others]))
    vocabulary.groups |= dict.fromkeys(vocabulary.targets, ("column", outcome.column))
    vocabulary.conditions |= {str(condition): condition for condition in others}
    if outcome.cases:
        ids = np.array([*vocabulary.add(map(str, outcome.cases)), BLANK])
        _add_items(transactions, ids[outcome.values])
    for condition, flags in others.items():
        _add_items(transactions, np.where(flags, vocabulary.add([str(condition)]), BLANK))


def _other_heads(
    outcome: Outcome, rows: Rows, target: TargetColumn, needs: Needs, unit: str
) -> dict[Condition, np.ndarray]:
    """Each with the transactions that meet it."""
    if not outcome.cases:
        is_higher = outcome.values > outcome.values.mean()
        heads = {
            Condition(outcome.column, Operator.HIGHER): is_higher,
            Condition(outcome.column, Operator.LOWER): ~is_higher,
        }
    else:
        heads = {case.opposite(): outcome.values != place for place, case in enumerate(outcome.cases)}
    heads = {head: flags for head, flags in heads.items() if str(head) in needs.evidence()}
    for head in needs.conditions_on(rows.schema[target.place]):
        if head not in heads and head not in outcome.cases:
            heads[head] = per_transaction(holds(head, rows), rows, target.place, "target", unit)
    return heads


def _add_items(transactions: Transactions, items: np.ndarray) -> None:
    """One to each transaction, or none for BLANK. They sell for nothing."""
    added = CSR.from_sizes(items[items != BLANK], items != BLANK)
    if transactions.amounts is not None:
        amounts = transactions.baskets.with_values(transactions.amounts)
        transactions.amounts = amounts.beside(added.with_values(np.zeros(len(added.values)))).values
    transactions.baskets = transactions.baskets.beside(added).compact()


def without_giveaways(
    rows: Rows, places: list[int], target: TargetColumn, needs: Needs, provenance: Provenance
) -> list[int]:
    """The paper's methods keep them, since a miner's rules may name them."""
    outcome = of_rows(target, rows, needs)
    step = len(rows) // 20_000 + 1  # a share of errors shows in a sample
    some, outcome = rows.keep(np.arange(len(rows)) % step == 0), outcome._replace(values=outcome.values[::step])
    found = [place for place in places if place not in rows.fixed and _gives_away(some, place, outcome)]
    is_left_out = needs.for_outcome and len(found) < len(places)
    for place in found:
        name = rows.schema[place].name
        provenance.notes.append(
            f"left out {quote(name)}, which gives the target away; {setting(column=f'{name}=attribute')} keeps it"
            if is_left_out
            else f"the column {quote(name)} gives the target away; {setting(ignore_column=name)} leaves it out"
        )
    if not is_left_out:
        return places
    provenance.schema = tuple(c._replace(role=Role.LEFT_OUT) if p in found else c for p, c in enumerate(rows.schema))
    return [place for place in places if place not in found]


def _gives_away(rows: Rows, place: int, outcome: Outcome) -> bool:
    column, y = rows.columns[place], outcome.values
    x = numbers(rows, place, strict=False) if rows.schema[place].type is Type.NUMBER else None
    codes = column.known_codes() + 1
    if 4 * np.count_nonzero(np.bincount(codes)) > len(codes):  # then only whether it is filled can tell
        codes = np.minimum(codes, 1)
    if not outcome.cases:
        return (x is not None and _rise_together(x, y)) or _are_bands(codes, y)
    errors = [_errors(codes, y)]
    if x is not None and len(outcome.cases) <= 2 and not np.isnan(x).all():
        order = np.argsort(x, kind="stable")
        cases = np.cumsum(y[order] == 0)
        wrong = (2 * cases - np.arange(1, len(x) + 1) + len(x) - cases[-1])[np.append(run_starts(x[order])[1:], True)]
        errors += [int(wrong.min()), len(x) - int(wrong.max())]  # by the best threshold, either way round
    blind = _errors(codes * 0, y)
    return blind >= 5 and min(errors) <= _LEAK * blind


def _errors(codes: np.ndarray, outcomes: np.ndarray) -> int:
    """Of guessing each code's commonest outcome."""
    pairs, counts = np.unique(codes * np.int64(MAX_VALUES + 1) + outcomes, return_counts=True)
    return len(codes) - int(np.maximum.reduceat(counts, np.flatnonzero(run_starts(pairs // (MAX_VALUES + 1)))).sum())


def _rise_together(x: np.ndarray, y: np.ndarray) -> bool:
    """Or fall: as a price and its logarithm do."""
    ranks = [np.searchsorted(np.sort(values), values) for values in (x[~np.isnan(x)], y[~np.isnan(x)])]
    return 2 * len(ranks[0]) > len(x) > 10 and all(map(np.ptp, ranks)) and bool(abs(np.corrcoef(ranks)[0, 1]) > 0.999)


def _are_bands(codes: np.ndarray, y: np.ndarray) -> bool:
    """Whether the codes are ranges of the number that touch, as `cheap` and `dear` are."""
    order = np.argsort(y, kind="stable")
    changes = np.flatnonzero(run_starts(codes[order]))[1:]
    if not 0 < len(changes) == np.count_nonzero(np.bincount(codes)) - 1 or len(y) < 20:
        return False
    gaps = y[order[changes]] - y[order[changes - 1]]
    steps = np.diff(distinct(y))
    step = np.median(steps) if len(steps) >= FEW_VALUES else 0  # whole numbers touch when they are 1 apart
    return bool(((gaps > 0) & (gaps < max(0.05 * y.std(), 1.5 * step))).all())
