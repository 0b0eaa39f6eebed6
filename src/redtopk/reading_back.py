"""`select` on groups that we saved. They mean something only in their order, so they are not picked from again."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

from .counting import items_of
from .data.conditions import Condition, Operator
from .data.errors import RedtopkError
from .data.patterns import SavedOutcomes
from .loading import load
from .models.groups.saved import read_back
from .options import Stages
from .preparing.question import Needs
from .reading.mined import PatternInput
from .results.result import Result


@contextmanager
def saved_groups(
    source: PatternInput, outcomes: SavedOutcomes, transactions: Any, stages: Stages
) -> Iterator[tuple[Result, Stages]]:
    """The groups as they are in these transactions, and the options with the groups' own target."""
    first = outcomes.names[0]
    cases: tuple[Condition, ...] | None = None
    if outcomes.are_numbers:  # a basket's total and a duration are not called what the option calls them
        target, cases = stages.question.target or ("duration" if first.startswith("duration in ") else first), ()
    elif len(outcomes.names) > 1:  # values of one column
        target = first.partition("=")[0]
        cases = tuple(Condition(target, Operator.EQUAL, name[len(target) + 1 :]) for name in outcomes.names)
    else:
        target = first
    of_items = Needs(source.evidence, named=source.conditions)
    needs = of_items._replace(for_outcome=True, outcome=first, cases=cases)
    with_target = stages._replace(question=replace(stages.question, target=target))
    with ExitStack() as stack:
        try:
            data, stages = stack.enter_context(load(transactions, with_target, needs=needs)), with_target
        except RedtopkError:  # the outcomes of `--rules --rhs` are items, which may be spelled like anything
            if stages.question.target:
                raise
            data = stack.enter_context(load(transactions, stages, needs=of_items))
            if min(map(data.database.vocabulary.find, outcomes.names)) < 0:
                raise
        read = source.read(items_of(data.database), sequential=False, wants_scores=False, left_sides=True)
        yield read_back(read, data, stages.ranking.k), stages
