"""The side of each transaction. Its column, and any that gives it away, is no condition."""

from dataclasses import replace

import numpy as np

from ..data.conditions import Condition
from ..data.csr import run_starts
from ..data.errors import UsageError
from ..data.schema import Role, Type
from ..data.transactions import BinRanges, Outcome, Provenance, Scale, Side, Transactions
from ..data.wording import cite, option, plural, quote_all
from ..reading.columns.conditions import evaluate
from ..reading.columns.rows import Rows, one_row_each
from ..reading.columns.sample import col_of
from ..reading.question import parse_condition
from .giveaways import giveaways

_STRAYS = 0.02  # of the smaller side: a number or date that sorts all but so few rows by side gives the side away


def with_sides(text: str, transactions: Transactions, rows: Rows, provenance: Provenance) -> Transactions:
    """The transactions with their sides. A table with no target has the side for its outcome."""
    side = parse_condition(text, rows.sample, "versus")
    if transactions.outcome and transactions.outcome.column == side.column:
        raise UsageError(f"{cite('versus', side)} tests the target's own column")
    codes = _sides(side, rows, provenance.unit)
    if not (codes == 0).any() or not (codes == 1).any():
        which = "every" if (codes == 1).any() else "no"
        cause = f"{cite('versus', side)} holds in {which} {provenance.unit}, so there is nothing to compare"
        raise rows.sample.origin.error(None, cause)
    if (codes < 0).any():  # they count for nothing
        unknown = plural(int((codes < 0).sum()), provenance.unit)
        provenance.notes.append(f"left out {unknown} with no value in {rows.title(col_of(side, rows.sample))}")
        weights = np.where(codes < 0, 0, 1 if transactions.weights is None else transactions.weights)
        transactions = replace(transactions, weights=weights)
    outcome = Outcome(str(side.column), (codes != 1).view(np.int8), (side,))
    if transactions.conditions:
        conditions = _without_giveaways(transactions.conditions, rows, outcome, codes >= 0, provenance)
        transactions = replace(transactions, conditions=conditions, blanks={})
    if provenance.unit == "row" and not transactions.outcome:
        others = [clustering for clustering in transactions.clusterings if clustering.column != side.column]
        return replace(transactions, outcome=outcome, clusterings=others)
    return replace(transactions, truncated=None, side=Side(side, codes == 1))


def _sides(side: Condition, rows: Rows, unit: str) -> np.ndarray:
    """1 for a transaction that meets the condition, 0 for one that does not, and −1 where the cell is empty."""
    col, verdicts = col_of(side, rows.sample), evaluate(side, rows, "versus")
    codes = np.where(verdicts.is_known, verdicts.holds, -1).astype(np.int8)
    if rows.owners is None:
        return codes
    firsts, changes = rows.by_transaction(codes)
    if rows.starts is not None and (rows.schema[col].type is Type.DATE or rows.schema[col].role is Role.TIME):
        return np.where(changes, codes[rows.starts], firsts)  # it belongs to the time at which it starts
    if changes.any():
        cause = f"{option('versus')} needs a column that is constant within a {unit}, and {rows.title(col)} changes"
        raise rows.error(changes[rows.owners] & (codes != firsts[rows.owners]), f"{cause} here")
    return firsts


def _without_giveaways(
    conditions: BinRanges, rows: Rows, side: Outcome, is_known: np.ndarray, provenance: Provenance
) -> BinRanges:
    vocabulary, titles = conditions.vocabulary, rows.sample.titles
    cols = sorted({titles.index(column) for column in vocabulary.columns.values()} & rows.columns.keys())
    own = one_row_each(rows, cols).keep(is_known)
    side = side._replace(values=side.values[is_known])
    telling = {titles[col] for col in giveaways(own, cols, side)}
    for column, scale in conditions.scales.items():
        if _sorts_by_side(scale._replace(codes=scale.codes[is_known]), side.values == 0):
            telling.add(column)
    if others := sorted(telling - {side.column}):
        provenance.notes.append(f"left out {quote_all(others)}, from which the side can be told")
    dropped = {name: "" for name, column in vocabulary.columns.items() if column in {*telling, side.column}}
    kept, ids = vocabulary.renamed(dropped)
    return conditions._replace(vocabulary=kept, starts=conditions.starts[ids >= 0], stops=conditions.stops[ids >= 0])


def _sorts_by_side(scale: Scale, is_after: np.ndarray) -> bool:
    """Whether a few ranges of a number or a date hold one side, as its days hold a month."""
    order = np.argsort(scale.values)
    order = order[~np.isnan(scale.values[order]) & np.isin(order, scale.codes)]
    starts = np.flatnonzero(run_starts(scale.values[order]))
    before, after = (
        np.add.reduceat(np.bincount(scale.codes[rows], minlength=len(scale.values))[order], starts)
        for rows in (~is_after, is_after)
    )
    strays = np.minimum(before, after).sum() + np.count_nonzero(np.diff(after > before))
    return bool(strays <= max(_STRAYS * min(before.sum(), after.sum()), 2))
