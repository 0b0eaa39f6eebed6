"""What each pick stands for, what comes with it, and what the selection gained over sorting."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from ..candidates.choice import Choice
from ..candidates.counted import Candidates
from ..counting import count_parts, kind_counted
from ..counting.similarity import ItemSimilarity
from ..data.csr import CSR
from ..data.monitor import Monitor
from ..data.patterns import Kind, Patterns
from ..measures.surprise import CHANCE, expected_count, log_tail
from ..selection.greedy import LazyGreedy
from ..selection.objectives import OBJECTIVES, in_batches
from .result import Companion, Comparison, Neighbour, Profile

SIMILAR = 0.5
SHOWN = 3  # neighbours, and companions
MAP_SIZE = 200  # patterns on a side of an overlap map
# A companion is in this share of a pick's transactions, and so many times as often as expected.
_OFTEN, _LIFT = 0.2, 1.5


def explain(choice: Choice, picked: Candidates, has_companions: bool, monitor: Monitor) -> dict[str, list[Any]]:
    """Columns of the picks."""
    database, counts = picked.database, picked.counts
    items = np.flatnonzero(database.item_totals >= _OFTEN * counts.min())
    codes = CSR.concatenate([picked.patterns.whole, CSR.from_matrix(items[:, None])])
    both = Patterns(kind_counted(database), database.vocabulary, codes)
    shares = database.tidsets(both).overlaps(len(picked) + np.arange(len(items)), np.arange(len(picked))) / counts
    columns = _neighbourhoods(choice, items, shares, monitor)
    if has_companions:
        columns["companions"] = list(_companions(picked, items, shares))
    if database.sequential:
        columns["funnel"] = [tuple(steps.tolist()) for steps in funnels(picked)]
    return columns


def funnels(picked: Candidates) -> list[np.ndarray]:
    """For each sequential pattern, the support count of each of its prefixes."""
    patterns = picked.patterns
    steps = patterns.codes.fold(np.maximum, patterns.places) + 1
    codes = patterns.codes.take(np.repeat(np.arange(len(patterns)), steps))
    lengths = np.concatenate([np.arange(1, number + 1) for number in steps.tolist()])
    prefixes = codes.keep(codes.values < lengths.repeat(codes.sizes) * patterns.stride)
    return np.split(count_parts(picked.database, prefixes).sum(axis=1), np.cumsum(steps)[:-1])


def _neighbourhoods(choice: Choice, items: np.ndarray, shares: np.ndarray, monitor: Monitor) -> dict[str, list[Any]]:
    """For each pick, the unpicked candidates to which it is the most similar one.

    Each item of such a candidate is in at least SIMILAR of the pick's transactions, which rules most out uncounted.
    """
    scored, patterns = choice.scored, choice.candidates.patterns
    is_near = np.zeros(patterns.stride, bool)
    is_near[items[shares.max(axis=1, initial=0) >= SIMILAR]] = True
    possible = patterns.items.reduce(np.logical_and, is_near) | isinstance(choice.similarity, ItemSimilarity)
    possible[choice.picks] = False
    members, nearest, similarity = np.flatnonzero(possible), [np.zeros(0, int)], [np.zeros(0)]
    for some in in_batches(members, len(choice.picks)):
        similarities = choice.similarity(some, choice.picks)
        nearest.append(similarities.argmax(axis=1))
        similarity.append(similarities.max(axis=1))
        monitor.progress("Explaining", int(some[-1]) + 1, len(patterns))
    pick_of, closeness = np.concatenate(nearest), np.concatenate(similarity)
    kept = closeness >= SIMILAR
    if patterns.kind is Kind.RULE:
        for i in np.flatnonzero(closeness == 1).tolist():
            kept[i] = patterns.parts(members[i])[::-1] != patterns.parts(choice.picks[pick_of[i]])
    order = np.flatnonzero(kept)[np.lexsort((-scored.scores[members[kept]], pick_of[kept]))]
    groups = np.split(order, np.searchsorted(pick_of[order], np.arange(1, len(choice.picks))))

    def neighbour(i: int) -> Neighbour:
        return Neighbour(patterns.spell(members[i]), float(scored.scores[members[i]]), float(closeness[i]))

    def best(group: np.ndarray) -> Iterator[Neighbour]:
        """Equal scores go by line. Mined patterns have none, and go as tied picks do."""
        while len(group):
            tied = members[group][scored.scores[members[group]] == scored.scores[members[group[0]]]]
            is_next = members[group] == (tied[0] if patterns.lines is not None else scored.break_tie(tied))
            yield neighbour(int(group[is_next][0]))
            group = group[~is_next]

    return {"stands_for": list(map(len, groups)), "neighbours": [tuple(islice(best(g), SHOWN)) for g in groups]}


def _companions(picked: Candidates, items: np.ndarray, shares: np.ndarray) -> Iterator[tuple[Companion, ...]]:
    """The items that beat chance in each pick's transactions, the most frequent there first."""
    database, vocabulary = picked.database, picked.database.vocabulary
    is_often = shares.max(axis=1, initial=0) >= _OFTEN
    items, shares = items[is_often], shares[is_often]
    counts = count_parts(database, CSR.concatenate([picked.patterns.items, CSR.from_matrix(items[:, None])]))
    for pick, count in enumerate(picked.counts.tolist()):
        together, expected = (
            shares[:, pick] * count,
            expected_count(counts[pick], counts[len(picked) :], database.strata),
        )
        is_sure = log_tail(together.round(), expected, np.full(len(items), count)) <= math.log(CHANCE / len(vocabulary))
        found = np.flatnonzero((shares[:, pick] >= _OFTEN) & (together >= _LIFT * expected) & is_sure)
        found = found[~np.isin(items[found], picked.patterns.items[pick])]
        best = found[np.lexsort((vocabulary.ranks[items[found]], -shares[found, pick]))][:SHOWN].tolist()
        yield tuple(Companion(vocabulary.items([items[i]])[0], float(shares[i, pick])) for i in best)


def compare(choice: Choice) -> Comparison:
    top_k = np.array(list(islice(_by_significance(choice), len(choice.picks))))
    return Comparison(_profile(choice, choice.picks), _profile(choice, top_k))


def _by_significance(choice: Choice) -> Iterator[int]:
    """The same selector, with nothing similar to anything. A rule's mirror image is passed over."""
    scored, patterns, taken = choice.scored, choice.candidates.patterns, set()
    for pick, _ in LazyGreedy(
        scored.significance, lambda p, q: np.zeros((len(p), len(q))), OBJECTIVES["mms"], scored.break_tie
    ):
        if patterns.kind is not Kind.RULE or tuple(patterns.parts(pick)[::-1]) not in taken:
            taken.add(tuple(patterns.parts(pick)))
            yield pick


def _profile(choice: Choice, picks: np.ndarray) -> Profile:
    largest = 0.0
    for rows in in_batches(np.arange(len(picks)), len(picks)):
        below_diagonal = np.arange(len(picks)) < rows[:, None]
        largest = max(largest, float((choice.similarity(picks[rows], picks) * below_diagonal).max()))
    covered = (choice.tidsets.covered(picks) / choice.candidates.database.total).tolist()
    return Profile(
        objective=choice.objective(picks),
        coverage=covered[-1],
        largest_overlap=largest,
        patterns=list(map(choice.candidates.patterns.spell, picks.tolist())),
        covered=covered,
        overlaps=choice.similarity(picks[:MAP_SIZE], picks[:MAP_SIZE]),
    )
