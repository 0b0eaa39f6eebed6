"""The columns of a whole basket or case, such as its country or its date. They are conditions beside its items."""

from dataclasses import replace

import numpy as np

from ..data.conditions import Condition, Operator
from ..data.csr import CSR
from ..data.errors import InputError
from ..data.notes import Routine
from ..data.schema import Role, Type
from ..data.transactions import Provenance, Transactions
from ..data.vocabulary import BLANK, Vocabulary
from ..data.wording import option, quote_all
from ..reading.columns.conditions import holds
from ..reading.columns.rows import Rows, one_row_each
from ..reading.columns.times import instants
from ..reading.columns.values import categories
from ..reading.question import Needs, Question
from .attributes import in_bins
from .binning import Binned, bins_of
from .giveaways import giveaways, leaving_out, setting_aside, without_other_sums
from .logs import is_duration

_SELDOM = 0.05  # of the cases


def with_conditions(
    transactions: Transactions, rows: Rows, question: Question, needs: Needs, provenance: Provenance
) -> Transactions:
    """With all the conditions that an outcome's search may use, or else with those that earlier picks name."""
    if transactions.outcome and not needs.schema:
        return _with_own_columns(transactions, rows, question, needs, provenance)
    _add_named_conditions(transactions, rows, question, needs)
    return transactions


def _with_own_columns(
    transactions: Transactions, rows: Rows, question: Question, needs: Needs, provenance: Provenance
) -> Transactions:
    """The transactions with a condition for each value or cut of the columns that are constant within them."""
    assert transactions.outcome
    taken = {*question.target_columns(rows.sample), *([] if question.versus else question.strata(rows.sample))}
    candidates = [col for col in sorted(rows.columns.keys() - taken) if _may_describe(rows, col)]
    own, columns = with_ids_as_labels(one_row_each(rows, candidates)), {}
    for col in candidates:
        try:
            if _is_constant(rows, col):
                columns[col] = list(bins_of(own, col, needs, provenance.notes))
        except InputError:  # no one asked for this column, so its faults do not stop the run
            provenance.notes.append(f"left out {rows.title(col)}, whose values are ambiguous or cannot be read")
    cols = [col for col in columns if any(map(_divides, columns[col]))]
    if transactions.outcome.denominators is not None:
        cols = without_other_sums(own, cols, transactions.outcome, provenance)
    else:
        telling = giveaways(own, [col for col in cols if col != own.having(Role.TIME)], transactions.outcome, needs)
        cols = setting_aside(telling, own, cols, transactions.outcome, provenance)
    if is_duration(question.target or ""):
        own = replace(own, reading=provenance.reading)
        cols = leaving_out(_closing_dates(own, cols), own, cols, provenance, why="gives the target away")
    if not cols:
        return transactions
    if names := [rows.schema[col].name for col in cols if rows.schema[col].role is not Role.TIME]:
        advice = f"{option('ignore_column')} leaves one out"
        provenance.notes.append(Routine(f"the conditions include {quote_all(names)}; {advice}"))
    return _beside_items(transactions, [binned for col in cols for binned in columns[col]])


def _add_named_conditions(transactions: Transactions, rows: Rows, question: Question, needs: Needs) -> None:
    """Add an item for each condition that earlier picks have on these columns. It is no part of a basket's size."""
    cols = (question.describing_columns(rows.sample, needs) & rows.columns.keys()) - {
        *question.target_columns(rows.sample)
    }
    own, vocabulary = one_row_each(rows, sorted(cols)), transactions.vocabulary
    tests = [test for col in sorted(cols) for test in _named(own, col, needs) if vocabulary.find(str(test)) < 0]
    if tests and transactions.sizes is None:
        baskets = transactions.baskets.as_sets()
        targets = list(map(vocabulary.find, vocabulary.targets))
        transactions.sizes = baskets.keep(~np.isin(baskets.values, targets)).sizes
    for test in tests:
        vocabulary.conditions[str(test)] = test
        items = np.where(holds(test, own), vocabulary.add([str(test)]), BLANK)
        transactions.add_items(items)
        if transactions.truncated:
            transactions.truncated.add_items(items)


def _named(own: Rows, col: int, needs: Needs) -> list[Condition]:
    """The conditions on a column that picks have, or that the text of a pattern file spells."""
    column, text = own.schema[col], needs.patterns.start()
    values = categories(own, col).names if f"{column.name}=" in text and column.role is Role.ATTRIBUTE else []
    equal = (Condition(column.name, Operator.EQUAL, value) for value in values)
    return needs.conditions_on(column) + [test for test in equal if str(test) in text]


def _may_describe(rows: Rows, col: int) -> bool:
    _, kind, role = rows.schema[col]
    if role is Role.TIME:
        return kind is Type.DATE and col not in rows.reading.given_roles  # if it is ignored, it still orders the events
    return role is Role.ATTRIBUTE and kind is not Type.TEXT


def _is_constant(rows: Rows, col: int) -> bool:
    """Whether a column has one value for each transaction. A sequence's time is that of its start."""
    _, kind, role = rows.schema[col]
    if rows.owners is None or role is Role.TIME:
        return True
    codes = rows.columns[col].known_codes()
    if kind is Type.DATE:  # the lines of an order may be stamped minutes apart
        days = instants(rows, col, as_written=True).astype("M8[D]").view(np.int64)
        codes = np.where(codes < 0, codes, days - days[codes >= 0].min(initial=0))
    return not rows.by_transaction(codes)[1].any()


def with_ids_as_labels(own: Rows) -> Rows:
    """A range of store ids means nothing, and one of order numbers only stands in for the date."""
    schema = (
        column._replace(type=Type.LABEL) if column.type is Type.NUMBER and profile.is_named_as_id else column
        for column, profile in zip(own.schema, own.sample.columns, strict=True)
    )
    return replace(own, reading=replace(own.reading, schema=tuple(schema)))


def _closing_dates(own: Rows, cols: list[int]) -> list[int]:
    """The columns of dates that seldom precede a case's start. With the start, they tell its duration."""
    time = own.having(Role.TIME)
    dates = [col for col in cols if col != time and own.schema[col].type is Type.DATE]
    dates = [col for col in dates if col not in own.reading.given_roles]
    if time not in cols or not dates:
        return []
    starts = instants(own, time, as_written=True).astype("M8[D]")
    return [col for col in dates if (instants(own, col, as_written=True) < starts).mean() < _SELDOM]


def _divides(binned: Binned) -> bool:
    return bool(binned.conditions) and bool(np.ptp(binned.bins))


def _beside_items(transactions: Transactions, columns: list[Binned]) -> Transactions:
    """Each basket with the columns' bins before its items. An item is a condition with one bin."""
    bins, conditions = in_bins(columns)
    items, first = transactions.vocabulary, sum(column.size for column in columns)
    names = conditions.vocabulary
    known = len(names)
    ids = np.array(names.add(items.names))
    names.objects, names.ignore_case = items.objects, items.ignore_case
    names.groups |= items.groups
    names.aliases |= {alias: int(ids[item]) for alias, item in items.aliases.items()}
    own_bins = first + np.flatnonzero(ids >= known)  # an item that is spelled as a condition gives way to it
    conditions = conditions._replace(
        starts=np.append(conditions.starts, own_bins), stops=np.append(conditions.stops, own_bins + 1)
    )
    vocabulary = Vocabulary([*(f"\0{number}" for number in range(first)), *items.names])

    def joined(some: Transactions) -> Transactions:
        baskets: CSR = some.baskets.as_sets() if some.sizes is None else some.baskets
        return replace(
            some,
            vocabulary=vocabulary,
            baskets=bins.beside(baskets.mapped(first + np.arange(len(items)))),
            sizes=baskets.sizes if some.sizes is None else some.sizes,
            conditions=conditions,
            amounts=None,
        )

    truncated = transactions.truncated
    return replace(joined(transactions), truncated=joined(truncated) if truncated else None)
