"""A group's conditions, as findings hold and spell them."""

from typing import Any

from ...data.vocabulary import Vocabulary
from .study import Definition, Study


def names_of(study: Study, group: Definition) -> dict[str, Any]:
    """Its `lhs`, `conditions` and `parts`. A cut that has moved is no item, so it gets a vocabulary of its own."""
    vocabulary = study.groups.vocabulary
    moved = {item: cut.condition for item, cut in group.cuts.items()}
    vocabulary.conditions |= {str(condition): condition for condition in moved.values()}  # for other data
    own = Vocabulary(str(moved.get(item) or vocabulary.names[item]) for item in group.conditions)
    own.objects = vocabulary.objects
    own.conditions = {name: vocabulary.conditions[name] for name in own.names if name in vocabulary.conditions}
    conditions = study.conditions_of(group)
    return {"lhs": own.items(range(len(own))), "conditions": conditions, "parts": [own.spell(range(len(own)))]}
