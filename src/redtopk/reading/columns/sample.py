"""The first rows of an input, from which its layout is recognised."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any

from ...data.conditions import Condition
from ...data.errors import Origin
from ...data.wording import option, quote, suggest
from ..parameters import Name
from .cells import is_blank
from .names import Hint, proposed
from .profile import Profile

SAMPLE_ROWS = 200
FEW_ROWS = 9  # in no more, columns look regular by chance
_ODD_ROWS = 1 / 3  # of a table, at most
RECURRING = 0.8  # items recur: fewer than this share of those that are written are distinct


def key(name: object) -> str:
    """A column name without its letter case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", str(name).casefold())


def rows_to_sample(width: int) -> int:
    return min(max(100_000 // max(width, 1), 25), SAMPLE_ROWS)


@dataclass(repr=False, eq=False)
class Sample:
    origin: Origin
    header: list[Any] | None
    rows: list[list[Any]]  # below the header; text may be ragged
    index: tuple[int, ...] = ()  # the columns that are known to label the rows
    reserved: Collection[int] = ()  # those that hold no items, such as partition keys
    is_attributes: bool = False  # whether the container says so
    is_ordered: bool = False  # whether the container says that events with equal times are in order
    # Only text has these.
    separators: str = ""
    lines: Sequence[int] = ()  # of the rows
    skip: int = 0  # the lines up to here are titles and the header
    is_header_sure: bool = True
    ends_in_options: bool = False  # then a row like the header's last is someone who chose them all
    top: int = 0  # the same, if there is no header after all
    notes: list[str] = field(default_factory=list)
    _proposed: dict[Hint, list[int]] = field(default_factory=dict)

    @cached_property
    def names(self) -> list[Any]:
        """The columns' names, or without a header their numbers."""
        return self.header or list(range(1, max(map(len, self.rows), default=0) + 1))

    @cached_property
    def titles(self) -> list[str]:
        """What to show for each column: never empty, and never the same for two."""
        names = [str(name) if self.header and str(name).strip() else "" for name in self.names]
        titles, taken, unused, copies = [], set(names), set(names), Counter[str]()
        for col, name in enumerate(names, 1):
            title = stem = name or f"column {col}"
            while title in taken and not (name and name in unused):
                copies[stem] += 1
                title = f"{stem} ({copies[stem] + 1})"
            unused.discard(name)
            taken.add(title)
            titles.append(title)
        return titles

    @cached_property
    def keys(self) -> list[str]:
        return list(map(key, self.names))

    @cached_property
    def columns(self) -> list[Profile]:
        columns = islice(zip_longest(self.names, *self.rows), len(self.names))
        return [Profile(str(name) if self.header else "", cells) for name, *cells in columns]

    @cached_property
    def filled_rows(self) -> list[list[str]]:
        """The rows of text without their empty cells."""
        return [[cell for cell in row if cell] for row in self.rows]

    @cached_property
    def is_even(self) -> bool:
        """Whether the rows fill the columns. A table's bad rows are few, and reading it names them."""
        width = len(self.names)
        odd = sum(len(row) < width or not all(map(is_blank, row[width:])) for row in self.rows)
        return not odd or (self.header is not None and odd / len(self.rows) <= _ODD_ROWS)

    def combinations(self, *columns: int) -> int:
        """How many rows differ in these columns."""
        return len(set(zip(*(map(str, self.columns[column].all) for column in columns), strict=True)))

    def find(self, keys: Sequence[str]) -> list[int]:
        """The columns with these names, in that order."""
        return [self.keys.index(name) for name in keys if name in self.keys]

    def proposed(self, *hints: Hint) -> list[int]:
        for hint in set(hints) - self._proposed.keys():
            self._proposed[hint] = proposed(self.header or (), hint)
        return list(dict.fromkeys(column for hint in hints for column in self._proposed[hint]))

    def lookup(self, wanted: Name) -> int | None:
        """The column of this name, or else of this number, counted from 1."""
        if wanted in self.titles:
            return self.titles.index(str(wanted))
        if isinstance(wanted, str) and key(wanted) and key(wanted) in self.keys:
            return self.keys.index(key(wanted))
        return int(wanted) - 1 if str(wanted).isdecimal() and 1 <= int(wanted) <= len(self.names) else None

    def column(self, wanted: Name, named_by: str) -> int:
        found = self.lookup(wanted)
        if found is None:
            known = suggest(str(wanted), list(map(str, self.names)), "columns")
            raise self.origin.error(None, f"{option(named_by)} {quote(wanted)}: no such column. {known}")
        return found

    def name(self, column: int) -> Name:
        """What an option would call the column."""
        name = self.names[column]
        return name if isinstance(name, str) and name and self.lookup(name) == column else column + 1


def col_of(condition: Condition, sample: Sample) -> int:
    return sample.titles.index(str(condition.column))
