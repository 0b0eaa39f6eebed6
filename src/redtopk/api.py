"""The stages, put together: transactions and patterns → an account of the picks → findings."""

from dataclasses import fields
from functools import partial
from itertools import chain
from typing import Any, Unpack

from .candidates.ranking import CONDITIONAL
from .data.errors import UsageError
from .data.wording import setting
from .finding import from_patterns, from_transactions, has_outcome_model, is_conditional
from .loading import check_inputs, check_mining_on_spark, like, load, on_spark
from .options import Options, Stages
from .output.selection import Selection
from .paper.audit import reconcile
from .paper.targets import add_target_items
from .preparing.question import Needs
from .reading.mined import open_patterns
from .reading.opening import as_frame, frame_library, rows_of
from .results.accounts import Account
from .results.result import Findings
from .results.summary import Data, summarise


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
    reading, _, parsing, _, ranking, run = stages = Stages.of({"k": k, "method": method, **options})
    run.refuse(["max_candidates"], "applies only to mining")
    ranking.refuse(["per_item"], "applies only to mining")
    if ranking.method == CONDITIONAL:
        raise UsageError(f"{setting(method=CONDITIONAL)} finds its own patterns, so it applies only to mining")
    check_inputs(patterns := as_frame(patterns), transactions, reading, run)
    with (
        open_patterns(patterns, parsing, reading.encoding, run.monitor) as source,
        load(transactions, stages, needs=Needs(source.evidence, add_target_items=add_target_items)) as data,
    ):
        read = source.read(data.database.vocabulary, data.database.sequential, wants_scores=ranking.measure is None)
        notes = list(read.notes)
        if stages.has_same_data:
            data = data._replace(database=reconcile(read, data.database, data.provenance, notes))
        account, data = from_patterns(read, data, stages, notes)
        assert account.picked
        picked = account.picked.patterns
        rows = (
            None if picked.lines is None or picked.kind is not read.patterns.kind else rows_of(patterns, picked.lines)
        )
        return _selection(account, data, stages, frame_library(patterns) or frame_library(transactions), rows)


def mine(transactions: Any, k: int = 10, method: str | None = None, **options: Unpack[Options]) -> Selection:
    """Find the `k` best themes, rules (`rules=True`), groups (`target=`) or journeys, with no threshold to guess.

    `method` is "conditional", where each finding is news after those above it, or the paper's "mms" or "mas".
    """
    reading, _, parsing, _, _, run = stages = Stages.of({"k": k, "method": method, **options})
    parsing.refuse([field.name for field in fields(parsing)], "applies only to patterns that are read, not mined")
    if on_spark(transactions, run):
        check_mining_on_spark(stages, is_conditional(stages))
    check_inputs(None, transactions, reading, run)
    needs = Needs(for_outcome=has_outcome_model(stages), add_target_items=add_target_items)
    with load(transactions, stages, needs=needs) as data:
        return _selection(*from_transactions(data, stages), stages, frame_library(transactions))


def _selection(account: Account, data: Data, stages: Stages, library: str | None, rows: Any = None) -> Selection:
    findings = _findings(account, data, stages)
    marker = partial(_marker, findings, data, stages.reading, library)
    return Selection.of(findings, frame_library=library, picked_rows=rows, make_marker=marker)


def _marker(*about: Any) -> Any:
    from .marking import Marker

    return Marker.of(*about)


def _findings(account: Account, data: Data, stages: Stages) -> Findings:
    run = stages.run
    if run.validate is None:
        return summarise(account, data, None, stages.ranking, run.explain)
    with load(run.validate, stages, "validate", needs=like(data, chain(*account.columns["items"]))) as other:
        other = other.without_size() if other.database.by_size and not data.database.by_size else other
        return summarise(account, data, other, stages.ranking, run.explain)
