"""Narrow the candidates down, before selection. When none is left, say which filter did it."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from ..errors import InputError, NoCandidatesError, UsageError, plural, quote, quote_all
from ..options import Options, flag
from ..patterns import Kind
from ..ragged import Ragged
from ..vocabulary import Vocabulary, name_of
from . import Candidates

if TYPE_CHECKING:
    from fractions import Fraction

_FOR_RULES = ("lhs", "rhs", "min_confidence", "fdr", "max_rhs_size")


def kind_of_picks(given: Kind, options: Options) -> Kind:
    """Refuses the options that do not fit that kind."""
    if options.rules and given is Kind.SEQUENCE:
        raise UsageError("--rules derives rules from itemsets, not from sequential patterns")
    if options.rules and given is Kind.ITEMSET and options.score_column is not None:
        raise UsageError("--score-column scores the itemsets, not the rules derived from them; use --measure")
    kind = Kind.RULE if options.rules else given
    for name in _FOR_RULES:
        if kind is not Kind.RULE and getattr(options, name) not in (None, ()):
            hint = "; give --rules to derive them" if kind is Kind.ITEMSET else ""
            raise UsageError(f"{flag(name)} applies to rules, not to {kind}s{hint}")
    return kind


def item_ids(vocabulary: Vocabulary, options: Options, name: str) -> list[int]:
    """The items that an option names."""
    names = list(map(name_of, getattr(options, name)))
    for item in names:
        if vocabulary.find(item) < 0:
            why = vocabulary.why_unseen(item, typed=True)
            raise InputError(f"{flag(name)} {quote(item)}: no transaction has this item" + (f"; {why}" if why else ""))
    return list(map(vocabulary.find, names))


def least_count(options: Options, total: int) -> int:
    """The lowest count that passes --min-support and --min-count."""
    return max(math.ceil((options.share("min_support") or 0) * total), options.min_count or 0)


def spell_support(count: int, total: int) -> str:
    return f"{count / total:.6g} ({plural(count, 'transaction')})"


def narrow(candidates: Candidates, options: Options, notes: list[str]) -> Candidates:
    """The filters on whole patterns, then the derivation of rules, then the filters on rules."""
    sieve = _Sieve(candidates, options)
    if options.skip_unseen:
        sieve.keep("skip_unseen", candidates.counts > 0, lambda: "no pattern occurs in these transactions")
        if skipped := len(candidates) - len(sieve.left):
            notes.append(f"skipped {plural(skipped, 'pattern')} that no transaction contains")
    sieve.by_items("include", lambda: sieve.left.patterns.items, "none has")
    sieve.by_items("exclude", lambda: sieve.left.patterns.items, "all have")
    sieve.by_size()
    sieve.by_count()
    if options.rules and candidates.patterns.kind is Kind.ITEMSET:
        from .rules import derive_rules

        sieve.left = derive_rules(sieve.left, options.max_rhs_size or 1)
    elif options.max_rhs_size:
        sizes = sieve.left.patterns.side(1).sizes
        sieve.keep("max_rhs_size", sizes <= options.max_rhs_size, lambda: f"the smallest has {sizes.min()} items")
    sieve.by_items("rhs", lambda: sieve.left.patterns.side(1), "no right side has")
    sieve.by_items("lhs", lambda: sieve.left.patterns.side(0), "no left side has")
    if (confidence := options.share("min_confidence")) is not None:
        sieve.by_confidence(confidence)
    if (rate := options.share("fdr")) is not None:
        tests = len(sieve.left)
        sieve.by_test(float(rate))
        notes.append(f"{len(sieve.left):,} of {tests:,} rules tested pass at a false discovery rate of {options.fdr}")
    return sieve.left


class _Sieve:
    def __init__(self, candidates: Candidates, options: Options) -> None:
        self.left = candidates
        self._options = options

    def keep(self, name: str, passes: np.ndarray, best: Callable[[], str]) -> None:
        if not passes.any():
            value = getattr(self._options, name)
            given = flag(name) if isinstance(value, bool | tuple) else f"{flag(name)} {value}"
            last = plural(len(self.left), str(self.left.patterns.kind))
            raise NoCandidatesError(f"no candidates are left: {given} removed the last {last}; {best()}")
        self.left = self.left.keep(passes)

    def by_items(self, name: str, items: Callable[[], Ragged], verdict: str) -> None:
        """A pattern matches when it has any of the named items."""
        if given := getattr(self._options, name):
            named = np.zeros(self.left.patterns.stride, bool)
            named[item_ids(self.left.database.vocabulary, self._options, name)] = True
            matches = items().reduce(np.logical_or, named)
            which = ("any of " if len(given) > 1 else "") + quote_all(given)
            self.keep(name, ~matches if name == "exclude" else matches, lambda: f"{verdict} {which}")

    def by_size(self) -> None:
        if self._options.min_size:
            sizes = self.left.patterns.codes.sizes
            self.keep("min_size", sizes >= self._options.min_size, lambda: f"the largest size is {sizes.max()}")
        if self._options.max_size:
            sizes = self.left.patterns.codes.sizes
            self.keep("max_size", sizes <= self._options.max_size, lambda: f"the smallest size is {sizes.min()}")

    def by_count(self) -> None:
        total = self.left.database.total

        def best() -> str:
            return f"the highest support is {spell_support(int(self.left.counts.max()), total)}"

        if support := self._options.share("min_support"):
            self.keep("min_support", self.left.counts >= math.ceil(support * total), best)
        if self._options.min_count:
            self.keep("min_count", self.left.counts >= self._options.min_count, best)

    def by_confidence(self, least: "Fraction") -> None:
        counts = self.left.rule_counts
        bodies, body_of = np.unique(counts.a, return_inverse=True)
        needed = np.array([math.ceil(least * int(body)) for body in bodies.tolist()])
        highest = (counts.ab / counts.a.clip(min=1)).max()
        passes = (counts.ab >= needed[body_of]) & ((counts.a > 0) | (not least))
        self.keep("min_confidence", passes, lambda: f"the highest confidence is {highest:.6g}")

    def by_test(self, rate: float) -> None:
        from ..measures.fisher import adjusted, p_values

        raw = p_values(self.left.rule_counts)
        rates = adjusted(raw)
        self.left.p_values, self.left.tests = np.stack([raw, rates], axis=1), len(raw)
        self.keep("fdr", rates <= rate, lambda: f"the lowest rate at which any passes is {rates.min():.3g}")
