"""Named columns, whatever holds them. CSV, JSON, Parquet, workbooks and data frames all reach the readers as this."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
import pyarrow as pa

from ...data.errors import Origin
from ...data.schema import Role, Type
from ...data.vocabulary import name_of, plain
from .cells import is_list
from .sample import Sample, rows_to_sample

TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
Batch = tuple[np.ndarray, list[pa.Array]]  # the lines of some rows, and the columns that were asked for


class Table(NamedTuple):
    description: str
    sample: Sample
    batches: Callable[[Sequence[int]], Iterator[Batch]]  # of text, may be called once
    sparse: Mapping[int, Any] = {}  # the columns that pandas stores as their true cells
    # As `batches`, with some of the columns as dictionary arrays, if that is quicker.
    coded_batches: Callable[[Sequence[int], Collection[int]], Iterator[Batch]] | None = None
    declared: Mapping[int, Type | Role] = {}  # what the container itself says of a column


def arrow_table(origin: Origin, description: str, batches: Iterable[tuple[np.ndarray, pa.Table]]) -> Table:
    """A table from batches of whole rows. Any may bring a new column, so all are read, and held compressed."""
    names = dict[str, None]()
    held = list[tuple[np.ndarray, bytes]]()
    rows = list[dict[str, Any]]()
    for lines, batch in (pair for pair in batches if len(pair[1])):
        new = [name for name in batch.schema.names if name not in names]
        names |= dict.fromkeys(new)
        size = rows_to_sample(len(names))
        shown = {*range(0 if held else min(size, len(batch)))}
        for column in (batch[name] for name in new):  # the sample also shows a column that starts late
            if (held or column[:size].null_count == size) and len(rows) + len(shown) < 2 * size:
                shown.update(np.flatnonzero(to_numpy(one_array(column.is_valid())))[:20].tolist())
        cells = zip(*map(to_list, batch.take(from_numpy(np.array(sorted(shown)))).columns), strict=True)
        rows += [dict(zip(batch.schema.names, row, strict=True)) for row in cells]
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as writer:
            writer.write_table(batch)
        held.append((lines, sink.getvalue().to_pybytes()))
    header = list(names)

    def project(columns: Sequence[int]) -> Iterator[Batch]:
        for lines, data in held:
            batch = pa.ipc.open_stream(data).read_all()
            known = dict(zip(batch.schema.names, batch.columns, strict=True))
            yield lines, [one_array(known.get(header[i], pa.nulls(len(lines)))) for i in columns]

    return Table(description, Sample(origin, header, [list(map(row.get, header)) for row in rows]), project)


def sample_of(origin: Origin, names: list[Any], columns: Iterable[Any]) -> Sample:
    return Sample(origin, names, list(map(list, zip(*map(to_list, columns), strict=True))))


def one_array(column: Any) -> pa.Array:
    """One piece, with the values in place of a categorical's codes, and text in place of a UUID or a map."""
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if isinstance(column, pa.ExtensionArray):
        column = column.storage
    if column.type == pa.binary(16):
        return pa.array([cell and str(UUID(bytes=cell)) for cell in column.to_pylist()], pa.string())
    if pa.types.is_decimal(column.type) and column.type.byte_width < 16:  # Arrow computes with the wider ones only
        return column.cast(pa.decimal128(column.type.precision, column.type.scale))
    if pa.types.is_map(column.type):
        return pa.array([str(dict(cell)) if cell else None for cell in column.to_pylist()], pa.string())
    if pa.types.is_string_view(column.type):  # which few of Arrow's functions take
        return column.cast(pa.large_string())
    return one_array(column.dictionary).take(column.indices) if pa.types.is_dictionary(column.type) else column


def to_list(column: Any) -> list[Any]:
    """The cells as Python's values, with durations in seconds, and times as ISO text: Python's cannot hold them all."""
    column = in_seconds(one_array(column))
    return (column.cast(pa.string()) if pa.types.is_temporal(column.type) else column).to_pylist()


def in_seconds(cells: pa.Array) -> pa.Array:
    """Durations as numbers that do not depend on their ticks. Other cells stay as they are."""
    if not pa.types.is_duration(cells.type):
        return cells
    seconds = to_numpy(cells.view(pa.int64())) / TICKS_PER_SECOND[cells.type.unit]
    is_valid = cells.is_valid().buffers()[1]
    return pa.Array.from_buffers(pa.float64(), len(cells), [is_valid, pa.py_buffer(seconds)])


def to_numpy(array: pa.Array) -> np.ndarray:
    """Numbers or booleans, with zero for null. Arrow's own method imports pandas, which takes longer than reading."""
    if pa.types.is_boolean(array.type):
        bits = np.frombuffer(array.buffers()[1] or b"", np.uint8)
        flags = np.unpackbits(bits, count=array.offset + len(array), bitorder="little")[array.offset :]
        return flags * to_numpy(array.is_valid()) if array.null_count else flags
    kind = "f" if pa.types.is_floating(array.type) else "u" if pa.types.is_unsigned_integer(array.type) else "i"
    dtype = np.dtype(f"{kind}{array.type.byte_width}")
    values = np.frombuffer(array.buffers()[1] or b"", dtype, len(array), array.offset * dtype.itemsize)
    return values * to_numpy(array.is_valid()) if array.null_count else values


def from_numpy(values: np.ndarray) -> pa.Array:
    return pa.Array.from_buffers(pa.int64(), len(values), [None, pa.py_buffer(values.astype(np.int64))])


def from_texts(texts: Iterable[str]) -> pa.Array:
    """Arrow's own constructor would import pandas."""
    encoded = [text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.Array.from_buffers(
        pa.string(), len(encoded), [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    )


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
