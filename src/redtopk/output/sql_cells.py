"""Tests of one column in SQL. Each starts from the cell's text, since a loader may have given the column any type."""

import re
from collections.abc import Iterable, Mapping
from itertools import product
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from ..data.calendar import Period, spell_day
from ..data.conditions import Condition, Operator
from ..data.errors import UsageError
from ..data.schema import Field, Notation, Type
from ..data.wording import quote
from ..reading.columns import times
from ..reading.columns.cells import MISSING, TRUTH, as_number, is_date
from ..reading.columns.profile import TICKS
from ..reading.columns.table import from_texts
from ..reading.columns.values import as_flag_or_number, meaning
from .sql_text import among, identifier, literal

_SHOWN_DIGITS = 15  # of a float, when SQLite makes text of it
_LARGEST = 1e308  # stands for infinity
_FLAGS = {False: ["0", "false", "no"], True: ["1", "true", "yes"]}
_AS_BOOLEAN = {"t": "true", "yes": "true", "f": "false", "no": "false"}  # DuckDB loads them so
_MISSING_WORDS = ", ".join(f"'{word}'" for word in sorted(MISSING))
_MISSING_LETTERS = "".join(sorted(set("".join(MISSING))))  # no number starts with one


def _as_loaded(names: Iterable[str]) -> set[str]:
    """The names, and the texts that they have if a loader took them for numbers, or encoded their accents apart."""
    texts = {normalize(form, name) for name in names for form in ("NFC", "NFD")} | set(names)
    texts |= {text.replace("\n", "\r\n") for text in texts}  # reading a file makes the two one
    floats = {str(float(text)) for text in texts if re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d+)?", text)}
    return texts | floats | {_AS_BOOLEAN[text.lower()] for text in texts if text.lower() in _AS_BOOLEAN}


def _lowered(names: Iterable[str]) -> set[str]:
    """What LOWER makes of the names in their usual letter cases. In SQLite it lowers only ASCII."""
    cased = {text for name in _as_loaded(names) for text in (name, name.upper(), name.title(), name.capitalize())}
    return {text.lower() for text in cased} | {
        re.sub("[A-Z]", lambda letter: letter[0].lower(), text) for text in cased
    }


class Cell(NamedTuple):
    name: str
    notation: Notation

    @classmethod
    def of(cls, field: Field, notations: Mapping[str, Notation]) -> "Cell":
        return cls(field.name, notations.get(field.name) or Notation(field.type))

    @property
    def column(self) -> str:
        return f"t.{identifier(self.name)}"  # without the table, SQLite takes an unknown name for a string

    @property
    def text(self) -> str:
        return f"TRIM(CAST({self.column} AS VARCHAR))"

    def meets(self, condition: Condition) -> str:
        operator, value, kind = condition.operator, condition.text, self.notation.type
        if operator is Operator.MISSING or (operator is Operator.EQUAL and not value):
            return f"({self.is_filled()}) IS NOT TRUE"
        if operator is Operator.UNEQUAL:
            return f"{self.is_filled()} AND ({self.meets(condition.opposite())}) IS NOT TRUE"
        if operator in (Operator.HIGHER, Operator.LOWER):
            raise UsageError(f"SQL cannot test {quote(condition)}, which has no limit. Give the target a condition")
        if operator is Operator.HAS:
            return self._has_answer(value)
        if kind is Type.DATE and not is_date(value) and (period := condition.period):
            return self._in_period(operator, period)
        if is_date(value) and (operator.is_order or kind is Type.DATE):
            return self._compare_date(operator, value)
        number = as_number(value)
        if number is not None and (operator.is_order or (kind is Type.NUMBER and not self.notation.is_yes_no)):
            return self._compare_number(operator, number)
        return self._is_label(value)

    def is_filled(self) -> str:
        if self.notation.is_exact:
            return f"{self.text} <> ''"
        is_filled = f"LOWER({self.text}) NOT IN ({_MISSING_WORDS})"
        if self.notation.not_missing:
            return f"({is_filled} OR {among(self.text, self.notation.not_missing)})"
        return is_filled

    def is_item(self, names: list[str], ignore_case: bool = False) -> str:
        return among(f"LOWER({self.text})", _lowered(names)) if ignore_case else among(self.text, _as_loaded(names))

    def is_ticked(self) -> str:
        """Whether a cell of a one-hot table says yes, or is a number above 0."""
        says_yes = among(f"LOWER({self.text})", [*TICKS, *(word for word in TRUTH if TRUTH[word])])
        return f"{says_yes} OR SUBSTR(LTRIM({self.text}, '+0.,'), 1, 1) BETWEEN '1' AND '9'"

    def _is_label(self, label: str) -> str:
        names = [label, *(alias for alias, name in self.notation.aliases.items() if name == label)]
        flag = as_flag_or_number(label)
        if self.notation.is_yes_no and flag in (0, 1):
            names += _FLAGS[bool(flag)]
        return self.is_item(names, ignore_case=not self.notation.is_exact and _has_any_case(label))

    def _has_answer(self, answer: str) -> str:
        """Whether a multiple choice has it. REPLACE looks for it, since LIKE would take its `%` for a wildcard."""
        mark, any_case = self.notation.mark or ",", _has_any_case(answer)
        cell = f"LOWER({self.text})" if any_case else self.text
        for spaced in (f"{mark} ", f" {mark}"):
            cell = f"REPLACE({cell}, {literal(spaced)}, {literal(mark)})"
        cell = f"({literal(mark)} || {cell} || {literal(mark)})"
        spellings = sorted(_lowered([answer]) if any_case else _as_loaded([answer]))
        return "(" + " OR ".join(f"REPLACE({cell}, {literal(mark + s + mark)}, '') <> {cell}" for s in spellings) + ")"

    def number(self) -> str:
        """NULL for any other text, of which one database would make 0, and another an error."""
        if self.notation.unit:
            raise UsageError(
                f"SQL has no one way to compare the durations in {quote(self.name)}. "
                "Store them as numbers of seconds, and mine again"
            )
        text = self._plain_number()
        if not self.notation.has_text:
            return f"CAST(NULLIF(LTRIM(LOWER({text}), '{_MISSING_LETTERS}'), '') AS DOUBLE PRECISION)"
        text = f"LOWER(TRIM({text}))"
        ends_in_digit = f"SUBSTR({text}, LENGTH({text})) BETWEEN '0' AND '9'"
        has_no_more = f"SUBSTR(LTRIM(LTRIM({text}, '+-'), '.0123456789'), 1, 2) IN ('', 'e+', 'e-')"
        lines = [
            f"CASE WHEN {text} = 'inf' THEN {_LARGEST} WHEN {text} = '-inf' THEN {-_LARGEST}",
            f"WHEN {ends_in_digit}",
            f"AND {has_no_more}",
            f"THEN CAST({text} AS DOUBLE PRECISION) END",
        ]
        return "\n        ".join(lines)

    def _plain_number(self) -> str:
        """The text without its currency, percent sign and thousands, and with a point as its decimal mark."""
        text, has_comma = f"CAST({self.column} AS VARCHAR)", self.notation.decimal_comma
        signs = {sign for shape in self.notation.shapes for sign in re.findall(r"[^\W\d]{2,}|[^-+.0eE]", shape)}
        if has_comma:
            signs.discard(",")
        elif signs:
            signs.add(",")  # later amounts may be the first to reach a thousand
        for sign in sorted(signs, key=lambda sign: (-len(sign), sign)):
            text = f"REPLACE({text}, {literal(sign)}, {literal('-' if sign in '(−' else '')})"
        if not has_comma:
            return text
        has_thousands = f"{text} LIKE '%,%' OR ({text} LIKE '%.___' AND {text} NOT LIKE '0.%')"
        return f"CASE WHEN {has_thousands} THEN REPLACE(REPLACE({text}, '.', ''), ',', '.') ELSE {text} END"

    def _compare_number(self, operator: Operator, limit: float) -> str:
        """A limit is a value of the column. One with many digits is widened, so that it still holds once rounded."""
        number = self.number()
        limit = float(np.clip(limit, -_LARGEST, _LARGEST))
        if float(f"{limit:.{_SHOWN_DIGITS}g}") == limit or (limit.is_integer() and abs(limit) < 2**53):
            return f"{number} {operator} {str(limit).removesuffix('.0')}"
        margin = abs(limit) * 10 ** (1 - _SHOWN_DIGITS)
        if operator is Operator.EQUAL:
            return f"{number} BETWEEN {limit - margin} AND {limit + margin}"
        is_upper = operator in (Operator.AT_MOST, Operator.ABOVE)
        return f"{number} {operator} {limit + margin if is_upper else limit - margin}"

    def _in_period(self, operator: Operator, period: Period) -> str:
        first, last = spell_day(period.first), spell_day(period.last)
        if operator is Operator.EQUAL:
            return f"{self._compare_date(Operator.AT_LEAST, first)} AND {self._compare_date(Operator.AT_MOST, last)}"
        return self._compare_date(operator, first if operator in (Operator.BELOW, Operator.AT_LEAST) else last)

    def _compare_date(self, operator: Operator, value: str) -> str:
        """As ISO text, which sorts as time does. A day is all its times."""
        refusal = UsageError(
            f"SQL cannot read the dates in {quote(self.name)} as they are written. "
            "Write them as 2024-03-01 or 2024-03-01 09:30, with no zone, and mine again"
        )
        if re.search(r":\d\d ?[-+]", value):
            raise refusal
        ticks = times.parse(from_texts([value]), True, lambda *_: refusal, self.notation.date_order)
        has_time = ":" in value
        limit = str(ticks.view("M8[us]").astype("M8[s]" if has_time else "M8[D]")[0]).replace("T", " ")
        iso = self.text
        if has_time:
            iso = f"REPLACE({iso}, 'T', ' ') || SUBSTR('0000-00-00 00:00:00', LENGTH({iso}) + 1)"
        cases = [f"WHEN {self.text} LIKE '____-__-__%' THEN SUBSTR({iso}, 1, {len(limit)})"]
        for shape in self.notation.shapes:
            if re.fullmatch(r"0000-00-00([T ][0:.]+Z?)?", shape):
                continue
            parts = re.fullmatch(r"(0+)([-/.])0+\2(0+)( [0:.]+ ?([ap]m)?)?", shape, re.IGNORECASE)
            order = "ymd" if shape.startswith("0000") else self.notation.date_order
            if has_time or not parts or not order:
                raise refusal
            year = parts[1] if order == "ymd" else parts[3]
            for month, day in product((2, 1), repeat=2):
                cases.append(self._as_iso(order, parts[2], {"y": len(year), "m": month, "d": day}))
        return "CASE " + "\n        ".join(dict.fromkeys(cases)) + f" END {operator} {literal(limit)}"

    def _as_iso(self, order: str, mark: str, widths: dict[str, int]) -> str:
        """The branch of a CASE for the dates whose year, month and day have this order and these widths."""
        start, parts = 1, {}
        for part in order:
            parts[part] = f"SUBSTR({self.text}, {start}, {widths[part]})"
            start += widths[part] + 1
        if widths["y"] == 2:
            parts["y"] = f"CASE WHEN {parts['y']} < '70' THEN '20' ELSE '19' END || {parts['y']}"
        month, day = (f"{literal('-'.ljust(3 - widths[part], '0'))} || {parts[part]}" for part in "md")
        shape = mark.join("_" * widths[part] for part in order)
        return f"WHEN {self.text} || ' ' LIKE '{shape} %' THEN {parts['y']} || {month} || {day}"


def _has_any_case(label: str) -> bool:
    return meaning(label.upper()) == meaning(label.lower())
