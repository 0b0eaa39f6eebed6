"""The side of each transaction."""

from dataclasses import replace

import numpy as np

from ..data.calendar import Period
from ..data.conditions import Condition, Operator
from ..data.csr import distinct
from ..data.errors import UsageError
from ..data.notes import Routine
from ..data.schema import Role, Type
from ..data.transactions import Provenance, Side, Transactions
from ..data.wording import cite, option, plural, quote
from ..reading.columns.conditions import evaluate, period_of
from ..reading.columns.rows import Rows, one_row_each
from ..reading.columns.sample import col_of
from ..reading.columns.values import MOST_SPELLINGS, categories
from ..reading.question import Question

_MOST_OTHERS = 5  # values of the rest that each get their figure


def both_sides(question: Question, rows: Rows) -> tuple[Condition, Condition | None]:
    """The side that is asked about, and the other unless it is the rest. A period has the one before it."""
    side, *against = question.sides(rows.sample)
    period = period_of(side, rows) if side.operator is Operator.EQUAL else None
    if isinstance(period, Period) and not against:
        return side, side._replace(value=str(period.before()))
    return side, next(iter(against), None)


def on_either_side(question: Question, rows: Rows, provenance: Provenance) -> Rows:
    """The rows of a table, less those that are not compared."""
    return rows.keep(_checked(_codes(question, rows), question, rows, provenance) >= 0)


def with_sides(question: Question, transactions: Transactions, rows: Rows, provenance: Provenance) -> Transactions:
    side, against = both_sides(question, rows)
    if transactions.outcome and transactions.outcome.column == side.column:
        raise UsageError(f"{cite('versus', side)} tests the target's own column")
    col = col_of(side, rows.sample)
    codes = _checked(_of_transactions(_codes(question, rows), rows, col, provenance.unit), question, rows, provenance)
    if (codes < 0).any():  # they count for nothing
        weights = np.where(codes < 0, 0, 1 if transactions.weights is None else transactions.weights)
        transactions = replace(transactions, weights=weights)
    others = {} if against else _others(one_row_each(rows, [col]), col, codes == 0)
    adjusted = [rows.sample.titles[col] for col in question.strata(rows.sample)]
    found = (transactions.side or Side(side, against, codes == 1))._replace(others=others, adjusted=adjusted)
    return replace(transactions, truncated=None, side=found)


def _codes(question: Question, rows: Rows) -> np.ndarray:
    """1 for a row that meets the condition, 0 for one on the other side, and −1 for one on neither."""
    side, against = both_sides(question, rows)
    is_after, is_known = evaluate(side, rows, "versus")
    is_before = evaluate(against, rows, "against").holds if against else is_known & ~is_after
    if (is_after & is_before).any():
        raise rows.error(
            is_after & is_before, f"the row meets both {cite('versus', side)} and {cite('against', against)}"
        )
    return 2 * is_after.view(np.int8) + is_before.view(np.int8) - 1


def _of_transactions(codes: np.ndarray, rows: Rows, col: int, unit: str) -> np.ndarray:
    firsts, changes = rows.by_transaction(codes)
    if rows.starts is not None and (rows.schema[col].type is Type.DATE or rows.schema[col].role is Role.TIME):
        starts = rows.starts  # it belongs to the time at which it starts
        return np.where(rows.columns[col].is_blank()[starts], firsts, codes[starts])
    if rows.owners is not None and changes.any():
        cause = f"{option('versus')} needs a column that is constant within a {unit}, and {rows.title(col)} changes"
        raise rows.error(changes[rows.owners] & (codes != firsts[rows.owners]), f"{cause} here")
    return firsts


def _checked(codes: np.ndarray, question: Question, rows: Rows, provenance: Provenance) -> np.ndarray:
    """The codes, unless a side is empty. A note counts what is on neither."""
    side, against = both_sides(question, rows)
    unit = provenance.unit
    if not (codes == 1).any() or not (against or (codes == 0).any()):
        which = "every" if (codes == 1).any() else "no"
        cause = f"{cite('versus', side)} holds in {which} {unit}, so there is nothing to compare"
        raise rows.sample.origin.error(None, cause)
    if not (codes == 0).any():
        cause = f"no {unit} has {quote(against)} to compare with; {option('against')} chooses another side"
        raise rows.sample.origin.error(None, cause)
    if neither := int((codes < 0).sum()):
        why = "on neither side" if against else f"with no value in {quote(side.column)}"
        provenance.notes.append(Routine(f"left out {plural(neither, unit)} {why}"))
    return codes


def _others(own: Rows, col: int, is_before: np.ndarray) -> dict[str, np.ndarray]:
    if len(own.columns[col].values) > MOST_SPELLINGS or own.schema[col].type is Type.DATE:
        return {}
    codes, names, _ = categories(own, col)
    used = distinct(codes[is_before & (codes >= 0)]).tolist()
    flags = ((f"{own.schema[col].name}={names[code]}", is_before & (codes == code)) for code in used)
    return dict(flags) if len(used) <= _MOST_OTHERS else {}
