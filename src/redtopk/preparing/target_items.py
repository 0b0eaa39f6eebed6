"""A table's target as items. The paper's methods know only items, so their rules end in these."""

from collections.abc import Mapping

import numpy as np

from ..data.conditions import Condition, Operator
from ..data.transactions import Outcome, Transactions
from ..data.vocabulary import BLANK
from ..data.wording import quote, setting
from ..reading.question import BASKET_VALUE


def why_no_items(outcome: Outcome) -> str:
    is_ratio = outcome.denominators is not None
    cause = f"is a {'ratio' if is_ratio else 'number'}, which only {setting(method='conditional')} explains"
    if is_ratio or outcome.column == BASKET_VALUE:
        return cause
    return f"{cause}; for rules give a condition, such as {quote(f'{outcome.column}>={np.median(outcome.values):g}')}"


def add_target_items(transactions: Transactions, outcome: Outcome, others: Mapping[Condition, np.ndarray]) -> None:
    """Add the items that rules can end in: the target's cases, and other conditions on it that patterns name."""
    vocabulary = transactions.vocabulary
    vocabulary.targets = list(map(str, [*outcome.cases, *others]))
    vocabulary.groups |= dict.fromkeys(vocabulary.targets, ("column", outcome.column))
    vocabulary.conditions |= {str(condition): condition for condition in others}
    if outcome.cases:
        ids = np.array([*vocabulary.add(map(str, outcome.cases)), BLANK])
        transactions.add_items(ids[outcome.values])
    for condition, flags in others.items():
        transactions.add_items(np.where(flags, vocabulary.add([str(condition)]), BLANK))


def heads_of_groups(
    outcome: Outcome, patterns: str, named: Mapping[Condition, np.ndarray]
) -> dict[Condition, np.ndarray]:
    """The conditions on the target that patterns name, other than its cases, and the transactions that meet each."""
    heads = {head: flags for head, flags in _opposites(outcome).items() if str(head) in patterns}
    return heads | {head: flags for head, flags in named.items() if head not in heads and head not in outcome.cases}


def _opposites(outcome: Outcome) -> dict[Condition, np.ndarray]:
    """What a saved group may end in besides a case: its opposite, or for a number `higher` and `lower`."""
    if outcome.cases:
        return {case.opposite(): outcome.values != col for col, case in enumerate(outcome.cases)}
    higher = Condition(outcome.column, Operator.HIGHER)
    below = np.ones(len(outcome.values)) if outcome.denominators is None else outcome.denominators
    is_higher = outcome.values / below > outcome.values.sum() / below.sum()
    return {higher: is_higher, higher.opposite(): ~is_higher}
