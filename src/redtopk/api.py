"""The stages, put together: transactions and patterns → candidates → choice → findings."""

from dataclasses import fields
from typing import Any, Unpack

from .candidates.audit import reconcile
from .candidates.choice import Choice, choose
from .candidates.counted import Candidates
from .candidates.filters import narrow, without_single_items
from .candidates.significance import measure_for
from .counting import kind_counted
from .counting.index import Index
from .data.errors import Origin, UsageError
from .data.wording import option
from .loading import check_inputs, load, on_spark
from .options import Options, Stages
from .output.selection import Selection
from .reading.mined import open_patterns
from .reading.opening import as_frame, frame_library, rows_of
from .results.explain import SIMILAR
from .results.result import Findings
from .results.summary import Account, Data, summarise


def select(
    patterns: Any, transactions: Any, k: int = 10, method: str | None = None, **options: Unpack[Options]
) -> Selection:
    """Pick the `k` patterns that are significant and not redundant with each other.

    Each input is a path, an open file, a Python list, or a pandas, Polars or Spark data frame. `method` is "mas"
    (the default for itemsets) or "mms" (for rules, sequential patterns, and the measure "surprise").

    >>> baskets = [["a", "b", "c"], ["a", "b", "c"], ["a", "b"], ["d", "e"]]
    >>> patterns = [(["a", "b"], 0.75), (["a", "b", "c"], 0.5), (["d", "e"], 0.25)]
    >>> [(pick.pattern, pick.gain) for pick in select(patterns, baskets, k=2)]
    [('{a,b}', 0.75), ('{d,e}', 0.25)]
    """
    reading, question, parsing, filters, ranking, run = stages = Stages.of({"k": k, "method": method, **options})
    run.refuse(["max_candidates"], "applies only to mining")
    check_inputs(patterns := as_frame(patterns), transactions, reading, run)
    with (
        open_patterns(patterns, parsing, reading.encoding, run.monitor) as source,
        load(transactions, stages, evidence=source.evidence) as data,
    ):
        read = source.read(data.database.vocabulary, data.database.sequential, wants_scores=ranking.measure is None)
        notes, is_same_data = list(read.notes), not (parsing.skip_unseen or question.where or run.max_gap is not None)
        if is_same_data:
            data = data._replace(database=reconcile(read, data.database, data.provenance, notes))

        kind = filters.kind_of_picks(read.patterns.kind, data.database.vocabulary)
        if is_derived := kind is not read.patterns.kind:
            parsing.refuse(["score_column"], f"scores the itemsets, not their rules; use {option('measure')}")
        is_scored = read.patterns.scores is not None and not is_derived
        measure = measure_for(kind, ranking.measure, mined=False, scored=is_scored)
        candidates = Candidates(read.patterns.without_repeats(by_score=not measure), data.database, read.origin)
        if not measure and read.scores_are_supports and not filters.min_size and filters.max_size != 1:
            candidates = without_single_items(candidates, notes)
        candidates = narrow(candidates, filters, notes, from_other_data=parsing.skip_unseen)
        choice = choose(candidates, measure, ranking, run.monitor, notes)

        account = Account(measure or read.score_name, len(read.patterns), read.origin.name, notes, is_same_data)
        lines = choice.candidates.patterns.lines
        rows = None if lines is None or is_derived else rows_of(patterns, lines[choice.picks])
        library = frame_library(patterns) or frame_library(transactions)
        return Selection.of(_findings(choice, account, data, stages), library, rows)


def mine(transactions: Any, k: int = 10, method: str | None = None, **options: Unpack[Options]) -> Selection:
    """Pick the `k` best of all itemsets, of all rules (`rules=True` or `target=`), or of all sequential patterns.

    No support threshold is needed: mining stops once nothing that is left could change the picks.
    """
    from .mining.descent import descend
    from .mining.task import Task

    reading, _, parsing, filters, ranking, run = stages = Stages.of({"k": k, "method": method, **options})
    parsing.refuse([field.name for field in fields(parsing)], "applies only to patterns that are read, not mined")
    if on_spark(transactions, run):
        raise UsageError("mine does not run on Spark; mine with Spark's FPGrowth, and select from its patterns")
    check_inputs(None, transactions, reading, run)
    with load(transactions, stages) as data:
        index, origin = data.database, Origin(data.provenance.name)
        assert isinstance(index, Index)
        kind = filters.kind_of_picks(kind_counted(index), index.vocabulary)
        measure = measure_for(kind, ranking.measure, mined=True, scored=False)
        assert measure
        similar = SIMILAR if run.explain else None
        mined = descend(Task(index, origin, kind, measure, filters, ranking, run.max_candidates, run.monitor, similar))
        account = Account(measure, mined.visited, notes=mined.notes, max_size=mined.max_size, min_count=mined.min_count)
        return Selection.of(_findings(mined.choice, account, data, stages), frame_library(transactions))


def _findings(choice: Choice, account: Account, data: Data, stages: Stages) -> Findings:
    run = stages.run
    if run.validate is None:
        return summarise(choice, account, data, None, stages.ranking, run.explain, run.monitor)
    with load(run.validate, stages, "validate", like=data) as other:
        return summarise(choice, account, data, other, stages.ranking, run.explain, run.monitor)
