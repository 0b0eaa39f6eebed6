"""Tidsets as rows of 64-bit words, built on demand and counted in batches."""

from collections.abc import Callable, Iterator

import numpy as np

from ..data.csr import CSR, batches, distinct, ranges, stable_order
from ..data.threads import in_threads, threads_for
from .sums import tally

EVERYTHING = -1  # in place of a pattern: all transactions
CUSTOMER_SUMS = 5  # that are counted by customer
WORD = np.dtype("<u8")
BUDGET = 64 << 20  # bytes of bitsets in one cache
_STEP = 1 << 17  # words per step: more would leave the cache, and fewer keep threads waiting for the GIL
_THREADS_FROM = 1 << 22  # words in one request
_SHORT = 1000  # words; NumPy sums shorter rows slowly, and BLAS does not. float32 is exact far beyond
_FEW_STRATA = 32  # up to so many, one matrix product sums the counts of all strata
_SPARSE = 1 / 8  # positions per word, below which setting single bits is quicker than packing flags
_FEW_MISSING = 1 / 4  # terms to build per pattern asked for, up to which filling the cache for threads pays


class Universe:
    """The transactions as bit positions. Each stratum has words of its own, so one pass counts them all."""

    def __init__(self, sizes: np.ndarray, budget: int = BUDGET) -> None:
        """`sizes` is the number of transactions in each stratum."""
        words = sizes // 64 + 1
        self.words = int(words.sum())
        self.step = max(_STEP // self.words, 1)  # bitsets per step
        self.capacity = max(budget // (8 * self.words), self.step)  # bitsets that one cache may hold
        self.sizes = sizes
        self._starts = np.cumsum(words) - words
        self._planes: list[np.ndarray] | None = None
        is_short = self.words <= _SHORT and len(sizes) <= _FEW_STRATA
        self._membership = np.eye(len(sizes), dtype=np.float32).repeat(words, axis=0) if is_short else None

    def place(
        self,
        strata: np.ndarray,
        weights: np.ndarray | None,
        customers: np.ndarray | None = None,
        known: int = 0,
    ) -> np.ndarray:
        """Give each transaction a position, by its stratum. Customers from number `known` on are strangers."""
        positions = np.empty(len(strata), np.min_scalar_type(64 * self.words))
        positions[stable_order(strata)] = ranges(64 * self._starts, self.sizes)
        if weights is not None:
            # Plane b marks the transactions whose weight has bit b, so a weighted count is a few plain ones.
            bits = range(max(int(weights.max(initial=0)).bit_length(), 1))
            self._planes = [self.bitset(positions[weights >> bit & 1 > 0]) for bit in bits]
        if customers is not None:
            self._known = known
            self._customers, self._weights = np.zeros((2, 64 * self.words), np.int64)
            self._customers[positions], self._weights[positions] = customers, 1 if weights is None else weights
        return positions

    def bitset(self, positions: np.ndarray) -> np.ndarray:
        if len(positions) < _SPARSE * self.words:
            packed = np.zeros(8 * self.words, np.uint8)
            np.bitwise_or.at(packed, positions >> 3, np.left_shift(1, positions & 7).astype(np.uint8))
            return packed.view(WORD)
        flags = np.zeros(64 * self.words, bool)
        flags[positions] = True
        return np.packbits(flags, bitorder="little").view(WORD)

    def members(self, bitsets: np.ndarray) -> CSR:
        """The positions that are set in each bitset."""
        words = np.flatnonzero(bitsets != 0)
        bits = np.flatnonzero(np.unpackbits(bitsets.take(words).view(np.uint8), bitorder="little").view(bool))
        positions = (words % self.words << 6).take(bits >> 6) | bits & 63
        first_words = words.searchsorted(np.arange(len(bitsets) + 1) * self.words)
        return CSR(positions, bits.searchsorted(first_words << 6))

    def count(self, bitsets: np.ndarray) -> np.ndarray:
        return self._weighted(_popcounts, bitsets)

    def count_by_stratum(self, bitsets: np.ndarray) -> np.ndarray:
        return self._weighted(self._popcounts_by_stratum, bitsets)

    def count_by_customer(self, members: CSR) -> np.ndarray:
        """For each list of positions, the sums of `Tidsets.by_customer`."""
        width = len(self._customers)
        keys = members.owners() * width + self._customers.take(members.values)
        weights = None if self._planes is None else self._weights.take(members.values)
        keys, counts = tally(keys, len(members) * width, weights)
        owners, counts = keys // width, counts.astype(float)
        is_known = keys % width < self._known
        terms = (counts, counts**2, counts > 0, is_known, counts * ~is_known)
        return np.column_stack([np.bincount(owners, term, len(members)) for term in terms])

    def count_light_buyers(self, members: CSR, most: np.ndarray) -> np.ndarray:
        """For each list of positions, the sums of `Tidsets.of_light_buyers`."""
        owners, weights, strata = members.owners(), self._weights.take(members.values), len(self.sizes)
        _, buyers = np.unique(owners * len(self._customers) + self._customers.take(members.values), return_inverse=True)
        own = np.bincount(buyers, weights).take(buyers)
        light = weights * (own <= most.take(owners))
        cells = owners * strata + self._starts.searchsorted(members.values >> 6, "right") - 1
        by_stratum = np.bincount(cells, light, len(members) * strata).reshape(-1, strata)
        return np.column_stack([by_stratum, np.bincount(owners, light * own, len(members))])

    def _weighted(self, popcounts: Callable[[np.ndarray], np.ndarray], bitsets: np.ndarray) -> np.ndarray:
        if self._planes is None:
            return popcounts(bitsets)
        return np.sum([popcounts(bitsets & plane) << bit for bit, plane in enumerate(self._planes)], axis=0)

    def _popcounts_by_stratum(self, bitsets: np.ndarray) -> np.ndarray:
        if self._membership is None:
            return np.add.reduceat(np.bitwise_count(bitsets), self._starts, axis=1, dtype=np.uint32).astype(np.int64)
        return (np.bitwise_count(bitsets).astype(np.float32) @ self._membership).astype(np.int64)


def set_bits(bitsets: np.ndarray, rows: np.ndarray, positions: np.ndarray) -> None:
    """Set each position in its row. It adds, which is quicker than OR, so a bit that is set twice spoils its row."""
    cells = rows * bitsets.shape[1] + (positions >> 6).astype(np.intp)
    np.add.at(bitsets.ravel(), cells, np.left_shift(1, positions & 63, dtype=WORD, casting="unsafe"))


def _popcounts(bitsets: np.ndarray) -> np.ndarray:
    counts = np.bitwise_count(bitsets)
    if counts.shape[1] > _SHORT:
        return counts.sum(axis=1, dtype=np.uint32).astype(np.int64)
    return (counts.astype(np.float32) @ np.ones(counts.shape[1], np.float32)).astype(np.int64)


class BitsetCache:
    """The bitsets of terms 0 to `terms - 1`, built when first asked for. When it is full it starts again."""

    def __init__(self, universe: Universe, terms: int, build: Callable[[np.ndarray], np.ndarray]) -> None:
        self._build = build
        self._step = universe.step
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

    def fill(self, most: float) -> bool:
        """Build all the terms, if they fit and at most so many are missing. Threads may then share the cache."""
        if len(self._slots) > len(self._bitsets) or len(self._slots) - self._used > most:
            return False
        for terms in batches(np.flatnonzero(self._slots < 0), self._step):
            self.take(terms)
        return True


class Intersections:
    """Tidsets that are each the intersection of some cached terms: for an itemset, of its items."""

    def __init__(self, universe: Universe, terms: CSR, cache: BitsetCache) -> None:
        self.universe = universe
        self.terms = terms
        self.cache = cache

    def overlaps(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        return self._in_threads(lambda some: self._overlaps(some, those), these)

    def by_stratum(self, these: np.ndarray) -> np.ndarray:
        return self._in_threads(self._by_stratum, these)

    def by_customer(self, these: np.ndarray) -> np.ndarray:
        result = np.empty((len(these), CUSTOMER_SUMS))
        for places, members in self._members(these):
            result[places] = self.universe.count_by_customer(members)
        return result

    def of_light_buyers(self, these: np.ndarray, most: np.ndarray) -> np.ndarray:
        result = np.empty((len(these), len(self.universe.sizes) + 1))
        for places, members in self._members(these):
            result[places] = self.universe.count_light_buyers(members, most[places])
        return result

    def _members(self, these: np.ndarray) -> Iterator[tuple[np.ndarray, CSR]]:
        """The bits that are set for each pattern, a step at a time, each step with its places in `these`."""
        return ((places, self.universe.members(block)) for places, block in self._blocks(these))

    def _in_threads(self, work: Callable[[np.ndarray], np.ndarray], these: np.ndarray) -> np.ndarray:
        """Do `work` on these patterns, shared out among the cores if the request is large."""
        threads = threads_for(min(len(these), len(these) * self.universe.words // _THREADS_FROM + 1))
        if threads < 2 or not self.cache.fill(_FEW_MISSING * len(these)):
            return work(these)
        return np.concatenate(list(in_threads(work, np.array_split(these, threads))))

    def _by_stratum(self, these: np.ndarray) -> np.ndarray:
        result = np.empty((len(these), len(self.universe.sizes)), np.int64)
        for positions, block in self._blocks(these):
            result[positions] = self.universe.count_by_stratum(block)
        return result

    def _overlaps(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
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
                    result[positions[:, None], whole] = universe.count(block)[:, None]
                if tiled is not None:
                    block &= tiled[: len(block)]
                    result[:, group[0]][positions] = universe.count(block)
                elif len(masks):
                    result[positions[:, None], group] = self._cross(block, masks)
        return result

    def _cross(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        """The overlaps of all pairs of bitsets. The loop is over the shorter side, so that each step is a large one."""
        if len(these) < len(those):
            return self._cross(those, these).T
        blocks, count = batches(these, self.universe.step), self.universe.count
        return np.hstack([[count(block & bitset) for bitset in those] for block in blocks]).T

    def covered(self, these: np.ndarray) -> np.ndarray:
        union, sizes = np.zeros(self.universe.words, WORD), []
        for some in batches(these, self.universe.step):
            unions = np.bitwise_or.accumulate(self.bitsets(some)) | union
            union = unions[-1]
            sizes.append(self.universe.count(unions))
        return np.concatenate(sizes)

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
