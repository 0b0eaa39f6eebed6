"""Transactions that stay on Spark. Counts add up across partitions, so the driver only sums them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ..errors import UsageError
from ..formats.frames import library_of
from ..formats.source import file_name, is_path
from ..options import Options
from .database import SparkDatabase
from .session import session, spark_errors
from .shards import shards_of_frame, shards_of_path


@contextmanager
def open_cluster(value: Any, options: Options, name: str) -> Iterator[tuple[SparkDatabase, str]]:
    """The database and a few words on its layout. Whatever is cached is released on the way out."""
    options.refuse(["encoding"], "does not work on Spark, which reads UTF-8; for the patterns, use --patterns-encoding")
    with ExitStack() as stack:
        if library_of(value) == "pyspark":
            stack.enter_context(spark_errors())
            shards, layout = shards_of_frame(value, options, name)
        elif is_path(value) and file_name(value) != "standard input" and options.spark:
            spark = stack.enter_context(session(options.spark))
            shards, layout = shards_of_path(spark, file_name(value), options)
        else:
            raise UsageError(f"--spark needs {name} as a path that Spark can read, or as a Spark data frame")
        database = SparkDatabase(shards, options.ignore_case, stack)
        yield database, f"{layout}, in {shards.getNumPartitions():,} Spark partitions"
