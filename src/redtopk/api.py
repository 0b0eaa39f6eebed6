"""The stages, put together: load the transactions, find or select, validate, and hand back a `Selection`."""

import io
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from . import loading
from .loading import check_inputs, like, on_spark
from .options import Options, Stages
from .output.selection import Selection
from .reading.files.opening import as_frame, frame_library, rows_of
from .reading.patterns import open_patterns
from .reading.question import Needs
from .results.notes import all_notes
from .results.result import Result

if TYPE_CHECKING:
    from .saved.marking import Marker


def select(
    patterns: Any, transactions: Any, k: int = 10, method: str | None = None, **options: Unpack[Options]
) -> Selection:
    """Pick the `k` patterns that are significant and not redundant with each other.

    Each input is a path, an open file, a Python list, an Arrow stream, or a pandas, Polars or Spark data frame.
    `method` is "mas" (the default for itemsets) or "mms" (for rules, sequential patterns, and the measure "surprise").

    >>> baskets = [["a", "b", "c"], ["a", "b", "c"], ["a", "b"], ["d", "e"]]
    >>> patterns = [(["a", "b"], 0.75), (["a", "b", "c"], 0.5), (["d", "e"], 0.25)]
    >>> [(pick.pattern, pick.gain) for pick in select(patterns, baskets, k=2)]
    [('{a,b}', 0.75), ('{d,e}', 0.25)]
    """
    from .paper.selecting import select_from

    stages, patterns = Stages.of({"k": k, "method": method, **options}), as_frame(patterns)
    stages.refuse_mining()
    check_inputs(patterns, transactions, stages.reading, stages.run)
    if isinstance(patterns, Selection) and patterns.finding_type.is_in_order and not stages.picks_anew:
        patterns = io.StringIO(patterns.render("json"))  # which keeps all that they need to be read back
    library = frame_library(patterns) or frame_library(transactions)
    with open_patterns(patterns, stages.patterns, stages.reading.encoding, stages.run.monitor) as source:
        if not stages.picks_anew and (saved := source.saved_rows()):
            from .saved.reading_back import in_order

            if reading := in_order(source, saved, transactions, stages):
                with reading as (result, stages):
                    return _selection(result, stages, library)
        stages.question.refuse(["versus"], "applies to mining, and to the changes that it saved")
        needs = Needs(patterns=source)
        with loading.load(transactions, stages, needs=needs) as data:
            database = data.database
            read = source.read(database.vocabulary, database.sequential, wants_scores=stages.ranking.measure is None)
            result, lines = select_from(read, data, stages)
            return _selection(result, stages, library, None if lines is None else rows_of(patterns, lines))


def mine(transactions: Any, k: int = 10, method: str | None = None, **options: Unpack[Options]) -> Selection:
    """Find the `k` best themes, rules (`rules=True`), groups (`target=`) or journeys, with no threshold to guess.

    `method` is "conditional", where each finding is news after those above it, or the paper's "mms" or "mas".
    """
    from .plan import Plan

    stages = Stages.of({"k": k, "method": method, **options})
    plan = Plan(stages, on_spark(transactions, stages.run))
    check_inputs(None, transactions, stages.reading, stages.run)
    with loading.load(transactions, stages, needs=plan.needs) as data:
        return _selection(plan.find(data), stages, frame_library(transactions))


def load(picks: Any, **options: Unpack[Options]) -> "Marker":
    """Picks that were saved as JSON, ready to `transform` new rows. `options` say how to read those rows."""
    from .saved.picks import read_picks

    return read_picks(picks, options)


def _selection(result: Result, stages: Stages, library: str | None, rows: Any = None) -> Selection:
    if stages.run.validate is not None:
        _validate(result, stages)
    result.notes = all_notes(result)
    marker = partial(_marker, result, stages.reading, stages.question, library)
    return Selection(**vars(result), frame_library=library, picked_rows=rows, make_marker=marker)


def _validate(result: Result, stages: Stages) -> None:
    needs = like(result.data, (item for finding in result.findings for item in finding.items))
    with loading.load(stages.run.validate, stages, "validate", needs) as other:
        if other.database.by_size and not result.data.database.by_size:
            other = other.without_size()
        result.finding_type.recount(result.findings, result, other.database)
        result.n_validation, result.validation_name = other.database.total, other.provenance.name


def _marker(*about: Any) -> Any:
    from .saved.marking import Marker

    return Marker.of(*about)
