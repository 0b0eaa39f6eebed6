"""Baskets, and tables with no target. A finding is a pair and the items that go with it. It explains their pairs."""

from functools import partial

import numpy as np

from ...candidates.filters import spell_support
from ...candidates.problem import Problem
from ...candidates.shortfalls import filtered_out, nothing_beats_chance, single_items
from ...chance.pairs import PairTest, may_pair
from ...counting.pairs import count_pairs
from ...counting.sums import Ranker, by_first_sum, highest
from ...data.errors import NoCandidatesError
from ...data.patterns import Kind
from ...data.wording import quote, quote_all, setting
from ...results.explain import Explanation, explain_owned
from ...results.finding import Columns
from ...results.result import Result
from ...selection.greedy import MARGIN
from .. import Conditional
from .across_names import AcrossNames, advice_on_names
from .best_rules import best_rules
from .cores import Cores
from .findings import Theme, ThemeRule
from .growth import Grower, Growth

MOST_CORES = 2  # of one item, so that a fee or a bag cannot fill the list
_COMMONEST = 2000  # items among which a message looks for the commonest pair


class Themes(Conditional[Growth]):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        filters, vocabulary = problem.filters, problem.database.vocabulary
        marks = [filters.marks(name, vocabulary) for name in ("include", "lhs", "rhs")]
        marks = [named for named in marks if named.any()]
        self._asked = np.logical_or.reduce([np.zeros(len(vocabulary) + 1, bool), *marks])
        allowed = ~filters.marks("exclude", vocabulary) & ~self._twins() & ((filters.max_size or 2) > 1)
        groups = vocabulary.grouping[0]
        self._across = AcrossNames(problem) if filters.across_names else None
        self._grower = Grower(problem.database, allowed, self._across)
        is_pair: PairTest = partial(may_pair, groups, marks)
        if self._across:
            allowed, is_pair = allowed & self._across.is_paired, self._across.narrowed(is_pair)
        self.cores = Cores(problem, allowed, marks[0] if marks else self._asked, is_pair)
        self._grown: dict[tuple[int, int], Growth] = {}
        self._units = groups if vocabulary.columns else np.arange(len(groups))  # a table's themes explain columns
        self._times_core = np.zeros(len(groups), int)

    def _twins(self) -> np.ndarray:
        """The items of columns that say nothing but what another says."""
        vocabulary, spare = self.problem.database.vocabulary, set()
        asked = {vocabulary.columns.get(vocabulary.names[item]) for item in np.flatnonzero(self._asked)}
        for twins in vocabulary.twins:
            kept = next(filter(asked.__contains__, twins), twins[0])
            spare |= set(twins) - {kept}
            self.notes.append(f"the columns {quote_all(twins)} determine each other, so only {quote(kept)} is used")
        return np.array([*(vocabulary.columns.get(name) in spare for name in vocabulary.names), False])

    def best(self) -> Growth | None:
        cores = self.cores.best(self.problem.database.themes_at_once)
        if not cores:
            return None
        if cores[0].items not in self._grown:
            themes = self._grower.grow([core for core in cores if core.items not in self._grown])
            self._grown |= {theme.core.items: theme for theme in themes}
        return self._grown[cores[0].items]

    def explain(self, lead: Growth) -> None:
        self.cores.drop(self._explained_by(lead, self._times_core))

    def _explained_by(self, theme: Growth, times_core: np.ndarray) -> PairTest:
        """The test for the pairs that a theme explains. It also counts the theme's core in `times_core`."""
        core = list(theme.core.items)
        times_core[core] += 1
        spent = [item for item in core if times_core[item] == MOST_CORES and not self._asked[item]]
        return partial(_is_explained, self._units, self._units[theme.items + theme.beyond], spent)

    def result(self, leads: list[Growth]) -> Result:
        problem, vocabulary = self.problem, self.problem.database.vocabulary
        if problem.kind is Kind.RULE:
            picked = best_rules(problem, [theme.items for theme in leads], self._across)
            gains = problem.scoring.evaluate(picked).tolist()
        else:
            pairs = np.array([theme.core.items for theme in leads])
            picked = self.cores.candidates(pairs, np.array([theme.core.support_count for theme in leads]))
            gains = [theme.core.score for theme in leads]
        own: Columns = {
            "significance": gains,
            "gain": gains,
            "theme": [tuple(vocabulary.items([item])[0] for item in theme.items) for theme in leads],
            "theme_count": [theme.count for theme in leads],
            "theme_shares": [tuple(theme.shares) for theme in leads],
        }
        findings = (ThemeRule if problem.kind is Kind.RULE else Theme).of(picked, own)
        least = _least_score(leads)
        self.notes += self.cores.what_was_searched(least if len(leads) == self.asked else -np.inf)
        if self._across:
            self.for_commonest = ""
            is_bounded = len(leads) == self.asked and problem.scoring.measure.name == "surprise"
            self.notes += self._across.what_was_searched(least if is_bounded else -np.inf)
        else:
            self.notes += advice_on_names(problem, findings, [theme.core.items for theme in leads])
        n_candidates = int(np.count_nonzero(self.cores.lazy.bounds >= least))
        return self._result_of(findings, len(vocabulary) * (len(vocabulary) - 1) // 2, n_candidates)

    def explanation(self, leads: list[Growth], result: Result) -> Explanation:
        """A pick stands for the pairs that it explained, of those that score as much as the last pick."""
        cores, times_core, least = self.cores, np.zeros_like(self._times_core), _least_score(leads)
        cores.lazy.settle(np.flatnonzero(cores.lazy.bounds >= least))
        places = np.flatnonzero(cores.lazy.scores >= least)
        pairs, scores, owners = cores.pairs[places], cores.lazy.scores[places], np.full(len(places), -1)
        for pick, theme in enumerate(leads):
            owners[(owners < 0) & self._explained_by(theme, times_core)(*pairs.T)] = pick
        rivals = cores.candidates(pairs, cores.counts[places])
        col_of = {tuple(pair): place for place, pair in enumerate(pairs.tolist())}
        picks = np.array([col_of[theme.core.items] for theme in leads])
        return explain_owned(rivals, scores, picks, owners, self.problem.monitor)

    def nothing_found(self) -> NoCandidatesError:
        database, scoring, filters = self.problem.database, self.problem.scoring, self.problem.filters
        if error := single_items(database):
            return error
        items = np.flatnonzero(database.item_totals > 1)
        items = items[highest(database.item_totals[items].astype(float), _COMMONEST)]
        best = database.leaders(partial(count_pairs, items=items, start=0), Ranker(by_first_sum, 0)).bar
        if best < 2:
            advice = f"{setting(method='mms')} picks from those too"
            return NoCandidatesError(f"no pair of items is in more than one transaction; {advice}")
        is_rare = best < filters.least_count(database.total)
        also = f"; the highest support is {spell_support(int(best), database.total)}" if is_rare else ""
        return filtered_out(filters, scoring, also) or nothing_beats_chance(self.problem.kind, scoring, database)


def _least_score(themes: list[Growth]) -> float:
    least = min(theme.core.score for theme in themes)
    return least - MARGIN * abs(least)


def _is_explained(units: np.ndarray, within: np.ndarray, spent: list[int], a: np.ndarray, b: np.ndarray) -> np.ndarray:
    is_within = np.zeros(len(units), bool)
    is_within[within] = True
    is_within = is_within.take(units)
    is_explained = is_within.take(a) & is_within.take(b)
    for item in spent:
        is_explained |= (a == item) | (b == item)
    return is_explained
