"""Where a condition holds among the rows of a table."""

import re
from typing import Any, NamedTuple

import numpy as np

from ...data.conditions import Condition, Operator
from ...data.errors import InputError, UsageError
from ...data.schema import Type
from ...data.vocabulary import BLANK, fold, name_of
from ...data.wording import option, quote, suggest
from ..question import cite, col_of
from . import times
from .cells import DATE, MISSING, as_number, is_ambiguous, is_date, number, whole, why_ambiguous
from .rows import Rows
from .table import from_texts
from .values import answers, as_flag_or_number, categories, decimal_comma, meaning, numbers, numbers_of_values


class NoSuchValueError(InputError):
    """No row has the value that a condition names."""


class Verdicts(NamedTuple):
    """For each row, whether a condition holds, and whether its cell says either way."""

    holds: np.ndarray
    is_known: np.ndarray


def evaluate(condition: Condition, rows: Rows, named_by: str) -> Verdicts:
    """Test the rows for a condition that was typed in the option `named_by`. `COLUMN=` asks for the empty cells."""
    col, text = col_of(condition, rows.sample), condition.text
    is_known = ~rows.columns[col].is_blank()
    if rows.columns[col].holds_durations and text.lower() not in MISSING and as_number(text) is None:
        text = name_of(times.duration(text, named_by))
        condition = condition._replace(value=text)
    if is_date(text) and (condition.operator.is_order or rows.schema[col].type is Type.DATE):
        cells, limit = _times(text, rows, col, named_by)
    elif not condition.operator.is_order:
        is_equal = _equal(condition, rows, col, named_by)
        asks_for_blanks = not text or (is_equal.any() and not is_known[is_equal].any())
        is_known |= asks_for_blanks
        return Verdicts((~is_equal if condition.operator is Operator.UNEQUAL else is_equal) & is_known, is_known)
    elif as_number(text) is not None:
        cells, limit = numbers(rows, col), _number(condition, rows, col, named_by)
    else:
        raise UsageError(f"{option(named_by)}: {condition.operator} compares numbers or ISO dates, not {quote(text)}")
    return Verdicts(condition.compare(cells, limit) & is_known, is_known)


def holds(condition: Condition, rows: Rows) -> np.ndarray:
    """Test the rows for a condition that comes from other data, so that a value which they lack is no error."""
    col, operator = col_of(condition, rows.sample), condition.operator
    if operator is Operator.MISSING:
        return rows.columns[col].is_blank()
    if operator in (Operator.HIGHER, Operator.LOWER):
        cells = numbers(rows, col, strict=False)
        return cells > np.nanmean(cells) if operator is Operator.HIGHER else cells <= np.nanmean(cells)
    if operator.is_order and not is_date(condition.text):
        return condition.compare(numbers(rows, col, strict=False), number(condition.text, False))
    if operator is Operator.HAS:
        condition = condition._replace(operator=Operator.EQUAL)
    try:
        return evaluate(condition, rows, "patterns").holds
    except InputError:
        if operator.is_order:
            raise
        return ~rows.columns[col].is_blank() & (operator is Operator.UNEQUAL)


def holds_as_spelled(condition: Condition, rows: Rows) -> np.ndarray:
    """As `holds`, for a label that a table gave and no one typed: `007` is not `7`, nor is `none` an empty cell."""
    col, text = col_of(condition, rows.sample), condition.text
    if rows.follows:
        return _holds_as_before(condition, rows, col)
    names_a_label = condition.operator in (Operator.EQUAL, Operator.HAS) and rows.schema[col].type is Type.LABEL
    if not names_a_label or not text or as_flag_or_number(text) in (0, 1):
        return holds(condition, rows)
    codes, names, _ = categories(rows, col)
    spelling = str if col in rows.declared else meaning
    return np.isin(codes, [code for code, name in enumerate(names) if spelling(name) == spelling(text)])


def _holds_as_before(condition: Condition, rows: Rows, col: int) -> np.ndarray:
    """Test new rows for a pick's condition. Each cell is read by its column's notation, and by no other cell."""
    operator, text, column = condition.operator, condition.text, rows.columns[col]
    if operator in (Operator.HIGHER, Operator.LOWER):
        raise InputError(f"{quote(condition)} has no limit to test new rows by; give {option('target')} a condition")
    if is_date(text) and (operator.is_order or rows.schema[col].type is Type.DATE):
        return condition.compare(*_times(text, rows, col, "patterns")) & ~column.is_blank()
    if rows.schema[col].type is Type.NUMBER:
        _check_unit(rows, col)
    if operator.is_order:
        return condition.compare(numbers(rows, col, strict=False), number(text, False))
    is_equal = _values_equal(text, rows, col)
    return (~is_equal & ~column.blank_values() if operator is Operator.UNEQUAL else is_equal)[column.codes]


def _check_unit(rows: Rows, col: int) -> None:
    """Otherwise days would be compared with seconds, or `0 days 00:05:00` would silently be in no range."""
    if rows.notation(col).unit:
        try:
            numbers(rows, col)
        except InputError as error:
            raise InputError(f"{error}. The picks take this column as durations, or as seconds") from None
    elif rows.columns[col].holds_durations:
        cause = f"{rows.title(col)} holds durations, and the picks' data had numbers; convert them to that unit"
        raise rows.sample.origin.error(None, cause)


def _values_equal(text: str, rows: Rows, col: int) -> np.ndarray:
    """For each of a column's values, whether it is the one that the picks' data spelled so."""
    column, notation, kind = rows.columns[col], rows.notation(col), rows.schema[col].type
    is_value = notation.is_exact or meaning(text) in map(meaning, notation.not_missing)
    if not text or (text.lower() in MISSING and not is_value):
        return column.blank_values()
    names = list(map(name_of, column.cells()))
    if notation.is_exact:
        return np.array([name == text for name in names], bool)
    is_equal = np.array([meaning(whole(name)) == meaning(text) for name in names], bool)
    if notation.is_yes_no:
        is_equal |= np.array([as_flag_or_number(name) == as_flag_or_number(text) for name in names], bool)
    elif kind is Type.NUMBER and as_number(text) is not None:
        return numbers_of_values(rows, col) == number(text, False)
    elif kind is Type.LABELS:
        for answer, codes in answers(rows, col).items():
            is_equal[codes] |= meaning(answer) == meaning(text)
    return is_equal


def _number(condition: Condition, rows: Rows, col: int, named_by: str) -> float:
    """The condition's value as a number. `5,000` is read as its column is written."""
    comma = decimal_comma(rows, col) if is_ambiguous(condition.text) else None
    try:
        return number(condition.text, comma)
    except ValueError:
        raise UsageError(f"{cite(named_by, condition)}: {why_ambiguous(condition.text)}") from None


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


def _equal(condition: Condition, rows: Rows, col: int, named_by: str) -> np.ndarray:
    """Which cells have the condition's value, by the strictest spelling that finds any."""
    codes, names, _ = categories(rows, col)
    kind, value = rows.schema[col].type, condition.text
    if kind is Type.LABELS:
        for answer, values in answers(rows, col).items():
            if meaning(answer) == meaning(value):
                return np.isin(rows.columns[col].codes, values)
    if kind is Type.NUMBER and as_number(value) is not None:
        value = str(_number(condition, rows, col, named_by))
    for spelling in (str, meaning, fold, as_flag_or_number):
        if equal := [code for code, name in enumerate(names) if spelling(name) == spelling(value)]:
            return np.isin(codes, equal)
    if value.lower() in MISSING:
        return codes == BLANK
    cause = f"{cite(named_by, condition)}: no row has this value. {suggest(condition.text, names, 'values')}"
    raise NoSuchValueError(f"{rows.sample.origin.name}: {cause}")
