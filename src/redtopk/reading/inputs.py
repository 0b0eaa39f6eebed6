"""Open transactions, recognise them, and read them. A first run, `--validate` and `apply` all come this way."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from ..data.monitor import Monitor
from ..data.transactions import Provenance, Transactions
from ..data.wording import option
from .columns.sample import Sample
from .files.opening import Opened, opened
from .files.source import Source
from .layouts.baskets import from_objects, from_text
from .layouts.spmf import from_cspade, from_spmf
from .parameters import Name, TransactionOptions
from .question import Question
from .recognition.headers import with_header
from .recognition.layouts import unless_unsplit
from .recognition.recogniser import Recogniser, Recognition

if TYPE_CHECKING:
    from .catalog import Catalog
    from .records import Records

_FOR_LONG = ["time_column", "session_gap", "value_column", "across", "label_column", "count_returns"]
_FOR_TABLES = ["item_column", "ignore_column", "column"]
_OF_CATALOG = ("item_column", "across", "label_column")


class Input(NamedTuple):
    """Transactions that are open and not yet read."""

    given: Opened
    recognition: Recognition | None  # None if they have no columns
    options: TransactionOptions  # without those that are for the catalogue
    question: Question
    catalog: "Catalog | None"
    catalog_columns: dict[str, Name | None]  # by option


@contextmanager
def open_input(
    value: Any, options: TransactionOptions, recogniser: Recogniser, provenance: Provenance, monitor: Monitor
) -> Iterator[Input]:
    """`provenance` comes with a name for `value`, in case it is no file."""
    catalog = None
    if options.catalog is not None:
        from .catalog import Catalog

        catalog = Catalog(options, monitor)
    search = recogniser.header_search(_without(options, catalog, None))
    with opened(value, provenance.name, options.encoding, monitor, sheet=options.sheet) as given:
        given = with_header(given, search)
        provenance.name = given.origin.name
        provenance.notes += given.notes
        provenance.across = "" if options.across is None else str(options.across)
        sample = recogniser.sample(given, options, search)
        own = _without(options, catalog, sample)
        catalog_columns = {name: None if getattr(own, name) else getattr(options, name) for name in _OF_CATALOG}
        own = recogniser.fitted(own, given, sample)
        found = recogniser.recognise(given, sample, own, catalog or recogniser.needs.patterns) if sample else None
        yield Input(given, found, own, recogniser.question, catalog, catalog_columns)


def _without(options: TransactionOptions, catalog: "Catalog | None", sample: Sample | None) -> TransactionOptions:
    """The options, less those that name a column of the catalogue and not of the transactions."""
    header, own = sample if sample and sample.header else None, copy(options)
    for name in _OF_CATALOG:
        column = getattr(options, name)
        if catalog and (not header or (catalog.has(column) and header.lookup(column) is None)):
            setattr(own, name, None)
            own.column = tuple(pair for pair in own.column if pair[0] != column)
    return own


def read_input(source: Input, provenance: Provenance) -> "Transactions | Records":
    """Transactions, or the rows of a table."""
    given, found, options = source.given, source.recognition, source.options
    if found is None:
        provenance.layout = "SPMF" if given.text else "Python lists"
        _refuse_table_options(source, provenance, "id_column", "weighted")
        if given.text:
            return from_spmf(given.text, options.count_empty, provenance)
        return from_objects(given.objects, given.origin)

    sample, layout, text = found.sample, found.layout, _text_of(found)
    is_bare_baskets = layout.format == "baskets" and not layout.columns  # with no header
    provenance.layout = found.description
    provenance.notes += [*([] if is_bare_baskets else sample.notes), *found.guesses]
    if text and layout.format == "cspade":
        _refuse_table_options(source, provenance, "id_column", "weighted")
        return from_cspade(text, sample)
    if text and layout.format == "baskets" and (is_bare_baskets or not source.question.column_options):
        _refuse_table_options(source, provenance)
        return unless_unsplit(from_text(text, sample, layout, options, provenance), sample, layout, options)

    from .files.delimited import csv_table
    from .recognition.proposal import Proposal
    from .records import read_records

    table = csv_table(text, sample) if text else found.given.table
    assert table
    if is_bare_baskets:  # in a sheet
        sample.skip = sample.top
        layout = replace(layout, columns=tuple(c for c in range(len(sample.names)) if c not in layout.ids))
    refuse_unfit_options(found)
    return read_records(table, Proposal(sample, layout, found.options, found.asked), provenance)


def with_item_options(found: Transactions, source: Input, provenance: Provenance) -> Transactions:
    """The transactions with their items in one letter case, and by the catalogue, if that is asked."""
    if source.options.ignore_case:
        found = found.with_one_case()
    return source.catalog.apply(found, provenance, **source.catalog_columns) if source.catalog else found


def _text_of(found: Recognition) -> Source | None:
    """The input's text. A sheet becomes text if its rows are events or end in a weight, and so have no columns."""
    given = found.given
    has_no_columns = found.layout.format == "cspade" or (found.options.weighted and not found.sample.header)
    if given.is_sheet and given.table and has_no_columns:
        from .files.workbook import as_lines

        return as_lines(given.table)
    return given.text


def refuse_unfit_options(found: Recognition) -> None:
    options, layout = found.options, found.layout
    unfit = f"does not apply to transactions read as: {found.description}"
    if layout.format != "long":
        unfit += f". For a row per order and item, give {option('id_column')} and {option('item_column')}"
        options.refuse((name for name in _FOR_LONG if name != "value_column" or not found.asked.is_total), unfit)
    if layout.format != "lists":
        options.refuse(["weighted"], unfit)


def _refuse_table_options(source: Input, provenance: Provenance, *more: str) -> None:
    why = f"needs a table, and these transactions are: {provenance.layout}"
    if source.options.given("across"):
        why += f". {option('catalog')} can give the items' groups"
    source.options.refuse([*_FOR_LONG, *_FOR_TABLES, *more], why)
    source.question.refuse([name for name in source.question.column_options if name != "target"], why)
