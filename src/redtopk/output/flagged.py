"""New rows with their flags, as CSV or Parquet. The cells are the user's own, so they stay as they came."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..reading.columns.column import Labels
from ..reading.columns.table import from_numpy, from_texts, in_seconds, one_array

_CELLS = 1 << 22  # that are made text at once
_FORMULA = r"^[-=+@\t\r]."
_NUMBER = r"^[-+]\d*\.?\d+(e[-+]?\d+)?$"


class Part(NamedTuple):
    """Some of the rows, with what every part has alike."""

    names: list[str]
    batches: list[list[pa.Array]]
    separator: str
    is_of_sheet: bool


def id_columns(labels: Sequence[Any] | None, length: int) -> list[pa.Array]:
    """The transactions' own ids, or else their numbers from 1."""
    if isinstance(labels, Labels):
        return labels.arrays()
    return [from_texts([str(label or "") for label in labels]) if labels else from_numpy(np.arange(length) + 1)]


def coded(texts: list[str], codes: np.ndarray) -> pa.Array:
    """The code after the last text stands for none."""
    known = pa.concat_arrays([from_numpy(np.arange(len(texts))), pa.nulls(1, pa.int64())])
    return pa.DictionaryArray.from_arrays(known.take(from_numpy(codes)), from_texts(texts))


def with_flags(batches: list[list[pa.Array]], added: Mapping[str, Any]) -> list[list[pa.Array]]:
    columns, joined, start = list(map(_as_array, added.values())), [], 0
    for cells in batches:
        joined.append([*cells, *(column.slice(start, len(cells[0])) for column in columns)])
        start += len(cells[0])
    return joined


def _as_array(values: Any) -> pa.Array:
    """Predictions are coded, since they are few. Arrow's own constructor would import pandas."""
    if isinstance(values, pa.Array):
        return values
    if values.dtype != bool:
        return pa.Array.from_buffers(pa.float64(), len(values), [None, pa.py_buffer(values)]).dictionary_encode()
    return pa.Array.from_buffers(pa.bool_(), len(values), [None, pa.py_buffer(np.packbits(values, bitorder="little"))])


def as_table(keys: Sequence[str], labels: Sequence[Any] | None, added: Mapping[str, Any]) -> pa.Table:
    ids = id_columns(labels, 0) if keys and labels else []
    columns = [one_array(_as_array(values)) for values in added.values()]
    return pa.Table.from_arrays([*ids, *columns], [*map(str, keys if ids else ()), *added])


def as_parquet(parts: Iterable[Part]) -> Iterator[bytes]:
    """The file in pieces, with a row group for each part."""
    from pyarrow import parquet

    sink, writer = io.BytesIO(), None
    for part in parts:
        columns = [_joined([one_array(cells[col]) for cells in part.batches]) for col in range(len(part.names))]
        table = pa.Table.from_arrays(columns, part.names)
        writer = writer or parquet.ParquetWriter(sink, table.schema)
        writer.write_table(table)
        yield sink.getvalue()
        sink.seek(0)
        sink.truncate()
    assert writer
    writer.close()
    yield sink.getvalue()


def _joined(parts: list[pa.Array]) -> pa.ChunkedArray:
    """The batches of JSON lines may differ in a column's type."""
    types = {part.type for part in parts} - {pa.null()}
    if len(types) > 1:
        return pa.chunked_array(map(_texts, parts), pa.string())
    common = types.pop() if types else pa.string()
    return pa.chunked_array([part.cast(common) for part in parts], common)


def as_csv(parts: Iterable[Part]) -> Iterator[bytes]:
    """The text in pieces of whole lines. Arrow's own writer would put every text in quotes."""
    for number, part in enumerate(parts):
        header = b"" if number else _lines([from_texts([name]) for name in part.names], part).to_pybytes()
        step = _CELLS // len(part.names) + 1
        for cells in part.batches:
            for start in range(0, len(cells[0]), step):
                yield b"".join([header, _lines([column.slice(start, step) for column in cells], part)])
                header = b""
        if header:
            yield header


def _written(cells: pa.Array, part: Part) -> pa.Array:
    if pa.types.is_dictionary(cells.type):
        return _written(cells.dictionary, part).take(cells.indices)
    return _quoted(_without_formulas(_texts(cells)) if part.is_of_sheet else _texts(cells), part.separator)


def _without_formulas(cells: pa.Array) -> pa.Array:
    """An apostrophe before each text that a spreadsheet would run, if it came from CSV."""
    is_formula = pc.and_not(pc.match_substring_regex(cells, _FORMULA), pc.match_substring_regex(cells, _NUMBER))
    return pc.if_else(is_formula, pc.utf8_replace_slice(cells, 0, 0, "'"), cells)


def _lines(columns: list[pa.Array], part: Part) -> pa.Buffer:
    nothing, between, end = from_texts(["", part.separator, "\n"])
    cells = [_written(column, part) for column in columns]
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
