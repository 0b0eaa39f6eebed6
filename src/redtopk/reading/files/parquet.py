"""Parquet, as one file or a folder of parts."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ...data.errors import Origin
from ...data.schema import Type
from ..columns.sample import rows_to_sample
from ..columns.table import Batch, Table, from_numpy, one_array, sample_of, to_numpy

_INT96 = "us"  # Spark's times reach years that nanoseconds cannot


class _Parts(NamedTuple):
    stored: pa.Schema
    keys: list[str]  # the columns that the folders' names give
    read: Callable[[list[str], int], Iterator[pa.RecordBatch]]  # some columns, in batches of up to so many rows


def parquet_table(path: str, parts: list[str]) -> Table:
    origin = Origin(path, "row")
    with _reading(origin):
        stored, keys, read = _file(path) if parts == [path] else _folder(path, parts)
    # pandas stores its index last, or only describes it if it is a range. It goes first here, as in a CSV file.
    index = (stored.pandas_metadata or {}).get("index_columns", [])
    kinds = {c.get("field_name"): str(c.get("numpy_type")) for c in (stored.pandas_metadata or {}).get("columns", [])}
    counted = [c for c in index if isinstance(c, dict) and (c["name"] or c["start"]) and len(parts) == 1]
    names: list[Any] = [*counted, *sorted([*stored.names, *keys], key=lambda name: name not in index)]

    def project(columns: Sequence[int], batch: pa.RecordBatch, rows: np.ndarray) -> list[pa.Array]:
        def cells(name: Any) -> pa.Array:
            if not isinstance(name, str):
                return from_numpy(name["start"] + name["step"] * rows)
            array, kind = one_array(batch[name]), kinds.get(name, "")
            return _periods(array, kind, origin) if kind.startswith("period[") else array

        return [cells(names[column]) for column in columns]

    def first_rows(size: int) -> pa.Table:
        parts, rows = [], 0
        for batch in read([*stored.names, *keys], size):
            parts.append(batch)
            rows += len(batch)
            if rows >= size:
                break
        return (
            pa.Table.from_batches(parts)[:size] if rows else pa.table({n: pa.nulls(0) for n in names[len(counted) :]})
        )

    def batches(columns: Sequence[int]) -> Iterator[Batch]:
        wanted, done = [names[c] for c in dict.fromkeys(columns) if c >= len(counted)], 0
        with _reading(origin):
            size = max((1 << 22) // len(columns), 1 << 12)
            for batch in (batch for batch in read(wanted, size) if len(batch)):
                rows = done + np.arange(len(batch))
                done += len(batch)
                yield rows + 1, project(columns, batch, rows)

    with _reading(origin):
        head = first_rows(rows_to_sample(len(names)))
        header = [name if isinstance(name, str) else name["name"] or "" for name in names]
        header = ["" if name.startswith("__index_level_") else name for name in header]
        sample = sample_of(origin, header, project(range(len(names)), head, np.arange(len(head))))
    sample.index = tuple(column for column, name in enumerate(names) if name in index)
    sample.reserved = range(len(names) - len(keys), len(names))
    folders = {folder for part in parts for folder in Path(part).parent.parts}
    numbers = Counter(re.sub(r"=0+(?=\d+$)", "=", folder) for folder in folders)
    clashing = {folder.partition("=")[0] for folder, count in numbers.items() if count > 1}
    return Table("Parquet", sample, batches, declared={c: Type.LABEL for c in sample.reserved if names[c] in clashing})


def _file(path: str) -> _Parts:
    """As `_folder`, whose library imports pandas, which takes longer than reading most files."""
    from pyarrow.parquet import ParquetFile

    def read(columns: list[str], size: int) -> Iterator[pa.RecordBatch]:
        with ParquetFile(path, coerce_int96_timestamp_unit=_INT96) as file:
            for group in range(file.num_row_groups):  # a batch of nested categories cannot span two
                yield from file.iter_batches(size, [group], columns)

    with ParquetFile(path, coerce_int96_timestamp_unit=_INT96) as file:
        return _Parts(pa.unify_schemas([file.schema_arrow]), [], read)  # which refuses two columns of one name


def _folder(path: str, parts: list[str]) -> _Parts:
    import pyarrow.dataset as datasets

    format = datasets.ParquetFileFormat(coerce_int96_timestamp_unit=_INT96)
    found = datasets.dataset(parts, format=format, partitioning="hive", partition_base_dir=path)
    stored = pa.unify_schemas([part.physical_schema for part in found.get_fragments()], promote_options="permissive")
    # A folder's name is text, in which 007 is not 7.
    keys = pa.schema([pa.field(name, pa.string()) for name in found.schema.names if name not in stored.names])
    hive, schema = datasets.HivePartitioning(keys), pa.schema([*stored, *keys])
    dataset = datasets.dataset(parts, schema, format, partitioning=hive, partition_base_dir=path)
    return _Parts(stored, keys.names, lambda names, size: dataset.to_batches(columns=names, batch_size=size))


def _periods(ordinals: pa.Array, kind: str, origin: Origin) -> pa.Array:
    """pandas stores a period as its number, and only pandas knows its calendars."""
    try:
        import pandas
    except ImportError:
        raise origin.error(None, f"a column of {kind} needs pandas; install it, or save the column as text") from None
    coded, dtype = ordinals.dictionary_encode(), pandas.api.types.pandas_dtype(kind)
    periods = pandas.arrays.PeriodArray(to_numpy(coded.dictionary), dtype=dtype)
    return pa.array(map(str, periods), pa.string()).take(coded.indices)


@contextmanager
def _reading(origin: Origin) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise origin.error(None, f"cannot read it as Parquet: {error}") from None
