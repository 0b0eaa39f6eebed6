"""Transactions that stay on Spark. Counts add up across partitions, so the driver only sums them.

Only the DataFrame and Arrow interfaces are used, so that Spark Connect works too.
"""

from contextlib import ExitStack
from typing import Any

from ..data.errors import UsageError
from ..data.transactions import Provenance
from ..data.wording import option
from ..preparing.question import Question
from ..reading.layouts.roles import Evidence
from ..reading.opening import library_of
from ..reading.parameters import TransactionOptions
from ..reading.source import file_name, is_path
from .database import SparkDatabase
from .partitions import NotSplittableError, of_frame, of_path
from .session import session, spark_errors
from .shards import shard_rows

_ON_ONE_MACHINE = ["encoding", "sheet", "value_column", "catalog", "across"]


def open_cluster(
    value: Any,
    options: TransactionOptions,
    question: Question,
    master: str | None,
    max_gap: int | None,
    evidence: Evidence,
    cleanup: ExitStack,
    provenance: Provenance,
) -> SparkDatabase | None:
    """None, with a note, for a file on this machine that Spark cannot read in parts."""
    is_frame, name = library_of(value) == "pyspark", provenance.name
    if is_frame and type(value).__name__ != "DataFrame":
        raise UsageError(f"{name} must be a Spark data frame, not {type(value).__name__}")
    if not is_frame and not (is_path(value) and file_name(value) != "standard input" and master):
        raise UsageError(f"{option('spark')} needs {name} as a path that Spark can read, or as a Spark data frame")
    try:
        for unfit in (*filter(options.given, _ON_ONE_MACHINE), *question.uses().options):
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
        provenance.notes.append(f"read {file_name(value)} on this machine: {reason.args[0]}")
        return None
    vars(provenance).update(vars(partitions.provenance))
    rows, by_size = shard_rows(partitions, options.ignore_case), question.adjusts_for_size("basket")
    return SparkDatabase(rows, options.ignore_case, by_size, max_gap, provenance, cleanup)
