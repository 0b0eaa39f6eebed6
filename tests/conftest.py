import os
import sys
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import pytest

from redtopk.cli import main

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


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
