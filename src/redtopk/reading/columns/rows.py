"""Some columns of a whole table, as codes into their values. Python sees each distinct value once, at most."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data.errors import InputError
from ...data.schema import Notation, Role, Schema, Type
from ...data.threads import in_threads
from ...data.vocabulary import BLANK, plain
from ...data.wording import quote
from .cells import as_number, truth
from .sample import Sample
from .table import Batch, Table, from_numpy, to_list, to_numpy


class Column(NamedTuple):
    """Row i holds `values[codes[i]]`. A value may belong to no row."""

    codes: np.ndarray
    values: pa.Array

    @classmethod
    def encode(cls, cells: pa.Array) -> "Column":
        if pa.types.is_null(cells.type):
            return cls(np.zeros(len(cells), np.int32), pa.nulls(1))
        encoded = cells if pa.types.is_dictionary(cells.type) else cells.dictionary_encode("encode")
        return cls(to_numpy(encoded.indices), encoded.dictionary)

    @classmethod
    def concatenate(cls, parts: Sequence["Column"], merge: bool) -> "Column":
        """The values without their surrounding space, in the order first seen, and with `merge` each once."""
        types = {part.values.type for part in parts} - {pa.null()}
        common = types.pop() if len(types) == 1 else pa.large_string()
        values = pa.concat_arrays([pa.nulls(0, common), *(_as(common, part.values) for part in parts)])
        values = pc.utf8_trim_whitespace(values) if is_text(common) else values
        merged = cls.encode(values) if merge else cls(np.arange(len(values)), values)
        numbers = merged.codes.astype(np.min_scalar_type(-len(merged.values) - 1))
        codes, row, known = np.empty(sum(len(part.codes) for part in parts), numbers.dtype), 0, 0
        for part in parts:
            numbers[known:].take(part.codes, out=codes[row : row + len(part.codes)], mode="clip")
            row, known = row + len(part.codes), known + len(part.values)
        if common == pa.float32():  # its 7.3 stands for 7.3, and not for 7.30000019
            return cls(codes, merged.values.cast(pa.string()).cast(pa.float64()))
        return cls(codes, merged.values)

    @property
    def holds_durations(self) -> bool:
        return pa.types.is_duration(self.values.type)

    def distinct(self) -> "Column":
        """The column without the values that belong to no row."""
        used = self.used()
        if used.all():
            return self
        codes = (np.cumsum(used) - 1).astype(self.codes.dtype)[self.codes]
        return Column(codes, self.values.take(from_numpy(np.flatnonzero(used))))

    def used(self) -> np.ndarray:
        used = np.zeros(len(self.values), bool)
        used[self.codes] = True
        return used

    def tally(self, weights: np.ndarray | None = None) -> np.ndarray:
        """How many rows have each value."""
        return np.bincount(self.codes, weights, len(self.values))

    def is_blank(self) -> np.ndarray:
        blank = self.blank_values()
        return blank.take(self.codes) if blank.any() else np.zeros(len(self.codes), bool)

    def is_ticked(self) -> bool:
        """Whether it has empty cells and one value, other than 0 or no. An empty cell then says no."""
        blank = self.blank_values()
        if not blank.any() or np.count_nonzero(~blank) != 1:
            return False
        value = self.cell(int(blank.argmin()))
        return truth(value) is not False and as_number(value) != 0

    def known_codes(self) -> np.ndarray:
        """Each row's code, or BLANK for an empty cell."""
        blank = self.blank_values()
        return np.where(blank[self.codes], BLANK, self.codes) if blank.any() else self.codes

    def blank_values(self) -> np.ndarray:
        if is_text(self.values.type):
            return to_numpy(pc.binary_length(self.values)) == 0
        return to_numpy(self.values.is_null(nan_is_null=True)) > 0

    def cell(self, code: int) -> Any:
        return plain(to_list(self.values.slice(code, 1))[0])

    def cells(self) -> list[Any]:
        return list(map(plain, to_list(self.values)))


def _as(type: pa.DataType, values: pa.Array) -> pa.Array:
    return values if values.type == type else values.cast(type)


def is_text(cells: pa.DataType) -> bool:
    return pa.types.is_string(cells) or pa.types.is_large_string(cells)


@dataclass(repr=False, eq=False)
class Rows:
    """The columns that were asked for, by their place in the table, and the line of each row."""

    sample: Sample
    lines: np.ndarray
    columns: dict[int, Column]
    schema: Schema = ()
    owners: np.ndarray | None = None  # equal for the rows of one transaction; None if each row is one
    starts: np.ndarray | None = None  # the row with which each transaction begins, once they are assembled
    weights: np.ndarray | None = None  # how many like rows each stands for
    fixed: Collection[int] = ()  # the columns whose role was given, and not found
    typed: Collection[int] = ()  # those whose type was given
    declared: Collection[int] = ()  # those whose labels the container lists, so that each stays as it is
    parsed: dict[int, Any] = field(default_factory=dict)  # the numbers of a column's values, once they are known
    plain_numbers: dict[int, Any] = field(default_factory=dict)  # the same as Arrow reads them, or None if it cannot
    notations: dict[str, Notation] = field(default_factory=dict)  # by title
    follows: bool = False  # whether those come from other rows, so that these decide nothing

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
        lines, parts = [np.zeros(0, np.uint32)], {column: list[Column]() for column in columns}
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

    def having(self, *roles: Role) -> int | None:
        """The column with one of these roles."""
        return next((col for col, column in enumerate(self.schema) if column.role in roles), None)

    def notation(self, col: int) -> Notation:
        return self.notations.setdefault(self.sample.titles[col], Notation(Type.LABEL))

    def title(self, col: int) -> str:
        return quote(self.sample.titles[col])


def _repeating(sample: Sample, columns: Iterable[int]) -> set[int]:
    """The columns that are worth encoding in each batch. The others are encoded once, when they are whole."""
    return {column for column in columns if not sample.columns[column].seldom_repeat}


def one_each(keys: np.ndarray, values: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
    """The first value of each key, and whether it also has another. A negative key or value is none."""
    known = (keys >= 0) & (values >= 0)
    keys, values = (keys, values) if known.all() else (keys[known], values[known])
    firsts, has_others = np.full(length, BLANK, np.int32), np.zeros(length, bool)
    keys = keys.astype(np.intp, copy=False)  # once, and not for each look-up
    firsts[keys[::-1]] = values[::-1]
    has_others[keys[firsts.take(keys) != values]] = True
    return firsts, has_others


def commonest(
    keys: np.ndarray, values: np.ndarray, names: Sequence[str], length: int, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The commonest value of each key, the first by name among equals, and how many values it has."""
    found, has_others = one_each(keys, values, length)
    mixed = np.append(has_others, False).take(keys) & (values >= 0)
    pairs, pair_of = np.unique(keys[mixed] * np.int64(len(names)) + values[mixed], return_inverse=True)
    counts = np.bincount(pair_of, None if weights is None else weights[mixed])
    keys, values = np.divmod(pairs, max(len(names), 1))
    worst_first = np.lexsort(([names[value] for value in values.tolist()], -counts))[::-1]
    found[keys[worst_first]] = values[worst_first]
    return found, np.maximum(np.bincount(keys, minlength=length), found >= 0)


class Labels(Sequence[Any]):
    """The user's ids of the transactions, from one column or several. Few are ever looked at."""

    def __init__(self, columns: list[Column]) -> None:
        self._columns = columns

    def __len__(self) -> int:
        return len(self._columns[0].codes)

    def keep(self, wanted: np.ndarray) -> "Labels":
        return Labels([Column(codes[wanted], values) for codes, values in self._columns])

    def arrays(self) -> list[pa.Array]:
        return [values.take(from_numpy(codes)) for codes, values in self._columns]

    def __iter__(self) -> Iterator[Any]:
        columns = [list(map(plain, to_list(array))) for array in self.arrays()]
        return zip(*columns, strict=True) if len(columns) > 1 else iter(columns[0])

    def __getitem__(self, position: Any) -> Any:
        cells = tuple(column.cell(int(column.codes[position])) for column in self._columns)
        return cells if len(cells) > 1 else cells[0]
