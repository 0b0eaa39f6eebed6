"""Parquet, as one file or a folder of parts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..errors import Origin, require
from .table import SAMPLE_ROWS, Batch, Table


class ParquetTable(Table):
    description = "Parquet"

    def __init__(self, path: str, parts: list[str]) -> None:
        self._arrow = require("pyarrow", "parquet", "Reading Parquet")
        datasets = require("pyarrow.dataset", "parquet", "Reading Parquet")
        self.origin = Origin(path, "row")
        with self._reading():
            self._dataset = datasets.dataset(parts, format="parquet", partitioning="hive", partition_base_dir=path)
            names = self._dataset.schema.names
            # pandas stores its index last. It goes first here, as in a CSV file.
            index = (self._dataset.schema.pandas_metadata or {}).get("index_columns", [])
            self._names = sorted(names, key=lambda name: name not in index)
            self.has_index = any(name in index for name in names)
            sample = self._dataset.head(SAMPLE_ROWS, columns=self._names).to_pylist()
        header = ["" if name.startswith("__index_level_") else name for name in self._names]
        super().__init__(self.origin, header, [list(row.values()) for row in sample])

    def batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        names, done = [self._names[column] for column in columns], 0
        with self._reading():
            for batch in self._dataset.to_batches(columns=list(dict.fromkeys(names)), batch_size=1 << 15):
                yield done + 1 + np.arange(len(batch)), [self._cells(batch[name]) for name in names]
                done += len(batch)

    def _cells(self, column: Any) -> Any:
        types = self._arrow.types
        plain = types.is_boolean(column.type) or types.is_integer(column.type) or types.is_floating(column.type)
        return column.to_numpy(zero_copy_only=False) if plain and not column.null_count else column.to_pylist()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (self._arrow.ArrowException, OSError, UnicodeError) as error:
            raise self.origin.error(None, f"cannot read it as Parquet: {error}") from None
