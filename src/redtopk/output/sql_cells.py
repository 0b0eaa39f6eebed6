"""Tests of one column in SQL. A loader may have given it any type, so its text shows how to read each cell."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from unicodedata import normalize

import numpy as np
from sqlglot import exp
from sqlglot.expressions import Expr

from ..data.calendar import Weekdays
from ..data.conditions import Condition, Operator
from ..data.errors import UsageError
from ..data.schema import Notation, Type
from ..data.wording import quote
from ..reading.columns import times
from ..reading.columns.cells import MISSING, TRUTH, as_number, is_date
from ..reading.columns.profile import TICKS
from ..reading.columns.table import from_texts
from ..reading.columns.values import as_flag_or_number, meaning
from .sql_dialects import Dialect
from .sql_syntax import among, fails, sql

_LARGEST = 1e308  # stands for infinity
_DAY = 86400
_FIRST_MONDAY = -719162  # 0001-01-01
_BOOLEANS = dict.fromkeys(("t", "y", "on"), True) | dict.fromkeys(("f", "n", "off"), False) | TRUTH
_FLAGS = {False: ["0", "false", "no", "n"], True: ["1", "true", "yes", "y"]}
_IS_NUMBER = """SUBSTRING(LTRIM(:text, '+-.'), 1, 1) BETWEEN '0' AND '9' AND :text NOT LIKE '%.%.%'
    AND RTRIM(LTRIM(LTRIM(:text, '+-'), '.0123456789'), '0123456789') IN ('', 'e', 'e+', 'e-')"""
_NUMBER = f"""CASE WHEN {_IS_NUMBER} THEN CAST(:cell AS DOUBLE)
    WHEN :text IN ('inf', 'infinity') THEN {_LARGEST}
    WHEN :text IN ('-inf', '-infinity') THEN -{_LARGEST} END"""
# The days since 1970, counted in years that start in March. ROUND stands for FLOOR, which SQLite may lack.
_YEAR = "(CAST(SUBSTRING(:iso, 1, 4) AS INT) - CASE WHEN SUBSTRING(:iso, 6, 2) < '03' THEN 1 ELSE 0 END)"
_DAYS = f"""CAST(ROUND({_YEAR} * 365.25 - 0.375) - ROUND(ROUND({_YEAR} * 0.01 - 0.495) * 0.75 + 0.375)
    + ROUND((CAST(SUBSTRING(:iso, 6, 2) AS INT) + 9) % 12 * 30.6) AS INT)
    + CAST(SUBSTRING(:iso, 9, 2) AS INT) - 719469"""
_OFFSET = "REPLACE(LTRIM(SUBSTRING(:text, 20, 20), '.0123456789 Z'), ':', '')"
_SECONDS_IN_UTC = f"""CAST(:days AS BIGINT) * {_DAY} + CAST(SUBSTRING(:iso, 12, 2) AS INT) * 3600
    + CAST(SUBSTRING(:iso, 15, 2) AS INT) * 60 + CAST(SUBSTRING(:iso, 18, 2) AS INT)
    - CASE SUBSTRING({_OFFSET}, 1, 1) WHEN '+' THEN 60 WHEN '-' THEN -60 ELSE 0 END
    * (CAST(SUBSTRING({_OFFSET} || '000', 2, 2) AS INT) * 60 + CAST(SUBSTRING({_OFFSET} || '00000', 4, 2) AS INT))"""


def _as_loaded(names: Iterable[str]) -> set[str]:
    """The names, also with their accents encoded apart, and with the line ends that reading a file makes one."""
    texts = {normalize(form, name) for name in names for form in ("NFC", "NFD")} | set(names)
    return texts | {text.replace("\n", "\r\n") for text in texts}


def _lowered(names: Iterable[str]) -> set[str]:
    """What LOWER makes of the names in their usual letter cases. In SQLite it lowers only ASCII."""
    cased = {text for name in _as_loaded(names) for text in (name, name.upper(), name.title(), name.capitalize())}
    return {text.lower() for text in cased} | {
        re.sub("[A-Z]", lambda letter: letter[0].lower(), text) for text in cased
    }


def _with_decimals(name: str) -> str | None:
    """The text that a decimal type or a time type gives this value, without the zeros that end its fraction."""
    if clock := re.fullmatch(r"(\d\d?)(:\d\d)(:\d\d)?", name):
        return f"{clock[1]:0>2}{clock[2]}{clock[3] or ':00'}."
    if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", name):
        return name.rstrip("0") if "." in name else f"{name}."
    return None


@dataclass(repr=False, eq=False)
class Cell:
    name: str
    notation: Notation
    labels: Collection[str]  # its known values
    dialect: Dialect

    @property
    def column(self) -> Expr:
        # Without the table, SQLite takes an unknown name for a string.
        return exp.column(exp.to_identifier(self.name, quoted=True), "t")

    @property
    def text(self) -> Expr:
        template = (self._is_zoned and self.dialect.as_zoned_text) or self.dialect.as_text
        return sql(f"TRIM({template})", self.dialect.sqlglot, cell=self.column)

    @property
    def _lower(self) -> Expr:
        return exp.Lower(this=self.text)

    @property
    def _is_zoned(self) -> bool:
        """Whether its times are in UTC, which an engine may show in another zone."""
        return any(shape.endswith("0Z") for shape in self.notation.shapes)

    @cached_property
    def _typed_labels(self) -> Counter[str | None]:
        return Counter(map(_with_decimals, set(self.labels)))

    def meets(self, condition: Condition) -> Expr:
        operator, value, kind = condition.operator, condition.text, self.notation.type
        if operator is Operator.MISSING or (operator is Operator.EQUAL and not value):
            return fails(self.is_filled())
        if operator is Operator.UNEQUAL:
            return exp.and_(self.is_filled(), fails(self.meets(condition.opposite())))
        if operator in (Operator.HIGHER, Operator.LOWER):
            raise UsageError(f"SQL cannot test {quote(condition)}, which has no limit. Give the target a condition")
        if operator is Operator.HAS:
            return self._has_answer(value)
        if is_date(value) and (operator.is_order or kind is Type.DATE):
            time = self._time(value)
            return self._compare_times(operator, time, time)
        if kind is Type.DATE and (period := condition.period):
            return self._compare_times(operator, np.datetime64(period.first, "D"), np.datetime64(period.last, "D"))
        if kind is Type.DATE and (weekdays := condition.weekdays):
            return self._is_on(weekdays)
        number = as_number(value)
        if number is not None and (operator.is_order or (kind is Type.NUMBER and not self.notation.is_yes_no)):
            return sql(f":number {operator} :limit", number=self.number(), limit=min(max(number, -_LARGEST), _LARGEST))
        return self._is_label(value)

    def is_filled(self) -> Expr:
        if self.notation.is_exact:
            return self.text.neq("")
        is_filled = among(self._lower, sorted(MISSING)).not_()
        kept = sorted(self.notation.not_missing)
        return exp.or_(is_filled, among(self.text, kept)) if kept else is_filled

    def is_item(self, names: list[str], ignore_case: bool = False) -> Expr:
        """Also where a loader took the names for numbers or times, unless it would have made two labels one."""
        padded = sorted({typed for typed in map(_with_decimals, names) if typed and self._typed_labels[typed] < 2})
        plain = {typed.removesuffix(".") for typed in padded}
        texts = (_lowered(names) if ignore_case else _as_loaded(names)) | plain
        is_item = among(self._lower if ignore_case else self.text, sorted(texts))
        return exp.or_(is_item, among(sql("RTRIM(:text, '0')", text=self.text), padded)) if padded else is_item

    def is_ticked(self) -> Expr:
        """Whether a cell of a one-hot table says yes, or is a number above 0."""
        says_yes = among(self._lower, sorted([*TICKS, *(word for word in TRUTH if TRUTH[word])]))
        return exp.or_(says_yes, sql("SUBSTRING(LTRIM(:text, '+0.,'), 1, 1) BETWEEN '1' AND '9'", text=self.text))

    def _is_label(self, label: str) -> Expr:
        names = [label, *(alias for alias, name in self.notation.aliases.items() if name == label)]
        flag = as_flag_or_number(label)
        if self.notation.is_yes_no and flag in (0, 1):
            names += _FLAGS[bool(flag)]
        elif {_BOOLEANS.get(other.lower()) for other in self.labels} <= {False, True} and label.lower() in _BOOLEANS:
            names += _FLAGS[_BOOLEANS[label.lower()]][:2]  # as a boolean type shows it
        return self.is_item(names, ignore_case=not self.notation.is_exact and _has_any_case(label))

    def _has_answer(self, answer: str) -> Expr:
        """Whether a multiple choice has it. REPLACE looks for it, since LIKE would take its `%` for a wildcard."""
        mark, any_case = self.notation.mark or ",", _has_any_case(answer)
        cell = self._lower if any_case else self.text
        for spaces in (" " * width for width in (8, 4, 2, 1)):
            cell = _replaced(_replaced(cell, mark + spaces, mark), spaces + mark, mark)
        cell = sql("(:mark || :cell || :mark)", mark=mark, cell=cell)
        spellings = sorted(_lowered([answer]) if any_case else _as_loaded([answer]))
        return exp.or_(*(_replaced(cell, mark + text + mark, "").neq(cell) for text in spellings))

    def number(self) -> Expr:
        """NULL for any other text, of which one database would make 0, and another an error."""
        if self.notation.unit:
            raise UsageError(
                f"SQL has no one way to compare the durations in {quote(self.name)}. "
                "Store them as numbers of seconds, and mine again"
            )
        plain = self._plain_number()
        if plain == self.text and not self.notation.is_yes_no:  # a float's text may have fewer digits than it has
            return sql(_NUMBER, text=self._lower, cell=self.column)
        return sql(_NUMBER, text=sql("LOWER(TRIM(:text))", text=plain), cell=plain)

    def _plain_number(self) -> Expr:
        """The text without its currency, percent sign and thousands, and with a point as its decimal mark."""
        text, has_comma = self.text, self.notation.decimal_comma
        signs = {sign for shape in self.notation.shapes for sign in re.findall(r"[^\W\d]{2,}|[^-+.0eE]", shape)}
        if has_comma:
            signs.discard(",")
        elif signs:
            signs.add(",")  # later amounts may be the first to reach a thousand
        for sign in sorted(signs, key=lambda sign: (-len(sign), sign)):
            text = _replaced(text, sign, "-" if sign in "(−" else "")
        with_point = """CASE WHEN :text LIKE '%,%' OR (:text LIKE '%.___' AND :text NOT LIKE '0.%')
            THEN REPLACE(REPLACE(:text, '.', ''), ',', '.') ELSE :text END"""
        return sql(with_point, text=text) if has_comma else text

    def _unreadable(self) -> UsageError:
        return UsageError(
            f"SQL cannot read the dates in {quote(self.name)} as they are written. "
            "Write them as 2024-03-01 or 2024-03-01 09:30, with no zone, and mine again"
        )

    def _time(self, value: str) -> np.datetime64:
        if re.search(r":\d\d ?[-+]", value):
            raise self._unreadable()
        ticks = times.parse(from_texts([value]), True, lambda *_: self._unreadable(), self.notation.date_order)
        return ticks.view("M8[us]").astype("M8[s]" if ":" in value else "M8[D]")[0]

    def _compare_times(self, operator: Operator, first: np.datetime64, last: np.datetime64) -> Expr:
        """With the days or the seconds from the first to the last. ISO text sorts as time does."""
        tests = {Operator.EQUAL: "BETWEEN :first AND :last", Operator.BELOW: "< :first", Operator.AT_LEAST: ">= :first"}
        template = ":time " + tests.get(operator, f"{operator} :last")
        if self._is_zoned:
            start, stop = np.array([first, last + 1], "M8[s]").view(np.int64).tolist()
            return sql(template, time=self._seconds(), first=start, last=stop - 1)
        low, high = (str(end).replace("T", " ") for end in (first, last))
        return sql(template, time=self._iso(has_time=":" in low), first=low, last=high)

    def _is_on(self, weekdays: Weekdays) -> Expr:
        time, unit = (self._seconds(), _DAY) if self._is_zoned else (self._days(), 1)
        since, length = -(_FIRST_MONDAY + weekdays.first - 7), (weekdays.last - weekdays.first) % 7 + 1
        return sql("(:time + :since) % :week < :days", time=time, since=since * unit, week=7 * unit, days=length * unit)

    def _days(self) -> Expr:
        difference = "DATEDIFF(CAST(:iso AS DATE), CAST('1970-01-01' AS DATE), DAY)"
        return sql(difference if self.dialect.subtracts_dates else _DAYS, iso=self._iso(has_time=False))

    def _seconds(self) -> Expr:
        return sql(_SECONDS_IN_UTC, days=self._days(), iso=self._iso(has_time=True), text=self.text)

    def _iso(self, has_time: bool) -> Expr:
        iso = "SUBSTRING(:text, 1, 10)"
        if has_time:
            clock = "REPLACE(REPLACE(:text, 'T', ' '), 'Z', '')"
            iso = f"SUBSTRING({clock} || SUBSTRING('0000-00-00 00:00:00', LENGTH({clock}) + 1, 19), 1, 19)"
        cases = [sql(f"IF(:text LIKE '____-__-__%', {iso})", text=self.text)]
        for shape in self.notation.shapes:
            if re.fullmatch(r"0000-00-00([T ][0:.]+Z?)?", shape):
                continue
            parts = re.fullmatch(r"(0+)([-/.])0+\2(0+)( [0:.]+ ?([ap]m)?)?", shape, re.IGNORECASE)
            order = "ymd" if shape.startswith("0000") else self.notation.date_order
            if has_time or not parts or not order:
                raise self._unreadable()
            year = parts[1] if order == "ymd" else parts[3]
            for month, day in product((2, 1), repeat=2):
                cases.append(self._as_iso(order, parts[2], {"y": len(year), "m": month, "d": day}))
        return exp.Case(ifs=list(dict.fromkeys(cases)))

    def _as_iso(self, order: str, mark: str, widths: dict[str, int]) -> Expr:
        """The branch of a CASE for the dates whose year, month and day have this order and these widths."""
        start, parts = 1, {}
        for part in order:
            parts[part] = f"SUBSTRING(:text, {start}, {widths[part]})"
            start += widths[part] + 1
        if widths["y"] == 2:
            parts["y"] = f"CASE WHEN {parts['y']} < '70' THEN '20' ELSE '19' END || {parts['y']}"
        month, day = (f"'{'-'.ljust(3 - widths[part], '0')}' || {parts[part]}" for part in "md")
        shape = mark.join("_" * widths[part] for part in order) + " %"
        return sql(f"IF(:text || ' ' LIKE :shape, {parts['y']} || {month} || {day})", text=self.text, shape=shape)


def _replaced(text: Expr, old: str, new: str) -> Expr:
    return sql("REPLACE(:text, :old, :new)", text=text, old=old, new=new)


def _has_any_case(label: str) -> bool:
    return meaning(label.upper()) == meaning(label.lower())
