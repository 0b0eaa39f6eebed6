"""Baskets, rows, or sequences of baskets, as arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from .conditions import Condition
from .contexts import Context
from .csr import CSR, ranges
from .notes import Note, SetAside, Wait
from .schema import Reading, Schema
from .vocabulary import BLANK, Vocabulary


class Scale(NamedTuple):
    """A column's numbers or dates as they were before they were cut into bins."""

    codes: np.ndarray  # of each transaction
    values: np.ndarray  # by code, in no order; NaN for no number
    unit: str | None  # NumPy's, if the values count days or seconds

    @property
    def days(self) -> np.ndarray:
        """By code, for a column of dates."""
        return self.values if self.unit == "M8[D]" else self.values // 86400


class Clustering(NamedTuple):
    """A way in which transactions belong together, so that their outcomes may be alike for no reason in the data."""

    column: str | None
    codes: np.ndarray  # of each transaction, from 0
    coarser: tuple[np.ndarray, ...] = ()  # by code, its larger clusters: the week, month and quarter of a day
    days: np.ndarray | None = None  # by code, if the clusters are days


class BinRanges(NamedTuple):
    """Condition i holds where a transaction has one of the items from `starts[i]` to before `stops[i]`, its bins."""

    vocabulary: Vocabulary
    starts: np.ndarray
    stops: np.ndarray
    scales: Mapping[str, Scale] = {}  # by column, of those that are cut
    column_sizes: Sequence[int] = ()  # of the runs of bins that exclude each other; any further bins are items

    @property
    def dates(self) -> dict[str, Scale]:
        """The scales of the columns of dates."""
        return {name: scale for name, scale in self.scales.items() if scale.unit}

    def items_in(self, bins: CSR) -> CSR:
        """The conditions that each row meets."""
        sizes = self.stops - self.starts
        met = np.repeat(np.arange(len(sizes)), sizes)
        by_bin = CSR.from_pairs(ranges(self.starts, sizes), met, int(bins.values.max(initial=0)) + 1).compact()
        blocks = ((block, by_bin.take(block.values.astype(np.intp))) for _, block in bins.blocks())
        return CSR.concatenate([CSR(items.values, items.offsets[block.offsets]) for block, items in blocks])


class Outcome(NamedTuple):
    """What the outcome model is to explain."""

    column: str
    values: np.ndarray  # of each transaction: a number, or its place among the cases, past the last if it is none
    cases: tuple[Condition, ...] = ()  # none for a number
    event: str | None = None  # if it is one, in a log
    denominators: np.ndarray | None = None  # for a ratio, which is the sum of the values over the sum of these
    is_total: bool = False  # whether the sum of the values is asked for, and not their mean


class Side(NamedTuple):
    """The two sides that are compared. A transaction on neither has a weight of 0."""

    condition: Condition
    against: Condition | None  # None for the rest
    is_after: np.ndarray  # whether each transaction meets the condition
    others: Mapping[str, np.ndarray] = {}  # the transactions of each value that makes up the rest, if they are few
    adjusted: Sequence[str] = ()  # the columns whose mix is to be held the same
    # Of a total, if the rows are the lines of orders:
    items: np.ndarray | None = None
    quantities: np.ndarray | None = None
    factor: str = ""  # the column of quantities, if the value is a unit price

    @property
    def names(self) -> tuple[str, str]:
        """Before, and after."""
        rest = next(iter(self.others)) if len(self.others) == 1 else "the rest"
        return str(self.against or rest), str(self.condition)


@dataclass(repr=False, eq=False)
class Transactions:
    """`baskets` holds item ids, in any order and perhaps repeated.

    With `events`, each basket is an event, and transaction i is the sequence of baskets `events[i]:events[i + 1]`.
    """

    vocabulary: Vocabulary
    baskets: CSR
    events: np.ndarray | None = None
    weights: np.ndarray | None = None  # how many times each transaction counts
    labels: Sequence[Any] | None = None  # the user's own ids for them
    groups: np.ndarray | None = None  # of each transaction, by the column that is adjusted for
    customers: np.ndarray | None = None  # of each transaction, numbered from 0
    known_customers: int = 0  # the numbers from here on are strangers', one for each transaction
    contexts: Sequence[Context] = ()
    context_values: np.ndarray | None = None  # a row for each context, with the value of each transaction
    blanks: Mapping[str, np.ndarray] = field(default_factory=dict)  # by column, the rows in which it is empty
    times: np.ndarray | None = None  # of each event, in seconds, if their unit is known
    durations: np.ndarray | None = None  # of each sequence, in seconds, if it outlasts the times of its events
    start: float = 0  # the Unix time from which `times` count
    sizes: np.ndarray | None = None  # for the strata, if it is not the number of items or events
    outcome: Outcome | None = None
    log: "Transactions | None" = None  # the sequences, if these baskets were made of them
    truncated: "Transactions | None" = None  # a log's baskets once more, with all cut short as those of the cases are
    conditions: BinRanges | None = None  # on the outcome, if they are not the items themselves
    clusterings: Sequence[Clustering] = ()  # of the outcome, beside the customers
    side: Side | None = None  # if two are compared
    amounts: np.ndarray | None = None  # what was paid, in line with `baskets.values`

    def __len__(self) -> int:
        return len(self.baskets) if self.events is None else len(self.events) - 1

    def float_weights(self) -> np.ndarray:
        """How many times each transaction counts, also where none has a weight."""
        return np.ones(len(self)) if self.weights is None else self.weights.astype(float)

    def all_clusterings(self) -> list[Clustering]:
        return [*self.clusterings] if self.customers is None else [*self.clusterings, Clustering(None, self.customers)]

    def occurrences(self) -> dict[str, int]:
        """How often each name is written."""
        return dict(zip(self.vocabulary.names, self.baskets.histogram(len(self.vocabulary)).tolist(), strict=True))

    def renamed(self, new_names: Mapping[str, str]) -> "Transactions":
        """The transactions with their items renamed. Items that get the same name become one."""
        vocabulary, ids = self.vocabulary.renamed(new_names)
        return replace(self, vocabulary=vocabulary, baskets=self.baskets.mapped(ids))

    def labelled(self, labels: Mapping[str, str]) -> "Transactions":
        """Label the items: `85123A` becomes `white heart (85123A)`, so no two merge. The id alone still finds it."""
        names = {item: f"{label} ({item})" for item, label in labels.items() if label != item}
        transactions = self.renamed(names)
        transactions.vocabulary.aliases |= {name: item for item, name in enumerate(self.vocabulary.names)}
        return transactions

    def without_unused(self) -> "Transactions":
        unused = {name: "" for name, occurrences in self.occurrences().items() if not occurrences}
        return self.renamed(unused) if unused else self

    def with_one_case(self) -> "Transactions":
        """Items that differ only in letter case become one, under their commonest spelling."""
        merged = self.renamed(self.vocabulary.commonest_spellings(self.occurrences()))
        merged.vocabulary.ignore_case = True
        return merged

    def add_items(self, items: np.ndarray) -> None:
        """Add one item to each basket, or none for BLANK. They sell for nothing."""
        added = CSR.from_sizes(items[items != BLANK], items != BLANK)
        if self.amounts is not None:
            amounts = self.baskets.with_values(self.amounts)
            self.amounts = amounts.beside(added.with_values(np.zeros(len(added.values)))).values
        self.baskets = self.baskets.beside(added).compact()

    def with_empty(self, number: int) -> "Transactions":
        """These transactions, followed by so many transactions with nothing in them."""
        if not number:
            return self
        larger = replace(self)
        if self.weights is not None:
            larger.weights = np.append(self.weights, np.ones(number, np.int64))
        if self.groups is not None:
            larger.groups = np.append(self.groups, np.full(number, self.groups.max() + 1))
        if self.customers is not None:
            larger.customers = np.append(self.customers, self.customers.max() + 1 + np.arange(number))
        if self.context_values is not None:
            larger.context_values = np.pad(self.context_values, ((0, 0), (0, number)))
        larger.blanks = {name: np.append(rows, len(self) + np.arange(number)) for name, rows in self.blanks.items()}
        if self.events is not None:
            return replace(larger, events=np.pad(self.events, (0, number), "edge"))
        return replace(larger, baskets=CSR(self.baskets.values, np.pad(self.baskets.offsets, (0, number), "edge")))


class Renaming(NamedTuple):
    """A product id whose lines with the name `old` count under its usual name."""

    product: str
    old: str
    usual: str


@dataclass(repr=False, eq=False)
class Provenance:
    """Where transactions came from, how they were read, and what was left out on the way."""

    name: str
    layout: str = ""
    reading: Reading = field(default_factory=Reading)
    unit: str = "basket"  # or row, or sequence
    notes: list[Note] = field(default_factory=list)
    set_aside: list[SetAside] = field(default_factory=list)
    waits: list[Wait] = field(default_factory=list)  # the longest, if the target is a duration
    renamings: list[Renaming] = field(default_factory=list)
    is_in_parts: bool = False  # whether Spark read it, so that the notations are those of one partition
    is_renamed: bool = False  # whether a catalogue gave the items other names
    kept: str = ""  # which rows, if not all
    across: str = ""  # the column whose groups no pattern may repeat
    naming_column: str = ""  # one that could label the items, if they look like bare ids
    names_are_kinds: bool = False  # whether many of those items share a name there
    blank: int = 0  # lines that were not counted
    returns: int = 0  # rows that were not purchases
    n_rows: int = 0  # of a table
    n_left_out: int = 0  # of those, for any reason
    keys: tuple[str, ...] = ()  # the columns that gather rows into a transaction, as messages quote them
    session_gap: str = ""  # the pause that ends a sequence

    @property
    def schema(self) -> Schema:
        return self.reading.schema
