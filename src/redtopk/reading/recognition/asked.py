"""What the options say of a table before its layout is known: which names its header has, and what they are for."""

from collections.abc import Mapping
from dataclasses import replace

from ...data.errors import RedtopkError
from ...data.schema import DateOrder, Layout, Role, Schema, Type
from ..columns.sample import Sample
from ..parameters import Name, TransactionOptions
from ..question import Needs, Question
from .headers import HeaderSearch
from .roles import Roles, has_usual_names, unnamed_index


def header_search(options: TransactionOptions, question: Question) -> HeaderSearch:
    columns: list[Name | None] = [*options.id_column, *options.ignore_column, *(name for name, _ in options.column)]
    columns += [options.item_column, options.time_column, options.value_column]
    named = [name for name in columns if name is not None and not str(name).isdecimal()]

    def has_named_columns(sample: Sample) -> bool:
        is_title = len(sample.names) == 1 and any(len(row) > 1 for row in sample.rows[:1])
        return all(sample.lookup(name) is not None for name in named) and not is_title

    def has_tested_columns(sample: Sample) -> bool:
        """Whether the question finds its columns in this row by their names, and not by their numbers."""
        is_whole = len(sample.names) > 1 and all(sample.names[1:]) and sample.is_even
        return (
            is_whole and _can_be_asked(question, sample) and not _can_be_asked(question, replace(sample, header=None))
        )

    def has_known_names(sample: Sample) -> bool:
        return has_named_columns(sample) if named else has_usual_names(sample) or has_tested_columns(sample)

    is_needed = bool(named or question.column_options or options.transactions_format == "onehot")
    return HeaderSearch(has_known_names, is_needed)


def _can_be_asked(question: Question, sample: Sample) -> bool:
    try:
        for find in (question.target_columns, question.tested_columns, question.strata):
            find(sample)
    except RedtopkError:
        return False
    return True


def roles_asked(
    sample: Sample, options: TransactionOptions, question: Question, needs: Needs, declared: Mapping[int, Type | Role]
) -> Roles:
    """What the options say of the columns, or else what the container `declared`."""
    by_role = {role: col for col, role in declared.items()}
    said = [(sample.column(name, "column"), meaning) for name, meaning in options.column]

    def one(name: str, role: Role) -> int | None:
        return sample.column(getattr(options, name), name) if options.given(name) else by_role.get(role)

    ids = [sample.column(name, "id_column") for name in options.id_column]
    ignored = {sample.column(name, "ignore_column") for name in options.ignore_column}
    targets = question.target_columns(sample)
    explaining = {*question.strata(sample), *targets}
    label = [sample.column(options.label_column, "label_column")] if options.label_column is not None else []
    is_total = question.asks_for_total(options)
    value = [sample.column(options.value_column or "", "value_column")] if is_total else []
    meanings = [*declared.items(), *said]
    roles = {col: word for col, word in meanings if isinstance(word, Role)}
    types = {col: word for col, word in meanings if isinstance(word, Type)}
    orders = {col: "dmy" if word is DateOrder.DAY_FIRST else "mdy" for col, word in said if isinstance(word, DateOrder)}
    counts = [col for col, word in meanings if word in (Role.WEIGHT, Role.QUANTITY)]
    describing = question.describing_columns(sample, needs) - {*sample.index, *unnamed_index(sample), *ignored}
    return Roles(
        ids=tuple(ids or (col for role, col in by_role.items() if role is Role.ID)),
        item=one("item_column", Role.ITEM),
        reserved=frozenset({*label, *sample.reserved, *ignored, *explaining, *counts, *value}),
        tested=frozenset(explaining | question.tested_columns(sample)),
        describing=frozenset(describing),
        time=one("time_column", Role.TIME),
        customer=next((col for col, word in said if word is Role.CUSTOMER), None),
        wants_table=bool(question.target)
        or is_total
        or (bool(ignored or len(said) > len(orders)) and not options.given("session_gap")),
        has_weights=len(targets) > 1 or any(word is Role.WEIGHT for _, word in meanings),
        is_total=is_total,
        wants_contexts=question.wants_contexts,
        said_roles=roles | dict.fromkeys(ignored, Role.LEFT_OUT),
        said_types=dict.fromkeys(orders, Type.DATE) | types,
        date_orders=orders,
        declared=frozenset(col for col, word in declared.items() if word is Type.LABEL is types[col]),
    )


def with_earlier_schema(asked: Roles, schema: Schema, sample: Sample, layout: Layout) -> Roles:
    """Beside a table in which picks were found, each column that they may test keeps its type and its role."""
    earlier = {}
    for column in (column for column in schema if column.name in sample.titles):
        col = sample.titles.index(column.name)
        is_condition = column.role is Role.ATTRIBUTE and col in asked.describing
        if layout.format == "table" or is_condition or (column.role is Role.QUANTITY and layout.format == "long"):
            earlier[col] = column
    return asked._replace(
        said_roles={col: column.role for col, column in earlier.items()} | dict(asked.said_roles),
        said_types={col: column.type for col, column in earlier.items()} | dict(asked.said_types),
    )
