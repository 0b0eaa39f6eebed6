"""Tidsets as rows of 64-bit words, built on demand and counted in batches."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from ..ragged import Ragged, distinct
from . import EVERYTHING

if TYPE_CHECKING:
    from bitarray import bitarray

WORD = np.dtype("<u8")
# Words per step. The two or three blocks in use then fit a core's cache.
_STEP = 1 << 16


class Universe:
    """The transactions as bit positions: how to make a bitset of them, and how much one weighs."""

    def __init__(self, size: int, weights: np.ndarray | None, budget: int) -> None:
        self.size = size
        self.words = size // 64 + 1
        self.step = max(_STEP // self.words, 1)  # bitsets per step
        self.capacity = max(budget // (8 * self.words), self.step)  # bitsets that one cache may hold
        # Plane b marks the transactions whose weight has bit b, so a weighted count is a few plain ones.
        self._planes = None
        if weights is not None:
            bits = range(int(weights.max(initial=0)).bit_length())
            self._planes = [self.bitset(np.flatnonzero(weights >> bit & 1)) for bit in bits]

    def bitset(self, tids: np.ndarray) -> np.ndarray:
        if 8 * len(tids) < self.words:
            packed = np.zeros(8 * self.words, np.uint8)
            np.bitwise_or.at(packed, tids >> 3, np.left_shift(1, tids & 7).astype(np.uint8))
            return packed.view(WORD)
        flags = np.zeros(64 * self.words, bool)
        flags[tids] = True
        return np.packbits(flags, bitorder="little").view(WORD)

    def weigh(self, bitsets: np.ndarray) -> np.ndarray:
        if self._planes is None:
            return _popcounts(bitsets)
        planes = (_popcounts(bitsets & plane) << bit for bit, plane in enumerate(self._planes))
        return sum(planes, np.zeros(len(bitsets), np.int64))


def _popcounts(bitsets: np.ndarray) -> np.ndarray:
    counts = np.bitwise_count(bitsets)
    if counts.shape[1] > 1000:
        return counts.sum(axis=1, dtype=np.uint32).astype(np.int64)
    # NumPy sums short rows slowly and BLAS does not. float32 is exact far beyond 64,000.
    return (counts.astype(np.float32) @ np.ones(counts.shape[1], np.float32)).astype(np.int64)


class BitsetCache:
    """The bitsets of terms 0 to `terms - 1`, built when first asked for. When it is full it starts again."""

    def __init__(self, universe: Universe, terms: int, build: Callable[[np.ndarray], np.ndarray]) -> None:
        self._build = build
        self._bitsets = np.empty((min(terms, universe.capacity), universe.words), WORD)
        self._slots = np.full(terms, -1)
        self._used = 0

    def take(self, terms: np.ndarray) -> np.ndarray:
        """A copy of the bitsets of at most `universe.step` terms."""
        slots = self._slots.take(terms)
        if slots.min() < 0:
            missing = distinct(terms[slots < 0])
            if self._used + len(missing) > len(self._bitsets):
                self._slots[:], self._used, missing = -1, 0, distinct(terms)
            free = np.arange(self._used, self._used + len(missing))
            self._bitsets[free] = self._build(missing)
            self._slots[missing] = free
            self._used += len(missing)
            slots = self._slots.take(terms)
        return self._bitsets.take(slots, axis=0)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_bitsets": self._bitsets[: self._used], "capacity": len(self._bitsets)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        filled = state.pop("_bitsets")
        self._bitsets = np.empty((state.pop("capacity"), filled.shape[1]), WORD)
        self._bitsets[: len(filled)] = filled
        self.__dict__.update(state)


class Intersections:
    """Tidsets that are each the intersection of some cached terms: for an itemset, of its items."""

    def __init__(self, universe: Universe, terms: Ragged, cache: BitsetCache) -> None:
        self.universe = universe
        self.terms = terms
        self.cache = cache

    def overlaps(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        universe = self.universe
        result = np.empty((len(these), len(those)), np.int64)
        columns = np.flatnonzero(those != EVERYTHING)
        whole = np.flatnonzero(those == EVERYTHING)
        for start in range(0, max(len(columns), 1), universe.capacity):
            group = columns[start : start + universe.capacity]
            masks = self.bitsets(those[group])
            # NumPy is twice as fast without broadcasting, and one mask is the usual case.
            tiled = np.tile(masks, (min(len(these), universe.step), 1)) if len(masks) == 1 else None
            for positions, block in self._blocks(these):
                if not start and len(whole):
                    result[positions[:, None], whole] = universe.weigh(block)[:, None]
                if tiled is not None:
                    block &= tiled[: len(block)]
                    result[positions, group[0]] = universe.weigh(block)
                elif len(masks):
                    result[positions[:, None], group] = self._cross(block, masks)
        return result

    def _cross(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        """The overlaps of all pairs of bitsets. The loop is over the shorter side, so that each step is a large one."""
        if len(these) < len(those):
            return self._cross(those, these).T
        step, weigh = self.universe.step, self.universe.weigh
        blocks = (these[start : start + step] for start in range(0, len(these), step))
        return np.hstack([[weigh(block & bitset) for bitset in those] for block in blocks]).T

    def covered(self, these: np.ndarray) -> np.ndarray:
        union, sizes = np.zeros(self.universe.words, WORD), []
        for start in range(0, len(these), self.universe.step):
            unions = np.bitwise_or.accumulate(self.bitsets(these[start : start + self.universe.step])) | union
            union = unions[-1]
            sizes.append(self.universe.weigh(unions))
        return np.concatenate(sizes)

    def tids(self, pattern: int) -> "bitarray":
        from bitarray import bitarray

        return bitarray(buffer=self.bitsets(np.array([pattern]))[0], endian="little")[: self.universe.size]

    def bitsets(self, these: np.ndarray) -> np.ndarray:
        result = np.empty((len(these), self.universe.words), WORD)
        for positions, block in self._blocks(these):
            result[positions] = block
        return result

    def _blocks(self, these: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The bitsets of `these`, a step at a time, each block with its positions in `these`."""
        step = self.universe.step
        for offset in range(0, len(these), _STEP):
            for positions, terms in self.terms.by_size(these[offset : offset + _STEP]):
                for start in range(0, len(terms), step):
                    first, *others = terms[start : start + step].T
                    block = self.cache.take(first)
                    for column in others:
                        block &= self.cache.take(column)
                    yield offset + positions[start : start + step], block
