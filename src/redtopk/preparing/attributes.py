"""A table of attributes as transactions: a row is one, and its items are the conditions that it meets."""

from dataclasses import replace

import numpy as np

from ..data.conditions import Operator
from ..data.csr import CSR
from ..data.schema import Role, Type
from ..data.transactions import BinRanges, Provenance, Transactions
from ..data.vocabulary import Vocabulary
from ..data.wording import option
from ..reading.columns.column import Labels
from ..reading.columns.rows import Rows
from ..reading.columns.values import numbers
from ..reading.question import Needs
from .binning import Binned, bins_of

_SELDOM_REPEAT = 1 / 2  # distinct numbers per row, above which any two columns divide the rows much alike


def from_attributes(
    rows: Rows, cols: list[int], needs: Needs, provenance: Provenance, sizes: np.ndarray | None = None
) -> Transactions:
    """A transaction for each row. For the outcome model it holds bins: a row meets many conditions, and is in few.

    In a table of sums, a row stands for `sizes` many, and numbers are cut as if those were written out.
    """
    counted = rows
    if sizes is not None:
        counted = replace(rows, weights=np.ceil(sizes).astype(np.int64) * (1 if rows.weights is None else rows.weights))
    columns = [binned for col in cols for binned in bins_of(counted, col, needs, provenance.notes)]
    if not columns:
        cause = f"no column is left for the items; {option('transactions_format')} reads it otherwise"
        raise rows.sample.origin.error(None, cause)
    baskets, conditions = in_bins(columns)
    if needs.for_outcome:
        transactions = Transactions(Vocabulary(map(str, range(conditions.stops.max(initial=1)))), baskets)
        transactions.conditions = conditions
    else:
        transactions = Transactions(conditions.vocabulary, conditions.items_in(baskets))
    if ids := [col for col in rows.reading.layout.ids if rows.schema[col].role is not Role.ATTRIBUTE]:
        transactions.labels = Labels([rows.columns[col] for col in ids])
    transactions.weights = rows.weights
    return transactions


def add_blanks_and_twins(transactions: Transactions, rows: Rows, cols: list[int]) -> None:
    """What chance allows for in a table with no target."""
    items = transactions.conditions.vocabulary if transactions.conditions else transactions.vocabulary
    transactions.blanks = _blanks(rows, cols, items)
    transactions.vocabulary.twins = _twins(rows, cols)


def in_bins(columns: list[Binned]) -> tuple[CSR, BinRanges]:
    """The bins of each row, numbered through all the columns, and the conditions on them."""
    vocabulary, spans = Vocabulary(), list[tuple[int, int]]()
    firsts = np.cumsum([0, *(column.size for column in columns)])
    for column, first in zip(columns, firsts.tolist(), strict=False):
        names = [str(condition) for condition, _, _ in column.conditions]
        for name, item, (condition, start, stop) in zip(names, vocabulary.add(names), column.conditions, strict=True):
            if item != len(spans):
                continue  # as `a=b` = `c` and `a` = `b=c` are spelled alike
            spans.append((first + start, first + stop))
            vocabulary.conditions[name] = condition
            if column.is_exclusive:
                vocabulary.groups[name] = ("column", condition.column)
    ids = {name: item for item, name in enumerate(vocabulary.names)}
    vocabulary.aliases = {
        alias: ids[name] for column in columns for alias, name in column.aliases.items() if name in ids
    }
    starts, stops = np.array(spans, np.intp).reshape(-1, 2).T
    scales = {str(c.conditions[0][0].column): c.scale for c in columns if c.scale and c.conditions}
    conditions = BinRanges(vocabulary, starts, stops, scales, [column.size for column in columns])
    return CSR.from_columns([column.bins for column in columns], firsts), conditions


def _blanks(rows: Rows, cols: list[int], items: Vocabulary) -> dict[str, np.ndarray]:
    """The rows in which each column is empty, unless it never is, or its being empty is an item or a no."""
    cols = [col for col in cols if not rows.columns[col].is_ticked()]
    asked = {condition.column for condition in items.conditions.values() if condition.operator is Operator.MISSING}
    blanks = {rows.schema[col].name: np.flatnonzero(rows.columns[col].is_blank()) for col in cols}
    return {name: empty for name, empty in blanks.items() if len(empty) and name not in asked}


def _twins(rows: Rows, cols: list[int]) -> list[list[str]]:
    """The groups of columns that divide the rows alike. Values that seldom repeat must also stand in one order."""

    def division(col: int, some: Rows) -> bytes:
        codes = some.columns[col].known_codes()
        if rows.schema[col].type is Type.NUMBER and len(rows.columns[col].values) > _SELDOM_REPEAT * rows.count():
            return np.argsort(numbers(some, col, strict=False), kind="stable").tobytes()
        _, firsts, inverse = np.unique(codes, return_index=True, return_inverse=True)
        if len(firsts) <= 1 and some is rows:  # a column with one value is no one's twin
            return b"%d" % col
        return np.where(codes < 0, -1, firsts[inverse]).tobytes()

    groups = [cols]
    for some in (rows.keep(np.arange(len(rows)) < 1000), rows):  # the first rows tell nearly all apart
        found: dict[bytes, list[int]] = {}
        for col in (col for group in groups for col in group):
            found.setdefault(division(col, some), []).append(col)
        groups = [group for group in found.values() if len(group) > 1]
    return [[rows.schema[col].name for col in group] for group in groups]
