"""The conditional method: take the best finding, let it explain what it can, and look again."""

from collections.abc import Iterator
from typing import Protocol, TypeVar

Lead = TypeVar("Lead")


class Explainer(Protocol[Lead]):
    def best(self) -> Lead | None:
        """The one with the highest score, given all that was explained so far."""

    def explain(self, lead: Lead) -> None: ...


def conditional(model: Explainer[Lead]) -> Iterator[Lead]:
    while (lead := model.best()) is not None:
        yield lead
        model.explain(lead)
