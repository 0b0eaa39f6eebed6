"""The first look at any input: is it text, a table, or Python objects?"""

import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import numpy as np

from ..errors import Origin, UsageError
from ..monitor import Monitor
from .frames import FrameTable, library_of
from .source import Source, file_name, is_file, is_path, parts_of
from .table import RecordTable


@contextmanager
def opened(value: Any, name: str, encoding: str, encoding_flag: str, monitor: Monitor) -> Iterator[Any]:
    """A `Source`, a `Table`, or the iterable that `value` is."""
    if library_of(value) == "pyspark":
        records = [row.asDict() for row in value.collect()]
        yield RecordTable(Origin(name, "row"), iter([(np.arange(len(records)), records)]), "Spark data frame")
    elif library_of(value):
        yield FrameTable(value, name)
    elif not is_file(value):
        if isinstance(value, bytes) or not hasattr(value, "__iter__"):
            raise UsageError(f"{name} must be a path, a list or a data frame, not {type(value).__name__}")
        yield value
    elif is_parquet(value):
        from .parquet import ParquetTable

        yield ParquetTable(file_name(value), list(map(os.fspath, parts_of(value))))
    else:
        with closing(Source(value, encoding, monitor, encoding_flag)) as source:
            if re.match(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:', source.start.text):
                from .jsontable import json_table

                yield json_table(source)
            else:
                yield source


def is_parquet(file: Any) -> bool:
    first = parts_of(file)[0]
    if not is_path(first) or not os.path.isfile(first) or not os.access(first, os.R_OK):
        return False
    with open(first, "rb") as stream:
        start = stream.read(32)
    return start.startswith(b"PAR1") and b"\x15" in start  # a Thrift tag, which text that starts so would lack
