"""The rows that the question is about, as transactions with their strata, customers and target."""

import numpy as np

from ..data.csr import distinct
from ..data.schema import Role, Type
from ..data.transactions import Provenance, Transactions
from ..data.vocabulary import BLANK
from ..data.wording import option, plural, quote, setting
from ..reading.columns import Rows, one_each
from ..reading.layouts import Records
from ..reading.values import categories, numbers
from .attributes import from_attributes
from .binning import percentiles
from .conditions import evaluate
from .question import Question, Test, Wishes
from .targets import MAX_VALUES, is_known, per_transaction, with_target, without_giveaways

_MOST_BANDS = 100  # of a number that is adjusted for
_PLACEHOLDER = 10  # a customer with so many times the transactions of the next stands for strangers


def from_records(records: Records, question: Question, provenance: Provenance, wishes: Wishes) -> Transactions:
    sample, is_log = records.rows.sample, records.layout.time is not None
    target = None if is_log and question.is_of_log(sample) else question.outcome(sample)
    if is_log and target and target.column in records.layout.columns:
        target = None  # an event, like the duration, is found in the sequences
    rows = _chosen(records.rows, question, target, provenance)
    if records.assemble:
        transactions, rows = records.assemble(rows)
    else:
        places = [place for place in records.layout.columns if rows.schema[place].role is Role.ATTRIBUTE]
        places = without_giveaways(rows, places, target, wishes, provenance) if target else places
        transactions = from_attributes(rows, records.layout, places, wishes, provenance)
    if not len(transactions):
        return transactions
    provenance.n_rows, provenance.n_left_out = len(records.rows), len(records.rows) - len(rows)
    for place in question.strata(rows.sample):
        groups = per_transaction(_groups(rows, place, provenance), rows, place, "adjust", provenance.unit)
        groups = np.unique(groups, return_inverse=True)[1]
        crossed = groups if transactions.groups is None else transactions.groups * (groups.max() + 1) + groups
        transactions.groups = np.unique(crossed, return_inverse=True)[1]
    if (customer := rows.having(Role.CUSTOMER)) is not None:
        transactions.customers = _customers(rows, customer, len(transactions), provenance)
    return with_target(transactions, rows, target, wishes, provenance) if target else transactions


def _chosen(rows: Rows, question: Question, target: Test | None, provenance: Provenance) -> Rows:
    """The rows that meet every filter, and whose target is known."""
    kept, tests = np.ones(len(rows), bool), question.filters(rows.sample)
    for test in tests:
        if not (kept := kept & evaluate(test, rows)[0]).any():
            raise rows.sample.origin.error(None, f"{test.cite(rows.sample)} leaves no row")
    if tests:
        conditions = " and ".join(quote(test.spell(rows.sample)) for test in tests)
        provenance.kept = f"{int(kept.sum()):,} of {plural(len(rows), 'row')}, those with {conditions}"
    if target and (unknown := kept & ~is_known(target, rows)).any():
        provenance.notes.append(
            f"left out {plural(int(unknown.sum()), 'row')} with no value in {rows.title(target.column)}"
        )
        kept &= ~unknown
    return rows.keep(kept)


def _groups(rows: Rows, place: int, provenance: Provenance) -> np.ndarray:
    """Each value is a group. Many numbers are cut at their quantiles, and dates into months."""
    kind, name = rows.schema[place].type, rows.title(place)
    if kind is Type.DATE:
        from ..reading.times import instants

        provenance.notes.append(f"adjusted for {name} by month")
        return instants(rows, place, as_written=True).astype("M8[M]").view(np.int64)
    if kind is Type.NUMBER and len(distinct(rows.columns[place].codes)) > _MOST_BANDS:
        limits = percentiles(found := numbers(rows, place, strict=False), np.arange(1, _MOST_BANDS))
        advice = setting(column=f"{rows.schema[place].name}=label")
        provenance.notes.append(
            f"adjusted for {name} in {len(limits) + 1} bands; if its numbers are names, give {advice}"
        )
        return np.where(np.isnan(found), BLANK, np.searchsorted(limits, found))
    codes, values, _ = categories(rows, place)
    if len(values) > MAX_VALUES:
        cause = f"{option('adjust')} {name} has {len(values):,} values, and the limit is {MAX_VALUES:,}"
        raise rows.sample.origin.error(None, cause)
    return codes


def _customers(rows: Rows, place: int, length: int, provenance: Provenance) -> np.ndarray | None:
    """A transaction with no customer, or with a placeholder, is a customer of its own. None if no one comes twice."""
    column = rows.columns[place]
    codes = column.known_codes() if rows.owners is None else one_each(rows.owners, column.known_codes(), length)[0]
    counts, placeholder = np.bincount(codes[codes >= 0], minlength=2), ""
    second, most = np.partition(counts, -2)[-2:]
    if most >= _PLACEHOLDER * max(second, 1):
        top = int(counts.argmax())
        placeholder = f", but not {quote(column.cell(top))}, which looks like a placeholder"
        counts[top], codes = 0, np.where(codes == top, BLANK, codes)
    if counts.max() < 2:
        provenance.notes += [f"took {rows.title(place)} for the customer{placeholder}"] * bool(placeholder)
        return None
    provenance.notes.append(
        f"took {rows.title(place)} for the customer{placeholder}: {np.count_nonzero(counts):,} of them, "
        f"whose repeat {provenance.unit}s count for less; {option('ignore_column')} turns that off"
    )
    numbered = (np.cumsum(counts > 0) - 1)[codes]
    numbered[codes < 0] = np.count_nonzero(counts) + np.arange(np.count_nonzero(codes < 0))
    return numbered
