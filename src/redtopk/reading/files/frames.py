"""Arrow streams, and pandas, Polars and Spark data frames. No such library is imported: a frame brings its own."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ...data.errors import InputError, Origin
from ...data.schema import Type
from ..columns.sample import rows_to_sample
from ..columns.table import Batch, Table, arrow_table, from_objects, one_array, sample_of


def read_stream(stream: Any) -> pa.Table:
    try:
        return pa.RecordBatchReader.from_stream(stream).read_all()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"cannot read the {type(stream).__name__} as a table: {error}") from None


def frame_table(frame: Any, library: str | None, name: str) -> Table:
    """A frame as a table, whose rows are numbered from 0, as `iloc` counts them. With no library, it is Arrow's."""
    names, levels = list(frame.columns if library else frame.column_names), 0
    if library is None:
        columns = frame.columns
    elif library == "polars":
        columns = frame.get_columns()
    else:
        columns, index = [series.array for _, series in frame.items()], frame.index
        if any(index.names) or not np.array_equal(index, np.arange(len(frame))):
            levels = index.nlevels
            columns = [index.get_level_values(level).array for level in range(levels)] + columns
            names = [name or "" for name in index.names] + names

    def cells(column: int, start: int, stop: int) -> Any:
        part = columns[column][start:stop]
        if library is None:
            return one_array(part)
        if library == "polars":
            is_foreign = "Object" in str(part.dtype) or "Int128" in str(part.dtype)  # to Arrow
            return from_objects(part.to_list()) if is_foreign else one_array(part.to_arrow())
        if type(getattr(part, "categories", part).dtype).__name__ in ("IntervalDtype", "PeriodDtype"):
            return from_objects(part.astype("category").map(str, na_action="ignore"))
        return from_objects(part if hasattr(part, "__arrow_array__") or part.dtype == "category" else np.asarray(part))

    def batches(wanted: Sequence[int]) -> Iterator[Batch]:
        step = max((1 << 22) // max(len(wanted), 1), 1 << 12)
        for start in range(0, len(frame), step):
            stop = min(start + step, len(frame))
            yield np.arange(start, stop), [cells(column, start, stop) for column in wanted]

    head = (cells(column, 0, rows_to_sample(len(names))) for column in range(len(names)))
    sample = sample_of(Origin(name, "row"), names, head)
    sample.index = tuple(range(levels))
    sparse = {i: c for i, c in enumerate(columns) if hasattr(c, "sp_index") and not c.fill_value > 0}
    codes = [i for i, c in enumerate(columns) if not getattr(c, "ordered", True) and c.categories.dtype.kind in "iuf"]
    return Table("data frame", sample, batches, sparse, declared=dict.fromkeys(codes, Type.LABEL))


def spark_table(frame: Any, name: str) -> Table:
    """A whole Spark data frame, brought to the driver."""
    batches = from_partitions(frame, iter)
    tables = [pa.Table.from_batches(batches)] if batches else []
    return arrow_table(Origin(name, "row"), "Spark data frame", [(np.arange(len(whole)), whole) for whole in tables])


def from_partitions(frame: Any, work: Callable[[Iterator[Any]], Iterable[Any]]) -> list[Any]:
    """What `work` makes of the Arrow batches in each partition of a Spark frame. Spark 3.5 has no `toArrow`."""

    def pickled(batches: Iterator[Any]) -> Iterator[Any]:
        return (pa.record_batch([pa.array([pickle.dumps(made)])], ["made"]) for made in work(batches))

    return [pickle.loads(row[0]) for row in frame.mapInArrow(pickled, "made binary").collect()]
