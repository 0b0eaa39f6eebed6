"""Files that Spark reads. Their layout is recognised on the driver, from a sample, as on one machine."""

import io
import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..data.errors import EmptyInputError, InputError, Origin
from ..data.monitor import Monitor
from ..data.schema import Layout, Role
from ..data.transactions import Provenance
from ..reading.columns.sample import Sample
from ..reading.files.opening import is_parquet, opened, signature
from ..reading.files.source import VERSIONED, Source, file_name, parts_of
from ..reading.layouts import baskets
from ..reading.question import Needs, PatternText
from ..reading.recognition.asked import roles_asked
from ..reading.recognition.proposal import Proposal
from ..reading.recognition.recogniser import Recognition
from ..reading.recognition.reused_ids import telling_dates
from .parts import NotSplittableError, Part, Partitions, ReadOptions
from .tables import check_layout, of_frame, of_table, proposal_of, read_part

_HEAD = 5000  # lines that the layout of a remote file is recognised from
_PACKED = rb"\x1f\x8b|BZh|PK\x03\x04|\xfd7zXZ|\x28\xb5\x2f\xfd"  # how gzip, bzip2, zip, xz and zstd start


def of_remote(reader: Callable[[], Any], path: str, request: ReadOptions) -> Partitions:
    from pyspark.errors import AnalysisException

    with suppress(AnalysisException):  # there is no such folder
        reader().text(path.rstrip("/") + "/_delta_log").inputFiles()
        raise InputError(f"{path} holds a Delta table, and {VERSIONED}")
    files = reader().text(path).inputFiles()
    if any(file.endswith(".parquet") for file in files):
        return of_frame(reader().parquet(path), request, path)
    head = b"".join(row[0] for row in _lines(reader(), [path]).limit(_HEAD).collect())
    options = request.options
    with opened(io.BytesIO(head), path, options.encoding, Monitor()) as given:
        sample = request.sample(given)
        return _of_text(request.recognise(given, sample) if sample else None, reader, [path], len(files), request)


def of_local(
    reader: Callable[[], Any], value: Any, found: Recognition | None, request: ReadOptions, cleanup: ExitStack
) -> Partitions:
    """`reader` starts Spark, so it is called only once the files are known to suit it."""
    parts, start = list(map(os.fspath, parts_of(value))), signature(value)
    if not is_parquet(start):
        if re.match(_PACKED, start) and not parts[0].endswith((".gz", ".bz2")):
            raise NotSplittableError("Spark unpacks only .gz and .bz2 files")
        if found and telling_dates(found.sample, found.layout):
            _check_first_ids(parts, found.layout, request)
        return _of_text(found, reader, [_location(part, cleanup) for part in parts], len(parts), request)
    assert found
    if found.sample.index:
        raise NotSplittableError("Spark does not read pandas' index")
    check_layout(found)
    paths = value if isinstance(value, list | tuple) else [value]  # a folder's names may hold columns
    frame = reader().option("mergeSchema", True).parquet(*(_location(path, cleanup) for path in paths))
    width = len(frame.columns)
    return of_frame(frame, request, file_name(value), range(width - len(found.sample.reserved), width))


def _check_first_ids(parts: list[str], layout: Layout, request: ReadOptions) -> None:
    """Spark would merge the orders of files that each number them anew."""
    options, firsts = request.options, list[tuple[str, ...]]()
    for part in parts:
        with suppress(EmptyInputError), opened(part, part, options.encoding, Monitor()) as given:
            sample = request.sample(given)
            for row in sample.rows[:1] if sample else ():
                firsts.append(tuple(cell for col, cell in enumerate(row) if col in layout.ids))
    if len(set(firsts)) < len(firsts):
        raise NotSplittableError("several files start with the same id, and Spark cannot keep their orders apart")


def _of_text(
    found: Recognition | None, reader: Callable[[], Any], locations: list[str], files: int, request: ReadOptions
) -> Partitions:
    if not found:
        raise NotSplittableError("Spark does not read SPMF's files")
    check_layout(found)
    sample, layout, description = found.sample, found.layout, found.description
    if found.given.text and sample.header and sample.skip == 1 and sample.separators[:1].strip(" "):
        return of_table(_csv(reader(), locations, sample, files), found, request)

    is_json = description.startswith("JSON lines") and layout.format == "lists"
    is_plain = found.given.text and layout.format == "baskets" and not (layout.columns or sample.top)
    if not (is_plain or is_json):
        raise NotSplittableError(
            f"Spark reads text with a basket a line, or with a header in its first line, and this is: {description}"
        )
    if is_json and (request.question.where or Role.CUSTOMER in proposal_of(found).roles.values()):
        raise NotSplittableError("Spark takes only the baskets from JSON lines, and no customers or filters")
    unfit = f"does not apply to transactions read as: {description}"
    request.options.refuse(["time_column"] if is_json else ["time_column", "item_column"], unfit)
    request.question.refuse(["where"], unfit)
    read = partial(_read_json if is_json else _read_baskets, sample, layout, request._replace(patterns=PatternText()))
    provenance = Provenance(sample.origin.name, description, notes=found.guesses)
    return Partitions(_lines(reader(), locations), read, provenance, sample)


def _csv(reader: Any, locations: list[str], sample: Sample, files: int) -> Any:
    """A frame of text cells. A row of another width is an error, and so is a file with another header."""
    has_breaks = any("\n" in cell for row in sample.rows for cell in row)
    if not has_breaks:
        _check_quotes(reader.text(locations), sample.separators[0])
    settings = {"header": True, "escape": '"', "mode": "FAILFAST", "enforceSchema": files == 1}
    if "" in sample.names and files > 1:  # Spark would call it _c0, and then miss that name in each file's header
        from pyspark.sql.types import StringType, StructField, StructType

        reader = reader.schema(StructType([StructField(name, StringType()) for name in sample.names]))
    frame = reader.csv(
        locations, sep=sample.separators[0], multiLine=has_breaks, ignoreLeadingWhiteSpace=True, **settings
    )
    if len(frame.columns) != len(sample.names):
        raise NotSplittableError("Spark finds other columns in its header")
    names = [f"c{col}" for col in range(len(sample.names))]
    titles = (
        f"{name} <=> string(X'{str(title).encode().hex()}')"
        for name, title in zip(names, sample.names, strict=True)
        if title
    )
    return frame.toDF(*names).filter(f"not ({' and '.join(titles)})")  # after `cat`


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
    from ..reading.files.records import json_table

    table = json_table(_source(batches, provenance))
    column = table.sample.column(sample.names[layout.columns[0]], "item_column")
    asked = roles_asked(table.sample, request.options, request.question, Needs(), {})
    proposal = Proposal(table.sample, replace(layout, ids=(), columns=(column,)), request.options, asked)
    return read_part(table, proposal, request.question, provenance)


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
