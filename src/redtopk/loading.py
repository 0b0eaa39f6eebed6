"""Open transactions as a `Database`, on this machine or on Spark."""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from .candidates.problem import Dataset
from .counting import Database, items_of
from .counting.index import Index
from .data.errors import InputError, RedtopkError, UsageError
from .data.notes import worded
from .data.transactions import Provenance
from .data.wording import Message, option, plural
from .options import Run, Stages
from .preparing import prepare
from .reading.files.opening import as_frame, library_of
from .reading.files.source import each_given, file_name, is_path, parts_of
from .reading.inputs import open_input
from .reading.parameters import TransactionOptions
from .reading.question import Needs
from .reading.recognition.recogniser import Recogniser
from .results.outcomes import set_aside_sentences


def check_inputs(patterns: Any, transactions: Any, options: TransactionOptions, run: Run) -> None:
    """Fail on a missing file now, not after reading a large one."""
    inputs = [patterns, options.catalog, transactions, run.validate]
    if sum(is_path(file) and file_name(file) == "standard input" for file in each_given(inputs)) > 1:
        raise UsageError("only one input can come from standard input; give the others as files")
    for value in inputs[:2] if run.spark else inputs:
        parts_of(value)


def on_spark(transactions: Any, run: Run) -> bool:
    return bool(run.spark) or library_of(transactions) == "pyspark"


@contextmanager
def load(value: Any, stages: Stages, name: str = "transactions", needs: Needs | None = None) -> Iterator[Dataset]:
    """`name` is what errors call `value` if it is no file."""
    question, run, provenance = stages.question, stages.run, Provenance(name)
    needs = needs or Needs()
    with ExitStack() as cleanup, _notes_first(provenance):
        database = _database(value, stages, needs, provenance, cleanup)
        if database is None or not database.total or not len(database.vocabulary):
            raise InputError(f"{provenance.name}: there are no transactions with items in it")
        sizes = f"{plural(database.total, provenance.unit)}, {plural(len(items_of(database)), 'item')}"
        run.monitor.read(f"{provenance.name}: {provenance.layout}: {sizes}")
        run.monitor.loaded(provenance)
        if not database.sequential:
            run.refuse(
                ["max_gap"],
                f"applies to journeys, which need sequences and no target; a log needs {option('time_column')}",
            )
        if database.sequential and question.adjust_columns:
            provenance.notes.append(
                f"{option('adjust')} is not needed: each sequence is compared with itself, and dates are allowed for"
            )
        adjusted_for = tuple(map(str, question.adjust_columns))
        if question.adjusts_for_size(provenance.unit):
            adjusted_for = ("size", *adjusted_for)
        yield Dataset(database, provenance, () if database.sequential else adjusted_for, needs.for_outcome)


def _database(value: Any, stages: Stages, needs: Needs, provenance: Provenance, cleanup: ExitStack) -> Database | None:
    """An input on this machine is opened once. Spark counts it if that is asked and possible, or else this machine."""
    options, question, run = stages.reading, stages.question, stages.run
    cluster = None
    if on_spark(value, run):
        from .spark import Cluster, ReadOptions

        cluster = Cluster(
            as_frame(value), ReadOptions(options, question, needs.patterns), run.spark, provenance, cleanup
        )
        if cluster.has_the_input:
            return cluster.read_remote(run.gap(None))
    with open_input(value, options, Recogniser(question, needs), provenance, run.monitor) as source:
        if cluster and (database := cluster.read_local(source.recognition, run.gap(None))):
            return database
        transactions = prepare(source, needs, provenance, run.monitor)
    del source  # a workbook's cells, which need not be held beside the index
    by_size = question.adjusts_for_size(provenance.unit) and transactions.events is None
    return Index(transactions, by_size, run.gap(None)) if len(transactions) else None


def like(data: Dataset, picks: Iterable[Hashable]) -> Needs:
    """For a table in which to count the picks of this one, which have these items."""
    conditions, outcome = items_of(data.database).conditions, data.database.outcome
    used = [conditions[name] for name in map(str, dict.fromkeys(picks)) if name in conditions]
    needs = Needs(data.for_outcome, schema=data.provenance.schema, conditions=used)
    return needs._replace(outcome=outcome.column, cases=outcome.cases) if outcome else needs


@contextmanager
def _notes_first(provenance: Provenance) -> Iterator[None]:
    """What was chosen or left out is often the cause of an error."""
    try:
        yield
    except RedtopkError as error:
        notes = [Message(note) for note in worded(provenance.notes)] + set_aside_sentences(provenance)
        error.notes = (*notes, *error.notes)
        for note in notes:
            error.add_note(f"Note: {note}")
        raise
