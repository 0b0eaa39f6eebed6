"""Work on several cores. NumPy and Arrow release the GIL, so threads do."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Part = TypeVar("Part")
Made = TypeVar("Made")
_MOST_THREADS = 4


def threads_for(parts: int = _MOST_THREADS) -> int:
    """How many threads to use for work that is worth splitting into at most so many parts."""
    return min(os.cpu_count() or 1, _MOST_THREADS, parts)


def in_threads(work: Callable[[Part], Made], parts: Iterable[Part]) -> Iterator[Made]:
    """`map`, at work on a few parts while the next is read. The pool's own would read them all first."""
    from concurrent.futures import Future, ThreadPoolExecutor

    threads, pending = threads_for(), deque[Future[Made]]()
    with ThreadPoolExecutor(threads) as pool:
        for part in parts:
            pending.append(pool.submit(work, part))
            if len(pending) > threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
