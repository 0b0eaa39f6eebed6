"""`select` on saved picks that mean something only together, such as groups. They are not picked from again."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from typing import Any

from ..counting import items_of
from ..data.conditions import Condition, Operator
from ..data.errors import RedtopkError
from ..loading import load, on_spark
from ..options import Stages
from ..reading.patterns import PatternInput
from ..reading.question import Needs
from ..results.result import Result
from .groups import read_back

Cells = list[dict[str, str]]
ReadBack = AbstractContextManager[tuple[Result, Stages]]


def in_order(source: PatternInput, rows: Cells, transactions: Any, stages: Stages) -> ReadBack | None:
    """The saved picks as they are in these transactions, and the options that read those. None for plain patterns."""
    if "versus" in rows[0]:
        return _changes(source, rows, transactions, stages)
    if "direction" in rows[0]:
        return _groups(source, rows, transactions, stages)
    return None


def _with_target(stages: Stages, rows: Cells, are_numbers: bool, needs: Needs) -> tuple[Stages, Needs]:
    """The options and the needs that give other transactions the outcome of these picks."""
    names = list(dict.fromkeys(row["outcome"] for row in rows))
    target, cases = names[0], None
    if are_numbers:  # a basket's total and a duration are not called what the option calls them
        target = stages.question.target or ("duration" if target.startswith("duration in ") else target)
    elif len(names) > 1:  # values of one column
        target = target.partition("=")[0]
        cases = tuple(Condition(target, Operator.EQUAL, name[len(target) + 1 :]) for name in names)
    needs = needs._replace(for_outcome=True, outcome=names[0], cases=() if are_numbers else cases)
    return stages._replace(question=replace(stages.question, target=target)), needs


@contextmanager
def _groups(source: PatternInput, rows: Cells, transactions: Any, stages: Stages) -> Iterator[tuple[Result, Stages]]:
    are_numbers = "mean" in rows[0] or "denominator" in rows[0]
    with_target, needs = _with_target(stages, rows, are_numbers, Needs(patterns=source))
    with ExitStack() as stack:
        try:
            data = stack.enter_context(load(transactions, with_target, needs=needs))
            stages = with_target
        except RedtopkError:  # the outcomes of `--rules --rhs` are items, which may be spelled like anything
            if stages.question.target:
                raise
            data = stack.enter_context(load(transactions, stages, needs=Needs(patterns=source)))
            if min(data.database.vocabulary.find(row["outcome"]) for row in rows) < 0:
                raise
        read = source.read(items_of(data.database), sequential=False, wants_scores=False, left_sides=True)
        yield read_back(read, data, stages.ranking.k), stages


@contextmanager
def _changes(source: PatternInput, rows: Cells, transactions: Any, stages: Stages) -> Iterator[tuple[Result, Stages]]:
    """The options may name other sides or another figure, and the changes are then tested anew."""
    from ..models.versus import model

    question, first = stages.question, rows[0]
    if not question.versus:
        question = replace(question, versus=first["versus"], against=first.get("against"))
    stages = stages._replace(question=question)
    model.Changes.check(stages, on_spark(transactions, stages.run))
    needs = Needs(for_outcome=True, patterns=source)
    if "totalbefore" in first:
        if not question.target and stages.reading.value_column is None:
            stages = stages._replace(reading=replace(stages.reading, value_column=first["outcome"]))
    elif "outcome" in first and not question.target:
        stages, needs = _with_target(stages, rows, any({"meanbefore", "meanafter"} & {*row} for row in rows), needs)
    with load(transactions, stages, needs=needs) as data:
        read = source.read(items_of(data.database), data.database.sequential, wants_scores=False)
        yield model.read_back(read, data, stages.ranking.k), stages
