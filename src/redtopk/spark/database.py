"""The driver's side: each question is one job, whose answer is the sum over the shards."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from copy import copy
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from ..counting.bitsets import EVERYTHING, Intersections
from ..counting.index import SIZE_CLASSES, occupied
from ..data.csr import CSR, distinct
from ..data.errors import UsageError
from ..data.patterns import Patterns
from ..data.transactions import Provenance
from ..data.vocabulary import Vocabulary
from ..data.wording import plural, setting
from .shards import CENSUS, SHARED, Census, answer, key_of

if TYPE_CHECKING:
    from bitarray import bitarray

_AHEAD = 12  # likely picks
_MOST_KEYS = 5000  # in a filter; with more, all the rows are read


class SparkDatabase:
    """The `Database` for shards on a cluster. `cleanup` gets the release of what is cached there."""

    batch = 256  # a job costs more than hundreds of overlaps
    labels: Sequence[Any] | None = None
    sales = gaps = outcome = conditions = None
    has_customers = False

    def __init__(
        self,
        rows: Any,
        ignore_case: bool,
        by_size: bool,
        max_gap: int | None,
        provenance: Provenance,
        cleanup: ExitStack,
    ) -> None:
        self._rows, self._max_gap = rows.persist(), max_gap
        cleanup.callback(rows.unpersist, blocking=True)
        # SQL text, and not pyspark.sql.functions: those follow a global switch between classic and Connect.
        summed = (
            rows.selectExpr("item", "total", "occurrences", f"if(key = {CENSUS}, data, null) as census")
            .groupBy("item")
            .agg({"total": "sum", "occurrences": "sum", "census": "collect_list"})
        )
        items = {row["item"]: row for row in summed.toArrow().to_pylist()}
        censuses: list[Census] = list(map(pickle.loads, items.pop(None, {}).get("collect_list(census)", [])))
        for census in sorted(censuses, key=lambda census: (len(census.provenance.name), census.provenance.name)):
            if census.error:
                raise census.error
            provenance.blank += census.provenance.blank
            provenance.returns += census.provenance.returns
        if provenance.returns:
            provenance.notes.append(
                f"left out {plural(provenance.returns, 'row')} as returns; {setting(count_returns=True)} keeps them"
            )
        self.sequential = any(census.sequential for census in censuses)
        provenance.unit = "sequence" if self.sequential else "basket"
        provenance.layout += f", in {plural(len(censuses), 'Spark partition')}"
        self.by_size = by_size
        self._stratify(sum((census.totals for census in censuses), np.zeros(SIZE_CLASSES)))

        spelled = Vocabulary(sorted(items))
        occurrences = {name: row["sum(occurrences)"] for name, row in items.items()}
        self.vocabulary, ids = spelled.renamed(spelled.commonest_spellings(occurrences) if ignore_case else {})
        self.vocabulary.ignore_case = ignore_case
        self.item_totals = np.bincount(ids, [items[name]["sum(total)"] for name in spelled.names]).astype(np.int64)
        self._names, self._spellings = spelled.names, CSR.from_pairs(ids, np.arange(len(ids)), len(self.vocabulary) + 1)

    def _stratify(self, totals: np.ndarray) -> None:
        self._totals = totals
        self.stratum_of_class = occupied(totals) * self.by_size
        self.strata = np.bincount(self.stratum_of_class, totals).astype(np.int64)
        self.total = int(self.strata.sum())

    def with_empty(self, number: int) -> "SparkDatabase":
        larger = copy(self)
        larger._stratify(self._totals + number * (np.arange(SIZE_CLASSES) == 0))
        return larger

    def without_size(self) -> "SparkDatabase":
        other = copy(self)
        other.by_size = False
        other._stratify(self._totals)
        return other

    def tidsets(self, patterns: Patterns) -> "_SparkTidsets":
        return _SparkTidsets(self, patterns)

    def tids(self, pattern: Patterns) -> "bitarray":
        raise UsageError("tids are not available on Spark: the transactions stay on the cluster")

    def ask(self, patterns: Patterns, question: Callable[[Intersections], np.ndarray]) -> np.ndarray:
        """The executors get these patterns over their own items alone, and the names of those."""
        used, max_gap = distinct(patterns.items.values).astype(np.int64), self._max_gap
        spellings = self._spellings.take(used)
        ids = {
            self._names[name]: item
            for name, item in zip(spellings.values.tolist(), spellings.owners().tolist(), strict=True)
        }
        codes = patterns.places * (len(used) + 1) + used.searchsorted(patterns.items.values)
        sent = Patterns(
            patterns.kind, Vocabulary(map(str, range(len(used)))), patterns.codes.with_values(codes).compact()
        )

        def of_partition(batches: Iterator[Any]) -> Iterator[Any]:
            import pyarrow as pa

            yield pa.record_batch([pa.array([pickle.dumps(answer(batches, sent, ids, max_gap, question))])], ["answer"])

        keys = ", ".join(map(str, [SHARED, *map(key_of, ids)]))
        rows = self._rows.filter(f"key in ({keys})") if len(ids) <= _MOST_KEYS else self._rows
        return np.asarray(sum(pickle.loads(row[0]) for row in rows.mapInArrow(of_partition, "answer binary").collect()))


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
        return self._database.ask(sent, lambda tidsets: tidsets.overlaps(np.arange(rows), columns))

    def by_stratum(self, these: np.ndarray) -> np.ndarray:
        rows, database = np.arange(len(these)), self._database
        membership = np.eye(len(database.strata), dtype=np.int64)[database.stratum_of_class]
        return database.ask(self._patterns.take(these), lambda tidsets: tidsets.by_stratum(rows) @ membership)

    def covered(self, these: np.ndarray) -> np.ndarray:
        rows = len(these)
        return self._database.ask(self._patterns.take(these), lambda tidsets: tidsets.covered(np.arange(rows)))
