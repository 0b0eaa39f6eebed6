"""Notes on how an input was read. One whose numbers must add up over parts stays a record until it is shown."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .wording import plural


class RowsLeftOut(NamedTuple):
    rows: int
    why: str  # such as "with no 'item'"

    def __str__(self) -> str:
        return f"left out {plural(self.rows, 'row')} {self.why}"


class Routine(str):
    """A note on how the input was read, which seldom changes how the answer should be taken."""


class Wait(NamedTuple):
    """The time from one event to the next, over all the sequences that take that step."""

    first: str  # events at one time are joined by ` + `
    then: str
    share: float  # of all waiting time
    cases: int
    median_seconds: float


class SetAside(NamedTuple):
    """A column that gives the target away, with the condition on it that tells the most."""

    column: str
    condition: str
    rows: int  # that meet it
    outcome: str
    statistic: str  # "rate" or "mean"
    inside: float
    outside: float


Note = str | RowsLeftOut


def worded(notes: Iterable[Note]) -> list[str]:
    return [str(note) for note in notes]


def added_up(parts: Sequence[Sequence[Note]]) -> list[Note]:
    """The notes of a whole input, from those of its parts. For a note that is plain text, the first part speaks."""
    rows = Counter[str]()
    for notes in parts:
        for note in notes:
            if isinstance(note, RowsLeftOut):
                rows[note.why] += note.rows
    totals = [RowsLeftOut(number, why) for why, number in rows.items()]
    return [*totals, *(note for note in parts[0] if isinstance(note, str))]
