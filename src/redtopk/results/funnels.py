"""How many sequences reach each step of a sequential pattern, and how long they take over it."""

from functools import partial
from typing import Any

import numpy as np

from ..candidates.counted import Candidates
from ..counting import count_parts
from ..counting.steps import count_durations
from ..counting.sums import Ranker, by_first_sum


def funnel_columns(picked: Candidates) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {"funnel": [tuple(steps.tolist()) for steps in funnels(picked)]}
    return columns | {"step_seconds": _medians(picked)} if picked.database.has_times else columns


def _medians(picked: Candidates) -> list[tuple[float, ...]]:
    events = list(map(picked.patterns.parts, range(len(picked))))
    prefixes = [parts[:stop] for parts in events for stop in range(2, len(parts) + 1)]
    question = partial(count_durations, matching=picked.database.matching, prefixes=prefixes)
    keys, counts, *_ = picked.database.leaders(question, Ranker(by_first_sum, 2**31 - 1))
    order = np.argsort(keys)
    keys, counts = keys[order], counts[order, 0]
    seconds, medians = keys.astype(np.int32).view(np.float32), []
    for place in range(len(prefixes)):
        own = slice(*keys.searchsorted([place << 32, place + 1 << 32]))
        reached = np.cumsum(counts[own])
        half = reached[-1] / 2
        middle = seconds[own][[reached.searchsorted(half), reached.searchsorted(half, "right")]]
        medians.append(sum(float(f"{value:.4g}") for value in middle) / 2)
    return [tuple(medians.pop(0) for _ in parts[1:]) for parts in events]


def funnels(picked: Candidates) -> list[np.ndarray]:
    """For each sequential pattern, the support count of each of its prefixes."""
    patterns = picked.patterns
    steps = patterns.codes.fold(np.maximum, patterns.places) + 1
    codes = patterns.codes.take(np.repeat(np.arange(len(patterns)), steps))
    lengths = np.concatenate([np.arange(1, number + 1) for number in steps.tolist()])
    prefixes = codes.keep(codes.values < lengths.repeat(codes.sizes) * patterns.stride)
    return np.split(count_parts(picked.database, prefixes).sum(axis=1), np.cumsum(steps)[:-1])
