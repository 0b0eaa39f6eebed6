"""The change of a rate, a mean or a ratio: of Σ a / Σ b, where b is 1 unless the rows are sums."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np

from .changes import TINY, ChangeFit, Difference, Evidence
from .figure import Figure
from .inference import Noise
from .regression import Sums
from .sides import NEW_SHARE, Sides

_FEWEST = 20  # of a group's denominator on each side, if that counts something
_TELLING_CASES = 10  # with fewer before, nothing is known of the levels that a factor would multiply
_MOST_FACTOR = 2  # where amounts have both signs, a level near 0 would allow any factor
_SAME_SCALES = 0.02  # a move of everyone, up to which a factor and a difference are alike
_OTHER_SCALE = 4  # the surprise that a line needs on the scale on which it stands out less
_OTHER_SHARE = 2 / 3  # of the proof of a sure line rests on that scale, which a search on the other flatters a little


class RatioFit(ChangeFit):
    """A group's sums are its rows, its denominator, and on each side its numerator and what its levels lead to expect.

    "One change for all" is a factor or a difference, so that neither a relative nor a constant lift names a group.
    """

    def __init__(
        self,
        figure: Figure,
        tamed: np.ndarray,
        sides: Sides,
        reweighting: np.ndarray,
        levels: np.ndarray,
        cells: np.ndarray | None,
    ) -> None:
        """`reweighting` gives the rows before the mix of those after. `levels` are what each row's labels suggest."""
        super().__init__(tamed, sides)
        self._figure = figure
        self._cells = cells
        self._lines = np.zeros(0, np.intp)  # those that the noise was last estimated for
        self.statistic = figure.statistic
        self._is_signed = bool(figure.a.min() < 0)
        self._expected = figure.b * levels
        self._fewest = 1e-6 * (sides.weights @ figure.b) if (figure.b % 1).any() else _FEWEST - 0.5
        before, after = sides.each[0] * reweighting, sides.each[1]
        before *= (before @ figure.b) / (before @ (reweighting * figure.b))  # uneven weights count for less
        self._each = np.array([before, after])
        vectors = [(before + after) * figure.b, before * self.y, before * self._expected]
        vectors += [after * self.y, after * self._expected]
        if self.statistic == "rate":  # cases vary less where they are likely
            vectors.append((before + after) * self._expected * levels)
        self.vectors = np.array(vectors)
        self.fixed = (sides.weights * (np.ceil(figure.b).clip(min=2) if figure.are_sums else 1))[None]
        self.total = float(self.fixed.sum())
        self._little = 0.5 if figure.are_counts else 0.5 * float(abs(self.y).sum() / max(np.count_nonzero(self.y), 1))

    def among(self, is_left: np.ndarray) -> None:
        super().among(is_left)
        self.scales = (0, 1) if abs(self.move(self.everyone)) > _SAME_SCALES or self._is_signed else (0,)

    @staticmethod
    def _sides(sums: Sums) -> tuple[Any, Any, Any, Any]:
        """The numerator and the denominator before, and after. The denominators allow for the rows' levels."""
        _, b, a0, e0, a1, e1, *_ = sums
        per_expected = b / np.maximum(e0 + e1, TINY)
        return a0, np.maximum(e0 * per_expected, TINY), a1, np.maximum(e1 * per_expected, TINY)

    def is_new(self, sums: Sums) -> np.ndarray:
        _, b0, _, b1 = self._sides(sums)
        _, all0, _, all1 = self._sides(self.everyone)
        return b0 * all1 <= NEW_SHARE * b1 * all0

    def rise(self, sums: Sums) -> np.ndarray:
        a0, b0, a1, b1 = self._sides(sums)
        room = np.maximum(1 - np.minimum(a0 / b0, a1 / b1), 0.1) if self.statistic == "rate" else 1
        return (a1 / b1 - a0 / b0) / room

    def move(self, sums: Sums) -> np.ndarray:
        if self._is_signed:
            return self.rise(sums)
        a0, b0, a1, b1 = self._sides(sums)
        little = 2 * self._little / (b0 + b1) + TINY
        return np.log((np.maximum(a1, 0) / b1 + little) / (np.maximum(a0, 0) / b0 + little))

    def _by_scale(self, sums: Sums, everyone: Sums, rise: Any = None) -> np.ndarray:
        """Half the deviance of some rows against everyone's factor, and against one difference."""
        a0, b0, a1, b1 = self._sides(sums)
        cases, all0, later, all1 = self._sides(everyone)
        then, now = cases / all0, later / all1
        factor = (now + TINY) / ((then or TINY) + TINY)
        rise = now - then if rise is None else rise
        if self._is_signed:
            factor = min(max(factor, 1 / _MOST_FACTOR), _MOST_FACTOR)
            misses = (a1 / b1 - factor * a0 / b0) ** 2 / (1 / b1 + factor**2 / b0)
            found = np.array([misses, (a1 / b1 - a0 / b0 - rise) ** 2 / (1 / b1 + 1 / b0)]) / 2
        else:
            level = (a0 + a1) / (b0 + b1 * factor)
            by_factor = _poisson(a0, b0 * level) + _poisson(a1, b1 * level * factor)
            half = (a0 + a1 - (b0 + b1) * rise) / 2  # the likeliest level before solves a quadratic
            level = (half + np.sqrt(np.maximum(half**2 + (b0 + b1) * a0 * rise, 0))) / (b0 + b1)
            found = np.array([by_factor, _poisson(a0, b0 * level) + _poisson(a1, b1 * (level + rise))])
            if min(cases, later) < _TELLING_CASES * self._little:
                found[0] = found[1]
        return np.where(np.minimum(b0, b1) >= self._fewest, found / self._binomial(sums), np.nan)

    def _likeliest_rise(self, *parts: Sums) -> float:
        """The one difference that fits these parts best. That of a low rate is known best, and weighs most."""
        a0, b0, a1, b1 = np.array([self._sides(sums) for sums in parts]).T
        spreads = np.array([self._binomial(sums) for sums in parts]) * (abs(a0 + a1) + self._little) / (b0 + b1)
        return float(np.average(a1 / b1 - a0 / b0, weights=1 / (1 / b0 + 1 / b1) / (1 if self._is_signed else spreads)))

    def _binomial(self, sums: Sums) -> Any:
        """The variance of cases over Poisson's."""
        if self.statistic != "rate":
            return 1
        expected = np.maximum(sums[3] + sums[5], TINY)
        return np.clip(1 - sums[6] / expected * (sums[2] + sums[4]) / expected, 0.1, 1)

    def deviances(self, sums: Sums, everyone: Sums, rise: Any = None) -> np.ndarray:
        """`rise` is the difference for all, unless it is simply everyone's."""
        both = self._by_scale(sums, everyone, rise) + self._by_scale(self.others(sums, everyone), everyone, rise)
        return np.where(self.is_new(sums), 0, np.nan_to_num(both))

    def _others_of_new(self, sums: Sums) -> list[Any]:
        """The rows after that a one-sided group leaves, beside all the rows before."""
        others = self.others(sums)
        _, _, _, b1 = self._sides(sums)
        others[1:4] = self.everyone[1] - b1, self.everyone[2] + 0 * b1, self.everyone[3] + 0 * b1
        return others

    def _new_deviances(self, sums: Sums) -> np.ndarray:
        """For sums with the rows after that meet all the conditions, and the rows before that meet the others."""
        others = self._others_of_new(sums)
        seen, due = others[4], others[5] * self.everyone[4] / max(self.everyone[5], TINY)
        rest = (seen - due) ** 2 / np.maximum(2 * others[5], TINY) if self._is_signed else _poisson(seen, due)
        found = self._by_scale(sums, self.everyone) + rest / self._binomial(self.everyone)
        return np.where(self._sides(others)[3] >= self._fewest, np.nan_to_num(found), 0)

    def surprise_if_new(self, *sums: np.ndarray) -> np.ndarray:
        return self._naming_what_moved(self._new_deviances(sums).min(axis=0), sums, self._others_of_new(sums))

    def figure(self, weights: np.ndarray) -> float:
        return float(weights @ self._figure.a / (weights @ self._figure.b or math.nan))

    def _variances(self, fitted: np.ndarray, b: Any) -> np.ndarray:
        if self._is_signed:
            return b + 0 * fitted
        return fitted * (1 - fitted / b).clip(min=1e-3) if self.statistic == "rate" else fitted

    def estimate_noise(self, lines: np.ndarray) -> None:
        if not np.array_equal(lines, self._lines):
            self._lines = lines.copy()
            self._fit_lines(lines)
        self.dispersion = 1 if self._figure.are_counts else self._noise.effect  # sums find the groups of their rows

    def _fit_lines(self, lines: np.ndarray) -> None:
        def summed(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
            return np.bincount(keys, self.weights * values).take(keys)

        keys = 2 * lines + self.sides.is_after
        sums, sizes = (np.bincount(keys, self.weights * values) for values in (self.y, self._expected))
        fitted = self._expected * (sums / sizes.clip(min=TINY)).take(keys)
        self.residuals = self._unexplained = self.y - fitted
        self._variance = variance = np.maximum(self._variances(fitted, self._figure.b), TINY)
        free = 1 - variance / np.maximum(summed(keys, variance), TINY)  # what fitting leaves of a row's variance
        if self._cells is not None:  # a cell's own level is no noise
            leverage = variance / np.maximum(summed(self._cells, variance), TINY)
            if leverage.mean() < 3 / 4:
                self._unexplained = self.residuals - leverage * summed(self._cells, self.residuals)
                free *= 1 - leverage
        self._due = variance * free.clip(min=0)
        self._is_usual = (self._due > 0) & (lines == 0 if self._figure.are_counts else True)
        due = self._due * self._is_usual
        dispersion = self.weights @ (self._unexplained**2 * self._is_usual) / max(self.weights @ due, TINY)
        freedom = (self.weights @ due) ** 2 / max(self.weights @ (due * variance), TINY)
        self._noise = Noise(max(float(dispersion), 1e-12 * self._little, TINY), float(freedom))
        if self._figure.are_counts and dispersion <= 1 + 2 * math.sqrt(2 / max(freedom, TINY)):
            self._noise = Noise()

    def evidence(self, inside: np.ndarray, compared: np.ndarray, named: Collection[str]) -> Evidence:
        sums = self.sums(compared)
        if compared is inside:
            searched = self.deviances(sums, self.everyone)
            fitted = self.deviances(sums, self.everyone, self._likeliest_rise(sums, self.others(sums)))
        else:
            searched = fitted = self._new_deviances(sums)
        x = self._contrast(compared) - self._contrast(self.is_left & ~inside)
        of_rows, spread = self._noise_of(x, compared, sums), np.sqrt(self._variance)
        variance = of_rows.effect * (self.weights * x**2) @ self._variance
        of_clusters = self.sides.clusters.noise(x * spread, self.residuals / spread, variance, named)

        usual = self._noise if self._figure.are_counts and not self._figure.are_sums else of_rows
        lesser = float(searched.min()) if self._figure.are_counts else usual.discounted(searched.min())
        listed = usual.discounted(searched.max()) if lesser > _OTHER_SCALE else 0
        lesser, greater = (of_clusters.discounted(of_rows.discounted(deviance)) for deviance in sorted(fitted))
        return Evidence(listed, min(greater, lesser / _OTHER_SHARE))

    def _noise_of(self, x: np.ndarray, compared: np.ndarray, sums: Sums) -> Noise:
        """Of Σ x · y among independent rows: that of all the rows, or of those that count most in it."""
        squares, b = self.weights * x**2, self._figure.b
        if not self._figure.are_counts:
            own = squares @ self._unexplained**2 / max(squares @ self._due, TINY)
        elif self._figure.are_sums:  # what varies beyond the counts weighs more in large cells
            sizes = [(own @ b**2) / max(own @ b, TINY) for own in (squares, self.weights * self._is_usual)]
            own = 1 + (self._noise.effect - 1) * sizes[0] / max(sizes[1], TINY)
        else:  # a small group's levels may be far off, and promise less noise than its rows have
            rows = np.flatnonzero(compared)
            fitted = self._expected[rows] * (sums[2] + sums[4]) / max(sums[3] + sums[5], TINY)
            due = squares[rows] @ fitted * self._binomial(sums)
            own = squares[rows] @ (self.y[rows] - fitted) ** 2 / max(due, TINY)
        return self._noise._replace(effect=max(self._noise.effect, float(own)))

    def _contrast(self, inside: np.ndarray) -> np.ndarray:
        """Each row's part in the change of these rows."""
        shares = self._each * inside / np.maximum(self._each @ (self._expected * inside), TINY)[:, None]
        return (shares[1] - shares[0]) / self.weights.clip(min=1)

    def difference(self, inside: np.ndarray, named: Collection[str] = ()) -> Difference:
        """A small side may lack the rare cases or great amounts, so the variance is at least the pooled one."""
        (a, b, *_), each = self._figure, self.sides.each * inside
        sizes, figures = each @ b, np.array([self.figure(own) for own in each])
        before, after = figures.tolist()
        if not sizes.all():
            return Difference(before, after, math.nan)
        side = self.sides.is_after.view(np.int8)
        residuals = (a - b * figures[side]) * inside
        spreads = (
            self._variances(figures, 1) * self._noise.effect if self._figure.are_sums else each @ residuals**2 / sizes
        )
        variance = float(max((spreads / sizes).sum(), spreads @ sizes / sizes.sum() * (1 / sizes).sum()))
        x = inside * (np.array([-1, 1]) / sizes)[side] * np.sqrt(b)
        noise = self.sides.clusters.noise(x, residuals / np.sqrt(b), variance, named)
        if self._figure.are_sums:
            noise = noise._replace(freedom=min(noise.freedom, self._noise.freedom))
        return Difference(before, after, noise.margin(variance))

    def mix_surprise(self, codes: np.ndarray, old: np.ndarray, new: np.ndarray) -> float:
        """That a column's mix moved the figure. `old` and `new` weigh the rows before, without its step and with it.

        The shares of its values must have moved, and their levels must differ.
        """
        b, copies = self._figure.b, self.weights.clip(min=1)
        old, new, after = (weights / (weights @ b) for weights in (old, new, self.sides.each[1]))
        half_square = float((new - old) @ self.y) ** 2 / 2
        of_levels = self._noise.discounted(half_square / max((new - old) ** 2 @ (self._variance / copies), TINY))
        levels = np.bincount(codes, (old + after) * self.y) / np.maximum(np.bincount(codes, (old + after) * b), TINY)
        apart = levels[codes] - np.where(self.sides.is_after, after @ (levels[codes] * b), old @ (levels[codes] * b))
        x = (after - old) / copies * np.sqrt(b)
        variance = max(float(self.weights @ (x * apart) ** 2), TINY)
        noise = self.sides.clusters.noise(x, apart * np.sqrt(b), variance)
        return min(of_levels, noise.discounted(half_square / variance))


def _poisson(seen: Any, due: Any) -> Any:
    seen, due = np.maximum(seen, TINY), np.maximum(due, TINY)
    return seen * np.log(seen / due) - seen + due
