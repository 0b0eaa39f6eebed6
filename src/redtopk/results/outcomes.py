"""What the findings about a target share, whichever method found them."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from ..data.transactions import Provenance
from ..data.wording import Message, plural, setting
from .digits import Digits, decimals_for, ratio

TABLE = (
    *("rows", "customers", "anonymous", "rate", "mean", "expected_rate", "expected_mean", "direction"),
    *("overall_rate", "overall_mean", "risk_ratio", "p_chance", "explained", "cases_covered", "significance", "gain"),
)
LEVELS = ("rate", "mean", "expected_rate", "expected_mean", "overall_rate", "overall_mean")


def table_digits(rows: Sequence[dict[str, Any]], statistic: str) -> Digits:
    """The digits of a table's rates or means, which tell each from what it is compared with."""
    pairs = [
        (row[statistic], row.get(f"expected_{statistic}", row[f"overall_{statistic}"]))
        for row in rows
        if statistic in row
    ]
    if statistic == "rate" and rows[0].get("is_share", True):
        return Digits.apart(pairs, is_share=True, least=1)
    return Digits.apart(pairs, least=decimals_for(max(abs(mean) for mean, _ in pairs), 4))


def shared_outcome(outcomes: Iterable[str], overall: str) -> str | None:
    """A headline with the one outcome and its overall level, or None if there are several."""
    first, *others = dict.fromkeys(outcomes)
    return None if others else f"{first}: {overall} overall"


def set_aside_sentences(provenance: Provenance) -> list[Message]:
    sentences = []
    for rule in provenance.set_aside:
        is_rate = rule.statistic == "rate"
        least = 0 if is_rate else decimals_for(max(abs(rule.inside), abs(rule.outside)), 3)
        level = Digits.apart([(rule.inside, rule.outside)], is_rate, least).level
        sentences.append(
            f"{rule.condition!r} decides it: the {rule.statistic} of {rule.outcome!r} is {level(rule.inside)} "
            f"in its {plural(rule.rows, provenance.unit)}, against {level(rule.outside)} in the rest. "
            f"Set aside, since it may restate the outcome; {setting(column=f'{rule.column}=attribute')} keeps it"
        )
    return list(map(Message, sentences))


def risk_sentence(risk_ratio: float, low: float, high: float) -> str:
    """A sentence to append, or none for a ratio of zero or without end."""
    if not 0 < risk_ratio < math.inf:
        return ""
    return f" The rate is {ratio(risk_ratio, low, high, to=' to ')} times that of the rest."
