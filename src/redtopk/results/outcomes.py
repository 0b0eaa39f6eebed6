"""What the findings about a target share, whichever method found them."""

import math
from collections.abc import Iterable

from .digits import risk_ratio

TABLE = (
    *("rows", "customers", "anonymous", "rate", "mean", "expected_rate", "expected_mean", "direction"),
    *("overall_rate", "overall_mean", "risk_ratio", "p_chance", "explained", "cases_covered", "significance", "gain"),
)


def shared_outcome(outcomes: Iterable[str], overall: str) -> str | None:
    """A headline with the one outcome and its overall level, or None if there are several."""
    first, *others = dict.fromkeys(outcomes)
    return None if others else f"{first}: {overall} overall"


def risk_sentence(ratio: float, low: float, high: float) -> str:
    """A sentence to append, or none for a ratio of zero or without end."""
    if not 0 < ratio < math.inf:
        return ""
    return f" The rate is {risk_ratio(ratio, low, high, to=' to ')} times that of the rest."
