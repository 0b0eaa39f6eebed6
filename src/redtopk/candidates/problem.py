"""What is to be found in the transactions, by whichever method."""

from typing import NamedTuple

from ..counting import Database
from ..data.errors import Origin
from ..data.monitor import Monitor
from ..data.patterns import Kind
from ..data.transactions import Provenance
from .filters import Filters
from .ranking import Ranking
from .scoring import Scoring


class Dataset(NamedTuple):
    """Transactions that are ready to be counted, and where they came from."""

    database: Database
    provenance: Provenance
    adjusted_for: tuple[str, ...]  # "size", a column, or both
    for_outcome: bool  # whether they were prepared for the outcome model

    def without_size(self) -> "Dataset":
        return self._replace(database=self.database.without_size(), adjusted_for=self.adjusted_for[1:])


class Problem(NamedTuple):
    data: Dataset
    kind: Kind
    scoring: Scoring
    filters: Filters
    ranking: Ranking
    max_candidates: int
    max_gap: int | None  # between the events of a journey, or None for any
    explains: bool  # whether to say what each pick stands for
    monitor: Monitor

    @property
    def database(self) -> Database:
        return self.data.database

    @property
    def origin(self) -> Origin:
        return Origin(self.data.provenance.name)
