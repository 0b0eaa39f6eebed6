"""Open transactions as a `Database`, on this machine or on Spark."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from .counting import Database
from .counting.index import Index
from .data.errors import InputError, UsageError
from .data.vocabulary import Threshold
from .data.wording import option, plural
from .options import Run
from .reading.layouts import read_transactions
from .reading.layouts.roles import Evidence
from .reading.opening import library_of
from .reading.parameters import TransactionOptions
from .reading.source import are_paths, file_name, is_path, parts_of
from .results.summary import Data


def check_inputs(patterns: Any, transactions: Any, options: TransactionOptions, run: Run) -> None:
    """Fail on a missing file now, not after reading a large one."""
    inputs = [patterns, options.catalog, transactions, run.validate]
    files = [file for value in inputs for file in (value if are_paths(value) else [value])]
    if sum(is_path(file) and file_name(file) == "standard input" for file in files) > 1:
        raise UsageError("only one input can come from standard input; give the others as files")
    for value in inputs[:2] if run.spark else inputs:
        parts_of(value)


def on_spark(transactions: Any, run: Run) -> bool:
    return bool(run.spark) or library_of(transactions) == "pyspark"


@contextmanager
def load(
    value: Any,
    options: TransactionOptions,
    run: Run,
    name: str = "transactions",
    evidence: Evidence = str,
    thresholds: Mapping[str, Threshold] | None = None,
) -> Iterator[Data]:
    """`name` is what errors call `value` if it is no file."""
    with ExitStack() as stack:
        database: Database | None = None
        notes: list[str] = []
        if on_spark(value, run):
            from .spark import open_cluster

            if on_cluster := open_cluster(value, options, run.spark, run.max_gap, name, evidence, stack, notes):
                database, provenance = on_cluster
        if database is None:
            transactions, provenance = read_transactions(value, options, run.monitor, name, evidence, thresholds)
            provenance.notes += notes
            if len(transactions):
                database = Index(transactions, options.adjusts_for_size(provenance.unit), run.max_gap)
        if database is None or not database.total or not len(database.vocabulary):
            raise InputError(f"{provenance.name}: there are no transactions with items in it")
        sizes = f"{plural(database.total, provenance.unit)}, {plural(len(database.vocabulary), 'item')}"
        run.monitor.read(f"{provenance.name}: {provenance.layout}: {sizes}")
        if not database.sequential:
            run.refuse(["max_gap"], f"applies to sequences; a log needs {option('time_column')}")
        columns = () if options.adjust_column is None else (str(options.adjust_column),)
        yield Data(database, provenance, ("size",) * options.adjusts_for_size(provenance.unit) + columns)
