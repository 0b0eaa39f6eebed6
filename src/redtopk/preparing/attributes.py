"""A table of attributes: a row is a transaction, and a cell the item `column=value`."""

from collections.abc import Iterator, Mapping

import numpy as np

from ..data.csr import CSR, distinct
from ..data.schema import Role, Type
from ..data.transactions import Provenance, Transactions
from ..data.vocabulary import BLANK, Threshold, Vocabulary, name_of
from ..data.wording import option, quote, setting
from ..reading.cells import FEW_VALUES
from ..reading.columns import Labels, Rows
from ..reading.layouts.recognition import Layout
from ..reading.layouts.roles import Evidence
from ..reading.layouts.wide import weights
from ..reading.values import answers, categories, numbers

_PERCENTILES = np.array([10, 25, 50, 75, 90])


def percentiles(numbers: np.ndarray, percents: np.ndarray) -> np.ndarray:
    """As values that occur, without the largest."""
    numbers = np.sort(numbers[~np.isnan(numbers)])
    found = distinct(numbers[-(-percents * len(numbers) // 100) - 1]) if len(numbers) else numbers
    return found[found < numbers[-1:]]


def from_attributes(
    rows: Rows,
    layout: Layout,
    outcomes: np.ndarray | None,
    provenance: Provenance,
    evidence: Evidence,
    thresholds: Mapping[str, Threshold] | None,
) -> Transactions:
    """`thresholds` are those of another table, whose patterns are to be counted in this one."""
    items, columns, gaps = _Items(rows, provenance, evidence, thresholds), [], {}
    for place in layout.columns:
        if rows.schema[place].role is Role.ATTRIBUTE:
            known, title = len(items.vocabulary), rows.schema[place].name
            columns += (found := list(items.of_column(place)))
            items.vocabulary.columns |= dict.fromkeys(items.vocabulary.names[known:], title)
            if outcomes is None and (is_blank := rows.columns[place].is_blank()).any():
                gaps[title] = np.flatnonzero(is_blank)
            if outcomes is not None and any(_gives_away(ids, outcomes) for ids in found):
                advice = setting(ignore_column=rows.schema[place].name)
                provenance.notes.append(f"the column {rows.title(place)} gives the target away; {advice} leaves it out")
    if not columns:
        cause = f"no column is left for the items; {option('transactions_format')} reads it otherwise"
        raise rows.sample.origin.error(None, cause)
    baskets = CSR.from_matrix(np.column_stack(columns))
    transactions = Transactions(items.vocabulary, baskets.keep(baskets.values != BLANK).compact(), gaps=gaps)
    items.vocabulary.twins = _twins(
        rows, [place for place in layout.columns if rows.schema[place].role is Role.ATTRIBUTE]
    )
    if ids := [place for place in layout.ids if rows.schema[place].role is not Role.ATTRIBUTE]:
        transactions.labels = Labels([rows.columns[place] for place in ids])
    if (weight := rows.having(Role.QUANTITY)) is not None:
        transactions.weights = weights(rows, weight)
    return transactions


class _Items:
    def __init__(
        self, rows: Rows, provenance: Provenance, evidence: Evidence, thresholds: Mapping[str, Threshold] | None
    ) -> None:
        self.vocabulary = Vocabulary()
        self._rows, self._notes, self._evidence, self._earlier = rows, provenance.notes, evidence, thresholds

    def of_column(self, place: int) -> Iterator[np.ndarray]:
        """Arrays with an item's id, or BLANK, for each row."""
        rows = self._rows
        name, kind, _ = rows.schema[place]
        if kind is Type.LABELS and not any(f"{name}={cell}" in self._evidence() for cell in self._combinations(place)):
            for answer, having in answers(rows, place).items():
                [item] = self.vocabulary.add([f"{name}={answer}"])
                yield np.where(np.isin(rows.columns[place].codes, having), np.int32(item), np.int32(BLANK))
        elif kind in (Type.NUMBER, Type.DATE) and self._is_cut(place):
            yield from self._ranges(place)
        else:
            codes, values, aliases = categories(rows, place)
            yield self._add(place, [f"{name}={value}" for value in values]).take(codes)
            ids = dict(zip(values, range(len(self.vocabulary) - len(values), len(self.vocabulary)), strict=True))
            self.vocabulary.aliases |= {f"{name}={alias}": ids[value] for alias, value in aliases.items()}

    def _combinations(self, place: int) -> list[str]:
        """A miner that was given the table took each combination of answers for an item."""
        known = answers(self._rows, place)
        return [cell for cell in map(name_of, self._rows.columns[place].cells()[:1000]) if cell and cell not in known]

    def _is_cut(self, place: int) -> bool:
        name, column = self._rows.schema[place].name, self._rows.columns[place]
        if self._earlier is not None:
            return any(end.column == name for end in self._earlier.values())
        is_named = f"{name}=" in self._evidence() and f"{name}<=" not in self._evidence()
        enough = int(np.count_nonzero(column.used()))
        return not is_named and (enough > 100 or len(categories(self._rows, place).names) > FEW_VALUES)

    def _ranges(self, place: int) -> Iterator[np.ndarray]:
        rows, name = self._rows, self._rows.schema[place].name
        known = [end.value for end in (self._earlier or {}).values() if end.column == name and end.above]
        if rows.schema[place].type is Type.DATE:
            from ..reading.times import instants

            times = instants(rows, place, as_written=True)
            is_daily = (
                len(known[0]) == 10 if known else len(distinct(times[~np.isnat(times)].astype("M8[D]"))) > FEW_VALUES
            )
            unit = "M8[D]" if is_daily else "M8[s]"
            cells = np.where(np.isnat(times), np.nan, times.astype(unit).view(np.int64))
            limits = np.array(known, unit).view(np.int64) if known else percentiles(cells, _PERCENTILES)
            spelled = [str(limit) for limit in limits.astype(np.int64).view(unit)]
        else:
            cells = numbers(rows, place, strict=False)
            limits = np.array(known, float) if known else percentiles(cells, _PERCENTILES)
            spelled = list(map(name_of, limits.tolist()))
        for limit, value in zip(limits.tolist(), spelled, strict=True):
            ends = {str(end): end for end in (Threshold(name, False, value), Threshold(name, True, value))}
            self.vocabulary.thresholds |= ends
            yield self._add(place, list(ends)).take(np.where(np.isnan(cells), BLANK, cells > limit))
        # Text among the numbers, such as `10+`, stays an item of its own.
        if (is_text := np.isnan(cells) & ~rows.columns[place].is_blank()).any():
            texts, values, _ = categories(rows.keep(is_text), place)
            ids = np.full(len(rows), BLANK, np.int32)
            ids[is_text] = self._add(place, [f"{name}={value}" for value in values]).take(texts)
            self._notes.append(f"{quote(name)} has text among its numbers, such as {quote(values[0])}; no range has it")
            yield ids

    def _add(self, place: int, names: list[str]) -> np.ndarray:
        """Their ids, and last BLANK."""
        self.vocabulary.groups |= dict.fromkeys(names, ("column", place))
        return np.array([*self.vocabulary.add(names), BLANK], np.int32)


def _twins(rows: Rows, places: list[int]) -> list[list[str]]:
    """The groups of columns that divide the rows alike. Values that seldom repeat must also stand in one order."""

    def division(place: int, some: Rows) -> bytes:
        codes = some.columns[place].known_codes()
        if rows.schema[place].type is Type.NUMBER and 2 * len(rows.columns[place].values) > len(rows):
            return np.argsort(numbers(some, place, strict=False), kind="stable").tobytes()
        _, firsts, inverse = np.unique(codes, return_index=True, return_inverse=True)
        return (
            np.where(codes < 0, -1, firsts[inverse]).tobytes() if len(firsts) > 1 or some is not rows else b"%d" % place
        )

    groups = [places]
    for some in (rows.keep(np.arange(len(rows)) < 1000), rows):  # the first rows tell nearly all apart
        found: dict[bytes, list[int]] = {}
        for place in (place for group in groups for place in group):
            found.setdefault(division(place, some), []).append(place)
        groups = [group for group in found.values() if len(group) > 1]
    return [[rows.schema[place].name for place in group] for group in groups]


def _gives_away(codes: np.ndarray, outcomes: np.ndarray) -> bool:
    """Whether the value, in nearly every row, leaves one outcome possible."""
    known = codes != BLANK
    if 10 * known.sum() < 9 * len(codes) or 4 * np.ptp(codes[known]) + 4 > len(codes):
        return False
    outcome_of = np.zeros(codes.max() + 1, outcomes.dtype)
    outcome_of[codes[known]] = outcomes[known]
    return bool((outcome_of.take(codes[known]) == outcomes[known]).all())
