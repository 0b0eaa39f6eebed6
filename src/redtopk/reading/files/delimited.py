"""A table in text, through Arrow's CSV reader."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial

import pyarrow as pa
from pyarrow import csv

from ...data.threads import in_threads
from ...data.wording import plural
from ..columns.sample import Sample
from ..columns.table import Batch, Table, from_texts
from .quoting import Dialect, describe, full_row
from .source import Block, Source

_UNEVEN = rb"  |\t|,| \n|\n |^ "
_CODED = pa.dictionary(pa.int32(), pa.string())
_LARGER = 32  # than a source's usual blocks: each has a dictionary of its own


def _unlike_a_comment(sample: Sample) -> bytes:
    """The expression for a row such as `# 2 pencil,1`. In prose a space follows a comma, and `# 7,tea` is no number."""
    if len(sample.names) == 1 or sample.separators[0] == " " or sample.columns[0].numbers:
        return b""
    marks = re.escape(sample.separators).encode()
    prose = rb'(?:"[^"\n]*"|[^"\n])*?[%s] ' % marks
    return rb"# (?![ %s]|%s)%s" % (marks, prose, full_row(sample.separators, len(sample.names)))


def csv_table(source: Source, sample: Sample, keeps_full_rows: bool = False) -> Table:
    """With `keeps_full_rows`, no line that has all its cells is a comment."""
    width = len(sample.names)
    row = full_row(sample.separators, width) if keeps_full_rows else _unlike_a_comment(sample)
    dialect = Dialect(sample.separators, row)
    header = next((f"{line}\n".encode() for number, line in source.head if number == sample.skip), None)

    def blocks() -> Iterator[Block]:
        for block in source.blocks(sample.skip, _LARGER):
            if sample.header and not sample.ends_in_options and header and header in block.data:  # after `cat`
                block = block.without(re.escape(header))
            if not block.data.isspace():
                yield block

    def read(data: bytes, columns: Sequence[int], coded: Collection[int]) -> list[pa.Array]:
        types = {str(column): _CODED if column in coded else pa.string() for column in columns}
        has_quotes = b'"' in data
        table = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(column_names=list(map(str, range(width))), block_size=len(data), use_threads=False),
            csv.ParseOptions(
                delimiter=dialect.separators[0],
                quote_char='"' if has_quotes else False,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
            ),
            csv.ConvertOptions(check_utf8=False, column_types=types, include_columns=list(types)),
        )
        return [table[str(column)].chunk(0) for column in columns]

    def evened(block: Block, columns: Sequence[int]) -> list[pa.Array]:
        """Spreadsheets pad and trim rows. A row may lack cells that are not needed, and add empty ones."""
        rows, last_needed = [], max(columns)
        for line, row in zip(block.numbers.tolist(), dialect.split(block), strict=True):
            if any(row[width:]) or (any(row) and len(row) <= last_needed):
                hint = "; a name with the separator in it needs quotes" if len(row) > width else ""
                raise source.origin.error(line, f"{plural(len(row), 'cell')}, where the table has {width}{hint}")
            rows.append(row)
        return [from_texts([row[column] if column < len(row) else "" for row in rows]) for column in columns]

    def parse(block: Block, columns: Sequence[int], coded: Collection[int]) -> Batch:
        # Arrow takes each space for a separator, and people align with several.
        is_aligned = dialect.separators[0] == " " and re.search(_UNEVEN, re.sub(rb'"[^"]*"', b"q", block.data))
        if not is_aligned:
            with suppress(pa.ArrowInvalid):
                return block.numbers, read(block.data, columns, coded)
        return block.numbers, evened(block, columns)

    def batches(columns: Sequence[int], coded: Collection[int] = ()) -> Iterator[Batch]:
        filled = (block for block in dialect.rows(blocks(), source.origin) if block.data)
        return in_threads(partial(parse, columns=columns, coded=coded), filled)

    return Table(f"table {describe(sample.separators)}", sample, batches, coded_batches=batches)
