"""Numbers as people read them. Numbers that are compared get the digits that show their difference."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from ..chance.surprise import LEAST_P

SHARES = (
    *("support", "covered", "confidence", "coverage", "cases_covered", "explained"),
    *("rate", "rate_low", "rate_high", "overall_rate", "expected_rate"),
)
ENDLESS = "∞"
_NOISE = 1e-11  # of floating point, as a share of a number
_MOST_DIGITS = 15  # on either side of the point. With more, a number is written with an exponent


def decimals_for(size: float, significant: int) -> int:
    """The decimals that give a number so many significant digits."""
    if not 0 < abs(size) < math.inf:
        return 0
    return max(significant - 1 - math.floor(math.log10(abs(size)) + _NOISE), 0)


class Digits(NamedTuple):
    """How to write some numbers and their differences. Shares are in percent, and their differences in points."""

    decimals: int
    is_share: bool = False

    @classmethod
    def apart(cls, pairs: Iterable[tuple[float, float]], is_share: bool = False, least: int = 0) -> "Digits":
        """The fewest decimals, from `least`, at which the numbers of each pair are 2 or more last digits apart."""
        unequal = [(a, b) for a, b in pairs if math.isfinite(a - b) and not math.isclose(a, b, rel_tol=_NOISE)]
        for decimals in range(least, _MOST_DIGITS + 1):
            scale = 10**decimals * (100 if is_share else 1)
            if all(abs(round(a * scale, 0) - round(b * scale, 0)) >= 2 for a, b in unequal):
                return cls(decimals, is_share)
        return cls(_MOST_DIGITS + 1, is_share)

    def level(self, value: float) -> str:
        """A number. A share gets more decimals where it would look like 0% or 100%."""
        if math.isnan(value):
            return "-"
        if not self.is_share:
            return self.difference(value)
        percent = 100 * value
        if min(abs(value), abs(1 - value)) < _NOISE:
            percent = round(percent)
        decimals = max(self.decimals, decimals_for(percent, 2), decimals_for(100 - percent, 1))
        return f"{percent:z,.{decimals}f}%"

    def difference(self, value: float, sign: str = "") -> str:
        value *= 100 if self.is_share else 1
        if self.decimals > _MOST_DIGITS or abs(value) >= 10**_MOST_DIGITS:
            return f"{value:{sign}.4g}"
        return f"{value:{sign}z,.{self.decimals}f}"

    def signed(self, difference: float) -> str:
        return self.difference(difference, "+")

    def shows(self, difference: float) -> bool:
        """Whether it is more than 0 in these digits."""
        return self.difference(difference) != self.difference(0)

    @property
    def points(self) -> str:
        """The unit that follows a difference."""
        return " points" if self.is_share else ""


def percent(share: float) -> str:
    return Digits(0, is_share=True).level(share)


def percents(first: float, second: float) -> tuple[str, str]:
    """Two shares that are compared."""
    digits = Digits.apart([(first, second)], is_share=True)
    return digits.level(first), digits.level(second)


def ratio(value: float, low: float = math.nan, high: float = math.nan, to: str = "-") -> str:
    """A ratio, which is compared with 1, and its interval if it has one."""
    if math.isinf(value):
        return ENDLESS
    level = Digits.apart([(value, 1)], least=decimals_for(value / 2, 2)).level
    return f"{level(value)} ({level(low)}{to}{level(high)})" if math.isfinite(low + high) else level(value)


def brief(value: float, name: str = "", largest: float = 0) -> str:
    """About four digits. Numbers get the decimals of the `largest` in their column, so that they line up."""
    if math.isnan(value):
        return "-"
    if name == "coverage":  # programs read this one in the text output
        return f"{100 * value:.2g}%" if 0 < value < 0.001 else f"{value:.2%}"
    if name in SHARES:
        return Digits(2 if name in ("support", "covered") else 1, is_share=True).level(value)
    if isinstance(value, int):
        return f"{value:,}"
    if name.startswith("p_"):
        return f"<{LEAST_P:g}" if value <= LEAST_P else f"{value:.2g}" if value >= 0.001 else f"{value:.0e}"
    if name == "expected":
        return f"{value:,.1f}" if value >= 0.095 or not value else f"{value:.1g}"
    scale = largest or abs(value)
    if 1e-4 <= scale < 1e12 and (abs(value) >= scale / 100 or not value):
        return f"{value:,.{decimals_for(scale, 4)}f}"
    return f"{value:.3g}"


def duration(seconds: float) -> str:
    units = (("days", 86400), ("h", 3600), ("min", 60))
    unit, size = next(((unit, size) for unit, size in units if seconds >= 2 * size), ("s", 1))
    return f"{seconds / size:,.0f} {unit}" if seconds >= 10 * size else f"{seconds / size:.2g} {unit}"


def amount(value: float) -> str:
    """A sum of money."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:,.2f}"
