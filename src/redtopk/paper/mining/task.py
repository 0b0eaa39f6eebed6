"""What is to be mined, and the search that fits it."""

from ...candidates.problem import Problem
from ...candidates.rules import rules_per_itemset
from ...counting.index import Index
from ...data.patterns import Kind
from .apriori import Itemsets, Rules
from .prefixspan import Sequences
from .search import Search


class Task:
    def __init__(self, problem: Problem, similar: float | None) -> None:
        """With `similar`, it also finds what is in that share of a pick's transactions, if counts bound the search."""
        index, self.origin, self.kind, self.scoring, self.filters, self.ranking, *_ = problem
        assert isinstance(index, Index)
        self.index, self.similar = index, similar
        self.max_candidates, self.monitor = problem.max_candidates, problem.monitor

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
        space = Sequences(index, filters) if index.sequential else (Rules if grows_rules else Itemsets)(index, filters)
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
