"""One column of a whole table, as codes into its values. Python sees each distinct value once, at most."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data.vocabulary import BLANK, plain
from .cells import as_number, truth
from .table import from_numpy, to_list, to_numpy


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
        codes = np.empty(sum(len(part.codes) for part in parts), numbers.dtype)
        row = 0
        known = 0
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
