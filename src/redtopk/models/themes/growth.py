"""Grow a core pair into its theme: the item that is most surprising in the baskets with two of the theme joins."""

import math
from functools import partial

import numpy as np

from ...chance.bounds import SurpriseBound
from ...chance.copies import copy_effect
from ...chance.factors import factors
from ...chance.surprise import CHANCE, design_effect, deviance
from ...counting import Database
from ...counting.contexts import count_joiners
from ...counting.pairs import count_with_theme, with_two_of
from ...counting.postings import Postings
from ...data.patterns import Kind
from ...selection.greedy import TIE
from .. import SHARE_OF_CORE
from .across_names import AcrossNames
from .cores import Core

MOST_ITEMS = 12
_LEAST_ONE_IN = 10  # of the theme's baskets must have each further item
_FEW = 8  # items whose customers, days and places are counted at once


class Growth:
    """A theme while it grows, in item ids."""

    def __init__(self, core: Core, least: float, options: np.ndarray) -> None:
        self.core, self.items = core, list(core.items)
        self.least = least  # the surprise that an item must exceed
        self.options = options  # the items that may still join
        self.few = options[:0]  # the likeliest of them
        # Once it is whole:
        self.count = 0  # the baskets with two or more of its items
        self.shares: list[float] = []  # of those, for each item
        self.beyond: list[int] = []  # items that are in most of those too, but found it full


class Grower:
    def __init__(self, database: Database, allowed: np.ndarray, across: AcrossNames | None) -> None:
        self._across, self._copies = across, copy_effect(database)
        self._database, self._groups = database, database.vocabulary.grouping[0]
        counts, blanks = database.item_counts, database.blanks
        self._row_of = blanks.column_of if blanks else np.zeros(len(counts), np.intp)
        self._rows = blanks.totals.clip(min=1) if blanks else database.strata  # in which an item could be
        bounds = SurpriseBound(database, Kind.ITEMSET).of_items(counts)
        self._bounds = np.where(allowed, bounds, 0)

    def grow(self, cores: list[Core]) -> list[Growth]:
        """Grow the cores in step, so that a round is one question to the database."""
        themes = list(map(self._seed, cores))
        lines = self._database.context_lines.sum(axis=1)
        while growing := [theme for theme in themes if not theme.count]:
            asked = [(theme.items, np.append(theme.options, theme.items), theme.few) for theme in growing]
            answers = self._database.add_up(partial(_count, asked=asked, lines=lines))
            each = len(answers) // len(growing)
            for place, theme in enumerate(growing):
                self._advance(theme, *answers[each * place : each * (place + 1)])
        return themes

    def _seed(self, core: Core) -> Growth:
        beats_chance = math.log(len(self._database.vocabulary) / CHANCE)
        least = max(SHARE_OF_CORE * core.surprise, min(beats_chance, core.surprise * (1 - 1e-9)))
        options = np.flatnonzero(self._bounds > least)
        return Growth(core, least, self._apart(self._apart(options, core.items[0]), core.items[1]))

    def _apart(self, options: np.ndarray, item: int) -> np.ndarray:
        if self._across:
            options = options[~np.isin(options, self._across.alike(item))]
        return options[self._groups.take(options) != self._groups[item]]

    def _advance(self, theme: Growth, totals: np.ndarray, counts: np.ndarray, *of_few: np.ndarray) -> None:
        counts, own = counts[: len(theme.options)], counts[len(theme.options) :]
        is_common = (counts > 1) & (_LEAST_ONE_IN * counts >= totals[-1].sum())
        items, counts = theme.options[is_common], counts[is_common]
        expected = self._database.item_counts.dot(items, totals / self._rows, self._row_of[items])
        scores = deviance(counts, expected) / self._copies
        if len(theme.items) == 2 and self._database.vocabulary.columns:
            # Two common values of a table would soon outnumber the core's rows, and draw in whatever goes with them.
            theme.options = items[scores > theme.least]
        items, counts, expected, scores = (values[scores > theme.least] for values in (items, counts, expected, scores))
        is_full = len(theme.items) == MOST_ITEMS
        if (self._database.has_customers or self._database.contexts) and not is_full:
            is_known = np.isin(theme.few, items)
            places = items.searchsorted(theme.few[is_known])
            exact = self._exact(counts[places], expected[places], is_known, *of_few)
            if not _settle(theme, items, scores, places, exact):
                return
        if is_full or scores.max(initial=0) <= theme.least:
            if (_LEAST_ONE_IN * own[2:] < totals[-1].sum()).any():  # the theme has outgrown an item
                del theme.items[2 + own[2:].argmin()]
                return
            theme.count = int(totals[-1].sum())
            theme.shares = (own / theme.count).tolist()
            theme.beyond = items[2 * counts > theme.count].tolist() if is_full else []
            return
        tied = items[scores >= scores.max() * (1 - TIE)]
        joined = int(tied[self._database.vocabulary.ranks[tied].argmin()])
        theme.items.append(joined)
        theme.options, theme.few = self._apart(theme.options, joined), self._apart(theme.few, joined)

    def _exact(
        self,
        counts: np.ndarray,
        expected: np.ndarray,
        wanted: np.ndarray,
        by_customer: np.ndarray,
        *by_context: np.ndarray,
    ) -> np.ndarray:
        """The surprise of the `wanted` ones among the few, once days, places and customers are allowed for."""
        if self._database.contexts:
            by_value, together = by_context
            expected = expected * factors(self._database, by_value[:1], by_value[1:][wanted], together[wanted])
        scores = deviance(counts, expected)
        if not self._database.has_customers:
            return scores / self._copies
        return np.where(
            by_customer[wanted, 2] > 1, scores / design_effect(by_customer[wanted]).clip(min=self._copies), 0
        )


def _settle(theme: Growth, items: np.ndarray, scores: np.ndarray, places: np.ndarray, exact: np.ndarray) -> bool:
    """Put the exact scores in their places, and name the next few. False if another item could still win."""
    likeliest = items[np.argsort(-scores, kind="stable")]
    scores[places] = exact
    is_settled = not (np.delete(scores, places) >= scores.max(initial=0) * (1 - TIE)).any()
    theme.few = likeliest[: _FEW if is_settled else max(4 * len(theme.few), _FEW)]
    return is_settled


def _count(
    index: Postings, asked: list[tuple[list[int], np.ndarray, np.ndarray]], lines: np.ndarray
) -> list[np.ndarray]:
    answers = []
    for theme, items, few in asked:
        answers += count_with_theme(index, theme, items, few if index.transactions.customers is not None else few[:0])
        if len(lines):
            answers += count_joiners(index, with_two_of(index, theme), few, lines)
    return answers
