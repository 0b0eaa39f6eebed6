"""What single cells mean: nothing, a number, yes or no, a list."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from ...data.errors import Origin
from ...data.vocabulary import plain
from ...data.wording import quote

MISSING = {"", "na", "n/a", "nan", "<na>", "null", "none", "?", "#n/a", "\\n", "(not set)"}  # in any letter case
FEW_VALUES = 8  # a column with no more is never free text, and is not cut into ranges
# Spreadsheets write TRUE and FALSE in the user's language.
TRUTH = dict.fromkeys(("true", "yes", "wahr", "vrai", "verdadero", "vero"), True)
TRUTH |= dict.fromkeys(("false", "no", "falsch", "faux", "falso"), False)

_DIGIT = re.compile(r"\d")
_POINT_SIGNS = "$£¥₹"  # their countries write a decimal point
_UNIT = "[$€£¥₹₩₽₺₪฿]|[RAC]\\$|US\\$|kr|zł|Kč|EUR|USD|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR"
_AMOUNT = rf"(\()?([-+]?) ?({_UNIT})? ?(-?)([\d.,' ]*\d) ?({_UNIT}|%)?(?(1)\))"
_WITH_POINT = r"(\d*|[1-9]\d{0,2}([,' ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d+)?"
_WITH_COMMA = r"(\d+|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?"
_PLAIN_SIGNS = str.maketrans("−\xa0\u202f’", "-  '")

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAY_OR_MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]*|\d\d?"
# For Python and for Arrow alike. Which of a, b and c is the day is for the whole column to say.
DATE = (
    rf"(?i)^(?:[a-z]{{3}}, )?(?P<a>\d{{4}}|{_DAY_OR_MONTH})(?P<mark>[-/. ])(?P<b>{_DAY_OR_MONTH})(?:[-/. ]|, )"
    r"(?P<c>\d{4}|\d\d?)(?:[ T,:]+(?P<h>\d\d?):(?P<m>\d\d)(?::(?P<s>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?P<utc>Z|UTC|GMT)?(?:(?P<zone>[-+])(?P<zh>\d\d):?(?P<zm>\d\d)?)?)?$"
)

_LITERAL = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d+(?:\.\d*)?)"""
_ELEMENT = rf"""\s*(?:np\.\w+\(({_LITERAL})\)|u?({_LITERAL}))(?:\s*,|\s+(?=['"\d])|\s*$)"""
_COLLECTION = r"(?s)(?:frozen)?set\(\)|frozenset\([\[{](.*)[\]}]\)|[\[({](.*)[\])}]"


def is_list(cell: object) -> bool:
    if isinstance(cell, (str, bytes)):
        return False
    return hasattr(cell, "__len__") and hasattr(cell, "__iter__") and not isinstance(cell, Mapping)


def is_blank(cell: Any) -> bool:
    if isinstance(cell, str):
        return not cell.strip()
    return cell is None or (not isinstance(cell, int) and plain(cell) is None)


def is_filler(text: str) -> bool:
    """Whether it could be what pads a short row."""
    return text.lower() in MISSING or text in ("0", "0.0")


def _readings(text: str) -> tuple[float | None, float | None]:
    """A text's value if a point is the decimal mark, and if a comma is. It may be money, or a percentage."""
    match = re.fullmatch(_AMOUNT, text.strip().translate(_PLAIN_SIGNS))
    if not match:
        return None, None
    digits, sign = match[5], -1 if match[1] or "-" in match[2] + match[4] else 1
    point = sign * float(re.sub("[,' ]", "", digits)) if re.fullmatch(_WITH_POINT, digits) else None
    if not re.fullmatch(_WITH_COMMA, digits) or (point is not None and (match[3] or " ") in _POINT_SIGNS):
        return point, None
    return point, sign * float(re.sub("[.' ]", "", digits).replace(",", "."))


def is_ambiguous(text: str) -> bool:
    """Whether a number's value depends on the decimal mark, as that of `1,250` does."""
    point, comma = _readings(text)
    return point is not None and comma is not None and point != comma


def has_decimal_comma(texts: Iterable[str]) -> bool | None:
    """What a column's values show. None if they do not, or if they disagree."""
    shown = {point is None for point, comma in map(_readings, texts) if (point is None) != (comma is None)}
    return shown.pop() if len(shown) == 1 else None


def number(cell: Any, decimal_comma: bool | None = None) -> float:
    """The cell's number, or NaN for a missing value. Raises ValueError for anything else that is not a number."""
    text = "" if is_blank(cell) else str(cell).strip()
    if text.lower() in MISSING:
        return math.nan
    if not (decimal_comma and isinstance(cell, str) and is_ambiguous(text)):
        try:
            return float(cell)
        except (ValueError, TypeError, OverflowError):
            pass
    point, comma = _readings(text)
    if point is None or comma is None or point == comma:
        value = comma if point is None else point
        if value is None:
            raise ValueError(f"{quote(cell)} is not a number")
        return value
    if decimal_comma is None:
        raise ValueError(why_ambiguous(text))
    return comma if decimal_comma else point


def why_ambiguous(text: str) -> str:
    small, large = sorted((value or 0 for value in _readings(text)), key=abs)
    return f"{quote(text)} may mean {small:g} or {large:g}; write it as {small:.4f} or as {large:g}"


def as_number(cell: Any) -> float | None:
    """The cell's number, or None for anything else. It serves to tell what a column holds."""
    if isinstance(cell, str):
        if not _DIGIT.search(cell):
            return None
        try:
            return float(cell)
        except ValueError:
            pass
    try:
        return None if math.isnan(value := number(cell, decimal_comma=False)) else value
    except ValueError:
        return None


def whole(name: str) -> str:
    """`3.0` as `3`."""
    return name.partition(".")[0] if name.endswith("0") and re.fullmatch(r"-?\d+\.0+", name) else name


def is_date(text: str) -> bool:
    """Whether the text is a date. One with spaces between its parts names its month, and 1.2.3 is a version."""
    match = _DIGIT.search(text) and re.match(DATE, text)
    if not match:
        return False
    has_name = not (match["a"] + match["b"]).isdigit()
    has_year = len(match["a"]) == 4 or len(match["c"]) == 4 or len(match["b"] + match["c"]) == 4
    return has_name or (match["mark"] != " " and (has_year or (match["mark"] == "/" and len(match["c"]) == 2)))


def truth(cell: Any) -> bool | None:
    return TRUTH.get(str(cell).strip().lower())


def literal(text: str) -> list[Any]:
    """The members of a list, tuple or set as Python, NumPy or JSON prints it. Nothing is evaluated."""
    collection = re.fullmatch(_COLLECTION, text.strip())
    inside = (collection[1] or collection[2] or "").strip() if collection else ""
    items, position, element = [], 0, re.compile(_ELEMENT)
    while position < len(inside) and (match := element.match(inside, position)):
        items.append(_value(match[1] or match[2]))
        position = match.end()
    if not collection or position < len(inside):
        raise ValueError(f"expected a set of items such as ['a', 'b'] or frozenset({{'a', 'b'}}), not {quote(text)}")
    return items


def is_literal(cell: Any) -> bool:
    if not isinstance(cell, str) or not cell.lstrip().startswith(("frozenset(", "[", "(", "{")):
        return False
    start = r"""\s*(frozenset\(|[\[({]\s*(['"]|np\.).*['")],?[\])}]\s*$|[\[(]\d+(,\s*\d+)*,?[\])]\s*$)"""
    return bool(re.match(start, cell, re.DOTALL))


@lru_cache(maxsize=1 << 16)
def _value(text: str) -> Any:
    if text[0] not in "'\"":
        return float(text) if "." in text else int(text)
    # Python's own escapes, with the rest of the text escaped first so that it survives the round trip.
    return text[1:-1].encode("ascii", "backslashreplace").decode("unicode_escape") if "\\" in text else text[1:-1]


def numbered_batches(rows: Iterable[Any]) -> Iterator[tuple[np.ndarray, list[Any]]]:
    """`rows` a batch at a time, each with its rows' positions."""
    rows, first = iter(rows), 0
    while batch := list(islice(rows, 1 << 14)):
        yield first + np.arange(len(batch)), batch
        first += len(batch)


def convert(cells: Iterable[Any], function: Callable[[Any], Any], lines: np.ndarray, origin: Origin) -> list[Any]:
    """`function` of each cell. Its ValueError becomes an error that names the line."""
    values: list[Any] = []
    try:
        values.extend(map(function, cells))
    except ValueError as error:
        raise origin.error(int(lines[len(values)]), error.args[0]) from None
    return values


class Numbering(dict[Any, int]):
    """Numbers Python objects in the order first seen."""

    def __missing__(self, cell: Any) -> int:
        if isinstance(cell, bool | np.bool_) or is_list(cell):
            raise TypeError
        self[cell] = code = len(self)
        return code

    def codes(self, cells: Sequence[Any], lines: np.ndarray, origin: Origin) -> np.ndarray:
        try:
            return np.fromiter(map(self.__getitem__, cells), np.int32, len(cells))
        except TypeError:
            return np.array(convert(cells, self._checked, lines, origin))

    def _checked(self, cell: Any) -> int:
        try:
            return self[cell]
        except TypeError:
            cause = f"{quote(cell)} is not an item"
            if truth(cell) is not None:
                cause += "; give a one-hot table as a data frame, with the items as its columns"
            raise ValueError(cause) from None
