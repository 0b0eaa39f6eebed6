"""Hand scored candidates to the selector."""

from itertools import islice

import numpy as np

from ..counting.similarity import ItemSimilarity, TidsetSimilarity
from ..options import Options
from ..patterns import Kind
from ..selection.greedy import Greedy
from ..selection.objectives import OBJECTIVES, Similarity, value
from .significance import Scored


class Choice:
    """The picks, as positions among the candidates, and their gains."""

    def __init__(self, scored: Scored, options: Options) -> None:
        self.scored = scored
        self.candidates = candidates = scored.candidates
        self.method = options.method or ("mas" if candidates.patterns.kind is Kind.ITEMSET else "mms")
        self.tidsets = candidates.database.tidsets(candidates.patterns)
        self.similarity: Similarity = (
            ItemSimilarity(candidates.patterns.items)
            if options.redundancy == "items"
            else TidsetSimilarity(self.tidsets, len(candidates), candidates.known_counts)
        )
        self._k = min(options.k, len(candidates))
        picks, self.gains = [], []
        for pick, gain in islice(self._greedy(self.similarity), self._k):
            picks.append(pick)
            self.gains.append(gain)
            options.monitor.progress("Selecting", len(picks), self._k)
        self.picks = np.array(picks)

    def plain_top_k(self) -> np.ndarray:
        """What sorting by significance would give: the same search, with nothing similar to anything."""
        search = self._greedy(lambda these, those: np.zeros((len(these), len(those))))
        return np.array([pick for pick, _ in islice(search, self._k)])

    def objective(self, picks: np.ndarray) -> float:
        return value(OBJECTIVES[self.method], self.scored.significance, self.similarity, picks)

    def _greedy(self, similarity: Similarity) -> Greedy:
        batch = self.candidates.database.batch
        return Greedy(self.scored.significance, similarity, OBJECTIVES[self.method], self.scored.break_tie, batch)
