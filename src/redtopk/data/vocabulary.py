"""The items of a set of transactions: their names and their ids."""

import re
from collections.abc import Collection, Hashable, Iterable, Mapping
from functools import cached_property
from numbers import Integral, Real
from typing import Any
from unicodedata import normalize

import numpy as np

from .conditions import Condition, Operator
from .wording import near, option, printable, quote, setting

BLANK = -1  # the id of an empty cell
UNSEEN = -2  # the id of a name that no transaction has

_SEPARATORS = r"[\s,;|'\"\[\]{}]+"


def fold(name: str) -> str:
    return name.lower() if name.isascii() else _composed(name.casefold())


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
    if isinstance(value, bytes):
        return plain(value.decode(errors="backslashreplace"))
    if type(value).__name__ == "Decimal":
        return int(value) if value == value.to_integral_value() else value.normalize()
    return None if type(value).__name__ in ("NAType", "NaTType") else value


def name_of(value: Any) -> str:
    if type(value) is str:
        return value.strip()
    item = plain(value)
    return "" if item is None else str(item)


def _ranges(ends: Collection[Condition]) -> list[tuple[Condition, Condition]]:
    """Each lower end with each upper end of its column."""
    lows = [end for end in ends if end.operator is Operator.ABOVE]
    highs = [end for end in ends if end.operator is Operator.AT_MOST]
    return [(low, high) for low in lows for high in highs if low.column == high.column]


class Vocabulary:
    """Ids count up from 0 in the order that names were added. Look names up only once all are in."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._ids: dict[str, int] = {}
        self.objects: dict[str, Hashable] = {}  # the items that are not strings, by name
        self.aliases: dict[str, int] = {}  # other names that patterns may use, such as SPMF's numbers
        self.conditions: dict[str, Condition] = {}  # by name, for the items that are tests of a column
        self.groups: dict[str, Hashable] = {}  # items of one group share no pattern, except as the ends of a range
        self.twins: list[list[str]] = []  # columns that determine each other
        self.targets: list[str] = []  # the outcomes to explain
        self.ignore_case = False
        self.add(names)

    def __len__(self) -> int:
        return len(self._ids)

    def add(self, names: Iterable[str]) -> list[int]:
        ids = self._ids
        self.__dict__.pop("names", None)
        return [ids.setdefault(name, len(ids)) if name else BLANK for name in map(str.strip, names)]

    def add_items(self, values: Iterable[Any]) -> list[int]:
        items = list(map(plain, values))
        self.objects.update((str(item), item) for item in items if item is not None and not isinstance(item, str))
        return self.add("" if item is None else str(item) for item in items)

    def renamed(self, new_names: Mapping[str, str]) -> tuple["Vocabulary", np.ndarray]:
        """The vocabulary under other names, and the new id of each old one. A name of "" drops its item."""
        new = Vocabulary()
        ids = np.array(new.add(new_names.get(name, name) for name in self.names), np.int64)
        new.objects, new.conditions, new.ignore_case = self.objects, self.conditions, self.ignore_case
        new.aliases = {alias: int(ids[i]) for alias, i in self.aliases.items() if ids[i] >= 0}
        new.groups = {new_names.get(name, name): group for name, group in self.groups.items()}
        new.twins = self.twins
        new.targets = list(dict.fromkeys(new_names.get(name, name) for name in self.targets))
        return new, ids

    def commonest_spellings(self, occurrences: Mapping[str, float]) -> dict[str, str]:
        """For each name that has case variants, the one written most often."""
        return {name: max(group, key=occurrences.__getitem__) for group in self.case_variants() for name in group}

    @cached_property
    def names(self) -> list[str]:
        return list(self._ids)

    @cached_property
    def thresholds(self) -> dict[str, Condition]:
        """The conditions that can be the ends of a range."""
        return {
            name: end for name, end in self.conditions.items() if end.operator in (Operator.AT_MOST, Operator.ABOVE)
        }

    @cached_property
    def columns(self) -> dict[str, str]:
        return {name: str(condition.column) for name, condition in self.conditions.items()}

    @cached_property
    def ranks(self) -> np.ndarray:
        """The place of each id when names are sorted by code point."""
        return np.argsort(sorted(range(len(self)), key=self.names.__getitem__))

    def items(self, ids: Iterable[int]) -> tuple[Hashable, ...]:
        """The items as the user gave them, sorted by name."""
        return tuple(self.objects.get(name, name) for name in sorted({self.names[i] for i in ids}))

    def spell(self, ids: Iterable[int]) -> list[str]:
        """The names, sorted, with the two ends of a range as one: `14<age<=38`."""
        names = sorted({self.names[i] for i in ids})
        if len(names) < 2:
            return names
        for low, high in _ranges([self.thresholds[name] for name in names if name in self.thresholds]):
            if str(low) in names and str(high) in names:
                names[names.index(str(high))] = f"{low.text}<{high}"
                names.remove(str(low))
        return names

    @cached_property
    def ranges(self) -> dict[str, tuple[str, str]]:
        """Each range that `spell` can make of two thresholds, and the names of those two."""
        return {f"{low.text}<{high}": (str(low), str(high)) for low, high in _ranges(self.thresholds.values())}

    def may_meet(self, these: np.ndarray, those: np.ndarray, on_one_side: np.ndarray | bool) -> np.ndarray:
        """Whether each two items are of different groups, or the ends of a range."""
        group, direction = self.grouping
        are_range_ends = (direction.take(these) * direction.take(those) < 0) & on_one_side
        return (group.take(these) != group.take(those)) | are_range_ends

    @cached_property
    def grouping(self) -> tuple[np.ndarray, np.ndarray]:
        """By id: the first item of its group, and whether it is the lower (1) or upper (−1) end of a range."""
        numbers: dict[Hashable, int] = {}
        groups = (numbers.setdefault(self.groups[n], i) if n in self.groups else i for i, n in enumerate(self.names))
        signs = {name: 1 if end.operator is Operator.ABOVE else -1 for name, end in self.thresholds.items()}
        directions = (signs.get(name, 0) for name in self.names)
        return np.array([*groups, len(self)]), np.array([*directions, 0], np.int8)

    def find(self, name: str) -> int:
        """The item's id, under any spelling that means the same. BLANK for no name, UNSEEN for an unknown one."""
        name = name.strip()
        found = self._ids.get(name)
        if found is not None:
            return found
        return self.spellings.get(self.spelling(name), UNSEEN) if name else BLANK

    def id_of(self, name: str) -> int:
        """The item's id, or if it is unknown the id after the last, which counts as in no transaction."""
        item = self.find(name)
        return item if item >= 0 else len(self)

    def condition(self, item: int) -> Condition:
        """What an item tests: a column of a table, or else that a basket has it."""
        name = self.names[item]
        return self.conditions.get(name) or Condition(None, Operator.HAS, self.objects.get(name, name))

    def spelling(self, name: str) -> str:
        """`name` without what may differ between two files that mean the same item."""
        if '"' in name and not self.uses('"'):  # fpgrowth takes the quotes around a name for a part of it
            name = name.replace('"', "")
        return fold(printable(name)) if self.ignore_case else _composed(printable(name))

    @cached_property
    def spellings(self) -> dict[str, int]:
        joined = "".join(self._ids)
        if not self.ignore_case and joined.isascii() and joined.isprintable():
            return self.aliases | self._ids
        return {self.spelling(name): i for name, i in (self.aliases | self._ids).items()}

    def uses(self, text: str) -> bool:
        """Whether any name contains `text`."""
        return text in self._joined

    @cached_property
    def _joined(self) -> str:
        return "\0".join(self._ids)

    def case_variants(self) -> list[list[str]]:
        """The groups of names that differ only in letter case, or invisibly."""
        if fold(self._joined) == self._joined:
            return []
        groups: dict[str, list[str]] = {}
        for name in self._ids:
            groups.setdefault(fold(name), []).append(name)
        return [sorted(group) for group in groups.values() if len(group) > 1]

    def why_unseen(self, name: str, typed: bool = False) -> str | None:
        """The likely reason that no transaction has `name`, which was read from a file unless it was `typed`."""
        if twin := next((known for known in self.names if fold(known) == fold(name)), None):
            fix = setting(ignore_case=True)
            return f"the transactions have {quote(twin)}, in another letter case; {fix} merges them"
        separators = f"{option('item_separator')}, {option('transactions_separator')}"
        pieces = [piece for piece in re.split(_SEPARATORS, name) if piece]
        if len(pieces) > 1 and all(piece in self._ids for piece in pieces):
            fix = "repeat the option for each" if typed else f"is the separator wrong ({separators})?"
            return f"its parts are items; {fix}"
        first = next(iter(pieces), name)
        longer = (known for known in self.names if first in known and {*pieces} < {*re.split(_SEPARATORS, known)})
        holder = next(longer, None) if pieces else None
        if holder and typed:
            return f"did you mean {quote(holder)}?"
        if holder:
            return f"the transactions have {quote(holder)} as one item. Is the separator wrong ({separators})?"
        close = [] if name.isdigit() else near(name, self.names)
        if not close:
            return None
        if typed or name.isascii() or close[0].isascii():
            return f"did you mean {quote(close[0])}?"
        return f"did you mean {quote(close[0])}? (Or set {option('patterns_encoding')}.)"
