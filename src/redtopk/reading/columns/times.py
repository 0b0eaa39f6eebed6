"""The one parser of times, and durations."""

import re
from collections.abc import Callable
from datetime import timedelta
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data.errors import AmbiguousError, InputError, UsageError
from ...data.schema import Type
from ...data.wording import option, quote, setting
from .cells import DATE, MONTHS
from .column import Column
from .profile import unix_unit
from .rows import Rows
from .table import TICKS_PER_SECOND, from_numpy, to_list, to_numpy
from .values import numbers

_SECONDS = {"s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60, "h": 3600, "hr": 3600, "hour": 3600}
_SECONDS |= {"d": 86400, "day": 86400, "w": 604800, "week": 604800}
_AMBIGUOUS = "is ambiguous: no value shows which part is the day. Write ISO dates, as in 2024-02-01"
_MANY_MORE = 3  # times as many distinct values

Fault = Callable[[np.ndarray, str], Exception]  # from which of the texts are bad, and why


def duration(value: Any, named_by: str) -> float:
    """The seconds in a duration such as `30min`."""
    if isinstance(value, timedelta):
        return value.total_seconds()
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+) *([a-z]+?)s?", str(value).strip().lower())
    if not match or match[2] not in _SECONDS or match[0].endswith("ms"):
        raise UsageError(f"{option(named_by)} takes a duration such as 90s, 30min, 2h or 1d, not {quote(value)}")
    return float(match[1]) * _SECONDS[match[2]]


def moments(rows: Rows, col: int) -> tuple[np.ndarray, int | None]:
    """Numbers in the order of time, and how many of them make a second, if that is known."""
    codes, values = rows.columns[col]
    blank = rows.columns[col].is_blank()
    if blank.any():
        raise rows.error(blank, f"the row has an item but no time in {rows.title(col)}")
    if pa.types.is_duration(values.type) or pa.types.is_time(values.type):
        ticks = to_numpy(values.view(pa.int64() if values.type.byte_width == 8 else pa.int32()))
        return ticks.take(codes), TICKS_PER_SECOND[values.type.unit]
    if rows.schema[col].type is not Type.NUMBER:
        exact = _exact_instants(rows, col, as_written=False)
        return exact.view(np.int64), 10**9 if exact.dtype == "M8[ns]" else 10**6
    try:
        times = to_numpy(values.cast(pa.int64())).take(codes)  # exact beyond what a float holds
    except pa.ArrowException:
        times = numbers(rows, col)
    largest = np.abs(times).max()
    if np.isinf(largest):
        raise rows.error(np.isinf(times), f"the time in {rows.title(col)} is infinite")
    return times, unix_unit(largest)


def instants(rows: Rows, col: int, as_written: bool = False) -> np.ndarray:
    """Each row's datetime64, or NaT. A time with a zone is in UTC, unless it is wanted `as_written`."""
    return _exact_instants(rows, col, as_written).astype("M8[us]", copy=False)


def _exact_instants(rows: Rows, col: int, as_written: bool) -> np.ndarray:
    column = rows.columns[col]
    try:
        times, _ = times_of_values(rows, col, as_written)
    except InputError:  # the faults of rows that were left out do not matter
        times, _ = _times_of(np.flatnonzero(~column.blank_values() & column.used()), rows, col, as_written)
    return times.take(column.codes)


def times_of_values(rows: Rows, col: int, as_written: bool) -> tuple[np.ndarray, str | None]:
    """The time of each of a column's values, and the one order of year, month and day that fits them all."""
    parsed = rows.profiles[col].parsed
    if ("times", as_written) not in parsed:
        filled = np.flatnonzero(~rows.columns[col].blank_values())
        parsed["times", as_written] = _times_of(filled, rows, col, as_written)
    return parsed["times", as_written]


def _times_of(filled: np.ndarray, rows: Rows, col: int, as_written: bool) -> tuple[np.ndarray, str | None]:
    codes, values = column = rows.columns[col]

    def fault(is_bad: np.ndarray, cause: str) -> Exception:
        code, name = filled[is_bad.argmax()], rows.sample.titles[col]
        error = rows.error(codes == code, f"in {rows.title(col)}, the time {quote(column.cell(code))} {cause}")
        orders = " or ".join(setting(column=f"{name}={first}-first") for first in ("month", "day"))
        return AmbiguousError(f"{error.args[0]}, or give {orders}") if cause == _AMBIGUOUS else error

    cells = values if len(filled) == len(values) else values.take(from_numpy(filled))
    known, order = _datetimes(cells, as_written, fault, rows.notation(col).date_order)
    times = np.full(len(values), "NaT", known.dtype)
    times[filled] = known
    return times, order


def parse(cells: pa.Array, as_written: bool, fault: Fault, order: str | None = None) -> np.ndarray:
    """The times, in microseconds since 1970."""
    return _datetimes(cells, as_written, fault, order)[0].astype("M8[us]", copy=False).view(np.int64)


def _datetimes(cells: pa.Array, as_written: bool, fault: Fault, order: str | None) -> tuple[np.ndarray, str | None]:
    """The times in microseconds, which reach any year, or in nanoseconds if they are that fine; and their order."""
    if not pa.types.is_temporal(cells.type):
        cells = cells.cast(pa.string())
    elif getattr(cells.type, "tz", None):
        cells = pc.local_timestamp(cells) if as_written else cells.view(pa.timestamp(cells.type.unit))
    zones = [None] if as_written else [None, "UTC"]
    for zone, unit in product(zones, ("us", "ns")):
        try:
            return to_numpy(cells.cast(pa.timestamp(unit, zone)).view(pa.int64())).view(f"M8[{unit}]"), None
        except pa.ArrowException:
            continue

    parts = pc.extract_regex(cells, DATE)
    if parts.null_count:
        raise fault(to_numpy(parts.is_null()) > 0, "cannot be read. Write the times as 2024-03-01 09:30, or as numbers")

    def read(name: str, meaning: Callable[[str], float] = lambda text: float(text or 0)) -> np.ndarray:
        codes, texts = Column.encode(parts.field(name))
        return np.array([meaning(text.lower()) for text in to_list(texts)]).take(codes)

    hour, minute, half = read("h"), read("m"), read("half", ("", "am", "pm").index)
    hour = np.where(half, hour % 12 + 12 * (half == 2), hour)
    is_bad = (hour > 24) | (minute > 59)
    if is_bad.any():
        raise fault(is_bad, "is no real date and time")
    if not as_written:
        has_zone = read("utc", bool) | read("zone", bool)
        is_bad = has_zone != has_zone[0]
        if is_bad.any():
            raise fault(is_bad, "cannot be read beside the others: give every time a zone, or none")
        minute -= (60 * read("zh") + read("zm")) * read("zone", lambda sign: -1 if sign == "-" else 1)
    days, order = _days([read(name, _part) for name in "abc"], bool(read("mark", ".".count).all()), fault, order)
    clock = np.rint((hour * 3600 + minute * 60 + read("s")) * 1e9).astype(np.int64)
    return days + (clock.view("m8[ns]") if (clock % 1000).any() else (clock // 1000).view("m8[us]")), order


def _part(text: str) -> int:
    """A month that is named is negative, so that it can be nothing else."""
    return int(text) if text.isdigit() else -1 - MONTHS.index(text[:3])


def _orders(parts: list[np.ndarray], has_dots: bool, fault: Fault) -> list[str]:
    """The orders of year, month and day that the dates may have. Dots mean day first."""
    a, b, c = parts
    if (a > 99).sum() > (c > 99).sum() and (a <= 99).any():  # most start with their year, so the others are at fault
        is_zero = a[(a <= 99).argmax()] == 0
        raise fault(a <= 99, "is no real date and time" if is_zero else "does not start with its year, as others do")
    orders = ["ymd"] if (a > 31).all() else ["dmy"] if has_dots else ["dmy", "mdy"]
    # Two digits may be a year that stands first, but not among many more "years" than "days".
    if len(orders) == 2 and (b > 0).all() and (c < 100).all():
        firsts, lasts = (int(np.count_nonzero(np.bincount(np.abs(part)))) for part in (a, c))
        if lasts > _MANY_MORE * firsts and firsts <= 3:
            orders = []
        if firsts <= _MANY_MORE * lasts:
            orders.insert(0, "ymd")
    return orders


def _days(parts: list[np.ndarray], has_dots: bool, fault: Fault, known: str | None) -> tuple[np.ndarray, str | None]:
    """The dates, by the order that is known or else the one that fits every value; and that order."""
    readings, starts_with_year = {}, parts[0] > 99
    for order in [known] if known else _orders(parts, has_dots, fault):
        year, month, day = (parts[order.index(part)] for part in "ymd")
        if known:
            year, month, day = np.where(starts_with_year, parts, [year, month, day])
        months = ((year + np.select([year < 70, year < 100], [2000, 1900]) - 1970) * 12 + abs(month) - 1).view("M8[M]")
        days = months.astype("M8[D]") + (day - 1)
        readings[order] = days, (year < 0) | (month == 0) | (month > 12) | (days.astype("M8[M]") != months)
    possible = {order: days for order, (days, is_bad) in readings.items() if not is_bad.any()}
    if not possible:
        is_bad = min((is_bad for _, is_bad in readings.values()), key=np.count_nonzero)
        if any(not other[is_bad.argmax()] for _, other in readings.values()):
            raise fault(is_bad, "has its day and month in one order, and others have them in another")
        in_order = f" in the order {'/'.join(known)}, in which this column is read" if known else ""
        raise fault(is_bad, f"is no real date and time{in_order}")
    order, days = next(iter(possible.items()))
    differs = (days != np.array(list(possible.values()))).any(axis=0)
    if differs.any():
        raise fault(differs, _AMBIGUOUS)
    return days, None if starts_with_year.all() or len(possible) > 1 else order
