"""Files that Spark reads. Their layout is recognised on the driver, from a sample, as on one machine."""

import io
import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..data.errors import InputError, Origin, UsageError
from ..data.monitor import Monitor
from ..data.schema import Role
from ..data.transactions import Provenance
from ..data.wording import option
from ..reading.layouts import baskets, describe_layout, guesses, sample_of_input
from ..reading.layouts.recognition import Layout
from ..reading.opening import is_parquet, opened, signature
from ..reading.sample import Sample
from ..reading.source import VERSIONED, Source, file_name, parts_of
from .parts import NotSplittableError, Part, Partitions, ReadOptions
from .tables import layout_of, of_frame, of_table, read_part, roles_of

_HEAD = 5000  # lines that the layout of a remote file is recognised from


def of_remote(reader: Callable[[], Any], path: str, request: ReadOptions) -> Partitions:
    from pyspark.errors import AnalysisException

    with suppress(AnalysisException):  # there is no such folder
        reader().text(path.rstrip("/") + "/_delta_log").inputFiles()
        raise InputError(f"{path} holds a Delta table, and {VERSIONED}")
    files = reader().text(path).inputFiles()
    if any(file.endswith(".parquet") for file in files):
        return of_frame(reader().parquet(path), request, path)
    head = b"".join(row[0] for row in _lines(reader(), [path]).limit(_HEAD).collect())
    return _of_text(io.BytesIO(head), path, reader, [path], len(files), request)


def of_local(reader: Callable[[], Any], value: Any, request: ReadOptions, cleanup: ExitStack) -> Partitions:
    """`reader` starts Spark, so it is called only once the files are known to suit it."""
    name, parts = file_name(value), list(map(os.fspath, parts_of(value)))
    if not all(map(os.path.isfile, parts)):
        raise UsageError(f"{option('spark')} cannot read a pipe or a device, such as {name}")
    if not is_parquet(start := signature(value)):
        is_packed = re.match(rb"\x1f\x8b|BZh|PK\x03\x04|\xfd7zXZ|\x28\xb5\x2f\xfd", start)
        if is_packed and not parts[0].endswith((".gz", ".bz2")):
            raise NotSplittableError("Spark unpacks only .gz and .bz2 files")
        return _of_text(value, name, reader, [_location(part, cleanup) for part in parts], len(parts), request)
    with opened(value, name, request.options.encoding, Monitor()) as given:
        assert given.table
        sample = given.table.sample
    if sample.index:
        raise NotSplittableError("Spark does not read pandas' index")
    layout_of(sample, request)
    paths = value if isinstance(value, list | tuple) else [value]  # a folder's names may hold columns
    frame = reader().option("mergeSchema", True).parquet(*(_location(path, cleanup) for path in paths))
    return of_frame(frame, request, name, range(len(frame.columns) - len(sample.aside), len(frame.columns)))


def _of_text(
    value: Any, name: str, reader: Callable[[], Any], locations: list[str], files: int, request: ReadOptions
) -> Partitions:
    options = request.options
    with opened(value, name, options.encoding, Monitor()) as given:
        if not (sample := sample_of_input(given, options, request.question.uses())):
            raise NotSplittableError("Spark does not read SPMF's files")
        sample.origin = Origin(name, sample.origin.unit)
        description = describe_layout(given, sample, layout := layout_of(sample, request))
    if given.text and sample.header and sample.skip == 1 and sample.separators[:1].strip(" "):
        return of_table(_csv(reader(), locations, sample, files), sample, layout, request, description)

    is_json = description.startswith("JSON lines") and layout.format == "lists"
    is_plain = given.text and layout.format == "baskets" and not (layout.columns or sample.top or given.container)
    if not (is_plain or is_json):
        raise NotSplittableError(
            f"Spark reads text with a basket a line, or with a header in its first line, and this is: {description}"
        )
    if is_json and (request.question.where or Role.CUSTOMER in roles_of(sample, layout, request).values()):
        raise NotSplittableError("Spark takes only the baskets from JSON lines, and no customers or filters")
    unfit = f"does not apply to transactions read as: {description}"
    options.refuse(["time_column", "item_column"][: 2 - is_json], unfit)
    request.question.refuse(["where"], unfit)
    read = partial(_read_json if is_json else _read_baskets, sample, layout, request._replace(evidence=str))
    provenance = Provenance(name, description, notes=[*guesses(sample, layout, options)])
    return Partitions(_lines(reader(), locations), read, provenance, sample)


def _csv(reader: Any, locations: list[str], sample: Sample, files: int) -> Any:
    """All cells are text. A row of another width is an error, and so is a file with another header."""
    has_breaks = any("\n" in cell for row in sample.rows for cell in row)
    if not has_breaks:
        _check_quotes(reader.text(locations), sample.separators[0])
    settings = {"header": True, "escape": '"', "mode": "FAILFAST", "enforceSchema": files == 1}
    frame = reader.csv(
        locations, sep=sample.separators[0], multiLine=has_breaks, ignoreLeadingWhiteSpace=True, **settings
    )
    if len(frame.columns) != len(sample.names):
        raise NotSplittableError("Spark finds other columns in its header")
    frame = frame.toDF(*(names := [f"c{place}" for place in range(len(sample.names))]))
    titles = (
        f"{name} <=> string(X'{str(title).encode().hex()}')"
        for name, title in zip(names, sample.names, strict=True)
        if title
    )
    return frame.filter(f"not ({' and '.join(titles)})")  # after `cat`


def _check_quotes(lines: Any, separator: str) -> None:
    """Spark would end an open quote with its line, and might take the rest of the cell for a row."""
    mark, quoted = f"\\x{{{ord(separator):x}}}", ' *+"(?:[^"]++|"")*+'
    pattern = f'^(?:(?:{quoted}"|(?! *"))[^{mark}]*+{mark})*+{quoted}$'
    if lines.filter(lines["value"].contains('"') & lines["value"].rlike(pattern)).count():
        raise NotSplittableError(
            "a quote stays open at the end of a line, far down; close it, or if cells have line breaks, "
            "read the file into a data frame with Spark's multiLine"
        )


def _read_baskets(
    sample: Sample, layout: Layout, request: ReadOptions, batches: Iterator[Any], provenance: Provenance
) -> Part:
    return Part(baskets.from_text(_source(batches, provenance), sample, layout, request.options, provenance))


def _read_json(
    sample: Sample, layout: Layout, request: ReadOptions, batches: Iterator[Any], provenance: Provenance
) -> Part:
    from ..reading.records import json_table

    table = json_table(_source(batches, provenance))
    column = table.sample.column(sample.names[layout.columns[0]], "item_column")
    return read_part(table, layout._replace(ids=(), columns=(column,)), request, provenance)


def _source(batches: Iterator[Any], provenance: Provenance) -> Source:
    return Source([io.BytesIO(b"".join(_texts(batches)))], Origin(provenance.name), "utf-8", Monitor(), "encoding")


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


def _lines(reader: Any, locations: list[str]) -> Any:
    return reader.text(locations).selectExpr("cast(concat(value, chr(10)) as binary)")


def _texts(batches: Any) -> Iterator[bytes]:
    """Each line has its newline, so a batch's buffer of values is the text."""
    for batch in filter(len, batches):
        lines = batch[0]
        _, offsets, data = lines.buffers()
        start, stop = np.frombuffer(offsets, np.int64 if "large" in str(lines.type) else np.int32)[
            [lines.offset, lines.offset + len(lines)]
        ]
        yield data[start:stop].to_pybytes()
