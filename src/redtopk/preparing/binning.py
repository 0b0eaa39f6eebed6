"""The conditions on a column, and the bins of which they are made."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..data.csr import distinct, run_starts
from ..data.notes import Note
from ..data.schema import Type
from ..data.vocabulary import BLANK, HIGHER, LOWER, MISSING, Condition, name_of
from ..data.wording import quote
from ..reading.cells import FEW_VALUES
from ..reading.columns import Rows
from ..reading.values import answers, categories, numbers
from .conditions import holds, holds_as_spelled
from .question import Wishes

_COARSE, _FINE, _QUARTILES = (
    np.array([10, 25, 50, 75, 90]),
    np.array([5, 10, 25, 50, 75, 90, 95]),
    np.array([25, 50, 75]),
)
_LIMIT = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?|[-+]?\d*\.?\d+(?:[eE][-+]?\d+)?"


class Binned(NamedTuple):
    bins: np.ndarray  # of each row, or BLANK
    size: int
    conditions: list[tuple[Condition, int, int]]  # each holds from one bin to before another
    aliases: Mapping[str, str] = {}
    is_exclusive: bool = True  # whether a pattern can have only one of its column's conditions, or a range

    @classmethod
    def where(cls, condition: Condition, flags: np.ndarray, is_exclusive: bool = True) -> "Binned":
        return cls(flags.astype(np.int8) - 1, 1, [(condition, 0, 1)], {}, is_exclusive)


def percentiles(numbers: np.ndarray, percents: np.ndarray) -> np.ndarray:
    """As values that occur, without the largest."""
    numbers = np.sort(numbers[~np.isnan(numbers)])
    found = distinct(_at(numbers, percents)) if len(numbers) else numbers
    return found[found < numbers[-1:]]


def _at(in_order: np.ndarray, percents: np.ndarray) -> np.ndarray:
    return in_order[-(-percents * len(in_order) // 100) - 1]


def fine_cuts(numbers: np.ndarray) -> np.ndarray:
    """Where one value, such as 0, fills over half of a column, it is cut off and the rest is cut too."""
    numbers = np.sort(numbers[~np.isnan(numbers)])
    if len(values := numbers[run_starts(numbers)]) <= FEW_VALUES:
        return values[:-1]
    cuts, usual = [_at(numbers, _FINE)], numbers[len(numbers) // 2]
    if 2 * len(rest := numbers[numbers != usual]) < len(numbers):
        cuts += [values[values <= usual][-2:], _at(rest, _QUARTILES)]
    found = distinct(np.concatenate(cuts))
    return found[found < values[-1]]


def bins_of(rows: Rows, place: int, wishes: Wishes, notes: list[Note]) -> Iterator[Binned]:
    """Its own conditions, and then any others that patterns name."""
    own = list(_own_bins(rows, place, wishes, notes))
    if wishes.for_outcome and (is_blank := rows.columns[place].is_blank()).any():
        own.append(Binned.where(Condition(rows.schema[place].name, MISSING), is_blank))
    yield from own
    known = {condition for binned in own for condition, _, _ in binned.conditions}
    for condition in named(rows, place, wishes):
        if condition not in known:
            flags = holds_as_spelled(condition, rows, place)
            yield Binned.where(condition, flags, rows.schema[place].type is not Type.LABELS)
    spellings = {*map(str, known), *(alias for binned in own for alias in binned.aliases)}
    for condition in _heads(rows.schema[place].name, wishes):
        if str(condition) not in spellings and (flags := holds(condition, rows, place)).any():
            yield Binned.where(condition, flags)


def _heads(name: str, wishes: Wishes) -> list[Condition]:
    """A target keeps the spelling that it was typed in: `churn=yes` for `Yes`, or `age=` for the empty cells."""
    values = re.findall(rf"=> \{{{re.escape(name)}=([^,}}]*)\}}", _unescaped(wishes.evidence()))
    return [Condition(name, "=", value) for value in dict.fromkeys(values)]


@lru_cache(maxsize=1)
def _unescaped(text: str) -> str:
    """The text, and again without the escapes of CSV and of Python's strings if it has any."""
    plain = re.sub(r"""\\([\\'"])""", r"\1", text).replace('""', '"')
    return text if plain == text else f"{text}\n{plain}"


def named(rows: Rows, place: int, wishes: Wishes) -> list[Condition]:
    """The conditions on a column that are asked for. Those with `=` need not be: every value has its own."""
    name, text = rows.schema[place].name, _unescaped(wishes.evidence())
    found = [condition for condition in wishes.conditions if condition.column == name]
    if name in text:
        column = rf"(?<![^\s{{\[,;'\"<]){re.escape(name)}"
        if rows.schema[place].type in (Type.NUMBER, Type.DATE):
            found += [Condition(name, *end) for end in re.findall(rf"{column}(<=|>=|<|>)({_LIMIT})", text)]
            found += [Condition(name, ">", low) for low in re.findall(rf"({_LIMIT})<{re.escape(name)}<=", text)]
        words = (MISSING, HIGHER, LOWER) if rows.schema[place].type is Type.NUMBER else (MISSING,)
        found += [Condition(name, sign) for sign in re.findall(rf"{column}({'|'.join(words)})\b", text)]
        found += [Condition(name, "!=", value) for value in re.findall(rf"{column}!=(.*?)(?:\}}|['\"]\])", text)]
    return list(dict.fromkeys(found))


def _own_bins(rows: Rows, place: int, wishes: Wishes, notes: list[Note]) -> Iterator[Binned]:
    (name, kind, _), column = rows.schema[place], rows.columns[place]
    if kind is Type.LABELS:
        choices = answers(rows, place)
        # A miner that was given the table took each combination of answers for an item.
        combinations = (cell for cell in map(name_of, column.cells()[:1000]) if cell and cell not in choices)
        if not any(f"{name}={cell}" in wishes.evidence() for cell in combinations):
            for answer, having in choices.items():
                yield Binned.where(Condition(name, "=", answer), np.isin(column.codes, having), is_exclusive=False)
            return
    is_named = f"{name}=" in wishes.evidence() and f"{name}<=" not in wishes.evidence()
    if (
        kind not in (Type.NUMBER, Type.DATE)
        or is_named
        or _has_few(rows, place, 2 if wishes.for_outcome else FEW_VALUES)
    ):
        yield _by_value(rows, place, wishes)
        return
    ranges = _by_range(rows, place, wishes)
    yield ranges
    if (is_text := (ranges.bins < 0) & ~column.is_blank()).any():  # such as `10+`
        texts, bins = _by_value(rows.keep(is_text), place, wishes), np.full(len(rows), BLANK, np.int32)
        bins[is_text] = texts.bins
        example = column.cell(int(column.codes[is_text.argmax()]))
        notes.append(f"{quote(name)} has text among its numbers, such as {quote(example)}; no range has it")
        yield texts._replace(bins=bins)


def _has_few(rows: Rows, place: int, few: int) -> bool:
    return int(np.count_nonzero(rows.columns[place].used())) <= 100 and len(categories(rows, place).names) <= few


def _by_value(rows: Rows, place: int, wishes: Wishes) -> Binned:
    name, (codes, values, aliases) = rows.schema[place].name, categories(rows, place)
    if wishes.for_outcome:  # a value in one row makes no group
        is_shared = np.bincount(codes[codes >= 0], minlength=len(values)) > 1
        codes = np.append(np.where(is_shared, np.cumsum(is_shared, dtype=np.int32) - 1, BLANK), np.int32(BLANK))[codes]
        values = [value for value, is_kept in zip(values, is_shared, strict=True) if is_kept]
    conditions = [(Condition(name, "=", value), bin, bin + 1) for bin, value in enumerate(values)]
    return Binned(
        codes, len(values), conditions, {f"{name}={alias}": f"{name}={value}" for alias, value in aliases.items()}
    )


def _by_range(rows: Rows, place: int, wishes: Wishes) -> Binned:
    name, unit = rows.schema[place].name, None
    if rows.schema[place].type is Type.DATE:
        from ..reading.times import instants

        times = instants(rows, place, as_written=True)
        days = (known := times[~np.isnat(times)]).astype("M8[D]")
        unit = "M8[D]" if (days == known).all() or len(distinct(days)) > FEW_VALUES else "M8[s]"
        cells = np.where(np.isnat(times), np.nan, times.astype(unit).view(np.int64))
    else:
        cells = numbers(rows, place, strict=False)
    limits = fine_cuts(cells) if wishes.for_outcome else percentiles(cells, _COARSE)
    spelled = map(str, limits.astype(np.int64).view(unit)) if unit else map(name_of, limits.tolist())
    size, conditions = len(limits) + 1, []
    for bin, value in enumerate(spelled, 1):
        conditions += [(Condition(name, "<=", value), 0, bin), (Condition(name, ">", value), bin, size)]
    return Binned(np.where(np.isnan(cells), BLANK, limits.searchsorted(cells)).astype(np.int8), size, conditions)
