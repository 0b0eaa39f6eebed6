"""A table on Spark: bring the rows of each order and customer together, and read a partition by the usual readers.

What depends on all the rows, such as a product's name or a placeholder, is left to the census.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from ..data.errors import InputError, Origin
from ..data.schema import Layout, Role
from ..data.transactions import Provenance
from ..data.vocabulary import name_of
from ..data.wording import quote, setting
from ..preparing.contexts import labelled
from ..preparing.customers import customers_in
from ..reading.columns.cells import MISSING
from ..reading.columns.column import Column
from ..reading.columns.conditions import NoSuchValueError, evaluate, holds_as_typed
from ..reading.columns.rows import Rows
from ..reading.columns.sample import Sample, rows_to_sample
from ..reading.columns.table import Batch, Table, from_objects, one_array, sample_of
from ..reading.files.opening import Opened
from ..reading.inputs import refuse_unfit_options
from ..reading.question import Question
from ..reading.recognition.customers import customer_counts
from ..reading.recognition.proposal import Proposal
from ..reading.recognition.recogniser import Recognition
from ..reading.records import read_records
from .parts import PRODUCT_MARK, NotSplittableError, Part, Partitions, ReadOptions, tasks_for


def of_frame(frame: Any, request: ReadOptions, name: str, reserved: Sequence[int] = ()) -> Partitions:
    header = frame.columns
    rows = frame.limit(rows_to_sample(len(header))).collect()
    if not rows:
        raise InputError(f"{name}: there are no transactions in it")
    sample = sample_of(Origin(name, "row"), header, (from_objects(list(cells)) for cells in zip(*rows, strict=True)))
    sample.index = tuple(col for col, column in enumerate(header) if column.startswith("__index_level_"))
    sample.reserved = reserved
    found = request.recognise(Opened(sample.origin, container="Spark data frame"), sample)
    check_layout(found)
    return of_table(frame, found, request)


def check_layout(found: Recognition) -> None:
    """Refuse a layout that cannot be read a partition at a time."""
    layout, options = found.layout, found.options
    if layout.format == "table":
        raise NotSplittableError("a table of attributes does not work on Spark")
    if layout.format != "lists" or layout.ids or options.weighted or options.gives(Role.WEIGHT):
        return
    for col, role in proposal_of(found).roles.items():
        if role is Role.WEIGHT:
            name = found.sample.name(col)
            advice = f"give {setting(weighted=True)} or {setting(ignore_column=name)}"
            raise NotSplittableError(f"a partition cannot tell whether {quote(name)} is a weight; {advice}")


def proposal_of(found: Recognition) -> Proposal:
    refuse_unfit_options(found)
    return Proposal(found.sample, found.layout, found.options, found.asked)


def of_table(frame: Any, found: Recognition, request: ReadOptions) -> Partitions:
    sample, layout, proposal = found.sample, found.layout, proposal_of(found)
    roles = proposal.roles
    customer = next((col for col, role in roles.items() if role is Role.CUSTOMER), None)
    is_guessed = customer is not None and customer not in proposal.fixed
    if customer is not None:  # no partition may decide otherwise
        proposal.fixed[customer] = Role.CUSTOMER

    # SQL text, and not pyspark.sql.functions: those follow a global switch between classic and Connect.
    names = [f"c{col}" for col in range(len(sample.names))]  # Spark reads a dot in a name as a path
    # Spark counts the cells of a CSV row only if all are wanted.
    wanted = [name if col in roles or sample.separators else f"false as {name}" for col, name in enumerate(names)]
    frame = _gathered(frame.toDF(*names).selectExpr(*wanted), layout, customer).select(*names)
    provenance = Provenance(sample.origin.name, found.description, notes=found.guesses)
    read = partial(_read, sample=sample, proposal=proposal, question=request.question)
    return Partitions(frame, read, provenance, sample, customer, is_guessed)


def _gathered(frame: Any, layout: Layout, customer: int | None) -> Any:
    """The frame with each customer's rows in one partition, and so too those of a transaction that has none."""
    if layout.format != "long":
        if customer is None:
            return frame
        anywhere = ", ".join(f"c{col}" for col in (*layout.ids, *layout.columns[:50]))
        return _by(frame, f"coalesce({_known(customer)}, string(hash({anywhere})))")
    ids = layout.ids[1:] if layout.is_by_session else layout.ids  # a session needs no user
    order = ", ".join(map(_known, ids))
    if customer is None or customer in ids:
        return _by(frame, f"hash({order if customer is None else _known(customer)})")
    own, over = _known(customer), f"over (partition by {order})"
    if customer in layout.ids:  # a session takes its user, if it has only one
        owner = f"coalesce({own}, if(min({own}) {over} = max({own}) {over}, min({own}) {over}, null))"
    else:  # an order takes its first
        owner = f"min_by({own}, if({own} is null, null, line)) {over}"
    frame = frame.selectExpr("*", "monotonically_increasing_id() as line")
    return _by(frame, f"coalesce({owner}, string(hash({order})))").sortWithinPartitions("line")


def _known(column: int) -> str:
    text = f"btrim(cast(c{column} as string), ' \t\r\n\xa0')"
    return f"if(lower({text}) in ({', '.join(map(repr, sorted(MISSING)))}), null, {text})"


def _by(frame: Any, key: str) -> Any:
    """Spark does not fit the number of partitions to the data once they are cached, so the rows are counted."""
    return frame.selectExpr("*", f"{key} as shard").repartition(tasks_for(frame.count()), "shard")


def _read(
    batches: Iterator[Any], provenance: Provenance, sample: Sample, proposal: Proposal, question: Question
) -> Part:
    def project(columns: Sequence[int]) -> Iterator[Batch]:
        done = 0
        for batch in batches:
            yield done + 1 + np.arange(len(batch)), [one_array(batch[column]) for column in columns]
            done += len(batch)

    sample = copy(sample)
    sample.origin = Origin(provenance.name, "row")
    return read_part(Table("", sample, project), proposal, question, provenance)


def read_part(table: Table, proposal: Proposal, question: Question, provenance: Provenance) -> Part:
    records = read_records(table, proposal, provenance)
    rows, kept, unmet = records.rows, np.ones(len(records.rows), bool), {}
    for number, condition in enumerate(question.filters(rows.sample)):
        try:
            kept &= evaluate(condition, rows, "where").holds
        except NoSuchValueError as error:  # another partition may have it
            kept &= holds_as_typed(condition, rows)
            unmet[number] = error
    transactions, counted = records.transactions(
        _with_products(rows.keep(kept), proposal.layout.columns[0]), provenance
    )
    provenance.n_rows, provenance.n_left_out = len(rows), len(rows) - len(counted)
    columns = [labelled(counted, col, len(transactions)) for col in proposal.contexts if len(transactions)]
    part = Part(transactions, int(kept.sum()), unmet, columns=columns)
    customer = rows.having(Role.CUSTOMER)
    if customer is None:
        return part
    transactions.customers, regulars = customers_in(counted, customer)
    return part._replace(regulars=regulars, customer_counts=customer_counts(rows, customer))


def _with_products(rows: Rows, item: int) -> Rows:
    """The rows with the product id behind each item's name."""
    product = rows.having(Role.ITEM_ID)
    if product is None:
        return rows
    names, ids = (list(map(name_of, rows.columns[col].cells())) for col in (item, product))
    keys = rows.columns[item].codes * np.int64(len(ids)) + rows.columns[product].codes
    keys, codes = np.unique(keys, return_inverse=True)
    texts = [name + PRODUCT_MARK + ids[key % len(ids)] if (name := names[key // len(ids)]) else "" for key in keys]
    reading = rows.reading.with_role([rows.schema[product].name], Role.LEFT_OUT)
    return replace(rows, columns=rows.columns | {item: Column(codes, pa.array(texts, pa.string()))}, reading=reading)
