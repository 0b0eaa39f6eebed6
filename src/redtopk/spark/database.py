"""The driver's side: each question is one job, whose answer is the sum over the shards."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..counting import EVERYTHING, Tidsets
from ..errors import RedtopkError, UsageError
from ..patterns import Patterns
from ..transactions import commonest_spellings
from ..vocabulary import Vocabulary
from .shards import Shard

if TYPE_CHECKING:
    from bitarray import bitarray


class _Census(NamedTuple):
    total: int
    sequential: bool
    occurrences: Counter[str]
    error: RedtopkError | None = None


def _census(shard: Shard | RedtopkError) -> _Census:
    if isinstance(shard, RedtopkError):
        return _Census(0, False, Counter(), shard)
    return _Census(shard.baskets.total, shard.baskets.sequential, Counter(shard.occurrences))


def _merge(a: _Census, b: _Census) -> _Census:
    return _Census(a.total + b.total, a.sequential or b.sequential, a.occurrences + b.occurrences, a.error or b.error)


class SparkDatabase:
    """The `Database` for shards on a cluster. `cleanup` gets the release of what is cached there."""

    batch = 2048  # a job costs far more than a thousand overlaps
    labels: Sequence[Any] | None = None

    def __init__(self, shards: Any, ignore_case: bool, cleanup: ExitStack) -> None:
        from pyspark import StorageLevel

        self._shards = shards.persist(StorageLevel.MEMORY_AND_DISK)
        cleanup.callback(shards.unpersist, blocking=True)
        # A tree of sums keeps the driver from getting one answer per partition.
        census = shards.map(_census).treeAggregate(_Census(0, False, Counter()), _merge, _merge)
        if census.error:
            raise census.error
        self.total, self.sequential = census.total, census.sequential
        self.vocabulary = Vocabulary(sorted(census.occurrences))
        if ignore_case:
            spellings = commonest_spellings(self.vocabulary, census.occurrences)
            self.vocabulary = Vocabulary(spellings.get(name, name) for name in self.vocabulary.names)
            self.vocabulary.ignore_case = True
        self._shared_vocabulary = shards.context.broadcast(self.vocabulary)
        cleanup.callback(self._shared_vocabulary.destroy)

    def tidsets(self, patterns: Patterns) -> "_SparkTidsets":
        return _SparkTidsets(self, patterns)

    def add_up(self, patterns: Patterns, question: Callable[[Tidsets], np.ndarray]) -> np.ndarray:
        kind, codes, vocabulary = patterns.kind, patterns.codes, self._shared_vocabulary

        def answer(shard: Shard) -> np.ndarray:
            local = Patterns(kind, vocabulary.value, codes).translate(shard.baskets.vocabulary)
            return question(shard.baskets.tidsets(local))

        return self._shards.map(answer).treeAggregate(0, np.add, np.add)


class _SparkTidsets:
    def __init__(self, database: SparkDatabase, patterns: Patterns) -> None:
        self._database = database
        self._patterns = patterns

    def overlaps(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        """Only the patterns in question are sent."""
        is_pattern = those != EVERYTHING
        sent = self._patterns.take(np.concatenate([these, those[is_pattern]]))
        rows = len(these)
        columns = np.where(is_pattern, rows + np.cumsum(is_pattern) - 1, EVERYTHING)
        return self._database.add_up(sent, lambda tidsets: tidsets.overlaps(np.arange(rows), columns))

    def covered(self, these: np.ndarray) -> np.ndarray:
        rows = len(these)
        return self._database.add_up(self._patterns.take(these), lambda tidsets: tidsets.covered(np.arange(rows)))

    def tids(self, pattern: int) -> "bitarray":
        raise UsageError("tids are not available on Spark: the transactions stay on the cluster")
