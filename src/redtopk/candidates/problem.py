"""What is to be found in the transactions, by whichever method."""

from typing import NamedTuple

from ..counting import Database
from ..data.errors import Origin
from ..data.monitor import Monitor
from ..data.patterns import Kind
from .filters import Filters
from .ranking import Ranking
from .scoring import Scoring


class Problem(NamedTuple):
    database: Database
    origin: Origin
    kind: Kind
    scoring: Scoring
    filters: Filters
    ranking: Ranking
    max_candidates: int
    monitor: Monitor
