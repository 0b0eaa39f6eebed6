"""A table in text, through Arrow's CSV reader."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import accumulate

import numpy as np
import pyarrow as pa
from pyarrow import csv

from ..data.wording import plural
from .quoting import Dialect
from .sample import Sample
from .separators import describe
from .source import Block, Source
from .table import Batch, Table

_UNEVEN = rb"  |\t|,| \n|\n |^ "
_LARGER = 32  # than a source's usual blocks: each has a dictionary of its own


def csv_table(source: Source, sample: Sample) -> Table:
    width = len(sample.names)
    dialect = Dialect(sample.separators, 0 if sample.columns[0].numbers else width)  # `# 7,tea` is no number
    header = next((f"{line}\n".encode() for number, line in source.head if number == sample.skip), None)

    def blocks() -> Iterator[Block]:
        for block in source.blocks(sample.skip, _LARGER):
            if sample.header and not sample.ends_in_options and header and header in block.data:  # after `cat`
                block = block.without(re.escape(header))
            if not block.data.isspace():
                yield block

    def read(data: bytes, columns: Sequence[int], cells: pa.DataType) -> list[pa.Array]:
        names = list(map(str, dict.fromkeys(columns)))
        table = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(column_names=list(map(str, range(width))), block_size=len(data), use_threads=False),
            csv.ParseOptions(
                delimiter=dialect.separators[0], newlines_in_values=b'"' in data, ignore_empty_lines=False
            ),
            csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, cells), include_columns=names),
        )
        return [table[str(column)].chunk(0) for column in columns]

    def evened(block: Block, columns: Sequence[int], cells: pa.DataType) -> list[pa.Array]:
        """Spreadsheets pad and trim rows. A row may lack cells that are not needed, and add empty ones."""
        rows, last_needed = [], max(columns)
        for line, row in zip(block.numbers.tolist(), dialect.split(block), strict=True):
            if any(row[width:]) or (any(row) and len(row) <= last_needed):
                hint = "; a name with the separator in it needs quotes" if len(row) > width else ""
                raise source.origin.error(line, f"{plural(len(row), 'cell')}, where the table has {width}{hint}")
            rows.append(row)
        arrays = [from_texts(row[column] if column < len(row) else "" for row in rows) for column in columns]
        return arrays if cells == pa.string() else [array.dictionary_encode() for array in arrays]

    def parse(block: Block, columns: Sequence[int], cells: pa.DataType) -> Batch:
        # Arrow takes each space for a separator, and people align with several.
        is_aligned = dialect.separators[0] == " " and re.search(_UNEVEN, re.sub(rb'"[^"]*"', b"q", block.data))
        if not is_aligned:
            with suppress(pa.ArrowInvalid):
                return block.numbers, read(block.data, columns, cells)
        return block.numbers, evened(block, columns, cells)

    def batches(cells: pa.DataType, columns: Sequence[int]) -> Iterator[Batch]:
        filled = (block for block in dialect.rows(blocks(), source.origin) if block.data)
        return _in_threads(partial(parse, columns=columns, cells=cells), filled)

    plain, coded = (partial(batches, cells) for cells in (pa.string(), pa.dictionary(pa.int32(), pa.string())))
    return Table(f"table {describe(sample.separators)}", sample, plain, coded_batches=coded)


def from_texts(texts: Iterable[str]) -> pa.Array:
    """`pa.array` imports pandas, which takes longer than reading."""
    cells = list(map(str.encode, texts))
    offsets = np.fromiter(accumulate(map(len, cells), initial=0), np.int32)
    return pa.StringArray.from_buffers(len(cells), pa.py_buffer(offsets), pa.py_buffer(b"".join(cells)))


def _in_threads(parse: Callable[[Block], Batch], blocks: Iterable[Block]) -> Iterator[Batch]:
    """`map`, with Arrow at work on a few blocks while the next is read. The pool's own would read them all first."""
    threads, pending = min(os.cpu_count() or 1, 4), deque[Future[Batch]]()
    with ThreadPoolExecutor(threads) as pool:
        for block in blocks:
            pending.append(pool.submit(parse, block))
            if len(pending) > threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
