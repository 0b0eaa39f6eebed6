"""The driver's side: each question is one job, whose answer is the sum over the shards."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from copy import copy
from functools import partial, reduce
from itertools import product
from operator import methodcaller
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import numpy as np

from ..counting.bitsets import EVERYTHING, Intersections
from ..counting.by_stratum import ByStratum
from ..counting.contexts import count_lines
from ..counting.index import occupied, tidsets_in
from ..counting.postings import Postings, size_classes
from ..counting.sequences import Matching
from ..counting.sums import Keyed, Leaders, Ranker
from ..data.contexts import Context
from ..data.csr import CSR
from ..data.errors import UsageError
from ..data.patterns import Patterns
from ..reading.files.frames import from_partitions
from .census import Census
from .leaders import leaders_on_cluster
from .parts import tasks_for
from .shards import Nameless, NotHereError, ShardStore

if TYPE_CHECKING:
    from bitarray import bitarray

_AHEAD = 12  # likely picks
_MOST_TASKS = 512  # of a job, each of which sends the driver one answer


class SparkDatabase:
    """The `Database` for shards on a cluster. `cleanup` gets the removal of their files."""

    batch = 256  # a job costs more than hundreds of overlaps
    themes_at_once = 32
    labels: Sequence[Any] | None = None
    sales = blanks = None
    copy_effect: float | None = None
    outcome: Any = None
    conditions: Any = None

    def __init__(
        self, rows: Any, census: Census, by_size: bool, max_gap: int | None, cleanup: ExitStack, is_cached: bool
    ) -> None:
        reports = [report for report in census.reports if report.size]
        self._tasks = min(len(reports), tasks_for(census.occurrences), _MOST_TASKS)
        self._rows = rows.select("file", "piece").filter("file is not null").coalesce(self._tasks)
        self._sends_names = False
        self.vocabulary, self.has_customers = census.vocabulary, census.has_customers
        self.sequential = any(report.sequential for report in reports)
        self.matching, self.has_times = Matching(max_gap), all(report.has_times for report in reports)
        self.by_size = by_size and not self.sequential
        self.contexts: Sequence[Context] = census.coding.contexts

        # Each class of baskets is a stratum, until it is known which of them occur.
        largest = np.array([report.largest for report in reports])
        classes = 2 * (int(size_classes(largest).max()) + 1) if self.by_size else 1
        run, ids = f"redtopk-{uuid4().hex}", pickle.dumps((census.ids, census.coding))
        self._store = ShardStore(
            run, ids, len(self.vocabulary), census.has_customers, census.placeholder, np.arange(classes)
        )
        cleanup.callback(self._clear)
        self._totals, self._by_class, self.context_lines = self.add_up(_count_items)
        self._stratify()
        self._sends_names = is_cached

    def _clear(self) -> None:
        """A shard's tasks wander among the executors, so all are asked: Spark splits a range among all its cores."""
        with suppress(Exception):  # Spark may be why the run ends, and it removes the files when the executors do
            from_partitions(self._rows.sparkSession.range(1 << 14), self._store._replace(ids=b"").clear)

    def _stratify(self) -> None:
        stratum_of_class = occupied(self._totals) * self.by_size
        membership = np.eye(stratum_of_class[-1] + 1, dtype=np.int64)[stratum_of_class]
        self._store = self._store._replace(stratum_of_class=stratum_of_class)
        self.strata, self.item_counts = self._totals @ membership, ByStratum.of_matrix(self._by_class @ membership)
        self.total, self.item_totals = int(self.strata.sum()), self.item_counts.totals[:-1]

    def with_empty(self, number: int) -> "SparkDatabase":
        larger = copy(self)
        larger._totals = self._totals + number * (np.arange(len(self._totals)) == 0)
        larger._stratify()
        return larger

    def without_size(self) -> "SparkDatabase":
        other = copy(self)
        other.by_size = False
        other._stratify()
        return other

    def matched(self, matching: Matching) -> "SparkDatabase":
        other = copy(self)
        other.matching = matching
        return other

    def add_up(self, question: Callable[[Postings], list[np.ndarray]]) -> list[np.ndarray]:
        """Tasks mostly return to the machines that have indexed their shards, and then need only their names."""
        rows = self._rows.select("file") if self._sends_names else self._rows
        answers = from_partitions(rows, partial(_answer, self._store, question))
        if any(answer is None for answer in answers):
            self._sends_names = False
            return self.add_up(question)
        return reduce(_added, answers)

    def leaders(self, question: Callable[[Postings], Iterable[Keyed]], ranker: Ranker) -> Leaders:
        return leaders_on_cluster(self._rows, self._store, question, ranker, self._tasks)

    def tidsets(self, patterns: Patterns) -> "_SparkTidsets":
        return _SparkTidsets(self, patterns)

    def tids(self, pattern: Patterns) -> "bitarray":
        raise UsageError("tids are not available on Spark: the transactions stay on the cluster")

    def ask(self, patterns: Patterns, question: Callable[[Intersections], np.ndarray]) -> np.ndarray:
        codes = CSR(patterns.codes.values, patterns.codes.offsets).compact()
        sent = Patterns(patterns.kind, Nameless(len(self.vocabulary)), codes)
        return self.add_up(partial(_of_tidsets, self.matching, sent, question))[0]


def _count_items(index: Postings) -> list[np.ndarray]:
    return [index.strata, index.item_counts.rows(np.arange(len(index.postings))), count_lines(index)]


def _of_tidsets(
    matching: Matching, patterns: Patterns, question: Callable[[Intersections], np.ndarray], index: Postings
) -> list[np.ndarray]:
    return [question(tidsets_in(index, matching, patterns))]


def _answer(store: ShardStore, question: Callable[[Postings], list[np.ndarray]], batches: Iterator[Any]) -> list[Any]:
    answers = map(question, store.shards(batches))
    try:
        first = next(answers, None)
        return [] if first is None else [reduce(_added, answers, first)]
    except NotHereError:
        deque(batches, 0)  # Spark reuses only a worker that has read its input
        return [None]


def _added(these: list[np.ndarray], those: list[np.ndarray]) -> list[np.ndarray]:
    return [this + that for this, that in zip(these, those, strict=True)]


class _SparkTidsets:
    def __init__(self, database: SparkDatabase, patterns: Patterns) -> None:
        self._database = database
        self._patterns = patterns
        self._ahead: dict[tuple[int, int], int] = {}  # overlaps by pair

    def overlaps(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        """The selector asks about its likely picks, best first, in every round. One job also serves later rounds."""
        if not len(these) or len(these) > 2 * self._database.batch or len(those) > 2 or those.max() == EVERYTHING:
            return self._ask(these, those)
        pairs = list(product(these.tolist(), those.tolist()))
        if not all(pair in self._ahead for pair in pairs):
            more = np.concatenate([those, these[:_AHEAD]])
            answers = self._ask(these, more).ravel().tolist()
            self._ahead |= zip(product(these.tolist(), more.tolist()), answers, strict=True)
        return np.reshape([self._ahead[pair] for pair in pairs], (len(these), len(those)))

    def _ask(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        if not len(these):
            return np.zeros((0, len(those)), np.int64)
        is_pattern, rows = those != EVERYTHING, len(these)
        sent = self._patterns.take(np.concatenate([these, those[is_pattern]]))
        columns = np.where(is_pattern, rows + np.cumsum(is_pattern) - 1, EVERYTHING)
        return self._database.ask(sent, methodcaller("overlaps", np.arange(rows), columns))

    def _each(self, question: str, these: np.ndarray, *more: np.ndarray) -> np.ndarray:
        return self._database.ask(self._patterns.take(these), methodcaller(question, np.arange(len(these)), *more))

    def by_stratum(self, these: np.ndarray) -> np.ndarray:
        if (patterns := self._patterns.take(these)).codes.sizes.max(initial=0) == 1 == patterns.codes.sizes.min():
            return self._database.item_counts.rows(patterns.items.values)
        return self._each("by_stratum", these)

    def by_customer(self, these: np.ndarray) -> np.ndarray:
        return self._each("by_customer", these)

    def of_light_buyers(self, these: np.ndarray, most: np.ndarray) -> np.ndarray:
        return self._each("of_light_buyers", these, most)

    def covered(self, these: np.ndarray) -> np.ndarray:
        return self._each("covered", these)
