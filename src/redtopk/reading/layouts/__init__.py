"""Read transactions in any layout."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from ...data.errors import UsageError
from ...data.monitor import Monitor
from ...data.transactions import Provenance, Transactions
from ...data.vocabulary import Threshold
from ...data.wording import option, quote, quote_all, setting
from ..headers import sample_rows, sample_text
from ..opening import Opened, opened
from ..parameters import TransactionOptions
from ..sample import Sample
from ..separators import describe
from ..source import Source
from . import baskets, spmf
from .recognition import WORDS, Layout, packing, recognise
from .roles import ITEMS, ORDER_IDS, PERSON_IDS, Evidence, Roles, has_usual_names

if TYPE_CHECKING:
    from ..table import Table
    from .catalog import Catalog

_FOR_LONG = ["time_column", "value_column", "across", "count_returns"]
_FOR_TABLES = ["item_column", "ignore_column", "where", "target"]


def read_transactions(
    value: Any,
    options: TransactionOptions,
    monitor: Monitor,
    name: str = "transactions",
    evidence: Evidence = str,
    thresholds: Mapping[str, Threshold] | None = None,
) -> tuple[Transactions, Provenance]:
    """The transactions may be none. `name` is what errors call `value` if it is no file."""
    catalog = None
    if options.catalog is not None:
        from .catalog import Catalog

        if options.item_column is None and options.across is None:
            raise UsageError(
                f"{option('catalog')} needs {option('item_column')} or {option('across')} to name one of its columns"
            )
        catalog = Catalog(options, monitor)
        evidence = catalog.text
    knows, wants = _header_clues(_without(options, catalog, None))
    find_header = partial(sample_rows, knows=knows, wants=wants)
    with opened(value, name, options.encoding, monitor, sheet=options.sheet, find_header=find_header) as given:
        provenance = Provenance(given.origin.name, notes=list(given.notes))
        sample = given.table.sample if given.table else None
        if given.text and not spmf.is_spmf(given.text, options.transactions_format):
            sample = sample_of_text(given.text, _without(options, catalog, None))
        own = _without(options, catalog, sample)
        transactions = _read(given, sample, own, provenance, evidence, thresholds)
    if transactions.events is not None:
        provenance.unit = "sequence"
    provenance.across = "" if options.across is None else str(options.across)
    if options.ignore_case:
        transactions = transactions.with_one_case()
    if catalog:
        level, across = (None if getattr(own, name) else getattr(options, name) for name in ("item_column", "across"))
        transactions = catalog.apply(transactions, level, across, provenance)
    return transactions, provenance


def _without(options: TransactionOptions, catalog: "Catalog | None", sample: Sample | None) -> TransactionOptions:
    """The options, less those that name a column of the catalogue and not of the transactions."""
    header, unset = sample if sample and sample.header else None, dict[str, Any]()
    for name in ("item_column", "across"):
        column = getattr(options, name)
        if catalog and (not header or (catalog.has(column) and header.lookup(column) is None)):
            unset[name] = None
    return replace(options, **unset)


def sample_of_text(source: Source, options: TransactionOptions) -> Sample:
    return sample_text(source, options.transactions_separator, *_header_clues(options))


def _header_clues(options: TransactionOptions) -> tuple[Callable[[Sample], bool], bool]:
    columns = [*options.id_column, *options.ignore_column, options.item_column, options.time_column]
    columns += [options.value_column, options.adjust_column]
    named = [name for name in columns if name is not None and not str(name).isdecimal()]

    def has_named_columns(sample: Sample) -> bool:
        is_title = len(sample.names) == 1 and any(len(row) > 1 for row in sample.rows[:1])
        return all(sample.lookup(name) is not None for name in named) and not is_title

    wants = bool(named or options.where or options.target or options.transactions_format == "onehot")
    return has_named_columns if named else has_usual_names, wants


def _read(
    given: Opened,
    sample: Sample | None,
    options: TransactionOptions,
    provenance: Provenance,
    evidence: Evidence,
    thresholds: Mapping[str, Threshold] | None,
) -> Transactions:
    if sample is None:
        provenance.layout = "SPMF" if given.text else "Python lists"
        _refuse(options, provenance, [*_FOR_LONG, *_FOR_TABLES, "id_column", "weighted"])
        if given.text:
            return spmf.from_spmf(given.text, options.count_empty, provenance)
        return baskets.from_objects(given.objects, given.origin)
    if not given.text and options.transactions_format in ("spmf", "cspade"):
        raise UsageError(f"{setting(transactions_format=options.transactions_format)} is for text files")
    if not sample.rows:
        raise given.origin.error(None, "there are no transactions in it")

    layout = recognise(sample, options, Roles.given(sample, options), evidence)
    provenance.layout = describe_layout(given, sample, layout)
    if layout.format != "baskets" or layout.columns:
        provenance.notes += sample.notes
    provenance.notes += guesses(sample, layout, options)
    if given.text and layout.format == "cspade":
        _refuse(options, provenance, [*_FOR_LONG, *_FOR_TABLES, "id_column", "weighted"])
        return spmf.from_cspade(given.text, sample)
    if (
        given.text
        and layout.format == "baskets"
        and not (layout.columns and (options.where or options.target or options.adjust_column))
    ):
        _refuse(options, provenance, [*_FOR_LONG, *_FOR_TABLES])
        transactions = baskets.from_text(given.text, sample, layout, options, provenance)
    else:
        from ..delimited import csv_table

        table = csv_table(given.text, sample) if given.text else given.table
        assert table
        if layout.format == "baskets" and not layout.columns:  # a sheet without a header
            sample.skip = sample.top
            layout = layout._replace(columns=tuple(c for c in range(len(sample.names)) if c not in layout.ids))
        transactions = read_table(table, layout, options, provenance, evidence, thresholds)
    if not options.transactions_format and layout.format in ("baskets", "long"):
        _refuse_unsplit_baskets(transactions, given, layout)
    return transactions


def read_table(
    table: "Table",
    layout: Layout,
    options: TransactionOptions,
    provenance: Provenance,
    evidence: Evidence = str,
    thresholds: Mapping[str, Threshold] | None = None,
) -> Transactions:
    from .attributes import from_attributes
    from .long import from_long
    from .wide import from_rows

    unfit = [*_FOR_LONG * (layout.format != "long"), *["weighted"] * (layout.format != "lists")]
    options.refuse(unfit, f"does not apply to transactions read as: {provenance.layout}")
    if layout.format == "table":
        return from_attributes(table, layout, options, provenance, evidence, thresholds)
    return (from_long if layout.format == "long" else from_rows)(table, layout, options, provenance)


def _refuse(options: TransactionOptions, provenance: Provenance, names: list[str]) -> None:
    hint = f". {option('catalog')} can give the items' groups" * options.given("across")
    options.refuse(
        [*names, *["adjust"] * (options.adjust_column is not None)],
        f"needs a table, and these transactions are: {provenance.layout}{hint}",
    )


def describe_layout(given: Opened, sample: Sample, layout: Layout) -> str:
    separated = given.container or (sample.separators and describe(sample.separators))
    if given.text and layout.format in ("baskets", "cspade"):
        words = (
            "cSPADE events"
            if layout.format == "cspade"
            else "one basket a line" + " below a header" * bool(layout.columns)
        )
        return f"{words}, {separated}"
    parts = [given.table.description if given.table else given.container or f"table {separated}", WORDS[layout.format]]
    parts += [f"ids in {_columns(sample, layout.ids)}"] * bool(layout.ids)
    return ", ".join(parts + [f"items in {_columns(sample, layout.columns)}"] * (layout.format in ("long", "lists")))


def _columns(sample: Sample, columns: tuple[int, ...]) -> str:
    return f"column{'s' * (len(columns) > 1)} " + " and ".join(quote(sample.names[c] or c + 1) for c in columns)


def guesses(sample: Sample, layout: Layout, options: TransactionOptions) -> list[str]:
    """A note for each choice that could have gone another way."""
    notes = []
    if sample.separators and layout.format == "baskets":
        notes += [f"took line {sample.skip} for a header"] * bool(layout.columns)
        notes += ["took the first cell of each line for its id"] * bool(
            layout.ids and not layout.columns and not options.id_column
        )
    if layout.padding:
        notes.append(f"took {quote_all(sorted(layout.padding))} at the end of rows for padding")
    if layout.format == "long":
        other_items = options.item_column is None and set(sample.find(ITEMS)) - {*layout.columns}
        rivals = sample.find([*ORDER_IDS, *PERSON_IDS * (options.time_column is not None)])
        if other_items or (not options.id_column and len(rivals) > 1):
            notes.append(
                f"took the ids from {_columns(sample, layout.ids)} "
                f"and the items from {_columns(sample, layout.columns)}; "
                f"{option('id_column')} and {option('item_column')} choose others"
            )
    return notes


def _refuse_unsplit_baskets(transactions: Transactions, given: Opened, layout: Layout) -> None:
    if transactions.events is None and transactions.baskets.sizes.max(initial=0) == 1:
        names = transactions.vocabulary.names[:1000]
        if packing(set(names), named_so=True)[1]:
            raise given.origin.error(
                None,
                f"every transaction is a single item, such as {quote(max(names[:20], key=len))}. "
                f"If each is a whole basket, give {setting(transactions_format='lists')}; "
                f"if not, {setting(transactions_format=layout.format)}",
            )
