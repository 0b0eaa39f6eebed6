"""What a column holds, judged by all its rows."""

from collections.abc import Hashable
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data.schema import Type
from .column import Column, is_text
from .profile import CODE, type_of
from .table import from_numpy, in_seconds, to_list, to_numpy


class WholeProfile:
    """It also keeps what was parsed of the column's values, which all parts of its rows share."""

    def __init__(self, name: str, column: Column, weights: np.ndarray | None = None) -> None:
        self.name = name
        self.column = column
        self.weights = weights
        self.parsed: dict[Hashable, Any] = {}

    @cached_property
    def type(self) -> Type:
        if self.plain_numbers is not None and not self._has_codes(self.plain_numbers):
            return Type.NUMBER
        is_filled = ~self.column.is_blank()
        filled = np.count_nonzero(is_filled) if self.weights is None else self.weights.sum(where=is_filled)
        return type_of(to_list(self.column.values), int(filled))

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
