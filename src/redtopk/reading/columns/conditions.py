"""Where a condition holds among the rows of a table. `holds` alone tests it; the rest reads what a user typed."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from ...data.calendar import Period, Weekdays
from ...data.conditions import Condition, Operator
from ...data.errors import InputError, UsageError
from ...data.schema import Type
from ...data.vocabulary import fold, name_of
from ...data.wording import cite, option, quote, suggest
from . import times
from .cells import DATE, MISSING, as_number, is_date, number, why_ambiguous
from .rows import Rows
from .sample import col_of
from .table import from_texts
from .values import answers, as_flag_or_number, categories, labels_of_values, meaning, numbers, numbers_of_values


class NoSuchValueError(InputError):
    """No row has the value that a condition names."""


class Verdicts(NamedTuple):
    """For each row, whether a condition holds, and whether its cell says either way."""

    holds: np.ndarray
    is_known: np.ndarray


def holds(condition: Condition, rows: Rows) -> np.ndarray:
    """Each cell is read by its column's notation: `007` is not `7`, nor is `none` an empty cell where it is a label."""
    col, operator, text = col_of(condition, rows.sample), condition.operator, condition.text
    column = rows.columns[col]
    if operator in (Operator.HIGHER, Operator.LOWER):
        cells = numbers(rows, col, strict=False)
        return cells > np.nanmean(cells) if operator is Operator.HIGHER else cells <= np.nanmean(cells)
    if period := period_of(condition, rows):
        days = times.instants(rows, col, as_written=True).astype("M8[D]").view(np.int64)
        outside = days - days.clip(period.first, period.last) if isinstance(period, Period) else ~period.has(days)
        return condition.compare(outside, 0) & ~column.is_blank()
    if _compares_times(condition, rows):
        return condition.compare(*_times(text, rows, col, "patterns")) & ~column.is_blank()
    if operator.is_order:
        return condition.compare(numbers(rows, col, strict=False), number(text, False))
    is_equal = _values_equal(text, rows, col)
    return (~is_equal & ~column.blank_values() if operator is Operator.UNEQUAL else is_equal)[column.codes]


def period_of(condition: Condition, rows: Rows) -> Period | Weekdays | None:
    """The days that a condition names, unless it is one day, which is compared as any time is."""
    has_dates = rows.schema[col_of(condition, rows.sample)].type is Type.DATE
    return (condition.period or condition.weekdays) if has_dates and not is_date(condition.text) else None


def _compares_times(condition: Condition, rows: Rows) -> bool:
    has_dates = rows.schema[col_of(condition, rows.sample)].type is Type.DATE
    return is_date(condition.text) and (condition.operator.is_order or has_dates)


def _values_equal(text: str, rows: Rows, col: int) -> np.ndarray:
    """For each of a column's values, whether it is this one. No text, or `NA`, stands for an empty cell."""
    column, notation, kind = rows.columns[col], rows.notation(col), rows.schema[col].type
    is_value = notation.is_exact or meaning(text) in map(meaning, notation.not_missing)
    if not text or (text.lower() in MISSING and not is_value):
        return column.blank_values()
    if kind is Type.NUMBER and not notation.is_yes_no and as_number(text) is not None:
        return numbers_of_values(rows, col) == number(text, False)
    codes, names, _ = labels_of_values(rows, col)
    spelling: Callable[[str], object] = as_flag_or_number if notation.is_yes_no else meaning
    spelling = str if notation.is_exact else spelling
    wanted = spelling(text)
    is_equal = np.isin(codes, [code for code, name in enumerate(names) if spelling(name) == wanted])
    for answer, having in answers(rows, col).items() if kind is Type.LABELS else ():
        is_equal[having] |= meaning(answer) == meaning(text)
    return is_equal


def _times(text: str, rows: Rows, col: int, named_by: str) -> tuple[np.ndarray, Any]:
    """The cells and `text` as times: by the clock as written, unless it names a zone. A day is all its times."""

    def fault(_: np.ndarray, cause: str) -> Exception:
        return UsageError(f"{option(named_by)}: {quote(text)} {cause}")

    parts = re.match(DATE, text)
    assert parts
    as_written = not (parts["zone"] or parts["utc"])
    [wanted] = times.parse(from_texts([text]), as_written, fault, rows.notation(col).date_order).view("M8[us]")
    unit = "M8[us]" if parts["h"] else "M8[D]"
    return times.instants(rows, col, as_written).astype(unit), wanted.astype(unit)


def evaluate(condition: Condition, rows: Rows, named_by: str) -> Verdicts:
    """Test the rows for a condition that was typed in the option `named_by`. `COLUMN=` asks for the empty cells."""
    col = col_of(condition, rows.sample)
    is_known = ~rows.columns[col].is_blank()
    if period_of(condition, rows):
        return Verdicts(holds(condition, rows), is_known)
    text = _in_plain_spelling(condition, rows, named_by)
    if condition.operator.is_order or _compares_times(condition, rows):
        return Verdicts(holds(condition._replace(value=text), rows), is_known)
    is_equal = _is_meant(Condition(condition.column, Operator.EQUAL, text), rows)
    if not is_equal.any() and text.lower() not in MISSING:
        others = suggest(condition.text, categories(rows, col).names, "values")
        raise NoSuchValueError(
            f"{rows.sample.origin.name}: {cite(named_by, condition)}: no row has this value. {others}"
        )
    is_known |= not text or (is_equal.any() and not is_known[is_equal].any())
    return Verdicts((~is_equal if condition.operator is Operator.UNEQUAL else is_equal) & is_known, is_known)


def holds_as_typed(condition: Condition, rows: Rows) -> np.ndarray:
    """As `evaluate`, for a condition that was typed for other data, so that a value which these lack is no error."""
    if condition.operator in (Operator.EQUAL, Operator.UNEQUAL):
        with suppress(NoSuchValueError):
            return evaluate(condition, rows, "patterns").holds
    return holds(condition, rows)


def _in_plain_spelling(condition: Condition, rows: Rows, named_by: str) -> str:
    """The value, with a duration in seconds, and `5,000` read as its column is written."""
    col, text = col_of(condition, rows.sample), condition.text
    if rows.columns[col].holds_durations and text.lower() not in MISSING and as_number(text) is None:
        text = name_of(times.duration(text, named_by))
    if _compares_times(condition, rows):
        _times(text, rows, col, named_by)  # so that an error names the option
        return text
    if condition.operator.is_order:
        if as_number(text) is None:
            raise UsageError(
                f"{option(named_by)}: {condition.operator} compares numbers or ISO dates, not {quote(text)}"
            )
        numbers(rows, col)  # which refuses any text among them
    elif rows.schema[col].type is not Type.NUMBER or as_number(text) is None:
        return text
    try:
        return str(number(text, rows.notation(col).decimal_comma))
    except ValueError:
        raise UsageError(f"{cite(named_by, condition)}: {why_ambiguous(text)}") from None


def _is_meant(typed: Condition, rows: Rows) -> np.ndarray:
    """Which cells have a value that was typed, by the strictest spelling that finds any."""
    col = col_of(typed, rows.sample)
    is_equal = holds(typed, rows)
    if is_equal.any() and typed.text.lower() not in MISSING:
        return is_equal
    codes, names, _ = categories(rows, col)
    for spelling in (meaning, fold, as_flag_or_number):
        if equal := [code for code, name in enumerate(names) if spelling(name) == spelling(typed.text)]:
            return np.isin(codes, equal)
    return is_equal
