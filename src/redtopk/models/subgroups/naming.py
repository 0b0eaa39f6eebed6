"""A group's conditions, as findings hold and spell them."""

from typing import Any

from ...data.conditions import Condition
from ...data.vocabulary import Vocabulary
from .study import Definition


def names_of(vocabulary: Vocabulary, group: Definition) -> dict[str, Any]:
    """Its `lhs`, `conditions` and `parts`. A cut that has moved is no item, so it gets a vocabulary of its own."""
    moved = {item: cut.condition for item, cut in group.cuts.items()}
    vocabulary.conditions |= {str(condition): condition for condition in moved.values()}  # for other data
    own = Vocabulary(str(moved.get(item) or vocabulary.names[item]) for item in group.conditions)
    own.objects = vocabulary.objects
    own.conditions = {name: vocabulary.conditions[name] for name in own.names if name in vocabulary.conditions}
    conditions = conditions_of(vocabulary, group)
    return {"lhs": own.items(range(len(own))), "conditions": conditions, "parts": [own.spell(range(len(own)))]}


def conditions_of(vocabulary: Vocabulary, group: Definition) -> tuple[Condition, ...]:
    """Without those that these transactions lack."""
    known = (item for item in group.conditions if item >= 0)
    return tuple(group.cuts[item].condition if item in group.cuts else vocabulary.condition(item) for item in known)
