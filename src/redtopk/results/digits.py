"""Numbers as people read them."""

import math

from ..chance.surprise import LEAST_P

SHARES = (
    *("support", "covered", "confidence", "coverage", "cases_covered", "explained"),
    *("rate", "rate_low", "rate_high", "overall_rate", "expected_rate"),
)


def percent(share: float) -> str:
    """A share in words, never rounded to 0% or 100%."""
    if 0 < share < 0.095 or 0.995 <= share < 1:
        return "under 0.1%" if share < 0.00095 else f"{min(share, 0.999):.1%}"
    return f"{share:.0%}"


def risk_ratio(ratio: float, low: float, high: float, to: str = "-") -> str:
    if not math.isfinite(ratio):
        return "-" if math.isnan(ratio) else "inf"
    digits = 2 if ratio < 2 else 1 if ratio < 20 else 0
    if not math.isfinite(low + high):
        return f"{ratio:.{digits}f}"
    return f"{ratio:.{digits}f} ({low:.{digits}f}{to}{high:.{digits}f})"


def brief(value: float, name: str = "", largest: float = 0) -> str:
    """About four digits. Numbers get the decimals of the `largest` in their column, so that they line up."""
    if math.isnan(value):
        return "-"
    if name in SHARES:
        decimals = 2 if name in ("support", "covered", "coverage") else 1
        return f"{value:.{decimals}%}" if value >= 10 ** -(decimals + 1) or not value else f"{100 * value:.2g}%"
    if isinstance(value, int):
        return f"{value:,}"
    if name.startswith("p_"):
        return f"<{LEAST_P:g}" if value <= LEAST_P else f"{value:.2g}" if value >= 0.001 else f"{value:.0e}"
    if name == "expected":
        return f"{value:,.1f}" if value >= 0.095 or not value else f"{value:.1g}"
    scale = largest or abs(value)
    if 1e-4 <= scale < 1e12 and (abs(value) >= scale / 100 or not value):
        return f"{value:,.{max(3 - math.floor(math.log10(scale)), 0)}f}"
    return f"{value:.3g}"


def duration(seconds: float) -> str:
    units = (("days", 86400), ("h", 3600), ("min", 60))
    unit, size = next(((unit, size) for unit, size in units if seconds >= 2 * size), ("s", 1))
    return f"{seconds / size:,.0f} {unit}" if seconds >= 10 * size else f"{seconds / size:.2g} {unit}"


def amount(value: float) -> str:
    """A sum of money."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:,.2f}"
