"""Transactions that stay on Spark. Counts add up across partitions, so the driver only sums them.

Only the DataFrame and Arrow interfaces are used, so that Spark Connect works too.
"""

from contextlib import ExitStack
from typing import Any

from ..data.errors import UsageError
from ..data.transactions import Provenance
from ..data.wording import option
from ..reading.layouts.roles import Evidence
from ..reading.opening import library_of
from ..reading.parameters import TransactionOptions
from ..reading.source import file_name, is_path
from .database import SparkDatabase
from .partitions import NotSplittableError, of_frame, of_path
from .session import session, spark_errors
from .shards import shard_rows

_ON_ONE_MACHINE = ["encoding", "sheet", "where", "target", "value_column", "catalog", "across"]


def open_cluster(
    value: Any,
    options: TransactionOptions,
    master: str | None,
    max_gap: int | None,
    name: str,
    evidence: Evidence,
    cleanup: ExitStack,
    notes: list[str],
) -> tuple[SparkDatabase, Provenance] | None:
    """None, with a note, for a file on this machine that Spark cannot read in parts."""
    is_frame = library_of(value) == "pyspark"
    if is_frame and type(value).__name__ != "DataFrame":
        raise UsageError(f"{name} must be a Spark data frame, not {type(value).__name__}")
    if not is_frame and not (is_path(value) and file_name(value) != "standard input" and master):
        raise UsageError(f"{option('spark')} needs {name} as a path that Spark can read, or as a Spark data frame")
    try:
        for unfit in filter(options.given, [*_ON_ONE_MACHINE, *["adjust"] * (options.adjust_column is not None)]):
            raise NotSplittableError(f"{option(unfit)} does not work on Spark")
        if is_frame:
            cleanup.enter_context(spark_errors())
            partitions = of_frame(value, options, name, evidence)
        else:
            partitions = of_path(
                lambda: cleanup.enter_context(session(str(master))), file_name(value), options, evidence, cleanup
            )
    except NotSplittableError as reason:
        if is_frame or "://" in file_name(value):
            raise UsageError(reason.args[0]) from None
        notes.append(f"read {file_name(value)} on this machine: {reason.args[0]}")
        return None
    provenance = partitions.provenance
    database = SparkDatabase(shard_rows(partitions, options.ignore_case), options, max_gap, provenance, cleanup)
    return database, provenance
