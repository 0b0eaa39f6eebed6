"""The rows that the question is about, as transactions with their strata, customers and target."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..data.csr import CSR, distinct
from ..data.schema import Role, Type
from ..data.transactions import Provenance, Transactions
from ..data.vocabulary import BLANK, Threshold
from ..data.wording import option, plural, quote, setting
from ..reading.cells import FEW_VALUES
from ..reading.columns import Rows, one_each
from ..reading.layouts import Records
from ..reading.layouts.roles import Evidence
from ..reading.values import categories, numbers
from .attributes import from_attributes, percentiles
from .conditions import evaluate
from .question import Question, Test

MAX_VALUES = 1000  # of a column that is a target or is adjusted for
_MOST_BANDS = 100  # of a number that is adjusted for
_PLACEHOLDER = 10  # a customer with so many times the transactions of the next stands for strangers


def from_records(
    records: Records,
    question: Question,
    provenance: Provenance,
    evidence: Evidence,
    thresholds: Mapping[str, Threshold] | None,
) -> Transactions:
    rows, target = _chosen(records.rows, question, provenance), question.outcome(records.rows.sample)
    if records.assemble:
        transactions, rows = records.assemble(rows)
    else:
        outcomes = _outcomes(rows, target)[0] if target else None
        transactions = from_attributes(rows, records.layout, outcomes, provenance, evidence, thresholds)
    if not len(transactions):
        return transactions

    def per_transaction(values: np.ndarray, place: int, named_by: str) -> np.ndarray:
        if rows.owners is None:
            return values
        firsts = np.zeros(len(transactions), values.dtype)
        firsts[rows.owners[::-1]] = values[::-1]
        if (differs := firsts.take(rows.owners) != values).any():
            cause = f"{option(named_by)} needs a column that is constant within a {provenance.unit}"
            raise rows.error(differs, f"{cause}, and {rows.title(place)} changes here")
        return firsts

    for place in question.strata(rows.sample):
        groups = np.unique(per_transaction(_groups(rows, place, provenance), place, "adjust"), return_inverse=True)[1]
        crossed = groups if transactions.groups is None else transactions.groups * (groups.max() + 1) + groups
        transactions.groups = np.unique(crossed, return_inverse=True)[1]
    if (customer := rows.having(Role.CUSTOMER)) is not None:
        transactions.customers = _customers(rows, customer, len(transactions), provenance)
    if not target:
        return transactions
    if transactions.events is not None:
        question.refuse(["target"], f"does not apply to sequences; {option('rhs')} names their last event")
    outcomes, names = _outcomes(rows, target)
    return _with_target(transactions, rows, target, per_transaction(outcomes, target.column, "target"), names)


def _chosen(rows: Rows, question: Question, provenance: Provenance) -> Rows:
    """The rows that meet every filter, and whose target is known."""
    kept, tests = np.ones(len(rows), bool), question.filters(rows.sample)
    for test in tests:
        if not (kept := kept & evaluate(test, rows)[0]).any():
            raise rows.sample.origin.error(None, f"{test.cite(rows.sample)} leaves no row")
    if tests:
        conditions = " and ".join(quote(test.spell(rows.sample)) for test in tests)
        provenance.kept = f"{int(kept.sum()):,} of {plural(len(rows), 'row')}, those with {conditions}"
    if (target := question.outcome(rows.sample)) and (unknown := kept & (_outcomes(rows, target)[0] == BLANK)).any():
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
        return None
    provenance.notes.append(
        f"took {rows.title(place)} for the customer{placeholder}: {np.count_nonzero(counts):,} of them, "
        f"whose repeat {provenance.unit}s count for less; {option('ignore_column')} turns that off"
    )
    numbered = (np.cumsum(counts > 0) - 1)[codes]
    numbered[codes < 0] = np.count_nonzero(counts) + np.arange(np.count_nonzero(codes < 0))
    return numbered


def _outcomes(rows: Rows, target: Test) -> tuple[np.ndarray, list[str]]:
    """For each row, its place among the targets: past the last if it has none, and BLANK if that is unknown."""
    if target.operator:
        holds, known = evaluate(target, rows)
        return np.where(known, ~holds, BLANK), [target.spell(rows.sample)]
    codes, values, _ = categories(rows, target.column)
    return codes, [f"{rows.schema[target.column].name}={value}" for value in values]


def _with_target(
    transactions: Transactions, rows: Rows, target: Test, outcomes: np.ndarray, names: list[str]
) -> Transactions:
    where = target.cite(rows.sample)
    if (outcomes == outcomes[0]).all():
        verdict = "never true" if outcomes[0] == len(names) else "always true" if target.operator else "one value"
        raise rows.sample.origin.error(None, f"{where} is {verdict} in these rows, so there is nothing to explain")
    is_numeric = rows.schema[target.column].type is Type.NUMBER
    if len(names) > (FEW_VALUES if is_numeric else MAX_VALUES):
        example = quote(names[0].replace("=", ">=") if is_numeric else names[0])
        raise rows.sample.origin.error(None, f"{where} has {len(names):,} values; give a condition, such as {example}")
    vocabulary, has_target = transactions.vocabulary, outcomes < len(names)
    vocabulary.targets = names
    vocabulary.groups |= dict.fromkeys(names, ("column", target.column))
    targets = CSR.from_sizes(np.array(vocabulary.add(names))[outcomes[has_target]], has_target)
    baskets, amounts = transactions.baskets, transactions.amounts
    if amounts is not None:
        amounts = baskets.with_values(amounts).beside(targets.with_values(np.zeros(len(targets.values)))).values
    return replace(transactions, baskets=baskets.beside(targets).compact(), amounts=amounts)
