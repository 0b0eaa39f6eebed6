"""Each basket's day, hour and places. Parts of an input read their labels, and all of them together settle the rest."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..data.calendar import week_of
from ..data.contexts import Context, Division
from ..data.errors import InputError
from ..data.schema import Role
from ..data.transactions import Provenance
from ..data.vocabulary import name_of
from ..reading.columns.cells import is_date
from ..reading.columns.column import Column
from ..reading.columns.profile import CLOCK
from ..reading.columns.rows import Rows
from ..reading.columns.table import from_numpy, from_texts
from ..reading.columns.times import parse
from ..reading.columns.values import meaning, numbers_of_values
from ..reading.recognition.contexts import MOST_MIXED

_BASKETS_A_PLACE = 100  # on average, at least
_BASKETS_A_CELL = 5  # likewise, where columns are crossed
_MOST_PLACES = 100_000  # values of one column


class Labelled(NamedTuple):
    """One column in one part of the input."""

    column: str
    is_time: bool
    values: list[str]  # the last is the empty one
    mixed: int  # baskets with several
    codes: np.ndarray  # of each basket

    def without_codes(self) -> "Labelled":
        return self._replace(codes=self.codes[:0])


class ValueCodes(NamedTuple):
    """A number for each value of one labelled column."""

    position: int  # of the column
    numbers: dict[str, int]

    @classmethod
    def by(cls, position: int, values: Sequence[str], key: Callable[[str], object]) -> "ValueCodes":
        """Values with the same key share a number."""
        seen: dict[object, int] = {}
        return cls(position, {value: seen.setdefault(key(value), len(seen)) for value in values})

    @property
    def size(self) -> int:
        return max(self.numbers.values()) + 1

    def of(self, columns: Sequence[Labelled]) -> np.ndarray:
        own = columns[self.position]
        return np.array([self.numbers.get(value, 0) for value in own.values], np.int32)[own.codes]


class Coding:
    """The contexts of a whole input, and how any part of it finds its baskets' values."""

    def __init__(self, parts: Sequence[Sequence[Labelled]], baskets: int) -> None:
        self.contexts = [Context(Division.WHOLE, "", slice(0, 1))]
        self._value_codes: list[Sequence[ValueCodes]] = [()]
        weeks, places = None, []
        for position, pieces in enumerate(zip(*parts, strict=True)):
            column = pieces[0].column
            values = sorted({value for piece in pieces for value in piece.values})
            if sum(piece.mixed for piece in pieces) > MOST_MIXED * baskets or not all(p.values for p in pieces):
                continue
            if pieces[0].is_time:
                if self._add_time(Division.DAY, column, position, values, _day):
                    weeks = _weeks(position, values)
                self._add_time(Division.HOUR, column, position, values, _hour)
            elif 1 < len({*map(meaning, values)} - {""}) <= baskets / _BASKETS_A_PLACE:
                places.append((column, ValueCodes.by(position, values, meaning)))
        crossed: list[ValueCodes] = []
        for column, place in places:
            self._add(Division.PLACE, column, place)
            if weeks and _size([weeks, place]) <= baskets / _BASKETS_A_CELL:
                self._add(Division.WEEK_AND_PLACE, column, weeks, place)
            if _size([*crossed, place]) <= baskets / _BASKETS_A_CELL:
                crossed.append(place)
        if len(crossed) > 1:  # a store and a channel may each have a range of their own
            self._add(Division.PLACE, places[0][0], *crossed)
        if len(self.contexts) == 1:
            self.contexts = []

    def _add_time(
        self, division: Division, column: str, position: int, values: list[str], key: Callable[[str], str]
    ) -> bool:
        """Only the first column with several days counts, and likewise with hours."""
        is_first = len({*map(key, values)} - {""}) > 1 and all(
            context.division is not division for context in self.contexts
        )
        if is_first:
            self._add(division, column, ValueCodes.by(position, values, key))
        return is_first

    def _add(self, division: Division, column: str, *crossed: ValueCodes) -> None:
        start = self.contexts[-1].values.stop
        self.contexts.append(Context(division, column, slice(start, start + _size(crossed))))
        self._value_codes.append(crossed)

    def values_of(self, columns: Sequence[Labelled]) -> np.ndarray | None:
        """A row for each context, with the value of each basket."""
        if not self.contexts:
            return None
        values = np.zeros((len(self.contexts), len(columns[0].codes)), np.int32)
        for row, context, crossed in zip(values, self.contexts, self._value_codes, strict=True):
            for codes in crossed:
                row[:] = row * codes.size + codes.of(columns)
            row += context.values.start
        return values.astype(np.min_scalar_type(self.contexts[-1].values.stop))

    def mark(self, provenance: Provenance) -> None:
        """Show in the schema that its columns are used."""
        used = {context.column for context in self.contexts}
        provenance.reading = provenance.reading.with_role(used, Role.ATTRIBUTE)


def labelled(rows: Rows, col: int, baskets: int) -> Labelled:
    """A column's value in each basket. Times are cut to the hour, and a column of too many places gets no values."""
    column, title, has_times = rows.columns[col], rows.sample.titles[col], rows.sample.columns[col].are_times
    if has_times:
        times = column.values
        if unit := rows.sample.columns[col].ticks_per_second:
            seconds = np.nan_to_num(numbers_of_values(rows, col) / unit, posinf=0, neginf=0)
            times = from_numpy(seconds).view(pa.timestamp("s"))
        hours = Column.encode(pc.replace_substring_regex(times.cast(pa.string()), r":[\d:.]+", ":00"))
        column = Column(hours.codes[column.codes], hours.values)
    elif len(column.values) > _MOST_PLACES:
        return Labelled(title, False, [], 0, np.zeros(baskets, np.int8))
    column = column.distinct()
    values = [*map(name_of, column.cells()), ""]
    codes = column.known_codes()
    firsts, is_mixed = rows.by_transaction(codes)
    if has_times and is_mixed.any():  # only a change of day counts
        days = np.append(np.unique(list(map(_day, values[:-1])), return_inverse=True)[1], -1)
        _, is_mixed = rows.by_transaction(days[codes])
    return Labelled(title, has_times, values, int(is_mixed.sum()), firsts)


def _size(crossed: Sequence[ValueCodes]) -> int:
    return math.prod(codes.size for codes in crossed)


def _day(time: str) -> str:
    return CLOCK.sub("", time).rstrip("T ,")


def _hour(time: str) -> str:
    clock = CLOCK.search(time)
    return clock[0].partition(":")[0] + "pm" * ("pm" in time.lower()) if clock else ""


def _weeks(position: int, times: list[str]) -> ValueCodes | None:
    """Weeks start on Monday. There are none if the dates do not show which part is the day."""
    days = sorted(filter(is_date, {*map(_day, times)}))
    try:
        ticks = parse(from_texts(days), True, lambda is_bad, cause: InputError(cause))
    except InputError:
        return None
    weeks = dict(zip(days, week_of(ticks // 86_400_000_000).tolist(), strict=True))
    return ValueCodes.by(position, times, lambda time: weeks.get(_day(time)))
