"""The conditional method: take the best finding, let it explain what it can, and look again."""

from collections.abc import Iterator
from typing import Protocol, TypeVar

Finding = TypeVar("Finding")


class Model(Protocol[Finding]):
    def best(self) -> Finding | None:
        """The finding with the highest score, given all that was explained so far."""

    def explain(self, finding: Finding) -> None: ...


def conditional(model: Model[Finding]) -> Iterator[Finding]:
    while (finding := model.best()) is not None:
        yield finding
        model.explain(finding)
