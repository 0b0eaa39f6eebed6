"""The rule of a column that gives the target away: the split of its values that best divides the outcome."""

import numpy as np

from ..data.notes import SetAside
from ..data.schema import Type
from ..data.transactions import Outcome
from ..data.vocabulary import name_of, plain
from ..data.wording import shortest
from ..reading.columns.rows import Rows
from ..reading.columns.values import numbers_of_values

_NEARLY = 0.9  # of the best split's score, with which a simpler one is shown instead
_MOST_NAMED = 4  # values in a condition


def deciding_rule(rows: Rows, col: int, outcome: Outcome, is_unusual: np.ndarray) -> SetAside:
    """Counted on all the rows. As in any condition, an empty cell is outside."""
    name, column = rows.schema[col].name, rows.columns[col]
    explained, y = _explained(outcome, rows.weights, is_unusual)
    weights = np.ones(len(y)) if rows.weights is None else rows.weights
    counts, sums = column.tally(weights), column.tally(weights * y)  # by code
    total, overall = counts.sum(), sums.sum() / counts.sum()
    filled = np.flatnonzero((counts > 0) & ~column.blank_values())

    def score(count: np.ndarray, summed: np.ndarray) -> np.ndarray:
        """The sum of squares between a group and the rest, over the total count."""
        return (summed - count * overall) ** 2 / np.maximum(count * (total - count), 1)

    def merit(codes: np.ndarray) -> tuple[float, ...]:
        """Of two sides that score alike, the one with one outcome only comes first, or else the higher."""
        count, summed = counts[codes].sum(), sums[codes].sum()
        purity = max(summed, count - summed) / count if outcome.cases else 0
        return float(f"{score(count, summed):.6g}"), purity, summed / count

    def best_side(codes: np.ndarray, keys: np.ndarray) -> np.ndarray:
        """The codes below or above the best cut of their keys."""
        ranks = np.unique(keys, return_inverse=True)[1]
        below = np.array([np.bincount(ranks, values[codes]).cumsum() for values in (counts, sums)])
        lower, upper = score(*below[:, :-1]).argmax(), score(*(below[:, -1:] - below[:, :-1])).argmax()
        return max(codes[ranks <= lower], codes[ranks > upper], key=merit)

    def spelled(codes: np.ndarray) -> str:
        if len(codes) > 1 and len(others := np.setdiff1d(filled, codes)) <= 1:
            return f"{name}!={name_of(column.cell(others[0]))}" if len(others) else f"{name} is filled"
        named = sorted(name_of(column.cell(code)) for code in codes[np.argsort(-counts[codes])[:_MOST_NAMED]])
        more = [f"{len(codes) - len(named):,} more"] if len(codes) > len(named) else []
        return f"{name}=" + " or ".join(named + more)

    splits = {spelled(filled): filled}  # the simplest first
    if rows.schema[col].type is Type.NUMBER:
        x = numbers_of_values(rows, col)
        known = filled[~np.isnan(x[filled])]
        if len(known) and x[known].min() < x[known].max():
            side = best_side(known, x[known])
            splits[name + _cut(x[side], x[np.setdiff1d(known, side)])] = side
    if np.ptp(means := sums[filled] / counts[filled]) and len(filled) <= total / 2:  # or any outcome can be looked up
        side = best_side(filled, means)
        splits[spelled(side)] = side
    best = max(merit(codes)[0] for codes in splits.values())
    condition, codes = next(split for split in splits.items() if merit(split[1])[0] >= _NEARLY * best)
    count, summed = counts[codes].sum(), sums[codes].sum()
    levels = float(summed / count), float((sums.sum() - summed) / max(total - count, 1))
    return SetAside(name, condition, int(count), explained, "rate" if outcome.cases else "mean", *levels)


def _explained(outcome: Outcome, weights: np.ndarray | None, is_unusual: np.ndarray) -> tuple[str, np.ndarray]:
    """A name, and a number for each row. Of two cases it is the rarer, and of more, that of most unusual rows."""
    if not outcome.cases:
        return outcome.column, outcome.values
    case = int(np.bincount(outcome.values[is_unusual], minlength=1)[: len(outcome.cases)].argmax())
    if len(outcome.cases) == 2:
        case = int(np.average(outcome.values, weights=weights) <= 0.5)
    return str(outcome.cases[case]), outcome.values == case


def _cut(inside: np.ndarray, outside: np.ndarray) -> str:
    sign, low, high = (">", outside, inside) if inside[0] > outside[0] else ("<=", inside, outside)
    return f"{sign}{plain(shortest(float(low.max()), float(high.min())))}"
