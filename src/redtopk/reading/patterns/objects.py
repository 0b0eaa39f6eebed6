"""Patterns as Python objects: `items`, `(items, score)`, `(lhs, rhs)`, `(lhs, rhs, score)`, or a dict of scores."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ...data.patterns import Kind, Patterns
from ..columns.cells import convert, is_list, number, numbered_batches
from ..parameters import PatternOptions
from . import syntax
from .builder import Builder

_NO_SCORE = object()


def read(given: Iterable[Any], builder: Builder, options: PatternOptions) -> Iterator[Patterns]:
    options.refuse(["score_column"], "needs patterns with named columns, and a list has none")
    scored = None

    def parse(entry: Any) -> tuple[syntax.Parsed, float]:
        nonlocal scored
        pattern, score = _split_score(entry)
        scored = score is not _NO_SCORE if scored is None else scored
        if scored != (score is not _NO_SCORE):
            raise ValueError("some patterns have a score and some have none")
        kind, parts = syntax.native(pattern)
        if kind is Kind.SEQUENCE and isinstance(pattern, tuple) and len(parts) == 2 and not builder.sequential:
            kind = Kind.RULE
        return (kind, parts), number(score) if scored else 0

    for lines, batch in numbered_batches(given.items() if isinstance(given, Mapping) else given):
        parsed, scores = zip(*convert(batch, parse, lines, builder.origin), strict=True)
        yield builder.from_parsed(parsed, lines, scores if scored else None)


def _split_score(entry: Any) -> tuple[Any, Any]:
    if hasattr(entry, "significance"):  # a pick of an earlier selection
        sides = (entry.lhs, entry.rhs) if entry.rhs else entry.items
        return list(entry.events) if entry.events else sides, entry.significance
    if isinstance(entry, tuple | list) and len(entry) in (2, 3) and is_list(entry[0]) and not is_list(entry[-1]):
        return entry[0] if len(entry) == 2 else tuple(entry[:2]), entry[-1]
    return entry, _NO_SCORE
