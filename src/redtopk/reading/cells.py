"""What single cells mean: nothing, a number, yes or no, a list."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from ..data.errors import Origin
from ..data.vocabulary import plain
from ..data.wording import quote

MISSING = {"", "na", "n/a", "nan", "null", "none", "?", "#n/a"}  # in place of a number
ABSENT = {"", "NA", "?"}  # in place of an attribute
# Spreadsheets write TRUE and FALSE in the user's language.
_TRUTH = dict.fromkeys(("true", "yes", "wahr", "vrai", "verdadero", "vero"), True)
_TRUTH |= dict.fromkeys(("false", "no", "falsch", "faux", "falso"), False)

_LITERAL = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d+(?:\.\d*)?)"""
_ELEMENT = rf"""\s*(?:np\.\w+\(({_LITERAL})\)|u?({_LITERAL}))(?:\s*,|\s+(?=['"\d])|\s*$)"""
_COLLECTION = r"(?s)(?:frozen)?set\(\)|frozenset\([\[{](.*)[\]}]\)|[\[({](.*)[\])}]"


def is_list(cell: object) -> bool:
    return hasattr(cell, "__len__") and hasattr(cell, "__iter__") and not isinstance(cell, str | bytes | Mapping)


def is_blank(cell: Any) -> bool:
    return not cell.strip() if isinstance(cell, str) else cell is None or plain(cell) is None


def is_filler(text: str) -> bool:
    """Whether it could be what pads a short row."""
    return text.lower() in MISSING or text in ("0", "0.0")


def number(cell: Any, decimal_comma: bool = False) -> float:
    """NaN for a missing value. Raises ValueError for anything else that is not a number."""
    try:
        return float(cell.replace(",", ".") if decimal_comma and isinstance(cell, str) else cell)
    except (ValueError, TypeError, OverflowError):
        text = "" if is_blank(cell) else str(cell).strip()
    if text.lower() in MISSING:
        return math.nan
    # As a spreadsheet shows money. Only `1,234` could mean two things.
    digits = re.sub(r"^(-?)[$€£¥] ?|[ \xa0]?[$€£¥]$|(?<=\d)[ '\xa0\u202f](?=\d{3}\b)", r"\1", text.replace("−", "-"))
    if re.fullmatch(r"-?\d{1,3}(,\d{3})+\.\d+|-?\d{1,3}(,\d{3}){2,}", digits):
        return float(digits.replace(",", ""))
    if re.fullmatch(r"-?\d{1,3}(\.\d{3})+,\d+|-?\d+,(\d\d?|\d{4,})", digits):
        return float(digits.replace(".", "").replace(",", "."))
    if re.fullmatch(r"-?\d+([.,]\d+)?" if decimal_comma else r"-?\d+(\.\d+)?", digits):
        return float(digits.replace(",", "."))
    doubt = "; is its comma a decimal point? Write it without one" * bool(re.fullmatch(r"-?\d+,\d{3}", digits))
    raise ValueError(f"{quote(cell)} is not a number{doubt}")


def as_number(cell: Any, decimal_comma: bool = True) -> float | None:
    """For telling what a column holds: None for anything but a number."""
    if isinstance(cell, str) and not re.search(r"\d", cell):
        return None
    try:
        return None if math.isnan(value := number(cell, decimal_comma)) else value
    except ValueError:
        return None


def truth(cell: Any) -> bool | None:
    return _TRUTH.get(str(cell).strip().lower())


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
    start = r"""\s*(frozenset\(|[\[({]\s*(['"]|np\.).*['")],?[\])}]\s*$|[\[(]\d+(,\s*\d+)*,?[\])]\s*$)"""
    return isinstance(cell, str) and bool(re.match(start, cell, re.DOTALL))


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
            hint = "; give a one-hot table as a data frame, with the items as its columns" * (truth(cell) is not None)
            raise ValueError(f"{quote(cell)} is not an item{hint}") from None
