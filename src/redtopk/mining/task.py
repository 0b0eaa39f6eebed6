"""What is to be mined, and the search that fits it."""

from dataclasses import dataclass

from ..candidates.choice import Ranking
from ..candidates.filters import Filters
from ..candidates.rules import rules_per_itemset
from ..candidates.significance import SURPRISE, VALUE, check_sales
from ..counting.index import Index
from ..data.errors import Origin
from ..data.monitor import Monitor
from ..data.patterns import Kind
from ..measures.formulas import Measure
from .apriori import Itemsets, Rules
from .bounds import AnySideBound, CountBound, SurpriseBound, ValueBound
from .prefixspan import Sequences
from .search import Search

MAX_CONDITIONS = 3  # of a rule by surprise, unless a size is given


@dataclass(repr=False, eq=False)
class Task:
    index: Index
    origin: Origin
    kind: Kind
    measure: Measure
    filters: Filters
    ranking: Ranking
    max_candidates: int
    monitor: Monitor
    similar: float | None = None  # also find what is in this share of a pick's transactions, if counts bound the search

    @property
    def max_conditions(self) -> int | None:
        is_sized = self.filters.max_size or self.filters.min_size
        return MAX_CONDITIONS if self.measure is SURPRISE and self.kind is Kind.RULE and not is_sized else None

    @property
    def max_size(self) -> int:
        usual = len(self.index.vocabulary)
        if self.measure is VALUE:
            usual = 2
        elif self.measure is SURPRISE and self.kind is Kind.RULE:
            usual = MAX_CONDITIONS + (self.filters.max_rhs_size or 1)
        return self.filters.max_size or max(usual, self.filters.min_size or 2)

    def search(self) -> Search:
        """Rules grow from their right side where that gives a bound. Others are derived from itemsets."""
        index, filters, rhs_size = self.index, self.filters, self.filters.max_rhs_size or 1
        grows_rules = self.kind is Kind.RULE and self.measure.of_excess and rhs_size == 1 and filters.fdr is None
        derives_rules = self.kind is Kind.RULE and not grows_rules
        space = Sequences(index, filters) if index.sequential else (Rules if grows_rules else Itemsets)(index, filters)

        check_sales(self.measure, index)
        bound = CountBound(index, self.measure)
        if self.measure is VALUE and not derives_rules:
            bound = ValueBound(index, self.max_size)
        elif self.measure is SURPRISE and derives_rules:
            bound = AnySideBound(index)
        elif self.measure is SURPRISE:
            bound = SurpriseBound(index, space.item_counts, first_only=space.kind is not Kind.ITEMSET)

        def cost(size: int) -> int:
            return rules_per_itemset(size, rhs_size) if derives_rules else 1

        return Search(space, bound, max(filters.least_count(index.total), 1), self.max_candidates, cost, self.monitor)
