"""Strict JSON: an infinite number is the string "inf", and an undefined one is null."""

import json
import math
import re
from typing import TYPE_CHECKING, Any

from ..data.wording import CONTROL
from ..results.finding import Finding
from ..results.result import Result
from . import Style, fields

if TYPE_CHECKING:
    from .selection import Selection

_ABOUT = ("kind", "method", "measure", "redundancy", "objective", "n_transactions", "n_items", "n_patterns")
_IF_ANY = ("n_candidates", "n_tests", "n_validation", "max_size", "min_support", "min_count", "adjusted_for", "notes")


def render(result: "Selection", style: Style) -> str:
    document = {name: value for name in _ABOUT + _IF_ANY if (value := getattr(result, name)) is not None}
    if result.summary:
        document |= result.summary.record
    for name in ("waits", "set_aside"):
        if records := getattr(result, name):
            document[name] = [record._asdict() for record in records]
    if result.schema:
        document["schema"] = [column._asdict() for column in result.schema]
    if style.explain and result.comparison:
        document["comparison"] = {
            which: {name: getattr(profile, name) for name in (*fields.COMPARED, "patterns")}
            for which, profile in result.comparison._asdict().items()
        }
    document["picks"] = [_pick(result, pick, style) for pick in result.findings]
    if result.marker.predictors:
        document["models"] = [predictor._asdict() for predictor in result.marker.predictors]
    document["reading"] = result.marker.record(document["picks"])
    text = json.dumps(_strict(document), ensure_ascii=False, allow_nan=False, indent=2, default=str)
    # json leaves DEL, the C1 controls and direction overrides as they are, and a terminal obeys some.
    return re.sub(rf"(?!\n){CONTROL}", lambda match: f"\\u{ord(match[0]):04x}", text) + "\n"


def _pick(result: Result, pick: Finding, style: Style) -> dict[str, Any]:
    record: dict[str, Any] = {"rank": pick.rank, "pattern": pick.pattern, "items": pick.items}
    record |= pick.record() | pick.numbers() | {"validation": pick.validation, "held": pick.held}
    if style.explain:
        record |= {"stands_for": pick.stands_for, "neighbours": [n._asdict() for n in pick.neighbours or ()]}
    if style.tids:
        record["tids"] = result.transaction_ids(pick)
    return {name: value for name, value in record.items() if value is not None}


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _strict(member) for name, member in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_strict, value))
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value
