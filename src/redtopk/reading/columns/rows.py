"""Some columns of a whole table, with the reading that says what they are."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from ...data.errors import InputError
from ...data.schema import Notation, Reading, Role, Schema
from ...data.threads import in_threads
from ...data.wording import quote
from .column import Column, one_each
from .sample import Sample
from .table import Batch, Table
from .whole_profile import WholeProfile


@dataclass(repr=False, eq=False)
class Rows:
    """The columns that were asked for, by their index in the table, and the line of each row."""

    sample: Sample
    lines: np.ndarray
    columns: dict[int, Column]
    reading: Reading = field(default_factory=Reading)
    profiles: Mapping[int, WholeProfile] = field(default_factory=dict)  # of all the rows, though these are some
    owners: np.ndarray | None = None  # equal for the rows of one transaction; None if each row is one
    starts: np.ndarray | None = None  # the row with which each transaction begins, once they are assembled
    weights: np.ndarray | None = None  # how many like rows each stands for

    @classmethod
    def read(cls, table: Table, wanted: Iterable[int], unmerged: Collection[int | None] = ()) -> "Rows":
        """Merging equal values is costly for a column of times, whose values seldom repeat."""
        columns = list(dict.fromkeys(wanted))
        if not table.coded_batches:
            return cls.collect(table.sample, columns, table.batches(columns), unmerged)
        batches = table.coded_batches(columns, _repeating(table.sample, columns))
        return cls.collect(table.sample, columns, batches, unmerged)

    @classmethod
    def collect(
        cls, sample: Sample, columns: Sequence[int], batches: Iterable[Batch], unmerged: Collection[int | None] = ()
    ) -> "Rows":
        lines = [np.zeros(0, np.uint32)]
        parts = {column: list[Column]() for column in columns}
        repeating = _repeating(sample, columns)

        def encoded(batch: Batch) -> tuple[np.ndarray, list[Column]]:
            numbers, arrays = batch
            each_row, found = np.arange(len(numbers), dtype=np.int32), []
            for column, cells in zip(columns, arrays, strict=True):
                if pa.types.is_nested(cells.type):
                    cause = f"expected single values in {quote(sample.name(column))}"
                    raise sample.origin.error(int(numbers[0]), cause)
                found.append(Column.encode(cells) if column in repeating else Column(each_row, cells))
            return numbers.astype(np.uint32), found

        for numbers, found in in_threads(encoded, batches):
            lines.append(numbers)
            for column, part in zip(columns, found, strict=True):
                parts[column].append(part)
        whole = {column: Column.concatenate(parts.pop(column), merge=column not in unmerged) for column in columns}
        pa.default_memory_pool().release_unused()  # NumPy cannot reuse what Arrow holds on to
        return cls(sample, np.concatenate(lines), whole)

    def __len__(self) -> int:
        return len(self.lines)

    def keep(self, wanted: np.ndarray) -> "Rows":
        return self if wanted.all() else self.take(wanted)

    def take(self, wanted: np.ndarray) -> "Rows":
        """The rows at these positions, or with these flags."""
        columns = {col: Column(codes[wanted], values) for col, (codes, values) in self.columns.items()}
        owners = None if self.owners is None else self.owners[wanted]
        weights = None if self.weights is None else self.weights[wanted]
        return replace(self, lines=self.lines[wanted], columns=columns, owners=owners, starts=None, weights=weights)

    def count(self, wanted: np.ndarray | None = None) -> int:
        """How many rows these stand for: all, or the flagged ones."""
        if self.weights is None:
            return len(self) if wanted is None else int(np.count_nonzero(wanted))
        return int(self.weights.sum(where=True if wanted is None else wanted))

    def error(self, is_bad: np.ndarray, cause: str) -> InputError:
        return self.sample.origin.error(int(self.lines[is_bad.argmax()]), cause)

    def distinct(self, col: int) -> Column:
        return self.columns[col].distinct()

    def are_blank(self) -> np.ndarray:
        return np.logical_and.reduce([column.is_blank() for column in self.columns.values()])

    @property
    def schema(self) -> Schema:
        return self.reading.schema

    def having(self, *roles: Role) -> int | None:
        return self.reading.having(*roles)

    def profiled(self) -> "Rows":
        """These rows, taken for all that there are."""
        first = self.sample.columns
        return replace(
            self, profiles={c: WholeProfile(first[c], cells, self.weights) for c, cells in self.columns.items()}
        )

    def by_transaction(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each transaction's first value, and whether it also has another. A negative value is none."""
        if self.owners is None:
            return values, np.zeros(len(values), bool)
        return one_each(self.owners, values, int(self.owners.max(initial=-1)) + 1)

    def notation(self, col: int) -> Notation:
        return self.reading.notations[self.sample.titles[col]]

    def title(self, col: int) -> str:
        return quote(self.sample.titles[col])


def _repeating(sample: Sample, columns: Iterable[int]) -> set[int]:
    """The columns that are worth encoding in each batch. The others are encoded once, when they are whole."""
    return {column for column in columns if not sample.columns[column].seldom_repeat}


def one_row_each(rows: Rows, cols: list[int]) -> Rows:
    """A row for each transaction, with the first value that it has in each of these columns."""
    if rows.owners is None:
        return rows
    assert rows.starts is not None
    columns = {}
    for col in cols:
        column, chosen = rows.columns[col], rows.starts.copy()
        is_blank = column.is_blank()
        if is_blank.any():
            filled = np.flatnonzero(~is_blank & is_blank[rows.starts][rows.owners])[::-1]
            chosen[rows.owners[filled]] = filled
        columns[col] = Column(column.codes[chosen], column.values)
    return replace(rows, lines=rows.lines[rows.starts], columns=columns, owners=None, starts=None)
