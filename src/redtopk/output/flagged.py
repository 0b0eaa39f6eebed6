"""New rows with their flags, as CSV or Parquet. The cells are the user's own, so they stay as they came."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..reading.columns.column import Labels
from ..reading.columns.table import from_numpy, from_texts, in_seconds

Batches = list[list[pa.Array]]


def id_columns(labels: Sequence[Any] | None, length: int) -> list[pa.Array]:
    """The transactions' own ids, or else their numbers from 1."""
    if isinstance(labels, Labels):
        return labels.arrays()
    return [from_texts([str(label or "") for label in labels]) if labels else from_numpy(np.arange(length) + 1)]


def with_flags(batches: Batches, flags: Mapping[str, np.ndarray]) -> Iterator[list[pa.Array]]:
    start = 0
    for cells in batches:
        stop = start + len(cells[0])
        yield [*cells, *(_as_array(values[start:stop]) for values in flags.values())]
        start = stop


def _as_array(values: np.ndarray) -> pa.Array:
    if values.dtype != bool:
        return pa.array(values, pa.string() if values.dtype == object else None)
    return pa.Array.from_buffers(pa.bool_(), len(values), [None, pa.py_buffer(np.packbits(values, bitorder="little"))])


def as_parquet(names: list[str], batches: Iterator[list[pa.Array]]) -> bytes:
    from pyarrow import parquet

    parts = list(batches)
    columns = [_joined([cells[place] for cells in parts]) for place in range(len(names))]
    sink = pa.BufferOutputStream()
    parquet.write_table(pa.Table.from_arrays(columns, names), sink)
    return sink.getvalue().to_pybytes()


def _joined(parts: list[pa.Array]) -> pa.ChunkedArray:
    """The batches of JSON lines may differ in a column's type."""
    types = {part.type for part in parts} - {pa.null()}
    if len(types) > 1:
        return pa.chunked_array(map(_texts, parts), pa.string())
    common = types.pop() if types else pa.string()
    return pa.chunked_array([part.cast(common) for part in parts], common)


def as_csv(names: list[str], batches: Iterator[list[pa.Array]], separator: str) -> bytes:
    """Arrow's own writer would put every text in quotes."""
    header = [from_texts([name]) for name in names]
    return b"".join(_lines(cells, separator) for cells in (header, *batches) if len(cells[0]))


def _lines(columns: list[pa.Array], separator: str) -> pa.Buffer:
    nothing, between, end = from_texts(["", separator, "\n"])
    cells = [_quoted(_texts(column), separator) for column in columns]
    cells[-1] = pc.binary_join_element_wise(cells[-1], end, nothing, null_handling="replace")
    return _bytes(pc.binary_join_element_wise(*cells, between, null_handling="replace"))


def _texts(cells: pa.Array) -> pa.Array:
    if pa.types.is_boolean(cells.type):
        return pc.if_else(cells, *from_texts(["True", "False"]))
    if pa.types.is_nested(cells.type):
        values = cells.to_pylist()
        return from_texts(["" if v is None else json.dumps(v, ensure_ascii=False, default=str) for v in values])
    try:
        return in_seconds(cells).cast(pa.string())
    except pa.ArrowException:  # bytes that are no text
        return from_texts(["" if value is None else str(value) for value in cells.to_pylist()])


def _quoted(cells: pa.Array, separator: str) -> pa.Array:
    marks, text = f'"\n\r{separator}', _bytes(cells).to_pybytes()
    if not any(mark.encode() in text for mark in marks):
        return cells
    nothing, quote = from_texts(["", '"'])
    quoted = pc.binary_join_element_wise(quote, pc.replace_substring(cells, '"', '""'), quote, nothing)
    return pc.if_else(pc.match_substring_regex(cells, f"[{re.escape(marks)}]"), quoted, cells)


def _bytes(cells: pa.Array) -> pa.Buffer:
    """The texts of all the cells, end to end."""
    _, offsets, data = cells.buffers()
    start, stop = np.frombuffer(offsets, np.int32)[[cells.offset, cells.offset + len(cells)]].tolist()
    return data[start:stop] if data else pa.py_buffer(b"")
