"""pandas and Polars data frames. Neither library is imported: a frame brings its own."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..errors import Origin
from .table import SAMPLE_ROWS, Batch, Table, as_list

_CELLS = 1 << 24  # per batch


def library_of(value: object) -> str | None:
    """The name of the library, for a frame or series of pandas, Polars or PySpark."""
    modules = (base.__module__.partition(".")[0] for base in type(value).__mro__)
    return next((module for module in modules if module in ("pandas", "polars", "pyspark")), None)


def as_frame(value: Any) -> Any:
    """A series, or a lazy frame, as a data frame. Anything else stays as it is."""
    if library_of(value) in ("pandas", "polars") and type(value).__name__ == "Series":
        return value.to_frame("items")
    return value.collect() if library_of(value) == "polars" and type(value).__name__ == "LazyFrame" else value


def frame_library(value: object) -> str | None:
    """The library whose data frames to answer with."""
    library = library_of(value)
    return None if library == "pyspark" else library


def rows_of(frame: Any, positions: np.ndarray) -> Any:
    """These rows of a pandas or Polars frame; None for anything else."""
    library = frame_library(frame)
    return frame.iloc[positions].copy() if library == "pandas" else frame[positions] if library else None


class FrameTable(Table):
    """Rows are numbered from 0, as `iloc` counts them."""

    description = "data frame"

    def __init__(self, frame: Any, name: str) -> None:
        self._frame = frame
        self._pandas = library_of(frame) == "pandas"
        header = list(frame.columns)
        if self._pandas and (frame.index.name is not None or not frame.index.equals(_positions(frame))):
            self.has_index = True
            header.insert(0, frame.index.name or "")
        first = [as_list(self._cells(column, 0, SAMPLE_ROWS)) for column in range(len(header))]
        super().__init__(Origin(name, "row"), header, list(zip(*first, strict=True)))

    def batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        step = min(max(_CELLS // len(columns), 1024), 1 << 16)
        for start in range(0, len(self._frame), step):
            stop = min(start + step, len(self._frame))
            yield np.arange(start, stop), [self._cells(column, start, stop) for column in columns]

    def _cells(self, column: int, start: int, stop: int) -> Any:
        if not self._pandas:
            series = self._frame.to_series(column)[start:stop]
            plain = series.dtype.is_integer() or series.dtype.is_float() or str(series.dtype) == "Boolean"
            return series.to_numpy() if plain and not series.null_count() else series.to_list()
        if self.has_index and not column:
            return self._frame.index[start:stop].tolist()
        series = self._frame.iloc[start:stop, column - self.has_index]
        if series.dtype.kind in "biuf" and not series.hasnans:
            return series.to_numpy()
        return series.astype(object).where(series.notna(), None).tolist()


def _positions(frame: Any) -> Any:
    import pandas

    return pandas.RangeIndex(len(frame))
