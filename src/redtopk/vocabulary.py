"""The items of a set of transactions: their names and their ids."""

import re
from collections.abc import Hashable, Iterable
from functools import cached_property
from numbers import Integral, Real
from typing import Any
from unicodedata import normalize

import numpy as np

from .errors import closest, quote

BLANK = -1  # the id of an empty cell
UNSEEN = -2  # the id of a name that no transaction has

CONTROL = "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_SEPARATORS = r"[\s,;|'\"\[\]{}]+"


def printable(text: str) -> str:
    """`text` with line breaks, terminal escapes and direction overrides spelled out."""
    return text if text.isprintable() else re.sub(CONTROL, lambda match: ascii(match[0])[1:-1], text)


def fold(name: str) -> str:
    return _composed(name.casefold())


def _composed(name: str) -> str:
    """`name` without the differences that no one can see: how accents are encoded, and no-break spaces."""
    return normalize("NFC", name).replace("\xa0", " ")


def plain(value: Any) -> Any:
    """A cell as a plain item: None for padding, and an int for the 3.0 that NaN padding makes of 3."""
    if isinstance(value, str):
        return str(value).strip() or None
    if isinstance(value, Real) and not isinstance(value, bool):
        if isinstance(value, Integral) or float(value).is_integer():
            return int(value)  # type: ignore[call-overload]
        return None if value != value else float(value)
    return None if type(value).__name__ in ("NAType", "NaTType") else value


def name_of(value: Any) -> str:
    item = plain(value)
    return "" if item is None else str(item)


class Vocabulary:
    """Ids count up from 0 in the order that names were added. Look names up only once all are in."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._ids: dict[str, int] = {}
        self.objects: dict[str, Hashable] = {}  # the items that are not strings, by name
        self.aliases: dict[str, int] = {}  # other names that patterns may use, such as SPMF's numbers
        self.ignore_case = False
        self.add(names)

    def __len__(self) -> int:
        return len(self._ids)

    def add(self, names: Iterable[str]) -> list[int]:
        ids = self._ids
        return [ids.setdefault(name, len(ids)) if name else BLANK for name in map(str.strip, names)]

    def add_items(self, values: Iterable[Any]) -> list[int]:
        items = list(map(plain, values))
        self.objects.update((str(item), item) for item in items if item is not None and not isinstance(item, str))
        return self.add("" if item is None else str(item) for item in items)

    @cached_property
    def names(self) -> list[str]:
        return list(self._ids)

    @cached_property
    def ranks(self) -> np.ndarray:
        """The place of each id when names are sorted by code point."""
        return np.argsort(sorted(range(len(self)), key=self.names.__getitem__))

    def items(self, ids: Iterable[int]) -> tuple[Hashable, ...]:
        """The items as the user gave them, sorted by name."""
        return tuple(self.objects.get(name, name) for name in sorted({self.names[i] for i in ids}))

    def find(self, name: str) -> int:
        name = name.strip()
        found = self._ids.get(name)
        if found is not None:
            return found
        return self.spellings.get(self.spelling(name), UNSEEN) if name else BLANK

    def spelling(self, name: str) -> str:
        """`name` without what may differ between two files that mean the same item."""
        return fold(printable(name)) if self.ignore_case else _composed(printable(name))

    @cached_property
    def spellings(self) -> dict[str, int]:
        if not self.ignore_case and (joined := "".join(self._ids)).isascii() and joined.isprintable():
            return self.aliases | self._ids
        return {self.spelling(name): i for name, i in (self.aliases | self._ids).items()}

    def uses(self, text: str) -> bool:
        """Whether any name contains `text`."""
        return text in "\0".join(self._ids)

    def case_variants(self) -> list[list[str]]:
        """The groups of names that differ only in letter case, or invisibly."""
        joined = "\0".join(self._ids)
        if fold(joined) == joined:
            return []
        groups: dict[str, list[str]] = {}
        for name in self._ids:
            groups.setdefault(fold(name), []).append(name)
        return [sorted(group) for group in groups.values() if len(group) > 1]

    def why_unseen(self, name: str, typed: bool = False) -> str | None:
        """The likely reason that no transaction has `name`, which was read from a file unless it was `typed`."""
        if twin := next((known for known in self.names if fold(known) == fold(name)), None):
            return f"the transactions have {quote(twin)}, in another letter case; --ignore-case merges them"
        pieces = [piece for piece in re.split(_SEPARATORS, name) if piece]
        if len(pieces) > 1 and all(piece in self._ids for piece in pieces):
            fix = "repeat the option for each" if typed else "is the separator wrong (-S, --transactions-separator)?"
            return f"its parts are items; {fix}"
        first = next(iter(pieces), name)
        holders = (known for known in self.names if first in known and {*pieces} < {*re.split(_SEPARATORS, known)})
        holder = next(holders, None) if pieces else None
        if holder and not typed:
            return (
                f"the transactions have {quote(holder)} as one item. Is a whole basket quoted as one cell, "
                "or is the separator wrong (--transactions-separator, -S)?"
            )
        if near := holder or (not name.isdigit() and closest(name, self.names)):
            encoding = "" if typed or name.isascii() or near.isascii() else " (Or set --patterns-encoding.)"
            return f"did you mean {quote(near)}?{encoding}"
        return None
