"""Score the candidates and hand them to the selector."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..candidates.counted import Candidates
from ..candidates.ranking import Ranking
from ..candidates.scored import Scored, score_all
from ..candidates.scoring import Scoring
from ..candidates.shortfalls import nothing_beats_chance
from ..counting import Tidsets
from ..counting.similarity import ItemSimilarity, TidsetSimilarity
from ..data.monitor import Monitor
from ..data.patterns import Kind
from ..selection.greedy import MARGIN, LazyGreedy, cutoff, greedy
from ..selection.objectives import OBJECTIVES, Similarity, value


class Choice(NamedTuple):
    scored: Scored
    method: str
    tidsets: Tidsets
    similarity: Similarity
    picks: np.ndarray  # positions among the scored candidates
    gains: list[float]

    @property
    def candidates(self) -> Candidates:
        return self.scored.candidates

    def picked(self) -> Candidates:
        picked = self.candidates.take(self.picks)
        if isinstance(self.similarity, TidsetSimilarity) and self.similarity.counts[self.picks].min() >= 0:
            picked.known_counts = self.similarity.counts[self.picks]
        return picked

    def contending(self, k: int) -> float:
        """The least score that could win or tie some round: a gain is at most the score."""
        if len(self.picks) < k:
            return -np.inf
        return min(self.gains) - MARGIN * float(np.abs(self.scored.significance[self.picks]).max())

    def objective(self, picks: np.ndarray) -> float:
        significance = self.scored.significance
        if self.method == "mas" and picks is self.picks:  # each gain already holds the pick's ΣR with those before it
            redundancy = (significance[picks] - self.gains) @ np.arange(len(picks))
            return float(significance[picks].sum() - redundancy / max(len(picks) - 1, 1))
        return value(OBJECTIVES[self.method], significance, self.similarity, picks)


def choose(
    candidates: Candidates, scoring: Scoring | None, ranking: Ranking, monitor: Monitor, notes: list[str]
) -> Choice:
    kind = candidates.patterns.kind
    if kind is not Kind.RULE:
        ranking.refuse(["productive"], f"applies to rules, not to {kind}s")
    productive = ranking.productive or bool(scoring and scoring.wants_productive and kind is Kind.RULE)
    if scoring and scoring.allows_for_chance:
        return _choose_lazily(candidates, scoring, productive, ranking, monitor)
    method = ranking.method or ("mas" if kind is Kind.ITEMSET else "mms")
    return _select(score_all(candidates, scoring, productive, notes), method, ranking, monitor)


def _choose_lazily(
    candidates: Candidates, scoring: Scoring, productive: bool, ranking: Ranking, monitor: Monitor
) -> Choice:
    """Tighten the highest bounds into scores, until no bound that is left reaches the least gain of a pick."""
    steps = scoring.steps(candidates, productive)
    bounds = np.full(len(candidates), np.inf) if candidates.bounds is None else candidates.bounds.copy()
    taken = np.zeros(len(candidates), np.int8)  # steps
    batch, needed, choice = max(8 * ranking.k, 2 * candidates.database.batch), -np.inf, None
    while len(waiting := np.flatnonzero((taken < len(steps)) & (bounds > -np.inf) & (bounds >= needed))):
        floor = max(cutoff(bounds[waiting], batch), needed, -np.finfo(float).max)
        for number, step in enumerate(steps):
            if len(due := waiting[(taken[waiting] == number) & (bounds[waiting] >= floor)]):
                bounds[due] = np.concatenate([step(some) for some in candidates.take(due).slices()])
                taken[due] += 1
                monitor.progress("Scoring", int(np.count_nonzero(taken)), len(taken))
        if len(known := np.flatnonzero((taken == len(steps)) & (bounds > -np.inf))):
            choice = _select_among(candidates, known, bounds, ranking, monitor)
            needed = choice.contending(ranking.k)
        batch *= 4
    if choice is None:
        raise nothing_beats_chance(candidates.patterns.kind, scoring, candidates.database)
    # Which lower scores are known depends on the path taken, so they are left out.
    contenders = known[bounds[known] >= needed]
    return choice if len(contenders) == len(known) else _select_among(candidates, contenders, bounds, ranking, monitor)


def _select_among(
    candidates: Candidates, these: np.ndarray, scores: np.ndarray, ranking: Ranking, monitor: Monitor
) -> Choice:
    return _select(
        Scored(candidates.take(these), scores[these], scores[these]), ranking.method or "mms", ranking, monitor
    )


def _select(scored: Scored, method: str, ranking: Ranking, monitor: Monitor) -> Choice:
    candidates = scored.candidates
    tidsets = candidates.database.tidsets(candidates.patterns)
    similarity: Similarity = (
        ItemSimilarity(candidates.patterns.items)
        if ranking.redundancy == "items"
        else TidsetSimilarity(tidsets, len(candidates), candidates.known_counts)
    )
    k = min(ranking.k, len(candidates))
    batch = max(candidates.database.batch, 2 * k)
    problem = (scored.significance, similarity, OBJECTIVES[method], scored.break_tie)
    rounds: Iterator[tuple[int, float]] = (
        greedy(*problem) if len(candidates) <= batch else iter(LazyGreedy(*problem, batch))
    )
    picks, gains = [], []
    for pick, gain in islice(rounds, k):
        picks.append(pick)
        gains.append(gain)
        monitor.progress("Selecting", len(picks), k)
    return Choice(scored, method, tidsets, similarity, np.array(picks), gains)
