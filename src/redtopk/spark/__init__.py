"""Transactions that stay on Spark. Counts add up across partitions, so the driver only sums them.

Only the DataFrame and Arrow interfaces are used, so that Spark Connect works too.
"""

import os
from contextlib import ExitStack
from functools import cache
from typing import Any

from ..data.errors import InputError, UsageError
from ..data.transactions import Provenance
from ..data.wording import option
from ..reading.files.opening import library_of
from ..reading.files.source import are_paths, file_name, is_path, parts_of
from ..reading.recognition.recogniser import Recognition
from .census import shard_rows, take_census
from .database import SparkDatabase
from .partitions import of_local, of_remote
from .parts import NotSplittableError, Partitions, ReadOptions
from .session import session, spark_errors
from .tables import of_frame

__all__ = ["Cluster", "ReadOptions"]


class Cluster:
    """Hands one input to Spark, which starts only once the input is known to suit it."""

    def __init__(
        self, value: Any, request: ReadOptions, master: str | None, provenance: Provenance, cleanup: ExitStack
    ) -> None:
        self._value, self._request, self._provenance, self._cleanup = value, request, provenance, cleanup
        self._session = cache(lambda: cleanup.enter_context(session(str(master))))
        self._is_frame = library_of(value) == "pyspark"
        self._path = file_name(value)
        name = provenance.name
        self.has_the_input = self._is_frame or "://" in self._path  # then this machine cannot open it
        if self._is_frame and type(value).__name__ != "DataFrame":
            raise UsageError(f"{name} must be a Spark data frame, not {type(value).__name__}")
        if not self._is_frame and not ((is_path(value) or are_paths(value)) and self._path != "standard input"):
            raise UsageError(f"{option('spark')} needs {name} as a path that Spark can read, or as a Spark data frame")
        if not self.has_the_input and not request.unfit() and not all(map(os.path.isfile, parts_of(value))):
            raise UsageError(f"{option('spark')} cannot read a pipe or a device, such as {self._path}")

    def read_remote(self, max_gap: int | None) -> SparkDatabase:
        """A Spark data frame, or the files at a URL."""
        try:
            self._request.check()
            if self._is_frame:
                self._cleanup.enter_context(spark_errors())
                partitions = of_frame(self._value, self._request, self._provenance.name)
            else:
                partitions = of_remote(self._reader, self._path, self._request)
        except NotSplittableError as reason:
            raise UsageError(reason.args[0]) from None
        return self._count(partitions, max_gap)

    def read_local(self, found: Recognition | None, max_gap: int | None) -> SparkDatabase | None:
        """Files that this machine has opened. None, with a note, if Spark cannot read them in parts."""
        try:
            self._request.check()
            partitions = of_local(self._reader, self._value, found, self._request, self._cleanup)
        except NotSplittableError as reason:
            self._provenance.notes.insert(0, f"read {self._path} on this machine: {reason.args[0]}")
            return None
        return self._count(partitions, max_gap)

    def _reader(self) -> Any:
        return self._session().read

    def _count(self, partitions: Partitions, max_gap: int | None) -> SparkDatabase:
        from pyspark.errors import PySparkException

        request, provenance, cleanup = self._request, self._provenance, self._cleanup
        vars(provenance).update(vars(partitions.provenance))
        rows, is_cached = shard_rows(partitions), True
        try:
            cleanup.callback(rows.persist().unpersist, blocking=True)
        except PySparkException:  # as on Databricks' serverless compute
            is_cached = False
            provenance.notes.append("this Spark keeps no cache, so each job read the input again")
        census = take_census(rows, partitions, request, provenance)
        if not len(census.vocabulary):
            raise InputError(f"{provenance.name}: there are no transactions with items in it")
        return SparkDatabase(rows, census, request.question.adjusts_for_size("basket"), max_gap, cleanup, is_cached)
