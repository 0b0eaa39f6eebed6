"""The steps of journeys as a flow chart: events in a column, and arrows down its right side and up its left."""

import textwrap
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .findings import Journey

MOST = 10  # journeys; more arrows cannot be told apart
WIDTH, BOX_WIDTH = 320, 150  # pixels
_LINE, _PADDING, _GAP = 16, 12, 30  # a line of a name, the rest of its box's height, and the room between two boxes
_LETTERS = 16  # that fit on a line


class Box(NamedTuple):
    event: str
    top: int
    height: int

    @property
    def bottom(self) -> int:
        return self.top + self.height


class Arrow(NamedTuple):
    line: str  # SVG paths
    head: str
    x: float  # of the label
    y: float
    rank: int  # of the first journey that takes the step
    goes_up: bool


class StepMap(NamedTuple):
    boxes: list[Box]  # from the top
    arrows: list[Arrow]


def draw(picks: Sequence["Journey"]) -> StepMap:
    ranks: dict[tuple[str, str], int] = {}
    forward_shares: dict[tuple[str, str], float] = {}
    for pick in picks[:MOST]:
        steps = pairwise(", ".join(part) for part in pick.parts)
        for step, share in zip(steps, pick.forward_shares, strict=True):
            ranks.setdefault(step, pick.rank)
            forward_shares[step] = share
    ways_back = _ways_back(sorted(ranks, key=lambda step: -forward_shares[step]))
    events = _in_order([step for step in ranks if step not in ways_back])
    boxes = _boxes(events)
    places = [(events.index(a), events.index(b), rank) for (a, b), rank in ranks.items()]
    longest = max([4, *(abs(end - start) for start, end, _ in places)])
    return StepMap(boxes, [_arrow(boxes, *place, longest) for place in places])


def _boxes(events: list[str]) -> list[Box]:
    """Each is high enough for its whole name, since names may differ anywhere."""
    boxes: list[Box] = []
    for event in events:
        lines = len(textwrap.wrap(event, _LETTERS)) or 1
        boxes.append(Box(event, boxes[-1].bottom + _GAP if boxes else 0, lines * _LINE + _PADDING))
    return boxes


def _ways_back(steps: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """The steps that close a loop of those before them."""
    down: list[tuple[str, str]] = []
    for a, b in steps:
        if a not in _postorder(b, down, []):
            down.append((a, b))
    return [step for step in steps if step not in down]


def _in_order(steps: list[tuple[str, str]]) -> list[str]:
    """So that all these steps, which have no loop, go down. Reverse postorder keeps a chain together."""
    finished, reached = list[str](), {b for _, b in steps}
    for start in [a for a, _ in reversed(steps) if a not in reached]:
        _postorder(start, steps, finished)
    return finished[::-1]


def _postorder(event: str, steps: list[tuple[str, str]], finished: list[str]) -> list[str]:
    """Adds to `finished` all that the event leads to, and then the event. The steps have no loop."""
    if event not in finished:
        for after in [b for a, b in reversed(steps) if a == event]:
            _postorder(after, steps, finished)
        finished.append(event)
    return finished


def _arrow(boxes: list[Box], start: int, end: int, rank: int, longest: int) -> Arrow:
    middle = WIDTH / 2
    if end == start + 1:
        top, tip = boxes[start].bottom, boxes[end].top
        return Arrow(
            f"M{middle} {top}V{tip - 6}", f"M{middle} {tip}l-5 -8h10z", middle + 16, (top + tip) / 2, rank, False
        )
    side = 1 if end > start else -1
    # An arrow leaves a box nearer to where it goes than others arrive, so that the two do not meet.
    first = boxes[start].top + boxes[start].height / 2 + 6 * side
    last = boxes[end].top + boxes[end].height / 2 - 6 * side
    edge, reach = middle + side * BOX_WIDTH / 2, side * (12 + 92 * abs(end - start) / longest)
    line = f"M{edge} {first}C{edge + reach} {first} {edge + reach} {last} {edge + 7 * side} {last}"
    return Arrow(line, f"M{edge} {last}l{8 * side} -5v10z", edge + 0.76 * reach, (first + last) / 2, rank, side < 0)
