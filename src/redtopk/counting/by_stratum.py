"""A number for each item and stratum. With many strata nearly all are 0, so only the others are held."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from ..data.csr import BLOCK, CSR, batches, ranges, run_starts, spans, stable_order

CELLS = 1 << 21  # counts by stratum that may be held in full
_SPARSEST = 8  # cells for each one that is filled, up to which a larger table may be too
_SPREAD = 1 << 18  # cells that are written out at once


class ByStratum:
    def __init__(self, strata: CSR, values: np.ndarray, width: int) -> None:
        """`strata` has those in which each item has a value, and `values` is in line with them."""
        self.strata, self.values, self.width = strata, values, width

    @classmethod
    def of_cells(cls, blocks: Iterable[tuple[int, np.ndarray, np.ndarray]], width: int) -> "ByStratum":
        """From blocks of items: how many they are, their cells item · width + stratum in order, and the values."""
        strata, values = [], []
        for items, cells, of_cells in blocks:
            offsets = cells.searchsorted(np.arange(items + 1) * width)
            strata.append(CSR((cells % width).astype(np.min_scalar_type(width)), offsets))
            values.append(of_cells)
        return cls(CSR.concatenate(strata), np.concatenate(values), width)

    @classmethod
    def of_matrix(cls, matrix: np.ndarray) -> "ByStratum":
        cells = np.flatnonzero(matrix)
        return cls.of_cells([(len(matrix), cells, matrix.take(cells))], matrix.shape[1])

    def __len__(self) -> int:
        return len(self.strata)

    def with_values(self, values: np.ndarray) -> "ByStratum":
        return ByStratum(self.strata, values, self.width)

    @cached_property
    def totals(self) -> np.ndarray:
        return self.strata.fold(np.add, self.values)

    @property
    def is_dense(self) -> bool:
        """Whether the full matrix takes little more memory, so that it is kept once rows are asked for."""
        return len(self) * self.width <= max(CELLS, _SPARSEST * len(self.values))

    def rows(self, items: np.ndarray) -> np.ndarray:
        """A matrix of these items (rows) by stratum (columns)."""
        return self._matrix.take(items, axis=0) if self.is_dense else self.take(items)._matrix

    @cached_property
    def _matrix(self) -> np.ndarray:
        matrix = np.zeros((len(self), self.width), self.values.dtype)
        matrix[self.strata.owners(), self.strata.values] = self.values
        return matrix

    def take(self, items: np.ndarray) -> "ByStratum":
        sizes = self.strata.sizes.take(items)
        places = ranges(self.strata.offsets.take(items), sizes)
        return ByStratum(CSR.from_sizes(self.strata.values.take(places), sizes), self.values.take(places), self.width)

    def dot(self, items: np.ndarray, matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The inner product of each item's row with one of the `rows` of a matrix."""
        if self.is_dense:
            return np.einsum("ij,ij->i", self.rows(items), matrix.take(rows, axis=0))
        products = np.empty(len(items))
        for span in spans(self.strata.sizes.take(items), BLOCK):
            own = self.take(items[span])
            cells = (rows[span] * self.width).repeat(own.strata.sizes) + own.strata.values
            products[span] = own.strata.fold(np.add, own.values * matrix.take(cells))
        return products

    def products(self, pairs: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Σ a · b · weight over the strata, for each pair of items."""
        # The fuller row of a pair is written out, once for all its pairs. Only the other's cells are read.
        sizes = self.strata.sizes.take(pairs)
        fuller, emptier = np.where(sizes[:, :1] >= sizes[:, 1:], pairs, pairs[:, ::-1]).T
        order, products = stable_order(fuller), np.empty(len(pairs))
        starts = np.flatnonzero(run_starts(fuller[order]))
        pairs_of = CSR(order, np.append(starts, len(order)))
        for some in batches(np.arange(len(starts)), _SPREAD // self.width or 1):
            places, matrix = pairs_of.take(some), self.rows(fuller[order[starts[some]]]) * weights
            products[places.values] = self.dot(emptier[places.values], matrix, places.owners())
        return products

    def running_squares(self, weights: np.ndarray) -> np.ndarray:
        """For the first one, two, ... items: Σ (their sum)² · weight over the strata."""
        order = stable_order(self.strata.values)
        strata, values = self.strata.values.take(order), self.values.take(order)
        before = values.cumsum() - values
        before -= np.maximum.accumulate(before * run_starts(strata))  # within its stratum
        gains = np.empty(len(order))
        gains[order] = (2.0 * before + values) * values * weights.take(strata)
        return self.strata.fold(np.add, gains).cumsum()
