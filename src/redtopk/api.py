"""The stages, put together: transactions and patterns → candidates → significance → selection → result."""

from typing import Any

from .candidates import Candidates
from .candidates.choice import Choice
from .candidates.filters import kind_of_picks, narrow
from .candidates.significance import measure_for, score
from .errors import InputError, Origin, UsageError
from .formats.frames import as_frame, frame_library, rows_of
from .formats.patterns import read_patterns
from .loading import check_inputs, index_of, name_of_input, on_spark, open_database
from .measures.formulas import Measure
from .options import FOR_PATTERN_FILES, Options
from .patterns import Kind
from .result import Selection
from .summary import summarise


def select(patterns: Any, transactions: Any, k: int = 10, method: str | None = None, **keywords: Any) -> Selection:
    """Pick the `k` patterns that are significant and not redundant with each other.

    Each input is a path, an open file, a Python list, or a pandas, Polars or Spark data frame. `method` is "mas"
    (the default for itemsets) or "mms" (for rules and sequential patterns). `keywords` are the fields of `Options`.

    >>> baskets = [["a", "b", "c"], ["a", "b", "c"], ["a", "b"], ["d", "e"]]
    >>> patterns = [(["a", "b"], 0.75), (["a", "b", "c"], 0.5), (["d", "e"], 0.25)]
    >>> [(pick.pattern, pick.gain) for pick in select(patterns, baskets, k=2)]
    [('{a,b}', 0.75), ('{d,e}', 0.25)]
    """
    options = Options.from_keywords(k=k, method=method, **keywords)
    options.refuse(["max_candidates"], "applies only to mining")
    check_inputs(options, patterns, transactions)
    patterns = as_frame(patterns)
    with open_database(transactions, options) as database:
        read, origin, score_name = read_patterns(patterns, database, options)
        kind = kind_of_picks(read.kind, options)
        measure = measure_for(kind, read.scores is not None and kind is read.kind, options)
        notes: list[str] = []
        candidates = Candidates(read.without_repeats(by_score=not measure), database, origin)
        choice = _choose(candidates, measure, options, notes)
        lines = choice.candidates.patterns.lines
        rows = rows_of(patterns, lines[choice.picks]) if lines is not None and kind is read.kind else None
        library = frame_library(patterns) or frame_library(transactions)
        return summarise(choice, measure or score_name, options, notes, len(read), library, picked_rows=rows)


def mine(transactions: Any, k: int = 10, method: str | None = None, **keywords: Any) -> Selection:
    """Pick the `k` best of all itemsets of two or more items, or with `rules=True` of all their rules.

    No support threshold is needed: mining stops once nothing rarer could change the picks.
    """
    options = Options.from_keywords(k=k, method=method, **keywords)
    options.refuse(FOR_PATTERN_FILES, "applies only to patterns that are read, not mined")
    if on_spark(transactions, options):
        raise UsageError("mine does not run on Spark; mine with Spark's FPGrowth, and select from its patterns")
    measure = measure_for(kind_of_picks(Kind.ITEMSET, options), False, options)
    assert measure
    check_inputs(options, None, transactions)
    index, origin = index_of(transactions, options), Origin(name_of_input(transactions, "transactions"))
    if index.sequential:
        raise InputError(f"{origin.name}: these are sequences; mine finds itemsets and rules in plain baskets")
    from .mining.descent import descend

    mined = descend(index, origin, measure, options, lambda found, notes: _choose(found, measure, options, notes))
    library = frame_library(transactions)
    return summarise(mined.choice, measure, options, mined.notes, mined.itemsets, library, min_count=mined.limited_at)


def _choose(candidates: Candidates, measure: Measure | None, options: Options, notes: list[str]) -> Choice:
    return Choice(score(narrow(candidates, options, notes), measure, notes), options)
