"""What `select` and `mine` find."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..candidates.problem import Dataset
from ..candidates.scoring import Scoring
from ..candidates.shortfalls import BY_SUPPORT
from ..counting import items_of
from ..data.notes import SetAside, Wait
from ..data.patterns import Kind
from ..data.schema import Notation, Schema
from ..data.transactions import Provenance
from ..data.wording import printable
from .finding import Finding, Name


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


class Summary(NamedTuple):
    """An answer about the whole, which stands before the findings and may stand alone."""

    title: str  # the answer in a few words
    headline: str
    closing: list[str]  # lines after the findings
    record: dict[str, Any]  # further keys of the JSON output


@dataclass(kw_only=True, repr=False, eq=False)
class Result:
    """The findings, in the order picked, and how they came about."""

    findings: Sequence[Finding]  # none only with a summary
    finding_type: type[Finding]
    data: Dataset
    kind: Kind
    method: str
    how: str  # the method in words that follow the measure's name: "given those above", "and MMS"
    scoring: Scoring | None  # None if the scores came with the patterns
    measure: str  # a measure's name, or what the scores were called where they came from
    objective: float
    n_patterns: int  # read or mined
    n_candidates: int  # left to pick from
    asked: int | None  # how many findings, if there is a number
    notes: Sequence[str] = ()
    for_commonest: str = BY_SUPPORT  # the option to add for the commonest patterns, if one goes with those given
    summary: Summary | None = None
    unlisted: Sequence[str] = ()  # where each item has a list of findings, those that were asked for and have none
    comparison: Comparison | None = None
    n_validation: int | None = None  # the transactions that the findings were recounted on
    validation_name: str | None = None

    # Only the paper's methods set these.
    redundancy: str = "tids"
    has_gains: bool = False  # whether a gain can be less than the significance
    computed: bool = True  # whether significance was computed from counts, rather than read
    patterns_name: str | None = None  # None if they were mined
    n_tests: int | None = None
    is_repetitive: bool = False  # whether the scores gave the plain top k, two picks with one tidset, or the staples
    # Where `max_candidates` stopped the mining; None when the result is exact without it.
    max_size: int | None = None
    min_count: int | None = None

    @property
    def allows_for_chance(self) -> bool:
        return self.scoring is not None and self.scoring.allows_for_chance

    @property
    def provenance(self) -> Provenance:
        return self.data.provenance

    @property
    def set_aside(self) -> list[SetAside]:
        return self.provenance.set_aside

    @property
    def waits(self) -> list[Wait]:
        return self.provenance.waits

    @property
    def schema(self) -> Schema:
        return self.provenance.schema

    @property
    def notations(self) -> Mapping[str, Notation]:
        return self.provenance.reading.notations

    @property
    def adjusted_for(self) -> tuple[str, ...]:
        return (*self.data.adjusted_for, *self.factor_columns)

    @property
    def factor_columns(self) -> list[str]:
        """The columns of the days and places that the expected counts allow for."""
        contexts = self.data.database.contexts[1:] if self.finding_type.has_factors else ()
        return list(dict.fromkeys(context.column for context in contexts))

    @property
    def n_transactions(self) -> int:
        return self.data.database.total

    @property
    def n_items(self) -> int:
        return len(items_of(self.data.database))

    @property
    def min_support(self) -> float | None:
        return None if self.min_count is None else self.min_count / self.n_transactions

    @property
    def unit(self) -> str:
        """What sentences call a transaction."""
        return "session" if self.provenance.session_gap else self.provenance.unit

    def alike(self, name: Name = printable) -> str:
        """What was adjusted for, in words."""
        size = "length" if self.provenance.unit == "sequence" else "size"
        words = [size if column == "size" else name(column) for column in self.adjusted_for]
        return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))

    def transaction_ids(self, pick: Any) -> list[Any]:
        """The user's own ids of the pick's transactions, or else their positions from 0."""
        positions, labels = pick.tids.search(1), self.data.database.labels
        return list(positions) if labels is None else [labels[position] for position in positions]
