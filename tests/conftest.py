import os
import sys
from itertools import pairwise
from tempfile import TemporaryFile
from typing import NamedTuple

import pytest

# Before NumPy is loaded. Each core has a worker, and BLAS's threads would spin on the others' cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from helpers import ROOT, SHARED, prepared
from redtopk.cli import main
from redtopk.counting import postings
from redtopk.paper.mining import apriori, projection

# A failed comparison with an oracle shows its values, as one in a test does.
pytest.register_assert_rewrite("journey_cases", "outcome_cases", "surprise_cases", "theme_cases")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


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
