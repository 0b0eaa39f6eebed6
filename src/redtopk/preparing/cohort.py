"""The rows that the question is about, as transactions with their strata, customers and target."""

import numpy as np

from ..data.conditions import Condition
from ..data.csr import distinct
from ..data.errors import UsageError
from ..data.notes import RowsLeftOut
from ..data.schema import Role, Type
from ..data.transactions import Provenance, Transactions
from ..data.vocabulary import BLANK
from ..data.wording import cite, option, plural, quote, setting
from ..reading.columns.conditions import evaluate
from ..reading.columns.rows import Rows
from ..reading.columns.sample import col_of
from ..reading.columns.times import instants
from ..reading.columns.values import categories, numbers
from ..reading.question import Needs, Question, TargetColumn
from ..reading.records import Records
from .attributes import add_blanks_and_twins, from_attributes
from .binning import percentiles
from .clusters import clusterings
from .contexts import Coding, labelled
from .customers import customers_in, set_customers
from .giveaways import without_giveaways
from .sides import both_sides, on_either_side
from .targets import MAX_VALUES, is_known, of_rows, per_transaction, with_target
from .totals import as_total

_MOST_BANDS = 100  # of a number that is adjusted for


def from_records(
    records: Records, question: Question, provenance: Provenance, needs: Needs
) -> tuple[Transactions, Rows]:
    """The transactions, and the rows that went into them."""
    sample, layout = records.rows.sample, records.rows.reading.layout
    is_log = layout.time is not None
    target = None if is_log and question.is_of_log(sample) else question.outcome(sample)
    if is_log and target and target.col in layout.columns:
        target = None  # an event, like the duration, is found in the sequences
    if is_log and target and not needs.for_outcome:
        raise UsageError(
            f"in a log, {target.cite()} gives groups, which only the conditional method finds, by surprise; "
            f"leave out {option('method')} and {option('measure')}"
        )
    rows = _chosen(records.rows, question, target, provenance)
    if question.asks_for_total(records.options):
        transactions, rows = as_total(rows, question, needs, provenance)
        provenance.n_rows, provenance.n_left_out = len(records.rows), len(records.rows) - len(rows)
        return transactions, rows
    if records.assemble:
        transactions, rows = records.transactions(rows, provenance)
        if is_log and question.target and not target:
            from .censoring import without_late_starts

            transactions, rows = without_late_starts(transactions, rows, question.target, provenance)
    else:
        if question.versus:
            rows = on_either_side(question, rows, provenance)
            side, _ = both_sides(question, rows)
            target = target or TargetColumn(col_of(side, sample), str(side.column), side)
        transactions = _of_table(rows, target, question, needs, provenance)
    if not len(transactions):
        return transactions, rows
    provenance.n_rows = len(records.rows)
    provenance.n_left_out = len(records.rows) - len(rows)
    is_of_journeys = is_log and not question.target  # whose chance has no strata
    for col in [] if is_of_journeys else question.strata(rows.sample):
        groups = per_transaction(_groups(rows, col, provenance), rows, col, "adjust", provenance.unit)
        groups = np.unique(groups, return_inverse=True)[1]
        crossed = groups if transactions.groups is None else transactions.groups * (groups.max() + 1) + groups
        transactions.groups = np.unique(crossed, return_inverse=True)[1]
    columns = [labelled(rows, col, len(transactions)) for col in rows.reading.contexts]
    coding = Coding([columns], len(transactions))
    transactions.contexts = coding.contexts
    transactions.context_values = coding.values_of(columns)
    coding.mark(provenance)
    customer = rows.having(Role.CUSTOMER)
    if customer is not None:
        codes, regulars = customers_in(rows, customer)
        if regulars.come_back(rows.title(customer), provenance):
            set_customers(transactions, codes, regulars.placeholder is not None)
    if needs.for_outcome:
        # A date of leaving is the outcome again: those who stay would be one cluster.
        aside = {rule.column for rule in provenance.set_aside}
        restating = [
            col for col, cells in rows.columns.items() if rows.schema[col].name in aside and cells.is_blank().any()
        ]
        transactions.clusterings = clusterings(rows, transactions, target.cols + restating if target else [])
    if target:
        transactions = with_target(transactions, rows, target, needs, provenance)
    return transactions, rows


def _of_table(
    rows: Rows, target: TargetColumn | None, question: Question, needs: Needs, provenance: Provenance
) -> Transactions:
    layout = rows.reading.layout
    mixes = question.strata(rows.sample) if question.versus and question.target else []  # whose values lines name
    read = sorted({*layout.ids, *layout.columns, *mixes}.difference(target.cols if target else ()))
    cols = [col for col in read if rows.schema[col].role is Role.ATTRIBUTE]
    if not target:
        transactions = from_attributes(rows, cols, needs, provenance)
        add_blanks_and_twins(transactions, rows, cols)
        return transactions
    outcome = of_rows(target, rows, needs)
    cols = without_giveaways(rows, cols, outcome, needs, provenance)
    return from_attributes(rows, cols, needs, provenance, outcome.denominators)


def _chosen(rows: Rows, question: Question, target: TargetColumn | None, provenance: Provenance) -> Rows:
    """The rows that meet every filter, and whose target is known."""
    kept, filters = np.ones(len(rows), bool), question.filters(rows.sample)
    for condition in filters:
        kept &= evaluate(condition, rows, "where").holds
        if not kept.any():
            raise rows.sample.origin.error(None, f"{cite('where', condition)} leaves no row")
    provenance.kept = spell_kept(filters, int(kept.sum()), len(rows))
    if target:
        unknown = kept.copy()
        unknown[kept] = ~is_known(target, rows.keep(kept))
        if unknown.any():
            why = f"with no value in {quote(target.name)}"
            provenance.notes.append(RowsLeftOut(int(unknown.sum()), why))
        kept &= ~unknown
    return rows.keep(kept)


def spell_kept(filters: list[Condition], kept: int, rows: int) -> str:
    conditions = " and ".join(map(quote, filters))
    return f"{kept:,} of {plural(rows, 'row')}, those with {conditions}" if filters else ""


def _groups(rows: Rows, col: int, provenance: Provenance) -> np.ndarray:
    """Each row's stratum by a column that is adjusted for: its value, its month, or its band of many numbers."""
    kind, name = rows.schema[col].type, rows.title(col)
    if kind is Type.DATE:
        provenance.notes.append(f"adjusted for {name} by month")
        return instants(rows, col, as_written=True).astype("M8[M]").view(np.int64)
    if kind is Type.NUMBER and len(distinct(rows.columns[col].codes)) > _MOST_BANDS:
        cells = numbers(rows, col, strict=False)
        limits = percentiles(cells, np.arange(1, _MOST_BANDS), rows.weights)
        advice = setting(column=f"{rows.schema[col].name}=label")
        provenance.notes.append(
            f"adjusted for {name} in {len(limits) + 1} bands; if its numbers are names, give {advice}"
        )
        return np.where(np.isnan(cells), BLANK, np.searchsorted(limits, cells))
    codes, values, _ = categories(rows, col)
    if len(values) > MAX_VALUES:
        cause = f"{option('adjust')} {name} has {len(values):,} values, and the limit is {MAX_VALUES:,}"
        raise rows.sample.origin.error(None, cause)
    return codes
