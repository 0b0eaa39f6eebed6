"""All the cells of a table, untouched, to be written out again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..reading.columns.column import is_text
from ..reading.columns.sample import Sample
from ..reading.columns.table import Batch, from_numpy, to_numpy
from ..reading.files.delimited import csv_table
from ..reading.recognition.recogniser import Recognition


class AsWritten(NamedTuple):
    sample: Sample
    batches: list[list[pa.Array]]


def read_as_written(found: Recognition) -> tuple[AsWritten, Recognition]:
    """Text can be read only once, so the recognition comes back with these cells, and takes all their rows."""
    given, sample = found.given, found.sample
    table = csv_table(given.text, sample, keeps_full_rows=True) if given.text else given.table
    assert table
    batches = list(table.batches(range(len(sample.names))))
    if given.text or given.is_sheet:
        batches = list(map(_without_blank_lines, batches))
    batches = [batch for batch in batches if len(batch[0])]

    def project(columns: Sequence[int]) -> Iterator[Batch]:
        return ((lines, [cells[column] for column in columns]) for lines, cells in batches)

    held = table._replace(batches=project, coded_batches=None)
    found = found._replace(
        given=given._replace(text=None, table=held), options=replace(found.options, count_empty=True)
    )
    return AsWritten(sample, [cells for _, cells in batches]), found


def _without_blank_lines(batch: Batch) -> Batch:
    lines, columns = batch
    is_filled = np.zeros(len(lines), bool)
    for cells in columns:
        is_filled |= to_numpy(pc.binary_length(cells) if is_text(cells.type) else cells.is_valid()) > 0
        if is_filled.all():
            return batch
    return lines[is_filled], [cells.take(from_numpy(np.flatnonzero(is_filled))) for cells in columns]
