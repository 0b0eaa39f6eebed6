"""The executors' side: from cached rows to indexed transactions, in the ids and strata of the whole.

An index is built once on each machine that needs it, and then mapped from a file among Spark's temporary ones.
"""

import mmap
import os
import pickle
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..counting.postings import Postings
from ..data.vocabulary import BLANK, Vocabulary
from ..preparing.customers import set_customers
from .parts import Part

_OPEN = 4  # shards that a worker keeps for the next job, with their bitsets


class NotHereError(Exception):
    """This machine has not indexed a shard, and was sent only its name."""


class Nameless(Vocabulary):
    """So many items. The executors count them by id."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self._size = size

    def __len__(self) -> int:
        return self._size


class ShardStore(NamedTuple):
    """Where a machine keeps its indexed shards, and what it must know of the whole to build them."""

    run: str  # names its folder
    ids: bytes  # the pickled ids by name and `Coding`, which only the first question on a machine needs
    items: int
    has_customers: bool
    placeholder: Any
    stratum_of_class: np.ndarray

    def _folder(self) -> Path:
        return Path(os.environ.get("SPARK_LOCAL_DIRS", "").split(",")[0] or tempfile.gettempdir(), self.run)

    def shards(self, batches: Iterator[Any]) -> Iterator[Postings]:
        """The shards of rows that have a file's name and, unless it is hoped to be here, the pieces of the shard."""
        rows = (row for batch in batches for row in zip(*batch.columns, strict=True))
        for file, own in groupby(rows, key=lambda row: row[0].as_py()):
            if not file:
                continue
            path = self._folder() / file
            if not path.exists():
                pieces = [piece.as_buffer() for _, *rest in own for piece in rest]
                if not pieces:
                    raise NotHereError
                _save(self._indexed(pickle.loads(b"".join(pieces))), path)
            yield _opened(path, self.stratum_of_class.astype(np.uint8).tobytes())

    def _indexed(self, part: Part) -> tuple[Postings, np.ndarray]:
        found, (ids, coding) = part.transactions, pickle.loads(self.ids)
        baskets = found.baskets.mapped(np.array([ids.get(name, BLANK) for name in found.vocabulary.names], np.int64))
        found, customers = replace(found, vocabulary=Nameless(self.items), baskets=baskets.compact()), found.customers
        is_here = self.placeholder is not None and self.placeholder in [cell for _, cell in part.regulars.leading]
        found.customers = None
        if self.has_customers and customers is not None:
            set_customers(found, customers, is_here)
        found.contexts, found.context_values = coding.contexts, coding.values_of(part.columns)
        index = Postings(found)
        found.baskets = index.baskets
        return index, index.classes()

    def clear(self, batches: Iterator[Any]) -> list[Any]:
        for _ in batches:
            pass  # Spark reuses only a worker that has read its input
        _opened.cache_clear()
        shutil.rmtree(self._folder(), ignore_errors=True)
        return []


@lru_cache(_OPEN)
def _opened(path: Path, stratum_of_class: bytes) -> Postings:
    index, classes = _load(path)
    strata = np.frombuffer(stratum_of_class, np.uint8)
    index.stratify(strata.take(classes, mode="clip"), int(strata[-1]) + 1)
    return index


def _save(value: Any, path: Path) -> None:
    """The arrays stand apart from the pickle, aligned, so that they can be mapped."""
    path.parent.mkdir(0o700, exist_ok=True)
    buffers: list[pickle.PickleBuffer] = []
    head, spans = pickle.dumps(value, 5, buffer_callback=buffers.append), []
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        for buffer in buffers:
            spans.append(slice(file.tell(), file.tell() + file.write(buffer.raw())))
            file.write(bytes(-file.tell() % 64))
        end = file.tell()
        file.write(pickle.dumps((head, spans)) + end.to_bytes(8))
    os.replace(file.name, path)


def _load(path: Path) -> Any:
    with path.open("rb") as file:
        data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    head, spans = pickle.loads(data[int.from_bytes(data[-8:]) : -8])
    return pickle.loads(head, buffers=[data[span] for span in spans])
