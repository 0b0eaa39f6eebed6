"""`select` on groups that we saved. They mean something only in their order, so they are not picked from again."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

from .counting import items_of
from .data.conditions import Condition
from .data.errors import RedtopkError
from .loading import load
from .models.groups.saved import read_back
from .options import Stages
from .preparing.question import Needs
from .reading.mined import PatternInput
from .results.result import Result


@contextmanager
def saved_groups(
    source: PatternInput, outcomes: list[str], transactions: Any, stages: Stages
) -> Iterator[tuple[Result, Stages]]:
    """The groups as they are in these transactions, and the options with the groups' own target."""
    cases = tuple(case for case in map(Condition.parse, outcomes) if case)
    needs = Needs(source.evidence, for_outcome=True, outcome=outcomes[0], cases=cases)
    column = str(cases[0].column) if cases else outcomes[0]
    target = outcomes[0] if len(cases) == 1 else "duration" if column.startswith("duration in ") else column
    with_target = stages._replace(question=replace(stages.question, target=stages.question.target or target))
    with ExitStack() as stack:
        try:
            data, stages = stack.enter_context(load(transactions, with_target, needs=needs)), with_target
        except RedtopkError:  # the outcomes of `--rules --rhs` are items, which may be spelled like anything
            if stages.question.target:
                raise
            data = stack.enter_context(load(transactions, stages, needs=Needs(source.evidence)))
            if min(map(data.database.vocabulary.find, outcomes)) < 0:
                raise
        read = source.read(items_of(data.database), sequential=False, wants_scores=False, left_sides=True)
        yield read_back(read, data, stages.ranking.k), stages
