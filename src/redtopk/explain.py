"""What each pick stands for, and what the selection gained over sorting."""

from typing import Any

import numpy as np

from .candidates.choice import Choice
from .monitor import Monitor
from .result import Comparison, Neighbour, Profile
from .selection.objectives import in_batches

SIMILAR = 0.5
NEIGHBOURS = 3
MAP_SIZE = 200  # patterns on a side of an overlap map


def neighbourhoods(choice: Choice, monitor: Monitor) -> list[dict[str, Any]]:
    """For each pick, the unpicked candidates to which it is the most similar one. This reads every candidate."""
    scored, total = choice.scored, len(choice.candidates)
    nearest, similarity = np.empty(total, np.int32), np.empty(total)
    for some in in_batches(np.arange(total), len(choice.picks)):
        similarities = choice.similarity(some, choice.picks)
        nearest[some], similarity[some] = similarities.argmax(axis=1), similarities.max(axis=1)
        monitor.progress("Explaining", int(some[-1]) + 1, total)
    similarity[choice.picks] = 0
    members = np.flatnonzero(similarity >= SIMILAR)
    members = members[np.lexsort((-scored.scores[members], nearest[members]))]
    groups = np.split(members, np.searchsorted(nearest[members], np.arange(1, len(choice.picks))))

    def neighbour(member: int) -> Neighbour:
        return Neighbour(
            choice.candidates.patterns.spell(member), float(scored.scores[member]), float(similarity[member])
        )

    return [{"stands_for": len(g), "neighbours": tuple(map(neighbour, g[:NEIGHBOURS].tolist()))} for g in groups]


def compare(choice: Choice) -> Comparison:
    return Comparison(_profile(choice, choice.picks), _profile(choice, choice.plain_top_k()))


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
