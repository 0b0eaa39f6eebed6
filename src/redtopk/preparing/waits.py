"""Where the time of a log goes."""

import numpy as np

from ..data.csr import scramble
from ..data.notes import Wait
from ..data.transactions import Transactions

_SHOWN = 5


def longest_waits(log: Transactions) -> list[Wait]:
    """The steps that hold most of all the time between one event and the next."""
    assert log.events is not None and log.times is not None
    events, owners = log.baskets.as_sets(), np.arange(len(log)).repeat(np.diff(log.events))
    starts = np.flatnonzero(owners[1:] == owners[:-1])
    seconds, weights = np.diff(log.times)[starts], log.float_weights()
    first, then = (events.reduce(np.add, scramble(np.arange(len(log.vocabulary)), seed)) for seed in (0, 1))
    steps = np.unique(first[starts] + then[starts + 1], return_inverse=True)[1]
    totals = np.bincount(steps, seconds * weights[owners[starts]])

    def name(event: int) -> str:
        return " + ".join(sorted(log.vocabulary.names[item] for item in events[event]))

    found = []
    for step in np.argsort(-totals, kind="stable")[: min(_SHOWN, np.count_nonzero(totals))]:
        own = starts[steps == step]
        share, cases = float(totals[step] / totals.sum()), int(weights[np.unique(owners[own])].sum())
        median = np.median(seconds[steps == step].repeat(weights[owners[own]].astype(np.intp)))
        found.append(Wait(name(own[0]), name(own[0] + 1), share, cases, float(median)))
    return found
