"""Lower the support until nothing unmined could win or tie any round of the selection."""

import math
from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..candidates import Candidates
from ..candidates.choice import Choice
from ..candidates.filters import item_ids, least_count, spell_support
from ..candidates.rules import rules_per_itemset
from ..counting.index import Index
from ..errors import NoCandidatesError, Origin, UsageError, plural, quote
from ..explain import SIMILAR
from ..measures.formulas import Measure
from ..options import Options, flag
from ..selection.greedy import tolerance
from .frequent import Miner

_STEP = 0.6  # the support falls by at most this factor at a time, since itemsets multiply as it falls


class Mined(NamedTuple):
    choice: Choice
    notes: list[str]
    itemsets: int
    limited_at: int | None  # the count that --max-candidates stopped at, if lower ones might have mattered


def descend(
    index: Index, origin: Origin, measure: Measure, options: Options, choose: Callable[[Candidates, list[str]], Choice]
) -> Mined:
    miner = _miner(index, options)
    floor = max(least_count(options, index.total), 1)
    # A test corrects for the number of candidates, so it needs them all, as does a measure without a ceiling.
    ceiling = measure.ceiling if options.fdr is None else None
    if not ceiling and options.min_support is None and options.min_count is None:
        raise _needs_threshold(index, options, "--fdr" if measure.ceiling else f"--measure {measure.name}")

    # No pair is more frequent than the second most frequent item.
    asked = max(floor, int(np.sort(miner.item_counts)[-2:][0] * _STEP)) if ceiling else floor
    while True:
        found = miner.mine(asked, options.max_candidates)
        is_last = asked == floor or found.min_count > asked
        notes: list[str] = []
        try:
            if not len(found.itemsets):
                raise _nothing_frequent(index, options, floor)
            choice = choose(Candidates(found.itemsets, index, origin, found.counts), notes)
        except NoCandidatesError:
            if found.min_count > asked:
                raise _nothing_fits(options, found.min_count) from None
            if is_last:
                raise
            asked = max(floor, int(asked * _STEP))
            continue

        needed = wanted = floor
        if ceiling and len(choice.picks) == options.k:
            needed = wanted = max(floor, _least_contending_count(choice, ceiling, index.total))
        if options.explain:  # a pattern that a pick stands for is in at least half as many transactions
            wanted = max(floor, min(needed, math.ceil(choice.candidates.counts[choice.picks].min() * SIMILAR)))
        if found.min_count <= wanted or is_last:
            break
        asked = max(wanted, int(asked * _STEP))

    support = spell_support(found.min_count, index.total)
    if is_limited := found.min_count > needed:
        notes.append(
            f"the picks are exact among the patterns with a support of at least {support}; "
            f"any lower passes --max-candidates {options.max_candidates}"
        )
    elif options.explain and found.min_count > (wanted if options.redundancy == "tids" else floor):
        notes.append(f"the explanation counts only the patterns with a support of at least {support}")
    return Mined(choice, notes, len(found.itemsets), found.min_count if is_limited else None)


def _least_contending_count(choice: Choice, ceiling: Callable[[int, int], float], total: int) -> int:
    """The lowest count at which a pattern could still tie with a pick: its gain is at most its score."""
    least = min(choice.gains) - 2 * tolerance(choice.scored.significance)
    return bisect_left(range(total + 1), least, key=lambda count: ceiling(count, total))


def _miner(index: Index, options: Options) -> Miner:
    ids = {name: item_ids(index.vocabulary, options, name) for name in ("rhs", "lhs", "include", "exclude")}
    required = ids["rhs"] or ids["lhs"] or ids["include"]

    def cost(size: int) -> int:
        return rules_per_itemset(size, options.max_rhs_size or 1) if options.rules else 1

    return Miner(index, options.monitor, ids["exclude"], required, options.max_size, cost)


def _needs_threshold(index: Index, options: Options, what: str) -> UsageError:
    """Suggests a count that is not a handful of baskets, and that leaves some thousands of itemsets."""
    least = max(2, min(index.total // 100, max(20, index.total // 1000)))
    suggested = Miner(index, options.monitor).mine(least, 20_000).min_count
    return UsageError(
        f"{what} needs --min-support or --min-count, since support does not bound its result and rare patterns "
        f"would lead. For these transactions, try --min-count {suggested} (a support of {suggested / index.total:.2g})"
    )


def _nothing_fits(options: Options, min_count: int) -> NoCandidatesError:
    return NoCandidatesError(
        f"no candidates are left: none is in {plural(min_count, 'transaction')} or more, and any lower count passes "
        f"--max-candidates {options.max_candidates}. Raise that, lower --max-size, or loosen the filters"
    )


def _nothing_frequent(index: Index, options: Options, floor: int) -> NoCandidatesError:
    if index.transactions.baskets.sizes.max() < 2:
        example = "".join(f", such as {quote(name)}" for name in index.vocabulary.names[:1])
        return NoCandidatesError(
            f"no transaction has more than one item{example}. Is a whole basket quoted as one cell, "
            "or is the separator wrong (--transactions-separator)?"
        )
    names = ("min_support", "min_count", "max_size", "rhs", "lhs", "include", "exclude")
    given = ", ".join(flag(name) for name in names if getattr(options, name))
    best = _miner(index, options).highest_pair_count() if floor > 1 else 0
    highest = f"; the highest support is {spell_support(best, index.total)}" if best else ""
    return NoCandidatesError(
        f"no candidates are left: no itemset of two or more items passes {given or 'at all'}{highest}"
    )
