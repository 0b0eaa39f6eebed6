"""Named columns, whatever holds them. CSV, JSON, Parquet and data frames all reach the readers as a `Table`."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..errors import Origin, quote, quote_all
from .cells import is_list

Batch = tuple[np.ndarray, list[Any]]  # line numbers, and a list or array of cells for each column asked for

SAMPLE_ROWS = 200


def key(name: object) -> str:
    """A column name without its letter case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", str(name).casefold())


class Table:
    description = "table"
    decimal_comma = False
    has_index = False  # whether the first column is known to label the rows

    def __init__(self, origin: Origin, header: Sequence[Any], sample: Sequence[Sequence[Any]]) -> None:
        self.origin = origin
        self.header = list(header)
        self.sample = sample  # the first rows
        self.keys = list(map(key, header))

    def batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        raise NotImplementedError

    def cells(self, column: int) -> list[Any]:
        """A column of the sample."""
        return [row[column] for row in self.sample if column < len(row)]

    def holds_lists(self, column: int) -> bool:
        return any(map(is_list, self.cells(column)))

    def find(self, keys: Sequence[str]) -> int | None:
        """The column with the first of these names that there is."""
        return next((self.keys.index(name) for name in keys if name in self.keys), None)

    def lookup(self, wanted: str | int) -> int | None:
        """The column of this name, or else of this number, counted from 1."""
        if isinstance(wanted, str) and wanted in self.header:
            return self.header.index(wanted)
        if isinstance(wanted, str) and key(wanted) and key(wanted) in self.keys:
            return self.keys.index(key(wanted))
        return int(wanted) - 1 if str(wanted).isdecimal() and 1 <= int(wanted) <= len(self.header) else None

    def column(self, wanted: str | int, flag: str) -> int:
        found = self.lookup(wanted)
        if found is None:
            raise self.origin.error(None, f"{flag} {quote(wanted)}: no such column. {self.list_columns()}")
        return found

    def list_columns(self) -> str:
        return f"The columns are {quote_all(self.header, 20)}"


class RecordTable(Table):
    """Rows that come as dicts, in batches with their line numbers."""

    def __init__(self, origin: Origin, records: Iterator[tuple[np.ndarray, list[dict[str, Any]]]], name: str) -> None:
        self.description = name
        self._records = records
        self._first = next((batch for batch in records if batch[1]), (np.zeros(0, int), []))
        # Spark leaves out null fields, so no one record need have every key.
        header = list(dict.fromkeys(name for record in self._first[1] for name in record))
        super().__init__(origin, header, [[row.get(name) for name in header] for row in self._first[1][:SAMPLE_ROWS]])

    def batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        for batches in ([self._first], self._records):
            for lines, records in batches:
                yield lines, [[record.get(self.header[column]) for record in records] for column in columns]


def as_list(cells: Any) -> list[Any]:
    if isinstance(cells, np.ndarray):
        return cells.tolist()
    return cells
