"""Find the candidates in the transactions themselves, by branch and bound.

`descent` lowers a floor on the score until the picks are exact. At each floor, `search` grows patterns level by level
while their measure's upper bound reaches it. `apriori` generates itemsets and rules, and `prefixspan` sequences.
"""

from ...candidates.problem import Problem
from ...results.result import Result
from ..result import explanation, result_of
from .descent import descend
from .task import Task


def mine_by_search(problem: Problem) -> Result:
    mined = descend(Task(problem))
    result = result_of(mined.choice, problem.data, problem.scoring, problem.ranking, mined.visited)
    result.notes, result.max_size, result.min_count = mined.notes, mined.max_size, mined.min_count
    if problem.explains:
        explanation(mined.choice, problem.monitor).add_to(result)
    return result
