"""What each pick stands for, and what the selection gained over sorting."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..candidates.counted import Candidates
from ..candidates.scored import Scored
from ..counting import Tidsets, kind_counted
from ..counting.similarity import ItemSimilarity, TidsetSimilarity
from ..data.csr import CSR
from ..data.monitor import Monitor
from ..data.patterns import Patterns
from ..selection.greedy import LazyGreedy
from ..selection.objectives import OBJECTIVES, Similarity, in_batches
from .finding import Columns, Neighbour, fill_in
from .result import Comparison, Profile, Result

SIMILAR = 0.5
SHOWN = 3  # neighbours


class Rivals(NamedTuple):
    """The picks, and the candidates that they were picked from."""

    scored: Scored
    tidsets: Tidsets
    similarity: Similarity
    picks: np.ndarray  # positions among the scored candidates

    @property
    def candidates(self) -> Candidates:
        return self.scored.candidates

    def picked(self) -> Candidates:
        picked = self.candidates.take(self.picks)
        if isinstance(self.similarity, TidsetSimilarity) and self.similarity.counts[self.picks].min() >= 0:
            picked.known_counts = self.similarity.counts[self.picks]
        return picked


class Explanation(NamedTuple):
    columns: Columns  # of the findings
    comparison: Comparison

    def add_to(self, result: Result) -> None:
        fill_in(result.findings, self.columns)
        result.comparison = self.comparison


def explain_owned(
    candidates: Candidates, scores: np.ndarray, picks: np.ndarray, owners: np.ndarray, monitor: Monitor
) -> Explanation:
    """For a model whose picks are among these candidates, and explain those that they own."""
    tidsets = candidates.database.tidsets(candidates.patterns)
    similarity = TidsetSimilarity(tidsets, len(candidates), candidates.counts)
    rivals = Rivals(Scored(candidates, scores, scores), tidsets, similarity, picks)

    def objective(these: np.ndarray) -> float:
        """Of those with one owner, only the first counts."""
        is_first = np.isin(np.arange(len(these)), np.unique(owners[these], return_index=True)[1])
        return float(scores[these[is_first | (owners[these] < 0)]].sum())

    return Explanation(neighbourhoods(rivals, monitor, owners), compare(rivals, objective))


def _may_be_similar(rivals: Rivals) -> np.ndarray:
    """Each item of a similar candidate is in at least SIMILAR of a pick's transactions. That rules most out."""
    picked, patterns = rivals.picked(), rivals.candidates.patterns
    if isinstance(rivals.similarity, ItemSimilarity):
        return np.ones(len(patterns), bool)
    database, counts = picked.database, picked.counts
    items = np.flatnonzero(database.item_totals >= SIMILAR * counts.min())
    codes = CSR.concatenate([picked.patterns.whole, CSR.from_matrix(items[:, None])])
    both = Patterns(kind_counted(database), database.vocabulary, codes)
    shares = database.tidsets(both).overlaps(len(picked) + np.arange(len(items)), np.arange(len(picked))) / counts
    is_near = np.zeros(patterns.stride, bool)
    is_near[items[shares.max(axis=1, initial=0) >= SIMILAR]] = True
    return patterns.items.reduce(np.logical_and, is_near)


def neighbourhoods(rivals: Rivals, monitor: Monitor, owners: np.ndarray | None = None) -> Columns:
    """For each pick, the unpicked candidates that it owns, or else those to which it is the most similar one."""
    scored, patterns = rivals.scored, rivals.candidates.patterns
    possible = _may_be_similar(rivals) if owners is None else owners >= 0
    possible[rivals.picks] = False
    members, nearest, similarity = np.flatnonzero(possible), [np.zeros(0, int)], [np.zeros(0)]
    for some in in_batches(members, len(rivals.picks)):
        similarities = rivals.similarity(some, rivals.picks)
        nearest.append(similarities.argmax(axis=1) if owners is None else owners[some])
        similarity.append(similarities[np.arange(len(some)), nearest[-1]])
        monitor.progress("Explaining", int(some[-1]) + 1, len(patterns))
    pick_of, closeness = np.concatenate(nearest), np.concatenate(similarity)
    kept = (closeness >= SIMILAR) | (owners is not None)
    for i in np.flatnonzero(closeness == 1).tolist():
        kept[i] = patterns.mirror_image(members[i]) != patterns.parts(rivals.picks[pick_of[i]])
    order = np.flatnonzero(kept)[np.lexsort((-scored.scores[members[kept]], pick_of[kept]))]
    groups = np.split(order, np.searchsorted(pick_of[order], np.arange(1, len(rivals.picks))))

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


def compare(rivals: Rivals, objective: Callable[[np.ndarray], float]) -> Comparison:
    top_k = np.array(list(islice(_by_significance(rivals), len(rivals.picks))))
    return Comparison(*(_profile(rivals, picks, objective(picks)) for picks in (rivals.picks, top_k)))


def _by_significance(rivals: Rivals) -> Iterator[int]:
    """The same selector, with nothing similar to anything. A rule's mirror image is passed over."""
    scored, patterns, taken = rivals.scored, rivals.candidates.patterns, set()
    for pick, _ in LazyGreedy(
        scored.significance, lambda p, q: np.zeros((len(p), len(q))), OBJECTIVES["mms"], scored.break_tie
    ):
        if tuple(patterns.mirror_image(pick)) not in taken:
            taken.add(tuple(patterns.parts(pick)))
            yield pick


def _profile(rivals: Rivals, picks: np.ndarray, objective: float) -> Profile:
    largest = 0.0
    for rows in in_batches(np.arange(len(picks)), len(picks)):
        below_diagonal = np.arange(len(picks)) < rows[:, None]
        largest = max(largest, float((rivals.similarity(picks[rows], picks) * below_diagonal).max()))
    covered = (rivals.tidsets.covered(picks) / rivals.candidates.database.total).tolist()
    return Profile(
        objective=objective,
        coverage=covered[-1],
        largest_overlap=largest,
        patterns=list(map(rivals.candidates.patterns.spell, picks.tolist())),
        covered=covered,
    )
