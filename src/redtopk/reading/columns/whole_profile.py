"""What a column holds, judged by all its rows."""

from collections.abc import Hashable
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data.schema import Type
from .cells import FEW_VALUES
from .column import Column, is_text
from .profile import CODE, Profile, type_of
from .table import from_numpy, in_seconds, to_list, to_numpy

_MANY_LABELS = 100  # a column with more is taken for names of things, whatever it is called
_MOST_CELLS = 1000
_TYPED = 20_000  # values, at most, are read to tell the type
_SELDOM_ALIKE = 1 / 100  # the chance that two rows have the same number, below which that is seldom an accident


class WholeProfile(Profile):
    """It also keeps what was parsed of the column's values, which all parts of its rows share."""

    def __init__(self, first: Profile, column: Column, weights: np.ndarray | None = None) -> None:
        super().__init__(first.name, first.all)
        self.column = column
        self.weights = weights
        self.parsed: dict[Hashable, Any] = {}

    @cached_property
    def type(self) -> Type:
        if self.plain_numbers is not None and not self._has_codes(self.plain_numbers):
            return Type.NUMBER
        is_filled = ~self.column.is_blank()
        filled = np.count_nonzero(is_filled) if self.weights is None else self.weights.sum(where=is_filled)
        values = self.column.values
        step = len(values) // _TYPED + 1
        return type_of(to_list(values.take(from_numpy(np.arange(0, len(values), step)))), int(filled) // step)

    @cached_property
    def agreement(self) -> float:
        """The chance that two rows have the same value."""
        counts = self.column.tally(self.weights)
        return float(((counts / max(counts.sum(), 1)) ** 2).sum())

    @property
    def is_measurement(self) -> bool:
        """Whether it has numbers that two rows seldom share."""
        return self.type is Type.NUMBER and self.agreement < _SELDOM_ALIKE and not self.is_named_as_id

    @property
    def names_things(self) -> bool:
        """Whether its values are ids of things that may have several rows each, such as stores."""
        values = len(self.column.values)
        if self.is_named_as_id:
            return values > FEW_VALUES
        return values > _MANY_LABELS and self.type in (Type.LABEL, Type.TEXT)

    @property
    def may_name_cells(self) -> bool:
        """Whether a table of sums may be grouped by it, and so have a row for each of its values."""
        return len(self.column.values) <= _MOST_CELLS and not self.is_named_as_id

    @property
    def numbers_the_rows(self) -> bool:
        """Whole numbers that never repeat, though they lie so close that measurements would, or are named as ids."""
        codes, numbers = self.column.codes, self.plain_numbers
        if numbers is None or self.column.holds_durations or not FEW_VALUES < len(codes) <= len(numbers):
            return False
        found = numbers.take(codes)
        if not np.isfinite(found).all() or (found != found.round()).any():
            return False
        steps = np.diff(np.sort(found))
        if not (steps > 0).all() or (self.weights is not None and self.weights.max() > 1):
            return False
        return self.is_named_as_id or bool(np.unique(steps, return_counts=True)[1].max() >= min(len(steps), 30))

    def _has_codes(self, floats: np.ndarray) -> bool:
        if not is_text(self.column.values.type):
            return False
        whole_numbers = self.column.values.take(from_numpy(np.flatnonzero(floats == floats.round())))
        return bool(to_numpy(pc.match_substring_regex(whole_numbers, "^" + CODE)).any())

    @cached_property
    def plain_numbers(self) -> np.ndarray | None:
        """The values by Arrow's quick way, if all are plain numbers."""
        values = in_seconds(self.column.values)
        if is_text(values.type):
            lengths = pc.binary_length(values)
            if not to_numpy(lengths).all():
                values = pc.if_else(lengths.cast(pa.bool_()), values, pa.nulls(len(values), values.type))
        elif pa.types.is_decimal(values.type):  # Arrow's direct cast makes 0.30000000000000004 of 0.3
            values = values.cast(pa.string())
        elif not (pa.types.is_integer(values.type) or pa.types.is_floating(values.type)):
            return None
        with suppress(pa.ArrowException):
            floats = values.cast(pa.float64(), safe=False)
            return np.where(to_numpy(floats.is_valid()), to_numpy(floats), np.nan)
        return None
