"""The conditions on a column, and the bins of which they are made."""

from collections.abc import Iterator, Mapping
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..data.calendar import Weekdays, weekday_of
from ..data.conditions import Condition, Operator, heads_in
from ..data.csr import distinct, run_starts
from ..data.notes import Note
from ..data.schema import Type
from ..data.transactions import Scale
from ..data.vocabulary import BLANK, name_of, plain
from ..data.wording import quote
from ..reading.columns.cells import FEW_VALUES
from ..reading.columns.conditions import holds, holds_as_typed
from ..reading.columns.rows import Rows
from ..reading.columns.times import instants
from ..reading.columns.values import MOST_SPELLINGS, answers, categories, numbers_of_values
from ..reading.question import Needs

# The percentiles at which numbers are cut.
_COARSE = np.array([10, 25, 50, 75, 90])
_FINE = np.array([5, 10, 25, 50, 75, 90, 95])
_QUARTILES = np.array([25, 50, 75])
_FEWEST_DAYS = 15  # from which each weekday can recur
_DOMINANT = 1 / 2  # a value that fills more than this share of a column is cut off from the rest


class Binned(NamedTuple):
    bins: np.ndarray  # of each row, or BLANK
    size: int
    conditions: list[tuple[Condition, int, int]]  # each holds from one bin to before another
    aliases: Mapping[str, str] = {}
    is_exclusive: bool = True  # whether a pattern can have only one of its column's conditions, or a range
    scale: Scale | None = None

    @classmethod
    def where(cls, condition: Condition, flags: np.ndarray, is_exclusive: bool = True) -> "Binned":
        return cls(flags.astype(np.int8) - 1, 1, [(condition, 0, 1)], {}, is_exclusive)


def percentiles(numbers: np.ndarray, percents: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """The distinct percentiles of some numbers, as values that occur, without the largest."""
    values, counts = _tallied(numbers, weights)
    found = distinct(_at(values, counts, percents)) if len(values) else values
    return found[found < values[-1:]]


def _tallied(numbers: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The distinct numbers in order, and how many rows have each."""
    is_known = ~np.isnan(numbers)
    if weights is None or (weights == 1).all():
        return np.unique(numbers[is_known], return_counts=True)
    numbers, weights = numbers[is_known], weights[is_known]
    order = numbers.argsort()
    numbers, weights = numbers.take(order), weights.take(order).astype(np.int64)
    starts = np.flatnonzero(run_starts(numbers))
    return (numbers, weights) if len(starts) == len(numbers) else (numbers[starts], np.add.reduceat(weights, starts))


def _at(values: np.ndarray, counts: np.ndarray, percents: np.ndarray) -> np.ndarray:
    return values[(100 * counts.cumsum()).searchsorted(percents * counts.sum())]


def fine_cuts(numbers: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """The limits of a group's conditions on these numbers. A dominant value, such as 0, gets a bin of its own."""
    values, counts = _tallied(numbers, weights)
    if len(values) <= FEW_VALUES:
        return values[:-1]
    cuts, usual = [_at(values, counts, _FINE)], counts.argmax()
    if counts[usual] > _DOMINANT * counts.sum():
        cuts += [values[: usual + 1][-2:], _at(np.delete(values, usual), np.delete(counts, usual), _QUARTILES)]
    found = distinct(np.concatenate(cuts))
    return found[found < values[-1]]


def bins_of(rows: Rows, col: int, needs: Needs, notes: list[Note]) -> Iterator[Binned]:
    """A column's own conditions, and then any others on it that patterns name."""
    name, kind, _ = rows.schema[col]
    own = list(_own_bins(rows, col, needs, notes))
    if needs.for_outcome:
        is_blank = rows.columns[col].is_blank()
        if is_blank.any():
            own.append(Binned.where(Condition(name, Operator.MISSING), is_blank))
    yield from own
    named = needs.conditions_on(rows.schema[col])
    heads = heads_in(needs.patterns.start(), name)
    if not named and not heads:
        return
    known = {str(condition) for binned in own for condition, _, _ in binned.conditions}
    for condition in named:
        if str(condition) not in known:
            yield Binned.where(condition, holds(condition, rows), kind is not Type.LABELS)
    known.update(alias for binned in own for alias in binned.aliases)
    for condition in heads:
        if str(condition) not in known:
            flags = holds_as_typed(condition, rows)
            if flags.any():
                yield Binned.where(condition, flags)


def _own_bins(rows: Rows, col: int, needs: Needs, notes: list[Note]) -> Iterator[Binned]:
    name, kind, _ = rows.schema[col]
    column = rows.columns[col]
    if kind is Type.LABELS:
        choices = answers(rows, col)
        # A miner that was given the table took each combination of answers for an item.
        combinations = (cell for cell in map(name_of, column.cells()[:1000]) if cell and cell not in choices)
        if not any(f"{name}={cell}" in needs.patterns.start() for cell in combinations):
            for answer, having in choices.items():
                yield Binned.where(
                    Condition(name, Operator.HAS, answer), np.isin(column.codes, having), is_exclusive=False
                )
            return
    is_named = (
        not (kind is Type.DATE and needs.for_outcome)
        and f"{name}=" in needs.patterns.start()
        and f"{name}<=" not in needs.patterns.start()
    )
    if kind not in (Type.NUMBER, Type.DATE) or is_named or has_few_values(rows, col, needs):
        yield _by_value(rows, col, needs)
        return
    ranges = _by_range(rows, col, needs)
    yield ranges
    if needs.for_outcome and kind is Type.DATE and ranges.scale:
        yield from _by_weekday(name, ranges.scale)
    is_text = (ranges.bins < 0) & ~column.is_blank()
    if is_text.any():  # such as `10+`
        texts = _by_value(rows.keep(is_text), col, needs)
        bins = np.full(len(rows), BLANK, np.int32)
        bins[is_text] = texts.bins
        example = column.cell(int(column.codes[is_text.argmax()]))
        notes.append(f"{quote(name)} has text among its numbers, such as {quote(example)}; no range has it")
        yield texts._replace(bins=bins)


def _by_weekday(name: str, scale: Scale) -> Iterator[Binned]:
    if len(distinct(scale.days[~np.isnan(scale.days)])) >= _FEWEST_DAYS:
        runs = [*(Weekdays(day, day) for day in range(7)), Weekdays(5, 6)]
        conditions = [(Condition(name, Operator.EQUAL, str(run)), run.first, run.last + 1) for run in runs]
        yield Binned(np.nan_to_num(weekday_of(scale.days), nan=BLANK).astype(np.int8).take(scale.codes), 7, conditions)


def has_few_values(rows: Rows, col: int, needs: Needs) -> bool:
    """Whether a column of numbers or dates has so few values that each is taken as a label."""
    if len(distinct(rows.columns[col].codes[:1000])) > MOST_SPELLINGS:  # the first rows mostly tell
        return False
    spellings = int(np.count_nonzero(rows.columns[col].used()))
    few = 2 if needs.for_outcome else FEW_VALUES
    return spellings <= MOST_SPELLINGS and len(categories(rows, col).names) <= few


def _by_value(rows: Rows, col: int, needs: Needs) -> Binned:
    name = rows.schema[col].name
    codes, values, aliases = categories(rows, col)
    if needs.for_outcome:  # a value in one row makes no group
        is_shared = np.bincount(codes + np.intp(1), rows.weights, len(values) + 1)[1:] > 1
        if not is_shared.all():
            kept = np.where(is_shared, np.cumsum(is_shared, dtype=np.int32) - 1, BLANK)
            codes = np.append(kept, np.int32(BLANK)).take(codes)
            values = list(compress(values, is_shared))
    conditions = [(Condition(name, Operator.EQUAL, value), bin, bin + 1) for bin, value in enumerate(values)]
    other_names = {f"{name}={alias}": f"{name}={value}" for alias, value in aliases.items()}
    return Binned(codes.astype(np.min_scalar_type(-len(values) - 1)), len(values), conditions, other_names)


def _by_range(rows: Rows, col: int, needs: Needs) -> Binned:
    name, column, unit = rows.schema[col].name, rows.columns[col], None
    counts = column.tally(rows.weights)
    if rows.schema[col].type is Type.DATE:
        times = instants(rows, col, as_written=True)
        known = times[~np.isnat(times)]
        days = known.astype("M8[D]")
        unit = "M8[D]" if (days == known).all() or len(distinct(days)) > FEW_VALUES else "M8[s]"
        by_code = np.full(len(column.values), np.nan)
        by_code[column.codes] = np.where(np.isnat(times), np.nan, times.astype(unit).view(np.int64))
    else:
        by_code = np.where(counts > 0, numbers_of_values(rows, col), np.nan)
    limits = fine_cuts(by_code, counts) if needs.for_outcome else percentiles(by_code, _COARSE, counts)
    values = map(str, limits.astype(np.int64).view(unit)) if unit else map(plain, limits.tolist())
    size, conditions = len(limits) + 1, []
    for bin, value in enumerate(values, 1):
        conditions.append((Condition(name, Operator.AT_MOST, value), 0, bin))
        conditions.append((Condition(name, Operator.ABOVE, value), bin, size))
    bins = (by_code > limits[:, None]).sum(axis=0, dtype=np.int8)  # for so few limits, quicker than a search
    bins[np.isnan(by_code)] = BLANK
    return Binned(bins.take(column.codes), size, conditions, scale=Scale(column.codes, by_code, unit))
