"""Logs with planted journeys, and the comparison of picks with the oracle."""

from datetime import datetime, timedelta

import pytest

from helpers import as_text

START = datetime(2024, 3, 1)


def singly(sequences):
    return [[[item] for item in sequence] for sequence in sequences]


def spelled(picks):
    return ["".join(item for (item,) in pick.events) for pick in picks]


def as_log(rows, header=("case_id", "timestamp", "activity")):
    """The second cell of each row is in seconds."""
    return as_text([header, *((row[0], START + timedelta(seconds=row[1]), *row[2:]) for row in rows)])


def noise(rng, most=4):
    return rng.choices("pqrstu", k=rng.randint(0, most))


def tied_sequences(rng, number):
    sequences = [
        [rng.sample("abcdef", rng.choice([1, 1, 1, 2])) for _ in range(rng.randint(1, 5))] for _ in range(number)
    ]
    for sequence in sequences[: number * 2 // 3]:
        at = rng.randint(0, len(sequence))
        sequence[at:at] = singly([rng.choice(["xyz", "xyyz", "wxyz", "wxyz", "xy", "xayz"])])[0]
    return sequences


def check(picks, truth):
    assert [(tuple(item for (item,) in pick.events), pick.count, pick.core) for pick in picks] == [
        pick[:3] for pick in truth
    ]
    for pick, (*_, core) in zip(picks, truth, strict=True):
        assert (pick.core_count, pick.expected, pick.significance) == pytest.approx(core)


def visit(rng):
    """Of a skewed length, with a hub page and a long tail of others."""
    pages = [f"page{number}" for number in range(25)]
    return rng.choices(pages, [1 / rank for rank in range(1, 26)], k=1 + int(rng.expovariate(0.25)))
