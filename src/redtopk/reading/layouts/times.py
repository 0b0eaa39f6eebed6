"""Times and durations."""

import re
from datetime import timedelta
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data.errors import UsageError
from ...data.wording import option, quote
from ..columns import Column, Rows
from ..table import from_numpy, to_list, to_numpy

_WRITTEN = (
    r"^(?P<a>\d{1,4})[-/.](?P<b>\d\d?)[-/.](?P<c>\d{1,4})"
    r"(?:[ T,]+(?P<h>\d\d?):(?P<m>\d\d)(?::(?P<s>\d\d(?:\.\d+)?))? ?(?P<half>[AaPp][Mm])?)?(?: UTC)?$"
)
_SECONDS = {"s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60, "h": 3600, "hr": 3600, "hour": 3600}
_SECONDS |= {"d": 86400, "day": 86400, "w": 604800, "week": 604800}
_MISSING = np.datetime64("NaT", "us").view(np.int64)


def duration(value: Any) -> float:
    """In seconds."""
    if isinstance(value, timedelta):
        return value.total_seconds()
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+) *([a-z]+?)s?", str(value).strip().lower())
    if not match or match[2] not in _SECONDS or match[0].endswith("ms"):
        raise UsageError(f"{option('session_gap')} takes a duration such as 90s, 30min, 2h or 1d, not {quote(value)}")
    return float(match[1]) * _SECONDS[match[2]]


def parse_instant(text: str, named_by: str) -> Any:
    from datetime import UTC, datetime

    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise UsageError(f"{option(named_by)}: {quote(text)} is not an ISO date or time") from None
    return np.datetime64(moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment, "us")


def moments(rows: Rows, place: int, needs_unit: bool) -> tuple[np.ndarray, float]:
    """Numbers in the order of time, and how many of them make a second. Plain numbers are Unix times by their size."""
    values = rows.columns[place].values
    if pa.types.is_duration(values.type) or pa.types.is_time(values.type):
        column = rows.columns[place]
        ticks = to_numpy(values.view(pa.int64() if values.type.byte_width == 8 else pa.int32()))
        times, blank, per_second = (
            ticks.take(column.codes),
            column.is_blank(),
            1000 ** ["s", "ms", "us", "ns"].index(values.type.unit),
        )
    elif pa.types.is_temporal(values.type) or rows.sample.columns[place].numbers is None:
        times = instants(rows, place)
        times, blank, per_second = times.view(np.int64), np.isnat(times), 10**6
    else:
        times = rows.integers(place)
        blank, largest = times != times, np.abs(np.nan_to_num(times)).max(initial=0)
        per_second = 1000 ** int(sum(largest >= limit for limit in (1e11, 1e14, 1e17)))
        # Seconds start near 0, or in 1970. A spreadsheet's days and 20240301 do neither.
        if needs_unit and not blank.any() and times.min() > 1e4 and not 1e8 < largest / per_second < 7e9:
            doubt = f"{option('session_gap')} needs to know the unit of the times in {quote(rows.sample.name(place))}"
            raise rows.error(~blank, f"{doubt}. Write ISO dates, or Unix seconds or milliseconds")
    if blank.any():
        raise rows.error(blank, f"the row has an item but no time in {quote(rows.sample.name(place))}")
    return times, per_second


def instants(rows: Rows, place: int) -> np.ndarray:
    """As datetime64, in UTC where they have a zone. An empty cell gives NaT."""
    codes, values = column = rows.columns[place]
    filled = np.flatnonzero(column.used() & ~column.blank_values())
    cells = values if len(filled) == len(values) else values.take(from_numpy(filled))
    cells = pc.utf8_trim_whitespace(cells.cast(pa.string())) if not pa.types.is_temporal(values.type) else cells
    ticks = np.full(len(values), _MISSING)
    for unit, zone in (("us", getattr(values.type, "tz", None)), ("us", "UTC"), ("ns", None), ("ns", "UTC")):
        try:
            ticks[filled] = to_numpy(cells.cast(pa.timestamp(unit, zone)).view(pa.int64())) // (
                1000 if unit == "ns" else 1
            )
            break
        except pa.ArrowException:
            continue
    else:
        ticks[filled] = _as_written(rows, place, Column(filled, cells))
    return ticks.take(codes).view("M8[us]")


def _as_written(rows: Rows, place: int, cells: Column) -> np.ndarray:
    """Dates as spreadsheets write them. Day and month stand in the order that some value above 12 proves."""

    def error(is_bad: np.ndarray, cause: str) -> Exception:
        first = int(is_bad.argmax())
        shown = quote(to_list(cells.values[first : first + 1])[0])
        return rows.error(rows.columns[place].codes == cells.codes[first], f"the time {shown} {cause}")

    parts = pc.extract_regex(cells.values, _WRITTEN)
    if parts.null_count:
        advice = "Write all the times alike: as numbers, or as ISO dates with or without a zone"
        raise error(to_numpy(parts.is_null()) > 0, f"cannot be read. {advice}")
    a, b, c, hour, minute, second = (
        to_numpy(pc.utf8_lpad(parts.field(name), 1, "0").cast(pa.float64())) for name in "abchms"
    )
    if (a > 31).all():
        year, month, day = a, b, c
    elif (a > 12).any() != (b > 12).any():
        year, (month, day) = (
            np.where(c < 100, c + np.where(c < 70, 2000, 1900), c),
            (b, a) if (a > 12).any() else (a, b),
        )
    elif (a > 12).any():
        raise error(b > 12, "has the month first, and others have the day first")
    else:
        doubt = (
            "is ambiguous: no value shows whether the day or the month comes first. Write ISO dates, as in 2024-02-01"
        )
        raise error(a != b, doubt)
    afternoon, morning = (to_numpy(pc.match_substring(parts.field("half"), half, ignore_case=True)) for half in "pa")
    hour = np.where(afternoon | morning, hour % 12 + 12 * afternoon, hour)
    months = ((year - 1970) * 12 + month - 1).astype(np.int64).view("M8[M]")
    days = months.astype("M8[D]") + (day - 1).astype(np.int64)
    if (is_bad := (month < 1) | (month > 12) | (days.astype("M8[M]") != months) | (hour > 24) | (minute > 59)).any():
        raise error(is_bad, "is no real date and time")
    return days.astype("M8[us]").view(np.int64) + np.rint((hour * 3600 + minute * 60 + second) * 1e6).astype(np.int64)
