"""What a whole column's values are: which are missing, their type, their numbers and their names."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data.schema import Notation, Type
from ...data.vocabulary import BLANK, fold, name_of
from .cells import (
    FEW_VALUES,
    MISSING,
    as_number,
    has_decimal_comma,
    is_ambiguous,
    is_date,
    is_list,
    number,
    truth,
    whole,
    why_ambiguous,
)
from .rows import Column, Rows, is_text
from .table import from_numpy, from_texts, in_seconds, to_list, to_numpy

_CODE = r"0\d+$"  # 007 is no number
_MISSING = from_texts(sorted(MISSING - {""}))
_MARKS = ",;|"  # between the answers of a multiple choice
_SEVERAL_ANSWERS = 1 / 3  # of its values, at least
_OF_ONE_TYPE = 0.9  # of a column's values; the rest may be odd


def without_missing(
    column: Column, are_items: bool, are_labels: bool = False, are_ids: bool = False, known: Collection[str] = ()
) -> tuple[Column, list[str]]:
    """The column with null for each spelling of a missing value, and the spellings that are values here after all."""
    spellings = _spellings_of_missing(column.values)
    if not spellings:
        return column, []
    others = [text for text in to_list(column.values[:100]) if text and text.lower() not in MISSING]
    kept = [text for text in spellings.values() if text in known or _is_value(text, others, are_items)]
    kept += [text for text in spellings.values() if are_labels and not others and text.lower() == "none"]
    if are_ids and others and all(re.fullmatch("[A-Z]{1,4}", text) for text in others):  # as A to Z, AA, AB and so on
        kept += [text for text in spellings.values() if text in ("NA", "NAN")]
    return _emptied(column, [code for code, text in spellings.items() if text not in kept]), kept


def without_missing_as_before(column: Column, notation: Notation) -> Column:
    """As `without_missing`, for new rows: what was a value in the picks' data is one here, and nothing else is."""
    kept, spellings = set(map(meaning, notation.not_missing)), _spellings_of_missing(column.values)
    missing = [code for code, text in spellings.items() if meaning(text) not in kept]
    return column if notation.is_exact else _emptied(column, missing)


def _spellings_of_missing(values: pa.Array) -> dict[int, str]:
    """By code, the values that may stand for none."""
    if not is_text(values.type):
        return {}
    short = np.flatnonzero(to_numpy(pc.binary_length(values)) <= max(map(len, MISSING)))
    found = short[to_numpy(pc.is_in(pc.ascii_lower(values.take(from_numpy(short))), _MISSING)) > 0]
    return dict(zip(found.tolist(), to_list(values.take(from_numpy(found))), strict=True))


def _emptied(column: Column, missing: list[int]) -> Column:
    if not missing:
        return column
    codes, values = column
    new = np.arange(len(values), dtype=np.min_scalar_type(-len(values) - 2))
    new[missing] = len(values)
    return Column(new[codes], pa.concat_arrays([values, pa.nulls(1, values.type)])).distinct()


def _is_value(spelling: str, others: list[str], are_items: bool) -> bool:
    """`NA` beside `EU` and `APAC` is a region, and `none` beside `mild` an answer."""
    if are_items:
        return spelling.lower() in ("na", "none", "?")
    if not others or all(truth(text) is not None for text in others):
        return False
    if spelling == "NA":
        return all(re.fullmatch("[A-Z]{2,5}", text) for text in others) and min(map(len, others)) == 2
    return spelling.lower() == "none" and not any(re.search(r"\d", text) for text in others)


def type_of(values: Sequence[Any], filled: int) -> Type:
    """A column's type, from its distinct values and the number of its filled cells."""
    if any(map(is_list, values[:10])):
        return Type.LABELS
    texts = [text for text in map(name_of, values) if text.lower() not in MISSING]
    some = sorted(texts)[:: len(texts) // 200 + 1]
    otherwise = Type.TEXT if len(texts) > FEW_VALUES and len(texts) > filled / 2 else Type.LABEL
    if not some or any(re.match(_CODE, text) for text in some):
        return otherwise
    if sum(as_number(text) is not None for text in some) / len(some) >= _OF_ONE_TYPE:
        return Type.NUMBER
    if sum(map(is_date, some)) / len(some) >= _OF_ONE_TYPE:
        return Type.DATE
    return Type.LABELS if _mark_between_answers(some) else otherwise


def type_of_column(rows: Rows, col: int) -> Type:
    column, floats = rows.columns[col], _plain_numbers(rows, col)
    if floats is not None and not _has_codes(column.values, floats):
        return Type.NUMBER
    return type_of(to_list(column.values), rows.count(~column.is_blank()))


def _has_codes(values: pa.Array, floats: np.ndarray) -> bool:
    if not is_text(values.type):
        return False
    whole_numbers = values.take(from_numpy(np.flatnonzero(floats == floats.round())))
    return bool(to_numpy(pc.match_substring_regex(whole_numbers, "^" + _CODE)).any())


def _mark_between_answers(texts: list[str]) -> str | None:
    """Answers that follow a mark also come first in other cells. The country in `Lyon, France` never does."""
    for mark in _MARKS:
        answers = [list(filter(None, map(str.strip, text.split(mark)))) for text in texts]
        firsts, later = {a for row in answers for a in row[:1]}, {a for row in answers for a in row[1:]}
        several = sum(len(row) > 1 for row in answers)
        if later and len(later & firsts) >= len(later) / 2 and several / len(texts) >= _SEVERAL_ANSWERS:
            return mark
    return None


def _plain_numbers(rows: Rows, col: int) -> np.ndarray | None:
    if col not in rows.plain_numbers:
        rows.plain_numbers[col] = _floats(rows.columns[col].values)
    return rows.plain_numbers[col]


def _floats(values: pa.Array) -> np.ndarray | None:
    """Arrow's quick way, for plain numbers."""
    values = in_seconds(values)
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


def decimal_comma(rows: Rows, col: int) -> bool | None:
    """The column's decimal mark, if its values or its file show it."""
    values = rows.columns[col].values
    texts = [text for text in to_list(values) if text] if is_text(values.type) else []
    if rows.follows:
        return _decimal_comma_as_before(rows, col, texts)
    if (shown := has_decimal_comma(texts)) is not None:
        return shown
    doubtful = [text for text in texts if is_ambiguous(text)]
    if not doubtful or any("." in text for text in doubtful):
        return None
    # Semicolons are the separator where the comma is taken. Elsewhere, many values with three digits are thousands.
    return True if rows.sample.separators == ";" else False if len(doubtful) > FEW_VALUES else None


def _decimal_comma_as_before(rows: Rows, col: int, texts: list[str]) -> bool | None:
    """The mark of the picks' data, if that showed one. Other cells may stop the run, but never change a number."""
    before, shown = rows.notation(col).decimal_comma, has_decimal_comma(texts)
    doubtful = [text for text in texts if is_ambiguous(text)]
    if before is None and rows.sample.separators != ";" and any("." in text for text in doubtful):
        before = False  # as a lone 1.250 is read
    if doubtful and before is not None and shown not in (None, before):
        theirs, own = ("comma", "point") if before else ("point", "comma")
        column = rows.columns[col]
        raise rows.error(
            column.codes == to_list(column.values).index(doubtful[0]),
            f"in {rows.title(col)}, the picks read a decimal {theirs}, and other cells have a {own}. "
            f"So {why_ambiguous(doubtful[0])}",
        )
    return shown if before is None else before


def numbers(rows: Rows, col: int, strict: bool = True) -> np.ndarray:
    """Each row's number, or NaN if it is missing. Text among them is an error, or without `strict` NaN too."""
    column, found = rows.columns[col], numbers_of_values(rows, col)
    if strict and (is_odd := (np.isnan(found) & ~column.blank_values())[column.codes]).any():
        cell = column.cells()[column.codes[is_odd.argmax()]]
        raise rows.error(is_odd, f"in {rows.title(col)}, {cell!r:.60} is not a number")
    return found.take(column.codes)


def numbers_of_values(rows: Rows, col: int) -> np.ndarray:
    if col not in rows.parsed:
        rows.parsed[col] = _parse_numbers(rows, col)
    return rows.parsed[col]


def _parse_numbers(rows: Rows, col: int) -> np.ndarray:
    codes, values = rows.columns[col]
    notation = rows.notation(col)
    is_continental = rows.sample.separators == ";"  # 1.250 is then no plain number
    had_comma = rows.follows and notation.decimal_comma and is_text(values.type)
    if not is_continental and not had_comma and (floats := _plain_numbers(rows, col)) is not None:
        if not rows.follows and is_text(values.type) and (floats != floats.round())[~np.isnan(floats)].any():
            notation.decimal_comma = False
        notation.has_text = bool(np.isinf(floats).any())
        return floats
    comma, found = decimal_comma(rows, col), np.full(len(values), np.nan)
    notation.decimal_comma = comma
    for code, cell in enumerate(to_list(values)):
        with suppress(ValueError):
            found[code] = number(cell, comma)
        if comma is None and (is_continental or np.isnan(found[code])) and is_ambiguous(str(cell)):
            raise rows.error(codes == code, f"in {rows.title(col)}, {why_ambiguous(cell)}")
    is_number = np.isfinite(found)
    notation.shapes = shapes_of(values.take(from_numpy(np.flatnonzero(is_number))))
    notation.has_text = bool((~is_number & ~rows.columns[col].blank_values()).any())
    return found


def shapes_of(values: pa.Array) -> list[str]:
    """How the values are written, with 0 for each digit. Only text has a shape."""
    if not is_text(values.type):
        return []
    return sorted(to_list(pc.unique(pc.replace_substring_regex(values, "[1-9]", "0"))))


class Categories(NamedTuple):
    codes: np.ndarray  # of each row; BLANK for an empty cell
    names: list[str]
    aliases: dict[str, str]  # the other spellings of those


def meaning(name: str) -> str:
    """Equal for `yes` and `Yes`, and for `1` and `1.0`. Two letters keep their case, as the genotypes Aa and AA do."""
    return name if len(name) == 2 and truth(name) is None else fold(whole(name))


def as_flag_or_number(name: str) -> Any:
    """So that 1, 1.0 and True are one value."""
    return next((value for value in (truth(name), as_number(name)) if value is not None), name)


def categories(rows: Rows, col: int) -> Categories:
    """The values that mean the same are one, under their commonest spelling."""
    codes, values = column = rows.columns[col]
    written, counts = list(map(name_of, to_list(values))), column.tally(rows.weights).tolist()
    if col in rows.declared:
        names = sorted(name for name, count in zip(written, counts, strict=True) if count and name)
        code_of = {name: code for code, name in enumerate(names)}
        return Categories(np.array([code_of.get(name, BLANK) for name in written], np.int32)[codes], names, {})
    spelled = list(map(whole, written))
    if rows.schema[col].type is Type.NUMBER:
        found = numbers_of_values(rows, col).tolist()
        spelled = [name_of(value) or name for value, name in zip(found, spelled, strict=True)]
    meanings, best = list(map(meaning, spelled)), dict[str, tuple[float, str]]()
    for meant, count, name in zip(meanings, counts, spelled, strict=True):
        if count and name and (meant not in best or (-count, name) < best[meant]):
            best[meant] = -count, name
    meaning_of = {name: meant for meant, (_, name) in best.items()}
    names = sorted(meaning_of)
    code_of = {meaning_of[name]: code for code, name in enumerate(names)}
    new = [code_of.get(meant, BLANK) for meant in meanings]
    aliases = {name: names[code] for name, code in zip(written, new, strict=True) if code >= 0 and name != names[code]}
    if not rows.follows:
        notation, flags = rows.notation(col), [as_flag_or_number(name) for name in names[:3]]
        notation.aliases, notation.is_yes_no = aliases, len({0, 1} & {*flags}) == len(flags)
    return Categories(np.array(new, np.int32).take(codes), names, aliases)


def answers(rows: Rows, col: int) -> dict[str, np.ndarray]:
    """For each answer of a multiple choice, the codes of the values that have it."""
    texts = list(map(name_of, rows.columns[col].cells()))
    notation = rows.notation(col)
    if not (rows.follows and notation.mark):
        notation.mark = _mark_between_answers(list(filter(None, texts))) or max(_MARKS, key="".join(texts).count)
    found: dict[Any, tuple[str, list[int]]] = {}
    for text, code in sorted(zip(texts, range(len(texts)), strict=True)):
        for answer in filter(None, map(str.strip, text.split(notation.mark))):
            found.setdefault(meaning(answer), (answer, []))[1].append(code)
    return {answer: np.array(codes) for answer, codes in sorted(found.values())}
