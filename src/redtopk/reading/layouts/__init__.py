"""Read transactions in any layout. A table comes back as rows with a schema, for the next stage to choose among."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from ...data.errors import InputError, UsageError
from ...data.schema import Role, Schema
from ...data.transactions import Provenance, Transactions
from ...data.wording import option, quote, quote_all, setting
from ..headers import sample_text
from ..names import Hint
from ..opening import Opened
from ..parameters import Name, TransactionOptions
from ..sample import Sample
from ..separators import describe
from ..source import Source
from . import baskets, spmf
from .recognition import WORDS, Layout, Strength, packing, recognise
from .roles import Evidence, Roles, has_usual_names

if TYPE_CHECKING:
    from ..columns import Rows
    from ..table import Table

_FOR_LONG = ["time_column", "session_gap", "value_column", "across", "label_column", "count_returns"]
_FOR_TABLES = ["item_column", "ignore_column", "column"]


class NeededColumns(NamedTuple):
    """What the next stage will ask of a table. Each function finds some columns."""

    options: Collection[str] = ()  # those that were given
    filtering: Callable[[Sample], set[int]] = lambda sample: set()
    adjusting: Callable[[Sample], set[int]] = lambda sample: set()
    target: Callable[[Sample], int | None] = lambda sample: None


class Records(NamedTuple):
    rows: "Rows"
    layout: Layout
    # The transactions of some of the rows, and the rows that went into them. A table of attributes has none yet.
    assemble: Callable[["Rows"], tuple[Transactions, "Rows"]] | None


def header_clues(options: TransactionOptions, uses: NeededColumns) -> tuple[Callable[[Sample], bool], bool]:
    """A test for the header's names, and whether a doubtful header will do."""
    columns: list[Name | None] = [*options.id_column, *options.ignore_column, *(name for name, _ in options.column)]
    columns += [options.item_column, options.time_column, options.value_column]
    named = [name for name in columns if name is not None and not str(name).isdecimal()]

    def has_named_columns(sample: Sample) -> bool:
        is_title = len(sample.names) == 1 and any(len(row) > 1 for row in sample.rows[:1])
        return all(sample.lookup(name) is not None for name in named) and not is_title

    wants = bool(named or uses.options or options.transactions_format == "onehot")
    return has_named_columns if named else has_usual_names, wants


def sample_of_input(given: Opened, options: TransactionOptions, uses: NeededColumns) -> Sample | None:
    """None for SPMF's files and Python's lists, which have no columns."""
    if given.text and not spmf.is_spmf(given.text, options.transactions_format):
        return sample_of_text(given.text, options, uses)
    return given.table.sample if given.table else None


def sample_of_text(source: Source, options: TransactionOptions, uses: NeededColumns) -> Sample:
    return sample_text(source, options.transactions_separator, *header_clues(options, uses))


def roles_asked(
    sample: Sample, options: TransactionOptions, uses: NeededColumns, table: "Table | None" = None
) -> Roles:
    """By the options, or else by the container."""
    declared = {role: place for place, role in (table.declared if table else {}).items()}
    said = {sample.column(name, "column"): meaning for name, meaning in options.column}

    def one(name: str, role: Role) -> int | None:
        return sample.column(getattr(options, name), name) if options.given(name) else declared.get(role)

    ids = [sample.column(name, "id_column") for name in options.id_column]
    ignored = {sample.column(name, "ignore_column") for name in options.ignore_column}
    explaining = {place for place in (*uses.adjusting(sample), uses.target(sample)) if place is not None}
    label = [sample.column(options.label_column, "label_column")] if options.label_column is not None else []
    aside = {*label, *sample.aside, *ignored, *explaining, *filter(None, [declared.get(Role.QUANTITY)])}
    return Roles(
        ids=tuple(ids or (place for role, place in declared.items() if role is Role.ID)),
        item=one("item_column", Role.ITEM),
        aside=frozenset(aside | {place for place in said if said[place] is Role.QUANTITY}),
        tested=frozenset(explaining | uses.filtering(sample)),
        time=one("time_column", Role.TIME),
        customer=next((place for place in said if said[place] is Role.CUSTOMER), None),
        wants_table="target" in uses.options or (bool(ignored or said) and not options.given("session_gap")),
    )


def read(
    given: Opened,
    sample: Sample | None,
    options: TransactionOptions,
    uses: NeededColumns,
    provenance: Provenance,
    evidence: Evidence = str,
    known: Schema = (),
) -> Transactions | Records:
    if sample is None:
        provenance.layout = "SPMF" if given.text else "Python lists"
        _refuse(options, uses, provenance, "id_column", "weighted")
        if given.text:
            return spmf.from_spmf(given.text, options.count_empty, provenance)
        return baskets.from_objects(given.objects, given.origin)
    is_sheet = given.container == "workbook"
    if is_sheet and (not sample.header or options.transactions_format == "cspade"):
        sample.separators = ","  # as in `as_lines`
    if not given.text and options.transactions_format in (("spmf",) if is_sheet else ("spmf", "cspade")):
        raise UsageError(f"{setting(transactions_format=options.transactions_format)} is for text files")
    if not sample.rows:
        raise given.origin.error(None, "there are no transactions in it")

    asked = roles_asked(sample, options, uses, given.table)
    layout = (
        _known_table(sample, options, asked, known)
        or _log_with_target(sample, options, uses, asked, evidence)
        or recognise(sample, options, asked, evidence)
    )
    if layout.format == "onehot" and any(meaning is Role.ATTRIBUTE for _, meaning in options.column):
        layout = recognise(sample, replace(options, transactions_format="table"), asked, evidence)
    provenance.layout = describe_layout(given, sample, layout)
    if layout.time is None:
        options.refuse(["session_gap"], f"needs {option('time_column')}")
    provenance.notes += sample.notes * (layout.format != "baskets" or bool(layout.columns))
    provenance.notes += guesses(sample, layout, options)
    if is_sheet and given.table and (layout.format == "cspade" or (options.weighted and not sample.header)):
        from ..workbook import as_lines

        given = given._replace(text=as_lines(given.table))
    if given.text and layout.format == "cspade":
        _refuse(options, uses, provenance, "id_column", "weighted")
        return spmf.from_cspade(given.text, sample)
    if given.text and layout.format == "baskets" and not (layout.columns and uses.options):
        _refuse(options, uses, provenance)
        transactions = baskets.from_text(given.text, sample, layout, options, provenance)
        return _unless_unsplit(transactions, sample, layout, options)
    from ..delimited import csv_table

    table = csv_table(given.text, sample) if given.text else given.table
    assert table
    if layout.format == "baskets" and not layout.columns:  # a sheet without a header
        sample.skip = sample.top
        layout = layout._replace(columns=tuple(c for c in range(len(sample.names)) if c not in layout.ids))
    return read_table(table, layout, options, asked, provenance, known)


def _known_table(sample: Sample, options: TransactionOptions, asked: Roles, known: Schema) -> Layout | None:
    """In a few rows, an attribute may look like the rows' ids."""
    names = {column.name for column in known if column.role is Role.ATTRIBUTE}
    columns = tuple(place for place, title in enumerate(sample.titles) if title in names and place not in asked.aside)
    is_known = options.transactions_format == "table" and columns and sample.is_even
    return Layout("table", Strength.EVIDENT, asked.ids, columns) if is_known else None


def _log_with_target(
    sample: Sample, options: TransactionOptions, uses: NeededColumns, asked: Roles, evidence: Evidence
) -> Layout | None:
    """A target's column holds no items, unless the target is an event."""
    if "target" not in uses.options:
        return None
    target = uses.target(sample)
    try:
        layout = recognise(sample, options, asked._replace(aside=asked.aside - {target}, wants_table=False), evidence)
    except InputError:
        return None
    return layout if layout.time is not None and target in (None, *layout.columns) else None


def read_table(
    table: "Table",
    layout: Layout,
    options: TransactionOptions,
    asked: Roles,
    provenance: Provenance,
    known: Schema = (),
) -> Records:
    from ..columns import Rows
    from .long import from_long
    from .schemas import SchemaBuilder
    from .wide import Wide

    unfit = [*_FOR_LONG * (layout.format != "long"), *["weighted"] * (layout.format != "lists")]
    as_long = f". For a row per order and item, give {option('id_column')} and {option('item_column')}"
    options.refuse(
        unfit, f"does not apply to transactions read as: {provenance.layout}{as_long * (layout.format != 'long')}"
    )
    builder = SchemaBuilder(table, layout, options, asked, known)
    if layout.format in ("long", "table"):
        unmerged = {layout.time} - {*layout.ids, *layout.columns, *asked.tested}
        rows = Rows.read(table, builder.roles, unmerged)
        build = partial(from_long, layout=layout, options=options, provenance=provenance)
    else:
        wide = Wide(table, layout, [place for place, role in builder.roles.items() if role is not Role.ITEM])
        rows, build = wide.rows, partial(wide.assemble, options=options, provenance=provenance)
    if layout.format == "table":
        rows = rows.keep(~rows.are_blank() | options.count_empty)
    rows = builder.settle(rows, provenance.notes)
    provenance.schema, provenance.recipe = rows.schema, _recipe(table.sample, layout)
    provenance.unit = "row" if layout.format == "table" else "basket" if layout.time is None else "sequence"

    def assemble(kept: Rows) -> tuple[Transactions, Rows]:
        transactions, kept = build(kept)
        return _unless_unsplit(transactions, table.sample, layout, options), kept

    return Records(rows, layout, None if layout.format == "table" else assemble)


def _recipe(sample: Sample, layout: Layout) -> dict[str, Any]:
    recipe: dict[str, Any] = {"transactions_format": layout.format}
    if layout.format in ("long", "lists") and sample.header:
        recipe["item_column"] = sample.name(layout.columns[0])
    if layout.format == "long":
        recipe["id_column"] = tuple(map(sample.name, layout.ids))
        recipe["time_column"] = None if layout.time is None else sample.name(layout.time)
    return recipe


def _refuse(options: TransactionOptions, uses: NeededColumns, provenance: Provenance, *more: str) -> None:
    hint = f". {option('catalog')} can give the items' groups" * options.given("across")
    for name in (*filter(options.given, [*_FOR_LONG, *_FOR_TABLES, *more]), *({*uses.options} - {"target"})):
        raise UsageError(f"{option(name)} needs a table, and these transactions are: {provenance.layout}{hint}")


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
        other_items = set(sample.proposed(Hint.ITEM_NAME, Hint.ITEM_ID, Hint.EVENT)) - {*layout.columns}
        rivals = sample.proposed(Hint.ORDER, Hint.SESSION, *[Hint.CASE, Hint.CUSTOMER] * (layout.time is not None))
        if (other_items and options.item_column is None) or (len(rivals) > 1 and not options.id_column):
            notes.append(
                f"took the ids from {_columns(sample, layout.ids)} "
                f"and the items from {_columns(sample, layout.columns)}; "
                f"{option('id_column')} and {option('item_column')} choose others"
            )
        times = sample.proposed(Hint.TIME)
        if layout.time is None and times and layout.columns[0] in sample.proposed(Hint.EVENT):
            notes.append(f"took the events as baskets; {setting(time_column=sample.titles[times[0]])} finds journeys")
    return notes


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
