"""Columns that give the target away, such as a date of leaving for churn. They would be the only finding."""

import numpy as np

from ..data.csr import distinct, run_starts
from ..data.schema import Role, Type
from ..data.transactions import Outcome, Provenance
from ..data.wording import quote, setting
from ..reading.columns.cells import FEW_VALUES
from ..reading.columns.rows import Rows
from ..reading.columns.values import numbers, numbers_of_values
from ..reading.question import Needs
from .deciding_rule import deciding_rule
from .targets import MAX_VALUES

_SAMPLE = 20_000  # rows; a share of errors shows in so many
_LEAK = 0.01  # a column that leaves no more than this share of the errors of a blind guess gives the target away
_LEAST_ERRORS = 5  # of a blind guess; with fewer, a column can avoid them by luck
_LEAST_STRAYS = 15  # unusual rows that chance would give another outcome; luck avoids so many once in millions
_MOST_DISTINCT = 1 / 4  # values per row; with more, nearly any outcome could be looked up by value
_LEAST_FILLED = 1 / 2  # the share of rows that a number must fill to stand for the target
_SAME_ORDER = 0.999  # a rank correlation, as a price has with its logarithm
_GROWS_WITH = 0.6  # another, as revenue has with orders
_TOUCHING = 0.05  # the widest gap between two bands, in standard deviations


def without_giveaways(rows: Rows, cols: list[int], outcome: Outcome, needs: Needs, provenance: Provenance) -> list[int]:
    """The columns that do not give the target away.

    The paper's methods keep all, as a miner's rules may name them. So does a table with nothing else to pick from.
    """
    if outcome.denominators is not None or outcome.is_total:
        return without_other_sums(rows, cols, outcome, provenance)
    found = giveaways(rows, cols, outcome, needs)
    if needs.for_outcome and any(np.ptp(rows.columns[col].codes) for col in cols if col not in found):
        return setting_aside(found, rows, cols, outcome, provenance)
    for col in found:
        fix = setting(ignore_column=rows.schema[col].name)
        provenance.notes.append(f"the column {rows.title(col)} gives the target away; {fix} leaves it out")
    return cols


def giveaways(rows: Rows, cols: list[int], outcome: Outcome, needs: Needs) -> list[int]:
    """Which of these columns give the outcome away. One whose role was given, or that saved groups test, does not."""
    if needs.for_outcome and (saved := needs.patterns.start()):
        cols = [c for c in cols if not needs.conditions_on(rows.schema[c]) and f"{rows.schema[c].name}=" not in saved]
    sampled = np.arange(0, rows.count(), rows.count() // _SAMPLE + 1)
    if rows.weights is not None:  # as if the rows were written out
        sampled = rows.weights.cumsum().searchsorted(sampled, "right")
    some, outcome = rows.take(sampled), outcome._replace(values=outcome.values[sampled])
    return [col for col in cols if col not in rows.reading.given_roles and _gives_away(some, col, outcome)]


def setting_aside(found: list[int], rows: Rows, cols: list[int], outcome: Outcome, provenance: Provenance) -> list[int]:
    """The columns without the giveaways. Each may be the one true cause, so its rule is kept to be shown."""
    for col in found:
        provenance.set_aside.append(deciding_rule(rows, col, outcome, _is_unusual(rows, col)))
    provenance.reading = rows.reading.with_role([rows.schema[col].name for col in found], Role.LEFT_OUT)
    return [col for col in cols if col not in found]


def leaving_out(found: list[int], rows: Rows, cols: list[int], provenance: Provenance, why: str) -> list[int]:
    """The columns without those that were found. Those get a note, and lose their role."""
    names = dict.fromkeys(rows.schema[col].name for col in found)
    for name in names:
        undo = setting(column=f"{name}=attribute")
        provenance.notes.append(f"left out {quote(name)}, which {why}; {undo} keeps it")
    provenance.reading = rows.reading.with_role(names, Role.LEFT_OUT)
    return [col for col in cols if col not in found]


def _gives_away(rows: Rows, col: int, outcome: Outcome) -> bool:
    column, y = rows.columns[col], outcome.values
    x = numbers(rows, col, strict=False) if rows.schema[col].type is Type.NUMBER else None
    codes = column.known_codes() + 1
    if np.count_nonzero(np.bincount(codes)) > _MOST_DISTINCT * len(codes):  # then only whether it is filled can tell
        codes = np.minimum(codes, 1)
    if not outcome.cases:
        return (x is not None and abs(_rank_correlation(x, y)) > _SAME_ORDER) or _are_bands(codes, y)

    def errors(step: int) -> int:
        by_code = _errors_by_code(codes[::step], y[::step])
        if x is None or len(outcome.cases) > 2:
            return by_code
        return min(by_code, _errors_by_threshold(x[::step], y[::step] == 0))

    blind = len(y) - int(np.bincount(y).max())
    is_leak = all(errors(step) <= _LEAK * blind for step in (10, 1))  # a tenth of the rows mostly has too many
    has_one_outcome = _have_one_outcome(codes > 0, y) or _have_one_outcome(_is_unusual(rows, col), y)
    return blind >= _LEAST_ERRORS and (is_leak or has_one_outcome)


def _is_unusual(rows: Rows, col: int) -> np.ndarray:
    """Which cells say anything: those that are filled, less the commonest value if that is 0 or `none`."""
    codes = rows.columns[col].known_codes()
    usual = int(np.bincount(codes[codes >= 0], minlength=1).argmax())
    if rows.schema[col].type is Type.NUMBER and (values := numbers_of_values(rows, col))[usual] == 0:
        return (codes >= 0) & (values[codes] != 0)
    is_none = str(rows.columns[col].cell(usual)).lower() == "none"
    return (codes >= 0) & (codes != usual) if is_none else codes >= 0


def _have_one_outcome(flags: np.ndarray, outcomes: np.ndarray) -> bool:
    """Whether the flagged rows share their outcome, as those with a refund or a reason for leaving do."""
    counts = np.bincount(outcomes[flags], minlength=1)
    by_chance = counts.sum() * np.mean(outcomes != counts.argmax())  # flagged rows with another outcome
    return bool(by_chance >= _LEAST_STRAYS and counts.sum() - counts.max() <= _LEAK * by_chance)


def _errors_by_code(codes: np.ndarray, outcomes: np.ndarray) -> int:
    """How many rows are guessed wrong by each code's commonest outcome."""
    pairs, counts = np.unique(codes * np.int64(MAX_VALUES + 1) + outcomes, return_counts=True)
    return len(codes) - int(np.maximum.reduceat(counts, np.flatnonzero(run_starts(pairs // (MAX_VALUES + 1)))).sum())


def _errors_by_threshold(x: np.ndarray, is_case: np.ndarray) -> int:
    """How many rows are guessed wrong by the best threshold on `x`, with the cases on either side of it."""
    x = np.where(np.isnan(x), np.inf, x)  # no threshold divides the empty cells
    order = np.argsort(x)
    cases_below, others_below = np.cumsum(is_case[order]), np.cumsum(~is_case[order])
    is_last_of_value = np.append(run_starts(x[order])[1:], True)
    wrong = (cases_below + others_below[-1] - others_below)[is_last_of_value]  # if those above are the cases
    return min(int(wrong.min()), len(x) - int(wrong.max()))


def _rank_correlation(x: np.ndarray, y: np.ndarray) -> float:
    """0 if `x` is mostly empty, or too short to tell."""
    is_filled = ~np.isnan(x)
    if len(x) <= 10 or is_filled.sum() <= _LEAST_FILLED * len(x):
        return 0
    ranks = [np.searchsorted(np.sort(values), values) for values in (x[is_filled], y[is_filled])]
    return float(np.corrcoef(ranks)[0, 1]) if all(map(np.ptp, ranks)) else 0


def _are_bands(codes: np.ndarray, y: np.ndarray) -> bool:
    """Whether the codes are ranges of the number that touch, as `cheap` and `dear` are."""
    order = np.argsort(y, kind="stable")
    changes = np.flatnonzero(run_starts(codes[order]))[1:]
    bands = np.count_nonzero(np.bincount(codes))
    if len(y) < 20 or bands < 2 or len(changes) != bands - 1:
        return False
    gaps = y[order[changes]] - y[order[changes - 1]]
    steps = np.diff(distinct(y))
    step = np.median(steps) if len(steps) >= FEW_VALUES else 0  # whole numbers touch when they are 1 apart
    return bool(((gaps > 0) & (gaps < max(_TOUCHING * y.std(), 1.5 * step))).all())


def without_other_sums(rows: Rows, cols: list[int], outcome: Outcome, provenance: Provenance) -> list[int]:
    """In a table of sums, a number that grows with the figure's own columns is one more sum, and no condition."""
    some = slice(None, None, len(rows) // _SAMPLE + 1)
    own = [abs(values[some]) for values in (outcome.values, outcome.denominators) if values is not None]

    def is_sum(col: int) -> bool:
        if rows.schema[col].type is not Type.NUMBER or len(rows.columns[col].values) <= FEW_VALUES:
            return False
        cells = abs(numbers(rows, col, strict=False)[some])
        return any(_rank_correlation(cells, values) > _GROWS_WITH for values in own)

    found = [col for col in cols if col not in rows.reading.given_roles and is_sum(col)]
    return leaving_out(found, rows, cols, provenance, why="is a sum that grows with the figure")
