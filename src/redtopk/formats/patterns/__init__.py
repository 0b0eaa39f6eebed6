"""Read itemsets, rules and sequential patterns in any layout."""

from typing import Any, NamedTuple

import numpy as np

from ...counting import Database
from ...errors import NoCandidatesError, Origin, plural
from ...options import Options
from ...patterns import Kind, Patterns
from ..opening import opened
from ..source import Source
from ..table import Table
from . import layout, lines
from .builder import Builder


class Reading(NamedTuple):
    patterns: Patterns
    origin: Origin
    score_name: str  # what the scores are, if there are any


def read_patterns(value: Any, database: Database, options: Options) -> Reading:
    """Patterns in the ids of the database's items. Those with an empty side, or no item at all, are left out."""
    encoding = options.patterns_encoding or options.encoding
    flag = "--encoding" if encoding == options.encoding == "utf-8" else "--patterns-encoding"
    with opened(value, "patterns", encoding, flag, options.monitor) as given:
        origin = given.origin if isinstance(given, Source | Table) else Origin("patterns", "position")
        builder = Builder(origin, database, options)
        found = layout.of_text(given, builder, options) if isinstance(given, Source) else given
        if isinstance(found, lines.Grammar):
            batches, description, score_name = list(lines.read(given, found, builder)), found.name, found.score_name
        elif isinstance(found, Table):
            from . import tables

            batches, score_name = tables.read(found, builder, options)
            description = found.description
        else:
            from . import objects

            batches, description, score_name = list(objects.read(found, builder, options)), "Python lists", "score"

    if not any(map(len, batches)):
        raise NoCandidatesError(f"{origin.name}: there are no patterns with items in it")
    patterns = Patterns.concatenate([batch for batch in batches if len(batch)])
    if patterns.kind is Kind.RULE:
        _refuse_overlapping_sides(patterns, origin)
    options.monitor.read(f"{origin.name}: {description}: {plural(len(patterns), patterns.kind)}")
    return Reading(patterns, origin, score_name)


def _refuse_overlapping_sides(rules: Patterns, origin: Origin) -> None:
    seen = rules.items.keep(rules.items.values != len(rules.vocabulary))
    overlapping = np.flatnonzero(seen.as_sets().sizes < seen.sizes)
    if len(overlapping) and rules.lines is not None:
        raise origin.error(int(rules.lines[overlapping[0]]), "the rule has the same item on both sides")
