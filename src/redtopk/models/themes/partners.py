"""Each item's best partners, by their baskets beyond those expected, or by their share of its baskets."""

from functools import partial

import numpy as np

from ...candidates.counted import Candidates
from ...candidates.filters import are_confident
from ...candidates.problem import Problem
from ...candidates.refining import LazyScores
from ...candidates.scoring import Scoring, scoring_of
from ...candidates.shortfalls import filtered_out, single_items
from ...chance.bounds import SurpriseBound
from ...chance.pairs import PairChance, PairTest, may_pair
from ...counting import Database
from ...counting.pairs import count_pairs, count_pairs_and_shares
from ...counting.sums import Keyed, Ranker
from ...data.csr import CSR, places_within, ranges, run_starts
from ...data.errors import NoCandidatesError, UsageError
from ...data.patterns import Kind, Patterns
from ...data.wording import option, plural, setting
from ...measures.formulas import Measure
from ...options import Stages
from ...results.result import Result
from .. import Model
from .across_names import AcrossNames, advice_on_names
from .findings import Partner

_MEANING = "How many more baskets have both items than chance would give."
EXCESS = Scoring(Measure("excess", "O − E", _MEANING, of_excess=lambda rules: rules.counts - rules.chance.expected))
_SHARE_MEANING = "The probability that another item, drawn from one of the item's baskets, is the partner."
SHARE = Scoring(Measure("share", "Σ 1 / (size − 1) / a", _SHARE_MEANING, relative=True))
SHARE.allows_for_chance = True  # not in the ranking, but each partner is tested
_DIGITS = 1e-6  # scores are sorted as float32, which blurs a difference below this share


class Partners(Model):
    method, how = "per-item", "for each item"

    @classmethod
    def check(cls, stages: Stages, on_spark: bool) -> None:
        why = f"does not go with {option('per_item')}, which lists and ranks pairs in its own way"
        stages.ranking.refuse(["k", "method", "redundancy", "measure"], why)
        stages.filters.refuse(["min_size", "max_size", "max_rhs_size", "fdr"], why)
        stages.question.refuse(["target"], why)

    @classmethod
    def kind_and_scoring(cls, stages: Stages, database: Database) -> tuple[Kind, Scoring]:
        return Kind.RULE, SHARE if stages.ranking.likeliest else EXCESS

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        database, filters = problem.database, problem.filters
        if database.sequential:
            layout = problem.data.provenance.layout
            raise UsageError(f"{option('per_item')} needs baskets, and these transactions are: {layout}")
        self.asked, self._number = None, problem.ranking.per_item or 1
        self._by_share = problem.ranking.likeliest
        self.for_commonest = "" if self._by_share else setting(likeliest=True)
        vocabulary, self._totals = database.vocabulary, database.item_counts.totals
        self._marks = {name: filters.marks(name, vocabulary) for name in ("include", "lhs", "rhs")}
        self._possible = int(self._marks["rhs"].sum()) or max(len(vocabulary) - 1, 1)
        least = max(filters.least_count(database.total), 2)
        items = np.flatnonzero(~filters.marks("exclude", vocabulary) & (self._totals >= least))
        bound = SurpriseBound(database, Kind.ITEMSET)
        named = [marks for marks in self._marks.values() if marks.any()]
        is_pair: PairTest = partial(may_pair, vocabulary.grouping[0], named)
        if filters.across_names:
            across = AcrossNames(problem)
            items, is_pair = items[across.is_paired[items]], across.narrowed(is_pair)
            self.notes += across.what_was_searched(-np.inf)
        items = items[np.argsort(-self._totals[items], kind="stable")]
        self._chance = PairChance.of(database, items, bound, least, is_pair)
        self._rank_pairs()
        self._settle_lists()

    def _rules(self, pairs: np.ndarray, counts: np.ndarray) -> Candidates:
        rules = Candidates.of_pairs(self._chance, pairs, counts, Kind.RULE, self.problem.database, self.problem.origin)
        rules.split_chance.possible, rules.side_counts = self._possible, self._totals[pairs]
        return rules

    def _wanted(self, pairs: np.ndarray, counts: np.ndarray) -> np.ndarray:
        left, right = (self._marks[name] for name in ("lhs", "rhs"))
        is_wanted = (left[pairs[:, 0]] | ~left.any()) & (right[pairs[:, 1]] | ~right.any())
        if (confidence := self.problem.filters.share("min_confidence")) is not None and len(pairs):
            is_wanted &= are_confident(counts, self._totals[pairs[:, 0]], confidence)
        return is_wanted

    def _exact(self, places: np.ndarray) -> np.ndarray:
        """Days and places can lower an excess. A pair that is one customer's is no candidate."""
        pairs, counts, database = self._pairs[places], self._counts[places], self.problem.database
        scores = self._lazy.bounds[places] if self._by_share else EXCESS.evaluate(self._rules(pairs, counts))
        itemsets = Patterns(Kind.ITEMSET, database.vocabulary, CSR.from_matrix(pairs))
        is_shared = Candidates(itemsets, database, self.problem.origin, counts).chance.is_shared
        return np.where(is_shared & (scores > _DIGITS), scores, -np.inf)

    def _by_item_and_score(self, items: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Keys that sort by both: the bits of a positive float rise with it."""
        return (self.problem.database.vocabulary.ranks[items] << 32) - scores.astype(np.float32).view(np.int32)

    def _settle_lists(self) -> None:
        """Go down each item's pairs, which are sorted by their bounds, until no further one could enter its list."""
        starts = np.flatnonzero(run_starts(self._pairs[:, 0]))
        sizes, depth = np.diff(starts, append=len(self._pairs)), self._number
        while len(starts):
            depths = sizes.clip(max=depth)
            places, lists = ranges(starts, depths), np.arange(len(starts)).repeat(depths)
            self._lazy.settle(places)
            next_bounds = self._lazy.bounds.take(starts + depths, mode="clip")
            are_safe = self._lazy.scores[places] > next_bounds[lists] * (1 + _DIGITS)
            is_open = (sizes > depth) & (np.bincount(lists, are_safe) < self._number)
            starts, sizes, depth = starts[is_open], sizes[is_open], depth * 2 * self.problem.database.themes_at_once

    def _best_of_each(self) -> np.ndarray:
        """The places of the rules to list, in order."""
        places = np.flatnonzero(self._lazy.is_exact & (self._lazy.scores > 0))
        items, partners = self._pairs[places].T
        keys = self._by_item_and_score(items, self._lazy.scores[places])
        order = np.lexsort((self.problem.database.vocabulary.ranks[partners], keys))
        sizes = np.diff(np.flatnonzero(run_starts(items[order])), append=len(order))
        return places[order][places_within(sizes) < self._number]

    def _rank_pairs(self) -> None:
        """Count the pairs, and sort their rules by item and bound."""
        problem, chance = self.problem, self._chance
        ranker = Ranker(partial(_worth_keeping, chance, self._by_share), problem.max_candidates, 1 + self._by_share)
        count = count_pairs_and_shares if self._by_share else partial(count_pairs, start=0)
        found = problem.database.leaders(partial(count, items=chance.items), ranker)
        pairs, counts = chance.pairs(found.keys), np.tile(found.sums[:, 0].astype(np.int64), 2)
        bounds = np.tile(found.scores * np.sqrt(self._totals[pairs[:, 0]]), 2)
        pairs = np.concatenate([pairs, pairs[:, ::-1]])
        kept = np.flatnonzero(self._wanted(pairs, counts))
        kept = kept[np.argsort(self._by_item_and_score(pairs[kept, 0], bounds[kept]))]
        self._pairs, self._counts, self._bar = pairs[kept], counts[kept], found.bar
        self._lazy = LazyScores(bounds[kept], self._exact)

    def find(self) -> Result:
        leads = self._best_of_each()
        if not len(leads):
            raise self._nothing_found()
        pairs, items = self._pairs[leads], len(self.problem.database.vocabulary)
        scores = self._lazy.scores[leads]
        shown = scores / self._totals[pairs[:, 0]] if self._by_share else scores
        own = {"significance": shown.tolist(), "gain": shown.tolist()}
        findings = Partner.of(self._rules(pairs, self._counts[leads]), own)
        if not self.problem.filters.across_names:
            self.notes += advice_on_names(self.problem, findings)
        self._note_short_lists(pairs[:, 0], scores)
        result = self._result_of(findings, items * (items - 1), len(self._pairs))
        asked = np.flatnonzero(self._marks["lhs"]) if self._marks["lhs"].any() else np.arange(items)
        names = self.problem.database.vocabulary.names
        result.unlisted = [names[item] for item in np.setdiff1d(asked, pairs[:, 0]).tolist()]
        return result

    def _note_short_lists(self, items: np.ndarray, scores: np.ndarray) -> None:
        """Say how many items have a list, and in how many a pair that was not kept could have had a place."""
        listed, asked = len(np.unique(items)), int(self._marks["lhs"].sum()) or len(self.problem.database.vocabulary)
        if listed < asked:
            verb = "has" if listed == 1 else "have"
            self.notes.append(f"{listed:,} of {plural(asked, 'item')} {verb} a list. A partner must be {self._needs}")
        are_safe = scores > self._bar * np.sqrt(self._totals[items])
        unsure = listed - int((np.bincount(items, are_safe) == self._number).sum())
        if self._bar > 0 and unsure:
            self.notes.append(
                f"{plural(unsure, 'list')} may lack a weak partner: the pairs are more than "
                f"{setting(max_candidates=self.problem.max_candidates)} allows"
            )

    @property
    def _needs(self) -> str:
        whose = " of two customers" if self.problem.database.has_customers else ""
        often = "" if self._by_share else ", and more often than expected"
        apart = "of another range, " if self.problem.filters.across_names else ""
        return f"{apart}with its item in two {self.problem.data.provenance.unit}s{whose}{often}"

    def _nothing_found(self) -> NoCandidatesError:
        problem, error = self.problem, NoCandidatesError(f"no item has a partner, which must be {self._needs}")
        return single_items(problem.database) or filtered_out(problem.filters, scoring_of("surprise")) or error


def _worth_keeping(chance: PairChance, by_share: bool, found: Keyed, bar: float) -> np.ndarray:
    """Each pair's sum of shares, or its excess before days and places, over the root of its rarer item's count.

    Where not all pairs can be kept, the plain figure would leave rare items with none.
    """
    scores = np.full(len(found.keys), -np.inf)
    due, pairs, counts, expected = chance.with_counts_of(found, np.full(len(chance.items), chance.least_count))
    plain, totals = found.sums[due, 1] if by_share else counts - expected, chance.item_counts.totals
    is_kept = (plain > _DIGITS) & chance.is_allowed(*pairs.T)
    scores[due] = np.where(is_kept, plain / np.sqrt(totals.take(pairs[:, 0])), -np.inf)
    return scores
