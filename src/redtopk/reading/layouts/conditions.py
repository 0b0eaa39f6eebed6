"""`COLUMN=VALUE` and its kin, which choose rows and targets."""

import operator
import re
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...data.errors import UsageError
from ...data.vocabulary import fold, name_of
from ...data.wording import option, quote, suggest
from ..cells import ABSENT, as_number, truth
from ..sample import Sample

if TYPE_CHECKING:
    from ..columns import Rows

_OPERATOR = r"!=|<=|>=|==|[=<>]"
_ORDERS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}
_DATE = r"\d{4}-\d\d-\d\d"


class Condition(NamedTuple):
    column: int
    operator: str  # empty for a bare column name
    value: str
    named_by: str

    @classmethod
    def parse(cls, text: str, sample: Sample, named_by: str) -> "Condition":
        """A column's name may itself hold an operator, so the first split that names a column counts."""
        text = str(text).strip()
        splits = [(text[: m.start()].strip(), m[0], text[m.end() :].strip()) for m in re.finditer(_OPERATOR, text)]
        if named_by == "target" and (text in sample.names or not splits):
            return cls(sample.column(text, named_by), "", "", named_by)
        if not splits:
            raise UsageError(
                f"{option(named_by)} takes a condition such as Country=France or age>=18, not {quote(text)}"
            )
        name, sign, value = next((split for split in splits if sample.lookup(split[0]) is not None), splits[0])
        return cls(
            sample.column(name, named_by),
            sign.replace("==", "="),
            re.sub(r"""^(['"])(.*)\1$""", r"\2", value),
            named_by,
        )

    def spell(self, sample: Sample) -> str:
        return f"{sample.names[self.column]}{self.operator}{self.value}"

    def evaluate(self, rows: "Rows") -> tuple[np.ndarray, np.ndarray]:
        """Where it holds, and where the cell says either way. `COLUMN=` holds where the cell is empty."""
        if self.operator in ("=", "!=") and not (
            re.match(_DATE, self.value) and rows.sample.columns[self.column].are_dates
        ):
            return self._equality(rows)
        if re.match(_DATE, self.value):
            from .times import instants, parse_instant

            cells, wanted = instants(rows, self.column), parse_instant(self.value, self.named_by)
            known = ~np.isnat(cells)
            if re.fullmatch(_DATE, self.value):  # a day stands for all its times
                cells, wanted = cells.astype("M8[D]"), wanted.astype("M8[D]")
        elif (wanted := as_number(self.value)) is not None:
            cells = rows.numbers(self.column)
            known = ~np.isnan(cells)
        else:
            raise UsageError(
                f"{option(self.named_by)}: {self.operator} compares numbers or ISO dates, not {quote(self.value)}"
            )
        return _ORDERS[self.operator](cells, wanted) & known, known

    def _equality(self, rows: "Rows") -> tuple[np.ndarray, np.ndarray]:
        column = rows.distinct(self.column)
        names = list(map(name_of, column.cells()))
        known = np.array([name not in ABSENT or name == self.value for name in names], bool)
        if not self.value:
            equal, known = np.array([name in ABSENT for name in names], bool), known | True
        else:
            for spelling in (str, fold, _meaning):
                if (equal := np.array([spelling(name) == spelling(self.value) for name in names], bool)).any():
                    break
            else:
                values = suggest(self.value, sorted(set(names) - ABSENT), "values")
                where = f"{option(self.named_by)} {quote(self.spell(rows.sample))}"
                raise rows.sample.origin.error(None, f"{where}: no row has this value. {values}")
        return ((equal == (self.operator == "=")) & known).take(column.codes), known.take(column.codes)


def _meaning(name: str) -> Any:
    """So that 1, 1.0 and True are one value."""
    return next((value for value in (truth(name), as_number(name)) if value is not None), name)
