"""A row per order and item, or per user, time and event."""

from dataclasses import replace

import numpy as np

from ...data.csr import CSR, run_starts, stable_order
from ...data.transactions import Provenance, Transactions
from ...data.vocabulary import BLANK, Vocabulary
from ...data.wording import option, plural, quote, setting
from ..cells import as_number
from ..columns import Column, Labels, Rows
from ..parameters import TransactionOptions
from ..table import Table
from .annotations import Annotations
from .recognition import Layout
from .roles import ITEM_IDS, ITEM_NAMES, QUANTITIES, UNIT_PRICES
from .spmf import as_sequences


def from_long(table: Table, layout: Layout, options: TransactionOptions, provenance: Provenance) -> Transactions:
    sample, [item], annotations = table.sample, layout.columns, Annotations(table.sample, options, provenance)
    named = {name: getattr(options, name) for name in ("time_column", "value_column", "across")}
    time, value, across = (None if given is None else sample.column(given, name) for name, given in named.items())
    quantity = [column for column in sample.find(QUANTITIES) if column not in (item, *layout.ids)][:1]
    product_id = sample.find(ITEM_IDS)[:1] if sample.keys[item] in ITEM_NAMES else []
    optional = [column for column in (time, value, across) if column is not None]
    unmerged = [] if time is None or time in (*layout.ids, item) else [time]
    rows = Rows.read(table, [*layout.ids, item, *quantity, *product_id, *optional, *annotations.columns], unmerged)
    provenance.unit = "basket" if time is None else "sequence"

    rows = rows.keep(annotations.kept(rows))
    has_id = ~np.logical_or.reduce([rows.columns[column].is_blank() for column in layout.ids])
    has_item = ~rows.columns[item].is_blank()
    if (has_item & ~has_id).any():
        missing = next(column for column in layout.ids if rows.columns[column].is_blank()[has_item].any())
        where = setting(where=f"{sample.name(missing)}!=")
        advice = f"fill the id in on every row and remove totals, or leave such rows out with {where}"
        raise rows.error(has_item & rows.columns[missing].is_blank(), f"the row has an item but no id; {advice}")
    kept = has_id & (has_item | (options.count_empty and time is None))
    if itemless := int((has_id & ~kept).sum()):
        provenance.notes.append(f"left out {plural(itemless, 'row')} with no {quote(sample.name(item))}")
    if quantity and not options.count_returns:
        is_return = kept & rows.convert(quantity[0], _is_return, bool)
        kept, provenance.returns = kept & ~is_return, int(is_return.sum())
        if provenance.returns:
            provenance.notes.append(
                f"left out {plural(provenance.returns, 'row')} whose {quote(sample.name(quantity[0]))} is zero or "
                f"negative, as returns; {setting(count_returns=True)} keeps them"
            )
    rows, vocabulary = rows.keep(kept), Vocabulary()
    if not len(rows):
        return Transactions(vocabulary, CSR.from_lists([]))
    names = rows.distinct(item)
    items = np.array(vocabulary.add_items(names.cells()), np.int32)[names.codes]
    keys = [rows.distinct(column) for column in layout.ids]
    owners, firsts = _number_rows([key.codes for key in keys])
    if product_id:
        _note_shared_names(vocabulary, items, rows.distinct(product_id[0]), provenance)
    if across is not None:
        _set_groups(vocabulary, items, rows, across, provenance)

    if time is not None:
        from .times import duration, moments

        options.refuse(
            ["value_column", "target"], f"does not apply to sequences; {option('rhs')} names their last event"
        )
        times, per_second = moments(rows, time, needs_unit=options.session_gap is not None)
        gap = np.inf if options.session_gap is None else duration(options.session_gap) * per_second
        transactions, firsts, owners = as_sequences(vocabulary, items, owners, times, gap)
        keys += [rows.columns[time]] * (options.session_gap is not None)
    else:
        order = slice(None) if (owners[1:] >= owners[:-1]).all() else stable_order(owners)
        baskets = CSR.from_sizes(items[order], np.bincount(owners))
        is_item = baskets.values != BLANK
        amounts = None if value is None else _amounts(rows, value, quantity, provenance)[order][is_item]
        transactions = Transactions(vocabulary, baskets.keep(is_item).compact(), amounts=amounts)
    labels = Labels([Column(key.codes[firsts], key.values) for key in keys])
    return annotations.apply(replace(transactions, labels=labels), rows, owners)


def _number_rows(keys: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The number of each row's combination of keys, in order of first appearance, and the first row of each."""
    codes = keys[0]
    for key in keys[1:]:
        codes = np.unique(codes * (np.int64(key.max()) + 1) + key, return_inverse=True)[1]
    firsts, starts = np.empty(int(codes.max()) + 1, np.int64), np.flatnonzero(run_starts(codes))[::-1]
    firsts[codes[starts]] = starts
    if (firsts[1:] > firsts[:-1]).all():
        return codes, firsts
    return firsts.argsort().argsort().astype(np.int32)[codes], np.sort(firsts)


def _is_return(quantity: object) -> bool:
    """Text such as `a dozen` is none."""
    return (number := as_number(quantity)) is not None and number <= 0


def _amounts(rows: Rows, column: int, quantity: list[int], provenance: Provenance) -> np.ndarray:
    amounts, name = rows.numbers(column), quote(rows.sample.name(column))
    if quantity and rows.sample.keys[column] in UNIT_PRICES:
        amounts = amounts * rows.numbers(quantity[0])
        provenance.notes.append(f"a line's value is {name} times {quote(rows.sample.name(quantity[0]))}")
    if np.isinf(amounts).any():
        raise rows.error(np.isinf(amounts), f"the value in {name} is infinite")
    if missing := int(np.isnan(amounts).sum()):
        provenance.notes.append(f"{plural(missing, 'row')} with no value in {name} counted as 0")
    return np.nan_to_num(amounts)


def _one_each(items: np.ndarray, values: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
    """The first value of each item, and the items that also have another. A negative value is none."""
    known = (items >= 0) & (values >= 0)
    items, values = (items, values) if known.all() else (items[known], values[known])
    firsts, has_others = np.full(length, BLANK, np.int32), np.zeros(length, bool)
    firsts[items[::-1]] = values[::-1]
    has_others[items[firsts.take(items) != values]] = True
    return firsts, np.flatnonzero(has_others)


def _note_shared_names(vocabulary: Vocabulary, items: np.ndarray, ids: Column, provenance: Provenance) -> None:
    if len(shared := _one_each(items, np.where(ids.is_blank(), BLANK, ids.codes), len(vocabulary))[1]):
        provenance.notes.append(
            f"{plural(len(shared), 'name')}, such as {quote(vocabulary.names[shared[0]])}, "
            f"stand{'s' * (len(shared) == 1)} for several product ids; {option('item_column')} can choose the ids"
        )


def _set_groups(vocabulary: Vocabulary, items: np.ndarray, rows: Rows, column: int, provenance: Provenance) -> None:
    codes, values = rows.categories(column)
    groups, mixed = _one_each(items, codes, len(vocabulary))
    vocabulary.groups = {name: values[g] for name, g in zip(vocabulary.names, groups.tolist(), strict=True) if g >= 0}
    if len(mixed):
        example, name = quote(vocabulary.names[mixed[0]]), quote(rows.sample.name(column))
        provenance.notes.append(
            f"{plural(len(mixed), 'item')}, such as {example}, had several values of {name}; the first counts"
        )
