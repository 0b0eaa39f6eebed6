"""What `select` and `mine` return."""

import os
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np

from .patterns import Kind

if TYPE_CHECKING:
    from bitarray import bitarray

Items = tuple[Hashable, ...]


class Neighbour(NamedTuple):
    """An unpicked candidate that a pick stands for."""

    pattern: str
    significance: float
    similarity: float


@dataclass(frozen=True, kw_only=True)
class Pick:
    """One pattern worth reading. Fields that do not apply, or were not asked for, are None."""

    rank: int = field(repr=False)
    pattern: str  # as the text output spells it
    items: Items = field(repr=False)  # distinct, sorted by name
    lhs: Items | None = field(default=None, repr=False)
    rhs: Items | None = field(default=None, repr=False)
    events: tuple[Items, ...] | None = field(default=None, repr=False)
    significance: float
    gain: float
    count: int
    support: float = field(repr=False)
    covered: float = field(repr=False)  # the share of transactions in this pick or an earlier one
    confidence: float | None = field(default=None, repr=False)
    lift: float | None = field(default=None, repr=False)
    leverage: float | None = field(default=None, repr=False)
    p_value: float | None = field(default=None, repr=False)
    p_adjusted: float | None = field(default=None, repr=False)
    stands_for: int | None = field(default=None, repr=False)
    neighbours: tuple[Neighbour, ...] | None = field(default=None, repr=False)  # the best few of those
    validation: dict[str, float] | None = field(default=None, repr=False, compare=False)  # on other transactions
    find_tids: Callable[[], "bitarray"] = field(repr=False, compare=False)

    @cached_property
    def tids(self) -> "bitarray":
        """One bit per transaction, set where it contains the pattern."""
        return self.find_tids()


class Profile(NamedTuple):
    """How good a set of k patterns is."""

    objective: float
    coverage: float
    largest_overlap: float
    patterns: list[str]
    covered: list[float]  # after each pattern
    overlaps: np.ndarray  # the similarities among the first few hundred


class Comparison(NamedTuple):
    selection: Profile
    top_k: Profile


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Selection(Sequence[Pick]):
    """The picks, in the order picked, and how they came about."""

    picks: tuple[Pick, ...]
    kind: Kind
    method: str
    measure: str  # a measure's name, or what the scores were called where they came from
    computed: bool  # whether significance was computed from counts, rather than read
    redundancy: str
    objective: float
    n_transactions: int
    n_items: int
    n_patterns: int  # read or mined
    n_candidates: int  # left to pick from
    n_tests: int | None
    n_validation: int | None  # the transactions that the picks were recounted on
    min_count: int | None  # where `max_candidates` stopped the mining; None when the result is exact without it
    comparison: Comparison | None
    notes: tuple[str, ...]
    labels: Sequence[Any] | None  # the user's own ids of the transactions
    picked_rows: Any  # of the user's data frame of patterns
    frame_library: str | None

    def __len__(self) -> int:
        return len(self.picks)

    def __iter__(self) -> Iterator[Pick]:
        return iter(self.picks)

    @overload
    def __getitem__(self, index: int) -> Pick: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Pick]: ...
    def __getitem__(self, index: int | slice) -> Pick | Sequence[Pick]:
        return self.picks[index]

    @property
    def min_support(self) -> float | None:
        return None if self.min_count is None else self.min_count / self.n_transactions

    def transaction_ids(self, pick: Pick) -> list[Any]:
        """The user's own ids of the pick's transactions, or else their positions from 0."""
        positions = pick.tids.search(1)
        return list(positions) if self.labels is None else [self.labels[position] for position in positions]

    def render(self, format: str = "text", *, tids: bool = False, explain: bool = True, width: int = 80) -> str:
        """As "text", "table", "csv" or "json". `explain=False` leaves out an explanation that there is."""
        from .report import render

        return render(self, format, tids=tids, explain=explain, width=width)

    def save(
        self, path: str | os.PathLike[str], format: str | None = None, *, tids: bool = False, explain: bool = True
    ) -> None:
        """Write the file atomically. Unless `format` is given, its extension decides."""
        from .report import save

        save(self, path, format, tids=tids, explain=explain)

    def save_report(self, path: str | os.PathLike[str], command: str | None = None) -> None:
        """Write one self-contained HTML page. The selection must have been made with `explain=True`."""
        from .report.page import save_page

        save_page(self, path, command)

    def to_frame(self, library: str | None = None) -> Any:
        """A "pandas" or "polars" data frame. Patterns from a frame keep their own columns and index."""
        from .report.frame import to_frame

        return to_frame(self, library)

    def __repr__(self) -> str:
        return (self.render("table") + "".join(f"Note: {note}\n" for note in self.notes)).rstrip("\n")

    def _repr_html_(self) -> str:
        from .report.notebook import to_html

        return to_html(self)
