"""Score the candidates and hand them to the selector."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..candidates.counted import Candidates
from ..candidates.ranking import Ranking
from ..candidates.scored import Scored
from ..candidates.scoring import Scoring
from ..candidates.shortfalls import nothing_beats_chance
from ..chance.rules import are_productive
from ..counting.similarity import ItemSimilarity, TidsetSimilarity
from ..data.errors import NoCandidatesError
from ..data.monitor import Monitor
from ..data.patterns import Kind
from ..data.wording import option, plural
from ..results.explain import Rivals
from ..selection.greedy import MARGIN, LazyGreedy, cutoff, greedy
from ..selection.objectives import OBJECTIVES, Similarity, value

MAX_SCORE = 1e300  # sums of scores must stay finite
_MANY_PICKS = 64


class Choice(NamedTuple):
    rivals: Rivals
    method: str
    gains: list[float]

    def contending(self, k: int) -> float:
        """The least score that could win or tie some round: a gain is at most the score."""
        if len(self.gains) < k:
            return -np.inf
        return min(self.gains) - MARGIN * float(np.abs(self.rivals.scored.significance[self.rivals.picks]).max())

    def objective(self, picks: np.ndarray) -> float:
        significance = self.rivals.scored.significance
        if self.method == "mas" and picks is self.rivals.picks:  # a gain holds the pick's ΣR with those before it
            redundancy = (significance[picks] - self.gains) @ np.arange(len(picks))
            return float(significance[picks].sum() - redundancy / max(len(picks) - 1, 1))
        return value(OBJECTIVES[self.method], significance, self.rivals.similarity, picks)


def choose(
    candidates: Candidates, scoring: Scoring | None, ranking: Ranking, monitor: Monitor, notes: list[str]
) -> Choice:
    kind = candidates.patterns.kind
    productive = ranking.productive or bool(scoring and scoring.wants_productive and kind is Kind.RULE)
    if scoring and scoring.allows_for_chance:
        return _choose_lazily(candidates, scoring, productive, ranking, monitor)
    method = ranking.method or ("mas" if kind is Kind.ITEMSET else "mms")
    return _select(_score_all(candidates, scoring, productive, notes), method, ranking, monitor)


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
        known = np.flatnonzero((taken == len(steps)) & (bounds > -np.inf))
        if len(known):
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
        greedy(*problem)
        if len(candidates) <= batch
        else iter(LazyGreedy(*problem, batch, looks_ahead=k >= _MANY_PICKS))
    )
    picks, gains = [], []
    for pick, gain in islice(rounds, k):
        picks.append(pick)
        gains.append(gain)
        monitor.progress("Selecting", len(picks), k)
    return Choice(Rivals(scored, tidsets, similarity, np.array(picks)), method, gains)


def _score_all(candidates: Candidates, scoring: Scoring | None, productive: bool, notes: list[str]) -> Scored:
    scores = scoring.evaluate(candidates) if scoring else candidates.patterns.scores
    assert scores is not None
    usable = scores > -np.inf
    if not usable.all():
        name = scoring.measure.name if scoring else "score"
        if not usable.any():
            raise NoCandidatesError(f"no candidates are left: the {name} of every pattern is undefined or -inf")
        notes.append(f"left out {plural(int((~usable).sum()), 'pattern')} whose {name} is undefined or -inf")
    if productive:
        usable &= np.concatenate([are_productive(some.split_chance) for some in candidates.slices()])
        if not usable.any():
            raise NoCandidatesError(f"no candidates are left: {option('productive')} removed every rule")
    candidates, scores = candidates.keep(usable), scores if usable.all() else scores[usable]
    finite = scores < np.inf
    if (extreme := finite & (np.abs(scores) > MAX_SCORE)).any():
        raise candidates.error(int(extreme.argmax()), f"the score is beyond the limit of ±{MAX_SCORE:g}")
    if finite.all():
        return Scored(candidates, scores, scores)
    return Scored(candidates, scores, np.where(finite, scores, scores[finite].max() if finite.any() else 1))
