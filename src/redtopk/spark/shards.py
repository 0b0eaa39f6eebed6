"""Index each partition where it lies, with the one-machine readers.

A reader's error travels back as a value: raised on an executor, it would be retried and buried in a Java trace.
"""

import io
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from ..counting.index import Index
from ..errors import InputError, Origin, RedtopkError, UsageError
from ..formats.cells import numbered_batches
from ..formats.opening import is_parquet
from ..formats.source import Source
from ..formats.table import SAMPLE_ROWS, Batch, Table
from ..formats.transactions import layout, read_layout
from ..formats.transactions.text_layout import of_text
from ..monitor import Monitor
from ..options import Options
from ..transactions import Transactions

_HEAD = 5000  # rows that an executor recognises the layout from


class Shard(NamedTuple):
    baskets: Index
    occurrences: dict[str, int]


def shards_of_path(spark: Any, path: str, options: Options) -> tuple[Any, str]:
    is_local = os.path.exists(path)
    if is_local and not os.path.isfile(path) and not os.path.isdir(path):
        raise UsageError(f"--spark cannot read a pipe or a device, such as {path}")
    location = f"file://{Path(path).resolve()}" if is_local else path
    files = spark.read.text(location).inputFiles()
    if is_parquet(path) if is_local else any(file.endswith(".parquet") for file in files):
        return shards_of_frame(spark.read.parquet(location), options, path)

    options = _for_executors(options)
    lines = spark.sparkContext.textFile(location, spark.sparkContext.defaultParallelism, use_unicode=False)

    def source(rows: Iterator[bytes], name: str) -> Source:
        text = b"".join(row + b"\n" for row in rows).decode()
        if "\ufffd" in text:  # Spark's stand-in for bytes that do not decode
            raise InputError(f"{name}: this is not UTF-8 text, the only kind that Spark reads")
        return Source(_NamedText(text, name), options.encoding, options.monitor)

    def recognise(rows: Iterator[bytes]) -> layout.Layout:
        found = of_text(source(rows, path), options)
        if found.format != "baskets" or found.skip:
            raise UsageError(
                f"--spark reads one basket a line with no header, or Parquet; {path} is: {found.description}"
            )
        return found

    # Split as little as possible, so that the first partition starts as the file does and goes on.
    found = _recognise(spark.sparkContext.textFile(location, 1, use_unicode=False).filter(bytes.strip), recognise, path)
    shards = _index(lines, lambda rows, name: read_layout(source(rows, name), found, options), path, options)
    return shards, found.description


def shards_of_frame(frame: Any, options: Options, name: str) -> tuple[Any, str]:
    from pyspark.sql import functions

    options, header = _for_executors(options), frame.columns
    found = _recognise(
        frame.rdd, lambda rows: layout.of_table(_RowTable(name, header, rows), options)._replace(table=None), name
    )
    if found.format == "long":  # the rows of an order must meet in one partition
        frame = frame.repartition(functions.trim(frame[found.id_column].cast("string")))

    def read(rows: Iterator[Any], part: str) -> Transactions:
        table = _RowTable(part, header, rows)
        return read_layout(table, found._replace(table=table), options)

    return _index(frame.rdd, read, name, options), found.description


def _for_executors(options: Options) -> Options:
    return replace(options, monitor=Monitor(), validate=None)


def _recognise(rows: Any, recognise: Callable[[Iterator[Any]], layout.Layout], name: str) -> layout.Layout:
    def of_partition(partition: Iterator[Any]) -> Iterator[Any]:
        if head := list(islice(partition, _HEAD)):
            try:
                yield recognise(iter(head))
            except RedtopkError as error:
                yield error

    [found] = rows.mapPartitions(of_partition).take(1) or [InputError(f"{name}: there are no transactions in it")]
    if isinstance(found, RedtopkError):
        raise found
    return found


def _index(rows: Any, read: Callable[[Iterator[Any], str], Transactions], name: str, options: Options) -> Any:
    def of_partition(number: int, partition: Iterator[Any]) -> Iterator[Shard | RedtopkError]:
        try:
            if first := list(islice(partition, 1)):
                yield from _shard(read(chain(first, partition), f"{name}, partition {number}"), options.ignore_case)
        except RedtopkError as error:
            yield error

    return rows.mapPartitionsWithIndex(of_partition)


def _shard(transactions: Transactions, ignore_case: bool) -> Iterator[Shard]:
    if len(transactions):
        occurrences = transactions.occurrences()
        if ignore_case:
            transactions.merge_case()
        else:
            transactions.vocabulary.spellings = {}  # the driver asks for exact names
        transactions.labels = None
        index = Index(transactions)
        index.prepare_for_storage()
        yield Shard(index, occurrences)


class _NamedText(io.StringIO):
    def __init__(self, text: str, name: str) -> None:
        super().__init__(text)
        self.name = name


class _RowTable(Table):
    description = "Spark data frame"

    def __init__(self, name: str, header: list[str], rows: Iterator[Any]) -> None:
        super().__init__(Origin(name, "row"), header, list(islice(rows, SAMPLE_ROWS)))
        self._rows = chain(self.sample, rows)

    def batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        for lines, rows in numbered_batches(self._rows, first=1):
            cells = list(zip(*rows, strict=True))
            yield lines, [list(cells[column]) for column in columns]
