"""The first look at any input: is it text, a table, or Python objects? Only a table imports Arrow."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...data.errors import Origin, UsageError
from ...data.monitor import Monitor
from ...data.wording import option
from ..parameters import Name
from .source import JSON, Source, file_name, is_file, is_path, notes_on_skipped, parts_of, zipped

if TYPE_CHECKING:
    from ..columns.table import Table
    from .workbook import Sheet

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MARKUP = rb"""(?is)\s*<(?:\?xml|!doctype|!--|[a-z][\w:.-]*[\s>].*?(?:</[a-z][\w:.-]*>|["']\s*/>))"""
_XES = rb"(?s)(?:\s*<\?.*?\?>|\s*<!--.*?-->)*+\s*<log[\s>]"
_ACCESS_LOG = rb'\s*(?:[\w.-]+:\d+ )?[^\s,;"]+(?: \S+){2,3} \[\d\d/\w{3}/\d{4}:[^\]\n]+\] "'


class Opened(NamedTuple):
    """One of `text`, `table`, `objects` and `sheet` is there."""

    origin: Origin
    text: Source | None = None
    table: "Table | None" = None
    objects: Iterable[Any] = ()
    sheet: "Sheet | None" = None  # until its header is found
    notes: tuple[str, ...] = ()
    container: str = ""  # what to call it, if it is no text file

    @property
    def is_sheet(self) -> bool:
        return self.container == "workbook"


def library_of(value: object) -> str | None:
    """The name of the library, for an object of pandas, Polars or PySpark."""
    modules = (base.__module__.partition(".")[0] for base in type(value).__mro__)
    return next((module for module in modules if module in ("pandas", "polars", "pyspark")), None)


def is_arrow(value: object) -> bool:
    """Whether it gives a stream of Arrow batches. A data frame does too, but would lose its index or its objects."""
    return hasattr(value, "__arrow_c_stream__") and not library_of(value)


def as_frame(value: Any) -> Any:
    """A series or a lazy frame as a data frame, pandas on Spark as Spark's own, and a stream as an Arrow table."""
    if is_arrow(value):
        from .frames import read_stream

        return read_stream(value)
    if library_of(value) and type(value).__name__ == "Series":
        value = value.to_frame("items")
    if type(value).__module__ == "pyspark.pandas.frame":
        return (value.reset_index() if any(value.index.names) else value).to_spark()
    return value.collect() if library_of(value) and type(value).__name__ == "LazyFrame" else value


def frame_library(value: object) -> str | None:
    return library if (library := library_of(value)) in ("pandas", "polars") else None


def rows_of(value: Any, positions: np.ndarray) -> Any:
    """The rows at these positions of a pandas or Polars frame. None for anything else."""
    library = frame_library(value)
    return None if not library else value.iloc[positions] if library == "pandas" else value[positions]


def signature(file: Any) -> bytes:
    """The first bytes of a regular file, or of a folder's first part."""
    first = parts_of(file)[0]
    if not is_path(first) or not os.path.isfile(first) or not os.access(first, os.R_OK):
        return b""
    with open(first, "rb") as stream:
        return stream.read(32)


def is_parquet(start: bytes) -> bool:
    return start.startswith(b"PAR1") and b"\x15" in start  # a Thrift tag, which text that starts so would lack


@contextmanager
def opened(
    value: Any,
    name: str,
    encoding: str,
    monitor: Monitor,
    named_by: str = "encoding",
    sheet: Name | None = None,
) -> Iterator[Opened]:
    """Open any input. Errors call it `name` if it is no file, and `named_by` is the option for its encoding."""
    value, start, notes = as_frame(value), signature(value), notes_on_skipped(value)
    origin, parts = Origin(file_name(value, name)), parts_of(value)
    if start.startswith(_WORKBOOK) and not zipped(parts[0]):
        from .workbook import open_sheet

        if len(parts) > 1:
            raise UsageError(f"{origin.name}: workbooks are read one at a time; save them as CSV to read them as one")
        cells = open_sheet(os.fspath(parts[0]), sheet, notes)
        yield Opened(cells.origin, sheet=cells, notes=tuple(notes), container="workbook")
    elif sheet is not None:
        raise UsageError(f"{option('sheet')} needs an Excel workbook, and {origin.name} is none")
    elif is_file(value) and not is_parquet(start):
        with closing(Source(parts, origin, encoding, monitor, named_by)) as source:
            table = _table_in_text(source)
            yield Opened(origin, None if table else source, table, notes=tuple(notes))
    elif table := _table(value, parts, name):
        yield Opened(table.sample.origin, table=table, notes=tuple(notes))
    elif isinstance(value, Iterable) and not isinstance(value, bytes) and "GroupBy" not in type(value).__name__:
        yield Opened(Origin(name, "position"), objects=value)
    else:
        raise UsageError(f"{name} must be a path, a list or a data frame, not {type(value).__name__}")


def _table_in_text(source: Source) -> "Table | None":
    if re.match(JSON.encode(), source.start.data):
        from .records import json_table

        return json_table(source)
    if re.match(rb"(?i)(?:\s*%.*\n)*+\s*@relation\b", source.start.data):
        from .arff import arff_table

        return arff_table(source)
    if re.match(_XES, source.start.data):
        from .xes import xes_table

        return xes_table(source)
    if re.match(_ACCESS_LOG, source.start.data):
        from .access_log import access_table

        return access_table(source)
    if re.match(_MARKUP, source.start.data):
        raise source.origin.error(None, "this is XML or HTML, and not an XES log; export its data as CSV")
    return None


def _table(value: Any, parts: list[Any], name: str) -> "Table | None":
    library = library_of(value)
    if is_file(value):
        from .parquet import parquet_table

        return parquet_table(file_name(value), list(map(os.fspath, parts)))
    if not is_arrow(value) and not (library and any(base.__name__ == "DataFrame" for base in type(value).__mro__)):
        return None
    if library == "pyspark":
        from .frames import spark_table

        return spark_table(value, name)
    from .frames import frame_table

    return frame_table(value, library, name)
