"""A column's cells as missing values, numbers and labels, by its notation."""

from contextlib import suppress
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data.errors import AmbiguousError
from ...data.schema import Notation, Type
from ...data.vocabulary import BLANK, fold, name_of
from .cells import (
    MISSING,
    as_number,
    is_ambiguous,
    number,
    truth,
    whole,
    why_ambiguous,
)
from .column import Column, is_text
from .rows import Rows
from .table import from_numpy, from_texts, to_list, to_numpy

MOST_SPELLINGS = 100  # with more distinct cells, a column's values are not worth merging to see if they are few
_INITIALS = {"y": True, "n": False}
_MISSING = from_texts(sorted(MISSING - {""}))


def spellings_of_missing(values: pa.Array) -> dict[int, str]:
    """By code, the values that may stand for none."""
    if not is_text(values.type):
        return {}
    short = np.flatnonzero(to_numpy(pc.binary_length(values)) <= max(map(len, MISSING)))
    found = short[to_numpy(pc.is_in(pc.ascii_lower(values.take(from_numpy(short))), _MISSING)) > 0]
    return dict(zip(found.tolist(), to_list(values.take(from_numpy(found))), strict=True))


def without_missing(column: Column, notation: Notation) -> Column:
    """The column with null for each spelling of a missing value."""
    kept = set(map(meaning, notation.not_missing))
    missing = [code for code, text in spellings_of_missing(column.values).items() if meaning(text) not in kept]
    if notation.is_exact or not missing:
        return column
    codes, values = column
    new = np.arange(len(values), dtype=np.min_scalar_type(-len(values) - 2))
    new[missing] = len(values)
    return Column(new[codes], pa.concat_arrays([values, pa.nulls(1, values.type)])).distinct()


def numbers(rows: Rows, col: int, strict: bool = True) -> np.ndarray:
    """Each row's number, or NaN if it is missing. Text among them is an error, or without `strict` NaN too."""
    column, found = rows.columns[col], numbers_of_values(rows, col)
    if strict and (is_odd := (np.isnan(found) & ~column.blank_values())[column.codes]).any():
        cell = column.cells()[column.codes[is_odd.argmax()]]
        raise rows.error(is_odd, f"in {rows.title(col)}, {cell!r:.60} is not a number")
    return found.take(column.codes)


def numbers_of_values(rows: Rows, col: int) -> np.ndarray:
    parsed = rows.profiles[col].parsed
    if "numbers" not in parsed:
        parsed["numbers"] = rows.profiles[col].plain_numbers if has_plain_numbers(rows, col) else _numbers(rows, col)
    return parsed["numbers"]


def has_plain_numbers(rows: Rows, col: int) -> bool:
    """Beside semicolons or a decimal comma, 1.250 is none."""
    has_comma = rows.notation(col).decimal_comma and is_text(rows.columns[col].values.type)
    return rows.sample.separators != ";" and not has_comma and rows.profiles[col].plain_numbers is not None


def _numbers(rows: Rows, col: int) -> np.ndarray:
    codes, values = rows.columns[col]
    comma = rows.notation(col).decimal_comma
    found = np.full(len(values), np.nan)
    for code, cell in enumerate(to_list(values)):
        with suppress(ValueError):
            found[code] = number(cell, comma)
        if comma is None and (rows.sample.separators == ";" or np.isnan(found[code])) and is_ambiguous(str(cell)):
            raise AmbiguousError(*rows.error(codes == code, f"in {rows.title(col)}, {why_ambiguous(cell)}").args)
    return found


class Categories(NamedTuple):
    codes: np.ndarray  # of each row, or each value; BLANK for an empty cell
    names: list[str]
    aliases: dict[str, str]  # the other spellings of those


def meaning(name: str) -> str:
    """Equal for `yes` and `Yes`, and for `1` and `1.0`. Two letters keep their case, as the genotypes Aa and AA do."""
    return name if len(name) == 2 and truth(name) is None else fold(whole(name))


def as_flag_or_number(name: str) -> Any:
    """So that 1, 1.0, Y and True are one value."""
    readings = (truth(name), _INITIALS.get(name.lower()), as_number(name))
    return next((value for value in readings if value is not None), name)


def categories(rows: Rows, col: int) -> Categories:
    """Each row's label, among those that these rows have."""
    of_values, names, aliases = labels_of_values(rows, col)
    column = rows.columns[col]
    is_used = np.bincount(of_values + 1, column.tally(rows.weights), len(names) + 1)[1:] > 0
    codes = np.append(np.where(is_used, np.cumsum(is_used) - 1, BLANK), BLANK).astype(np.int32)[of_values]
    return Categories(codes.take(column.codes), list(compress(names, is_used)), aliases)


def labels_of_values(rows: Rows, col: int) -> Categories:
    """The values that mean the same are one, under their commonest spelling."""
    profile, notation = rows.profiles[col], rows.notation(col)
    if "labels" in profile.parsed:
        return profile.parsed["labels"]
    written = list(map(name_of, to_list(profile.column.values)))
    spelled = written if notation.is_exact else list(map(whole, written))
    if notation.type is Type.NUMBER:
        found = numbers_of_values(rows, col).tolist()
        spelled = [name_of(value) or name for value, name in zip(found, spelled, strict=True)]
    meanings = spelled if notation.is_exact else list(map(meaning, spelled))
    best: dict[str, tuple[float, str]] = {}
    for meant, count, name in zip(meanings, profile.column.tally(profile.weights).tolist(), spelled, strict=True):
        if count and name and (meant not in best or (-count, name) < best[meant]):
            best[meant] = -count, name
    meaning_of = {name: meant for meant, (_, name) in best.items()}
    names = sorted(meaning_of)
    code_of = {meaning_of[name]: code for code, name in enumerate(names)}
    new = [code_of.get(meant, BLANK) for meant in meanings]
    aliases = {name: names[code] for name, code in zip(written, new, strict=True) if code >= 0 and name != names[code]}
    return profile.parsed.setdefault("labels", Categories(np.array(new, np.int32), names, aliases))


def answers(rows: Rows, col: int) -> dict[str, np.ndarray]:
    """For each answer of a multiple choice, the codes of the values that have it."""
    texts = list(map(name_of, rows.columns[col].cells()))
    found: dict[Any, tuple[str, list[int]]] = {}
    for text, code in sorted(zip(texts, range(len(texts)), strict=True)):
        for answer in filter(None, map(str.strip, text.split(rows.notation(col).mark or ","))):
            found.setdefault(meaning(answer), (answer, []))[1].append(code)
    return {answer: np.array(codes) for answer, codes in sorted(found.values())}
