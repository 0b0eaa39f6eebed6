"""A table in text, through Arrow's CSV reader."""

import re
from collections.abc import Iterator, Sequence

import pyarrow as pa
from pyarrow import csv

from ..data.wording import plural
from .quoting import Dialect
from .sample import Sample
from .separators import describe
from .source import Block, Source
from .table import Batch, Table, one_array

_UNEVEN = rb"  |\t|,| \n|\n |^ "
_LARGER = 32  # Arrow wants blocks of some megabytes, to share them out among its threads


def csv_table(source: Source, sample: Sample) -> Table:
    dialect, width = Dialect(sample.separators), len(sample.names)
    header = next((line for number, line in source.head if number == sample.skip and sample.header), None)

    def parse(block: Block, columns: Sequence[int]) -> pa.Table:
        names = list(map(str, dict.fromkeys(columns)))
        return csv.read_csv(
            pa.BufferReader(block.data),
            csv.ReadOptions(column_names=list(map(str, range(width))), block_size=max(1 << 20, width << 10)),
            csv.ParseOptions(
                delimiter=dialect.separators[0], newlines_in_values=b'"' in block.data, ignore_empty_lines=False
            ),
            csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string()), include_columns=names),
        )

    def evened(block: Block, last_needed: int) -> Block:
        """Spreadsheets pad and trim rows. A row may lack cells that are not needed, and add empty ones."""
        rows = []
        for line, row in zip(block.numbers.tolist(), dialect.split(block), strict=True):
            if any(row[width:]) or (any(row) and len(row) <= last_needed):
                hint = "; a name with the separator in it needs quotes" if len(row) > width else ""
                raise source.origin.error(line, f"{plural(len(row), 'cell')}, where the table has {width}{hint}")
            rows.append(dialect.join((row + [""] * width)[:width]))
        return Block(b"".join(rows), block.numbers)

    def batches(columns: Sequence[int]) -> Iterator[Batch]:
        blocks = source.blocks(sample.skip, _LARGER)
        if header:  # the parts of a folder, and files joined with `cat`, repeat it
            blocks = (block.without(re.escape(header.encode()) + b"\n") for block in blocks)
        for block in dialect.rows((block for block in blocks if not block.data.isspace()), source.origin):
            # Arrow takes each space for a separator, and people align with several.
            if dialect.separators[0] == " " and re.search(_UNEVEN, re.sub(rb'"[^"]*"', b"q", block.data)):
                block = evened(block, max(columns))
            if block.data:
                try:
                    table = parse(block, columns)
                except pa.ArrowInvalid:
                    table = parse(evened(block, max(columns)), columns)
                yield block.numbers, [one_array(table[str(column)]) for column in columns]

    return Table(f"table {describe(sample.separators)}", sample, batches)
