"""The rows of a table that saved picks are applied to."""

from collections.abc import Collection

import numpy as np

from ..data.conditions import Condition, Operator
from ..data.csr import CSR
from ..data.errors import InputError
from ..data.schema import Type
from ..data.transactions import Provenance, Transactions
from ..data.vocabulary import Vocabulary
from ..data.wording import option, quote
from ..reading.columns.column import Labels
from ..reading.columns.conditions import holds
from ..reading.columns.rows import Rows, one_row_each
from ..reading.columns.sample import col_of
from ..reading.columns.values import numbers
from ..reading.records import Records


def transactions_and_conditions(
    records: Records, conditions: Collection[Condition], provenance: Provenance
) -> tuple[Transactions, dict[str, np.ndarray]]:
    """The transactions, and by condition those that meet it. The rows of a table of attributes have no items."""
    rows = records.rows
    if records.assemble:
        found, rows = records.transactions(rows, provenance)
    else:
        found = Transactions(Vocabulary(), CSR.from_sizes(np.zeros(0, np.int32), np.zeros(len(rows), np.intp)))
        if ids := rows.reading.layout.ids:
            found.labels = Labels([rows.columns[col] for col in ids])
    tests = [condition for condition in conditions if col_of(condition, rows.sample) in rows.columns and len(found)]
    if not tests:
        return found, {}
    rows = one_row_each(rows, sorted({col_of(test, rows.sample) for test in tests}))
    for test in tests:
        _check(test, rows)
    return found, {str(test): holds(test, rows) for test in tests}


def _check(condition: Condition, rows: Rows) -> None:
    """Otherwise days would be compared with seconds, or `0 days 00:05:00` would silently be in no range."""
    if condition.operator in (Operator.HIGHER, Operator.LOWER):
        raise InputError(f"{quote(condition)} has no limit to test new rows by; give {option('target')} a condition")
    col = col_of(condition, rows.sample)
    if rows.schema[col].type is not Type.NUMBER:
        return
    if rows.notation(col).unit:
        try:
            numbers(rows, col)
        except InputError as error:
            raise InputError(f"{error}. The picks take this column as durations, or as seconds") from None
    elif rows.columns[col].holds_durations:
        cause = f"{rows.title(col)} holds durations, and the picks' data had numbers; convert them to that unit"
        raise rows.sample.origin.error(None, cause)
