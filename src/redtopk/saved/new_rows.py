"""The rows of a table that saved picks are applied to."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from ..data.conditions import Condition, Operator
from ..data.csr import CSR
from ..data.errors import InputError
from ..data.schema import Notation, Type
from ..data.transactions import Provenance, Transactions
from ..data.vocabulary import Vocabulary
from ..data.wording import plural, quote, quote_all
from ..reading.columns.column import Labels, is_text
from ..reading.columns.conditions import evaluate, holds
from ..reading.columns.rows import Rows, one_row_each
from ..reading.columns.sample import col_of
from ..reading.columns.table import to_numpy
from ..reading.columns.times import times_of_values
from ..reading.columns.values import as_flag_or_number, has_plain_numbers, labels_of_values, numbers, numbers_of_values
from ..reading.records import Records

# Numbers in which a mark may be the decimal one (1.250), must be (2.5, 0.125, 1250.125), or cannot be (1.250.000).
_TELLING = (r"^\D*[1-9]\d?\d?{0}\d{{3}}\D*$", r"{0}(\d\d?|\d{{4,}})\D*$|(^\D*0?|\d{{4}}){0}\d", r"{0}\d{{3}}[.,]")


class Seen:
    """Tests the parts of an input, and keeps what they have shown. A row that comes again counts once."""

    def __init__(self, conditions: Collection[Condition], filters: Collection[Condition]) -> None:
        self.dates: dict[str, Notation] = {}  # by column, with the order that only the new rows show
        self.telling: dict[tuple[int, str], int] = {}  # by column and kind of number, the line of the first
        self._conditions = conditions
        self._filters = filters
        self._has_known: dict[str, bool] = {}  # by column
        self._last_line = -1
        self._outside = 0

    def read(self, records: Records, provenance: Provenance) -> tuple[Transactions, dict[str, np.ndarray]]:
        """The transactions, and by condition those that meet it. The rows of a table of attributes have no items."""
        rows = records.rows
        if records.assemble:
            found, rows = records.transactions(rows, provenance)
        else:
            found = Transactions(Vocabulary(), CSR.from_sizes(np.zeros(0, np.int32), np.zeros(len(rows), np.intp)))
            if ids := rows.reading.layout.ids:
                found.labels = Labels([rows.columns[col] for col in ids])
        tests = [test for test in self._conditions if col_of(test, rows.sample) in rows.columns and len(found)]
        cols = sorted({col_of(test, rows.sample) for test in tests})
        rows = one_row_each(rows, cols) if cols else rows
        for test in tests:
            _check(test, rows)
        met = {str(test): holds(test, rows) for test in tests}
        for test in (test for test in tests if test.text):
            name = str(test.column)
            self._has_known[name] = self._has_known.get(name) or _has_known_value(test, rows)
        for col in () if records.assemble else cols:
            self._learn(rows, col)
        self._count_outside(records.rows)
        return found, met

    def _learn(self, rows: Rows, col: int) -> None:
        (codes, values), (name, kind, _) = rows.columns[col], rows.schema[col]
        if kind is Type.DATE and is_text(values.type) and not rows.notation(col).date_order:
            with suppress(InputError):  # then only its empty cells are tested
                self.dates[name] = replace(rows.notation(col), date_order=times_of_values(rows, col, True)[1])
        if kind is Type.NUMBER and is_text(values.type):
            marks, kinds = (["[.]"], _TELLING[:2]) if has_plain_numbers(rows, col) else (["[.]", ","], _TELLING)
            for regex in (own.format(mark) for own in kinds for mark in marks):
                if (col, regex) not in self.telling and (
                    has := to_numpy(pc.match_substring_regex(values, regex))
                ).any():
                    self.telling[col, regex] = int(rows.lines[has[codes].argmax()])

    def _count_outside(self, rows: Rows) -> None:
        is_inside = np.ones(len(rows), bool)
        for test in (test for test in self._filters if test.column in rows.sample.titles):
            with suppress(ValueError):  # cells that no pick tests must not stop the run
                is_inside &= _meets_filter(test, rows)
        self._outside += int(np.count_nonzero(~is_inside & (rows.lines.astype(np.int64) > self._last_line)))
        self._last_line = int(rows.lines.max(initial=0))

    def outside(self) -> list[str]:
        """A note on the rows that the filters would have left out."""
        found_in = f"the picks were found in rows with {' and '.join(map(quote, self._filters))}"
        return [f"{found_in}; flagged {plural(self._outside, 'other row')} all the same"] if self._outside else []

    def doubts(self) -> list[str]:
        """A note on the columns whose tests all fail, which would look like an answer."""
        unknown = [test for test in self._conditions if test.text and self._has_known.get(str(test.column)) is False]
        columns = quote_all(dict.fromkeys(test.column for test in unknown))
        return (
            [f"no value in {columns} is one that the picks know; they test {quote_all(unknown, 4)}"] if unknown else []
        )


def _meets_filter(test: Condition, rows: Rows) -> np.ndarray:
    try:
        return evaluate(test, rows, "where").holds
    except InputError:  # a value that these rows lack, or text among their numbers
        return holds(test, rows)


def _has_known_value(test: Condition, rows: Rows) -> bool:
    """Whether a cell is of the kind that it tests. Of a column's labels, the picks know only those that they name."""
    col = col_of(test, rows.sample)
    if rows.notation(col).is_yes_no:
        return any(as_flag_or_number(name) in (0, 1) for name in labels_of_values(rows, col).names)
    if rows.schema[col].type is Type.NUMBER:
        return not np.isnan(numbers_of_values(rows, col)).all()
    if rows.schema[col].type is Type.DATE:
        return not rows.columns[col].blank_values().all()
    return bool(holds(test.opposite() if test.operator is Operator.UNEQUAL else test, rows).any())


def _check(condition: Condition, rows: Rows) -> None:
    """Otherwise days would be compared with seconds, or `0 days 00:05:00` would silently be in no range."""
    if condition.operator in (Operator.HIGHER, Operator.LOWER):
        raise InputError(
            f"{quote(condition)} has no limit to test new rows by; mine again with a condition as the target"
        )
    col = col_of(condition, rows.sample)
    if rows.schema[col].type is not Type.NUMBER:
        return
    if rows.notation(col).unit:
        try:
            numbers(rows, col)
        except InputError as error:
            raise InputError(f"{error}. The picks take this column as durations, or as seconds") from None
    elif rows.columns[col].holds_durations:
        cause = f"{rows.title(col)} holds durations, and the picks' data had numbers; convert them to that unit"
        raise rows.sample.origin.error(None, cause)
