"""From an input to the transactions to study: read it, choose the rows, and add the strata, customers and target."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from ..data.errors import InputError, UsageError
from ..data.monitor import Monitor
from ..data.schema import LINE, Role, by_meaning
from ..data.transactions import Provenance, Transactions
from ..data.wording import option, quote_all
from ..reading import layouts
from ..reading.columns.cells import whole
from ..reading.columns.sample import Sample, key
from ..reading.files.opening import Opened, opened
from ..reading.parameters import Name, TransactionOptions
from ..reading.question import Needs, Question
from ..reading.recognition.asked import header_search
from ..reading.recognition.headers import HeaderSearch
from ..reading.recognition.layouts import Recognition
from ..reading.recognition.separators import MARKS

if TYPE_CHECKING:
    from ..reading.columns.rows import Rows
    from ..reading.layouts.catalog import Catalog


_UNNAMED: dict[str, Any] = {"id_column": (), "ignore_column": ()}
_UNNAMED |= dict.fromkeys(["transactions_format", "item_column", "time_column", "label_column", "session_gap"])
_OF_CATALOG = ("item_column", "across", "label_column")


class Input(NamedTuple):
    """Transactions that are open and not yet read."""

    given: Opened
    recognition: Recognition | None  # None if they have no columns
    options: TransactionOptions  # without those that are for the catalogue
    catalog: "Catalog | None"
    catalog_columns: dict[str, Name | None]  # by option


@contextmanager
def open_input(
    value: Any, options: TransactionOptions, question: Question, provenance: Provenance, monitor: Monitor, needs: Needs
) -> Iterator[Input]:
    """Open transactions and find their header. `provenance` comes with a name for `value`, in case it is no file."""
    catalog, needed = _catalog(options, monitor), question.uses(needs)
    search = header_search(_without(options, catalog, None), needed)
    if needs.recipe is not None:
        search = _header_as_before(search, needs)
    with opened(value, provenance.name, options.encoding, monitor, sheet=options.sheet, search=search) as given:
        provenance.name = given.origin.name
        provenance.notes += given.notes
        if line := (needs.notations or {}).get(LINE):
            sample, options = _lines_as_before(given, options, search, line.mark or " ")
        else:
            sample = layouts.sample_of_input(given, options, search)
        own = _without(options, catalog, sample)
        catalog_columns = {name: None if getattr(own, name) else getattr(options, name) for name in _OF_CATALOG}
        if needs.recipe is not None:
            if sample and sample.header:
                _title_as_before(needs, sample)
            _check_tested(needs, sample, provenance.name)
            own = _as_before(own, needs, sample)
        evidence = catalog.text if catalog else needs.evidence
        recognition = (
            Recognition(given, sample, own, needed, evidence, needs.schema, needs.notations) if sample else None
        )
        yield Input(given, recognition, own, catalog, catalog_columns)


def read_input(
    source: Input,
    options: TransactionOptions,
    question: Question,
    provenance: Provenance,
    monitor: Monitor,
    needs: Needs,
) -> Transactions:
    """The transactions to study, of which there may be none."""
    if source.recognition:
        found = layouts.read(source.recognition, provenance)
    else:
        found = layouts.read_without_columns(source.given, source.options, question.uses(), provenance)
    for meaning, names in by_meaning(provenance.schema).items():
        monitor.read(f"{provenance.name}: {meaning}: {quote_all(names, 100)}")
    rows = None
    if not isinstance(found, Transactions):
        from .cohort import from_records

        found, rows = from_records(found, question, provenance, needs._replace(has_target=bool(question.target)))

    if found.events is not None:
        provenance.unit = "sequence"
    provenance.across = "" if options.across is None else str(options.across)
    found = _with_items_as_before(found, needs) if needs.items else found
    found = found.with_one_case() if options.ignore_case else found
    catalog = source.catalog
    if catalog and (needs.recipe is None or catalog.knows_any(found)):  # a few new rows may have only new items
        found = catalog.apply(found, provenance, **source.catalog_columns)
    found = _for_target(found, question, needs, provenance)
    if rows is None or not len(found):
        return found
    if provenance.unit != "row" and found.events is None:
        found = _with_own_columns(found, rows, question, needs, provenance)
    return needs.finish(found, rows, provenance) if needs.finish else found


def _with_items_as_before(found: Transactions, needs: Needs) -> Transactions:
    """pandas writes the id 9 as 9.0 if its column has a gap."""
    known = {*needs.items, needs.end}
    ids = {name: whole(name) for name in found.vocabulary.names if name not in known and whole(name) in known}
    return found.renamed(ids) if ids else found


def _with_own_columns(
    found: Transactions, rows: "Rows", question: Question, needs: Needs, provenance: Provenance
) -> Transactions:
    if found.outcome and not needs.schema:
        from .own_columns import with_own_columns

        return with_own_columns(found, rows, question, needs, provenance)
    if question.target or needs.conditions:
        from .own_columns import add_named_conditions

        add_named_conditions(found, rows, question, needs)
    return found


def _for_target(found: Transactions, question: Question, needs: Needs, provenance: Provenance) -> Transactions:
    """With a target, a log becomes baskets. Other transactions have their target already, or can have none."""
    if found.events is None:
        if question.target and len(found) and not found.outcome and not found.vocabulary.targets:
            raise UsageError(f"{option('target')} needs a table, and these transactions are: {provenance.layout}")
        return found
    if not question.target and needs.end is None:
        return found
    from .logs import as_baskets, events_before

    if not question.target:
        return events_before(found, needs.end)
    if not needs.for_outcome:
        raise UsageError(
            f"on sequences, {option('target')} needs the conditional method; {option('rhs')} names their last event"
        )
    return as_baskets(found, question.target, needs, provenance)


def _catalog(options: TransactionOptions, monitor: Monitor) -> "Catalog | None":
    if options.catalog is None:
        return None
    from ..reading.layouts.catalog import Catalog

    return Catalog(options, monitor)


def _without(options: TransactionOptions, catalog: "Catalog | None", sample: Sample | None) -> TransactionOptions:
    """The options, less those that name a column of the catalogue and not of the transactions."""
    header, own = sample if sample and sample.header else None, copy(options)
    for name in _OF_CATALOG:
        column = getattr(options, name)
        if catalog and (not header or (catalog.has(column) and header.lookup(column) is None)):
            setattr(own, name, None)
            own.column = tuple(pair for pair in own.column if pair[0] != column)
    return own


def _header_as_before(search: HeaderSearch, needs: Needs) -> HeaderSearch:
    """A few new rows may not show which is the header, but the names of the picks' columns do."""
    names = {column.name for column in needs.schema}
    tested = {condition.column for condition in needs.conditions}
    is_headed = any(name != f"column {col}" for col, (name, _, _) in enumerate(needs.schema, 1))
    is_table = bool(tested) and is_headed
    has_own_items = (needs.recipe or {}).get("transactions_format") == "onehot"  # which a basket may list, too

    def has_known_names(sample: Sample) -> bool:
        if is_table and set(map(key, tested)) <= {*sample.keys}:
            return True
        is_alike = len(names.intersection(sample.names)) > len(sample.names) / 2
        if has_own_items:
            is_alike = is_alike and any(cells.are_flags or not cells.filled for cells in sample.columns)
        return is_alike or search.has_known_names(sample)

    return search._replace(has_known_names=has_known_names, is_needed=search.is_needed or is_table)


def _lines_as_before(
    given: Opened, options: TransactionOptions, search: HeaderSearch, mark: str
) -> tuple[Sample | None, TransactionOptions]:
    """The picks' data had a basket on each line. So has new text, unless it has a header or is SPMF's."""
    if given.text and not options.transactions_separator and mark != " ":
        start = given.text.start.data
        has_others = any(other.encode() in start for other in MARKS) or re.fullmatch(rb"[-\d\s]*", start)
        if mark.encode() in start or not has_others:
            options = replace(options, transactions_separator=mark)
    sample = layouts.sample_of_input(given, options, search)
    if given.text and sample and not (sample.header and sample.is_header_sure):
        sample = layouts.sample_of_input(given, options, HeaderSearch(lambda _: False, only_by_names=True))
        options = replace(options, transactions_format=options.transactions_format or "baskets")
    return sample, options


def _title_as_before(needs: Needs, sample: Sample) -> None:
    """As in options, a column's name may differ in letter case, spaces and punctuation."""
    names = [column.name for column in needs.schema]
    for name in names:
        cols = [col for col, own in enumerate(sample.keys) if own and own == key(name)]
        if name not in sample.titles and len(cols) == 1 and sample.titles[cols[0]] not in names:
            sample.titles[cols[0]] = name


def _check_tested(needs: Needs, sample: Sample | None, name: str) -> None:
    tested = dict.fromkeys(condition.column for condition in needs.conditions)
    if lacking := [column for column in tested if not sample or column not in sample.titles]:
        raise InputError(f"{name} lacks what the picks test: {quote_all(lacking)}")


def _as_before(options: TransactionOptions, needs: Needs, sample: Sample | None) -> TransactionOptions:
    """A few new rows may not show the layout. Without the old columns, the input is recognised afresh."""
    here = [column for column in needs.schema if sample and sample.lookup(column.name) is not None]
    recipe = needs.recipe or {}
    is_table = bool(needs.conditions) and "item_column" not in recipe
    if not any(column.role is (Role.ATTRIBUTE if is_table else Role.ITEM) for column in here):
        return options if not needs.schema else replace(options, **_UNNAMED)
    keys = [*recipe.get("id_column", ()), recipe.get("time_column")]
    if sample and (lacking := [name for name in keys if name is not None and sample.lookup(name) is None]):
        raise sample.origin.error(None, f"it lacks what gathered the rows of the picks' data: {quote_all(lacking)}")
    spare = (Role.LEFT_OUT, Role.ATTRIBUTE, Role.WEIGHT)
    unused = [column.name for column in here if column.role in spare]
    tested = {condition.column for condition in needs.conditions}
    ignored = tuple(name for name in unused if name not in tested)
    return replace(options, **{"id_column": (), "ignore_column": ignored, **recipe})
