"""The stages, put together: transactions and patterns → candidates → significance → selection → result."""

from contextlib import nullcontext
from typing import Any

from .candidates import Candidates
from .candidates.choice import Choice
from .candidates.filters import kind_of_picks, narrow
from .candidates.significance import measure_for, score
from .errors import InputError, Origin, UsageError, plural
from .formats.frames import as_frame, frame_library, rows_of
from .formats.patterns import read_patterns
from .loading import case_note, check_inputs, index_of, name_of_input, on_spark, open_database
from .measures.formulas import Measure
from .options import FOR_PATTERN_FILES, Options
from .patterns import Kind
from .picks import describe
from .result import Selection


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
        about = {"n_patterns": len(read), "min_count": None, "picked_rows": rows, "frame_library": library}
        return _result(choice, measure, score_name, options, notes, about)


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
    about = {"n_patterns": mined.itemsets, "min_count": mined.limited_at, "picked_rows": None}
    return _result(
        mined.choice, measure, "", options, mined.notes, about | {"frame_library": frame_library(transactions)}
    )


def _choose(candidates: Candidates, measure: Measure | None, options: Options, notes: list[str]) -> Choice:
    return Choice(score(narrow(candidates, options, notes), measure, notes), options)


def _result(
    choice: Choice, measure: Measure | None, score_name: str, options: Options, notes: list[str], about: dict[str, Any]
) -> Selection:
    candidates, database = choice.candidates, choice.candidates.database
    with nullcontext() if options.validate is None else open_database(options.validate, options, "validate") as other:
        picks = describe(choice, measure, other, options)
    comparison = None
    if options.explain:
        from .explain import compare

        comparison = compare(choice)
    if len(picks) < options.k:
        notes.append(f"asked for {options.k:,} picks, but found only {plural(len(picks), 'candidate')}")
    return Selection(
        picks=picks,
        kind=candidates.patterns.kind,
        method=choice.method,
        measure=measure.name if measure else score_name,
        computed=measure is not None,
        redundancy=options.redundancy,
        objective=choice.objective(choice.picks),
        n_transactions=database.total,
        n_items=len(database.vocabulary),
        n_candidates=len(candidates),
        n_tests=candidates.tests,
        n_validation=other.total if other else None,
        comparison=comparison,
        notes=(*case_note(database), *notes),
        labels=database.labels,
        **about,
    )
