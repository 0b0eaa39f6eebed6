"""Read transactions in any layout. A table comes back as rows with a schema, for the next stage to choose among."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from ...data.errors import UsageError
from ...data.schema import Layout, Notation, Role, Schema
from ...data.transactions import Provenance, Transactions
from ...data.wording import option, quote, setting
from ..columns.sample import Sample
from ..files.opening import Opened
from ..files.source import Source
from ..parameters import TransactionOptions
from ..recognition.asked import NeededColumns
from ..recognition.headers import HeaderSearch, sample_text
from ..recognition.layouts import Recognition
from ..recognition.roles import Roles
from ..recognition.rules.of_lists import packing
from . import baskets, spmf

if TYPE_CHECKING:
    from ..columns.rows import Rows
    from ..columns.table import Table

_FOR_LONG = ["time_column", "session_gap", "value_column", "across", "label_column", "count_returns"]
_FOR_TABLES = ["item_column", "ignore_column", "column"]


class Records(NamedTuple):
    rows: "Rows"
    layout: Layout
    # The transactions of some of the rows, and the rows that went into them. A table of attributes has none yet.
    assemble: Callable[["Rows"], tuple[Transactions, "Rows"]] | None
    contexts: list[int]  # the columns that may be days or places


def sample_of_input(given: Opened, options: TransactionOptions, search: HeaderSearch) -> Sample | None:
    """The input's first rows. None for SPMF's files and Python's lists, which have no columns."""
    if given.text and not spmf.is_spmf(given.text, options.transactions_format):
        return sample_text(given.text, options.transactions_separator, search)
    return given.table.sample if given.table else None


def read_without_columns(
    given: Opened, options: TransactionOptions, needed: NeededColumns, provenance: Provenance
) -> Transactions:
    provenance.layout = "SPMF" if given.text else "Python lists"
    _refuse_table_options(options, needed, provenance, "id_column", "weighted")
    if given.text:
        return spmf.from_spmf(given.text, options.count_empty, provenance)
    return baskets.from_objects(given.objects, given.origin)


def read(found: Recognition, provenance: Provenance) -> Transactions | Records:
    sample, layout, options, needed = found.sample, found.layout, found.options, found.needed
    is_bare_baskets = layout.format == "baskets" and not layout.columns  # with no header
    provenance.layout = found.description
    if not is_bare_baskets:
        provenance.notes += sample.notes
    provenance.notes += found.guesses()

    text = _text_of(found)
    if text and layout.format == "cspade":
        _refuse_table_options(options, needed, provenance, "id_column", "weighted")
        return spmf.from_cspade(text, sample)
    if text and layout.format == "baskets" and (is_bare_baskets or not needed.options):
        _refuse_table_options(options, needed, provenance)
        transactions = baskets.from_text(text, sample, layout, options, provenance)
        return _unless_unsplit(transactions, sample, layout, options)
    from ..files.delimited import csv_table

    table = csv_table(text, sample) if text else found.given.table
    assert table
    if is_bare_baskets:  # in a sheet
        sample.skip = sample.top
        layout = replace(layout, columns=tuple(c for c in range(len(sample.names)) if c not in layout.ids))
    return read_table(table, layout, options, found.roles, provenance, found.known, found.notations)


def _text_of(found: Recognition) -> Source | None:
    """The input's text. A sheet becomes text if its rows are events or end in a weight, and so have no columns."""
    given = found.given
    has_no_columns = found.layout.format == "cspade" or (found.options.weighted and not found.sample.header)
    if given.is_sheet and given.table and has_no_columns:
        from ..files.workbook import as_lines

        return as_lines(given.table)
    return given.text


def read_table(
    table: "Table",
    layout: Layout,
    options: TransactionOptions,
    asked: Roles,
    provenance: Provenance,
    known: Schema = (),
    notations: Mapping[str, Notation] | None = None,
) -> Records:
    from ..columns.rows import Rows
    from ..recognition.schemas import SchemaBuilder
    from .long import from_long
    from .wide import Wide

    unfit = f"does not apply to transactions read as: {provenance.layout}"
    if layout.format != "long":
        unfit += f". For a row per order and item, give {option('id_column')} and {option('item_column')}"
        options.refuse(_FOR_LONG, unfit)
    if layout.format != "lists":
        options.refuse(["weighted"], unfit)
    if layout.mark and notations and (before := notations.get(table.sample.titles[layout.columns[0]])):
        layout = replace(layout, mark=before.mark or layout.mark)
    builder = SchemaBuilder(table.sample, layout, options, asked, known, table.declared)
    if layout.format in ("long", "table"):
        unmerged = {layout.time} - {*layout.ids, *layout.columns, *asked.tested}
        rows = Rows.read(table, builder.roles, unmerged)
        build = partial(from_long, layout=layout, options=options, provenance=provenance)
    else:
        others = [col for col, role in builder.roles.items() if role is not Role.ITEM or col in asked.tested]
        wide = Wide(table, layout, others)
        rows, build = wide.rows, partial(wide.assemble, options=options, provenance=provenance)
    if layout.format == "table":
        rows = rows.keep(~rows.are_blank() | options.count_empty)
    if notations is not None:
        rows.notations, rows.follows = {name: copy(notation) for name, notation in notations.items()}, True
    if layout.mark:
        rows.notation(layout.columns[0]).mark = layout.mark
    rows = builder.settle(rows, provenance.notes)
    provenance.schema, provenance.recipe = rows.schema, _recipe(table.sample, layout)
    provenance.notations = rows.notations
    provenance.unit = "row" if layout.format == "table" else "basket" if layout.time is None else "sequence"

    def assemble(kept: Rows) -> tuple[Transactions, Rows]:
        transactions, kept = build(kept)
        return _unless_unsplit(transactions, table.sample, layout, options), kept

    return Records(rows, layout, None if layout.format == "table" else assemble, builder.contexts)


def _recipe(sample: Sample, layout: Layout) -> dict[str, Any]:
    recipe: dict[str, Any] = {"transactions_format": layout.format}
    if layout.format in ("long", "lists") and sample.header:
        recipe["item_column"] = sample.name(layout.columns[0])
    if layout.format == "long":
        recipe["id_column"] = tuple(map(sample.name, layout.ids))
        recipe["time_column"] = None if layout.time is None else sample.name(layout.time)
    return recipe


def _refuse_table_options(
    options: TransactionOptions, needed: NeededColumns, provenance: Provenance, *more: str
) -> None:
    why = f"needs a table, and these transactions are: {provenance.layout}"
    if options.given("across"):
        why += f". {option('catalog')} can give the items' groups"
    options.refuse([*_FOR_LONG, *_FOR_TABLES, *more], why)
    for name in needed.options:
        if name != "target":
            raise UsageError(f"{option(name)} {why}")


def _unless_unsplit(found: Transactions, sample: Sample, layout: Layout, options: TransactionOptions) -> Transactions:
    is_guessed = not options.transactions_format and layout.format in ("baskets", "long") and found.events is None
    names = found.vocabulary.names[:1000]
    if is_guessed and found.baskets.sizes.max(initial=0) == 1 and packing(set(names), named_so=True)[1]:
        raise sample.origin.error(
            None,
            f"every transaction is a single item, such as {quote(max(names[:20], key=len))}. "
            f"If each is a whole basket, give {setting(transactions_format='lists')}; "
            f"if not, {setting(transactions_format=layout.format)}",
        )
    return found
