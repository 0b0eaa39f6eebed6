"""Recognise the layout on the driver, from a sample, and say how to read a partition with the one-machine readers."""

import io
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..data.errors import InputError, Origin, UsageError
from ..data.monitor import Monitor
from ..data.transactions import Provenance, Transactions
from ..data.wording import option
from ..reading.layouts import Uses, baskets, describe_layout, guesses, read_table, roles_asked, sample_of_text, spmf
from ..reading.layouts.recognition import Layout, recognise
from ..reading.layouts.roles import Evidence
from ..reading.opening import Opened, is_parquet, opened, signature
from ..reading.parameters import TransactionOptions
from ..reading.sample import Sample
from ..reading.source import SAMPLE_ROWS, VERSIONED, Source, parts_of
from ..reading.table import Batch, Table, one_array, sample_of

_HEAD = 5000  # lines that the layout of a remote file is recognised from


class NotSplittableError(Exception):
    """Why Spark cannot read this input in parts."""


class Partitions(NamedTuple):
    frame: Any
    read: Callable[[Iterator[Any], Provenance], Transactions]  # from a partition's Arrow batches
    provenance: Provenance


def of_frame(
    frame: Any, options: TransactionOptions, name: str, evidence: Evidence, aside: Sequence[int] = ()
) -> Partitions:
    header = frame.columns
    frame = frame.toDF(*(f"c{place}" for place in range(len(header))))  # Spark reads a dot in a name as a path
    sample = sample_of(Origin(name, "row"), header, frame.limit(SAMPLE_ROWS).toArrow().columns)
    sample.index = tuple(place for place, column in enumerate(header) if column.startswith("__index_level_"))
    sample.aside = aside
    if not sample.rows:
        raise InputError(f"{name}: there are no transactions in it")
    layout = recognise(sample, options, roles_asked(sample, options, Uses()), evidence)
    if layout.format == "table":
        raise NotSplittableError("a table of attributes does not work on Spark")
    if layout.format == "long":  # the rows of an order must meet in one partition
        ids = ", ".join(f"trim(cast(c{column} as string))" for column in layout.ids)
        frame = frame.selectExpr("*", f"hash({ids}) as shard").repartition("shard")

    def read(batches: Iterator[Any], provenance: Provenance) -> Transactions:
        def project(columns: Sequence[int]) -> Iterator[Batch]:
            done = 0
            for batch in batches:
                yield np.arange(done, done := done + len(batch)) + 1, [one_array(batch[column]) for column in columns]

        return _transactions(Table("", _renamed(sample, provenance.name), project), layout, options, provenance)

    description = describe_layout(Opened(sample.origin, container="Spark data frame"), sample, layout)
    return Partitions(frame, read, Provenance(name, description, notes=guesses(sample, layout, options)))


def _transactions(table: Table, layout: Layout, options: TransactionOptions, provenance: Provenance) -> Transactions:
    records = read_table(table, layout, options, roles_asked(table.sample, options, Uses()), provenance)
    assert records.assemble
    return records.assemble(records.rows)[0]


def _renamed(sample: Sample, name: str) -> Sample:
    sample = copy(sample)
    sample.origin = Origin(name, sample.origin.unit)
    return sample


def of_path(
    start_spark: Callable[[], Any], path: str, options: TransactionOptions, evidence: Evidence, cleanup: ExitStack
) -> Partitions:
    """Spark is started only once the file is known to suit it."""
    if "://" in path:
        from pyspark.errors import AnalysisException

        reader = start_spark().read
        with suppress(AnalysisException):  # there is no such folder
            reader.text(path.rstrip("/") + "/_delta_log").inputFiles()
            raise InputError(f"{path} holds a Delta table, and {VERSIONED}")
        if any(file.endswith(".parquet") for file in reader.text(path).inputFiles()):
            return of_frame(reader.parquet(path), options, path, evidence)
        head = b"".join(_texts(_lines(reader, path).limit(_HEAD).toArrow().to_batches()))
        read, provenance = _line_reader(io.BytesIO(head), path, options, evidence)
        return Partitions(_lines(reader, path), read, provenance)

    parts = parts_of(path)
    if not os.path.isfile(parts[0]):
        raise UsageError(f"{option('spark')} cannot read a pipe or a device, such as {path}")
    if is_parquet(signature(path)):
        with opened(path, path, options.encoding, Monitor()) as given:
            assert given.table
            sample = given.table.sample
        if sample.index or recognise(sample, options, roles_asked(sample, options, Uses()), evidence).format == "table":
            raise NotSplittableError("Spark reads neither a table of attributes nor pandas' index")
        frame = start_spark().read.option("mergeSchema", True).parquet(_location(path, cleanup))
        return of_frame(
            frame, options, path, evidence, range(len(frame.columns) - len(sample.aside), len(frame.columns))
        )
    is_packed = re.match(rb"\x1f\x8b|BZh|PK\x03\x04|\xfd7zXZ|\x28\xb5\x2f\xfd", signature(path))
    if is_packed and not parts[0].endswith((".gz", ".bz2")):
        raise NotSplittableError("Spark unpacks only .gz and .bz2 files")
    read, provenance = _line_reader(path, path, options, evidence)
    return Partitions(_lines(start_spark().read, _location(path, cleanup)), read, provenance)


def _location(path: str, cleanup: ExitStack) -> str:
    """Hadoop takes brackets and stars for a pattern, fails on a colon, and skips names that start with _ or a dot."""
    import tempfile
    from urllib.parse import unquote

    location = Path(path).resolve()
    if re.search(r"[][{}*?\\:]", str(location)[len(location.drive) :].replace(os.sep, "/")) or location.name[0] in "._":
        link = Path(
            cleanup.enter_context(tempfile.TemporaryDirectory()), "input" + re.sub(r"[^\w.]", "", location.suffix)
        )
        link.symlink_to(location)
        location = link
    return unquote(location.as_uri())  # Hadoop escapes it again


def _lines(reader: Any, location: str) -> Any:
    return reader.text(location).selectExpr("cast(concat(value, chr(10)) as binary)")


def _texts(batches: Any) -> Iterator[bytes]:
    """Each line has its newline, so a batch's buffer of values is the text."""
    for batch in filter(len, batches):
        lines = batch[0]
        _, offsets, data = lines.buffers()
        start, stop = np.frombuffer(offsets, np.int64 if "large" in str(lines.type) else np.int32)[
            [lines.offset, lines.offset + len(lines)]
        ]
        yield data[start:stop].to_pybytes()


def _line_reader(
    value: Any, name: str, options: TransactionOptions, evidence: Evidence
) -> tuple[Callable[[Iterator[Any], Provenance], Transactions], Provenance]:
    """For text in which every line stands alone: plain baskets, and JSON lines with a basket each."""
    with opened(value, name, options.encoding, Monitor()) as given:
        if given.text and spmf.is_spmf(given.text, options.transactions_format):
            raise NotSplittableError("Spark does not read SPMF's files")
        sample = sample_of_text(given.text, options, Uses()) if given.text else given.table.sample  # type: ignore[union-attr]
        layout = recognise(sample, options, roles_asked(sample, options, Uses()), evidence)
        description = describe_layout(given, sample, layout)
    is_json = description.startswith("JSON lines") and layout.format == "lists"
    if not is_json and (
        not given.text or layout.format != "baskets" or layout.columns or sample.top or given.container
    ):
        raise NotSplittableError(
            f"Spark reads text only with a basket a line and no header, and this is: {description}"
        )
    options.refuse(
        ["time_column", "item_column"][: 2 - is_json], f"does not apply to transactions read as: {description}"
    )
    item = sample.names[layout.columns[0]] if is_json else ""

    def read(batches: Iterator[Any], provenance: Provenance) -> Transactions:
        text = io.BytesIO(b"".join(_texts(batches)))
        source = Source([text], Origin(provenance.name), "utf-8", Monitor(), "encoding")
        if not is_json:
            return baskets.from_text(source, sample, layout, options, provenance)
        from ..reading.records import json_table

        table = json_table(source)
        return _transactions(
            table, layout._replace(ids=(), columns=(table.sample.column(item, "item_column"),)), options, provenance
        )

    return read, Provenance(name, description, notes=guesses(sample, layout, options))
