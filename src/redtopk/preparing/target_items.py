"""A table's target as items. The paper's methods know only items, so their rules end in these."""

from typing import TYPE_CHECKING

import numpy as np

from ..data.conditions import Condition, Operator
from ..data.transactions import Outcome, Transactions
from ..data.vocabulary import BLANK
from ..data.wording import quote, setting
from ..reading.question import BASKET_VALUE

if TYPE_CHECKING:
    from .targets import TableTarget


def add_target_items(transactions: Transactions, target: "TableTarget", patterns: str) -> None:
    """Add the items that rules can end in: the target's cases, and other conditions on it that `patterns` name."""
    outcome, others = target.outcome, _other_heads(target, patterns)
    if not outcome.cases and not others:
        cause = f"is a number, which only {setting(method='conditional')} explains"
        if outcome.column != BASKET_VALUE:
            example = quote(f"{outcome.column}>={np.median(outcome.values):g}")
            cause += f"; for rules give a condition, such as {example}"
        raise target.error(cause)
    vocabulary = transactions.vocabulary
    vocabulary.targets = list(map(str, [*outcome.cases, *others]))
    vocabulary.groups |= dict.fromkeys(vocabulary.targets, ("column", outcome.column))
    vocabulary.conditions |= {str(condition): condition for condition in others}
    if outcome.cases:
        ids = np.array([*vocabulary.add(map(str, outcome.cases)), BLANK])
        transactions.add_items(ids[outcome.values])
    for condition, flags in others.items():
        transactions.add_items(np.where(flags, vocabulary.add([str(condition)]), BLANK))


def _other_heads(target: "TableTarget", patterns: str) -> dict[Condition, np.ndarray]:
    """The conditions on the target that patterns name, other than its cases, and the transactions that meet each."""
    heads = {head: flags for head, flags in _heads_of_groups(target.outcome).items() if str(head) in patterns}
    for head in target.named:
        if head not in heads and head not in target.outcome.cases:
            heads[head] = target.holds(head)
    return heads


def _heads_of_groups(outcome: Outcome) -> dict[Condition, np.ndarray]:
    """What a saved group may end in besides a case: its opposite, or for a number `higher` and `lower`."""
    if outcome.cases:
        return {case.opposite(): outcome.values != col for col, case in enumerate(outcome.cases)}
    higher, is_higher = Condition(outcome.column, Operator.HIGHER), outcome.values > outcome.values.mean()
    return {higher: is_higher, higher.opposite(): ~is_higher}
