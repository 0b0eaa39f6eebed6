"""Open transactions as a `Database`, on this machine or on Spark."""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from .counting import Database, items_of
from .counting.index import Index
from .data.errors import InputError, RedtopkError, UsageError
from .data.notes import worded
from .data.transactions import Provenance
from .data.wording import Message, option, plural, setting
from .options import Run, Stages
from .paper.targets import add_target_items
from .preparing import prepare
from .preparing.question import Needs
from .reading.opening import library_of
from .reading.parameters import TransactionOptions
from .reading.source import each_given, file_name, is_path, parts_of
from .results.summary import Data


def check_inputs(patterns: Any, transactions: Any, options: TransactionOptions, run: Run) -> None:
    """Fail on a missing file now, not after reading a large one."""
    inputs = [patterns, options.catalog, transactions, run.validate]
    if sum(is_path(file) and file_name(file) == "standard input" for file in each_given(inputs)) > 1:
        raise UsageError("only one input can come from standard input; give the others as files")
    for value in inputs[:2] if run.spark else inputs:
        parts_of(value)


def on_spark(transactions: Any, run: Run) -> bool:
    return bool(run.spark) or library_of(transactions) == "pyspark"


def check_mining_on_spark(stages: Stages, is_conditional: bool) -> None:
    """Before Spark starts."""
    from .spark.parts import ReadOptions

    for unfit in ReadOptions(stages.reading, stages.question, str).unfit():
        raise UsageError(unfit)
    if stages.ranking.per_item:
        return
    if not is_conditional:
        raise UsageError(
            f"on Spark, mine has only {setting(method='conditional')} by surprise. For MAS, MMS, another measure or "
            "their filters, mine with Spark's FPGrowth and select from its patterns"
        )
    if stages.filters.rhs and stages.filters.rules:
        instead = f"{option('per_item')} with {option('rhs')} lists the single items that lead there"
        raise UsageError(f"rules for one item are an outcome, which does not work on Spark; {instead}")


@contextmanager
def load(value: Any, stages: Stages, name: str = "transactions", needs: Needs | None = None) -> Iterator[Data]:
    """`name` is what errors call `value` if it is no file."""
    options, question, run = stages.reading, stages.question, stages.run
    provenance, needs = Provenance(name), needs or Needs()
    with ExitStack() as stack, _notes_first(provenance):
        database: Database | None = None
        if on_spark(value, run):
            from .spark import open_cluster
            from .spark.parts import ReadOptions

            request = ReadOptions(options, question, needs.evidence)
            database = open_cluster(value, request, run.spark, run.gap(None), stack, provenance)
        if database is None:
            transactions = prepare(value, options, question, provenance, run.monitor, needs)
            if len(transactions):
                database = Index(
                    transactions,
                    question.adjusts_for_size(provenance.unit) and transactions.events is None,
                    run.gap(None),
                )
        if database is None or not database.total or not len(database.vocabulary):
            raise InputError(f"{provenance.name}: there are no transactions with items in it")
        sizes = f"{plural(database.total, provenance.unit)}, {plural(len(items_of(database)), 'item')}"
        run.monitor.read(f"{provenance.name}: {provenance.layout}: {sizes}")
        if not database.sequential:
            run.refuse(
                ["max_gap"],
                f"applies to journeys, which need sequences and no target; a log needs {option('time_column')}",
            )
        adjusted_for = ("size",) * question.adjusts_for_size(provenance.unit) + tuple(map(str, question.adjust_columns))
        if database.sequential and question.adjust_columns:
            provenance.notes.append(
                f"each sequence is compared with itself, which allows for all that {option('adjust')} could"
            )
        yield Data(database, provenance, () if database.sequential else adjusted_for)


def like(data: Data, picks: Iterable[Hashable]) -> Needs:
    """For a table in which to count the picks of this one, which have these items."""
    conditions, outcome = items_of(data.database).conditions, data.database.outcome
    used = [conditions[name] for name in map(str, dict.fromkeys(picks)) if name in conditions]
    needs = Needs(schema=data.provenance.schema, conditions=used, add_target_items=add_target_items)
    return needs._replace(for_outcome=True, outcome=outcome.column, cases=outcome.cases) if outcome else needs


@contextmanager
def _notes_first(provenance: Provenance) -> Iterator[None]:
    """What was chosen or left out is often the cause of an error."""
    try:
        yield
    except RedtopkError as error:
        notes = [Message(note) for note in worded(provenance.notes)]
        error.notes = (*notes, *error.notes)
        for note in notes:
            error.add_note(f"Note: {note}")
        raise
