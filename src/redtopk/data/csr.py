"""Rows of integers of uneven length, as compressed sparse rows: no Python object per basket or pattern."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

# Whole-array work goes in blocks of this many values, so that its temporaries stay in the cache.
BLOCK = 1 << 16
_FEW_DROPPED = 1 / 8  # up to this share of values, searching among the dropped is quicker than summing the kept
GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio: multiplying by it spreads keys evenly


class CSR:
    """Row i is `values[offsets[i]:offsets[i + 1]]`."""

    def __init__(self, values: np.ndarray, offsets: np.ndarray) -> None:
        self.values = values
        self.offsets = offsets
        self.matrix: np.ndarray | None = None  # the same rows, if they are known to be of one size

    @classmethod
    def from_sizes(cls, values: np.ndarray, sizes: np.ndarray | Sequence[int]) -> "CSR":
        offsets = np.zeros(len(sizes) + 1, np.int64)
        np.cumsum(sizes, out=offsets[1:], dtype=np.int64)
        return cls(values, offsets)

    @classmethod
    def from_matrix(cls, matrix: np.ndarray) -> "CSR":
        rows = cls(matrix.ravel(), np.arange(len(matrix) + 1) * matrix.shape[1])
        rows.matrix = rows.values.reshape(matrix.shape)
        return rows

    @classmethod
    def from_columns(cls, columns: Sequence[np.ndarray], firsts: np.ndarray) -> "CSR":
        """Row i has `firsts[c] + columns[c][i]` for each column c, unless that entry is negative."""
        dtype, parts = np.min_scalar_type(-int(firsts[-1]) - 1), []
        step = 10_000  # with a power of two, the cells of a row would compete for one line of the cache
        for start in range(0, len(columns[0]), step):
            block = np.array([column[start : start + step] for column in columns], dtype)
            rows = cls.from_matrix((block + firsts[: len(columns), None].astype(dtype)).T)
            parts.append(rows.keep((block >= 0).T.ravel()) if block.min() < 0 else rows)
        return cls.concatenate(parts).compact()

    @classmethod
    def from_lists(cls, rows: Sequence[Sequence[int]]) -> "CSR":
        return cls.from_sizes(np.array([value for row in rows for value in row], np.int64), list(map(len, rows)))

    @classmethod
    def from_pairs(cls, rows: np.ndarray, values: np.ndarray, length: int) -> "CSR":
        """Put `values[i]` in row `rows[i]`."""
        return cls.from_sizes(values[stable_order(rows)], np.bincount(rows, minlength=length))

    @classmethod
    def concatenate(cls, parts: Sequence["CSR"]) -> "CSR":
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
        return self.offsets[1:] - self.offsets[:-1]

    def size_seen_by_values(self) -> float:
        """The mean size of a row that is reached through one of its values, which is above the plain mean."""
        sizes = np.diff(self.offsets)
        return int(sizes @ sizes) / max(len(self.values), 1)

    def owners(self) -> np.ndarray:
        """The row of each value."""
        return np.repeat(np.arange(len(self)), self.sizes)

    def run_starts(self) -> np.ndarray:
        """True where a value is the first of its row, or differs from the one before it."""
        starts = run_starts(self.values)
        starts[self.offsets[:-1][self.sizes > 0]] = True
        return starts

    def with_values(self, values: np.ndarray) -> "CSR":
        return CSR(values, self.offsets)

    def mapped(self, table: np.ndarray) -> "CSR":
        """Each value replaced by its entry in `table`. Those with a negative entry are dropped."""
        dtype = np.min_scalar_type(int(table.max(initial=0)))
        blocks = (block.with_values(table.take(block.values)) for _, block in self.blocks())
        kept = (block.keep(block.values >= 0) for block in blocks)
        return CSR.concatenate([block.with_values(block.values.astype(dtype)) for block in kept])

    def histogram(self, length: int) -> np.ndarray:
        """How often each value occurs."""
        counts = np.zeros(length, np.int64)
        for _, block in self.blocks(max(BLOCK, 8 * length)):
            counts += np.bincount(block.values, minlength=length)
        return counts

    def transposed(self, length: int) -> "CSR":
        """For each value, the rows that have it, in order. A counting sort by blocks needs little extra memory."""
        result = CSR.from_sizes(np.empty(len(self.values), np.min_scalar_type(len(self))), self.histogram(length))
        free = result.offsets[:-1].copy()
        for span, block in self.blocks(max(BLOCK, 8 * length)):
            counts = np.bincount(block.values, minlength=length)
            rows = np.repeat(np.arange(span.start, span.stop, dtype=result.values.dtype), block.sizes)
            result.values[ranges(free, counts)] = rows.take(stable_order(block.values))
            free += counts
        return result

    def compact(self) -> "CSR":
        """The same non-negative values in the smallest type that holds them."""
        largest = int(self.values.max(initial=0))
        return self.with_values(self.values.astype(np.min_scalar_type(largest) if largest < 2**32 else np.int64))

    def blocks(self, size: int = BLOCK) -> Iterator[tuple[slice, "CSR"]]:
        """Consecutive runs of rows, of about `size` values each."""
        cuts = np.searchsorted(self.offsets, np.arange(size, len(self.values), size)).tolist()
        for start, stop in pairwise(sorted({0, *cuts, len(self)})):
            offsets = self.offsets[start : stop + 1]
            yield slice(start, stop), CSR(self.values[offsets[0] : offsets[-1]], offsets - offsets[0])

    def take(self, rows: np.ndarray) -> "CSR":
        starts = self.offsets[rows]
        sizes = self.offsets[1:][rows] - starts
        taken = CSR.from_sizes(np.empty(sizes.sum(), self.values.dtype), sizes)
        for span, block in taken.blocks():
            block.values[:] = self.values.take(ranges(starts[span], sizes[span]))
        return taken

    def beside(self, other: "CSR") -> "CSR":
        """Each row followed by the same row of `other`."""
        both = CSR.concatenate([self, other]).take(np.arange(2 * len(self)).reshape(2, -1).T.ravel())
        return CSR(both.values, both.offsets[::2])

    def keep(self, wanted: np.ndarray) -> "CSR":
        """The same rows, with only the values where `wanted` is true."""
        dropped = np.flatnonzero(~wanted)
        if not len(dropped):
            return self
        if len(dropped) > _FEW_DROPPED * len(wanted):
            return CSR(self.values[wanted], np.append(0, np.cumsum(wanted)).take(self.offsets))
        return CSR(self.values[wanted], self.offsets - np.searchsorted(dropped, self.offsets))

    def fold(self, operation: np.ufunc, values: np.ndarray) -> np.ndarray:
        """`operation` over each row's share of `values`, which line up with its own; zero for an empty row."""
        if self.sizes.all():
            return operation.reduceat(values, self.offsets[:-1])
        result = np.zeros(len(self), values.dtype)
        result[self.sizes > 0] = operation.reduceat(values, self.offsets[:-1][self.sizes > 0])
        return result

    def reduce(self, operation: np.ufunc, table: np.ndarray) -> np.ndarray:
        """`operation` over `table[value]` for the values of each row."""
        result = np.empty(len(self), table.dtype)
        for span, block in self.blocks():
            result[span] = block.fold(operation, table.take(block.values))
        return result

    def by_size(self, rows: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The given rows as one matrix per size, each with its positions in `rows`."""
        if self.matrix is not None:
            yield np.arange(len(rows)), self.matrix.take(rows, axis=0)
            return
        starts = self.offsets[rows]
        sizes = self.offsets[rows + 1] - starts
        for size in np.flatnonzero(np.bincount(sizes)):
            positions = np.flatnonzero(sizes == size)
            yield positions, self.values.take(starts[positions, None] + np.arange(size))

    def sorted(self) -> "CSR":
        """Each row in ascending order."""
        return self.with_values(self.values[stable_order(self.values, self.owners())])

    def as_sets(self) -> "CSR":
        """Each row without its repeats, in no particular order."""
        sets = []
        for _, block in self.blocks():
            # A row with as many bits as values has no repeats. That spares nearly all rows the sorting.
            bits = np.left_shift(1, block.values & 63, dtype=np.uint64, casting="unsafe")
            suspects = np.flatnonzero(np.bitwise_count(block.fold(np.bitwise_or, bits)) < block.sizes)
            if len(suspects):
                owners = np.repeat(suspects, block.sizes[suspects])
                places = ranges(block.offsets[suspects], block.sizes[suspects])
                places = places[stable_order(block.values[places], owners)]
                wanted = np.ones(len(block.values), bool)
                wanted[places] = run_starts(block.values[places]) | run_starts(owners)
                block = block.keep(wanted)
            sets.append(block)
        return self if sum(len(block.values) for block in sets) == len(self.values) else CSR.concatenate(sets)

    def first_equal(self) -> np.ndarray:
        """For each row, the first row that holds the same set. No row may have repeats."""
        first = np.arange(len(self))
        unsettled, rows, seed = first.copy(), self, 0
        while len(unsettled):
            # Rows meet in the slots of a hash table, and are compared with the first row in theirs.
            hashes, bits = rows._hashes(seed), len(rows).bit_length() + 1
            slots, places = (hashes >> np.uint64(64 - bits)).view(np.int64), np.arange(len(rows), dtype=np.int32)
            table = np.full(1 << bits, len(rows), np.int32)
            np.minimum.at(table, slots, places)
            leaders = table.take(slots)
            later = np.flatnonzero(leaders != places)
            leaders = leaders[later]
            same = hashes[later] == hashes[leaders]
            same[same] = rows._equal(later[same], leaders[same])
            first[unsettled[later[same]]] = unsettled[leaders[same]]
            unsettled, rows, seed = unsettled[later[~same]], rows.take(later[~same]), seed + 1
        return first

    def _hashes(self, seed: int) -> np.ndarray:
        largest = int(self.values.max(initial=0))
        if largest > len(self.values):
            return self.fold(np.add, scramble(self.values, seed))
        return self.reduce(np.add, scramble(np.arange(largest + 1), seed))

    def _equal(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        same = self.offsets[these + 1] - self.offsets[these] == self.offsets[those + 1] - self.offsets[those]
        blocks = zip(self.take(these[same]).blocks(), self.take(those[same]).blocks(), strict=True)
        differs = [a.fold(np.logical_or, a.sorted().values != b.sorted().values) for (_, a), (_, b) in blocks]
        same[same] = ~np.concatenate([np.zeros(0, bool), *differs])
        return same


def stable_order(*keys: np.ndarray) -> np.ndarray:
    """What np.lexsort gives for non-negative integers, in linear time: NumPy radix-sorts 16 bits at a time."""
    order = None
    for key in keys:
        for shift in range(0, max(int(key.max(initial=0)).bit_length(), 1), 16):
            digits = (key >> shift if shift else key).astype(np.uint16, copy=False)
            order = digits.argsort(kind="stable") if order is None else order[digits[order].argsort(kind="stable")]
    assert order is not None
    return order


def ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """`range(start, start + size)` for each pair, joined."""
    ends = np.cumsum(sizes)
    return np.arange(ends[-1] if len(ends) else 0) + np.repeat(starts - ends + sizes, sizes)


def places_within(sizes: np.ndarray) -> np.ndarray:
    """`range(size)` for each size, joined."""
    return ranges(np.zeros_like(sizes), sizes)


def spans(costs: np.ndarray, budget: float) -> Iterator[slice]:
    """Consecutive runs whose costs add up to about the budget."""
    cuts = np.flatnonzero(run_starts((np.cumsum(costs) - costs) // budget)).tolist()
    return (slice(start, stop) for start, stop in pairwise([*cuts, len(costs)]))


def batches(values: np.ndarray, size: int) -> Iterator[np.ndarray]:
    """Consecutive slices of at most `size` values."""
    return (values[start : start + size] for start in range(0, len(values), size))


def run_starts(values: np.ndarray) -> np.ndarray:
    """True where a value differs from the one before it."""
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def distinct(values: np.ndarray) -> np.ndarray:
    """The distinct values, sorted. np.unique would import numpy.ma, which takes longer than most runs' sorting."""
    values = np.sort(values, axis=None)
    return values[run_starts(values)]


def median(values: np.ndarray) -> float:
    """NumPy's and Python's own both import much that a short run has no other use for."""
    values = np.sort(values)
    return float(values[(len(values) - 1) // 2] + values[len(values) // 2]) / 2


def scramble(values: np.ndarray, seed: int) -> np.ndarray:
    mixed = values.astype(np.uint64) + np.uint64((seed << 48) + 1)
    for _ in range(3):
        mixed *= GOLDEN
        mixed ^= mixed >> np.uint64(29)
    return mixed
