"""Σ A / Σ B as an outcome. A row stands for B units at the level A / B, which may vary together."""

from typing import Any

import numpy as np

from .inference import Z_95, Noise, wilson
from .regression import TINY, LevelFit, Mean, Rate, Terms, divergence

_FEW_ROWS = 10  # cannot tell their dispersion from the differences that are asked for


class Ratio(LevelFit):
    """What the three models of a ratio share: the dispersion of the rows."""

    least_dispersion = 0.0

    def __init__(self, above: np.ndarray, below: np.ndarray, repeats: np.ndarray) -> None:
        self._unit = min(float(np.average(below, weights=repeats)), 1)  # the search takes less than 1 for nothing
        self._sizes, self._repeats, self._rows = below / self._unit, repeats, float(repeats.sum())
        super().__init__(above / self._sizes, repeats * self._sizes)

    @staticmethod
    def of(above: np.ndarray, below: np.ndarray, repeats: np.ndarray) -> "Ratio":
        if (above < 0).any() or (above % 1).any():
            return Amounts(above, below, repeats)
        return (Counts if (below % 1).any() or (above > below).any() else Shares)(above, below, repeats)

    def refit(self, terms: Terms) -> None:
        super().refit(terms)
        self._freedom = max(self._rows - int(terms.stratum[-1] + 1) - terms.picks.shape[1] - 1, 1)
        if isinstance(self, Shares):  # ranked exactly as its rows written out
            self.hidden_squares = float(self.weights @ (self.y * (1 - self.y)))
        else:
            of_unit = float(self.weights @ self.residuals**2) / self._rows
            self.hidden_squares = of_unit * (self.total - self._rows)
            self.dispersion = max(of_unit * self.total / max(self.weights @ self._variance(self.fitted), TINY), 1)

    def coefficients(self, terms: Terms) -> tuple[float, np.ndarray]:
        intercept, by_pick = super().coefficients(terms)  # type: ignore[safe-super]
        if self.link == "identity":
            return intercept / self._unit, by_pick / self._unit
        return intercept - float(np.log(self._unit)), by_pick

    def allow(self, inside: np.ndarray, effect: float, evidence: float) -> tuple[float, float]:
        """The rows' dispersion is measured once the group is fitted, so that it does not hide behind itself."""
        # More A than B is seldom a count of events, but money in whole units, whose noise only the rows can tell.
        are_events = self.least_dispersion and self.weights @ self.y <= self.total * self._unit
        if not inside.any() or inside.all() or (are_events and self._rows <= _FEW_ROWS):
            return super().allow(inside, effect / self.dispersion, evidence)
        of_clusters = effect if effect > self.dispersion else 0
        effect = max(of_clusters, self._dispersion_of(inside), self.least_dispersion, TINY)
        return effect, Noise(effect, self._freedom).discounted(evidence)

    def _dispersion_of(self, inside: np.ndarray) -> float:
        """The greatest of Pearson's, that of a shock to each row's level, and the sandwich estimate."""
        repeats, sides = self._repeats, inside.astype(np.intp)
        variances = (self._sizes * self._variance(self.fitted)).clip(min=TINY)
        excess, information = self._sizes * self.residuals, np.bincount(sides, repeats * variances)
        shifts = np.bincount(sides, repeats * excess) / information
        squares = (excess - shifts[sides] * variances) ** 2 * self._rows / self._freedom
        pearson = repeats @ (squares / variances) / self._rows
        parts = repeats / information[sides] ** 2 / (1 / information).sum()  # of each row in the group's contrast
        shock = (pearson - self.least_dispersion) * self._rows / (repeats @ variances)
        return float(max(pearson, self.least_dispersion + shock * (parts @ variances**2), parts @ squares))

    def describe(self, inside: np.ndarray, design_effect: float) -> dict[str, Any]:
        with np.errstate(all="ignore"):
            sizes, sums = (np.array([v @ inside, v @ ~inside]) for v in (self.weights, self.weights * self.y))
            rates, expected = sums / sizes, self.weights @ (self.fitted * inside)
            low, high = self._interval(rates[0], sizes[0] / design_effect)
            levels = {"rate": rates[0], "rate_low": low, "rate_high": high, "expected_rate": expected / sizes[0]}
            levels["overall_rate"] = sums.sum() / self.total
            numbers = {name: level / self._unit for name, level in levels.items()}
            numbers |= {"numerator": sums[0], "denominator": sizes[0] * self._unit, "expected": expected}
            if (rates >= 0).all():  # a loss is no multiple of a profit
                ratio = rates[0] / rates[1]
                spread = np.exp(Z_95 * np.sqrt(design_effect * (self._noise(rates) / sizes / rates**2).sum()))
                numbers |= {"risk_ratio": ratio, "risk_ratio_low": ratio / spread, "risk_ratio_high": ratio * spread}
        rows = int(self._repeats @ inside)
        return {"rows": rows, "count": rows} | {name: float(value) for name, value in numbers.items()}

    def _noise(self, levels: Any) -> Any:
        """The variance of a unit's outcome, where `_variance` is that of its residual."""
        return self._variance(levels)

    def _interval(self, rate: float, size: float) -> tuple[float, float]:
        margin = Z_95 * np.sqrt(self._noise(rate) / size)
        return rate - margin, rate + margin


class Shares(Ratio, Rate):
    """Whole 0 ≤ A ≤ B: the logistic model of the rows written out."""

    least_dispersion = 1.0

    def _interval(self, rate: float, size: float) -> tuple[float, float]:
        return wilson(rate, size)


class Counts(Ratio, Rate):
    """Other whole A ≥ 0: a Poisson rate with the exposure B."""

    link = "log"
    least_dispersion = 1.0
    _highest = np.inf

    def _link(self, levels: np.ndarray) -> np.ndarray:
        return np.log(levels)

    def _level(self, logits: np.ndarray) -> np.ndarray:
        return np.exp(logits)

    def _variance(self, levels: Any) -> Any:
        return levels

    def _deviance(self, rows: np.ndarray, cases: np.ndarray, expected: np.ndarray) -> np.ndarray:
        return divergence(cases, expected) - cases + expected

    def _loss(self, rows: np.ndarray, cases: np.ndarray, p: np.ndarray) -> float:
        return float(self._deviance(*self.fixed, *self.varying).sum())

    def agreeing(self, *sums: np.ndarray) -> np.ndarray:
        return sums[0]

    def bound(self, *sums: np.ndarray) -> np.ndarray:
        return np.full_like(sums[0], np.inf)

    def _interval(self, rate: float, size: float) -> tuple[float, float]:
        """The score interval, which is Wilson's for a count."""
        centre, margin = rate + Z_95**2 / (2 * size), Z_95 * np.sqrt(rate / size + Z_95**2 / (4 * size**2))
        return max(centre - margin, 0), centre + margin


class Amounts(Ratio, Mean):
    """Fractional or negative A: least squares with the weights B."""

    def test(self, inside: np.ndarray, outer: np.ndarray, surprise: float) -> tuple[bool, float]:
        """Only the direction is that of the unclipped ratio, since `allow` counts the rows' own spread."""
        is_higher, evidence = super().test(inside, outer, surprise)
        return is_higher, surprise if evidence else 0.0

    def _noise(self, levels: Any) -> Any:
        return self.loss / self.total
