"""Sums by key that meet and are ranked on the cluster. Keys travel in buckets, since a row for each would be slow."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from ..counting.postings import Postings
from ..counting.sums import Keyed, Leaders, Ranker
from ..data.csr import GOLDEN, run_starts, stable_order
from ..reading.files.frames import from_partitions
from .shards import ShardStore

_HELD = 1 << 21  # keys, before they are summed or sent
_RANKED = 1 << 17  # keys at once


def leaders_on_cluster(
    rows: Any, store: ShardStore, question: Callable[[Postings], Iterable[Keyed]], ranker: Ranker, buckets: int
) -> Leaders:
    sent = rows.mapInArrow(partial(_scatter, store, question, buckets), "bucket long, sums binary")
    # A bucket has about its share of the leaders, so all of them together send the driver little more than it keeps.
    share = ranker._replace(most=min(2 * ranker.most // buckets + 1024, ranker.most))
    parts = from_partitions(sent.repartition(buckets, "bucket"), partial(_gather, share))
    return Leaders.merge([ranker.rank([]), *parts], ranker.most)


def _scatter(
    store: ShardStore, question: Callable[[Postings], Iterable[Keyed]], buckets: int, batches: Iterator[Any]
) -> Iterator[Any]:
    held: list[Keyed] = []
    for found in (found for index in store.shards(batches) for found in question(index)):
        held = [*held, found]
        if len(held) > 1000 or sum(len(part.keys) for part in held) > _HELD:
            yield _in_buckets(_summed(held), buckets)
            held = []
    if held:
        yield _in_buckets(_summed(held), buckets)


def _in_buckets(found: Keyed, buckets: int) -> Any:
    # Spark deals buckets out by a hash, so there are more of them than tasks.
    of_key = ((found.keys.astype(np.uint64) * GOLDEN >> 40) % (8 * buckets)).astype(np.uint16)
    places = np.split(stable_order(of_key), np.cumsum(np.bincount(of_key, minlength=8 * buckets))[:-1])
    parts = {bucket: Keyed(found.keys[some], found.sums[some]) for bucket, some in enumerate(places) if len(some)}
    columns = [pa.array(list(parts), pa.int64()), pa.array(map(pickle.dumps, parts.values()), pa.binary())]
    return pa.record_batch(columns, ["bucket", "sums"])


def _gather(ranker: Ranker, batches: Iterator[Any]) -> list[Leaders]:
    held, new = list[Keyed](), 0
    for part in (pickle.loads(cell.as_buffer()) for batch in batches for cell in batch["sums"]):
        held.append(part)
        new += len(part.keys)
        if new > max(4 * _HELD, len(held[0].keys)):
            held, new = [_summed(held)], 0
    if not held:
        return []
    keys, sums = _summed(held)
    return [ranker.rank(Keyed(keys[at : at + _RANKED], sums[at : at + _RANKED]) for at in range(0, len(keys), _RANKED))]


def _summed(parts: list[Keyed]) -> Keyed:
    keys, sums = np.concatenate([part.keys for part in parts]), np.concatenate([part.sums for part in parts])
    order = keys.argsort(kind="stable")
    keys = keys.take(order)
    starts = np.flatnonzero(run_starts(keys))
    return Keyed(keys.take(starts), np.add.reduceat(sums.take(order, axis=0), starts) if len(keys) else sums)
