"""What to say when a method finds nothing."""

import numpy as np

from ..counting import Database
from ..counting.postings import Postings
from ..data.errors import NoCandidatesError
from ..data.patterns import Kind
from ..data.wording import option, quote, setting
from .filters import Filters
from .scoring import Scoring

BY_SUPPORT = setting(measure="support")
_FILTERS = (
    *("min_support", "min_count", "max_size", "rhs", "lhs", "include", "exclude", "min_confidence"),
    "across_names",
)


def single_items(database: Database) -> NoCandidatesError | None:
    """The error for transactions that have nothing to go together."""
    if database.add_up(_count_larger)[0]:
        return None
    if database.sequential:
        return NoCandidatesError("no sequence has more than one event. Are the ids and the times the right columns?")
    example = "".join(f", such as {quote(name)}" for name in database.vocabulary.names[:1])
    question = f"Is the separator wrong ({option('transactions_separator')})?"
    return NoCandidatesError(f"no transaction has more than one item{example}. {question}")


def _count_larger(index: Postings) -> list[np.ndarray]:
    return [(index.sizes() + bool(index.vocabulary.targets) > 1).sum()]


def filtered_out(filters: Filters, scoring: Scoring, also: str = "") -> NoCandidatesError | None:
    """The error that blames the filters, if they can be the cause."""
    given = ", ".join(option(name) for name in _FILTERS if filters.given(name))
    if scoring.allows_for_chance:
        if not given:
            return None
        also = also or f" and {scoring.shortfall}"
    passes = given or "at all"
    return NoCandidatesError(f"no candidates are left: no pattern of two or more items passes {passes}{also}")


def nothing_beats_chance(kind: Kind, scoring: Scoring, database: Database) -> NoCandidatesError:
    also = ", with no idle condition" if kind is Kind.RULE and scoring.wants_productive else ""
    return NoCandidatesError(f"no {kind} {scoring.shortfall}{also}. {other_views(database)}")


def other_views(database: Database, for_commonest: str = BY_SUPPORT) -> str:
    """Advice for when nothing beats chance, to follow a full stop. There may be none."""
    by_size = f"If the size of a transaction is itself the finding, try {setting(adjust='none')}"
    if not for_commonest:
        return by_size if database.by_size else ""
    if not database.by_size:
        return f"For the commonest patterns, try {for_commonest}"
    return f"{by_size}; for the commonest patterns, try {for_commonest}"
