"""What passes between the driver and the partitions while the input is read."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..data.errors import RedtopkError
from ..data.transactions import Provenance, Transactions
from ..data.wording import option
from ..preparing.contexts import Labelled
from ..preparing.customers import Regulars
from ..reading.columns.sample import Sample
from ..reading.files.opening import Opened
from ..reading.parameters import TransactionOptions
from ..reading.question import Needs, PatternText, Question
from ..reading.recognition.recogniser import Recogniser, Recognition

PRODUCT_MARK = "\0"  # between an item's name and its product id
_FEWEST_ROWS = 250_000
_INSTEAD = {
    "target": "explain a sample on one machine",
    "adjust": f"give size or none, or run once for each value with {option('where')}",
    "encoding": "convert the file to UTF-8, or read it into a data frame",
    "sheet": "save the sheet as CSV",
    "value_column": "leave it out, and work out the picks' sales in Spark",
    "catalog": f"join it in Spark, and name the column with {option('item_column')}",
    "label_column": "put the name and the id into one column in Spark",
    "across": f"mine the groups themselves with {option('item_column')}, or a sample on one machine",
}


def tasks_for(rows: int) -> int:
    """Enough to keep some cores busy and each shard small. A task costs as much as reading many thousand rows."""
    return max(min(rows // _FEWEST_ROWS, 32), rows // (16 * _FEWEST_ROWS)) + 1


class NotSplittableError(Exception):
    """Why Spark cannot read this input in parts."""


class ReadOptions(NamedTuple):
    """How the partitions are to be read."""

    options: TransactionOptions
    question: Question
    patterns: PatternText

    def unfit(self) -> list[str]:
        """Each option that only one machine can honour, with what to do."""
        given = [*filter(self.options.given, _INSTEAD.keys() & vars(self.options)), *self.question.column_options]
        return [
            f"{option(name)} does not work on Spark; {advice}" for name, advice in _INSTEAD.items() if name in given
        ]

    def check(self) -> None:
        if unfit := self.unfit():
            raise NotSplittableError(unfit[0])

    def sample(self, given: Opened) -> Sample | None:
        recogniser = Recogniser(self.question, Needs())
        return recogniser.sample(given, self.options, recogniser.header_search(self.options))

    def recognise(self, given: Opened, sample: Sample) -> Recognition:
        """The recognition of an input that only Spark can open, from its first rows."""
        return Recogniser(self.question, Needs()).recognise(given, sample, self.options, self.patterns)


class Part(NamedTuple):
    """One partition, in its own ids. Its customers are codes, or BLANK."""

    transactions: Transactions
    kept: int = 0  # the rows that meet the filters
    unmet: Mapping[int, RedtopkError] = {}  # the filters whose value no row has here
    regulars: Regulars = Regulars(0, [])
    customer_counts: np.ndarray = np.zeros(1)  # which tell whether those are customers
    columns: Sequence[Labelled] = ()  # that may be days or places


class Partitions(NamedTuple):
    frame: Any
    read: Callable[[Iterator[Any], Provenance], Part]  # from a partition's Arrow batches
    provenance: Provenance
    sample: Sample
    customer: int | None = None  # the column
    is_guessed: bool = False  # whether only its name says so
