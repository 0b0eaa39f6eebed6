"""The public face of a finding."""

from typing import Any

from .finding import NUMBERS, OTHER_NAMES, Finding

_OF_SOME = {*NUMBERS, *OTHER_NAMES}


class Pick:
    """One pattern worth reading, with every column as an attribute. What does not apply is None."""

    __slots__ = ("finding",)

    def __init__(self, finding: Finding) -> None:
        self.finding = finding

    def __getattr__(self, name: str) -> Any:
        if name in _OF_SOME:
            return getattr(self.finding, name, None)
        if name.startswith("_") or name == "finding":  # pickle asks before there is a finding
            raise AttributeError(name)
        return getattr(self.finding, name)

    def __dir__(self) -> list[str]:
        return sorted({*_OF_SOME, *vars(self.finding), "tids", "could_be_chance", "is_rarer"})

    def _key(self) -> tuple[Any, ...]:
        finding = self.finding
        return finding.rank, finding.items, finding.pattern, finding.record(), finding.numbers(), finding.neighbours

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pick) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self.finding.pattern)

    def __repr__(self) -> str:
        shown = (f"{name}={getattr(self, name)!r}" for name in ("pattern", "significance", "gain", "count"))
        return f"Pick({', '.join(shown)})"
