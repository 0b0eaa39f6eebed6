"""Read every partition once, and settle on the driver what one machine would settle from all the rows."""

import pickle
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ..data.csr import CSR
from ..data.errors import EmptyInputError, InputError, RedtopkError
from ..data.notes import added_up
from ..data.schema import Role
from ..data.transactions import Provenance, Transactions
from ..data.vocabulary import Vocabulary
from ..data.wording import cite, plural, quote
from ..preparing.cohort import spell_kept
from ..preparing.contexts import Coding
from ..preparing.customers import Regulars
from ..reading.columns.column import Column
from ..reading.files.frames import from_partitions
from ..reading.layouts.long import one_name_each
from ..reading.recognition.customers import are_customers
from .parts import PRODUCT_MARK, Part, Partitions, ReadOptions

# A row has an item and its occurrences, or a partition's report, or a piece of its shard.
_COLUMNS = {"item": "string", "occurrences": "long", "report": "binary", "file": "string", "piece": "binary"}
_PIECE = 1 << 23  # bytes
_NOTHING = Transactions(Vocabulary(), CSR.from_lists([]))


class Report(NamedTuple):
    """A reader's error travels as a value: raised on an executor, it would be retried and buried in a Java trace."""

    provenance: Provenance
    part: Part = Part(_NOTHING)  # without its transactions
    size: int = 0
    largest: int = 0  # basket
    sequential: bool = False
    has_times: bool = False
    has_numbers: bool = False  # as items
    error: RedtopkError | None = None


class Census(NamedTuple):
    vocabulary: Vocabulary
    ids: dict[str, int]  # by the names that the shards use
    reports: list[Report]
    occurrences: int
    has_customers: bool
    placeholder: Any
    coding: Coding


def shard_rows(partitions: Partitions) -> Any:
    read, name = partitions.read, partitions.provenance.name

    def of_partition(batches: Iterator[Any]) -> Iterator[Any]:
        from pyspark import TaskContext

        filled = filter(len, batches)
        first = next(filled, None)
        if first is None:
            return
        shard = TaskContext.get().partitionId()
        provenance = Provenance(f"{name}, partition {shard}")
        try:
            yield from _rows(shard, read(chain([first], filled), provenance), provenance)
        except EmptyInputError:
            return
        except RedtopkError as error:
            yield _batch(report=[pickle.dumps(Report(provenance, error=error))])

    return partitions.frame.mapInArrow(of_partition, ", ".join(map(" ".join, _COLUMNS.items())))


def _batch(**columns: list[Any]) -> Any:
    rows = len(next(iter(columns.values())))
    types = {"long": pa.int64(), "string": pa.string(), "binary": pa.binary()}
    arrays = [pa.array(columns.get(name, [None] * rows), types[kind]) for name, kind in _COLUMNS.items()]
    return pa.record_batch(arrays, list(_COLUMNS))


def _rows(shard: int, part: Part, provenance: Provenance) -> Iterator[Any]:
    found = replace(part.transactions, labels=None)
    columns = [column.without_codes() for column in part.columns]
    report = Report(provenance, part._replace(transactions=_NOTHING, columns=columns), len(found))
    if len(found):
        report = report._replace(
            largest=int(found.baskets.sizes.max(initial=0)),
            sequential=found.events is not None,
            has_times=found.times is not None,
            has_numbers=any(isinstance(item, int) for item in found.vocabulary.objects.values()),
        )
        used = {name: number for name, number in found.occurrences().items() if number}
        yield _batch(item=list(used), occurrences=list(used.values()))
        found.baskets = found.baskets.compact()
        data = pickle.dumps(Part(found, regulars=part.regulars, columns=part.columns))
        file = f"{shard}-{zlib.crc32(data)}"  # a partition that Spark reads again may come out differently
        for start in range(0, len(data), _PIECE):
            yield _batch(file=[file], piece=[data[start : start + _PIECE]])
        yield _batch(file=[""])  # ends the shard, as the next one of this task may be equal and have the same name
    yield _batch(report=[pickle.dumps(report)])


def take_census(rows: Any, partitions: Partitions, request: ReadOptions, provenance: Provenance) -> Census:
    summed = rows.groupBy("item").agg({"occurrences": "sum", "report": "collect_list"})
    batches = from_partitions(summed.select("item", "`sum(occurrences)`", "`collect_list(report)`"), iter)
    items = {row[0]: row[1:] for batch in batches for row in zip(*(c.to_pylist() for c in batch.columns), strict=True)}
    reports: list[Report] = list(map(pickle.loads, items.pop(None, (0, []))[1]))
    reports.sort(key=lambda report: (len(report.provenance.name), report.provenance.name))
    if errors := [report.error for report in reports if report.error]:
        raise errors[0]
    if garbled := partitions.sample.separators and next((name for name in items if "\ufffd" in name), None):
        raise InputError(f"{provenance.name}: {quote(garbled)} is not UTF-8, the only encoding that Spark reads here")
    if reports:
        _add_up(reports, provenance)
        _check_filters(reports, partitions, request, provenance)
    vocabulary, ids = _items({name: items[name][0] for name in sorted(items)}, request, provenance)
    if any(report.has_numbers for report in reports):
        vocabulary.objects = {name: int(name) for name in vocabulary.names if re.fullmatch(r"-?\d+", name)}
    regulars = Regulars.merge([report.part.regulars for report in reports])
    has_customers = _has_customers(regulars, reports, partitions, request, provenance)
    coding = Coding([report.part.columns for report in reports if report.size], sum(report.size for report in reports))
    coding.mark(provenance)
    occurrences = sum(number for number, _ in items.values())
    return Census(vocabulary, ids, reports, occurrences, has_customers, regulars.placeholder, coding)


def _add_up(reports: list[Report], provenance: Provenance) -> None:
    parts = [report.provenance for report in sorted(reports, key=lambda report: -report.size)]
    for name in ("reading", "keys", "session_gap"):
        setattr(provenance, name, getattr(parts[0], name))
    for name in ("blank", "returns", "n_rows", "n_left_out"):
        setattr(provenance, name, sum(getattr(part, name) for part in parts))
    provenance.unit = "sequence" if any(report.sequential for report in reports) else "basket"
    provenance.is_in_parts = True
    provenance.layout += f", in {plural(len(reports), 'Spark partition')}"
    provenance.notes += added_up([part.notes for part in parts])


def _check_filters(reports: list[Report], partitions: Partitions, request: ReadOptions, provenance: Provenance) -> None:
    sample, kept = partitions.sample, sum(report.part.kept for report in reports)
    tests = request.question.filters(sample)
    for number, test in enumerate(tests):
        if all(number in report.part.unmet for report in reports):
            cause = reports[0].part.unmet[number].args[0].removeprefix(reports[0].provenance.name)
            raise InputError(provenance.name + cause)
        if not kept and number == len(tests) - 1:
            raise sample.origin.error(None, f"{cite('where', test)} leaves no row")
    provenance.kept = spell_kept(tests, kept, provenance.n_rows)


def _items(
    occurrences: dict[str, int], request: ReadOptions, provenance: Provenance
) -> tuple[Vocabulary, dict[str, int]]:
    vocabulary, weights = Vocabulary(), np.array(list(occurrences.values()))
    split = [name.partition(PRODUCT_MARK) for name in occurrences]
    items = np.array(vocabulary.add(name for name, _, _ in split), np.int32)
    if any(mark for _, mark, _ in split):
        products = Column.encode(pa.array([product for _, _, product in split]))
        vocabulary, items = one_name_each(vocabulary, items, products, provenance, weights)
    if request.options.ignore_case:
        written = dict(zip(vocabulary.names, np.bincount(items, weights, len(vocabulary)).tolist(), strict=True))
        vocabulary, merged = vocabulary.renamed(vocabulary.commonest_spellings(written))
        vocabulary.ignore_case, items = True, merged[items]
    return vocabulary, dict(zip(occurrences, items.tolist(), strict=True))


def _has_customers(
    regulars: Regulars, reports: list[Report], partitions: Partitions, request: ReadOptions, provenance: Provenance
) -> bool:
    col = partitions.customer
    if col is None or not reports:
        return False
    sample = partitions.sample
    customer_counts = np.sum([report.part.customer_counts for report in reports], axis=0)
    if not partitions.is_guessed or are_customers(
        sample, col, customer_counts, request.options.session_gap is not None
    ):
        return regulars.come_back(quote(sample.titles[col]), provenance)
    role = Role.ID if quote(sample.titles[col]) in provenance.keys else Role.LEFT_OUT
    provenance.reading = provenance.reading.with_role([sample.titles[col]], role)
    return False
