"""A row per order and item, or per user, time and event."""

from dataclasses import replace

import numpy as np

from ...data.csr import CSR, run_starts, stable_order
from ...data.notes import Routine, RowsLeftOut
from ...data.schema import Layout, Role
from ...data.transactions import Provenance, Renaming, Transactions
from ...data.vocabulary import BLANK, Vocabulary, name_of
from ...data.wording import option, plural, quote, setting
from ..columns.column import Column, Labels, commonest, one_each
from ..columns.rows import Rows
from ..columns.values import categories, numbers, numbers_of_values
from ..parameters import TransactionOptions

_MOST_NAMES = 10  # of one product; an id with more is a catch-all


def from_long(rows: Rows, options: TransactionOptions, provenance: Provenance) -> tuple[Transactions, Rows]:
    """The transactions, and the rows that went into them, each with its transaction as its owner."""
    layout = rows.reading.layout
    rows = rows.keep(_purchases(rows, layout, options, provenance))
    vocabulary = Vocabulary()
    if not len(rows):
        return Transactions(vocabulary, CSR.from_lists([])), rows
    lines, names = rows, rows.distinct(layout.columns[0])  # a log may have fewer events than lines
    items = np.array(vocabulary.add_items(names.cells()), np.int32)[names.codes]
    if (product := rows.having(Role.ITEM_ID)) is not None:
        vocabulary, items = _with_usual_names(vocabulary, items, rows, product, provenance)
    if options.across is not None:
        _set_groups(vocabulary, items, rows, rows.sample.column(options.across, "across"), provenance)
    assert rows.owners is not None
    (owners, firsts), keys = _in_order_of_appearance(rows.owners), layout.ids
    provenance.keys = tuple(map(rows.title, layout.ids))

    if layout.time is not None:
        from .sequences import from_log

        transactions, rows = from_log(replace(rows, owners=owners), vocabulary, items, layout, options, provenance)
        if not len(rows):
            return transactions, rows
        assert rows.owners is not None and rows.starts is not None
        owners, firsts = rows.owners, rows.starts
        if options.session_gap is not None:
            keys = (*keys, layout.time)
    else:
        order = slice(None) if (owners[1:] >= owners[:-1]).all() else stable_order(owners)
        baskets = CSR(items[order], np.append(np.flatnonzero(run_starts(owners[order])), len(owners)))
        is_item, amounts = baskets.values != BLANK, line_values(rows, provenance)
        amounts = None if amounts is None else amounts[order][is_item]
        transactions = Transactions(vocabulary, baskets.keep(is_item).compact(), amounts=amounts)
    if options.label_column is not None:
        codes, values, _ = categories(lines, rows.sample.column(options.label_column, "label_column"))
        usual = zip(vocabulary.names, commonest(items, codes, values, len(vocabulary))[0].tolist(), strict=True)
        transactions = transactions.labelled({item: values[code] for item, code in usual if code >= 0})
    labels = Labels([Column(rows.columns[key].codes[firsts], rows.columns[key].values) for key in keys])
    return replace(transactions, labels=labels), replace(rows, owners=owners, starts=firsts)


def _purchases(rows: Rows, layout: Layout, options: TransactionOptions, provenance: Provenance) -> np.ndarray:
    """The rows with an id and an item that are no returns. A session needs no user."""
    is_session = layout.time is not None and len(layout.ids) > 1 and rows.having(Role.CUSTOMER) in (None, layout.ids[0])
    blanks = {col: rows.columns[col].is_blank() for col in (layout.ids[1:] if is_session else layout.ids)}
    has_item = ~rows.columns[layout.columns[0]].is_blank()
    for col, blank in blanks.items():
        if (has_item & blank).any():
            where = setting(where=f"{rows.sample.name(col)}!=")
            advice = f"fill the id in on every row and remove totals, or leave such rows out with {where}"
            raise rows.error(has_item & blank, f"the row has an item but no id; {advice}")
    has_id = ~np.logical_or.reduce(list(blanks.values()))
    kept = has_id & (has_item | (options.count_empty and layout.time is None))
    if itemless := int((has_id & ~kept).sum()):
        provenance.notes.append(RowsLeftOut(itemless, f"with no {rows.title(layout.columns[0])}"))
    if (quantity := rows.having(Role.QUANTITY)) is not None and not options.count_returns:
        is_return = kept & (numbers_of_values(rows, quantity) <= 0)[rows.columns[quantity].codes]
        kept, provenance.returns = kept & ~is_return, int(is_return.sum())
        if provenance.returns:
            why = f"whose {rows.title(quantity)} is zero or negative, as returns"
            provenance.notes.append(RowsLeftOut(provenance.returns, f"{why}; {setting(count_returns=True)} keeps them"))
    return kept


def _in_order_of_appearance(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The codes numbered anew from 0, and the first row of each."""
    firsts = np.full(int(codes.max()) + 1, len(codes))
    starts = np.flatnonzero(run_starts(codes))[::-1]
    firsts[codes[starts]] = starts
    if (firsts[1:] > firsts[:-1]).all():
        return codes, firsts
    return firsts.argsort().argsort().astype(np.int32)[codes], np.sort(firsts[firsts < len(codes)])


def line_values(rows: Rows, provenance: Provenance) -> np.ndarray | None:
    col = rows.having(Role.AMOUNT, Role.UNIT_PRICE)
    if col is None:
        return None
    amounts, quantity = numbers(rows, col), rows.having(Role.QUANTITY)
    if quantity is not None and rows.schema[col].role is Role.UNIT_PRICE:
        amounts = amounts * numbers(rows, quantity)
        provenance.notes.append(Routine(f"a line's value is {rows.title(col)} times {rows.title(quantity)}"))
    if np.isinf(amounts).any():
        raise rows.error(np.isinf(amounts), f"the value in {rows.title(col)} is infinite")
    if missing := int(np.isnan(amounts).sum()):
        provenance.notes.append(f"{plural(missing, 'row')} with no value in {rows.title(col)} counted as 0")
    return np.nan_to_num(amounts)


def _with_usual_names(
    vocabulary: Vocabulary, items: np.ndarray, rows: Rows, col: int, provenance: Provenance
) -> tuple[Vocabulary, np.ndarray]:
    """One name for each product id. New rows take those of the picks' data, whichever are commonest among them."""
    column, notation = rows.columns[col], rows.notation(col)
    if notation.is_exact:
        usual = np.array(vocabulary.add(notation.aliases.get(name_of(cell), "") for cell in column.cells()), np.int32)
        return vocabulary, np.where((items >= 0) & (usual[column.codes] >= 0), usual[column.codes], items)
    return one_name_each(vocabulary, items, column, provenance)


def one_name_each(
    vocabulary: Vocabulary, items: np.ndarray, column: Column, provenance: Provenance, weights: np.ndarray | None = None
) -> tuple[Vocabulary, np.ndarray]:
    """Give each product that was renamed its commonest name. Where most ids have several, the names are variants."""
    products, names = column.known_codes(), vocabulary.names
    usual, number = commonest(products, items, names, len(column.values), weights)
    is_renamed = (number > 1) & (number <= _MOST_NAMES)
    shared = np.flatnonzero(one_each(items, products, len(names))[1])
    if len(shared):
        verb = "stands" if len(shared) == 1 else "stand"
        found = f"{plural(len(shared), 'name')}, such as {quote(names[shared[0]])}, {verb} for several product ids"
        provenance.notes.append(Routine(f"{found}; {option('item_column')} can choose the ids"))
    if not 0 < is_renamed.sum() <= max(np.count_nonzero(number) // 2, 1):
        return vocabulary, items
    changed = np.flatnonzero(np.append(is_renamed, False).take(products))
    merged = items.copy()
    changed = changed[(items[changed] >= 0) & (items[changed] != usual[products[changed]])]
    merged[changed] = usual[products[changed]]
    pairs = sorted(set(zip(products[changed].tolist(), items[changed].tolist(), strict=True)))
    provenance.renamings = [Renaming(name_of(column.cell(p)), names[item], names[usual[p]]) for p, item in pairs]
    is_left = np.bincount(merged + 1, minlength=len(names) + 1)[1:] > 0
    old, new = (quote(names[ids[changed[0]]]) for ids in (items, merged))
    renamed = plural(int(is_renamed.sum()), "product id")
    provenance.notes.append(Routine(f"gave {renamed} with several names the commonest, such as {new} for {old}"))
    gone = {
        old: new for old, new in zip(items[changed].tolist(), merged[changed].tolist(), strict=True) if not is_left[old]
    }
    vocabulary, ids = vocabulary.renamed({names[old]: names[new] for old, new in gone.items()})
    vocabulary.aliases |= {names[old]: int(ids[old]) for old in gone}
    return vocabulary, np.append(ids, BLANK).astype(np.int32)[merged]


def _set_groups(vocabulary: Vocabulary, items: np.ndarray, rows: Rows, col: int, provenance: Provenance) -> None:
    codes, values, _ = categories(rows, col)
    groups, number = commonest(items, codes, values, len(vocabulary))
    vocabulary.groups = {name: values[g] for name, g in zip(vocabulary.names, groups.tolist(), strict=True) if g >= 0}
    mixed = np.flatnonzero(number > 1)
    if len(mixed):
        provenance.notes.append(
            f"{plural(len(mixed), 'item')}, such as {quote(vocabulary.names[mixed[0]])}, "
            f"had several values of {rows.title(col)}; the commonest counts"
        )
