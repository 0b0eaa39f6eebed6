"""Each theme's best productive rule."""

from itertools import combinations

import numpy as np

from ...candidates.counted import Candidates
from ...candidates.filters import narrow
from ...candidates.problem import Problem
from ...candidates.scored import Scored
from ...chance.rules import are_productive
from ...data.csr import CSR
from ...data.patterns import Kind, Patterns
from ...selection.greedy import TIE
from .across_names import AcrossNames


def best_rules(problem: Problem, themes: list[list[int]], across: AcrossNames | None) -> Candidates:
    """A rule for each theme that lies within no earlier one. A rule that beats chance goes before any that does not."""
    database, scoring = problem.database, problem.scoring
    largest = problem.filters.max_size or scoring.max_size(Kind.RULE, len(database.vocabulary), 1)
    first_theme: dict[frozenset[int], int] = {}
    for place, theme in enumerate(themes):
        for size in range(2, min(largest, len(theme)) + 1):
            for items in combinations(theme, size):
                if not across or across.has_pair(items):
                    first_theme.setdefault(frozenset(items), place)
    # An itemset's theme stands in for its line, which its rules inherit.
    codes, lines = CSR.from_lists(list(map(sorted, first_theme))), np.array(list(first_theme.values()))
    itemsets = Candidates(Patterns(Kind.ITEMSET, database.vocabulary, codes, lines), database, problem.origin)
    rules = narrow(itemsets.keep(itemsets.counts > 1), problem.filters, [])
    owners, rules.patterns.lines = np.asarray(rules.patterns.lines), None

    scores = np.where(rules.chance.is_shared, scoring.evaluate(rules), -np.inf)
    head_start = 2 * np.abs(scores[scores > -np.inf]).max()
    merit = np.where(rules.chance.beats_chance, scores + head_start, scores)
    # A rule with one condition is productive, so only those that would beat the best such rule are tested.
    to_beat, is_pair = np.full(len(themes), -np.inf), rules.patterns.codes.sizes == 2
    np.maximum.at(to_beat, owners[is_pair], merit[is_pair])
    tested = np.flatnonzero(~is_pair & (merit >= to_beat[owners]))
    if len(tested):
        is_productive = np.concatenate([are_productive(some.split_chance) for some in rules.take(tested).slices()])
        merit[tested[~is_productive]] = -np.inf
    np.maximum.at(to_beat, owners, merit)
    leading = np.flatnonzero(merit >= (to_beat - TIE * np.abs(to_beat))[owners])
    rules, scores, owners = rules.take(leading), scores[leading], owners[leading]
    rules.count_sides()  # at once, and not for each tie
    scored = Scored(rules, scores, scores)
    return rules.take(np.array([scored.break_tie(np.flatnonzero(owners == place)) for place in range(len(themes))]))
