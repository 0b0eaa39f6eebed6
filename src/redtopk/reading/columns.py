"""Some columns of a whole table, as codes into their values. Python sees each distinct value once, at most."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..data.errors import InputError
from ..data.vocabulary import Vocabulary, name_of, plain
from ..data.wording import quote
from .cells import ABSENT, number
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
        values = pa.concat_arrays([pa.nulls(0, common), *(part.values.cast(common) for part in parts)])
        values = pc.utf8_trim_whitespace(values) if _is_text(common) else values
        merged = cls.encode(values) if merge else cls(np.arange(len(values)), values)
        numbers = merged.codes.astype(np.min_scalar_type(-len(merged.values) - 1))
        codes, row, known = np.empty(sum(len(part.codes) for part in parts), numbers.dtype), 0, 0
        for part in parts:
            numbers[known:].take(part.codes, out=codes[row : row + len(part.codes)], mode="clip")
            row, known = row + len(part.codes), known + len(part.values)
        return cls(codes, merged.values)

    def distinct(self) -> "Column":
        """Without the values that belong to no row."""
        if (used := self.used()).all():
            return self
        codes = (np.cumsum(used) - 1).astype(self.codes.dtype)[self.codes]
        return Column(codes, self.values.take(from_numpy(np.flatnonzero(used))))

    def used(self) -> np.ndarray:
        used = np.zeros(len(self.values), bool)
        used[self.codes] = True
        return used

    def is_blank(self) -> np.ndarray:
        blank = self.blank_values()
        return blank[self.codes] if blank.any() else np.zeros(len(self.codes), bool)

    def blank_values(self) -> np.ndarray:
        blank = to_numpy(self.values.is_null(nan_is_null=True)) > 0
        if _is_text(self.values.type):
            blank |= to_numpy(pc.binary_length(self.values)) == 0
        return blank

    def cells(self) -> list[Any]:
        return list(map(plain, to_list(self.values)))


def _is_text(cells: pa.DataType) -> bool:
    return pa.types.is_string(cells) or pa.types.is_large_string(cells)


class Rows:
    """The columns that were asked for, by their place in the table, and the line of each row."""

    def __init__(self, sample: Sample, lines: np.ndarray, columns: dict[int, Column]) -> None:
        self.sample = sample
        self.lines = lines
        self.columns = columns

    @classmethod
    def read(cls, table: Table, wanted: Iterable[int], unmerged: Collection[int] = ()) -> "Rows":
        """Merging equal values is costly for a column of times, whose values seldom repeat."""
        columns = list(dict.fromkeys(wanted))
        return cls.collect(table.sample, columns, (table.coded_batches or table.batches)(columns), unmerged)

    @classmethod
    def collect(
        cls, sample: Sample, columns: Sequence[int], batches: Iterable[Batch], unmerged: Collection[int] = ()
    ) -> "Rows":
        lines, parts = [np.zeros(0, np.uint32)], {column: list[Column]() for column in columns}
        for numbers, arrays in batches:
            lines.append(numbers.astype(np.uint32))
            for column, cells in zip(columns, arrays, strict=True):
                if pa.types.is_nested(cells.type):
                    raise sample.origin.error(
                        int(numbers[0]), f"expected single values in {quote(sample.name(column))}"
                    )
                parts[column].append(Column.encode(cells))
        whole = {column: Column.concatenate(parts.pop(column), merge=column not in unmerged) for column in columns}
        return cls(sample, np.concatenate(lines), whole)

    def __len__(self) -> int:
        return len(self.lines)

    def keep(self, wanted: np.ndarray) -> "Rows":
        if wanted.all():
            return self
        columns = {place: Column(codes[wanted], values) for place, (codes, values) in self.columns.items()}
        return Rows(self.sample, self.lines[wanted], columns)

    def error(self, is_bad: np.ndarray, cause: str) -> InputError:
        return self.sample.origin.error(int(self.lines[is_bad.argmax()]), cause)

    def distinct(self, place: int) -> Column:
        return self.columns[place].distinct()

    def categories(self, place: int, absent: Collection[str] = ABSENT) -> tuple[np.ndarray, list[str]]:
        """The names of the values, and each row's place among them or BLANK. `3.0` is named `3`."""
        column, known = self.distinct(place), Vocabulary()
        names = (
            name[:-2] if name.endswith(".0") and re.fullmatch(r"-?\d+", name[:-2]) else name
            for name in map(name_of, column.cells())
        )
        numbers = np.array(known.add("" if name in absent else name for name in names), np.int32)
        return numbers[column.codes], known.names

    def convert(self, place: int, function: Callable[[Any], Any], dtype: Any = None) -> np.ndarray:
        """`function` of each row's cell. Its ValueError becomes an error that names the line."""
        column, results = self.distinct(place), list[Any]()
        try:
            results.extend(map(function, column.cells()))
        except ValueError as error:
            cause = f"in {quote(self.sample.name(place))}, {error.args[0]}"
            raise self.error(column.codes == len(results), cause) from None
        return np.array(results, dtype)[column.codes]

    def integers(self, place: int) -> np.ndarray:
        """Exact beyond what a float holds, if all the cells are whole numbers. Otherwise as `numbers`."""
        codes, values = self.columns[place]
        try:
            return self.numbers(place) if values.null_count else to_numpy(values.cast(pa.int64())).take(codes)
        except pa.ArrowException:
            return self.numbers(place)

    def numbers(self, place: int) -> np.ndarray:
        """NaN for a missing value."""
        codes, values = self.columns[place]
        try:
            floats = values.cast(pa.float64(), safe=False)
        except pa.ArrowException:
            return self.convert(place, lambda cell: number(cell, self.sample.decimal_comma), float)
        return np.where(to_numpy(floats.is_valid()), to_numpy(floats), np.nan).take(codes)


class Labels(Sequence[Any]):
    """The user's ids of the transactions, from one column or several. Few are ever looked at."""

    def __init__(self, columns: list[Column]) -> None:
        self._columns = columns

    def __len__(self) -> int:
        return len(self._columns[0].codes)

    def __getitem__(self, position: Any) -> Any:
        cells = tuple(plain(to_list(values.slice(int(codes[position]), 1))[0]) for codes, values in self._columns)
        return cells if len(cells) > 1 else cells[0]
