"""What single cells mean: numbers, yes or no, times."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from ..errors import Origin, quote
from ..vocabulary import plain

_MISSING = {"", "na", "n/a", "nan", "null", "none", "?"}
# Spreadsheets write TRUE and FALSE in the user's language.
_WORDS = dict.fromkeys(("true", "yes", "wahr", "vrai", "verdadero", "vero"), True)
_WORDS |= dict.fromkeys(("false", "no", "falsch", "faux", "falso"), False)


def is_list(cell: object) -> bool:
    return isinstance(cell, list | tuple | set | frozenset | np.ndarray)


def is_blank(cell: Any) -> bool:
    return not cell.strip() if isinstance(cell, str) else plain(cell) is None


def number(cell: Any, decimal_comma: bool = False) -> float:
    """NaN for a missing value. Raises ValueError for anything else that is not a number."""
    try:
        if isinstance(cell, str):
            return float(cell.replace(",", ".") if decimal_comma else cell)
        return math.nan if is_blank(cell) else float(cell)
    except (ValueError, TypeError, OverflowError):
        if str(cell).strip().lower() in _MISSING:
            return math.nan
        raise ValueError(f"{quote(cell)} is not a number") from None


def is_number(cell: Any, decimal_comma: bool = False) -> bool:
    try:
        return not math.isnan(number(cell, decimal_comma))
    except ValueError:
        return False


def is_truth_word(cell: Any) -> bool:
    return str(cell).strip().lower() in _WORDS


def presence(cell: Any) -> bool:
    """Whether a one-hot cell says that the item is there."""
    try:
        return _WORDS[str(cell).strip().lower()] if is_truth_word(cell) else number(cell, decimal_comma=True) > 0
    except ValueError:
        raise ValueError(f"{quote(cell)} in a one-hot table is not True, False or a quantity") from None


def moment(cell: Any) -> tuple[str, Any]:
    """The kind of a time, and a value that sorts among others of that kind."""
    from datetime import datetime
    from decimal import Decimal

    if is_blank(cell):
        raise ValueError("the time is missing")
    if isinstance(cell, Real | Decimal) or (isinstance(cell, str) and is_number(cell)):
        return "a number", Decimal(str(cell).strip())  # nanoseconds since 1970 do not fit a float
    try:
        value = cell if isinstance(cell, datetime) else datetime.fromisoformat(str(cell).strip())
    except ValueError:
        raise ValueError(
            f"the time {quote(cell)} is not a number or an ISO date. Dates such as 01/02/2024 are ambiguous: "
            "write them as 2024-02-01 or 2024-02-01 13:45"
        ) from None
    return ("a date with a time zone" if value.tzinfo else "a date without a time zone"), value


def numbered_batches(rows: Iterable[Any], first: int = 0) -> Iterator[tuple[np.ndarray, list[Any]]]:
    """`rows` a batch at a time, each with its rows' numbers."""
    rows = iter(rows)
    while batch := list(islice(rows, 1 << 14)):
        yield first + np.arange(len(batch)), batch
        first += len(batch)


def convert(cells: Iterable[Any], function: Callable[[Any], Any], lines: Sequence[int], origin: Origin) -> list[Any]:
    """`function` of each cell. Its ValueError becomes an error that names the line."""
    values: list[Any] = []
    try:
        values.extend(map(function, cells))
    except ValueError as error:
        raise origin.error(int(lines[len(values)]), str(error)) from None
    return values


class Numbering(dict[Any, int]):
    """Numbers cells in the order first seen, and keeps the line where each was."""

    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self.cells: list[Any] = []
        self.lines: list[int] = []

    def __missing__(self, cell: Any) -> int:
        self[cell] = code = len(self)
        self.cells.append(cell)
        return code

    def codes(self, cells: Sequence[Any], lines: np.ndarray) -> np.ndarray:
        try:
            codes = np.fromiter(map(self.__getitem__, cells), np.int32, len(cells))
        except TypeError:
            line, cell = next((n, cell) for n, cell in zip(lines, cells, strict=True) if not _hashable(cell))
            raise self.origin.error(int(line), f"expected a single value, not {quote(cell)}") from None
        if len(self) > len(self.lines):
            self.lines += lines[
                np.searchsorted(np.maximum.accumulate(codes), range(len(self.lines), len(self)))
            ].tolist()
        return codes

    def convert(self, function: Callable[[Any], Any], start: int = 0) -> list[Any]:
        return convert(self.cells[start:], function, self.lines[start:], self.origin)


def _hashable(cell: object) -> bool:
    try:
        hash(cell)
    except TypeError:
        return False
    return True
