"""A table of attributes: a row is a transaction, and a cell the item `column=value`."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...data.csr import CSR
from ...data.transactions import Provenance, Transactions
from ...data.vocabulary import BLANK, Threshold, Vocabulary, name_of
from ...data.wording import option, quote, quote_all, setting
from ..cells import MISSING, as_number
from ..columns import Labels, Rows
from ..parameters import TransactionOptions
from ..table import Table
from .annotations import FEW_VALUES, Annotations, cuts
from .recognition import Layout
from .roles import Evidence, is_label


def from_attributes(
    table: Table,
    layout: Layout,
    options: TransactionOptions,
    provenance: Provenance,
    evidence: Evidence,
    thresholds: Mapping[str, Threshold] | None,
) -> Transactions:
    """`thresholds` are those of another table, whose patterns are to be counted in this one."""
    sample, annotations = table.sample, Annotations(table.sample, options, provenance)
    rows = Rows.read(table, [*layout.columns, *layout.ids, *annotations.columns])
    is_filled = ~np.logical_and.reduce([column.is_blank() for column in rows.columns.values()])
    rows = rows.keep(is_filled | options.count_empty)
    rows, vocabulary = rows.keep(annotations.kept(rows)), Vocabulary()
    provenance.unit = "row"
    outcomes = annotations.outcomes(rows)[0] if annotations.target else None
    items, unused, giveaways = [], [sample.name(c) for c in layout.ids if sample.keys[c] and not options.id_column], []
    for column in layout.columns:
        name, (codes, values) = str(sample.names[column]), rows.categories(column)
        known = [float(end.value) for end in (thresholds or {}).values() if end.column == name and end.above]
        is_amount = not is_label(sample, column) and (known or (thresholds is None and len(values) > FEW_VALUES))
        numbers = _numbers(values, sample.decimal_comma) if is_amount else None
        if thresholds is None and _is_ids_or_text(codes, values, numbers):
            unused.append(sample.name(column))
            continue
        names, places = [f"{name}={value}" for value in values], [codes]
        if numbers is not None and (known or f"{name}=" not in evidence()):
            cells = np.append(numbers, np.nan).take(codes)
            limits = known or cuts(cells).tolist()
            ends = [Threshold(name, above, name_of(limit)) for limit in limits for above in (False, True)]
            vocabulary.thresholds |= {str(end): end for end in ends}
            places = [np.where(np.isnan(cells), BLANK, 2 * i + (cells > limit)) for i, limit in enumerate(limits)]
            # Text among the numbers, such as `10+`, stays an item of its own.
            texts = [i for i in np.flatnonzero(np.isnan(numbers)).tolist() if values[i].lower() not in MISSING]
            if texts:
                place_of = np.full(len(values) + 1, BLANK)
                place_of[texts] = len(ends) + np.arange(len(texts))
                places.append(place_of.take(codes))
                example = quote(values[texts[0]])
                provenance.notes.append(f"{quote(name)} has text among its numbers, such as {example}; no range has it")
            names = [*map(str, ends), *(names[i] for i in texts)]
        ids = np.array([*vocabulary.add(names), BLANK], np.int32)
        vocabulary.groups |= dict.fromkeys(names, ("column", column))
        items += [ids.take(place) for place in places]
        if outcomes is not None and any(_gives_away(place, outcomes) for place in places):
            giveaways.append(sample.name(column))

    if unused:
        provenance.notes.append(f"left out the columns of ids or free text: {quote_all(unused)}")
    for giveaway in giveaways:
        advice = setting(ignore_column=giveaway)
        provenance.notes.append(f"the column {quote(giveaway)} gives the target away; {advice} leaves it out")
    if not items:
        raise sample.origin.error(
            None, f"no column is left for the items; {option('transactions_format')} reads it otherwise"
        )
    baskets = CSR.from_matrix(np.column_stack(items))
    transactions = Transactions(vocabulary, baskets.keep(baskets.values != BLANK).compact())
    if layout.ids:
        transactions = replace(transactions, labels=Labels([rows.columns[column] for column in layout.ids]))
    return annotations.apply(transactions, rows)


def _numbers(values: list[str], decimal_comma: bool) -> np.ndarray | None:
    """The number of each value, or NaN, if nine in ten of the values are numbers or say that they are missing."""

    def read(some: list[str]) -> np.ndarray | None:
        numbers = np.array([as_number(value, decimal_comma) for value in some], float)
        texts = sum(some[i].lower() not in MISSING for i in np.flatnonzero(np.isnan(numbers)).tolist())
        return numbers if 10 * texts <= len(some) and not np.isnan(numbers).all() else None

    try:
        return np.array(values, float)
    except ValueError:
        return None if read(values[:100]) is None else read(values)


def _is_ids_or_text(codes: np.ndarray, values: list[str], numbers: np.ndarray | None) -> bool:
    filled = np.count_nonzero(codes != BLANK)
    if numbers is None:
        return len(values) > FEW_VALUES and 2 * len(values) > int(filled)
    return len(values) == filled == np.ptp(numbers) + 1 and bool((np.diff(numbers.take(codes)) == 1).all())


def _gives_away(codes: np.ndarray, outcomes: np.ndarray) -> bool:
    """Whether the value, in nearly every row, leaves one outcome possible."""
    known = codes != BLANK
    if 10 * known.sum() < 9 * len(codes) or 4 * (codes.max() + 1) > len(codes):
        return False
    outcome_of = np.zeros(codes.max() + 1, outcomes.dtype)
    outcome_of[codes[known]] = outcomes[known]
    return bool((outcome_of.take(codes[known]) == outcomes[known]).all())
