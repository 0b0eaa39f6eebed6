"""Transactions that stay on Spark. Counts add up across partitions, so the driver only sums them.

Only the DataFrame and Arrow interfaces are used, so that Spark Connect works too.
"""

from contextlib import ExitStack
from functools import cache
from typing import Any

from ..data.errors import InputError, UsageError
from ..data.transactions import Provenance
from ..data.wording import option
from ..reading.opening import library_of
from ..reading.source import are_paths, file_name, is_path
from .census import shard_rows, take_census
from .database import SparkDatabase
from .partitions import of_local, of_remote
from .parts import NotSplittableError, Partitions, ReadOptions
from .session import session, spark_errors
from .tables import of_frame


def open_cluster(
    value: Any,
    request: ReadOptions,
    master: str | None,
    max_gap: int | None,
    cleanup: ExitStack,
    provenance: Provenance,
) -> SparkDatabase | None:
    """None, with a note, for a file on this machine that Spark cannot read in parts."""
    is_frame, name = library_of(value) == "pyspark", provenance.name
    if is_frame and type(value).__name__ != "DataFrame":
        raise UsageError(f"{name} must be a Spark data frame, not {type(value).__name__}")
    if not is_frame and not ((is_path(value) or are_paths(value)) and file_name(value) != "standard input" and master):
        raise UsageError(f"{option('spark')} needs {name} as a path that Spark can read, or as a Spark data frame")
    try:
        for unfit in request.unfit():
            raise NotSplittableError(unfit)
        partitions = _partitions(value, request, master, cleanup, name)
    except NotSplittableError as reason:
        if is_frame or "://" in file_name(value):
            raise UsageError(reason.args[0]) from None
        provenance.notes.append(f"read {file_name(value)} on this machine: {reason.args[0]}")
        return None
    vars(provenance).update(vars(partitions.provenance))
    rows = shard_rows(partitions).persist()
    cleanup.callback(rows.unpersist, blocking=True)
    if not len((census := take_census(rows, partitions, request, provenance)).vocabulary):
        raise InputError(f"{provenance.name}: there are no transactions with items in it")
    return SparkDatabase(rows, census, request.question.adjusts_for_size("basket"), max_gap, cleanup)


def _partitions(value: Any, request: ReadOptions, master: str | None, cleanup: ExitStack, name: str) -> Partitions:
    if library_of(value) == "pyspark":
        cleanup.enter_context(spark_errors())
        return of_frame(value, request, name)
    spark = cache(lambda: cleanup.enter_context(session(str(master))))
    if "://" in file_name(value):
        return of_remote(lambda: spark().read, file_name(value), request)
    return of_local(lambda: spark().read, value, request, cleanup)
