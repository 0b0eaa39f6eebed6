"""What each pick stands for, and what the selection gained over sorting."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from ..candidates.counted import Candidates
from ..candidates.ranking import CONDITIONAL
from ..candidates.scored import Scored
from ..counting import kind_counted
from ..counting.similarity import ItemSimilarity, TidsetSimilarity
from ..data.csr import CSR
from ..data.monitor import Monitor
from ..data.patterns import Kind, Patterns
from ..paper.choice import Choice
from ..selection.greedy import LazyGreedy
from ..selection.objectives import OBJECTIVES, in_batches
from .funnels import funnel_columns
from .result import Comparison, Neighbour, Profile

SIMILAR = 0.5
SHOWN = 3  # neighbours


def explain(choice: Choice, picked: Candidates, monitor: Monitor) -> dict[str, list[Any]]:
    """Columns of the picks."""
    return neighbourhoods(choice, monitor) | (funnel_columns(picked) if picked.database.sequential else {})


def explain_owned(
    rivals: Candidates, scores: np.ndarray, picks: np.ndarray, owners: np.ndarray, monitor: Monitor
) -> tuple[dict[str, list[Any]], Comparison]:
    """For a model whose picks are among these rivals, and explain those that they own."""
    similarity = TidsetSimilarity(tidsets := rivals.database.tidsets(rivals.patterns), len(rivals), rivals.counts)
    choice = Choice(Scored(rivals, scores, scores), CONDITIONAL, tidsets, similarity, picks, scores[picks].tolist())

    def objective(these: np.ndarray) -> float:
        """Of those with one owner, only the first counts."""
        is_first = np.isin(np.arange(len(these)), np.unique(owners[these], return_index=True)[1])
        return float(scores[these[is_first | (owners[these] < 0)]].sum())

    return neighbourhoods(choice, monitor, owners), compare(choice, objective)


def _may_be_similar(choice: Choice) -> np.ndarray:
    """Each item of a similar candidate is in at least SIMILAR of a pick's transactions. That rules most out."""
    picked, patterns = choice.picked(), choice.candidates.patterns
    if isinstance(choice.similarity, ItemSimilarity):
        return np.ones(len(patterns), bool)
    database, counts = picked.database, picked.counts
    items = np.flatnonzero(database.item_totals >= SIMILAR * counts.min())
    codes = CSR.concatenate([picked.patterns.whole, CSR.from_matrix(items[:, None])])
    both = Patterns(kind_counted(database), database.vocabulary, codes)
    shares = database.tidsets(both).overlaps(len(picked) + np.arange(len(items)), np.arange(len(picked))) / counts
    is_near = np.zeros(patterns.stride, bool)
    is_near[items[shares.max(axis=1, initial=0) >= SIMILAR]] = True
    return patterns.items.reduce(np.logical_and, is_near)


def neighbourhoods(choice: Choice, monitor: Monitor, owners: np.ndarray | None = None) -> dict[str, list[Any]]:
    """For each pick, the unpicked candidates that it owns, or else those to which it is the most similar one."""
    scored, patterns = choice.scored, choice.candidates.patterns
    possible = _may_be_similar(choice) if owners is None else owners >= 0
    possible[choice.picks] = False
    members, nearest, similarity = np.flatnonzero(possible), [np.zeros(0, int)], [np.zeros(0)]
    for some in in_batches(members, len(choice.picks)):
        similarities = choice.similarity(some, choice.picks)
        nearest.append(similarities.argmax(axis=1) if owners is None else owners[some])
        similarity.append(similarities[np.arange(len(some)), nearest[-1]])
        monitor.progress("Explaining", int(some[-1]) + 1, len(patterns))
    pick_of, closeness = np.concatenate(nearest), np.concatenate(similarity)
    kept = (closeness >= SIMILAR) | (owners is not None)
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


def compare(choice: Choice, objective: Callable[[np.ndarray], float]) -> Comparison:
    top_k = np.array(list(islice(_by_significance(choice), len(choice.picks))))
    return Comparison(*(_profile(choice, picks, objective(picks)) for picks in (choice.picks, top_k)))


def _by_significance(choice: Choice) -> Iterator[int]:
    """The same selector, with nothing similar to anything. A rule's mirror image is passed over."""
    scored, patterns, taken = choice.scored, choice.candidates.patterns, set()
    for pick, _ in LazyGreedy(
        scored.significance, lambda p, q: np.zeros((len(p), len(q))), OBJECTIVES["mms"], scored.break_tie
    ):
        if patterns.kind is not Kind.RULE or tuple(patterns.parts(pick)[::-1]) not in taken:
            taken.add(tuple(patterns.parts(pick)))
            yield pick


def _profile(choice: Choice, picks: np.ndarray, objective: float) -> Profile:
    largest = 0.0
    for rows in in_batches(np.arange(len(picks)), len(picks)):
        below_diagonal = np.arange(len(picks)) < rows[:, None]
        largest = max(largest, float((choice.similarity(picks[rows], picks) * below_diagonal).max()))
    covered = (choice.tidsets.covered(picks) / choice.candidates.database.total).tolist()
    return Profile(
        objective=objective,
        coverage=covered[-1],
        largest_overlap=largest,
        patterns=list(map(choice.candidates.patterns.spell, picks.tolist())),
        covered=covered,
    )
