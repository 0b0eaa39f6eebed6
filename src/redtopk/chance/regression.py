"""An outcome given the picks so far: a term for each stratum and each pick, and a group's surprise in it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..data.csr import run_starts
from .inference import risk_ratio, wilson

RIDGE = 1.0  # on the picks' terms of a logistic model, so that a pure group has a finite one
TINY = 1e-9


Sums = Sequence[Any] | np.ndarray


class Terms(NamedTuple):
    """Transactions that are alike to the model share a cell."""

    cells: np.ndarray  # of each transaction
    stratum: np.ndarray  # of each cell, in ascending order
    picks: np.ndarray  # whether each cell is in each pick

    @classmethod
    def of(cls, stratum: np.ndarray) -> "Terms":
        strata = int(stratum.max()) + 1
        return cls(stratum.astype(np.intp), np.arange(strata), np.zeros((strata, 0)))

    def with_pick(self, inside: np.ndarray) -> "Terms":
        halves = 2 * self.cells + inside
        occurs = np.bincount(halves) > 0
        old, is_inside = np.divmod(np.flatnonzero(occurs), 2)
        return Terms(
            (np.cumsum(occurs) - 1).take(halves), self.stratum[old], np.column_stack([self.picks[old], is_inside])
        )

    def total(self, vector: np.ndarray) -> np.ndarray:
        return np.bincount(self.cells, vector, len(self.stratum))

    def least_squares(self, y: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The fitted value of each transaction, and the weight of each pick."""
        centre = y @ weights / weights.sum()
        sums = self.total(weights), self.total(weights * (y - centre))
        by_stratum, by_pick = self.solve(*sums, 0, np.zeros(self.picks.shape[1]))
        return centre + (by_stratum[self.stratum] + self.picks @ by_pick).take(self.cells), by_pick

    def solve(
        self, weights: np.ndarray, residuals: np.ndarray, ridge: float, so_far: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """One step of weighted least squares, for the strata and the picks. There may be thousands of strata."""
        own = np.bincount(self.stratum, weights).clip(min=1e-12)
        shared = np.zeros((len(own), self.picks.shape[1]))
        weighted, firsts = self.picks * weights[:, None], np.flatnonzero(run_starts(self.stratum))
        shared[self.stratum[firsts]] = weights @ self.picks if len(firsts) == 1 else np.add.reduceat(weighted, firsts)
        by_stratum = np.bincount(self.stratum, residuals) / own
        matrix = self.picks.T @ weighted - shared.T / own @ shared + ridge * np.eye(len(so_far))
        slopes = self.picks.T @ residuals - ridge * so_far - shared.T @ by_stratum
        by_pick = np.linalg.lstsq(matrix, slopes, rcond=1e-11)[0] if len(so_far) else so_far
        return by_stratum - shared @ by_pick / own, by_pick


class Fit(ABC):
    """`fixed` and `varying` are vectors over the transactions. A group's surprise comes from its sums of both."""

    fixed: np.ndarray  # the same in every round; the first is the weights
    varying: np.ndarray
    fitted: np.ndarray
    residuals: np.ndarray  # by which groups are ranked
    loss: float
    terms: Terms | None = None  # to which it was last fitted
    # Where a transaction is the sum of several units:
    dispersion = 1.0  # a factor in every group's D
    hidden_squares = 0.0  # of the units' residuals about that of their transaction

    def __init__(self, y: np.ndarray, weights: np.ndarray) -> None:
        self.y, self.weights, self.total = y, weights, float(weights.sum())

    def refit(self, terms: Terms) -> None:
        if terms is not self.terms:
            self._fit(terms)
            self.terms = terms

    @abstractmethod
    def _fit(self, terms: Terms) -> None: ...

    @abstractmethod
    def surprise(self, *sums: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def excess(self, *sums: np.ndarray) -> np.ndarray:
        """Positive for a group that is higher than expected."""

    @abstractmethod
    def agreeing(self, *sums: np.ndarray) -> np.ndarray:
        """How many transactions bear a group out."""

    @abstractmethod
    def bounding(self) -> np.ndarray:
        """Vectors from whose sums over a condition `bound` is computed."""

    @abstractmethod
    def bound(self, *sums: np.ndarray) -> np.ndarray:
        """No group with the condition, and at most half of the rows, is more surprising."""

    def sums(self, inside: np.ndarray) -> list[Any]:
        flags = inside.astype(float)
        return [*(self.fixed @ flags), *(self.varying @ flags)]


class LevelFit(Fit):
    """A fit in which a group has a higher or lower level of the outcome."""

    link: str  # between the sum of a transaction's terms and its level

    @abstractmethod
    def coefficients(self, terms: Terms) -> tuple[float, np.ndarray]:
        """The intercept and the weight of each pick, for terms with one stratum."""

    @abstractmethod
    def surprise_within(self, sums: Sums, outer: Sums) -> np.ndarray:
        """The surprise of a group against the rest of a larger one, which has the sums `outer`."""

    @abstractmethod
    def describe(self, inside: np.ndarray, design_effect: float) -> dict[str, Any]: ...

    def test(self, inside: np.ndarray, outer: np.ndarray, surprise: float) -> tuple[bool, float]:
        """Whether the rate or mean that is shown is higher than expected, and the surprise that its p-value rests on.

        The group is compared with the rest of the `outer` transactions.
        """
        return bool(self.weights @ (self.contrast(inside, outer) * self.residuals) > 0), surprise

    def allow(self, inside: np.ndarray, effect: float, evidence: float) -> tuple[float, float]:
        """A pick's D, given that of the search, and the evidence that is left after it."""
        return effect, evidence / effect

    def _variance(self, levels: Any) -> Any:
        """Of the residuals at these fitted levels."""
        return np.ones_like(levels)

    def contrast(self, inside: np.ndarray, outer: np.ndarray) -> np.ndarray:
        """Being in a group, less its mean among the `outer` transactions."""
        return inside - outer * (self.weights @ inside / max(self.weights @ outer, TINY))


class Rate(LevelFit):
    """Yes or no: a logistic model."""

    link = "logit"
    _highest = 1.0  # of the levels

    def __init__(self, y: np.ndarray, weights: np.ndarray) -> None:
        super().__init__(y, weights)
        self.fixed = np.array([weights, weights * y])
        self._cases = float(self.fixed[1].sum())
        self._by_stratum = self._by_pick = np.zeros(0)  # the terms of the latest fit

    def _link(self, levels: np.ndarray) -> np.ndarray:
        return np.log(levels / (1 - levels))

    def _level(self, logits: np.ndarray) -> np.ndarray:
        return 1 / (1 + np.exp(-logits))

    def _variance(self, levels: Any) -> Any:
        return levels * (1 - levels)

    def _deviance(self, rows: np.ndarray, cases: np.ndarray, expected: np.ndarray) -> np.ndarray:
        return divergence(cases, expected) + divergence(rows - cases, rows - expected)

    def _fit(self, terms: Terms) -> None:
        rows, cases = map(terms.total, self.fixed)
        rates = np.bincount(terms.stratum, cases) / np.bincount(terms.stratum, rows).clip(min=TINY)
        is_infinite = (rates == 0) | (rates == self._highest)  # the term of a stratum
        is_pure = is_infinite[terms.stratum]
        by_stratum, by_pick = self._link(rates.clip(TINY, self._highest - TINY)), np.zeros(terms.picks.shape[1])
        if len(self._by_stratum) == len(rates) and len(self._by_pick) <= len(by_pick):
            by_stratum, by_pick[: len(self._by_pick)] = self._by_stratum, self._by_pick  # one pick changes little
        logits, largest = by_stratum[terms.stratum] + terms.picks @ by_pick, np.inf
        for _ in range(100):
            p = np.where(is_pure, rates[terms.stratum], self._level(logits))
            if largest < 1e-6:  # the next of Newton's steps would be the square of that
                break
            for_strata, for_picks = terms.solve(rows * self._variance(p), cases - rows * p, RIDGE, by_pick)
            change = np.where(is_pure, 0, for_strata[terms.stratum] + terms.picks @ for_picks)
            largest = np.abs(change).max()
            share = 3 / max(largest, 3)
            logits, by_pick = logits + share * change, by_pick + share * for_picks
            by_stratum = by_stratum + share * np.where(is_infinite, 0, for_strata)
        self._by_stratum, self._by_pick = by_stratum, by_pick
        self.fitted = p.take(terms.cells)
        self.residuals = self.y - self.fitted
        self.varying, self._expected = (self.weights * self.fitted)[None], float(rows @ p)
        self.loss = self._loss(rows, cases, p)

    def coefficients(self, terms: Terms) -> tuple[float, np.ndarray]:
        self.refit(terms)
        return float(self._by_stratum[0]), self._by_pick

    def _loss(self, rows: np.ndarray, cases: np.ndarray, p: np.ndarray) -> float:
        return float(-cases @ np.log(p.clip(min=1e-300)) - (rows - cases) @ np.log((1 - p).clip(min=1e-300)))

    def surprise(self, *sums: np.ndarray) -> np.ndarray:
        """Half the binomial deviance, inside the group plus outside it."""
        rows, cases, expected = sums
        outside = self._deviance(self.total - rows, self._cases - cases, self._expected - expected)
        return self._deviance(rows, cases, expected) + outside

    def surprise_within(self, sums: Sums, outer: Sums) -> np.ndarray:
        (rows, cases, expected), (all_rows, all_cases, all_expected) = sums, outer
        expected = expected + (all_cases - all_expected) * rows / np.maximum(all_rows, TINY)
        if self._highest == 1:
            expected = np.clip(expected, all_cases - (all_rows - rows), rows)
        expected = np.clip(expected, 0, all_cases)
        outside = self._deviance(all_rows - rows, all_cases - cases, all_cases - expected)
        return self._deviance(rows, cases, expected) + outside

    def excess(self, *sums: np.ndarray) -> np.ndarray:
        return sums[1] - sums[2]

    def agreeing(self, *sums: np.ndarray) -> np.ndarray:
        return np.where(sums[1] > sums[2], sums[1], sums[0] - sums[1])

    def bounding(self) -> np.ndarray:
        losses = -self.weights * np.log(np.clip([self.fitted, 1 - self.fitted], 1e-300, None))
        return np.array([*self.fixed, *self.varying, losses[0] * self.y, losses[1] * (1 - self.y)])

    def bound(self, *sums: np.ndarray) -> np.ndarray:
        """Inside, the loss of its cases alone or of the others alone. Outside, χ² of the largest possible excess."""
        rows, cases, expected, of_cases, of_others = sums
        outside = (self._expected - expected, self.total - self._expected - (rows - expected))
        chi_square = np.maximum(cases, expected) ** 2 * sum(1 / side.clip(min=TINY) for side in outside)
        return np.maximum(of_cases, of_others) + chi_square

    def describe(self, inside: np.ndarray, design_effect: float) -> dict[str, Any]:
        rows, cases, expected = self.sums(inside)
        with np.errstate(all="ignore"):
            low, high = wilson(cases / rows, rows / design_effect)
            numbers = {"expected": expected, "rate": cases / rows, "rate_low": low, "rate_high": high}
            numbers |= {"expected_rate": expected / rows, "overall_rate": self._cases / self.total}
            numbers |= risk_ratio(self.total, rows, self._cases, cases, design_effect)
        return {"rows": int(rows), "count": int(cases)} | {name: float(value) for name, value in numbers.items()}


def divergence(seen: np.ndarray, due: np.ndarray) -> np.ndarray:
    return seen * np.log(np.maximum(seen, TINY) / np.maximum(due, TINY))


class Mean(LevelFit):
    """A number: least squares. The ranking clips the outer hundredths, so that a few outliers make no finding."""

    link = "identity"

    def __init__(self, y: np.ndarray, weights: np.ndarray) -> None:
        super().__init__(y, weights)
        self.fixed = weights[None]

    @cached_property
    def _clipped(self) -> np.ndarray:
        order = np.argsort(self.y)
        places, reached = np.array([0.01, 0.99]) * (self.total - 1), np.cumsum(self.weights[order])
        below, above = (self.y[order[reached.searchsorted(ends(places), "right")]] for ends in (np.floor, np.ceil))
        low, high = below + (above - below) * (places % 1)
        return self.y.clip(low, high) if low < high else self.y

    def _fit(self, terms: Terms) -> None:
        self.fitted = terms.least_squares(self.y, self.weights)[0]
        residuals = self._clipped - terms.least_squares(self._clipped, self.weights)[0]
        spread = np.sqrt(self.weights @ residuals**2 / self.total)
        self.residuals = residuals / spread if spread > 1e-9 * self._clipped.std() else 0 * residuals
        self.varying = (self.weights * self.residuals)[None]
        self.loss = float(self.weights @ (self.y - self.fitted) ** 2)

    def coefficients(self, terms: Terms) -> tuple[float, np.ndarray]:
        fitted, by_pick = terms.least_squares(self.y, self.weights)
        return float(fitted[0] - terms.picks[terms.cells[0]] @ by_pick), by_pick

    def surprise(self, *sums: np.ndarray) -> np.ndarray:
        """z² / 2 of the group's residuals."""
        rows, excess = sums
        return excess**2 / np.maximum(2 * rows * (1 - rows / self.total), TINY) * (rows < self.total - 0.5)

    def surprise_within(self, sums: Sums, outer: Sums) -> np.ndarray:
        (rows, excess), (all_rows, all_excess) = sums, outer
        share = rows / np.maximum(all_rows, TINY)
        surprise = (excess - share * all_excess) ** 2 / np.maximum(2 * rows * (1 - share), TINY)
        return np.where(rows < all_rows - 0.5, surprise, 0)

    def excess(self, *sums: np.ndarray) -> np.ndarray:
        return sums[1]

    def agreeing(self, *sums: np.ndarray) -> np.ndarray:
        return sums[0]

    def bounding(self) -> np.ndarray:
        return self.weights * np.array([self.residuals.clip(min=0), self.residuals.clip(max=0)]) ** 2

    def bound(self, *sums: np.ndarray) -> np.ndarray:
        """The sum of its squared residuals of either sign, by the Cauchy-Schwarz inequality."""
        return np.maximum(sums[0], sums[1])

    def test(self, inside: np.ndarray, outer: np.ndarray, surprise: float) -> tuple[bool, float]:
        """A test of the unclipped mean. The rows' own spread guards against outliers, the pooled against their lack."""
        contrast, residuals = self.contrast(inside, outer), self.y - self.fitted
        parts = contrast * residuals
        excess, pooled = self.weights @ parts, self.weights @ contrast**2 * self.loss / self.total
        if excess * (self.weights @ (contrast * self.residuals)) <= 0:  # only the clipping made it stand out
            return bool(excess > 0), 0.0
        return bool(excess > 0), min(surprise, float(excess**2 / (2 * max(self.weights @ parts**2, pooled))))

    def describe(self, inside: np.ndarray, design_effect: float) -> dict[str, Any]:
        from scipy.special import stdtrit

        weights, y = self.weights[inside], self.y[inside]
        with np.errstate(all="ignore"):
            rows = weights.sum()
            mean = weights @ y / rows
            error = np.sqrt(weights @ (y - mean) ** 2 / (rows - 1) / rows * design_effect)
            margin = stdtrit(max(rows / design_effect - 1, 1), 0.975) * error
            numbers = {"mean": mean, "mean_low": mean - margin, "mean_high": mean + margin}
            numbers |= {
                "expected_mean": weights @ self.fitted[inside] / rows,
                "overall_mean": self.weights @ self.y / self.total,
            }
        return {"rows": int(rows), "count": int(rows)} | {name: float(value) for name, value in numbers.items()}


def with_seasons(stratum: np.ndarray, y: np.ndarray, weights: np.ndarray, contexts: np.ndarray) -> np.ndarray:
    """The strata, each divided by how well an item sells on the basket's day and in its place, in half octaves.

    `contexts` has a row of values for each way to divide the baskets. A stratum for each day would be too small.
    """
    expected = weights * (np.bincount(stratum, weights * y) / np.bincount(stratum, weights).clip(min=TINY))[stratum]
    appeal = np.zeros(len(y))
    for values in contexts:
        ratios = (np.bincount(values, weights * y) + 1) / (np.bincount(values, expected * 2**appeal) + 1)
        appeal += np.log2(ratios)[values]
    classes = np.round(2 * appeal).astype(np.int64)
    return np.unique((classes - classes.min()) * (int(stratum.max()) + 1) + stratum, return_inverse=True)[1]
