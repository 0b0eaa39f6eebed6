"""Baskets, and tables with no target. A finding is a pair and the items that go with it. It explains their pairs."""

from functools import partial

import numpy as np

from ...candidates.cores import Cores
from ...candidates.filters import spell_support
from ...candidates.problem import Problem
from ...candidates.ranking import CONDITIONAL
from ...candidates.shortfalls import filtered_out, nothing_beats_chance, single_items
from ...chance.pairs import PairTest, may_pair
from ...counting.pairs import count_pairs
from ...counting.sums import Ranker, by_first_sum, highest
from ...data.errors import NoCandidatesError
from ...data.patterns import Kind
from ...data.wording import quote, quote_all, setting
from ...results.accounts import Account
from ...results.explain import explain_owned
from ...results.result import Comparison
from ...results.statistics import Columns, statistics, validation
from ...selection.greedy import MARGIN
from .best_rules import best_rules
from .growth import Grower, Theme

MOST_CORES = 2  # of one item, so that a fee or a bag cannot fill the list
_COMMONEST = 2000  # items among which a message looks for the commonest pair


class Themes:
    def __init__(self, problem: Problem) -> None:
        self._problem, self._notes = problem, list[str]()
        filters, vocabulary = problem.filters, problem.database.vocabulary
        marks = [marks for name in ("include", "lhs", "rhs") if (marks := filters.marks(name, vocabulary)).any()]
        self._asked = np.logical_or.reduce([np.zeros(len(vocabulary) + 1, bool), *marks])
        allowed = ~filters.marks("exclude", vocabulary) & ~self._twins() & ((filters.max_size or 2) > 1)
        groups = vocabulary.grouping[0]
        self.cores = Cores(problem, allowed, marks[0] if marks else self._asked, partial(may_pair, groups, marks))
        self._grower = Grower(problem.database, allowed)
        self._grown: dict[tuple[int, int], Theme] = {}
        self._units = groups if vocabulary.columns else np.arange(len(groups))  # a table's themes explain columns
        self._times_core = np.zeros(len(groups), int)

    def _twins(self) -> np.ndarray:
        """The items of columns that say nothing but what another says."""
        vocabulary, spare = self._problem.database.vocabulary, set()
        asked = {vocabulary.columns.get(vocabulary.names[item]) for item in np.flatnonzero(self._asked)}
        for twins in vocabulary.twins:
            kept = next(filter(asked.__contains__, twins), twins[0])
            spare |= set(twins) - {kept}
            self._notes.append(f"the columns {quote_all(twins)} determine each other, so only {quote(kept)} is used")
        return np.array([*(vocabulary.columns.get(name) in spare for name in vocabulary.names), False])

    def best(self) -> Theme | None:
        if not (cores := self.cores.best(self._problem.database.themes_at_once)):
            return None
        if cores[0].items not in self._grown:
            themes = self._grower.grow([core for core in cores if core.items not in self._grown])
            self._grown |= {theme.core.items: theme for theme in themes}
        return self._grown[cores[0].items]

    def explain(self, finding: Theme) -> None:
        self.cores.drop(self._explained_by(finding, self._times_core))

    def _explained_by(self, theme: Theme, times_core: np.ndarray) -> PairTest:
        """Counts its core in `times_core`."""
        core = list(theme.core.items)
        times_core[core] += 1
        spent = [item for item in core if times_core[item] == MOST_CORES and not self._asked[item]]
        return partial(_is_explained, self._units, self._units[theme.items + theme.beyond], spent)

    def account(self, findings: list[Theme]) -> Account:
        problem, vocabulary = self._problem, self._problem.database.vocabulary
        pairs, counts, gains, _ = map(np.array, zip(*(theme.core for theme in findings), strict=True))
        picked, least = self.cores.candidates(pairs, counts), gains.min() - MARGIN * abs(gains.min())
        if problem.kind is Kind.RULE:
            picked = best_rules(problem, [theme.items for theme in findings])
            gains = problem.scoring.evaluate(picked)
        columns = statistics(picked) | {
            "significance": gains.tolist(),
            "gain": gains.tolist(),
            "theme": [tuple(vocabulary.items([item])[0] for item in theme.items) for theme in findings],
            "theme_count": [theme.count for theme in findings],
            "theme_shares": [tuple(theme.shares) for theme in findings],
        }
        is_short = len(findings) < problem.ranking.k
        return Account(
            kind=problem.kind,
            picked=picked,
            columns=columns,
            method=CONDITIONAL,
            measure=problem.scoring.measure.name,
            objective=float(gains.sum()),
            n_patterns=len(vocabulary) * (len(vocabulary) - 1) // 2,
            n_candidates=int(np.count_nonzero(self.cores.lazy.bounds >= least)),
            notes=self._notes + self.cores.what_was_searched(-np.inf if is_short else least),
            validate=partial(validation, picked, problem.scoring),
            explain=partial(self._explanation, findings, least),
        )

    def _explanation(self, themes: list[Theme], least: float) -> tuple[Columns, Comparison]:
        """A pick stands for the pairs that it explained, of those that score as much as the last pick."""
        cores, times_core = self.cores, np.zeros_like(self._times_core)
        cores.lazy.settle(np.flatnonzero(cores.lazy.bounds >= least))
        places = np.flatnonzero(cores.lazy.scores >= least)
        pairs, scores, owners = cores.pairs[places], cores.lazy.scores[places], np.full(len(places), -1)
        for pick, theme in enumerate(themes):
            owners[(owners < 0) & self._explained_by(theme, times_core)(*pairs.T)] = pick
        rivals = cores.candidates(pairs, cores.counts[places])
        place_of = {tuple(pair): place for place, pair in enumerate(pairs.tolist())}
        picks = np.array([place_of[theme.core.items] for theme in themes])
        return explain_owned(rivals, scores, picks, owners, self._problem.monitor)

    def nothing_found(self) -> NoCandidatesError:
        database, _, kind, scoring, filters, *_ = self._problem
        if error := single_items(database):
            return error
        items = np.flatnonzero(database.item_totals > 1)
        items = items[highest(database.item_totals[items].astype(float), _COMMONEST)]
        best = database.leaders(partial(count_pairs, items=items, start=0), Ranker(by_first_sum, 0)).bar
        if best < 2:
            advice = f"{setting(method='mms')} picks from those too"
            return NoCandidatesError(f"no pair of items is in more than one transaction; {advice}")
        is_rare = best < filters.least_count(database.total)
        also = f"; the highest support is {spell_support(int(best), database.total)}" * is_rare
        return filtered_out(filters, scoring, also) or nothing_beats_chance(kind, scoring, database)


def _is_explained(units: np.ndarray, within: np.ndarray, spent: list[int], a: np.ndarray, b: np.ndarray) -> np.ndarray:
    is_within = np.zeros(len(units), bool)
    is_within[within] = True
    is_within = is_within.take(units)
    is_explained = is_within.take(a) & is_within.take(b)
    for item in spent:
        is_explained |= (a == item) | (b == item)
    return is_explained
