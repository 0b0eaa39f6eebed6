"""Journeys from their definitions, by enumeration. A sequence is a list of events, and an event a list of items.

There are no weights here: a weighted sequence is repeated. A gap of None is any gap.
"""

import math
from collections import Counter
from itertools import combinations, permutations
from typing import NamedTuple


def reaches(start, end, gap):
    return start < end and (gap is None or end - start - 1 <= gap)


def takes(sequence, journey, gap, reloads=True):
    places = [at for at, event in enumerate(sequence) if journey[0] in event]
    for item in journey[1:]:
        before, places = places, []
        for at, event in enumerate(sequence):
            if item in event and any(reaches(start, at, gap) for start in before + places * reloads):
                places.append(at)
    return bool(places)


def chance(sequence, a, b, gap):
    """The share of all the placings of b, anywhere but on an a that is alone, in which it follows an a."""
    starts = [at for at, event in enumerate(sequence) if a in event]
    free = [at for at, event in enumerate(sequence) if set(event) != {a}]
    placings = list(combinations(free, sum(b in event for event in sequence)))
    return sum(any(reaches(i, j, gap) for i in starts for j in placing) for placing in placings) / len(placings)


class Step(NamedTuple):
    count: int
    expected: float
    surprise: float


def step(sequences, a, b, gap, customers=None):
    both = [s for s in sequences if any(a in event for event in s) and any(b in event for event in s)]
    customers = customers or range(len(sequences))
    takers = Counter(who for who, s in zip(customers, sequences, strict=True) if takes(s, (a, b), gap))
    count, expected, trials = takers.total(), sum(chance(s, a, b, gap) for s in both), len(both)
    if count <= expected + 1e-9:
        return Step(count, expected, -math.inf)
    divergence = count * math.log(count / expected)
    if count < trials:
        divergence += (trials - count) * math.log((trials - count) / (trials - expected))
    design_effect = sum(n * n for n in takers.values()) / count
    return Step(count, expected, divergence / design_effect if len(takers) > 1 else -math.inf)


def journeys(sequences, k, gap, customers=None):
    """For each pick: its items, its count, its core and the core's numbers."""
    items = sorted({item for sequence in sequences for event in sequence for item in event})
    steps = {pair: step(sequences, *pair, gap, customers) for pair in permutations(items, 2)}
    left = [pair for pair in steps if steps[pair].surprise > 0]
    left.sort(key=lambda pair: (-round(steps[pair].surprise, 9), -steps[pair].count, pair))

    def count(journey):
        return sum(takes(sequence, journey, gap) for sequence in sequences)

    def continuation(journey, core):
        for a, b in left:
            if steps[a, b].surprise > max(math.log(len(items) ** 2 / 0.05), core.surprise / 5):
                longer = (a, *journey) if b == journey[0] else (*journey, b) if a == journey[-1] else ()
                if len(set(longer)) > len(journey) and count(longer) >= max(core.count / 2, 2):
                    return longer, (a, b)
        return None

    picks = []
    while left and len(picks) < k:
        journey = core = left.pop(0)
        while found := continuation(journey, steps[core]):
            journey = found[0]
            left.remove(found[1])
        picks.append((journey, count(journey), core, steps[core]))
    return picks
