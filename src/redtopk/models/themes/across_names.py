"""Cross-sell with no catalogue: pairs that share no word, and that no third item bridges."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from ...candidates.problem import Problem
from ...chance.bounds import SurpriseBound
from ...chance.pairs import PairChance, PairTest, may_pair
from ...counting.pairs import count_pairs
from ...counting.sums import Ranker
from ...data.csr import CSR, batches, ranges, spans, stable_order
from ...data.errors import UsageError
from ...data.patterns import Kind
from ...data.vocabulary import Vocabulary
from ...data.wording import option, quote, setting
from ...data.words import are_names, words_of_item
from ...results.finding import Finding
from ...selection.greedy import TIE

_LOOKUPS = 1 << 20  # third items that are tried at once


class AcrossNames:
    """Any item can be a bridge, whatever the filters say. Surprise is taken before days, places and customers."""

    def __init__(self, problem: Problem) -> None:
        self._problem, database = problem, problem.database
        vocabulary = database.vocabulary
        self._words = _words(vocabulary)
        if not are_names(self._words):
            advice = _how_to_name(problem) or f"{option('item_column')} or {option('catalog')} can give names"
            cause = f"needs names with words, and these items are bare ids, such as {quote(vocabulary.names[0])}"
            raise UsageError(f"{option('across_names')} {cause}; {advice}")
        self._items_with: dict[str, list[int]] = defaultdict(list)
        for item, words in enumerate(self._words):
            for word in words:
                self._items_with[word].append(item)

        totals = database.item_counts.totals
        items = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals > 1)]
        any_two = partial(may_pair, np.arange(len(totals)), [])
        chance = PairChance.of(database, items, SurpriseBound(database, Kind.ITEMSET), 2, any_two)
        # A bridge's two pairs outrank the pair that it bridges, so the leading pairs hold all their own bridges.
        ranker = Ranker(chance.bounds, problem.max_candidates)
        found = database.leaders(partial(count_pairs, items=items, start=0), ranker)
        pairs = chance.pairs(found.keys)
        pairs = pairs[~are_bridged(pairs, found.scores, len(totals))]
        pairs = pairs[np.array([not self._words[a] & self._words[b] for a, b in pairs.tolist()], bool)]
        self._keys, self._bar = np.sort(np.append(_keys(*pairs.T), -1)), found.bar  # -1 so that it is never empty
        self._partners: dict[int, set[int]] = defaultdict(set)
        for a, b in pairs.tolist():
            self._partners[a].add(b)
        self.is_paired = np.isin(np.arange(len(vocabulary) + 1), pairs)  # by id

    def narrowed(self, is_allowed: PairTest) -> PairTest:
        """The test, for pairs across names only. It holds no data, so it can be sent to Spark."""
        return partial(_is_among, self._keys, is_allowed)

    def has_pair(self, items: Sequence[int]) -> bool:
        """Whether any two of these are a pair across names."""
        return any(other in self._partners[item] for item in items for other in items)

    def alike(self, item: int) -> list[int]:
        """The items that share a word with this one."""
        return [other for word in self._words[item] for other in self._items_with[word]]

    def what_was_searched(self, least_surprise: float) -> list[str]:
        """A note, if the limit left out pairs with that much surprise."""
        if self._bar <= least_surprise:
            return []
        limit = setting(max_candidates=self._problem.max_candidates)
        return [f"pairs with a surprise below {self._bar:.3g} were not searched: they are more than {limit} allows"]


def are_bridged(pairs: np.ndarray, scores: np.ndarray, n_items: int) -> np.ndarray:
    """Whether a third item scores more with each item of a pair than the two do with each other."""
    # Each item's neighbours, the closest first. A pair has two entries there, which mirror each other.
    by_score = np.argsort(-scores)
    ends = pairs.take(by_score, axis=0).ravel()
    closest = stable_order(ends)
    neighbours = CSR.from_sizes(ends.take(closest ^ 1), np.bincount(ends, minlength=n_items))
    entries = np.empty_like(closest)
    entries[closest] = np.arange(len(closest))
    mirrors, pair_of = entries.take(closest ^ 1), by_score.take(closest // 2)
    is_bridged = np.zeros(len(pairs), bool)
    is_bridged[pair_of[_bridged_entries(neighbours, scores.take(pair_of), mirrors)]] = True
    return is_bridged


def _bridged_entries(neighbours: CSR, closeness: np.ndarray, mirrors: np.ndarray) -> np.ndarray:
    """A bridge stands before the partner in the lists of both items. The shorter such stretch is read."""
    n_items, is_bridged = len(neighbours), np.zeros(len(closeness), bool)
    step = min(_LOOKUPS // n_items + 1, n_items)
    table = np.full(step * n_items, -np.inf)  # the lists of so many items, written out in full
    for items in batches(np.arange(n_items), step):
        own = ranges(neighbours.offsets[items], neighbours.sizes[items])
        rows, partners = (items - items[0]).repeat(neighbours.sizes[items]), neighbours.values.take(own)
        table[rows * n_items + partners] = closeness.take(own)
        starts = neighbours.offsets.take(partners)
        lengths = mirrors.take(own) - starts
        left, done = np.flatnonzero(lengths <= own - neighbours.offsets[items].take(rows)), 0
        # Most pairs fall to one of the first few, so the lists are read in ever longer stretches.
        while len(left := left[~is_bridged[own[left]] & (lengths[left] > done)]):
            sizes = (lengths[left] - done).clip(max=done + 1)
            for span in spans(sizes, _LOOKUPS):
                tried, thirds = left[span].repeat(sizes[span]), ranges(starts[left[span]] + done, sizes[span])
                weaker = np.minimum(closeness[thirds], table[rows[tried] * n_items + neighbours.values[thirds]])
                is_bridged[own[tried[weaker > closeness[own[tried]] * (1 + TIE)]]] = True
            done = 2 * done + 1
        table[rows * n_items + partners] = -np.inf
    return is_bridged


def advice_on_names(problem: Problem, findings: Sequence[Finding], cores: Sequence[tuple[int, int]] = ()) -> list[str]:
    """Offer names or kinds for bare ids, or pairs across names where most of these cores share a word."""
    vocabulary, provenance = problem.database.vocabulary, problem.data.provenance
    if (advice := _how_to_name(problem)) and not are_names(_words(vocabulary)):
        if provenance.names_are_kinds and all(finding.could_be_chance for finding in findings):
            by_kind = setting(item_column=provenance.naming_column)
            return [f"the items are bare ids, and may be too rare for a sure finding; {by_kind} counts them by kind"]
        return [f"the items are bare ids; {advice}"]
    if vocabulary.columns or vocabulary.groups:
        return []
    alike = sum(bool(words_of_item(vocabulary, a) & words_of_item(vocabulary, b)) for a, b in cores)
    if alike <= max(len(cores) / 2, 1) or not are_names(_words(vocabulary)):
        return []
    advice = f"{setting(across_names=True)} looks for cross-sell"
    return [f"in {alike:,} of the {len(cores):,} picks the items share a word, as those of one range do; {advice}"]


def _how_to_name(problem: Problem) -> str:
    column = problem.data.provenance.naming_column
    return column and f"{setting(label_column=column)} names them"


def _words(vocabulary: Vocabulary) -> list[set[str]]:
    return [words_of_item(vocabulary, item) for item in range(len(vocabulary))]


def _keys(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.minimum(a, b).astype(np.int64) << 32 | np.maximum(a, b)


def _is_among(keys: np.ndarray, is_allowed: PairTest, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    wanted = _keys(a, b)
    return is_allowed(a, b) & (keys.take(keys.searchsorted(wanted), mode="clip") == wanted)
