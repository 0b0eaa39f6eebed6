"""Named columns, whatever holds them. CSV, JSON, Parquet, workbooks and data frames all reach the readers as this."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ..data.errors import Origin
from ..data.schema import Role, Type
from ..data.vocabulary import name_of, plain
from .cells import is_list
from .sample import Sample, rows_to_sample

Batch = tuple[np.ndarray, list[pa.Array]]  # the lines of some rows, and the columns that were asked for


class Table(NamedTuple):
    description: str
    sample: Sample
    batches: Callable[[Sequence[int]], Iterator[Batch]]  # may be called once
    sparse: Mapping[int, Any] = {}  # the columns that pandas stores as their true cells
    coded_batches: Callable[[Sequence[int]], Iterator[Batch]] | None = None  # as dictionary arrays, if that is quicker
    declared: Mapping[int, Type | Role] = {}  # what the container itself says of a column


def arrow_table(origin: Origin, description: str, batches: Iterable[tuple[np.ndarray, pa.Table]]) -> Table:
    """For containers that give whole rows. A column that a later batch lacks is empty there."""
    filled = (batch for batch in batches if len(batch[1]))
    first = next(filled, (np.zeros(0, int), pa.table({})))
    names = first[1].schema.names

    def project(columns: Sequence[int]) -> Iterator[Batch]:
        for lines, batch in chain([first], filled):
            known = batch.schema.names
            yield lines, [one_array(batch[names[i]]) if names[i] in known else pa.nulls(len(lines)) for i in columns]

    head = first[1][: rows_to_sample(len(names))]
    return Table(description, sample_of(origin, names, head.columns), project)


def sample_of(origin: Origin, names: list[Any], columns: Iterable[Any]) -> Sample:
    return Sample(origin, names, list(map(list, zip(*map(to_list, columns), strict=True))))


def one_array(column: Any) -> pa.Array:
    """One piece, and the values in place of a categorical's codes."""
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column


def to_list(column: Any) -> list[Any]:
    """Times become ISO text: Python's own cannot hold them all."""
    column = one_array(column)
    return (column.cast(pa.string()) if pa.types.is_temporal(column.type) else column).to_pylist()


def to_numpy(array: pa.Array) -> np.ndarray:
    """Numbers or booleans, with zero for null. Arrow's own method imports pandas, which takes longer than reading."""
    if pa.types.is_boolean(array.type):
        array = array.cast(pa.uint8())
    kind = "f" if pa.types.is_floating(array.type) else "u" if pa.types.is_unsigned_integer(array.type) else "i"
    dtype = np.dtype(f"{kind}{array.type.byte_width}")
    values = np.frombuffer(array.buffers()[1] or b"", dtype, len(array), array.offset * dtype.itemsize)
    return values * to_numpy(array.is_valid()) if array.null_count else values


def from_numpy(values: np.ndarray) -> pa.Array:
    return pa.Array.from_buffers(pa.int64(), len(values), [None, pa.py_buffer(values.astype(np.int64))])


def from_objects(cells: Any) -> pa.Array:
    """Sets become lists, and values of mixed types their text."""

    def tidy(cell: Any, leaf: Callable[[Any], Any]) -> Any:
        return [tidy(member, leaf) for member in cell] if is_list(cell) else leaf(cell)

    attempts: list[Callable[[], Any]] = [
        lambda: cells,
        lambda: [tidy(cell, plain) for cell in cells],
        lambda: [tidy(cell, lambda value: name_of(value) or None) for cell in cells],
    ]
    for attempt in attempts:
        try:
            return one_array(pa.array(attempt(), from_pandas=True))
        except (pa.ArrowException, TypeError, OverflowError, UnicodeError):
            continue
    return pa.array([ascii(cell) for cell in cells])
