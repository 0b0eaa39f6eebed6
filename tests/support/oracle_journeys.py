"""Journeys from their definitions, by enumeration. A sequence is a list of events, and an event a list of items.

There are no weights here: a weighted sequence is repeated. A gap of None is any gap.
"""

import math
from collections import Counter
from datetime import date
from itertools import combinations, permutations
from statistics import mean, median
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


def is_cornered(sequence, a):
    return sum(set(event) != {a} for event in sequence) == 1


def chance(sequence, a, b, gap, moves_both=False):
    """The share of all the placings of b, anywhere but on an a that is alone, in which it follows an a."""
    if moves_both and is_cornered(sequence, a):
        return mean(takes(order, (a, b), gap) for order in permutations(sequence))
    starts = [at for at, event in enumerate(sequence) if a in event]
    free = [at for at, event in enumerate(sequence) if set(event) != {a}]
    placings = list(combinations(free, sum(b in event for event in sequence)))
    return sum(any(reaches(i, j, gap) for i in starts for j in placing) for placing in placings) / len(placings)


def with_ends_in_place(sequence, a, b, gap):
    """Where a is first or b is last: the share of the other's placings between the ends that take the step.

    Also whether there is a place to spare. Elsewhere it is the plain chance.
    """
    if a not in sequence[0]:
        if b not in sequence[-1]:
            return chance(sequence, a, b, gap), False
        return with_ends_in_place(sequence[::-1], b, a, gap)
    starts = [at for at, event in enumerate(sequence) if a in event]
    inner = [at for at in range(1, len(sequence) - 1) if set(sequence[at]) != {a}]
    last = [len(sequence) - 1] * (b in sequence[-1])
    n = sum(b in event for event in sequence[1:-1])
    taken = [any(reaches(i, j, gap) for i in starts for j in (*placing, *last)) for placing in combinations(inner, n)]
    return mean(taken), len(inner) > n


class Step(NamedTuple):
    count: int
    expected: float
    surprise: float


def first_taken(sequence, a, b, gap):
    """The places of b and of a where the step is first taken, or None."""
    places = [(j, i) for i, j in permutations(range(len(sequence)), 2) if reaches(i, j, gap)]
    return min(((j, i) for j, i in places if a in sequence[i] and b in sequence[j]), default=None)


def ways(sequences, a, b, gap, dates=None):
    """Of the sequences that take the step either way: those that go this way first, how many would, and all."""
    dates = dates or [[date.min] * len(sequence) for sequence in sequences]
    dated = [pair for s, own in zip(sequences, dates, strict=True) for pair in zip(s, own, strict=True)]
    periods = date.toordinal, lambda day: day.isocalendar()[:2]
    calendar = Counter((item, period(day)) for event, day in dated for item in set(event) for period in periods)
    count = expected = trials = 0
    for sequence, own in zip(sequences, dates, strict=True):
        forth, back = (first_taken(sequence, *pair, gap) or (math.inf,) for pair in ((a, b), (b, a)))
        if forth[0] == back[0]:
            continue
        n_a, n_b = (sum(item in event for event in sequence) for item in (a, b))
        shares = [0.5, n_a / (n_a + n_b)]
        for period in periods:
            late, early = (period(own[place]) for place in min(forth, back))
            as_forth, as_back = [(a, early), (b, late)], [(b, early), (a, late)]
            seen = as_forth if forth < back else as_back
            for_a, for_b = (math.prod(calendar[c] - (c in seen) + 0.1 for c in cells) for cells in (as_forth, as_back))
            shares.append(n_a * for_a / (n_a * for_a + n_b * for_b))
        count, expected, trials = count + (forth < back), expected + max(shares), trials + 1
    return count, expected, trials


def divergence(count, expected, trials):
    if count <= expected + 1e-9:
        return -math.inf
    misses = trials - count
    return count * math.log(count / expected) + (misses * math.log(misses / (trials - expected)) if misses else 0)


def counted(sequences, a, b, gap):
    """The sequences that take the step, how many would, and those that have both items."""
    both = [s for s in sequences if any(a in event for event in s) and any(b in event for event in s)]
    moves_both = sum(is_cornered(s, a) for s in both) > len(both) / 2
    expected = sum(chance(s, a, b, gap, moves_both) for s in both)
    if both and sum(a in s[0] or b in s[-1] for s in both) >= 0.9 * len(both):
        chances, is_open = zip(*(with_ends_in_place(s, a, b, gap) for s in both), strict=True)
        if sum(is_open) > len(both) / 2:
            expected = max(expected, sum(chances))
    return sum(takes(s, (a, b), gap) for s in both), expected, len(both)


def lift_of_peers(sequences, a, b, gap):
    supports = Counter(item for sequence in sequences for item in set().union(*sequence))
    others = set(sorted(supports, key=lambda item: (-supports[item], item))[:16]) - {a, b}
    medians = [1]
    for peers in [(x, b) for x in others], [(a, x) for x in others]:
        figures = (counted(sequences, *peer, gap) for peer in peers)
        lifts = [count / expected for count, expected, _ in figures if count and expected >= 5]
        if len(lifts) >= 6:
            medians.append(median(lifts))
    return max(medians)


def step(sequences, a, b, gap, customers=None, dates=None):
    """`dates` has the date of each event of each sequence."""
    items = len({item for sequence in sequences for event in sequence for item in event})
    bar = math.log(2 * items * (items - 1) / 0.05)

    def over_customers(surprise, pair):
        owners = customers or range(len(sequences))
        takers = Counter(who for who, s in zip(owners, sequences, strict=True) if takes(s, pair, gap))
        return surprise * takers.total() / sum(n * n for n in takers.values()) if len(takers) > 1 else -math.inf

    def of_count_and_direction(*pair):
        tests = counted(sequences, *pair, gap), ways(sequences, *pair, gap, dates)
        return [over_customers(divergence(*test), pair) for test in tests]

    count, expected, trials = counted(sequences, a, b, gap)
    surprise, direction = of_count_and_direction(a, b)
    if direction < min(bar, surprise) and min(of_count_and_direction(b, a)) < bar:
        surprise = direction
    if surprise >= bar and count < 3 * expected:
        among_peers = divergence(count, expected * lift_of_peers(sequences, a, b, gap), trials)
        if over_customers(among_peers, (a, b)) < bar:
            surprise = over_customers(among_peers, (a, b))
    return Step(count, expected, surprise)


def journeys(sequences, k, gap, customers=None, dates=None):
    """For each pick: its items, its count, its core and the core's numbers."""
    items = sorted({item for sequence in sequences for event in sequence for item in event})
    steps = {pair: step(sequences, *pair, gap, customers, dates) for pair in permutations(items, 2)}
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
