"""Where a test holds among the rows of a table."""

import operator
import re
from typing import Any

import numpy as np

from ..data import vocabulary
from ..data.errors import InputError, UsageError
from ..data.schema import Type
from ..data.vocabulary import BLANK, Condition, fold
from ..data.wording import option, quote, suggest
from ..reading import times
from ..reading.cells import DATE, MISSING, as_number, is_ambiguous, is_date, number, truth, why_ambiguous
from ..reading.columns import Rows
from ..reading.delimited import from_texts
from ..reading.values import answers, categories, decimal_comma, meaning, numbers
from .question import Test

_OPERATORS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "=": "eq", "!=": "ne"}


class NoSuchValueError(InputError):
    """No row has the value that a test names."""


def compare(cells: np.ndarray, sign: str, wanted: Any) -> np.ndarray:
    return getattr(operator, _OPERATORS[sign])(cells, wanted)


def evaluate(test: Test, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Where it holds, and where the cell says either way. `COLUMN=` holds where the cell is empty."""
    kind, is_order = rows.schema[test.column].type, test.operator not in ("=", "!=")
    known = ~rows.columns[test.column].is_blank()
    if is_date(test.value) and (is_order or kind is Type.DATE):
        cells, wanted = _times(test, rows)
    elif not is_order:
        equal = _equal(test, rows)
        known |= equal.any() and not known[equal].any()  # it asks for the empty cells
        return (equal == (test.operator == "=")) & (known | (not test.value)), known | (not test.value)
    elif as_number(test.value) is not None:
        cells, wanted = numbers(rows, test.column), _number(test, rows)
    else:
        cause = f"{test.operator} compares numbers or ISO dates, not {quote(test.value)}"
        raise UsageError(f"{option(test.named_by)}: {cause}")
    return compare(cells, test.operator, wanted) & known, known


def holds(condition: Condition, rows: Rows, place: int) -> np.ndarray:
    """A value that this table lacks is no error: the condition comes from another."""
    _, sign, value = condition
    if sign == vocabulary.MISSING:
        return rows.columns[place].is_blank()
    if sign in (vocabulary.HIGHER, vocabulary.LOWER):
        found = numbers(rows, place, strict=False)
        return found > np.nanmean(found) if sign == vocabulary.HIGHER else found <= np.nanmean(found)
    if sign not in ("=", "!=") and not is_date(value):
        return compare(numbers(rows, place, strict=False), sign, number(value, False))
    try:
        return evaluate(Test(place, sign, value, "patterns"), rows)[0]
    except InputError:
        if sign not in ("=", "!="):
            raise
        return ~rows.columns[place].is_blank() & (sign == "!=")


def holds_as_spelled(condition: Condition, rows: Rows, place: int) -> np.ndarray:
    """For a label that a table gave and no one typed: `007` is not `7`, nor is `none` an empty cell."""
    is_flag = _as_flag_or_number(condition.value) in (0, 1)
    if condition.operator != "=" or rows.schema[place].type is not Type.LABEL or is_flag or not condition.value:
        return holds(condition, rows, place)
    codes, names, _ = categories(rows, place)
    return np.isin(codes, [code for code, name in enumerate(names) if meaning(name) == meaning(condition.value)])


def _number(test: Test, rows: Rows) -> float:
    """`5,000` is read as its column is written."""
    comma = decimal_comma(rows, test.column) if is_ambiguous(test.value) else None
    try:
        return number(test.value, comma)
    except ValueError:
        raise UsageError(f"{test.cite(rows.sample)}: {why_ambiguous(test.value)}") from None


def _times(test: Test, rows: Rows) -> tuple[np.ndarray, Any]:
    """By the clock as written, unless the test names a zone. A day stands for all its times."""

    def fault(_: np.ndarray, cause: str) -> Exception:
        return UsageError(f"{option(test.named_by)}: {quote(test.value)} {cause}")

    parts = re.match(DATE, test.value)
    assert parts
    as_written = not (parts["zone"] or parts["utc"])
    [wanted] = times.parse(from_texts([test.value]), as_written, fault).view("M8[us]")
    unit = "M8[us]" if parts["h"] else "M8[D]"
    return times.instants(rows, test.column, as_written).astype(unit), wanted.astype(unit)


def _equal(test: Test, rows: Rows) -> np.ndarray:
    codes, names, _ = categories(rows, test.column)
    kind, value = rows.schema[test.column].type, test.value
    if kind is Type.LABELS:
        for answer, values in answers(rows, test.column).items():
            if meaning(answer) == meaning(value):
                return np.isin(rows.columns[test.column].codes, values)
    if kind is Type.NUMBER and as_number(value) is not None:
        value = str(_number(test, rows))
    for spelling in (meaning, fold, _as_flag_or_number):
        if equal := [code for code, name in enumerate(names) if spelling(name) == spelling(value)]:
            return np.isin(codes, equal)
    if value.lower() in MISSING:
        return codes == BLANK
    cause = f"{test.cite(rows.sample)}: no row has this value. {suggest(test.value, names, 'values')}"
    raise NoSuchValueError(f"{rows.sample.origin.name}: {cause}")


def _as_flag_or_number(name: str) -> Any:
    """So that 1, 1.0 and True are one value."""
    return next((value for value in (truth(name), as_number(name)) if value is not None), name)
