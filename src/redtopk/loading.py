"""Open transactions as a `Database`, on this machine or on Spark."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .counting import Database
from .counting.index import Index
from .errors import InputError, UsageError, plural, quote_all
from .formats.frames import as_frame, library_of
from .formats.source import file_name, is_file, is_path, parts_of
from .formats.transactions import read_transactions
from .options import Options


def check_inputs(options: Options, patterns: Any, transactions: Any) -> None:
    """Fail on a missing file now, not after reading a large one."""
    inputs = [patterns, transactions, options.validate]
    if sum(is_path(value) and file_name(value) == "standard input" for value in inputs) > 1:
        raise UsageError("only one input can come from standard input; give the others as files")
    for value in inputs[:1] if options.spark else inputs:
        parts_of(value)


def on_spark(transactions: Any, options: Options) -> bool:
    return bool(options.spark) or library_of(transactions) == "pyspark"


def name_of_input(value: Any, default: str) -> str:
    return file_name(value) if is_file(value) else default


@contextmanager
def open_database(value: Any, options: Options, name: str = "transactions") -> Iterator[Database]:
    """`name` is what errors call `value`, if it is not a file."""
    if not on_spark(value, options):
        yield index_of(value, options, name)
        return
    from .spark import open_cluster

    with open_cluster(value, options, name) as (database, layout):
        _announce(database, name_of_input(value, name), layout, options)
        yield database


def index_of(value: Any, options: Options, name: str = "transactions") -> Index:
    transactions, layout = read_transactions(as_frame(value), options, name)
    if options.ignore_case:
        transactions.merge_case()
    index = Index(transactions)
    _announce(index, name_of_input(value, name), layout, options)
    return index


def case_note(database: Database) -> list[str]:
    if not (groups := database.vocabulary.case_variants()):
        return []
    more = f" and {plural(len(groups) - 1, 'more such group')}" if len(groups) > 1 else ""
    return [
        f"these items differ only in letter case, or invisibly: {quote_all(groups[0])}{more}; --ignore-case merges them"
    ]


def _announce(database: Database, name: str, layout: str, options: Options) -> None:
    transactions = plural(database.total, "sequence" if database.sequential else "basket")
    options.monitor.read(f"{name}: {layout}: {transactions}, {plural(len(database.vocabulary), 'item')}")
    if not database.total or not len(database.vocabulary):
        raise InputError(f"{name}: there are no transactions with items in it")
