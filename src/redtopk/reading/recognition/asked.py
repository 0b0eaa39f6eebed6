"""What the options say of a table before its layout is known: which names its header has, and what they are for."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from ...data.errors import RedtopkError
from ...data.schema import Role, Type
from ..columns.sample import Sample
from ..parameters import Name, TransactionOptions
from .headers import HeaderSearch
from .roles import Roles, has_usual_names, unnamed_index


class NeededColumns(NamedTuple):
    """What the next stage will ask of a table. Each function finds some columns."""

    options: Collection[str] = ()  # those that were given
    filtering: Callable[[Sample], set[int]] = lambda sample: set()
    adjusting: Callable[[Sample], set[int]] = lambda sample: set()
    target: Callable[[Sample], int | None] = lambda sample: None
    describing: Callable[[Sample], set[int]] = lambda sample: set()  # those that may be conditions beside the items
    wants_contexts: bool = False  # the baskets' days and places


def header_search(options: TransactionOptions, needed: NeededColumns) -> HeaderSearch:
    columns: list[Name | None] = [*options.id_column, *options.ignore_column, *(name for name, _ in options.column)]
    columns += [options.item_column, options.time_column, options.value_column]
    named = [name for name in columns if name is not None and not str(name).isdecimal()]

    def has_named_columns(sample: Sample) -> bool:
        is_title = len(sample.names) == 1 and any(len(row) > 1 for row in sample.rows[:1])
        return all(sample.lookup(name) is not None for name in named) and not is_title

    def has_tested_columns(sample: Sample) -> bool:
        """Whether the question finds its columns in this row by their names, and not by their numbers."""
        is_whole = len(sample.names) > 1 and all(sample.names[1:]) and sample.is_even
        return is_whole and _can_be_asked(needed, sample) and not _can_be_asked(needed, replace(sample, header=None))

    def has_known_names(sample: Sample) -> bool:
        return has_named_columns(sample) if named else has_usual_names(sample) or has_tested_columns(sample)

    is_needed = bool(named or needed.options or options.transactions_format == "onehot")
    return HeaderSearch(has_known_names, is_needed)


def _can_be_asked(needed: NeededColumns, sample: Sample) -> bool:
    try:
        for find in (needed.target, needed.filtering, needed.adjusting):
            find(sample)
    except RedtopkError:
        return False
    return True


def roles_asked(
    sample: Sample,
    options: TransactionOptions,
    needed: NeededColumns,
    of_container: Mapping[int, Type | Role] | None = None,
) -> Roles:
    """The roles that the options give to columns, or else those that the container declares."""
    declared = {role: col for col, role in (of_container or {}).items()}
    said = {sample.column(name, "column"): meaning for name, meaning in options.column}

    def one(name: str, role: Role) -> int | None:
        return sample.column(getattr(options, name), name) if options.given(name) else declared.get(role)

    ids = [sample.column(name, "id_column") for name in options.id_column]
    ignored = {sample.column(name, "ignore_column") for name in options.ignore_column}
    explaining = {col for col in (*needed.adjusting(sample), needed.target(sample)) if col is not None}
    label = [sample.column(options.label_column, "label_column")] if options.label_column is not None else []
    weights = [col for col, role in [*(of_container or {}).items(), *said.items()] if role is Role.WEIGHT]
    reserved = {*label, *sample.reserved, *ignored, *explaining, *weights}
    return Roles(
        ids=tuple(ids or (col for role, col in declared.items() if role is Role.ID)),
        item=one("item_column", Role.ITEM),
        reserved=frozenset(reserved | {col for col in said if said[col] is Role.QUANTITY}),
        tested=frozenset(explaining | needed.filtering(sample)),
        describing=frozenset(needed.describing(sample) - {*sample.index, *unnamed_index(sample), *ignored}),
        time=one("time_column", Role.TIME),
        customer=next((col for col in said if said[col] is Role.CUSTOMER), None),
        wants_table="target" in needed.options or (bool(ignored or said) and not options.given("session_gap")),
        has_weights=bool(weights),
        wants_contexts=needed.wants_contexts,
    )
