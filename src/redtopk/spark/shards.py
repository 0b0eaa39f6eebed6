"""The executors' side. A partition becomes a shard: a row for each item's tid-list, and one for what they share.

A question reads only the rows of the items that it is about.
"""

import pickle
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ..counting.bitsets import WORD, BitsetCache, Intersections, Universe
from ..counting.index import SIZE_CLASSES, Index, size_classes
from ..counting.sequences import Matcher, Matching, sequence_tidsets
from ..data.csr import distinct
from ..data.errors import EmptyInputError, RedtopkError
from ..data.patterns import Patterns
from ..data.transactions import Provenance, Transactions
from .partitions import Partitions

SCHEMA = "shard long, key long, item string, total long, occurrences long, data binary"
CENSUS, SHARED = -1, -2  # keys of the rows that are no item's


class Census(NamedTuple):
    """A reader's error travels as a value: raised on an executor, it would be retried and buried in a Java trace."""

    totals: np.ndarray  # by size class
    sequential: bool
    provenance: Provenance
    error: RedtopkError | None = None


def key_of(name: str) -> int:
    return zlib.crc32(name.encode(errors="surrogatepass"))


def shard_rows(partitions: Partitions, ignore_case: bool) -> Any:
    read, name = partitions.read, partitions.provenance.name

    def of_partition(batches: Iterator[Any]) -> Iterator[Any]:
        import pyarrow as pa
        from pyspark import TaskContext

        filled = filter(len, batches)
        if (first := next(filled, None)) is None:
            return
        shard = TaskContext.get().partitionId()
        provenance = Provenance(f"{name}, partition {shard}")
        try:
            rows = list(_rows(read(chain([first], filled), provenance), provenance, ignore_case))
        except EmptyInputError:
            return
        except RedtopkError as error:
            rows = [(CENSUS, None, 0, 0, pickle.dumps(Census(np.zeros(SIZE_CLASSES), False, provenance, error)))]
        types = [pa.int64(), pa.int64(), pa.string(), pa.int64(), pa.int64(), pa.binary()]
        columns = [[shard] * len(rows), *zip(*rows, strict=True)]
        yield pa.record_batch(list(map(pa.array, columns, types)), [field.split()[0] for field in SCHEMA.split(",")])

    return partitions.frame.mapInArrow(of_partition, SCHEMA)


def _rows(transactions: Transactions, provenance: Provenance, ignore_case: bool) -> Iterator[tuple[Any, ...]]:
    """The shard has a stratum for each size class. Only the driver knows which of them join."""
    if not len(transactions):
        yield CENSUS, None, 0, 0, pickle.dumps(Census(np.zeros(SIZE_CLASSES), False, provenance))
        return
    occurrences = transactions.occurrences()
    index = Index(transactions.with_one_case() if ignore_case else transactions, by_size=False)
    classes, events = size_classes(index.sizes()), transactions.events
    universe = Universe(np.bincount(classes, minlength=SIZE_CLASSES))
    positions = universe.place(classes, index.weights).astype(np.uint32)
    census = Census(np.bincount(classes, index.weights, SIZE_CLASSES), index.sequential, provenance)
    yield CENSUS, None, 0, 0, pickle.dumps(census)
    yield SHARED, None, 0, 0, pickle.dumps((universe, None if events is None else positions.repeat(np.diff(events))))
    ids = {name: item for item, name in enumerate(index.vocabulary.names)}
    for name, number in occurrences.items():
        tids = index.postings[ids.get(name, len(ids))].astype(np.uint32)
        if events is None:  # a common item is smaller as a bitset, and that size tells it from a list
            tids = positions.take(tids) if len(tids) < 2 * universe.words else universe.bitset(positions.take(tids))
        yield key_of(name), name, int(index.item_totals[ids[name]]) if name in ids else 0, number, tids.tobytes()


def answer(
    batches: Iterator[Any],
    patterns: Patterns,
    ids: dict[str, int],
    max_gap: int | None,
    question: Callable[[Intersections], np.ndarray],
) -> np.ndarray | int:
    """The sum of the answers of the shards in one partition."""
    shared, lists = {}, defaultdict[tuple[int, int], list[Any]](list)
    for batch in batches:
        for shard, key, name, data in zip(
            *(batch[c].to_pylist() for c in ("shard", "key", "item")), batch["data"], strict=True
        ):
            if key == SHARED:
                shared[shard] = pickle.loads(data.as_py())
            elif name in ids:
                lists[shard, ids[name]].append(np.frombuffer(data.as_buffer(), np.uint32))

    def tidsets(shard: int, universe: Universe, owners: np.ndarray | None) -> Intersections:
        def bitset(item: int) -> np.ndarray:
            # Only one spelling of an item has any tids in a shard.
            tids = max(lists[shard, item], key=len, default=np.zeros(0, np.uint32))
            return tids.view(WORD) if len(tids) == 2 * universe.words else universe.bitset(tids)

        def events(item: int) -> np.ndarray:
            return distinct(np.concatenate([np.zeros(0, np.uint32), *lists[shard, item]]))

        if owners is not None:
            return sequence_tidsets(universe, Matcher(events, owners, Matching(max_gap)), patterns)
        cache = BitsetCache(universe, patterns.stride, lambda items: np.array(list(map(bitset, items.tolist()))))
        return Intersections(universe, patterns.items, cache)

    return sum(question(tidsets(shard, *parts)) for shard, parts in shared.items())
