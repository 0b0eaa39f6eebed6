"""How a run tells its caller what it is doing."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .transactions import Provenance


class Monitor:
    """Ignores everything. Subclass it and pass it as `monitor=` to follow a run."""

    def read(self, summary: str) -> None:
        """An input was recognised or read; `summary` says as what."""

    def loaded(self, provenance: "Provenance") -> None:
        """Transactions were read, and nothing has been searched in them yet."""

    def progress(self, stage: str, done: int, total: int | None = None) -> None:
        """Called often while a stage runs. `total` is None when it is not known."""
