"""Rows of integers of uneven length, in two arrays: no Python object per basket or pattern."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

# Whole-array work goes in blocks of this many values, so that its temporaries stay in the cache.
BLOCK = 1 << 16


class Ragged:
    """Row i is `values[offsets[i]:offsets[i + 1]]`."""

    def __init__(self, values: np.ndarray, offsets: np.ndarray) -> None:
        self.values = values
        self.offsets = offsets

    @classmethod
    def from_sizes(cls, values: np.ndarray, sizes: np.ndarray | Sequence[int]) -> "Ragged":
        offsets = np.zeros(len(sizes) + 1, np.int64)
        np.cumsum(sizes, out=offsets[1:], dtype=np.int64)
        return cls(values, offsets)

    @classmethod
    def from_matrix(cls, matrix: np.ndarray) -> "Ragged":
        return cls(matrix.ravel(), np.arange(len(matrix) + 1) * matrix.shape[1])

    @classmethod
    def from_lists(cls, rows: Sequence[Sequence[int]]) -> "Ragged":
        return cls.from_sizes(np.array([value for row in rows for value in row], np.int64), list(map(len, rows)))

    @classmethod
    def from_pairs(cls, rows: np.ndarray, values: np.ndarray, length: int) -> "Ragged":
        """Put `values[i]` in row `rows[i]`."""
        return cls.from_sizes(values[np.argsort(rows, kind="stable")], np.bincount(rows, minlength=length))

    @classmethod
    def concatenate(cls, parts: Sequence["Ragged"]) -> "Ragged":
        if not parts:
            return cls.from_lists([])
        values = np.concatenate([part.values for part in parts])
        return cls.from_sizes(values, np.concatenate([np.diff(part.offsets) for part in parts]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> np.ndarray:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self.offsets)

    def owners(self) -> np.ndarray:
        """The row of each value."""
        return np.repeat(np.arange(len(self)), self.sizes)

    def with_values(self, values: np.ndarray) -> "Ragged":
        return Ragged(values, self.offsets)

    def compact(self) -> "Ragged":
        """The same non-negative values in the smallest type that holds them."""
        largest = int(self.values.max(initial=0))
        return self.with_values(self.values.astype(np.min_scalar_type(largest) if largest < 2**32 else np.int64))

    def blocks(self) -> Iterator[tuple[slice, "Ragged"]]:
        """Consecutive runs of rows, of about BLOCK values each."""
        cuts = np.searchsorted(self.offsets, np.arange(BLOCK, len(self.values), BLOCK)).tolist()
        for start, stop in pairwise(sorted({0, *cuts, len(self)})):
            offsets = self.offsets[start : stop + 1]
            yield slice(start, stop), Ragged(self.values[offsets[0] : offsets[-1]], offsets - offsets[0])

    def take(self, rows: np.ndarray) -> "Ragged":
        starts = self.offsets[rows]
        sizes = self.offsets[rows + 1] - starts
        taken = Ragged.from_sizes(np.empty(sizes.sum(), self.values.dtype), sizes)
        for span, block in taken.blocks():
            block.values[:] = self.values[ranges(starts[span], sizes[span])]
        return taken

    def keep(self, wanted: np.ndarray) -> "Ragged":
        """The same rows, with only the values where `wanted` is true."""
        dropped = np.flatnonzero(~wanted)
        if not len(dropped):
            return self
        return Ragged(self.values[wanted], self.offsets - np.searchsorted(dropped, self.offsets))

    def reduce(self, operation: np.ufunc, table: np.ndarray) -> np.ndarray:
        """`operation` over `table[value]` for the values of each row; zero for an empty row."""
        result = np.zeros(len(self), table.dtype)
        for span, block in self.blocks():
            filled = slice(None) if block.sizes.all() else block.sizes > 0
            result[span][filled] = operation.reduceat(table.take(block.values), block.offsets[:-1][filled])
        return result

    def by_size(self, rows: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The given rows as one matrix per size, each with its positions in `rows`."""
        starts = self.offsets[rows]
        sizes = self.offsets[rows + 1] - starts
        for size in np.flatnonzero(np.bincount(sizes)):
            positions = np.flatnonzero(sizes == size)
            yield positions, self.values.take(starts[positions, None] + np.arange(size))

    def as_sets(self) -> "Ragged":
        """Each row sorted, without repeats."""
        shift = int(self.values.max(initial=0)).bit_length()
        sets = []
        for _, block in self.blocks():
            # One sort of (row, value) keys orders every row at once.
            dtype: type = np.uint32 if len(block) << shift < 2**32 else np.uint64
            keys = np.repeat(np.arange(len(block), dtype=dtype) << shift, block.sizes) | block.values.astype(dtype)
            keys.sort()
            values = (keys & dtype((1 << shift) - 1)).astype(self.values.dtype)
            sets.append(block.with_values(values).keep(run_starts(keys)))
        return Ragged.concatenate(sets)

    def first_equal(self) -> np.ndarray:
        """For each row, the first row that equals it. The rows must be sets, as `as_sets` leaves them."""
        first = np.arange(len(self))
        unsettled, rows, seed = first, self, 0
        while len(unsettled):
            hashes = rows._hashes(seed)
            if run_starts(np.sort(hashes)).all():
                break
            order = np.argsort(hashes)
            starts = np.flatnonzero(run_starts(hashes[order]))
            leaders = np.repeat(np.minimum.reduceat(order, starts), np.diff(starts, append=len(order)))
            copies, leaders = unsettled[order[order != leaders]], unsettled[leaders[order != leaders]]
            # A hash only proposes. Rows that differ after all go round again with another.
            same = self._equal(copies, leaders)
            first[copies[same]] = leaders[same]
            unsettled, seed = np.sort(copies[~same]), seed + 1
            rows = self.take(unsettled)
        return first

    def _hashes(self, seed: int) -> np.ndarray:
        largest = int(self.values.max(initial=0))
        if largest > len(self.values):
            distinct, dense = np.unique(self.values, return_inverse=True)
            return self.with_values(dense).reduce(np.add, _scramble(distinct, seed))
        return self.reduce(np.add, _scramble(np.arange(largest + 1), seed))

    def _equal(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        same = self.sizes[these] == self.sizes[those]
        left, right = self.take(these[same]), self.take(those[same])
        differs = left.with_values((left.values != right.values).view(np.uint8))
        same[same] = differs.reduce(np.maximum, np.arange(2)) == 0
        return same


def ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """`range(start, start + size)` for each pair, joined."""
    ends = np.cumsum(sizes)
    return np.arange(ends[-1] if len(ends) else 0) + np.repeat(starts - ends + sizes, sizes)


def run_starts(values: np.ndarray) -> np.ndarray:
    """True where a value differs from the one before it."""
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def distinct(values: np.ndarray) -> np.ndarray:
    """The distinct values, sorted. np.unique would import numpy.ma, which takes longer than most runs' sorting."""
    values = np.sort(values, axis=None)
    return values[run_starts(values)]


def _scramble(values: np.ndarray, seed: int) -> np.ndarray:
    mixed = values.astype(np.uint64) + np.uint64((seed << 48) + 1)
    for _ in range(3):
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    return mixed
