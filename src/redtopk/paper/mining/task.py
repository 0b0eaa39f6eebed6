"""What is to be mined, and the search that fits it."""

from ...candidates.problem import Problem
from ...candidates.rules import rules_per_itemset
from ...counting.index import Index
from ...data.patterns import Kind
from ...results.explain import SIMILAR
from .apriori import ItemsetSpace, RuleSpace
from .prefixspan import SequenceSpace
from .search import Search, Space


class Task:
    def __init__(self, problem: Problem) -> None:
        assert isinstance(problem.database, Index)
        self.index, self.origin, self.kind = problem.database, problem.origin, problem.kind
        self.scoring, self.filters, self.ranking = problem.scoring, problem.filters, problem.ranking
        self.max_candidates, self.monitor = problem.max_candidates, problem.monitor
        # An explanation also needs what is in this share of a pick's transactions, if counts bound the search.
        self.similar = SIMILAR if problem.explains else None

    @property
    def max_conditions(self) -> int | None:
        is_sized = self.filters.max_size or self.filters.min_size
        return self.scoring.max_conditions if self.kind is Kind.RULE and not is_sized else None

    @property
    def max_size(self) -> int:
        usual = self.scoring.max_size(self.kind, len(self.index.vocabulary), self.filters.max_rhs_size or 1)
        return self.filters.max_size or max(usual, self.filters.min_size or 2)

    def search(self) -> Search:
        """Rules grow from their right side where that gives a bound. Others are derived from itemsets."""
        index, filters, rhs_size = self.index, self.filters, self.filters.max_rhs_size or 1
        grows_rules = (
            self.kind is Kind.RULE and self.scoring.allows_for_chance and rhs_size == 1 and filters.fdr is None
        )
        derives_rules = self.kind is Kind.RULE and not grows_rules
        space: Space
        if index.sequential:
            space = SequenceSpace(index, filters)
        else:
            space = RuleSpace(index, filters) if grows_rules else ItemsetSpace(index, filters)
        bound = self.scoring.bound(index, space.kind, self.kind, self.max_size)

        def cost(size: int) -> int:
            return rules_per_itemset(size, rhs_size) if derives_rules else 1

        return Search(
            space,
            bound,
            max(filters.least_count(index.total), 1),
            self.max_candidates,
            cost,
            self.monitor,
            self.ranking.k,
        )
