"""Narrow the candidates down, before selection. When none is left, say which filter did it."""

import math
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..chance.rules import adjusted_p_values
from ..data.csr import CSR
from ..data.errors import InputError, NoCandidatesError, UsageError
from ..data.patterns import Kind, Patterns
from ..data.settings import Settings
from ..data.vocabulary import Vocabulary, name_of
from ..data.wording import option, plural, quote, quote_all, setting
from .counted import Candidates
from .rules import MAX_RULES, derive_rules

if TYPE_CHECKING:
    from fractions import Fraction


@dataclass(repr=False, eq=False)
class Filters(Settings):
    rules: bool = False
    max_rhs_size: int | None = None
    include: Collection[Hashable] = ()
    exclude: Collection[Hashable] = ()
    lhs: Collection[Hashable] = ()
    rhs: Collection[Hashable] = ()
    min_size: int | None = None
    max_size: int | None = None
    min_support: float | str | None = None
    min_count: int | None = None
    min_confidence: float | str | None = None
    fdr: float | str | None = None
    across_names: bool = False

    def __post_init__(self) -> None:
        self._check_whole("max_rhs_size", "min_size", "max_size", "min_count")
        self._make_tuples("include", "exclude", "lhs", "rhs")
        for name in ("min_support", "min_confidence", "fdr"):
            self.share(name)
        if self.min_size and self.max_size and self.min_size > self.max_size:
            raise UsageError(f"{option('min_size')} is above {option('max_size')}")

    def kind_of_picks(self, given: Kind, vocabulary: Vocabulary, has_outcome: bool = False) -> Kind:
        """The kind of pattern to pick, from the kind that is `given`. Options that do not fit it are refused."""
        has_target = has_outcome or bool(vocabulary.targets)
        if has_target:
            self.refuse(["rhs", "max_rhs_size"], f"does not go with {option('target')}, which is the right side")
        if given is Kind.SEQUENCE:
            self.refuse(["rules"], "derives rules from itemsets, not from sequential patterns")
        kind = Kind.RULE if self.rules or has_target else given
        if kind is not Kind.RULE:
            for_rules, why = ["lhs", "min_confidence", "fdr", "max_rhs_size"], f"applies to rules, not to {kind}s"
            if kind is Kind.ITEMSET:
                for_rules.append("rhs")
                why += f"; give {setting(rules=True)} to derive them"
            self.refuse(for_rules, why)
        return kind

    def marks(self, name: str, vocabulary: Vocabulary) -> np.ndarray:
        """By id, whether the option names the item. The targets are the right sides."""
        marks = np.zeros(len(vocabulary) + 1, bool)
        for item in map(name_of, getattr(self, name) or (vocabulary.targets if name == "rhs" else ())):
            if vocabulary.find(item) < 0:
                cause = f"{option(name)} {quote(item)}: no transaction has this item"
                why = vocabulary.why_unseen(item, typed=True)
                raise InputError(f"{cause}; {why}" if why else cause)
            marks[vocabulary.find(item)] = True
        return marks

    def least_count(self, total: int) -> int:
        """The lowest count that passes min_support and min_count."""
        return max(math.ceil((self.share("min_support") or 0) * total), self.min_count or 0)


def spell_support(count: int, total: int) -> str:
    return f"{count / total:.6g} ({plural(count, 'transaction')})"


def narrow(
    candidates: Candidates,
    filters: Filters,
    notes: list[str],
    from_other_data: bool = False,
    max_conditions: int | None = None,
) -> Candidates:
    """The filters on whole patterns, then the derivation of rules, then the filters on rules."""
    vocabulary, total = candidates.database.vocabulary, candidates.database.total
    kind, run = filters.kind_of_picks(candidates.patterns.kind, vocabulary), _Narrowing(candidates, filters)
    if from_other_data:
        run.keep(setting(skip_unseen=True), candidates.counts > 0, "no pattern occurs in these transactions")
        if skipped := len(candidates) - len(run.left):
            notes.append(f"skipped {plural(skipped, 'pattern')} that no transaction contains")
    run.by_items("include", lambda patterns: patterns.items, "none has")
    run.by_items("exclude", lambda patterns: patterns.items, "all have")
    run.by_size()
    for name, least in (("min_support", (filters.share("min_support") or 0) * total), ("min_count", filters.min_count)):
        if least:
            counts = run.left.counts
            run.by(
                name, counts >= math.ceil(least), f"the highest support is {spell_support(int(counts.max()), total)}"
            )
    if kind is not candidates.patterns.kind:
        run.left = derive_rules(run.left, filters.max_rhs_size or 1)
        if max_conditions:
            run.left = run.left.keep(run.left.patterns.side(0).sizes <= max_conditions)
    elif filters.max_rhs_size:
        sizes = run.left.patterns.side(1).sizes
        run.by("max_rhs_size", sizes <= filters.max_rhs_size, f"the smallest has {sizes.min()} items")
    if vocabulary.groups:
        run.keep("the rule of one item per column or group", _are_apart(run.left.patterns), "all have two")
    if vocabulary.targets:
        ends = run.left.patterns.last_parts().reduce(np.logical_and, filters.marks("rhs", vocabulary))
        run.keep(option("target"), ends, f"none ends in {quote_all(vocabulary.targets)}")
    run.by_items("rhs", Patterns.last_parts, "no right side has")
    run.by_items("lhs", lambda patterns: patterns.side(0), "no left side has")
    run.left.heads = int(filters.marks("rhs", vocabulary).sum())
    if (confidence := filters.share("min_confidence")) is not None:
        table = run.left.rule_counts
        highest = f"the highest confidence is {(table.ab / table.a.clip(min=1)).max():.6g}"
        run.by("min_confidence", are_confident(table.ab, table.a, confidence), highest)
    if (rate := filters.share("fdr")) is not None:
        tests = run.left.tests = len(run.left)
        raw = np.concatenate([some.chance.p_single for some in run.left.slices()])
        rates = adjusted_p_values(run.left.split_chance, raw, from_other_data, MAX_RULES)
        run.left.p_values = np.column_stack([raw, rates])
        run.by("fdr", rates <= float(rate), f"the lowest rate at which any passes is {rates.min():.3g}")
        notes.append(f"{len(run.left):,} of {tests:,} rules tested pass at a false discovery rate of {filters.fdr}")
    return run.left


def are_confident(counts: np.ndarray, left_counts: np.ndarray, least: "Fraction") -> np.ndarray:
    """Whether each rule reaches the least confidence. It is exact, so that 7 of 25 passes 0.28."""
    bodies, body_of = np.unique(left_counts, return_inverse=True)
    needed = np.array([-(-least.numerator * int(body) // least.denominator) for body in bodies.tolist()])
    return (counts >= needed[body_of]) & ((left_counts > 0) | (not least))


def _are_apart(patterns: Patterns) -> np.ndarray:
    """Whether no two items of a pattern are of one group, other than the two ends of a range on one side."""
    apart = np.ones(len(patterns), bool)
    for places, codes in patterns.codes.by_size(np.arange(len(patterns))):
        parts, items = np.divmod(codes.astype(np.int64), patterns.stride)
        for i, j in zip(*np.triu_indices(codes.shape[1], 1), strict=True):
            apart[places] &= patterns.vocabulary.may_meet(items[:, i], items[:, j], parts[:, i] == parts[:, j])
    return apart


class _Narrowing:
    def __init__(self, candidates: Candidates, filters: Filters) -> None:
        self.left = candidates
        self._filters = filters

    def keep(self, culprit: str, passes: np.ndarray, best: str) -> None:
        if not passes.any():
            last = plural(len(self.left), self.left.patterns.kind)
            raise NoCandidatesError(f"no candidates are left: {culprit} removed the last {last}; {best}")
        self.left = self.left.keep(passes)

    def by(self, name: str, passes: np.ndarray, best: str) -> None:
        self.keep(setting(**{name: getattr(self._filters, name)}), passes, best)

    def by_items(self, name: str, items: Callable[[Patterns], CSR], verdict: str) -> None:
        """A pattern matches when it has any of the named items."""
        if given := getattr(self._filters, name):
            marks = self._filters.marks(name, self.left.database.vocabulary)
            matches = items(self.left.patterns).reduce(np.logical_or, marks)
            which = f"any of {quote_all(given)}" if len(given) > 1 else quote_all(given)
            self.keep(option(name), ~matches if name == "exclude" else matches, f"{verdict} {which}")

    def by_size(self) -> None:
        if self._filters.min_size:
            sizes = self.left.patterns.codes.sizes
            self.by("min_size", sizes >= self._filters.min_size, f"the largest size is {sizes.max()}")
        if self._filters.max_size:
            sizes = self.left.patterns.codes.sizes
            self.by("max_size", sizes <= self._filters.max_size, f"the smallest size is {sizes.min()}")
