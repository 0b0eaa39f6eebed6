"""The steps of journeys as a flow chart: events in a column, and arrows down its right side and up its left."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ...results.finding import Finding

MOST = 10  # journeys; more arrows cannot be told apart
WIDTH, BOX_WIDTH, BOX_HEIGHT, PITCH = 320, 150, 28, 58  # pixels


class Arrow(NamedTuple):
    line: str  # SVG paths
    head: str
    x: float  # of the label
    y: float
    rank: int  # of the first journey that takes the step
    goes_up: bool


class StepMap(NamedTuple):
    events: list[str]  # from the top
    arrows: list[Arrow]


def draw(picks: Sequence[Finding]) -> StepMap:
    ranks: dict[tuple[str, str], int] = {}
    for pick in picks[:MOST]:
        for step in pairwise(", ".join(part) for part in pick.parts):
            ranks.setdefault(step, pick.rank)
    events = _in_order(list(ranks))
    places = [(events.index(a), events.index(b), rank) for (a, b), rank in ranks.items()]
    longest = max([4, *(abs(end - start) for start, end, _ in places)])
    return StepMap(events, [_arrow(*place, longest) for place in places])


def _in_order(steps: list[tuple[str, str]]) -> list[str]:
    """So that only a step that closes a loop of better ones goes up. Reverse postorder keeps a chain together."""
    down: list[tuple[str, str]] = []
    for a, b in steps:
        if a not in _postorder(b, down, []):
            down.append((a, b))
    finished, reached = list[str](), {b for _, b in down}
    for start in [a for a, _ in reversed(steps) if a not in reached]:
        _postorder(start, down, finished)
    return finished[::-1]


def _postorder(event: str, steps: list[tuple[str, str]], finished: list[str]) -> list[str]:
    """Adds to `finished` all that the event leads to, and then the event. The steps have no loop."""
    if event not in finished:
        for after in [b for a, b in reversed(steps) if a == event]:
            _postorder(after, steps, finished)
        finished.append(event)
    return finished


def _arrow(start: int, end: int, rank: int, longest: int) -> Arrow:
    middle = WIDTH / 2
    if end == start + 1:
        top, tip = start * PITCH + BOX_HEIGHT, end * PITCH
        return Arrow(
            f"M{middle} {top}V{tip - 6}", f"M{middle} {tip}l-5 -8h10z", middle + 16, (top + tip) / 2, rank, False
        )
    side = 1 if end > start else -1
    # An arrow leaves a box nearer to where it goes than others arrive, so that the two do not meet.
    first, last = start * PITCH + BOX_HEIGHT / 2 + 6 * side, end * PITCH + BOX_HEIGHT / 2 - 6 * side
    edge, reach = middle + side * BOX_WIDTH / 2, side * (12 + 92 * abs(end - start) / longest)
    line = f"M{edge} {first}C{edge + reach} {first} {edge + reach} {last} {edge + 7 * side} {last}"
    return Arrow(line, f"M{edge} {last}l{8 * side} -5v10z", edge + 0.76 * reach, (first + last) / 2, rank, side < 0)
