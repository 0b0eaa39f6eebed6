"""What `select` and `mine` find."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, overload

from ..chance.surprise import CHANCE
from ..data.conditions import Condition
from ..data.patterns import Kind
from ..data.schema import Schema
from ..data.transactions import Provenance

if TYPE_CHECKING:
    from bitarray import bitarray

    from ..counting.sequences import Matching

Items = tuple[Hashable, ...]


class Neighbour(NamedTuple):
    """An unpicked candidate that a pick stands for."""

    pattern: str
    significance: float
    similarity: float


class Split(NamedTuple):
    """A pick's least surprising split, as parts of spelled items. `count` transactions have the given side."""

    given: list[list[str]]
    then: list[list[str]]
    count: int  # type: ignore[assignment]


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
    customers: int | None = field(default=None, repr=False)  # how many distinct ones
    support: float = field(repr=False)
    covered: float = field(repr=False)  # the share of transactions in this pick or an earlier one
    confidence: float | None = field(default=None, repr=False)
    lift: float | None = field(default=None, repr=False)
    leverage: float | None = field(default=None, repr=False)
    p_value: float | None = field(default=None, repr=False)
    p_adjusted: float | None = field(default=None, repr=False)
    expected: float | None = field(default=None, repr=False)
    p_chance: float | None = field(default=None, repr=False)
    outcome: str | None = field(default=None, repr=False)  # what a group explains: `Churn=Yes`, or a column of numbers
    conditions: tuple[Condition, ...] | None = field(default=None, repr=False)
    direction: str | None = field(default=None, repr=False)  # "higher" or "lower" than expected
    rows: int | None = field(default=None, repr=False)  # the size of a group
    rate: float | None = field(default=None, repr=False)  # of the target or the journey's end, given the rest
    rate_low: float | None = field(default=None, repr=False)
    rate_high: float | None = field(default=None, repr=False)
    expected_rate: float | None = field(default=None, repr=False)
    overall_rate: float | None = field(default=None, repr=False)
    risk_ratio: float | None = field(default=None, repr=False)
    risk_ratio_low: float | None = field(default=None, repr=False)
    risk_ratio_high: float | None = field(default=None, repr=False)
    cases_covered: float | None = field(default=None, repr=False)  # as `covered`, among those with its target
    mean: float | None = field(default=None, repr=False)
    mean_low: float | None = field(default=None, repr=False)
    mean_high: float | None = field(default=None, repr=False)
    expected_mean: float | None = field(default=None, repr=False)
    overall_mean: float | None = field(default=None, repr=False)
    explained: float | None = field(default=None, repr=False)  # the share of the outcome, by the picks so far
    value: float | None = field(default=None, repr=False)
    excess_value: float | None = field(default=None, repr=False)
    theme: Items | None = field(default=None, repr=False)  # all its items, the core first
    theme_count: int | None = field(default=None, repr=False)  # the transactions with two or more of them
    theme_shares: tuple[float, ...] | None = field(default=None, repr=False)  # of those, for each item
    core: Items | None = field(default=None, repr=False)  # the step that a sequential pattern is tested by
    core_count: int | None = field(default=None, repr=False)
    goes_back_on: int | None = field(default=None, repr=False)  # the rank of an earlier pick whose step it reverses
    stands_for: int | None = field(default=None, repr=False)
    neighbours: tuple[Neighbour, ...] | None = field(default=None, repr=False)  # the best few of those
    funnel: tuple[int, ...] | None = field(default=None, repr=False)  # how many sequences reach each step
    step_seconds: tuple[float, ...] | None = field(default=None, repr=False)  # the median, to each but the first
    held: bool | None = field(default=None, repr=False)  # whether it beats chance on the validation's transactions
    validation: dict[str, float] | None = field(default=None, repr=False, compare=False)
    parts: list[list[str]] = field(repr=False, compare=False)  # as `pattern` spells them
    split: Split | None = field(default=None, repr=False, compare=False)
    find_tids: Callable[[], "bitarray"] = field(repr=False, compare=False)

    @cached_property
    def tids(self) -> "bitarray":
        """One bit per transaction, set where it contains the pattern."""
        return self.find_tids()

    @property
    def could_be_chance(self) -> bool:
        return self.p_chance is not None and self.p_chance > CHANCE

    @property
    def is_doubtful(self) -> bool:
        """It could be chance, unless holding on other data has settled that."""
        return self.could_be_chance and not self.held

    @property
    def is_rarer(self) -> bool:
        """Than expected."""
        return (
            not self.direction
            and self.expected is not None
            and (self.count if self.core_count is None else self.core_count) < self.expected * (1 - 1e-9)
        )


class Profile(NamedTuple):
    """How good a set of k patterns is."""

    objective: float
    coverage: float
    largest_overlap: float
    patterns: list[str]
    covered: list[float]  # after each pattern


class Comparison(NamedTuple):
    selection: Profile
    top_k: Profile


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Findings(Sequence[Pick]):
    """The picks, in the order picked, and how they came about."""

    picks: tuple[Pick, ...]
    kind: Kind
    method: str
    measure: str  # a measure's name, or what the scores were called where they came from
    computed: bool  # whether significance was computed from counts, rather than read
    allows_for_chance: bool  # whether the measure does
    redundancy: str
    objective: float
    n_transactions: int
    n_items: int
    n_patterns: int  # read or mined
    n_candidates: int  # left to pick from
    n_tests: int | None
    n_validation: int | None  # the transactions that the picks were recounted on
    # Where `max_candidates` stopped the mining; None when the result is exact without it.
    max_size: int | None
    min_count: int | None
    comparison: Comparison | None
    notes: tuple[str, ...]
    provenance: Provenance
    patterns_name: str | None  # None if they were mined
    validation_name: str | None
    adjusted_for: tuple[str, ...]  # "size", a column, or both
    is_repetitive: bool  # whether a file's own scores gave the plain top k, or two picks with one tidset
    labels: Sequence[Any] | None  # the user's own ids of the transactions
    matching: "Matching | None"  # how sequential patterns were counted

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
    def schema(self) -> Schema:
        return self.provenance.schema

    @property
    def min_support(self) -> float | None:
        return None if self.min_count is None else self.min_count / self.n_transactions

    def transaction_ids(self, pick: Pick) -> list[Any]:
        """The user's own ids of the pick's transactions, or else their positions from 0."""
        positions, labels = pick.tids.search(1), self.labels
        return list(positions) if labels is None else [labels[position] for position in positions]
