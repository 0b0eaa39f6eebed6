"""All the cells of a table, untouched, to be written out again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..data.errors import AmbiguousError
from ..reading.columns.column import is_text
from ..reading.columns.sample import Sample
from ..reading.columns.table import Batch, from_numpy, to_numpy
from ..reading.files.delimited import csv_table
from ..reading.recognition.recogniser import Recognition
from .new_rows import Seen

Made = TypeVar("Made")


class AsWritten(NamedTuple):
    sample: Sample
    batches: list[list[pa.Array]]
    repeated: int  # the rows of earlier parts that were read again, in front of these


def in_parts(
    found: Recognition, work: Callable[[Recognition, AsWritten], Made], seen: Seen, streams: bool
) -> Iterator[Made]:
    """What `work` makes of each part. Its recognition takes all rows, and has their cells, as text is read only once.

    A part is read as it would be in the whole: after the earlier rows that tell how numbers are written, in the
    order that earlier dates showed, and together with later rows if it is ambiguous without them.
    """
    given, sample = found.given, found.sample
    table = csv_table(given.text, sample, keeps_full_rows=True) if given.text else given.table
    assert table
    # The other layouts are checked as a whole, and in other containers a column may change its type.
    streams = streams and found.layout.format == "table" and bool(given.text or table.description == "Parquet")
    options, telling, waiting = replace(found.options, count_empty=True), list[Batch](), list[Batch]()

    def made() -> Made:
        def project(columns: Sequence[int]) -> Iterator[Batch]:
            return ((lines, [cells[column] for column in columns]) for lines, cells in telling + waiting)

        held = given._replace(text=None, table=table._replace(batches=project, coded_batches=None))
        asked = found.asked._replace(notations={**found.asked.notations, **seen.dates})
        written = AsWritten(sample, [cells for _, cells in waiting], sum(len(lines) for lines, _ in telling))
        return work(found._replace(given=held, options=options, asked=asked), written)

    for batch in table.batches(range(len(sample.names))):
        waiting += filter(_has_rows, [_without_blank_lines(batch) if given.text or given.is_sheet else batch])
        if streams and len(waiting).bit_count() == 1:  # after 1, 2, 4, ... so that trying again takes linear time
            try:
                part = made()
            except AmbiguousError:
                continue
            telling += filter(_has_rows, (_kept(own, np.isin(own[0], [*seen.telling.values()])) for own in waiting))
            waiting.clear()
            yield part
    if waiting or not streams:
        yield made()


def _has_rows(batch: Batch) -> bool:
    return len(batch[0]) > 0


def _kept(batch: Batch, is_kept: np.ndarray) -> Batch:
    lines, columns = batch
    positions = from_numpy(np.flatnonzero(is_kept))
    return lines[is_kept], [cells.take(positions) for cells in columns]


def _without_blank_lines(batch: Batch) -> Batch:
    lines, columns = batch
    is_filled = np.zeros(len(lines), bool)
    for cells in columns:
        is_filled |= to_numpy(pc.binary_length(cells) if is_text(cells.type) else cells.is_valid()) > 0
        if is_filled.all():
            return batch
    return _kept(batch, is_filled)
