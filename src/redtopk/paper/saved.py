"""Our own results, read back. Their scores stand only beside the counts that they were saved with."""

import numpy as np

from ..candidates.counted import Candidates
from ..counting import Database
from ..counting.sequences import Matching
from ..data.patterns import Kind, PatternFile, Patterns


def as_matched(read: PatternFile, database: Database) -> Database:
    """A mined journey is counted again as it was then."""
    gap = read.saved[0].max_gap if read.saved else None
    return database if gap is None else database.matched(Matching(None if gap == "any" else int(gap), True))


def is_other_data(read: PatternFile, database: Database) -> bool:
    if not read.saved:
        return False
    picks, saved = Candidates(read.patterns, database, read.origin), {pick.line: pick for pick in read.saved}
    rows = picks.count_sides()[:, 0] if read.patterns.kind is Kind.RULE else picks.counts
    for line, count, size in zip(np.asarray(read.patterns.lines).tolist(), picks.counts, rows, strict=True):
        then = saved.get(line)
        if not then:
            continue
        # A lower group ends in the outcome's opposite, and a group with a mean counts all its rows.
        now = size if then.has_mean else size - count if then.is_lower else count
        if then.rows not in (None, size) or then.support_count != now:
            return True
        if abs(then.support * database.total - now) > 1e-6 * now:
            return True
    return False


def scored_anew(read: PatternFile, patterns: Patterns, database: Database) -> Patterns:
    """The patterns scored by surprise, with 0 for a pick that has none here, so that it still shows."""
    scores = np.nan_to_num(Candidates(patterns, database, read.origin).chance.surprise, neginf=0)
    return Patterns(patterns.kind, patterns.vocabulary, patterns.codes, patterns.lines, scores)
