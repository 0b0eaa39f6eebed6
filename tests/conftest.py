import csv
import io
import os
import re
import sys
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import pytest

from redtopk import Monitor, RedtopkError
from redtopk.cli import main
from redtopk.counting import postings
from redtopk.data.transactions import Provenance
from redtopk.options import Stages
from redtopk.paper.mining import apriori, projection
from redtopk.preparing import open_input, read_input
from redtopk.preparing.target_items import add_target_items
from redtopk.reading.question import Needs

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@contextmanager
def refused(message):
    """An error of ours whose text, as the command spells it, matches."""
    with pytest.raises(RedtopkError) as caught:
        yield
    assert re.search(message, caught.value.message.with_flags), caught.value.message.with_flags


def need(is_there, what):
    """Skip for want of a program. CI installs them all, so there it is a failure."""
    if not is_there:
        (pytest.fail if os.environ.get("REDTOPK_NO_SKIPS") else pytest.skip)(f"needs {what}")


def prepare(given, *how):
    with open_input(given, *how) as source:
        return read_input(source, *how)


def sets(baskets):
    return sorted(tuple(sorted(set(basket))) for basket in baskets)


def as_text(rows, separator=",", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    return text.getvalue()


def prepared(given, **keywords):
    stages, provenance = Stages.of(keywords), Provenance("transactions")
    needs = Needs(add_target_items=add_target_items)
    return prepare(given, stages.reading, stages.question, provenance, Monitor(), needs), provenance


@pytest.fixture
def read():
    """The sorted baskets, or the sorted sequences of them."""

    def read(given, notes=None, **keywords):
        transactions, provenance = prepared(given, **keywords)
        if notes is not None:
            notes += map(str, provenance.notes)
        rows, events = transactions.baskets, transactions.events
        baskets = [transactions.vocabulary.items(rows[i]) for i in range(len(rows))]
        return sorted(baskets if events is None else (baskets[a:b] for a, b in pairwise(events)))

    return read


@pytest.fixture(params=[1e-6, 1e9], ids=["by reading baskets", "by joining bitsets"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(postings, "_WORDS_PER_ITEM", request.param)
    monkeypatch.setattr(apriori, "_JOINS", 40)
    monkeypatch.setattr(projection, "ENTRIES", 500)
    monkeypatch.setattr(apriori, "_ENDS", 300)


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("the public data sets are not in ../shared")
    return SHARED


@pytest.fixture
def example():
    """The arguments for the ten-basket example."""
    return ["-i", ROOT / "data/example-itemsets.txt", "-t", ROOT / "data/example.dat"]


@pytest.fixture
def write(tmp_path):
    def write(content, name="input.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.fixture
def run(capsys, monkeypatch):
    """The command, in this process."""

    def run(*arguments, stdin=b""):
        with TemporaryFile("w+") as file:
            os.pwrite(file.fileno(), stdin, 0)
            monkeypatch.setattr(sys, "stdin", file)
            return Outcome(main(list(map(str, arguments))), *capsys.readouterr())

    return run
